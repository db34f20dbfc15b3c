// im2col and col2im on every GPU.
#pragma once

#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/core/pixel_grid.hpp"
#include "ck/kernel/permute/unfold_spec.hpp"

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
                const Spatial in{walk.d.position(item.at.d, z), walk.h.position(item.at.h, y),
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
        unfold.walk.for_each_window(item.at, [&](Spatial out, int tap) {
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

CK_API extern KernelFamily unfold_family;

template <class Spec>
struct UnfoldInstance {
    static constexpr CompiledUnfold kernel{Spec::config.vector, gpu::handle_of<UnfoldKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(unfold_family, &kernel, Spec::config.vector);
};

}  // namespace ck::detail::direct
