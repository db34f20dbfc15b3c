// From a warp's sums to rounded results, which a finisher hands to a store.
//
// The common cases run straight: unrolled, and without tests. A warp runs alone here, so every branch costs it dozens
// of cycles. All others share a loop, since unrolled their many cases would overflow the instruction cache.
#pragma once

#include "ck/kernel/gemm/hopper/stores.hpp"
#include "ck/kernel/gemm/output.hpp"

namespace ck::detail::hopper {

/// For a functor that was compiled in.
template <class Spec, class DIndices = typename Spec::Output::DIndices>
class FunctorFinisher;

template <class Spec, std::size_t... D>
class FunctorFinisher<Spec, std::index_sequence<D...>> {
    using Own = Pieces<Spec>;
    using Output = typename Spec::Output;
    using Sum = typename Spec::Sum;

public:
    static constexpr bool can_run_straight = sizeof...(D) == 0, can_need_loop = !can_run_straight;

    explicit CK_DEVICE FunctorFinisher(const FunctorBytes& functor) : functor_(functor) {}

    template <class DestinationOf>
    CK_DEVICE void prepare(DestinationOf, TileOrigin) {}

    CK_DEVICE bool runs_straight() const { return can_run_straight; }

    template <class Store>
    CK_DEVICE void run_straight(const typename Own::Sums& sums, Store& store) const {
        CK_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) store.put(piece, 0, finish(Own::sums_of(sums, piece)));
    }

    template <class Store>
    CK_DEVICE void run_loop(const typename Own::Sums& sums, const Destination& to, TileOrigin origin,
                            Store& store) const {
        run_loop_from(sums, to, origin, store, load_d<D>(to, origin, 0)...);
    }

private:
    template <class Store, class... DPairs>
    CK_DEVICE void run_loop_from(const typename Own::Sums& sums, const Destination& to, TileOrigin origin, Store& store,
                                 DPairs... ds) const {
        CK_NO_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) {
            Sum chosen[2 * Own::pair_count];
            with_constant<Own::count>(piece, [&](int own) CK_INLINE_LAMBDA {
                CK_UNROLL
                for (int i = 0; i < 2 * Own::pair_count; ++i) chosen[i] = Own::sums_of(sums, own)[i];
            });
            const auto results = finish(chosen, ds...);
            // The next piece's Ds arrive while this one is stored.
            if (piece + 1 < Own::count) ((ds = load_d<D>(to, origin, piece + 1)), ...);
            store.put(piece, 0, results);
        }
    }

    template <std::size_t Index, class Format = typename Output::template D<Index>>
    static CK_DEVICE auto load_d(const Destination& to, TileOrigin origin, int piece) {
        return load_pairs<typename Format::Element, Own::pair_count>(
            to.output.ds[Index], Format::row_major, to.ds_are_paired, Own::origin_of(piece, origin), {to.m, to.n});
    }

    template <class... DPairs>
    CK_DEVICE auto finish(const Sum* sums, const DPairs&... ds) const {
        const auto functor = functor_.template as<typename Output::Epilogue>();
        typename Own::template Results<> results;
        CK_UNROLL
        for (int i = 0; i < Own::pair_count; ++i)
            results.items[i] =
                gpu::finish<Output>(functor, Pack<Sum, 2>{{sums[2 * i], sums[2 * i + 1]}}, ds.items[i]...);
        return results;
    }

    const FunctorBytes& functor_;
};

CK_HOST_DEVICE constexpr bool has_unrolled_activation(const FusedSteps& steps) {
    return steps.only_clamps || steps.activation <= epilogue::activation::Unrolled::size;
}
CK_HOST_DEVICE constexpr bool needs_no_loop(const FusedSteps& steps) {
    return steps.has_row_bias || (steps.terms == 0 && has_unrolled_activation(steps));
}

/// The end of a residual block: one row-major term of the output's type is added, and at most a clamp follows. If its
/// rows are whole vectors it has a loop of its own, on tiles with the registers for two pieces of the term.
CK_HOST_DEVICE constexpr bool has_residual_loop(const Shape& shape) {
    return shape.out_bytes == 2 && shape.held_registers == 0 && shape.consumer_registers - shape.sum_registers >= 96;
}
CK_HOST_DEVICE constexpr bool only_adds_residual(const FusedSteps& steps) {
    return steps.terms == 1 && steps.only_clamps && (steps.traits & ~FusedSteps::times_beta) == FusedSteps::is_paired;
}

/// For the plain operation and all its fusions. Those with only a bias and a common activation run straight.
template <class Spec>
class FusionFinisher {
    using Own = Pieces<Spec>;
    using Element = typename Own::Out::Element;
    using Form = FusedSteps::Form;
    using Pair = Pack<Element, 2>;
    static constexpr DataType type = Own::Out::type;
    static constexpr int columns = Tiles<Spec>::tile_n, bias_pairs = ceil_div(columns, 2 * warp_size);
    static constexpr bool is_cramped = Own::shape.consumer_registers - Own::shape.sum_registers < 80;
    static constexpr int fragment_pairs = smaller(Own::pair_count, is_cramped ? 8 / size_of(type) : 8);
    static constexpr int per_piece = Own::pair_count / fragment_pairs;
    /// A convolution has no column-major D.
    static constexpr bool may_have_row_bias = Spec::signature.op == Operator::gemm;

public:
    static constexpr bool can_run_straight = true, can_need_loop = true;

    explicit CK_DEVICE FusionFinisher(const FunctorBytes& steps) : bytes_(steps) {}

    /// Starts loading the bias, a pair for each lane, and asks L2 for the terms. They then arrive during the main loop,
    /// where loads in the epilogue would queue behind the next tile's operands.
    template <class DestinationOf>
    CK_DEVICE void prepare(DestinationOf destination_of, TileOrigin origin) {
        if (steps().form == Form::plain) return;
        gpu::wait_for_previous_kernel();
        const Destination to = destination_of();
        const int lane = fresh_lane_index();
        if (steps().has_bias) {
            const Element* const vector =
                gpu::as_global(to.output.ds[FusedSteps::bias_slot].template at<typename Own::Out>(origin.entry, 0, 0));
            CK_UNROLL
            for (int i = 0; i < bias_pairs; ++i)
                bias_[i] = Pair::load(vector + smaller(origin.column + 2 * (i * warp_size + lane), to.n - 2));
        }
        if (may_have_row_bias && steps().has_row_bias) load_row_bias(to, origin, lane);
        // The largest deferred tile has no register to spare for that, and is a poor pick for terms anyway.
        if constexpr (Own::shape.held_registers < 64) {
            CK_NO_UNROLL
            for (int term = 0; term < steps().terms; ++term) prefetch_term(term, to, origin, lane);
        }
    }

    CK_DEVICE bool runs_straight() const { return needs_no_loop(steps()); }

    template <class Store>
    CK_DEVICE void run_straight(typename Own::Sums& sums, Store& store) {
        if (steps().form == Form::plain) {
            CK_UNROLL
            for (int piece = 0; piece < Own::count; ++piece)
                store.put(piece, 0, rounded<Own::pair_count>(Own::sums_of(sums, piece)));
            return;
        }
        if (may_have_row_bias && steps().has_row_bias) add_row_bias(sums);
        if (steps().only_clamps)
            return run_biased(sums, store, [&](const Pack<float, 2>& values) CK_INLINE_LAMBDA {
                return rounded_and_clamped(values);
            });
        const auto run_with = [&](auto activation) CK_INLINE_LAMBDA {
            run_biased(sums, store, [&](const Pack<float, 2>& values) CK_INLINE_LAMBDA {
                return round_to_pack<type, 2>([&](int i) { return activation.of(values[i], steps().values); });
            });
        };
        with_one_of(steps().activation - 1, run_with, epilogue::activation::Unrolled{});
    }

    template <class Store>
    CK_DEVICE void run_loop(const typename Own::Sums& sums, const Destination& to, TileOrigin origin,
                            Store& store) const {
        if constexpr (std::is_same_v<Store, MatrixStore<Spec>>) {
            if (steps().form == Form::plain) {
                constexpr int pairs = smaller(Own::pair_count, 2 * fragment_pairs), parts = Own::pair_count / pairs;
                CK_NO_UNROLL
                for (int part = 0; part < Own::count * parts; ++part) {
                    typename Own::template Results<pairs> results;
                    with_constant<Own::count * parts>(part, [&](int own) CK_INLINE_LAMBDA {
                        results = rounded<pairs>(Own::sums_of(sums, own / parts) + own % parts * 2 * pairs);
                    });
                    store.put(unsigned(part) / parts, unsigned(part) % parts * pairs, results);
                }
                return;
            }
        }
        if constexpr (has_residual_loop(Own::shape)) {
            if (only_adds_residual(steps()) && has_whole_vectors(to.stored->ds[0], to.n))
                return run_with_residual(sums, to, origin, store);
        }
        CK_NO_UNROLL
        for (int fragment = 0; fragment < Own::count * per_piece; ++fragment) {
            const int piece = unsigned(fragment) / per_piece,
                      first_pair = unsigned(fragment) % per_piece * fragment_pairs;
            Pack<float, 2> values[fragment_pairs];
            with_constant<Own::count * per_piece>(fragment, [&](int own) CK_INLINE_LAMBDA {
                start(values, sums, own / per_piece, own % per_piece * fragment_pairs);
            });
            gpu::take_terms_and_activate<Element>(steps(), values, [&]<class Term>(Term, int term) CK_INLINE_LAMBDA {
                TileOrigin at = Own::origin_of(piece, origin);
                at.column += 4 * first_pair;
                return load_pairs<Term, fragment_pairs>(to.stored->ds[term],
                                                        !steps().has(term, FusedSteps::is_column_major),
                                                        steps().has(term, FusedSteps::is_paired), at, {to.m, to.n});
            });
            typename Own::template Results<fragment_pairs> results;
            CK_UNROLL
            for (int i = 0; i < fragment_pairs; ++i) results.items[i] = gpu::rounded<type>(values[i]);
            store.put(piece, first_pair, results);
        }
    }

private:
    /// Read from the kernel's arguments at each use, so that they take no registers.
    CK_DEVICE FusedSteps steps() const { return bytes_.as<FusedSteps>(); }

    template <int Count>
    static CK_DEVICE auto rounded(const float* sums) {
        typename Own::template Results<Count> results;
        CK_UNROLL
        for (int i = 0; i < Count; ++i)
            results.items[i] = gpu::rounded<type>(Pack<float, 2>{{sums[2 * i], sums[2 * i + 1]}});
        return results;
    }

    /// The last needs no test, which tells the compiler that one of them runs.
    template <class Act, class First, class... Others>
    static CK_DEVICE void with_one_of(int index, Act act, TypeList<First, Others...>) {
        if constexpr (sizeof...(Others) > 0) {
            if (index > 0) return with_one_of(index - 1, act, TypeList<Others...>{});
        }
        act(First{});
    }

    /// It borrows a register of the other bias. Each eight lanes hold the rows of one wgmma.
    CK_DEVICE void load_row_bias(const Destination& to, TileOrigin origin, int lane) {
        static_assert(8 * Own::shape.row_steps <= warp_size);
        const Element* const vector =
            gpu::as_global(to.output.ds[0].template at<typename Own::Out>(origin.entry, 0, 0));
        const int row = origin.row + lane / 8 * wgmma_rows + lane % 8;
        bias_[0] = Pair::of([&](int half) { return vector[smaller(row + 8 * half, to.m - 1)]; });
    }

    /// In place, so that it needs no copy of the code that follows.
    CK_DEVICE void add_row_bias(typename Own::Sums& sums) {
        CK_UNROLL
        for (int step = 0; step < Own::shape.row_steps; ++step) {
            Pair bias = bias_[0];
            CK_UNROLL
            for (auto& word : bias.words) word = __shfl_sync(~0U, word, 8 * step + fresh_lane_index() / 4);
            CK_UNROLL
            for (int i = 0; i < columns / 2; ++i) sums[step][i] += widen(bias[i / 2 % 2]);
        }
        bias_[0] = {};
    }

    template <class Store, class Finish>
    CK_DEVICE void run_biased(const typename Own::Sums& sums, Store& store, Finish finish) const {
        CK_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) {
            Pack<float, 2> values[Own::pair_count];
            start(values, sums, piece, 0);
            typename Own::template Results<> results;
            CK_UNROLL
            for (int i = 0; i < Own::pair_count; ++i) results.items[i] = finish(values[i]);
            store.put(piece, 0, results);
        }
    }

    static CK_DEVICE bool has_whole_vectors(const MatrixRef& d, int length) {
        return (reinterpret_cast<std::uintptr_t>(d.data) | (d.ld | d.batch_stride | length) * sizeof(Element)) % 16 ==
               0;
    }

    template <class Store>
    CK_DEVICE void run_with_residual(const typename Own::Sums& sums, const Destination& to, TileOrigin origin,
                                     Store& store) const {
        const auto load = [&](int piece) CK_INLINE_LAMBDA {
            return Own::load_vectors(to.stored->ds[0], Own::origin_of(piece, origin), {to.m, to.n});
        };
        auto vectors = load(0);
        CK_NO_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) {
            const typename Own::template Results<> residual = store.buffers.as_pairs(vectors);
            // The next piece's arrives while this one is finished and stored.
            if (piece + 1 < Own::count) vectors = load(piece + 1);
            Pack<float, 2> values[Own::pair_count];
            with_constant<Own::count>(piece, [&](int own) CK_INLINE_LAMBDA { start(values, sums, own, 0); });
            const float factor = steps().factor_of(0);
            typename Own::template Results<> results;
            CK_UNROLL
            for (int i = 0; i < Own::pair_count; ++i)
                results.items[i] = rounded_and_clamped(Pack<float, 2>::of(
                    [&](int j) CK_INLINE_LAMBDA { return values[i][j] + factor * widen(residual.items[i][j]); }));
            store.put(piece, 0, results);
        }
    }

    /// alpha * sum + bias.
    template <int Count>
    CK_DEVICE void start(Pack<float, 2> (&values)[Count], const typename Own::Sums& sums, int piece,
                         int first_pair) const {
        const float* const own = Own::sums_of(sums, piece) + 2 * first_pair;
        const float alpha = steps().alpha;
        CK_UNROLL
        for (int i = 0; i < Count; i += 2) {
            const int number = piece % Own::across * Own::columns / 2 + 2 * (first_pair + i);
            Pair bias = bias_[number / warp_size];
            CK_UNROLL
            for (auto& word : bias.words)
                word = bit_cast<typename Pair::Word>(from_quad(bit_cast<std::uint32_t>(word), number % warp_size));
            CK_UNROLL
            for (int j = 0; j < 4; ++j) values[i + j / 2].words[j % 2] = alpha * own[2 * i + j] + widen(bias[j % 2]);
        }
    }

    /// Rounding keeps the order of values, so 16-bit ones are clamped afterwards, two at a time.
    CK_DEVICE Pair rounded_and_clamped(const Pack<float, 2>& values) const {
        const ActivationValues bounds = steps().values;
        if constexpr (sizeof(Element) == 2) {
            const std::uint32_t pair = larger_pair<type, true>(narrow_pair<type>(values[0], values[1]),
                                                               narrow_pair<type>(bounds.low, bounds.low));
            return {{smaller_pair<type>(pair, narrow_pair<type>(bounds.high, bounds.high))}};
        } else {
            return Pair::of([&](int i) { return epilogue::activation::Clamp::of(values[i], bounds); });
        }
    }

    /// Two lanes take each row.
    CK_DEVICE void prefetch_term(int term, const Destination& to, TileOrigin origin, int lane) const {
        if (steps().has(term, FusedSteps::is_column_major)) return;
        const MatrixRef d = to.stored->ds[term];
        const int bytes = steps().has(term, FusedSteps::is_f32) ? sizeof(float) : sizeof(Element),
                  per_line = 128 / bytes;
        const int end = smaller(origin.column + columns, to.n);
        CK_NO_UNROLL
        for (int step = 0; step < Own::shape.row_steps; ++step) {
            const std::int64_t row =
                origin.entry * d.batch_stride + smaller(origin.row + step * wgmma_rows + lane / 2, to.m - 1) * d.ld;
            CK_NO_UNROLL
            for (int column = origin.column + lane % 2 * per_line; column < end; column += 2 * per_line)
                gpu::prefetch_line(static_cast<const std::byte*>(d.data) + (row + column) * bytes);
        }
    }

    const FunctorBytes& bytes_;
    Pair bias_[bias_pairs]{};
};

template <class Spec>
using Finisher = std::conditional_t<Spec::Output::runs_fusions, FusionFinisher<Spec>, FunctorFinisher<Spec>>;

}  // namespace ck::detail::hopper
