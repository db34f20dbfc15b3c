// The sliding kernel backward for weights. A block sums one pass of a band of rows of taps, over a slice of the strips.
#pragma once

#include "ck/kernel/conv/sliding/strips.hpp"

namespace ck::detail::sliding {

template <class Spec>
struct CorrelateKernel {
    using Params = sliding::Params;
    using Element = typename Spec::A::Element;
    using Out = typename Spec::Output::Out;
    static constexpr int width = Spec::config.vector, strip = Spec::config.strip, window = Spec::config.window;
    using Sums = float[window][window][width];

    static constexpr int threads = block_threads, blocks_per_unit = Spec::config.blocks;
    /// As far as registers allow, so that their loads overlap.
    static constexpr int rows_at_once = window <= 3 ? window : 1;
    /// Those rows of taps of each thread, and a subtotal.
    static constexpr int shared_bytes = (rows_at_once * window * width + 1) * threads * sizeof(float);
    static constexpr bool is_available = true;
    static_assert(Spec::Output::is_plain, "epilogues: backward weight has none");

    struct BlockTaps {
        Pass pass;
        int first_row, rows;
        int deep, source;
        int slice;

        CK_DEVICE BlockTaps(const Params& params, int number) {
            const auto [after_pass, own_pass] = params.passes.divide(number);
            const auto [after_band, band] = params.bands.divide(after_pass);
            const auto [after_deep, own_deep] = params.deep_taps.divide(after_band);
            const auto [own_slice, own_source] = params.source_channels.divide(after_deep);
            pass = pass_of(params.tap_period, params.filter_columns.divisor(), window, own_pass);
            first_row = band * window;
            rows = smaller(window, params.filter_rows.divisor() - first_row);
            deep = own_deep;
            source = own_source;
            slice = own_slice;
        }
    };

    template <bool IsWhole>
    static CK_DEVICE void correlate(const Params& params, const ThreadShare<width>& own, const BlockTaps& taps,
                                    const Strip& at, Sums& sums) {
        const ConvWalk& walk = params.walk;
        const Spatial corner =
            walk.corner(walk.entry<false>(0), at.first) + walk.reach({taps.deep, taps.first_row, taps.pass.first});
        if (unsigned(corner.d) >= unsigned(walk.d.source_length)) return;
        const Range rows = held_by(walk.h.source_length, corner.h, params.row_step, taps.rows);
        const int row_mask = gpu::computed_once((1 << rows.end) - (1 << rows.first));
        Line<Element, width, strip> pixels;
        pixels.aim({0, at.pixels});
        const Range columns =
            held_by(walk.w.source_length, corner.w, params.source_spacing, at.pixels + taps.pass.taps - 1);
        Line<Element, width, strip + window - 1> lines[rows_at_once];
        CK_UNROLL
        for (int y = 0; y < rows_at_once; ++y)
            lines[y].aim({columns.first, rows_at_once == 1 || (row_mask >> y & 1) != 0 ? columns.end : columns.first});
        const std::byte* target = address_of<Element>(params.target, {own.group(), at.image, at.first, own.channel});
        const std::byte* source = address_of<Element>(params.source, {own.group(), at.image, corner, taps.source});
        CK_NO_UNROLL
        for (int left = params.images - at.image; left > 0; left -= params.image_step) {
            pixels.read(target, params.target_steps.w);
            CK_UNROLL
            for (int y = 0; rows_at_once > 1 && y < window; ++y) {
                if (y == 0 || y < taps.rows) lines[y].read(source + y * params.source_steps.h, params.source_steps.w);
            }
            float gradients[strip][width];
            pixels.widen_to(gradients);
            CK_UNROLL
            for (int y = 0; y < window; ++y) {
                if ((row_mask >> y & 1) == 0) continue;
                if (rows_at_once == 1) lines[0].read(source + y * params.source_steps.h, params.source_steps.w);
                float values[strip + window - 1][width];
                lines[y % rows_at_once].widen_to(values);
                CK_UNROLL
                for (int x = 0; x < window; ++x) {
                    if (x > 0 && x >= taps.pass.taps) break;
                    CK_UNROLL
                    for (int i = 0; i < strip * width; ++i) {
                        // A pixel past the edge has a gradient of 0, but that would not cancel a NaN.
                        if (IsWhole || i < width || i / width < at.pixels)
                            sums[y][x][i % width] += gradients[i / width][i % width] * values[i / width + x][i % width];
                    }
                }
            }
            source += params.source_steps.image;
            target += params.target_steps.image;
        }
    }

    static CK_DEVICE void write(const Params& params, const ThreadShare<width>& own, const BlockTaps& taps, int group,
                                int y, int x, float total) {
        if (group >= params.groups || y >= taps.rows || x >= taps.pass.taps) return;
        const Spatial tap{taps.deep, taps.first_row + y, taps.pass.first + x * params.tap_period.divisor()};
        if (params.slices == 1) {
            *gpu::as_global(params.filter.at<typename Out::Element>({group, own.channel, tap, taps.source})) =
                narrow<Out::type>(total);
            return;
        }
        const int number = (tap.d * params.filter_rows.divisor() + tap.h) * params.filter_columns.divisor() + tap.w;
        const std::int64_t row =
            (std::int64_t{taps.slice} * params.groups + group) * params.targets.divisor() + own.channel;
        gpu::as_global(params.slots)[row * params.slot_pitch + number * params.sources + taps.source] = total;
    }

    /// Adds up those rows of all workers, in a fixed order. If there are few such totals, a team shares each.
    static CK_DEVICE void finish_rows(const Params& params, const ThreadShare<width>& own, const BlockTaps& taps,
                                      int first_row, const float* parts, float* subtotals) {
        constexpr int per_group = rows_at_once * window;
        const int totals = per_group * params.chunk_groups, thread = gpu::thread_index();
        const int team = larger(smaller(threads / totals, 16), 1), member = thread / totals;
        CK_NO_UNROLL
        for (int first = 0; first < totals; first += threads) {
            const int number = first + thread - member * totals;
            float total = 0;
            if (number < totals && member < team) {
                CK_UNROLL_BY_4
                for (int worker = member; worker < params.workers; worker += team)
                    total += parts[worker * totals + number];
            }
            if (team > 1) {
                subtotals[thread] = total;
                gpu::block_barrier();
                CK_UNROLL_BY_4
                for (int other = 1; member == 0 && other < team; ++other) total += subtotals[other * totals + number];
            }
            if (number < totals && member == 0)
                write(params, own, taps, own.first_group + number / per_group, first_row + number % per_group / window,
                      number % window, total);
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const ThreadShare<width> own(params);
        const BlockTaps taps(params, own.rest);
        const Range strips = own.strips(params, taps.slice);
        gpu::wait_for_previous_kernel();
        if (taps.pass.taps == 0) return;

        Sums sums = {};
        CK_NO_UNROLL
        for (int number = strips.first; number < strips.end; number += params.workers) {
            const Strip at = strip_of<strip>(params, number);
            if (params.strips_are_whole) {
                correlate<true>(params, own, taps, at, sums);
            } else if (at.pixels > 0) {
                correlate<false>(params, own, taps, at, sums);
            }
        }

        auto* const parts = reinterpret_cast<float*>(shared);
        const bool takes_part = own.worker < params.workers && own.vector * width < params.chunk_groups;
        CK_NO_UNROLL
        for (int y = 0; y < taps.rows; y += rows_at_once) {
            constexpr int per_group = rows_at_once * window;
            float* const own_parts = parts + (own.worker * params.chunk_groups + own.vector * width) * per_group;
            CK_UNROLL
            for (int i = 0; i < width * per_group; ++i) {
                if (takes_part) own_parts[i] = sums[i % per_group / window][i % window][i / per_group];
            }
            // Registers cannot be indexed at run time, so the next rows move to the front.
            CK_UNROLL
            for (int i = 0; i < (window - rows_at_once) * window * width; ++i) {
                const int row = i / width / window, x = i / width % window;
                sums[row][x][i % width] = sums[row + rows_at_once][x][i % width];
            }
            gpu::block_barrier();
            finish_rows(params, own, taps, y, parts, parts + per_group * width * threads);
            gpu::block_barrier();
        }
    }
};

}  // namespace ck::detail::sliding
