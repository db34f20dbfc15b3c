// Depthwise convolution for the enclosing instruction set. Vectors run along the groups. See instruction_sets.hpp.

template <class Spec>
struct DepthwiseKernel {
    using Element = typename Spec::A::Element;
    using OutElement = typename Spec::Output::Out::Element;
    static constexpr int width = lanes<float>;
    /// The sums of this many cells and vectors, and the weights of a tap, fill 16 registers.
    static constexpr int strip = 4, vectors = 3;

    /// Calls act(count of vectors as a constant, first group, channels of each vector, lanes that were done before)
    /// until all groups are done. If it may, the last vector overlaps the one before, so that it is whole too.
    template <class Act>
    [[gnu::always_inline]] static void for_group_runs(Range groups, bool may_overlap, Act act) {
        int first = groups.first;
        for (; first + vectors * width <= groups.end; first += vectors * width)
            act.template operator()<vectors>(first, Channels<true>{width}, 0);
        for (may_overlap &= groups.size() >= width; first + (may_overlap ? 1 : width) <= groups.end; first += width) {
            const int start = std::min(first, groups.end - width);
            act.template operator()<1>(start, Channels<true>{width}, first - start);
        }
        if (first < groups.end) act.template operator()<1>(first, Channels<false>{groups.end - first}, 0);
    }

    /// `source` and `weights` are those of the first group. `step` is from one cell to the next.
    template <int Count, bool IsWhole>
    [[gnu::always_inline]] static void add_column(Vec<float> (&sums)[strip * Count], const RunTaps& taps,
                                                  const Element* source, std::int64_t offset, std::int64_t step,
                                                  const float* weights, std::int64_t in_weights, auto channels,
                                                  Range held) {
        for (const RunTaps::Row& row : std::span(taps.rows, taps.row_count)) {
            Vec<float> own[Count];
#pragma GCC unroll 4
            for (int i = 0; i < Count; ++i)
                own[i] = load<Vec<float>>(weights + (in_weights + row.in_weights + i * width));
#pragma GCC unroll 4
            for (int cell = 0; cell < strip; ++cell) {
                if (!IsWhole && (cell < held.first || cell >= held.end)) continue;
                const Element* const pixel = source + (offset + row.in_source + cell * step);
#pragma GCC unroll 4
                for (int i = 0; i < Count; ++i)
                    sums[cell * Count + i] = multiply_add(channels.template read<float>(pixel + i * width, 1), own[i],
                                                          sums[cell * Count + i]);
            }
        }
    }

    /// `first` is the first group of the strip's first cell.
    template <int Count>
    [[gnu::always_inline]] static void write(const DepthwiseJob& job, Vec<float> (&sums)[strip * Count],
                                             const TensorIndex& first, int cells, auto channels) {
        const Conv& conv = job.conv;
        const auto step_in = [&](const ConvTensor& tensor) {
            return std::int64_t{job.walk.w.phases.divisor()} * tensor.strides.spatial[2];
        };
        if (Spec::Output::runs_fusions && conv.steps->form != FusedSteps::Form::plain) {
            float values[strip * Count * width];
#pragma GCC unroll 12
            for (int i = 0; i < strip * Count; ++i) store(values + i * width, sums[i]);
            fuse<OutElement>(*conv.steps, values, cells * Count, [&]<class Term>(Term, int term, int i) {
                const ConvTensor& d = conv.ds[term];
                return channels.template read<float>(
                    TensorRef(d).at<Term>(first) + i / Count * step_in(d) + i % Count * width, 1);
            });
#pragma GCC unroll 12
            for (int i = 0; i < strip * Count; ++i) sums[i] = load<Vec<float>>(values + i * width);
        }
        OutElement* const out = TensorRef(conv.out).at<OutElement>(first);
        const std::int64_t step = step_in(conv.out);
#pragma GCC unroll 12
        for (int i = 0; i < strip * Count; ++i) {
            if (i / Count < cells) channels.write(out + i / Count * step + i % Count * width, 1, sums[i]);
        }
    }

    static void convolve(const DepthwiseJob& job, const PixelRun& run, const ConvEntry& phase,
                         const float* all_weights) {
        const Conv& conv = job.conv;
        const RunTaps taps(job, run, phase);
        const auto image = static_cast<int>(run.image);
        const Element* const source = TensorRef(conv.a).at<Element>({0, image, {}, 0});
        const std::int64_t step = std::int64_t{job.walk.w.source_step} * conv.a.strides.spatial[2];
        for (int target = 0; target < conv.out.channels; ++target) {
            const float* const weights = all_weights + job.row_of(target, 0, {});
            for (int cell = taps.cells.first; cell < taps.cells.end; cell += strip) {
                const Spatial at = job.walk.in_target(phase, {run.d, run.h, cell});
                // A D may be the result itself, and so must be read before any of it is written.
                for_group_runs({0, conv.groups}, conv.ds.empty(),
                               [&]<int Count>(int first, auto channels, int) __attribute__((always_inline)) {
                                   Vec<float> sums[strip * Count] = {};
                                   for (const RunTaps::Column& column : std::span(taps.columns, taps.column_count)) {
                                       const Range held{column.cells.first - cell, column.cells.end - cell};
                                       const std::int64_t offset = column.in_source + cell * step + first;
                                       const float* const own = weights + first;
                                       if (held.first <= 0 && held.end >= strip) {
                                           add_column<Count, true>(sums, taps, source, offset, step, own,
                                                                   column.in_weights, channels, held);
                                       } else {
                                           add_column<Count, false>(sums, taps, source, offset, step, own,
                                                                    column.in_weights, channels, held);
                                       }
                                   }
                                   write<Count>(job, sums, {first, image, at, target},
                                                std::min(strip, taps.cells.end - cell), channels);
                               });
            }
        }
    }

    /// The sums of one tap over `count` cells. Two cells at a time, since each addition waits for the one before.
    template <int Count>
    [[gnu::always_inline]] static void add_cells(Vec<float> (&sums)[2 * Count], const Element* values,
                                                 std::int64_t value_step, const Element* gradients,
                                                 std::int64_t gradient_step, int count, auto channels) {
        const auto add = [&](int cell, int which) __attribute__((always_inline)) {
#pragma GCC unroll 4
            for (int i = 0; i < Count; ++i) {
                sums[which * Count + i] =
                    multiply_add(channels.template read<float>(values + cell * value_step + i * width, 1),
                                 channels.template read<float>(gradients + cell * gradient_step + i * width, 1),
                                 sums[which * Count + i]);
            }
        };
        for (int cell = 0; cell + 1 < count; cell += 2) {
            add(cell, 0);
            add(cell + 1, 1);
        }
        if (count % 2 != 0) add(count - 1, 0);
    }

    static void correlate(const DepthwiseJob& job, const PixelRun& run, Range groups, float* all_sums) {
        const Conv& conv = job.conv;
        const RunTaps taps(job, run, job.walk.entry<false>(0));
        const auto image = static_cast<int>(run.image);
        const Element* const source = TensorRef(conv.b).at<Element>({0, image, {}, 0});
        const std::int64_t step = std::int64_t{job.walk.w.source_step} * conv.b.strides.spatial[2],
                           gradient_step = conv.a.strides.spatial[2];
        Vec<std::int32_t> lane_numbers{};
        for (int lane = 0; lane < width; ++lane) lane_numbers[lane] = lane;
        for (int target = 0; target < conv.a.channels; ++target) {
            const Element* const gradients = TensorRef(conv.a).at<Element>({0, image, {run.d, run.h, 0}, target});
            float* const totals = all_sums + job.row_of(target, 0, {});
            for_group_runs(
                groups, true, [&]<int Count>(int first, auto channels, int done) __attribute__((always_inline)) {
                    for (const RunTaps::Row& row : std::span(taps.rows, taps.row_count)) {
                        for (const RunTaps::Column& column : std::span(taps.columns, taps.column_count)) {
                            if (column.cells.size() <= 0) continue;
                            Vec<float> sums[2 * Count] = {};
                            add_cells<Count>(
                                sums, source + (row.in_source + column.in_source + column.cells.first * step + first),
                                step, gradients + (column.cells.first * gradient_step + first), gradient_step,
                                column.cells.size(), channels);
#pragma GCC unroll 4
                            for (int i = 0; i < Count; ++i) {
                                float* const total = totals + (row.in_weights + column.in_weights + first + i * width);
                                const Vec<float> sum = sums[i] + sums[Count + i];
                                store(total, load<Vec<float>>(total) + (Count > 1              ? sum
                                                                        : lane_numbers >= done ? sum
                                                                                               : Vec<float>{}));
                            }
                        }
                    }
                });
        }
    }
};

struct DepthwiseKernels {
    template <class Spec>
    using Kernel = DepthwiseKernel<Spec>;
};
