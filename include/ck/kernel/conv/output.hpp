// From finished sums to the result of a convolution, in any layout.
#pragma once

#include "ck/kernel/conv/spec.hpp"
#include "ck/kernel/gemm/reduce_slots.hpp"

namespace ck::detail::gpu {

struct ConvOutput {
    TensorRef out, ds[max_d_tensors];
    FunctorBytes epilogue;
};

/// Where the bias of that channel lies. Null if there is none.
template <class Output>
CK_DEVICE const void* bias_at(const ConvOutput& output, const TensorIndex& at) {
    if (!has_bias<Output>(output.epilogue)) return nullptr;
    return output.ds[FusedSteps::bias_slot].at<typename Output::Out::Element>({at.group, 0, {}, at.channel});
}

template <FusedSteps::Form Form>
using KnownForm = std::integral_constant<FusedSteps::Form, Form>;

/// Calls act(the KnownForm of the epilogue), so that a short loop within it needs no tests.
template <class Output, class Act>
CK_DEVICE void with_form(const ConvOutput& output, Act act) {
    using Form = FusedSteps::Form;
    if constexpr (Output::runs_fusions) {
        const Form form = output.epilogue.as<FusedSteps>().form;
        if (form == Form::general) return act(KnownForm<Form::general>{});
        if (form == Form::clamped) return act(KnownForm<Form::clamped>{});
    }
    act(KnownForm<Form::plain>{});
}

/// A pixel to write, counted from a writer's first.
struct OutputPixel {
    Spatial at;
    bool exists = true;
};

/// Writes neighbouring channels of one image. Their 64-bit address is worked out once, for any number of writes.
template <class Output, class DIndices = typename Output::DIndices>
class ImageWriter;

template <class Output, std::size_t... D>
class ImageWriter<Output, std::index_sequence<D...>> {
    using OutElement = typename Output::Out::Element;
    template <std::size_t Index>
    using DElement = typename Output::template D<Index>::Element;

public:
    /// `output` must lie in the kernel's arguments.
    CK_DEVICE ImageWriter(const ConvOutput& output, const TensorIndex& first)
        : output_(output),
          first_(first),
          out_(as_global(output.out.at<OutElement>(first))),
          ds_{as_global(output.ds[D].template at<DElement<D>>(first))...} {}

    /// For sums that started from their bias, which then has no factor beside it. pixel_of(i) is the OutputPixel of
    /// sums[i]. If the first does not exist, none may.
    template <FusedSteps::Form Form, int Count, int Width, class PixelOf>
    CK_DEVICE void write(KnownForm<Form>, Pack<float, Width> (&sums)[Count], PixelOf pixel_of) const {
        if constexpr (Form == FusedSteps::Form::general) {
            if (!pixel_of(0).exists) return;
            const float alpha = output_.epilogue.as<FusedSteps>().alpha;
            if (alpha != 1) for_each_value(sums, [&](float& x, int, int) CK_INLINE_LAMBDA { x *= alpha; });
        }
        write_pixels(Form, sums, pixel_of);
    }

    /// The first pixel alone. The sums of a fusion have had its first step.
    template <int Width>
    CK_DEVICE void write(const Pack<typename Output::Sum, Width>& sums) const {
        Pack<typename Output::Sum, Width> one[] = {sums};
        write_pixels(output_.epilogue.as<FusedSteps>().form, one, [](int) { return OutputPixel{}; });
    }

private:
    template <int Count, int Width, class PixelOf>
    CK_DEVICE void write_pixels([[maybe_unused]] FusedSteps::Form form,
                                Pack<typename Output::Sum, Width> (&sums)[Count], PixelOf pixel_of) const {
        const auto store_each = [&](auto results_at) CK_INLINE_LAMBDA {
            CK_UNROLL
            for (int i = 0; i < Count; ++i) {
                const OutputPixel pixel = pixel_of(i);
                if (pixel.exists) results_at(i, pixel.at).store(out_ + offset_of(output_.out.strides, pixel.at));
            }
        };
        if constexpr (Output::runs_fusions) {
            const auto results = apply_fusion(form, sums, pixel_of);
            store_each([&](int i, Spatial) CK_INLINE_LAMBDA { return results.items[i]; });
        } else {
            store_each([&](int i, Spatial at) CK_INLINE_LAMBDA { return apply_functor(sums[i], at); });
        }
    }

    template <int Width>
    CK_DEVICE auto apply_functor(const Pack<typename Output::Sum, Width>& sums, [[maybe_unused]] Spatial at) const {
        return finish<Output>(output_.epilogue.as<typename Output::Epilogue>(), sums,
                              Pack<DElement<D>, Width>::load(static_cast<const DElement<D>*>(ds_[D]) +
                                                             offset_of(output_.ds[D].strides, at))...);
    }

    template <int Count, int Width, class PixelOf>
    CK_DEVICE auto apply_fusion(FusedSteps::Form form, Pack<float, Width> (&sums)[Count], PixelOf pixel_of) const {
        const auto load = [&]<class Element>(Element, int term) CK_INLINE_LAMBDA {
            const TensorRef& d = output_.ds[term];
            const Element* const first = as_global(d.at<Element>(first_));
            Packs<Element, Width, Count> values;
            CK_UNROLL
            for (int i = 0; i < Count; ++i) {
                const OutputPixel pixel = pixel_of(i);
                values.items[i] = Pack<Element, Width>::load(
                    first + (pixel.exists ? offset_of(d.strides, pixel.at) : offset_of(d.strides, pixel_of(0).at)));
            }
            return values;
        };
        FusedSteps steps = output_.epilogue.as<FusedSteps>();
        steps.form = form;
        return finish_fusion<Output::Out::type>(steps, sums, load);
    }

    const ConvOutput& output_;
    TensorIndex first_;
    OutElement* out_;
    const void* ds_[sizeof...(D) + 1];
};

/// What the second pass of a split writes to. A split convolution has one phase.
struct SplitConvOutput {
    Operator op;
    ConvWalk walk;
    ConvOutput output;

    CK_DEVICE TensorIndex element_at(MatrixIndex at) const {
        return walk.result(op, walk.entry<false>(static_cast<int>(at.entry)), static_cast<int>(at.row),
                           static_cast<int>(at.column));
    }
};

template <class Output>
CK_DEVICE const void* bias_at(const SplitConvOutput& to, MatrixIndex at) {
    return bias_at<Output>(to.output, to.element_at(at));
}

CK_DEVICE const FunctorBytes& epilogue_of(const SplitConvOutput& to) { return to.output.epilogue; }

template <class Output, int Width, class DIndices>
CK_DEVICE void write_output(const SplitConvOutput& to, MatrixIndex at, const Pack<typename Output::Sum, Width>& sums,
                            DIndices) {
    ImageWriter<Output>(to.output, to.element_at(at)).write(sums);
}

template <class Output>
using ConvReduceKernel = ReduceKernel<Output, SplitConvOutput>;

}  // namespace ck::detail::gpu
