// The backward pass of a maximum, for any window, channel count and layout. Each window adds its gradient to its
// winner's sum in shared memory. Windows of one colour lie too far apart to overlap, and the colours take turns, so the
// order of every sum is fixed.
#pragma once

#include <climits>

#include "ck/kernel/pool/staged/params.hpp"

namespace ck::detail::staged {

template <class Spec>
struct MaxBackward {
    using Element = typename Spec::Element;
    static constexpr int threads = Spec::config.threads, size = sizeof(Element);
    /// Shared memory starts with a vector that no sum uses. What belongs nowhere goes there.
    static constexpr int first_sum = run_vector_bytes / sizeof(float);

    struct alignas(larger(4, 2 * size)) Gradient {
        std::uint16_t sum;  // which one it belongs to
        Element value;
    };

    const Params& params;
    std::byte* shared;
    Box target, source;

    /// One for each element of the room that the target would take in shared memory.
    CK_DEVICE float* sums() const { return reinterpret_cast<float*>(shared); }
    /// Those of a colour lie together.
    CK_DEVICE Gradient* gradients() const { return reinterpret_cast<Gradient*>(shared + params.gradients); }

    CK_DEVICE void add(Gradient gradient) const { sums()[gradient.sum] += static_cast<float>(widen(gradient.value)); }

    /// Calls visit(row, gradient, whether that row exists) for some windows of one channel, column and image, from `at`
    /// down. With a branch instead, the compiler would make each load wait for the one before.
    template <bool IsOneRun, class Visit>
    CK_DEVICE void walk_down(const Axes<int>& at, Visit visit) const {
        const StagedTensor& x = params.target;
        // A tile that is one run of x has its sums in the same order.
        const Axes<int> own = IsOneRun ? Axes<int>{} : Axes<int>{at.channel, 0, 0, at.image};
        const Axes<int>& sides = target.lengths;
        const unsigned run = sides.channel * sides.column * sides.row * sides.image;
        const auto first_index =
            static_cast<std::uint32_t>((x.offset_of(target) + offset_of(x.short_strides(), own)) / size);
        const unsigned own_sum =
            first_sum + unsigned(skew_of(x.corner_of(target)) + offset_of(x.shared_strides, own)) / size;
        const std::int64_t first = (params.source.offset_of(source) +
                                    offset_of(params.source.short_strides(), {at.channel, at.column, 0, at.image})) /
                                   size;
        const Element* const values = gpu::as_global(static_cast<const Element*>(params.pool.from) + first);
        const auto* const indices =
            gpu::as_global(static_cast<const typename Spec::Index*>(params.pool.indices) + first);
        const auto first_pixel = static_cast<std::uint32_t>(
            x.offset_of({{target.first.channel + at.channel, 0, 0, target.first.image + at.image}, {}, 0}) / size);
        const int rows_at_once = params.lines.rows.divisor();
        CK_NO_UNROLL
        for (int top = at.row; top < source.lengths.row; top += in_flight * rows_at_once) {
            Element loaded[in_flight];
            std::uint32_t winners[in_flight];
            CK_UNROLL
            for (int i = 0; i < in_flight; ++i) {
                const unsigned offset =
                    smaller(top + i * rows_at_once, source.lengths.row - 1) * params.window_row_step;
                loaded[i] = values[offset];
                winners[i] = params.pool.winner_of(indices[offset], first_pixel);
            }
            CK_UNROLL
            for (int i = 0; i < in_flight; ++i) {
                unsigned place = winners[i] - first_index;
                bool is_inside = place < run;
                if constexpr (!IsOneRun) {
                    const auto [row, rest] =
                        params.row_pitch.divide(static_cast<int>(smaller<unsigned>(place, INT_MAX)));
                    const auto [column, stray] = params.column_pitch.divide(rest);
                    is_inside = stray == 0 && row < sides.row && column < sides.column;
                    place = row * params.sum_row_step + column * params.sum_column_step;
                }
                const int row = top + i * rows_at_once;
                visit(row, Gradient{static_cast<std::uint16_t>(is_inside ? own_sum + place : 0), loaded[i]},
                      row < source.lengths.row);
            }
        }
    }

    /// With one colour they are added at once.
    template <bool IsOneRun>
    CK_DEVICE void list_gradients() const {
        const Colouring& colouring = params.colouring;
        CK_NO_UNROLL
        for (int line = gpu::thread_index(); line < params.lines.count(source.lengths.image); line += threads) {
            const Axes<int> at = params.lines[line];
            if (!source.holds(at)) continue;
            if (colouring.count() == 1) {
                walk_down<IsOneRun>(at, [&](int, Gradient gradient, bool exists) {
                    add({exists ? gradient.sum : std::uint16_t{0}, gradient.value});
                });
            } else {
                Gradient* const own = gradients() + colouring.place_of_line(at);
                walk_down<IsOneRun>(at, [&](int row, Gradient gradient, bool exists) {
                    *(exists ? own + colouring.place_of_row(row) : reinterpret_cast<Gradient*>(shared)) = gradient;
                });
            }
        }
    }

    CK_DEVICE void add_by_colour() const {
        const int windows = params.colouring.windows;
        const Gradient* first = gradients();
        CK_NO_UNROLL
        for (int left = params.colouring.count(); left > 0; --left, first += windows) {
            gpu::block_barrier();
            CK_NO_UNROLL
            for (int i = gpu::thread_index(); i < windows; i += threads) add(first[i]);
        }
    }

    CK_DEVICE void run() {
        CK_NO_UNROLL
        for (int byte = gpu::thread_index() * run_vector_bytes; byte < params.shared_bytes;
             byte += threads * run_vector_bytes)
            RunVector{}.store(shared + byte);
        gpu::wait_for_previous_kernel();
        gpu::block_barrier();
        const AxisWalk& depth = params.pool.walk.d;
        const Range planes = depth.windows_over(target.plane);
        CK_NO_UNROLL
        for (source.plane = planes.first; source.plane < planes.end; ++source.plane) {
            if (depth.tap_at(source.plane, target.plane) < 0) continue;
            params.tile_is_one_run ? list_gradients<true>() : list_gradients<false>();
            if (params.colouring.count() > 1) add_by_colour();
            gpu::block_barrier();
        }
        const auto rounded = [&](int offset, auto width) {
            const auto own = Pack<float, decltype(width)::value>::load(sums() + first_sum + unsigned(offset) / size);
            return round_to_pack<Spec::type, decltype(width)::value>([&](int i) { return own[i]; });
        };
        params.target.with_runs_of<Element, threads>(
            target, [&](const auto& runs) CK_INLINE_LAMBDA { runs.store_from(rounded); });
    }
};

}  // namespace ck::detail::staged
