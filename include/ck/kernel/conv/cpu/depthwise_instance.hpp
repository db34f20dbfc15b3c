// Depthwise convolution on the CPU. Its host side is library/ops/conv/cpu/depthwise.cpp.
#pragma once

#include <span>
#include "ck/kernel/arch/cpu/fuse.hpp"
#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/conv/spec.hpp"

namespace ck::detail::cpu {

struct DepthwiseJob {
    static constexpr int max_taps = 1024;

    struct Tap {
        int in_source, in_taps;
    };

    const Conv& conv;
    ConvWalk walk{conv};
    int pitch = round_up(conv.groups, 16);  // floats in the row of one tap
    int floats = pitch * conv.filter().pixels();

    int row_of(Spatial tap) const {
        return ((tap.d * conv.axes[1].window + tap.h) * conv.axes[2].window + tap.w) * pitch;
    }

    /// Those of a cell's taps that meet the source.
    std::span<const Tap> find_taps(const ConvEntry& phase, Spatial cell, Tap* taps) const {
        const Spatial corner = walk.corner(phase, cell);
        Tap* end = taps;
        for (Spatial tap{}; tap.d < phase.d.taps; ++tap.d) {
            for (tap.h = 0; tap.h < phase.h.taps; ++tap.h) {
                for (tap.w = 0; tap.w < phase.w.taps; ++tap.w) {
                    const Spatial at = corner + walk.reach(tap);
                    if (walk.source_holds(at))
                        *end++ = {offset_of(conv.source().strides, at), row_of(walk.in_filter(phase, tap))};
                }
            }
        }
        return {taps, end};
    }

    /// Calls visit(element of the filter, its place in the rows of the taps).
    template <class Visit>
    void for_each_weight(Visit visit) const {
        const int rows = conv.axes[1].window, columns = conv.axes[2].window;
        for (int number = 0; number < conv.filter().pixels(); ++number) {
            const Spatial tap{number / columns / rows, number / columns % rows, number % columns};
            for (int group = 0; group < conv.groups; ++group)
                visit(TensorIndex{group, 0, tap, 0}, number * pitch + group);
        }
    }
};

}  // namespace ck::detail::cpu

#define CK_KERNEL_FILE "ck/kernel/conv/cpu/depthwise_kernel.inl"
#define CK_KERNEL_SET DepthwiseKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

/// Backward for weights, the rows of the images are summed in this many parts, however many threads there are.
inline constexpr int depthwise_parts = 64;

struct CompiledDepthwise {
    int width;
    /// `taps` is cleared, and has DepthwiseJob::floats for each part.
    void (*run)(const DepthwiseJob&, float* taps);
};

CK_API extern KernelFamily depthwise_family;

template <class Spec>
struct DepthwiseInstance {
    using Kernel = typename DepthwiseKernels<Spec::config.isa>::template Kernel<Spec>;
    using Weight =
        typename std::conditional_t<Spec::sums_pixels, typename Spec::Output::Out, typename Spec::B>::Element;
    static_assert(!Spec::sums_pixels || Spec::Output::is_plain, "epilogues: backward weight has none");

    static void convolve(const DepthwiseJob& job, float* taps) {
        const ConvWalk& walk = job.walk;
        job.for_each_weight([&](const TensorIndex& element, int place) {
            taps[place] = widen(*TensorRef(job.conv.b).at<Weight>(element));
        });
        for_each_pixel_run(true, job.conv.a.images,
                           {walk.d.cells.divisor(), walk.h.cells.divisor(), walk.w.cells.divisor()},
                           [&](const PixelRun& run) {
                               for (int phase = 0; phase < walk.phases(); ++phase)
                                   Kernel::run(job, run, walk.entry(phase * job.conv.groups), taps);
                           });
    }

    static void correlate(const DepthwiseJob& job, float* sums) {
        const ConvTensor& target = job.conv.a;
        const std::int64_t cells = std::int64_t{target.images} * target.pixels();
#pragma omp parallel for schedule(dynamic)
        for (int part = 0; part < depthwise_parts; ++part) {
            const auto end = static_cast<int>(cells * (part + 1) / depthwise_parts);
            for (auto first = static_cast<int>(cells * part / depthwise_parts); first < end;) {
                const auto [image, at] = job.walk.cell(first);
                const int length = smaller(target.lengths[2] - at.w, end - first);
                Kernel::run(job, {image, at.d, at.h, {at.w, at.w + length}}, job.walk.entry(0),
                            sums + std::int64_t{part} * job.floats);
                first += length;
            }
        }
        job.for_each_weight([&](const TensorIndex& element, int place) {
            float total = 0;
            for (std::int64_t part = 0; part < depthwise_parts; ++part) total += sums[part * job.floats + place];
            *TensorRef(job.conv.out).at<Weight>(element) = narrow<Spec::Output::Out::type>(total);
        });
    }

    static constexpr CompiledDepthwise kernel{Kernel::width, Spec::sums_pixels ? correlate : convolve};
    static constexpr InstanceRecord record =
        make_record<Spec>(depthwise_family, &kernel, 100 + static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
