// The Hopper GEMM for quantised operands, whose Ds are f32 scales for each row or each column.
#pragma once

#include "ck/kernel/gemm/hopper/instance.hpp"

namespace ck::detail::hopper {

/// Every D repeats one vector. They are loaded before the main loop.
template <class Spec, class DIndices = typename Spec::Output::DIndices>
class VectorFinisher;

template <class Spec, std::size_t... D>
class VectorFinisher<Spec, std::index_sequence<D...>> {
    using Own = Pieces<Spec>;
    using Output = typename Spec::Output;
    using Pair = Pack<float, 2>;
    /// A lane has a pair of columns out of each 64, and two rows of each wgmma.
    static constexpr int column_pairs = ceil_div(Tiles<Spec>::tile_n, 2 * warp_size), row_pairs = Own::shape.row_steps;
    template <std::size_t Index>
    static constexpr bool has_columns = Output::template D<Index>::row_major;

    static_assert(((Output::template D<D>::type == DataType::f32) && ...), "epilogues: the Ds must be f32");

public:
    static constexpr bool can_run_straight = true, can_need_loop = false;

    explicit CK_DEVICE VectorFinisher(const FunctorBytes& functor) : functor_(functor) {}

    template <class DestinationOf>
    CK_DEVICE void prepare(DestinationOf destination_of, TileOrigin origin) {
        gpu::wait_for_previous_kernel();
        const Destination to = destination_of();
        (load<D>(to, origin), ...);
    }

    CK_DEVICE bool runs_straight() const { return true; }

    template <class Store>
    CK_DEVICE void run_straight(const typename Own::Sums& sums, Store& store) const {
        CK_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) store.put(piece, 0, finish(sums, piece));
    }

    /// For a store that is too long to unroll.
    template <class Store>
    CK_DEVICE void run_loop(const typename Own::Sums& sums, const Destination&, TileOrigin, Store& store) const {
        typename Own::template Results<> all[Own::count];
        CK_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) all[piece] = finish(sums, piece);
        CK_NO_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) {
            typename Own::template Results<> results;
            with_constant<Own::count>(piece, [&](int own) CK_INLINE_LAMBDA { results = all[own]; });
            store.put(piece, 0, results);
        }
    }

private:
    CK_DEVICE auto finish(const typename Own::Sums& sums, int piece) const {
        const auto functor = functor_.template as<typename Output::Epilogue>();
        const typename Spec::Sum* const own = Own::sums_of(sums, piece);
        typename Own::template Results<> results;
        CK_UNROLL
        for (int i = 0; i < Own::pair_count; i += 2) {
            const Pair columns[] = {columns_at<D>(piece % Own::across * Own::columns / 2 + 2 * i)...};
            CK_UNROLL
            for (int half = 0; half < 2; ++half) {
                const auto row = [&](std::size_t d) { return held_[d][piece / Own::across][half]; };
                results.items[i + half] = gpu::finish<Output>(
                    functor, Pack<typename Spec::Sum, 2>{{own[2 * (i + half)], own[2 * (i + half) + 1]}},
                    (has_columns<D> ? columns[D] : Pair{{row(D), row(D)}})...);
            }
        }
        return results;
    }

    template <std::size_t Index>
    CK_DEVICE void load(const Destination& to, TileOrigin origin) {
        const float* const vector =
            gpu::as_global(to.output.ds[Index].template at<typename Output::template D<Index>>(origin.entry, 0, 0));
        const int lane = fresh_lane_index();
        CK_UNROLL
        for (int i = 0; i < (has_columns<Index> ? column_pairs : row_pairs); ++i) {
            held_[Index][i] = Pair::of([&](int j) {
                return vector[has_columns<Index> ? smaller(origin.column + 2 * (i * warp_size + lane) + j, to.n - 1)
                                                 : smaller(origin.row + i * wgmma_rows + j * 8 + lane / 4, to.m - 1)];
            });
        }
    }

    /// The pair of columns that is number `first` + lane % 4.
    template <std::size_t Index>
    CK_DEVICE Pair columns_at(int first) const {
        if constexpr (has_columns<Index>) {
            return Pair::of([&](int j) {
                return bit_cast<float>(
                    from_quad(bit_cast<std::uint32_t>(held_[Index][first / warp_size][j]), first % warp_size));
            });
        } else {
            return {};
        }
    }

    const FunctorBytes& functor_;
    Pair held_[sizeof...(D)][larger(column_pairs, row_pairs)]{};
};

CK_API extern KernelFamily scaled_family;

template <class Spec>
struct ScaledInstance {
    using Kernel =
        GemmKernel<Spec, MatrixFeed<Spec>, DefaultLoop<Spec>, TileWriter<Spec, MatrixFeed<Spec>, VectorFinisher<Spec>>>;
    static constexpr InstanceRecord record =
        make_record<Spec>(scaled_family, &GemmInstance<Spec, Kernel>::kernel, 1001);
};

}  // namespace ck::detail::hopper
