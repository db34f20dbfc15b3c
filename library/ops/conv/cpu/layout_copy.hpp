// Copies a convolution's tensor into or out of the workspace, in any layout.
#pragma once

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ops/conv/staging.hpp"

namespace ck::detail::cpu {

inline void copy_layout(const LayoutCopy& job) {
    const TensorRef from(job.from), to(job.to);
    TensorRef addend = from;
    addend.data = job.addend.data;
    const Spatial pixels{job.to.lengths[0], job.to.lengths[1], job.to.lengths[2]};
    with_copied_type(job.to.type, [&](auto type) {
        using Element = element_t<type.value>;
        for_each_pixel_run(true, job.to.images, pixels, [&](const PixelRun& run) {
            for (int number = 0; number < job.groups * job.to.channels; ++number) {
                TensorIndex element{number / job.to.channels,
                                    static_cast<int>(run.image),
                                    {run.d, run.h, run.w.first},
                                    number % job.to.channels};
                for (; element.at.w < run.w.end; ++element.at.w) {
                    const Element value = *from.at<Element>(element);
                    *to.at<Element>(element) =
                        addend.data == nullptr
                            ? value
                            : scaled_and_added<type.value>(value, *addend.at<Element>(element), job.addend.scale);
                }
            }
        });
    });
}

inline void copy_layouts(std::span<const LayoutCopy> copies, const Device&, hipStream_t) {
    for (const LayoutCopy& copy : copies) copy_layout(copy);
}

}  // namespace ck::detail::cpu
