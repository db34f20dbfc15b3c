// Copies a convolution's tensor into or out of the workspace, in any layout.
#pragma once

#include "ck/kernel/conv_family.hpp"
#include "ck/kernel/cpu/image_rows.hpp"

namespace ck::detail::cpu {

inline void relay(const Relay& job, const Device&, hipStream_t) {
    const TensorRef from(job.from), to(job.to);
    TensorRef addend = from;
    addend.data = job.addend.data;
    const Point pixels{job.to.lengths[0], job.to.lengths[1], job.to.lengths[2]};
    with_relay_type(job.to.type, [&](auto type) {
        using Element = element_t<type.value>;
        for_each_pixel_run(true, job.to.images, pixels, [&](const PixelRun& run) {
            for (int number = 0; number < job.groups * job.to.channels; ++number) {
                Spot spot{number / job.to.channels,
                          static_cast<int>(run.image),
                          {run.d, run.h, run.w.first},
                          number % job.to.channels};
                for (; spot.at.w < run.w.end; ++spot.at.w) {
                    const Element value = *from.at<Element>(spot);
                    *to.at<Element>(spot) =
                        addend.data == nullptr
                            ? value
                            : scaled_and_added<type.value>(value, *addend.at<Element>(spot), job.addend.scale);
                }
            }
        });
    });
}

}  // namespace ck::detail::cpu
