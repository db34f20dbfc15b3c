// Backward weight for small groups and first layers, with mma.sync. K runs over the cells of a patch.
//
// A warp multiplies a slab of target channels by a slab of source channels, for a few taps. Sums that pair two
// different groups are dropped.
#pragma once

#include "ck/kernel/conv/patch/instance.hpp"

namespace ck::detail::patch {

template <class Spec>
struct NarrowWeightsKernel {
    using Params = PatchParams;
    static constexpr bool is_available = true, reads_pixels = Spec::config.source != Reading::vectors;
    /// Then a tap is two of the filter's, with four channels each. That halves the padding of three channels.
    static constexpr bool reads_pairs = Spec::config.source == Reading::pairs;
    static constexpr int pixel_channels = Spec::config.pixel_channels();
    static constexpr int rows = Spec::config.rows, taps = Spec::config.taps, warps = Spec::config.warps;
    /// An octet is eight source channels of one tap. One ldmatrix reads two.
    static constexpr int octets_per_tap = reads_pixels ? 1 : 2, octets = Spec::config.octets();

    static constexpr Kind kind = Kind::narrow_weights;
    static constexpr int threads = 32 * warps, blocks_per_unit = Spec::config.blocks,
                         shared_bytes = shared_bytes_for(blocks_per_unit, Spec::config.stages);

    static_assert(octets % 2 == 0, "taps must be even for pixels");
    static_assert(reads_pixels ? rows % 16 == 0 : rows == 16, "rows must be 16, or a multiple of it for pixels");

    static CK_DEVICE int taps_across(int filter_width) { return ceil_div(filter_width, reads_pairs ? 2 : 1); }
    static CK_DEVICE int lane() { return gpu::thread_index() % 32; }

    using Sums = float[rows / 16][octets][4];

    /// `source` and `target` are where the rows that this lane names begin.
    static CK_DEVICE void multiply(Sums& sums, const int (&offsets)[octets / 2], int source, int target,
                                   const std::byte* shared, int zeros) {
        std::uint32_t gradients[rows / 16][4];
        CK_UNROLL
        for (int i = 0; i < rows / 16; ++i)
            gpu::load_transposed_matrices(gradients[i], shared + smaller(target + 32 * i, zeros));
        CK_UNROLL
        for (int pair = 0; pair < octets / 2; ++pair) {
            std::uint32_t values[4];
            gpu::load_transposed_matrices(values, shared + smaller(source + offsets[pair], zeros));
            CK_UNROLL
            for (int i = 0; i < rows / 8; ++i)
                gpu::mma_sync<Spec::A::type>(sums[i / 2][2 * pair + i % 2], gradients[i / 2],
                                             {values[i % 2 * 2], values[i % 2 * 2 + 1]});
        }
    }

    static CK_DEVICE void write(const Params& params, const Assignment& own, const Sums& sums, int slab,
                                int first_tap) {
        const int sources = params.walk.channels.divisor(), first_channel = own.first_target_channel + slab * rows;
        CK_UNROLL
        for (int half = 0; half < rows / 8; ++half) {
            const int row = 8 * half + lane() / 4;
            if (first_channel + row >= params.all_target_channels) continue;
            float* const to = own.sums_of(params, first_channel + row);
            const int group_start = reads_pixels ? 0 : row - params.group_targets.divide(row).remainder;
            CK_UNROLL
            for (int i = 0; i < 2 * octets; ++i) {
                const int tap = first_tap + i / 2 / octets_per_tap,
                          channel = i / 2 % octets_per_tap * 8 + lane() % 4 * 2 + i % 2 - group_start;
                const float sum = sums[half / 2][i / 2][half % 2 * 2 + i % 2];
                if constexpr (reads_pairs) {
                    const int width = own.phase.w.taps, y = tap / taps_across(width),
                              x = tap % taps_across(width) * 2 + channel / 4;
                    if (y < own.phase.h.taps && x < width && channel % 4 < sources)
                        to[(y * width + x) * sources + channel % 4] = sum;
                } else if (tap < own.phase.taps() && channel >= 0 && channel < sources) {
                    to[tap * sources + channel] = sum;
                }
            }
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const ConvWalk& walk = params.walk;
        const Area &source = params.source_area, &target = params.target_area;
        const Assignment own = Assignment::own<false>(params);
        const int warp = gpu::thread_index() / 32, slabs = params.chunk.target_channels / rows;
        const int slab = warp % slabs, first_tap = warp / slabs * taps;
        // A lane names eight channels of one cell. For the source, the low bit picks the row of cells and the high bit
        // the octet of a pair. For the target it is the other way round.
        const int own_column = lane() % narrow_strip, low = lane() / 8 % 2, high = lane() / 16;
        const int across = taps_across(own.phase.w.taps), all_taps = own.phase.h.taps * across;
        int offsets[octets / 2];
        CK_UNROLL
        for (int pair = 0; pair < octets / 2; ++pair) {
            const int tap = smaller(first_tap + (2 * pair + high) / octets_per_tap, all_taps - 1);
            const Spatial reach = walk.reach({0, tap / across, tap % across * (reads_pairs ? 2 : 1)});
            offsets[pair] =
                reach.h * source.row_bytes + reach.w * source.pitch + (reads_pixels ? 0 : 2 * slab * rows + 16 * high);
        }
        const int source_row = walk.h.source_step * source.row_bytes, source_column = walk.w.source_step * source.pitch;
        const int own_source = gpu::computed_once(low * source_row + own_column * source_column),
                  own_target = gpu::computed_once(target.offset + high * target.row_bytes + own_column * target.pitch +
                                                  2 * slab * rows + 16 * low);
        gpu::wait_for_previous_kernel();

        Sums sums = {};
        for_own_patches<Spec, threads, reads_pixels ? pixel_channels : 0>(
            params, own, shared, [&](const Patch& patch, const std::byte* stage) CK_INLINE_LAMBDA {
                const int own_rows = first_tap < all_taps ? patch.cells.m : 0;
                CK_NO_UNROLL
                for (int row = 0; row < own_rows; row += narrow_band) {
                    // Past the edge the gradient is 0, but the source may hold a NaN.
                    const int own_columns = row + low < patch.cells.m ? patch.cells.n - own_column : 0;
                    int from = own_source + row * source_row, gradients = own_target + row * target.row_bytes;
                    CK_NO_UNROLL
                    for (int column = 0; column < patch.cells.n; column += narrow_strip) {
                        multiply(sums, offsets, gpu::computed_once(column < own_columns ? from : params.zeros),
                                 gradients, stage, params.zeros);
                        from += narrow_strip * source_column;
                        gradients += narrow_strip * target.pitch;
                    }
                }
            });
        write(params, own, sums, slab, first_tap);
    }
};

template <class Spec>
using NarrowWeightsInstance = PatchInstance<Spec, NarrowWeightsKernel<Spec>>;

}  // namespace ck::detail::patch
