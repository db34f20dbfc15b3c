// Depthwise convolution for the enclosing instruction set. Vectors run along the groups. See instruction_sets.hpp.

template <class Spec>
struct DepthwiseKernel {
    using Element = typename Spec::A::Element;
    using Output = typename Spec::Output;
    static constexpr int width = lanes<float>, vectors = 4;

    /// Calls act(count of vectors as a constant, first group, channels of each vector) until all groups are done.
    template <class Act>
    [[gnu::always_inline]] static void for_group_runs(int groups, Act act) {
        int first = 0;
        for (; first + vectors * width <= groups; first += vectors * width)
            act.template operator()<vectors>(first, Channels<true>{width});
        for (; first + width <= groups; first += width) act.template operator()<1>(first, Channels<true>{width});
        if (first < groups) act.template operator()<1>(first, Channels<false>{groups - first});
    }

    template <std::size_t... D>
    [[gnu::always_inline]] static void write(const Conv& conv, const TensorIndex& element, auto channels,
                                             Vec<float> sums, std::index_sequence<D...>) {
        channels.write(
            TensorRef(conv.out).at<typename Output::Out::Element>(element), 1,
            apply_epilogue(conv.epilogue.as<functor_unless_fused_t<Output>>(), sums,
                           channels.template read<float>(
                               TensorRef(conv.ds[D]).at<typename Output::template D<D>::Element>(element), 1)...));
    }

    /// `taps` has a row of floats for each tap of the filter. It is read, or backward for weights added to.
    static void run(const DepthwiseJob& job, const PixelRun& cells, const ConvEntry& phase, float* taps) {
        const Conv& conv = job.conv;
        const ConvWalk& walk = job.walk;
        const FusedSteps steps = conv.steps.value_or(FusedSteps{});
        const bool is_fused = steps.form != FusedSteps::Form::plain;
        const auto image = static_cast<int>(cells.image);
        const Element* const source = TensorRef(conv.source()).at<Element>({0, image, {}, 0});
        for (Spatial cell{cells.d, cells.h, cells.w.first}; cell.w < cells.w.end; ++cell.w) {
            const Spatial target = walk.in_target(phase, cell);
            if (!walk.target_holds(target)) continue;
            DepthwiseJob::Tap met[DepthwiseJob::max_taps];
            const std::span window = job.find_taps(phase, cell, met);
            for_group_runs(conv.groups, [&]<int Count>(int first, auto channels) __attribute__((always_inline)) {
                Vec<float> own[Count] = {};
                for (int i = 0; Spec::sums_pixels && i < Count; ++i)
                    own[i] = channels.template read<float>(
                        TensorRef(conv.a).at<Element>({first + i * width, image, target, 0}), 1);
                for (const DepthwiseJob::Tap& tap : window) {
#pragma GCC unroll 4
                    for (int i = 0; i < Count; ++i) {
                        const Vec<float> values =
                            channels.template read<float>(source + tap.in_source + first + i * width, 1);
                        float* const weights = taps + tap.in_taps + first + i * width;
                        if constexpr (Spec::sums_pixels) {
                            store(weights, multiply_add(values, own[i], load<Vec<float>>(weights)));
                        } else {
                            own[i] = multiply_add(values, load<Vec<float>>(weights), own[i]);
                        }
                    }
                }
                if (Output::runs_fusions && is_fused) {
                    float values[Count * width];
                    std::memcpy(values, own, sizeof(own));
                    fuse<typename Output::Out::Element>(steps, values, Count, [&]<class Term>(Term, int term, int i) {
                        return channels.template read<float>(
                            TensorRef(conv.ds[term]).at<Term>({first + i * width, image, target, 0}), 1);
                    });
                    std::memcpy(own, values, sizeof(own));
                }
                for (int i = 0; !Spec::sums_pixels && i < Count; ++i)
                    write(conv, {first + i * width, image, target, 0}, channels, own[i], typename Output::DIndices{});
            });
        }
    }
};

struct DepthwiseKernels {
    template <class Spec>
    using Kernel = DepthwiseKernel<Spec>;
};
