// An average with a stride of 1 and no depth, in either direction: both add up a square of what they read.
#pragma once

#include "ck/kernel/core/pixel_grid.hpp"
#include "ck/kernel/pool/direct/values.hpp"

namespace ck::detail::direct {

/// Each row is summed once, and kept until the last window that meets it is written.
template <class Spec>
CK_DEVICE void slide_down(const BoundPool& pool, const Item& item, int strip_rows) {
    using Values = Pack<typename Spec::Element, Spec::config.vector>;
    constexpr int window = Spec::config.window, at_once = Spec::config.slide, width = Spec::config.vector;
    static_assert(std::is_same_v<typename Spec::Real, float>, "slide is not for integers");
    constexpr bool is_forward = Spec::is_forward;
    const AxisWalk &h = pool.walk.h, &w = pool.walk.w;
    const ImageStrides &read = is_forward ? pool.x : pool.y, &written = is_forward ? pool.y : pool.x;
    const Extent size = is_forward ? Extent{h.input, w.input} : Extent{h.output, w.output};
    const Extent pad =
        is_forward ? Extent{h.left_pad, w.left_pad} : Extent{window - 1 - h.left_pad, window - 1 - w.left_pad};
    const Range rows{item.at.h * strip_rows, smaller((item.at.h + 1) * strip_rows, is_forward ? h.output : h.input)};
    const auto top_of = [&](const ImageStrides& strides, int column) {
        return place_in(strides, item.image, {item.at.d, 0, column}, item.vector * width);
    };
    auto* const to = gpu::as_global(static_cast<typename Spec::Element*>(pool.to) + top_of(written, item.at.w));
    const typename Spec::Element* columns[window];
    float along[window];
    CK_UNROLL
    for (int x = 0; x < window; ++x) {
        const int column = nearest(item.at.w - pad.n + x, size.n);
        columns[x] = gpu::as_global(static_cast<const typename Spec::Element*>(pool.from) + top_of(read, column));
        along[x] = is_forward ? 1 : pool.weight<float>(w, column);
    }

    // Entry i is the sum of the last i + 1 rows.
    float sums[window][width] = {};
    const int last = rows.end - 1 - pad.m + window - 1;
    CK_NO_UNROLL
    for (int top = rows.first - pad.m; top <= last; top += at_once) {
        Values taps[at_once][window];
        CK_UNROLL
        for (int tap = 0; tap < at_once * window; ++tap) {
            const int row = nearest(smaller(top + tap / window, last), size.m);
            taps[tap / window][tap % window] = Values::load(columns[tap % window] + unsigned(row * read.spatial[1]));
        }
        CK_UNROLL
        for (int y = 0; y < at_once; ++y) {
            const float down = is_forward ? 1 : pool.weight<float>(h, nearest(top + y, size.m));
            float line[width];
            CK_UNROLL
            for (int x = 0; x < window; ++x) {
                const Values tap = taps[y][x].or_zeros(unsigned(top + y) < unsigned(size.m) &&
                                                       unsigned(item.at.w - pad.n + x) < unsigned(size.n));
                CK_UNROLL
                for (int i = 0; i < width; ++i)
                    line[i] = (x == 0 ? -0.0F : line[i]) + static_cast<float>(widen(tap[i])) * (along[x] * down);
            }
            CK_UNROLL
            for (int i = window * width - 1; i >= 0; --i)
                sums[i / width][i % width] =
                    (i < width ? -0.0F : sums[larger(i / width - 1, 0)][i % width]) + line[i % width];
            const int row = top + y + pad.m - (window - 1);
            if (row < rows.first || row >= rows.end) continue;
            divided<Spec::type, width>([&](int i) { return sums[window - 1][i]; },
                                       is_forward ? pool.divisor({item.at.d, row, item.at.w}) : pool.final_divisor())
                .store(to + unsigned(row * written.spatial[1]));
        }
    }
}

}  // namespace ck::detail::direct
