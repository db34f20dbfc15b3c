// Chooses the tiles and vectors of the copies that stage a convolution's tensors.
#include "ck/kernel/conv/layout_copy.hpp"
#include <bit>
#include "ops/conv/gpu/launches.hpp"
#include "ops/conv/vector_width.hpp"

namespace ck::detail::gpu {
namespace {

/// The last vector of a pixel may run on into `padding`.
CopiedTensor vectors_of(const ConvTensor& tensor, int groups, int padding) {
    const Digits pixels = pixel_digits(tensor),
                 channels{Digit{tensor.channels + padding, tensor.strides.c}, Digit{groups, tensor.strides.group}};
    const Contiguity of_channels = contiguity_of(tensor, channels, pixels),
                     of_pixels = contiguity_of(tensor, pixels, channels);
    const bool is_along_channels = of_channels.beats(of_pixels);
    return {tensor, is_along_channels, (is_along_channels ? of_channels : of_pixels).width * size_of(tensor.type)};
}

LayoutCopyJob plan_copy(const LayoutCopy& copy, const Device& device) {
    const ConvTensor& to = copy.to;
    const int all_channels = copy.groups * to.channels, all_pixels = to.images * to.pixels();
    const int element_bytes = size_of(to.type);
    LayoutCopyJob job{.from = vectors_of(copy.from, copy.groups, copy.from_padding),
                      .to = vectors_of(to, copy.groups, copy.to_padding),
                      .addend = copy.addend,
                      .channels = FastDivisor(to.channels),
                      .w = FastDivisor(to.lengths[2]),
                      .h = FastDivisor(to.lengths[1]),
                      .d = FastDivisor(to.lengths[0]),
                      .all_channels = all_channels,
                      .all_pixels = all_pixels,
                      .channel_bits = 0,
                      .pixel_bits = 0,
                      .tiles_across = {},
                      .tiles = 0};
    if (copy.addend.data != nullptr) job.from.bytes = element_bytes;

    // Small tensors get small tiles, so that every compute unit has some.
    const double bytes = double(all_channels) * all_pixels * element_bytes;
    const int tile_bytes = int(
        std::bit_floor(unsigned(std::clamp(bytes / (3.0 * device.compute_units), 2048.0, double{layout_copy_bytes}))));
    const int elements = tile_bytes / element_bytes, widest = 16 / element_bytes;
    const bool has_rows = job.from.is_along_channels && job.to.is_along_channels;
    const int wanted = larger(has_rows ? layout_copy_longest_side : 64,
                              elements / int(std::bit_ceil(unsigned(smaller(all_pixels, elements)))));
    const int across =
        std::clamp(int(std::bit_ceil(unsigned(smaller(all_channels, wanted)))), widest, layout_copy_longest_side);
    const int down = std::clamp(elements / across, widest, layout_copy_longest_side);
    job.channel_bits = std::countr_zero(unsigned(across));
    job.pixel_bits = std::countr_zero(unsigned(down));
    job.tiles_across = FastDivisor(ceil_div(all_channels, across));
    job.tiles = job.tiles_across.divisor() * ceil_div(all_pixels, down);
    return job;
}

}  // namespace

void copy_layouts(std::span<const LayoutCopy> copies, const Device& device, hipStream_t stream) {
    while (!copies.empty()) {
        const bool is_pair = copies.size() > 1 && copies[0].to.type == copies[1].to.type;
        const LayoutCopyParams params{
            {plan_copy(copies[0], device), is_pair ? plan_copy(copies[1], device) : LayoutCopyJob{}}};
        with_copied_type(copies[0].to.type, [&](auto type) {
            launch(handle_of<LayoutCopyKernel<type.value>>, device,
                   smaller(params.jobs[0].tiles + params.jobs[1].tiles, 1 << 22), &params, stream);
        });
        copies = copies.subspan(is_pair ? 2 : 1);
    }
}

}  // namespace ck::detail::gpu
