// Depthwise convolution and the smallest groups on the CPU. Its host side is library/ops/conv/cpu/depthwise.cpp.
#pragma once

#include <span>
#include "ck/kernel/arch/cpu/fuse.hpp"
#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/conv/spec.hpp"

namespace ck::detail::cpu {

/// The weights, or their sums, wait in f32: a row of all groups for each tap of each pair of channels.
struct DepthwiseJob {
    static constexpr int max_taps = 1024;  // of all channels of the source
    /// Backward for weights, a thread takes this many groups at a time, and the last also those that are left over.
    static constexpr int chunk_groups = 128;

    const Conv& conv;
    ConvWalk walk{conv};
    int pitch = round_up(conv.groups, 16);
    int taps = conv.filter().pixels();
    std::int64_t floats = std::int64_t{pitch} * taps * conv.source().channels * conv.target().channels;
    int chunks = larger(conv.groups / chunk_groups, 1);
    /// Backward for weights, the pixels are summed in this many parts, however many threads there are.
    int parts = conv.sums_pixels() ? std::clamp(conv.a.images * conv.a.pixels() / 512, 1, ceil_div(64, chunks)) : 1;

    std::int64_t row_of(int target, int source, Spatial tap) const {
        const int number = (tap.d * conv.axes[1].window + tap.h) * conv.axes[2].window + tap.w;
        return (std::int64_t{target * conv.source().channels + source} * taps + number) * pitch;
    }

    /// Calls visit(first element of a row in the filter, where the row lies).
    template <class Visit>
    void for_each_row(Visit visit) const {
        const int rows = conv.axes[1].window, columns = conv.axes[2].window, sources = conv.source().channels;
        const bool is_reversed = conv.op == Operator::conv_bwd_data;
        for (int pair = 0; pair < sources * conv.target().channels; ++pair) {
            const int target = pair / sources, source = pair % sources;
            for (int number = 0; number < taps; ++number) {
                const Spatial tap{number / columns / rows, number / columns % rows, number % columns};
                visit(TensorIndex{0, is_reversed ? source : target, tap, is_reversed ? target : source},
                      row_of(target, source, tap));
            }
        }
    }
};

/// What the windows of a run of cells meet.
struct RunTaps {
    /// One that the source holds.
    struct Row {
        std::int64_t in_source, in_weights;
    };
    struct Column {
        Range cells;                         // for which the source holds it
        std::int64_t in_source, in_weights;  // the first for cell 0
    };

    Range cells;  // that the target holds
    int row_count = 0, column_count = 0;
    Row rows[DepthwiseJob::max_taps];
    Column columns[DepthwiseJob::max_taps];

    RunTaps(const DepthwiseJob& job, const PixelRun& run, const ConvEntry& phase) : cells(run.w) {
        const ConvWalk& walk = job.walk;
        const ImageStrides& strides = job.conv.source().strides;
        if (!walk.target_holds(walk.in_target(phase, {run.d, run.h, cells.end - 1}))) --cells.end;
        if (!walk.target_holds(walk.in_target(phase, {run.d, run.h, cells.first}))) cells.end = cells.first;
        const Spatial corner = walk.corner(phase, {run.d, run.h, 0});
        for (int source = 0; source < job.conv.source().channels; ++source) {
            for (Spatial tap{}; tap.d < phase.d.taps; ++tap.d) {
                for (tap.h = 0; tap.h < phase.h.taps; ++tap.h) {
                    const Spatial at = Spatial{corner.d, corner.h, 0} + walk.reach(tap);
                    if (walk.source_holds(at))
                        rows[row_count++] = {offset_of(strides, {0, 0, at, source}),
                                             job.row_of(0, source, walk.in_filter(phase, tap))};
                }
            }
        }
        for (int x = 0; x < phase.w.taps; ++x) {
            const int first = corner.w + x * walk.w.tap_step;
            const auto cells_before = [&](int limit) {
                return std::clamp(ceil_div(larger(limit - first, 0), walk.w.source_step), cells.first, cells.end);
            };
            columns[column_count++] = {{cells_before(0), cells_before(walk.w.source_length)},
                                       std::int64_t{first} * strides.spatial[2],
                                       std::int64_t{x} * walk.w.filter_step * job.pitch};
        }
    }
};

}  // namespace ck::detail::cpu

#define CK_KERNEL_FILE "ck/kernel/conv/cpu/depthwise_kernel.inl"
#define CK_KERNEL_SET DepthwiseKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledDepthwise {
    int width;
    /// `weights` is cleared, and has DepthwiseJob::floats for each part.
    void (*run)(const DepthwiseJob&, float* weights);
};

CK_API extern KernelFamily depthwise_family;

template <class Spec>
struct DepthwiseInstance {
    using Kernel = typename DepthwiseKernels<Spec::config.isa>::template Kernel<Spec>;
    using Weight =
        typename std::conditional_t<Spec::sums_pixels, typename Spec::Output::Out, typename Spec::B>::Element;
    static_assert(Spec::Output::is_plain || Spec::Output::runs_fusions, "epilogues: it runs only fusions");

    static Range groups_of(const DepthwiseJob& job, int chunk) {
        return {chunk * job.chunk_groups, chunk + 1 < job.chunks ? (chunk + 1) * job.chunk_groups : job.conv.groups};
    }

    /// Calls visit(element of the filter, its place among the rows).
    template <class Visit>
    static void for_each_weight(const DepthwiseJob& job, Visit visit) {
        const TensorRef filter(job.conv.filter());
#pragma omp parallel for if (job.chunks > 1)
        for (int chunk = 0; chunk < job.chunks; ++chunk) {
            const Range groups = groups_of(job, chunk);
            job.for_each_row([&](const TensorIndex& element, std::int64_t row) {
                Weight* const first = filter.at<Weight>(element);
                for (int group = groups.first; group < groups.end; ++group)
                    visit(first[group * filter.strides.group], row + group);
            });
        }
    }

    static void convolve(const DepthwiseJob& job, float* weights) {
        const ConvWalk& walk = job.walk;
        for_each_weight(job, [&](Weight weight, std::int64_t place) { weights[place] = widen(weight); });
        for_each_pixel_run(true, job.conv.a.images,
                           {walk.d.cells.divisor(), walk.h.cells.divisor(), walk.w.cells.divisor()},
                           [&](const PixelRun& run) {
                               for (int phase = 0; phase < walk.phases(); ++phase)
                                   Kernel::convolve(job, run, walk.entry(phase * job.conv.groups), weights);
                           });
    }

    static void correlate(const DepthwiseJob& job, float* sums) {
        const ConvTensor& target = job.conv.a;
        const std::int64_t cells = std::int64_t{target.images} * target.pixels();
#pragma omp parallel for schedule(dynamic)
        for (int number = 0; number < job.parts * job.chunks; ++number) {
            const int part = number / job.chunks;
            const auto end = static_cast<int>(cells * (part + 1) / job.parts);
            for (auto first = static_cast<int>(cells * part / job.parts); first < end;) {
                constexpr int cached_cells = 64;
                const auto [image, at] = job.walk.cell(first);
                const int length = smaller(smaller(target.lengths[2] - at.w, end - first), cached_cells);
                Kernel::correlate(job, {image, at.d, at.h, {at.w, at.w + length}}, groups_of(job, number % job.chunks),
                                  sums + part * job.floats);
                first += length;
            }
        }
        for (int part = 1; part < job.parts; ++part)
            std::transform(sums, sums + job.floats, sums + part * job.floats, sums, std::plus{});
        for_each_weight(
            job, [&](Weight& weight, std::int64_t place) { weight = narrow<Spec::Output::Out::type>(sums[place]); });
    }

    static constexpr auto run = [] {
        if constexpr (Spec::sums_pixels) {
            return correlate;
        } else {
            return convolve;
        }
    }();
    static constexpr CompiledDepthwise kernel{Kernel::width, run};
    static constexpr InstanceRecord record =
        make_record<Spec>(depthwise_family, &kernel, 100 + static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
