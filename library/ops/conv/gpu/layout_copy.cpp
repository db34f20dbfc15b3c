#include "ck/kernel/conv/layout_copy.hpp"
#include "ops/conv/gpu/launches.hpp"

namespace ck::detail::gpu {

void copy_layout(const LayoutCopy& job, const Device& device, hipStream_t stream) {
    const ConvTensor& to = job.to;
    const int all_channels = job.groups * to.channels, all_pixels = to.images * to.pixels();
    const int across = ceil_div(all_channels, layout_copy_side);
    const LayoutCopyParams params{.from = job.from,
                                  .to = to,
                                  .addend = job.addend,
                                  .channels = FastDivisor(to.channels),
                                  .w = FastDivisor(to.lengths[2]),
                                  .h = FastDivisor(to.lengths[1]),
                                  .d = FastDivisor(to.lengths[0]),
                                  .all_channels = all_channels,
                                  .all_pixels = all_pixels,
                                  .squares_across = across,
                                  .squares = std::int64_t{across} * ceil_div(all_pixels, layout_copy_side)};
    with_copied_type(to.type, [&](auto type) {
        launch(handle_of<LayoutCopyKernel<type.value>>, device,
               static_cast<int>(smaller<std::int64_t>(params.squares, 1 << 22)), &params, stream);
    });
}

}  // namespace ck::detail::gpu
