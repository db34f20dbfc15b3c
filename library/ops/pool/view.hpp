// A pooling problem as the kernels that take both layouts see it. If it is channels-first, each channel is an image.
#pragma once

#include "ck/kernel/pool/axes.hpp"
#include "ops/pool/requests.hpp"

namespace ck::detail::pool {

/// Strides are in elements.
struct Volume {
    Axes<int> lengths;
    Axes<std::int64_t> strides;
    std::int64_t plane_stride;
    int planes;
};

struct View {
    bool is_forward, is_max, has_indices, divisors_differ;
    int element_bytes;
    AxisGeometry h, w;
    Volume x, y;

    const Volume& source() const { return is_forward ? x : y; }
    const Volume& target() const { return is_forward ? y : x; }
};

/// Nothing unless x and y are both channels-last or both channels-first.
inline std::optional<View> view_of(const PoolGeometry& pool) {
    const bool is_last = pool.x.c == 1 && pool.y.c == 1;
    const std::int64_t images = is_last ? pool.n : pool.n * pool.channels;
    const auto volume = [&](const ImageStrides& strides, int AxisGeometry::* length) -> std::optional<Volume> {
        if (!is_last && pool.n > 1 && strides.n != std::int64_t{strides.c} * pool.channels) return std::nullopt;
        const Volume own{
            {is_last ? pool.channels : 1, pool.axes[2].*length, pool.axes[1].*length, static_cast<int>(images)},
            {1, strides.spatial[2], strides.spatial[1], is_last ? strides.n : strides.c},
            strides.spatial[0],
            pool.axes[0].*length};
        // An index must tell its row and column, and the order of indices must be that of the taps.
        std::int64_t span = own.lengths.channel;
        const std::pair<std::int64_t, std::int64_t> axes[] = {{own.lengths.column, own.strides.column},
                                                              {own.lengths.row, own.strides.row},
                                                              {own.planes, own.plane_stride}};
        for (const auto& [count, stride] : axes) {
            if (count > 1 && stride < span) return std::nullopt;
            span += (count - 1) * stride;
        }
        return own.lengths.image > 1 && own.strides.image < span ? std::nullopt : std::optional(own);
    };
    if (images > 1 << 30) return std::nullopt;
    const std::optional<Volume> x = volume(pool.x, &AxisGeometry::input), y = volume(pool.y, &AxisGeometry::output);
    if (!x || !y) return std::nullopt;
    return View{.is_forward = pool.signature.op == Operator::pool_fwd,
                .is_max = pool.signature.a_functor != "average",
                .has_indices = !pool.signature.b.empty(),
                .divisors_differ = pool.signature.a_functor == "average" && !BoundPool(pool, {}).divisor_is_constant,
                .element_bytes = size_of(pool.signature.out.type),
                .h = pool.axes[1],
                .w = pool.axes[2],
                .x = *x,
                .y = *y};
}

inline Support require_view(const PoolGeometry& pool, const char* way_out) {
    if (view_of(pool)) return {};
    return refuse("x and y must both be channels-last or both channels-first, with at most 2^30 images", way_out);
}

/// The most sources along an axis that `count` neighbouring targets depend on.
inline int sources_of(const View& view, const AxisGeometry& axis, int count) {
    const std::int64_t reach = std::int64_t{axis.window - 1} * axis.dilation;
    const int targets = view.is_forward ? axis.output : axis.input,
              sources = view.is_forward ? axis.input : axis.output;
    if (count == targets) return sources;
    if (axis.is_adaptive)
        return static_cast<int>(smaller<std::int64_t>(std::int64_t{count} * sources / targets + 2, sources));
    return static_cast<int>(smaller<std::int64_t>(
        view.is_forward ? std::int64_t{count - 1} * axis.stride + reach + 1 : (count - 1 + reach) / axis.stride + 1,
        sources));
}

/// The least multiple of `step` that cuts the length into as few parts as `most` does.
inline int even_cut(int length, int most, int step) {
    return smaller(round_up(ceil_div(length, ceil_div(length, most)), step), length);
}

}  // namespace ck::detail::pool
