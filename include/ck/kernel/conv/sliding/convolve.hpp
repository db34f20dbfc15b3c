// The sliding kernel for the forward direction and backward for data. The chunk's weights wait in shared memory.
#pragma once

#include "ck/kernel/conv/sliding/strips.hpp"

namespace ck::detail::sliding {

/// The taps that meet one position of the target along one axis.
struct alignas(16) Taps {
    int first_source, first_in_filter, count;
};

/// Backward for data: those of the first position of each phase, for D, H and W.
using PhaseTable = Taps[3][max_phases];

template <class Spec>
struct ConvolveKernel {
    using Params = sliding::Params;
    using Element = typename Spec::A::Element;
    using Output = typename Spec::Output;
    using OutElement = typename Output::Out::Element;
    static constexpr int width = Spec::config.vector, strip = Spec::config.strip, window = Spec::config.window;
    using Sums = Pack<float, width>[strip];

    static constexpr int threads = block_threads, blocks_per_unit = Spec::config.blocks;
    /// A launch asks only for the weights that it has.
    static constexpr int shared_bytes = sizeof(PhaseTable) + max_weight_bytes;
    static constexpr bool is_available = true;
    static_assert(Output::is_plain || Output::runs_fusions, "epilogues: it runs only fusions");

    static CK_DEVICE void list_phases(const ConvAxis& axis, Taps* table) {
        if (gpu::thread_index() >= axis.phases.divisor()) return;
        const Sweep sweep = axis.sweep(gpu::thread_index());
        table[sweep.first_target] = {sweep.first_source, sweep.first_tap, sweep.taps};
    }

    static CK_DEVICE Taps taps_at(const ConvAxis& axis, const Taps* table, int position) {
        if constexpr (!Spec::has_phases)
            return {axis.sweep(0).first_source + position * axis.source_step, 0, axis.sweep(0).taps};
        const auto [cell, phase] = axis.phases.divide(position);
        Taps taps = table[phase];
        taps.first_source += cell;
        return taps;
    }

    /// For each channel of the source and each tap, those of the chunk's groups.
    static CK_DEVICE void load_weights(const Params& params, const ThreadShare<width>& own, Element* weights) {
        constexpr int at_once = 5;
        const int taps = params.filter_taps.divisor(),
                  groups = smaller(params.chunk_groups, params.groups - own.first_group);
        const int count = groups * params.sources * taps;
        CK_NO_UNROLL
        for (int first = gpu::thread_index(); first < count; first += at_once * threads) {
            Element values[at_once];
            int places[at_once];
            CK_UNROLL
            for (int i = 0; i < at_once; ++i) {
                const auto [filter, tap] = params.filter_taps.divide(smaller(first + i * threads, count - 1));
                const auto [group, source] = params.source_channels.divide(filter);
                const auto [row, w] = params.filter_columns.divide(tap);
                const auto [d, h] = params.filter_rows.divide(row);
                values[i] = *gpu::as_global(params.filter.at<Element>({own.first_group + group,
                                                                       Spec::has_phases ? source : own.channel,
                                                                       {d, h, w},
                                                                       Spec::has_phases ? own.channel : source}));
                places[i] = (source * taps + tap) * params.chunk_groups + group;
            }
            CK_UNROLL
            for (int i = 0; i < at_once; ++i) {
                if (first + i * threads < count) weights[places[i]] = values[i];
            }
        }
    }

    /// The rows of a strip's windows that the source holds.
    struct Rows {
        int planes, rows;
        int in_source, in_filter;  // of the first

        CK_DEVICE Rows(const Params& params, Taps d, Taps h) {
            const ConvWalk& walk = params.walk;
            const Range deep = held_by(walk.d.source_length, d.first_source, params.plane_step, d.count),
                        down = held_by(walk.h.source_length, h.first_source, params.row_step, h.count);
            rows = gpu::computed_once(down.size());
            planes = gpu::computed_once(rows > 0 ? deep.size() : 0);
            const Spatial first = Spatial{d.first_source, h.first_source, 0} + walk.reach({deep.first, down.first, 0});
            in_source = offset_of(params.source.strides, planes > 0 ? first : Spatial{});
            in_filter = ((d.first_in_filter + deep.first * walk.d.filter_step) * params.filter_rows.divisor() +
                         h.first_in_filter + down.first * walk.h.filter_step) *
                        params.filter_columns.divisor();
        }
    };

    /// What a thread keeps for a pass. If there is only one, it serves all images.
    struct Slide {
        Line<Element, width, strip + window - 1> line;
        int taps, in_weights;
        std::int64_t in_source;

        CK_DEVICE void aim(const Params& params, const Rows& rows, Taps w, int number) {
            const ConvAxis& axis = params.walk.w;
            const Pass pass = pass_of(params.tap_period, w.count, window, number);
            const int first = w.first_source + pass.first * axis.tap_step;
            line.aim(held_by(axis.source_length, first, params.source_spacing, strip + pass.taps - 1));
            taps = gpu::computed_once(pass.taps);
            in_source =
                (rows.in_source + std::int64_t{first} * params.source.strides.spatial[2]) * int{sizeof(Element)};
            in_weights = gpu::computed_once((rows.in_filter + w.first_in_filter + pass.first * axis.filter_step) *
                                            params.chunk_groups * int{sizeof(Element)});
        }
    };

    static CK_DEVICE void add_row(const Params& params, Slide& slide, const std::byte* source, const std::byte* weights,
                                  Sums& sums) {
        float values[strip + window - 1][width];
        slide.line.read(source, params.source_steps.w);
        slide.line.widen_to(values);
        CK_UNROLL
        for (int x = 0; x < window; ++x) {
            if (x > 0 && x >= slide.taps) break;
            const auto weight = Pack<Element, width>::load(weights + x * params.weight_steps.w);
            CK_UNROLL
            for (int i = 0; i < strip * width; ++i)
                sums[i / width].words[i % width] += widen(weight[i % width]) * values[i / width + x][i % width];
        }
    }

    static CK_DEVICE void add_pass(const Params& params, const Rows& rows, Slide& slide, const std::byte* source,
                                   const std::byte* weights, Sums& sums) {
        const auto& in_source = params.source_steps;
        const auto& in_weights = params.weight_steps;
        // One loop for the rows of all planes and channels, since most often there is one of each.
        CK_NO_UNROLL
        for (int rows_left = rows.rows, plane = 0, channel = 0;;) {
            add_row(params, slide, source, weights, sums);
            source += in_source.h;
            weights += in_weights.h;
            if (--rows_left > 0) continue;
            if (++plane == rows.planes && ++channel == params.sources) return;
            rows_left = rows.rows;
            source += in_source.d - rows.rows * in_source.h;
            weights += in_weights.d - rows.rows * in_weights.h;
            if (plane < rows.planes) continue;
            plane = 0;
            source += in_source.channel - rows.planes * in_source.d;
            weights += in_weights.channel - rows.planes * in_weights.d;
        }
    }

    /// The sums started from their bias. `first` is the strip's first element, which lies at `out`.
    static CK_DEVICE void write(const Params& params, Sums& sums, const TensorIndex& first, int pixels,
                                std::byte* out) {
        gpu::with_form<Output>(params.output, [&](auto form) CK_INLINE_LAMBDA {
            if constexpr (form.value == FusedSteps::Form::general) {
                gpu::ImageWriter<Output>(params.output, first).write(form, sums, [&](int i) CK_INLINE_LAMBDA {
                    return gpu::OutputPixel{{0, 0, i * params.target_spacing.divisor()}, i == 0 || i < pixels};
                });
            } else {
                FusedSteps steps = params.output.epilogue.as<FusedSteps>();
                steps.form = form.value;
                const auto results = gpu::finish_fusion<Output::Out::type>(
                    steps, sums, []<class Term>(Term, int) { return Packs<Term, width, strip>{}; });
                CK_UNROLL
                for (int i = 0; i < strip; ++i, out = moved(out, params.target_steps.w)) {
                    if (i == 0 || i < pixels) results.items[i].store(out);
                }
            }
        });
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const ConvWalk& walk = params.walk;
        const ThreadShare<width> own(params);
        PhaseTable& phases = *reinterpret_cast<PhaseTable*>(shared);
        auto* const weights = reinterpret_cast<Element*>(shared + sizeof(PhaseTable));
        if constexpr (Spec::has_phases) {
            list_phases(walk.d, phases[0]);
            list_phases(walk.h, phases[1]);
            list_phases(walk.w, phases[2]);
        }
        const Range strips = own.strips(params, own.rest);
        gpu::wait_for_previous_kernel();
        const gpu::Bias<Output, width> bias(
            strips.size() > 0 ? gpu::bias_at<Output>(params.output, {own.group(), 0, {}, own.channel}) : nullptr);
        load_weights(params, own, weights);
        gpu::block_barrier();

        const auto* const own_weights =
            reinterpret_cast<const std::byte*>(weights + gpu::computed_once(own.vector * width));
        const FusedSteps::Form form =
            Output::runs_fusions ? params.output.epilogue.as<FusedSteps>().form : FusedSteps::Form::plain;
        CK_NO_UNROLL
        for (int number = strips.first; number < strips.end; number += params.workers) {
            const Strip at = strip_of<strip>(params, number);
            if (at.pixels == 0) continue;
            const Rows rows(params, taps_at(walk.d, phases[0], at.first.d), taps_at(walk.h, phases[1], at.first.h));
            const Taps w = taps_at(walk.w, phases[2], at.first.w);
            const int passes =
                gpu::computed_once(rows.planes > 0 ? count_passes(params.tap_period, w.count, window) : 0);
            const std::byte* image = address_of<Element>(params.source, {own.group(), at.image, {}, 0});
            TensorIndex first{own.group(), at.image, at.first, own.channel};
            std::byte* out = address_of<OutElement>(params.output.out, first);
            Slide slide;
            int left = params.images - at.image;
            CK_NO_UNROLL
            for (bool is_aimed = false; left > 0; left -= params.image_step, is_aimed = passes == 1) {
                Sums sums;
                CK_UNROLL
                for (Pack<float, width>& pixel : sums) pixel = bias.as_start(form);
                CK_NO_UNROLL
                for (int pass = 0; pass < passes; ++pass) {
                    if (!is_aimed) slide.aim(params, rows, w, pass);
                    if (slide.taps > 0)
                        add_pass(params, rows, slide, image + slide.in_source, own_weights + slide.in_weights, sums);
                }
                first.image = params.images - left;
                write(params, sums, first, gpu::computed_once(at.pixels), out);
                image += params.source_steps.image;
                out += params.target_steps.image;
            }
        }
    }
};

}  // namespace ck::detail::sliding
