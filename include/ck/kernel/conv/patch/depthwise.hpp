// Depthwise convolution on every GPU. A thread keeps the taps of a few channels, and slides along a strip of cells.
#pragma once

#include "ck/kernel/conv/patch/instance.hpp"

namespace ck::detail::patch {

template <class Spec>
struct DepthwiseKernel {
    using Params = PatchParams;
    using Element = typename Spec::A::Element;
    static constexpr int window = Spec::config.window, step = Spec::config.step, width = Spec::config.vector,
                         strip = Spec::config.strip;
    using Values = Pack<Element, width>;
    using Floats = float[width];

    static constexpr Kind kind = Kind::depthwise;
    static constexpr int threads = Spec::config.threads, blocks_per_unit = Spec::config.blocks,
                         shared_bytes = shared_bytes_for(blocks_per_unit, Spec::config.stages);
    static constexpr bool is_available = true, reads_pixels = false;

    static CK_DEVICE void read(Floats& to, const std::byte* from) {
        const Values values = Values::load(from);
        CK_UNROLL
        for (int i = 0; i < width; ++i) to[i] = widen(values[i]);
    }

    /// Calls meet(y, x, cell of the strip, source values) for each tap of each cell.
    template <class Meet>
    static CK_DEVICE void slide(const Params& params, const ConvEntry& phase, const std::byte* first, Meet meet) {
        const int pitch = params.source_area.pitch, tap_rows = params.walk.h.tap_step * params.source_area.row_bytes;
        CK_UNROLL
        for (int y = 0; y < window; ++y) {
            if ((y > 0 || Spec::has_phases) && y >= phase.h.taps) break;
            Floats line[(strip - 1) * step + window];
            CK_UNROLL
            for (int i = 0; i < (strip - 1) * step; ++i) read(line[i], first + y * tap_rows + i * pitch);
            CK_UNROLL
            for (int x = 0; x < window; ++x) {
                // Backward for weights, the sums of taps past the filter are dropped later. Without a branch here the
                // loads can run ahead.
                if (!Spec::sums_pixels && (x > 0 || Spec::has_phases) && x >= phase.w.taps) break;
                const int newest = (strip - 1) * step + x;
                const int column = Spec::sums_pixels ? (strip - 1) * step + smaller(x, phase.w.taps - 1) : newest;
                read(line[newest], first + y * tap_rows + column * pitch);
                CK_UNROLL
                for (int cell = 0; cell < strip; ++cell) meet(y, x, cell, line[cell * step + x]);
            }
        }
    }

    /// A worker is the threads that take the channels of one strip.
    struct ThreadShare {
        int vector, worker, workers;
        int channel;

        CK_DEVICE ThreadShare(const Params& params, const Assignment& own) {
            const int vectors = params.chunk.target_channels / width;
            vector = gpu::thread_index() % vectors;
            worker = gpu::thread_index() / vectors;
            workers = threads / vectors;
            channel = own.first_target_channel + vector * width;
        }
    };

    /// Calls act(KnownForm, patch, first cell within it, the stage, its place in the source area) for each of the
    /// thread's strips.
    template <class Act>
    static CK_DEVICE void for_own_strips(const Params& params, const Assignment& own, const ThreadShare& place,
                                         std::byte* shared, Act act) {
        const bool has_work = place.worker < place.workers && place.channel < params.all_target_channels;
        for_own_patches<Spec, threads, 0>(
            params, own, shared, [&](const Patch& patch, const std::byte* stage) CK_INLINE_LAMBDA {
                const int strips = has_work ? patch.cells.m * params.items_across.divisor() : 0;
                gpu::with_form<typename Spec::Output>(params.output, [&](auto form) CK_INLINE_LAMBDA {
                    CK_NO_UNROLL
                    for (int number = place.worker; number < strips; number += place.workers) {
                        const auto [row, along] = params.items_across.divide(number);
                        const Area& area = params.source_area;
                        act(form, patch, Spatial{0, row, along * strip}, stage,
                            stage + row * params.walk.h.source_step * area.row_bytes +
                                along * strip * step * area.pitch + place.vector * sizeof(Values));
                    }
                });
            });
    }

    static CK_DEVICE void convolve(const Params& params, const Assignment& own, const ThreadShare& place,
                                   std::byte* shared) {
        using Output = typename Spec::Output;
        const TensorIndex own_group{smaller(place.channel, params.all_target_channels - width), 0, {}, 0};
        const gpu::Bias<Output, width> bias(gpu::bias_at<Output>(params.output, own_group));
        Floats weights[window][window] = {};
        const Element* filters[width];
        CK_UNROLL
        for (int i = 0; i < width; ++i)
            filters[i] = gpu::as_global(params.filter.at<Element>({own_group.group + i, 0, {}, 0}));
        CK_UNROLL
        for (int tap = 0; tap < window * window; ++tap) {
            // A branch makes the loads after it wait, so taps past the filter read its first instead. The largest
            // window lacks the registers for so many loads, and has a branch for each row.
            const Spatial at{0, tap / window, tap % window};
            if (window > 5 && at.w == 0 && at.h >= own.phase.h.taps) break;
            const bool exists = at.h < own.phase.h.taps && at.w < own.phase.w.taps;
            const unsigned offset =
                offset_of(params.filter.strides, params.walk.in_filter(own.phase, exists ? at : Spatial{}));
            CK_UNROLL
            for (int i = 0; i < width; ++i) weights[at.h][at.w][i] = widen(filters[i][offset]);
        }
        for_own_strips(params, own, place, shared,
                       [&](auto form, const Patch& patch, Spatial first, const std::byte*, const std::byte* source)
                           CK_INLINE_LAMBDA {
                               Pack<float, width> sums[strip];
                               CK_UNROLL
                               for (Pack<float, width>& cell : sums) cell = bias.as_start(decltype(form)::value);
                               slide(params, own.phase, source,
                                     [&](int y, int x, int cell, const Floats& values) CK_INLINE_LAMBDA {
                                         CK_UNROLL
                                         for (int i = 0; i < width; ++i)
                                             sums[cell].words[i] += weights[y][x][i] * values[i];
                                     });
                               const gpu::ImageWriter<Output> writer(
                                   params.output, {place.channel, patch.image,
                                                   params.walk.in_target(own.phase, patch.first + first), 0});
                               writer.write(form, sums, [&](int cell) CK_INLINE_LAMBDA {
                                   return gpu::OutputPixel{{0, 0, cell * params.walk.w.phases.divisor()},
                                                           first.w + cell < patch.cells.n};
                               });
                           });
    }

    static CK_DEVICE void correlate(const Params& params, const Assignment& own, const ThreadShare& place,
                                    std::byte* shared) {
        Floats sums[window][window] = {};
        for_own_strips(params, own, place, shared,
                       [&](auto, const Patch& patch, Spatial first, const std::byte* stage, const std::byte* source)
                           CK_INLINE_LAMBDA {
                               const Area& area = params.target_area;
                               const std::byte* const target = stage + area.offset + first.h * area.row_bytes +
                                                               first.w * area.pitch + place.vector * sizeof(Values);
                               Floats gradients[strip];
                               CK_UNROLL
                               for (int cell = 0; cell < strip; ++cell)
                                   read(gradients[cell], target + cell * area.pitch);
                               const auto add_first = [&](int cells) CK_INLINE_LAMBDA {
                                   slide(params, own.phase, source,
                                         [&](int y, int x, int cell, const Floats& values) CK_INLINE_LAMBDA {
                                             CK_UNROLL
                                             for (int i = 0; i < width; ++i) {
                                                 if (cell < cells) sums[y][x][i] += gradients[cell][i] * values[i];
                                             }
                                         });
                               };
                               // A cell past the edge has a gradient of 0, but that would not cancel a NaN. Whole
                               // strips test nothing.
                               if (patch.cells.n % strip == 0) {
                                   add_first(strip);
                               } else {
                                   add_first(patch.cells.n - first.w);
                               }
                           });

        // The workers' sums are added in order, a row of taps at a time.
        auto* const parts = reinterpret_cast<float*>(shared);
        const int channels = params.chunk.target_channels;
        CK_UNROLL
        for (int y = 0; y < window; ++y) {
            if (y >= own.phase.h.taps) break;
            CK_UNROLL
            for (int i = 0; i < window * width; ++i)
                parts[(i / width * threads + gpu::thread_index()) * width + i % width] = sums[y][i / width][i % width];
            gpu::block_barrier();
            CK_NO_UNROLL
            for (int number = gpu::thread_index(); number < own.phase.w.taps * channels; number += threads) {
                const int x = number / channels, channel = number % channels;
                float total = 0;
                CK_NO_UNROLL
                for (int worker = 0; worker < place.workers; ++worker)
                    total += parts[x * threads * width + worker * channels + channel];
                if (own.first_target_channel + channel < params.all_target_channels)
                    own.sums_of(params, own.first_target_channel + channel)[y * own.phase.w.taps + x] = total;
            }
            gpu::block_barrier();
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const Assignment own = Assignment::own<Spec::has_phases>(params);
        gpu::wait_for_previous_kernel();
        if constexpr (Spec::sums_pixels) {
            correlate(params, own, {params, own}, shared);
        } else {
            convolve(params, own, {params, own}, shared);
        }
    }
};

template <class Spec>
using DepthwiseInstance = PatchInstance<Spec, DepthwiseKernel<Spec>>;

}  // namespace ck::detail::patch
