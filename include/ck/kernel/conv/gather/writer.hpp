// From a warp's sums to the result. They pass through shared memory, rounded, and leave in vectors along either side.
#pragma once

#include "ck/kernel/conv/gather/places.hpp"
#include "ck/kernel/core/with_width.hpp"

namespace ck::detail::gather {

/// A warp's sums are fragments of 16 x 8, row after row. A lane has two pairs of each, 8 rows apart.
template <class Spec>
struct Fragments {
    static constexpr int tile_m = Spec::config.tile.m, tile_n = Spec::config.tile.n;
    static constexpr int waves_n = Spec::config.waves.n, threads = 32 * Spec::config.waves.size();
    static constexpr int down = tile_m / Spec::config.waves.m / 16, across = tile_n / waves_n / 8,
                         count = down * across;
    using Sums = float[count][4];
    static_assert(down > 0 && across >= 2, "waves: each needs at least 16 x 16 of the tile");

    static CK_DEVICE Extent origin_of_warp() {
        const unsigned warp = unsigned(gpu::thread_index()) / 32;
        return {int(warp / waves_n) * down * 16, int(warp % waves_n) * across * 8};
    }

    /// Within the tile.
    static CK_DEVICE Extent place_of_pair(unsigned pair) {
        const int lane = gpu::thread_index() & 31;
        return {origin_of_warp().m + (lane >> 2) + int(pair / 2 / across * 16 + pair % 2 * 8),
                origin_of_warp().n + 2 * (lane & 3) + int(pair / 2 % across * 8)};
    }
};

template <class Spec>
class Writer {
    using Own = Fragments<Spec>;
    using Output = typename Spec::Output;
    using Element = typename Output::Out::Element;
    using Pair = Pack<Element, 2>;
    static constexpr int tile_m = Own::tile_m, tile_n = Own::tile_n;
    template <bool AlongRow>
    using Tile = std::conditional_t<AlongRow, SharedTile<Element, tile_m, tile_n, 8 * sizeof(Element)>,
                                    SharedTile<Element, tile_n, tile_m, 16>>;
    static_assert(Output::is_plain || Output::runs_fusions, "epilogues: it runs only fusions");

public:
    static constexpr int tile_bytes = larger(Tile<true>::bytes, Tile<false>::bytes);

    struct Tables {
        Place rows[tile_m], columns[tile_n];
        alignas(8) float bias[tile_n];
    };

    CK_DEVICE Writer(const Params& params, const ConvEntry& entry, Extent origin, Tables& tables)
        : params_(params), entry_(entry), origin_(origin), tables_(tables) {}

    /// While the first operands are on their way. A barrier must follow.
    CK_DEVICE void prepare() const {
        const ImageStrides& strides = params_.output.out.strides;
        if (const int row = gpu::thread_index(); row < tile_m) {
            TensorIndex element = element_at({row, 0});
            const bool exists =
                origin_.m + row < params_.m && (!Spec::has_phases || params_.walk.target_holds(element.at));
            if (Spec::sums_pixels) element.at = {};
            element.channel = 0;
            tables_.rows[row] = {short_offset(strides, element), bits_of_side(Side::first, exists)};
        }
        if (const int column = Own::threads - 1 - gpu::thread_index(); column < tile_n) {
            TensorIndex element = element_at({0, column});
            if (!Spec::sums_pixels) element.at = {};
            element.image = 0;
            tables_.columns[column] = {short_offset(strides, element),
                                       bits_of_side(Side::second, origin_.n + column < params_.n)};
            if (Output::runs_fusions && steps().form != FusedSteps::Form::plain) {
                const gpu::Bias<Output, 1> bias(gpu::bias_at<Output>(params_.output, element));
                tables_.bias[column] = bias.as_start(FusedSteps::Form::clamped)[0];
            }
        }
    }

    /// No warp may still read `tile`.
    CK_DEVICE void write(typename Own::Sums& sums, std::byte* tile) const {
        const Access access = params_.out_access;
        if (!Output::runs_fusions || steps().form == FusedSteps::Form::plain) {
            with_flag(access.is_along_row, [&](auto along_row) CK_INLINE_LAMBDA {
                CK_UNROLL
                for (int pair = 0; pair < 2 * Own::count; ++pair)
                    put<along_row.value>(tile, pair, gpu::rounded<Output::Out::type>(pair_of(sums, pair)));
            });
        } else if constexpr (Output::runs_fusions) {
            fuse(sums, tile);
        }
        gpu::block_barrier();
        Element* const out = gpu::as_global(params_.output.out.template at<Element>({entry_.group, 0, {}, 0}));
        with_flag(access.is_along_row, [&](auto along_row) CK_INLINE_LAMBDA {
            with_width<sizeof(Element)>(
                access.bytes, [&](auto bytes) CK_INLINE_LAMBDA { send<along_row.value, bytes.value>(tile, out); });
        });
    }

    /// The sums as they are, for the second pass of a split.
    CK_DEVICE void write_to_slot(const typename Own::Sums& sums, float* slot) const {
        CK_UNROLL
        for (int pair = 0; pair < 2 * Own::count; ++pair) {
            const Extent at = Own::place_of_pair(pair);
            if (origin_.m + at.m < params_.m && origin_.n + at.n < round_up(params_.n, gpu::reduce_width))
                pair_of(sums, pair).store(slot + at.m * tile_n + at.n);
        }
    }

private:
    CK_DEVICE FusedSteps steps() const { return params_.output.epilogue.template as<FusedSteps>(); }

    /// Past the edge it is that of the last row or column.
    CK_DEVICE TensorIndex element_at(Extent at) const {
        return params_.walk.result(Spec::op, entry_, smaller(origin_.m + at.m, params_.m - 1),
                                   smaller(origin_.n + at.n, params_.n - 1));
    }

    static CK_DEVICE Pack<float, 2> pair_of(const typename Own::Sums& sums, int pair) {
        return {{sums[pair / 2][pair % 2 * 2], sums[pair / 2][pair % 2 * 2 + 1]}};
    }

    template <bool AlongRow>
    static CK_DEVICE void put(std::byte* tile, int pair, Pair values) {
        const Extent at = Own::place_of_pair(pair);
        if constexpr (AlongRow) {
            values.store(tile + Tile<true>::at(at.m, at.n * sizeof(Element)));
        } else {
            CK_UNROLL
            for (int i = 0; i < 2; ++i)
                *reinterpret_cast<Element*>(tile + Tile<false>::at(at.n + i, at.m * sizeof(Element))) = values[i];
        }
    }

    /// A loop, since all the activations are too long to unroll. Each turn moves the next sums to the front.
    CK_DEVICE void fuse(typename Own::Sums& sums, std::byte* tile) const {
        constexpr int fragments = smaller(Own::across, 4), pairs = 2 * fragments;
        CK_NO_UNROLL
        for (int first = 0; first < 2 * Own::count; first += pairs) {
            const Extent at = Own::place_of_pair(first);
            Pack<float, 2> values[pairs];
            CK_UNROLL
            for (int i = 0; i < pairs; ++i) {
                const auto bias = Pack<float, 2>::load(tables_.bias + at.n + i / 2 * 8);
                values[i] = Pack<float, 2>::of([&](int j) { return steps().alpha * pair_of(sums, i)[j] + bias[j]; });
            }
            CK_UNROLL
            for (int i = 0; i < 4 * (Own::count - fragments); ++i) sums[i / 4][i % 4] = sums[i / 4 + fragments][i % 4];
            const auto results = gpu::finish_fusion<Output::Out::type>(
                steps(), values,
                [&]<class Term>(Term, int term) CK_INLINE_LAMBDA { return load_term<Term, pairs>(term, at); });
            with_flag(params_.out_access.is_along_row, [&](auto along_row) CK_INLINE_LAMBDA {
                CK_UNROLL
                for (int i = 0; i < pairs; ++i) put<along_row.value>(tile, first + i, results.items[i]);
            });
        }
    }

    template <class Term, int Count>
    CK_DEVICE Packs<Term, 2, Count> load_term(int term, Extent at) const {
        const TensorRef& d = params_.output.ds[term];
        Packs<Term, 2, Count> values;
        CK_UNROLL
        for (int half = 0; half < 2; ++half) {
            TensorIndex pixel = element_at({at.m + 8 * half, 0});
            pixel.channel = 0;
            const Term* const row = gpu::as_global(d.at<Term>(pixel));
            CK_UNROLL
            for (int i = 0; i < Count / 2; ++i) {
                values.items[2 * i + half] = Pack<Term, 2>::of(
                    [&](int j) { return row[smaller(origin_.n + at.n + 8 * i + j, params_.n - 1) * d.strides.c]; });
            }
        }
        return values;
    }

    template <bool AlongRow, int Bytes>
    CK_DEVICE void send(const std::byte* tile, Element* out) const {
        using Vector = Pack<Element, Bytes / sizeof(Element)>;
        for_own_vectors<Tile<AlongRow>, Own::threads, Bytes>(
            AlongRow ? tables_.rows : tables_.columns, AlongRow ? tables_.columns : tables_.rows,
            [&]<int Count>(const Move(&moves)[Count]) CK_INLINE_LAMBDA {
                Vector vectors[Count];
                CK_UNROLL
                for (int i = 0; i < Count; ++i) vectors[i] = Vector::load(tile + moves[i].in_tile);
                CK_UNROLL
                for (int i = 0; i < Count; ++i) {
                    if (moves[i].exists) vectors[i].store(out + moves[i].in_tensor);
                }
            });
    }

    const Params& params_;
    const ConvEntry& entry_;
    Extent origin_;
    Tables& tables_;
};

}  // namespace ck::detail::gather
