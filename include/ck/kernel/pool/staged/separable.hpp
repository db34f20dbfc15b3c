// Pooling in two passes through shared memory, down H and then along W, for any window, channel count and layout. It
// does all but the backward pass of a maximum.
#pragma once

#include "ck/kernel/pool/direct/values.hpp"
#include "ck/kernel/pool/staged/lines.hpp"

namespace ck::detail::staged {

template <class Spec, bool PropagatesNan>
struct Separable {
    using Element = typename Spec::Element;
    using Value = Reduced<Spec, PropagatesNan>;
    /// One channel and column of some rows, between the passes.
    using Cell = Abreast<Value, down_targets>;
    static constexpr int threads = Spec::config.threads, size = sizeof(Element);
    static constexpr bool is_forward = Spec::is_forward;

    const Params& params;
    std::byte* shared;
    Box target, source;

    CK_DEVICE Cell* middle() const { return reinterpret_cast<Cell*>(shared + params.middle); }
    CK_DEVICE float* row_weights() const { return reinterpret_cast<float*>(shared + params.weights); }
    CK_DEVICE float* column_weights() const { return row_weights() + params.source_sides.row; }

    CK_DEVICE void load_source() const {
        const StagedTensor& tensor = params.source;
        const Axes<int>& lengths = source.lengths;
        if (lengths.row == 0 || lengths.column == 0) return;
        const Axes<int> last{lengths.channel - 1, lengths.column - 1, lengths.row - 1, lengths.image - 1};
        tensor.with_runs_of<Element, threads>(source, [&](const auto& runs) CK_INLINE_LAMBDA {
            const bool overreads =
                tensor.bounds.hold_vectors_of(runs.corner, offset_of(tensor.short_strides(), last) + size);
            constexpr int in_flight = 4;
            CK_NO_UNROLL
            for (int first = 0; first < runs.slot_count(); first += in_flight * threads) {
                ArrivingVectors<threads, in_flight> arriving;
                arriving.fetch(runs, first, overreads);
                arriving.put(shared + tensor.room);
            }
            if (!overreads) runs.load_ragged_elements(shared + tensor.room);
        });
    }

    /// Backward, the share of a window that each of its inputs gets is the product of a row's and a column's.
    CK_DEVICE void list_weights() const {
        const BoundPool& pool = params.pool;
        CK_NO_UNROLL
        for (int i = gpu::thread_index(); i < larger(source.lengths.row, source.lengths.column); i += threads) {
            if (i < source.lengths.row)
                row_weights()[i] = pool.weight<float>(pool.walk.h, source.first.row + i) *
                                   pool.weight<float>(pool.walk.d, source.plane);
            if (i < source.lengths.column)
                column_weights()[i] = pool.weight<float>(pool.walk.w, source.first.column + i);
        }
    }

    template <bool IsWeighted>
    CK_DEVICE void reduce_down(bool adds_to_middle) const {
        const StagedTensor& tensor = params.source;
        const Axes<int>& strides = tensor.shared_strides;
        const std::byte* const corner = shared + tensor.room + skew_of(tensor.corner_of(source));
        const int apart = params.first_items.columns.divisor();
        // Indices count elements. Those of columns that do not exist may wrap round.
        const auto first_index = static_cast<std::uint32_t>(tensor.offset_of(source) / size);
        const Axes<std::uint32_t> index_strides{1, std::uint32_t(tensor.strides.column / size),
                                                std::uint32_t(tensor.strides.row / size),
                                                std::uint32_t(tensor.strides.image / size)};
        CK_NO_UNROLL
        for (int item = gpu::thread_index(); item < params.first_items.count(target.lengths.image); item += threads) {
            const Axes<int> at = params.first_items[item], top{at.channel, at.column, 0, at.image};
            if (at.row * down_targets >= target.lengths.row) continue;
            const std::byte* const line = corner + offset_of(strides, top);
            Abreast<Value, down_lines> results[down_targets];
            const Range held{source.first.row, source.first.row + source.lengths.row};
            reduce_lines<is_forward>(
                results, params.pool.walk.h, target.first.row + at.row * down_targets, held, [&](int row) {
                    Abreast<Value, down_lines> taps;
                    CK_UNROLL
                    for (int i = 0; i < down_lines; ++i) {
                        auto tap = static_cast<float>(widen(
                            *reinterpret_cast<const Element*>(line + i * apart * strides.column + row * strides.row)));
                        if constexpr (IsWeighted) tap *= row_weights()[row];
                        taps.lines[i] = Value::of(
                            tap,
                            static_cast<int>(first_index + offset_of(index_strides, {at.channel, at.column + i * apart,
                                                                                     row, at.image})));
                    }
                    return taps;
                });
            CK_UNROLL
            for (int i = 0; i < down_lines; ++i) {
                Cell cell,
                    &kept = middle()[offset_of(params.middle_strides, at) + i * apart * params.middle_strides.column];
                CK_UNROLL
                for (int row = 0; row < down_targets; ++row) {
                    cell.lines[row] = results[row].lines[i];
                    if constexpr (IsWeighted) cell.lines[row].value *= column_weights()[at.column + i * apart];
                }
                if (adds_to_middle) cell.take(kept);
                kept = cell;
            }
        }
    }

    template <bool HasOneDivisor>
    CK_DEVICE void reduce_across() const {
        const BoundPool& pool = params.pool;
        const auto corner_in = [&](const StagedTensor& tensor) {
            return gpu::computed_once(tensor.room + skew_of(tensor.corner_of(target)));
        };
        const int values = corner_in(params.target);
        [[maybe_unused]] const int indices = Spec::has_indices ? corner_in(params.indices) : 0;
        CK_NO_UNROLL
        for (int item = gpu::thread_index(); item < params.second_items.count(target.lengths.image); item += threads) {
            const Axes<int> at = params.second_items[item],
                            first{at.channel, at.column * across_targets, at.row * down_targets, at.image};
            if (!target.holds(first)) continue;
            const Cell* const line = middle() + offset_of(params.middle_strides, {at.channel, 0, at.row, at.image});
            Cell results[across_targets];
            const Range held{source.first.column, source.first.column + source.lengths.column};
            reduce_lines<is_forward>(results, pool.walk.w, target.first.column + first.column, held,
                                     [&](int column) { return line[column * params.middle_strides.column]; });
            CK_UNROLL
            for (int i = 0; i < across_targets * down_targets; ++i) {
                const Axes<int> own{first.channel, first.column + i / down_targets, first.row + i % down_targets,
                                    first.image};
                const Value result = results[i / down_targets].lines[i % down_targets];
                Pack<Element, 1> rounded;
                if constexpr (Spec::is_max) {
                    rounded =
                        round_to_pack<Spec::type, 1>([&](int) { return static_cast<sum_t<Spec::type>>(result.value); });
                } else {
                    const Spatial out{target.plane, target.first.row + own.row, target.first.column + own.column};
                    rounded = direct::divided<Spec::type, 1>(
                        [&](int) { return result.value; },
                        HasOneDivisor ? pool.final_divisor() : larger(pool.divisor(out), 1));
                }
                // What lies outside the tile goes to a spare place, which needs no branch.
                const bool exists = (own.column < target.lengths.column) & (own.row < target.lengths.row);
                rounded.store(shared +
                              (exists ? values + offset_of(params.target.shared_strides, own) : params.weights));
                if constexpr (Spec::has_indices)
                    *reinterpret_cast<int*>(shared + (exists ? indices + offset_of(params.indices.shared_strides, own)
                                                             : params.weights)) = result.index;
            }
        }
    }

    CK_DEVICE void run() {
        const bool divisors_differ = !Spec::is_max && !params.pool.divisor_is_constant;
        bool has_planes = false;
        gpu::wait_for_previous_kernel();
        for_each_source_plane<is_forward>(params.pool.walk.d, target.plane, [&](int plane) CK_INLINE_LAMBDA {
            source.plane = plane;
            load_source();
            if (!is_forward && divisors_differ) list_weights();
            gpu::block_barrier();
            if (!is_forward && divisors_differ)
                reduce_down<!is_forward>(has_planes);
            else
                reduce_down<false>(has_planes);
            has_planes = true;
            gpu::block_barrier();
        });
        if (!has_planes) source.lengths.column = 0;
        if (is_forward && divisors_differ)
            reduce_across<!is_forward || Spec::is_max>();
        else
            reduce_across<true>();
        gpu::block_barrier();
        params.target.with_runs_of<Element, threads>(
            target, [&](const auto& runs) CK_INLINE_LAMBDA { runs.store(shared + params.target.room); });
        if constexpr (Spec::has_indices)
            params.indices.with_runs_of<int, threads>(
                target, [&](const auto& runs) CK_INLINE_LAMBDA { runs.store(shared + params.indices.room); });
    }
};

}  // namespace ck::detail::staged
