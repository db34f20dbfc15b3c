// The backward pass of a maximum, for any window, channel count and layout. Each window adds its gradient to its
// winner's sum in shared memory. Windows of one colour lie too far apart to overlap, and the colours take turns, so the
// order of every sum is fixed.
#pragma once

#include <climits>

#include "ck/kernel/pool/direct/values.hpp"
#include "ck/kernel/pool/staged/params.hpp"

namespace ck::detail::staged {

template <class Spec>
struct MaxBackward {
    using Element = typename Spec::Element;
    static constexpr int threads = Spec::config.threads, size = sizeof(Element);
    static constexpr std::uint16_t nowhere = 0xffff;

    struct alignas(larger(4, 2 * size)) Gradient {
        std::uint16_t sum;  // which one it belongs to
        Element value;
    };

    const Params& params;
    std::byte* shared;
    Box target, source;

    /// One for each element of the room that the target would take in shared memory.
    CK_DEVICE float* sums() const { return reinterpret_cast<float*>(shared); }
    CK_DEVICE Gradient* gradients() const { return reinterpret_cast<Gradient*>(shared + params.gradients); }

    CK_DEVICE void add(Gradient gradient) const {
        if (gradient.sum != nowhere) sums()[gradient.sum] += static_cast<float>(widen(gradient.value));
    }

    /// A winner outside the tile, or outside its own window, has none.
    CK_DEVICE std::uint16_t sum_of(const Axes<int>& window, std::uint32_t index) const {
        const StagedTensor& x = params.target;
        const WindowWalk& walk = params.pool.walk;
        const Box own_plane{{target.first.channel, 0, 0, target.first.image}, {}, target.plane};
        const std::uint32_t pixel = index - static_cast<std::uint32_t>(x.offset_of(own_plane) / size) - window.channel -
                                    window.image * static_cast<std::uint32_t>(x.strides.image / size);
        const auto [row, rest] = params.row_pitch.divide(static_cast<int>(pixel & INT_MAX));
        const auto [column, stray] = params.column_pitch.divide(rest);
        const auto is_under = [](int position, int limit) {
            return static_cast<unsigned>(position) < static_cast<unsigned>(limit);
        };
        const auto meets = [&](const AxisWalk& axis, int out, int in) {
            return is_under(in - axis.position(out, 0), (axis.length(out) - 1) * axis.dilation + 1);
        };
        const Axes<int> winner{window.channel, column - target.first.column, row - target.first.row, window.image};
        const bool counts = pixel <= INT_MAX && stray == 0 && is_under(winner.row, target.lengths.row) &&
                            is_under(winner.column, target.lengths.column) &&
                            meets(walk.h, source.first.row + window.row, row) &&
                            meets(walk.w, source.first.column + window.column, column);
        return counts ? static_cast<unsigned>(skew_of(x.corner_of(target)) + offset_of(x.shared_strides, winner)) / size
                      : nowhere;
    }

    /// With one colour they are added at once.
    CK_DEVICE void list_gradients() const {
        constexpr int in_flight = 4;
        const std::byte *const values = params.source.corner_of(source), *const indices =
                                                                             params.indices.corner_of(source);
        const int count = params.windows.count(source.lengths.image);
        CK_NO_UNROLL
        for (int first = gpu::thread_index(); first < count; first += in_flight * threads) {
            Axes<int> windows[in_flight];
            Element loaded[in_flight] = {};
            std::uint32_t winners[in_flight];
            CK_UNROLL
            for (int i = 0; i < in_flight; ++i) {
                windows[i] = params.windows[smaller(first + i * threads, count - 1)];
                winners[i] = ~0U;
                if (!source.holds(windows[i])) continue;
                const std::uint32_t offset = offset_of(params.source.short_strides(), windows[i]);
                loaded[i] = *reinterpret_cast<const Element*>(values + offset);
                winners[i] = *reinterpret_cast<const std::uint32_t*>(indices + offset * (4 / size));
            }
            CK_UNROLL
            for (int i = 0; i < in_flight; ++i) {
                if (first + i * threads >= count) break;
                const Gradient gradient{source.holds(windows[i]) ? sum_of(windows[i], winners[i]) : nowhere, loaded[i]};
                if (params.colours.size() == 1)
                    add(gradient);
                else
                    gradients()[first + i * threads] = gradient;
            }
        }
    }

    CK_DEVICE void add_by_colour() const {
        const Extent colours = params.colours;
        const Axes<int>& strides = params.gradient_strides;
        const int count = params.windows_of_a_colour.count(source.lengths.image);
        const auto first_window = [&](int item) {
            const Axes<int> at = params.windows_of_a_colour[item];
            return Axes<int>{at.channel, at.column * colours.n, at.row * colours.m, at.image};
        };
        const Axes<int> own = first_window(gpu::thread_index());
        CK_NO_UNROLL
        for (int row = 0; row < colours.m; ++row) {
            CK_NO_UNROLL
            for (int column = 0; column < colours.n; ++column) {
                const auto visit = [&](const Axes<int>& at) {
                    if (at.row + row < source.lengths.row && at.column + column < source.lengths.column)
                        add(gradients()[offset_of(strides, at) + row * strides.row + column * strides.column]);
                };
                gpu::block_barrier();
                if (gpu::thread_index() < count) visit(own);
                CK_NO_UNROLL
                for (int item = gpu::thread_index() + threads; item < count; item += threads) visit(first_window(item));
            }
        }
    }

    CK_DEVICE void run() {
        CK_NO_UNROLL
        for (int byte = gpu::thread_index() * run_vector_bytes; byte < params.gradients;
             byte += threads * run_vector_bytes)
            RunVector{}.store(shared + byte);
        gpu::wait_for_previous_kernel();
        gpu::block_barrier();
        const AxisWalk& depth = params.pool.walk.d;
        const Range planes = depth.windows_over(target.plane);
        CK_NO_UNROLL
        for (source.plane = planes.first; source.plane < planes.end; ++source.plane) {
            if (depth.tap_at(source.plane, target.plane) < 0) continue;
            list_gradients();
            if (params.colours.size() > 1) add_by_colour();
            gpu::block_barrier();
        }
        const auto rounded = [&](int offset, auto width) {
            const auto own = Pack<float, decltype(width)::value>::load(sums() + offset / size);
            return direct::divided<Spec::type, decltype(width)::value>([&](int i) { return own[i]; }, 1);
        };
        params.target.with_runs_of<Element, threads>(
            target, [&](const auto& runs) CK_INLINE_LAMBDA { runs.store_from(rounded); });
    }
};

}  // namespace ck::detail::staged
