// im2col and col2im on every GPU.
#pragma once

#include "ck/kernel/direct/pixel_grid.hpp"
#include "ck/kernel/pack.hpp"
#include "ck/kernel/unfold_spec.hpp"

namespace ck::detail::direct {

struct UnfoldConfig {
    /// Channels of one thread.
    int vector;
};

struct UnfoldParams {
    BoundUnfold unfold;
    PixelGrid grid;
    FastDivisor vectors;  // of one pixel
};

inline constexpr int unfold_threads = 256;

template <class Spec>
struct UnfoldKernel : gpu::PlainKernel {
    using Params = UnfoldParams;
    using Element = typename Spec::Element;
    static constexpr int threads = unfold_threads, width = Spec::config.vector;
    using Values = Pack<Element, width>;

    /// An item is one tap along W of one window, for all taps along D and H. So a warp writes along a row.
    static CK_DEVICE void to_matrix(const Params& params, const Item& item) {
        const BoundUnfold& unfold = params.unfold;
        const WindowWalk& walk = unfold.walk;
        const auto [x, vector] = params.vectors.divide(item.vector);
        const auto number = static_cast<int>(item.image);
        const Element* __restrict__ image =
            static_cast<const Element*>(unfold.from) + unfold.image_offset(number, vector * width);
        Element* __restrict__ to =
            static_cast<Element*>(unfold.to) + unfold.matrix_offset(number, item.at, x, vector * width);
        const std::int64_t step = std::int64_t{walk.w.window} * unfold.channels * unfold.column_stride;
        for (int z = 0; z < walk.d.window; ++z) {
            for (int y = 0; y < walk.h.window; ++y) {
                const Point in{walk.d.position(item.at.d, z), walk.h.position(item.at.h, y),
                               walk.w.position(item.at.w, x)};
                Values values{};
                if (walk.d.holds(in.d) && walk.h.holds(in.h) && walk.w.holds(in.w))
                    values = Values::load(image + offset_of(unfold.image, in));
                values.store(to + (z * walk.h.window + y) * step);
            }
        }
    }

    /// An item is one pixel, which gathers from its windows.
    static CK_DEVICE void to_image(const BoundUnfold& unfold, const Item& item) {
        const auto number = static_cast<int>(item.image);
        Element* const pixel = static_cast<Element*>(unfold.to) + unfold.image_offset(number, item.vector * width) +
                               offset_of(unfold.image, item.at);
        sum_t<Spec::type> sums[width] = {};
        const auto add = [&](const Element* from) {
            const Values values = Values::load(from);
            CK_UNROLL
            for (int i = 0; i < width; ++i) sums[i] += widen(values[i]);
        };
        add(pixel);
        unfold.walk.for_each_window(item.at, [&](Point out, int tap) {
            add(static_cast<const Element*>(unfold.from) + unfold.matrix_offset(number, out, tap, item.vector * width));
        });
        round_to_pack<Spec::type, width>([&](int i) { return sums[i]; }).store(pixel);
    }

    static CK_DEVICE void run(const Params& params, std::byte*) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        const int number = gpu::block_index() * threads + gpu::thread_index();
        if (number >= params.grid.count()) return;
        if constexpr (Spec::writes_matrix) {
            to_matrix(params, params.grid[number]);
        } else {
            to_image(params.unfold, params.grid[number]);
        }
    }
};

struct CompiledUnfold {
    int width;
    gpu::KernelHandle kernel;
};

inline const CompiledUnfold& unfold_kernel_of(const Request& request) {
    return *static_cast<const CompiledUnfold*>(request.kernel);
}

inline GridShape unfold_grid_of(const Request& request) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const WindowWalk walk(unfold);
    const std::int64_t vectors = unfold.channels / unfold_kernel_of(request).width;
    if (unfold.signature.op == Operator::im2col) return {walk.outputs(), vectors * walk.w.window};
    return {walk.inputs(), vectors};
}

inline Support support_unfold(const Request& request) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const bool writes_matrix = unfold.signature.op == Operator::im2col;
    const auto require_vectors = [&](const TensorExtent& tensor, const ImageStrides& strides) {
        return require_channel_vectors(tensor, strides, unfold.channels, unfold_kernel_of(request).width,
                                       size_of(unfold.signature.out.type));
    };
    const Sizes& strides = unfold.shape.matrix.strides;
    const ImageStrides matrix{.group = unfold.groups > 1 ? strides[0] : 0,
                              .n = strides[1],
                              .c = static_cast<int>(smaller<std::int64_t>(strides[2], INT_MAX))};
    Support support = require_vectors(writes_matrix ? unfold.a : unfold.out, unfold.x);
    if (support) support = require_vectors(writes_matrix ? unfold.out : unfold.a, matrix);
    return support ? unfold_grid_of(request).support() : support;
}

inline LaunchSetup set_up_unfold(const Request& request, const Knobs&) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const WindowWalk walk(unfold);
    const double taps = unfold.signature.op == Operator::im2col ? walk.d.window * walk.h.window : walk.overlap();
    const double threads = unfold_grid_of(request).items() * double(unfold.groups * unfold.n);
    return {.estimated_seconds = estimate_seconds(request.device, double(unfold.a.bytes + unfold.out.bytes), threads,
                                                  {100 + 30 * taps, 1 + taps / 2})};
}

inline void launch_unfold(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const CompiledUnfold& compiled = unfold_kernel_of(request);
    const UnfoldGeometry& unfold = unfold_of(request);
    for_each_grid(unfold_grid_of(request), unfold.groups * unfold.n, [&](const PixelGrid& grid) {
        const UnfoldParams params{{unfold, arguments}, grid, FastDivisor(unfold.channels / compiled.width)};
        gpu::launch(compiled.kernel, request.device, ceil_div(grid.count(), unfold_threads), &params, stream);
    });
}

inline constexpr KernelFamily unfold_family{"direct", support_unfold, set_up_unfold, launch_unfold};

template <class Spec>
struct UnfoldInstance {
    static constexpr CompiledUnfold kernel{Spec::config.vector, gpu::handle_of<UnfoldKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(unfold_family, &kernel, Spec::config.vector);
};

}  // namespace ck::detail::direct
