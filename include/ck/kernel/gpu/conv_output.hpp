// From finished sums to the result of a convolution, in any layout.
#pragma once

#include "ck/kernel/conv_spec.hpp"
#include "ck/kernel/gpu/reduce_slots.hpp"

namespace ck::detail::gpu {

struct ConvOutput {
    TensorRef out, ds[max_d_tensors];
    FunctorBytes epilogue;

    explicit ConvOutput(const Conv& conv) : out(conv.out), epilogue(conv.epilogue) {
        for (std::size_t i = 0; i < conv.ds.size(); ++i) ds[i] = conv.ds[i];
    }
};

/// Writes neighbouring channels of one image. Their 64-bit address is worked out once, for any number of writes.
template <class Output, class DIndices = typename Output::DIndices>
class ImageWriter;

template <class Output, std::size_t... D>
class ImageWriter<Output, std::index_sequence<D...>> {
    template <std::size_t Index>
    using DElement = typename Output::template D<Index>::Element;

public:
    CK_DEVICE ImageWriter(const ConvOutput& output, const Spot& first)
        : output_(output),
          out_(as_global(output.out.at<typename Output::Out::Element>(first))),
          ds_{as_global(output.ds[D].template at<DElement<D>>(first))...} {}

    /// `at` counts from the first spot.
    template <int Width>
    CK_DEVICE void write(Point at, const Pack<typename Output::Sum, Width>& sums) const {
        finish<Output>(output_.epilogue.as<typename Output::Epilogue>(), sums,
                       Pack<DElement<D>, Width>::load(static_cast<const DElement<D>*>(ds_[D]) +
                                                      offset_of(output_.ds[D].strides, at))...)
            .store(out_ + offset_of(output_.out.strides, at));
    }

private:
    const ConvOutput& output_;
    typename Output::Out::Element* out_;
    const void* ds_[sizeof...(D) + 1];
};

/// What the second pass of a split writes to. A split convolution has one phase.
struct SplitConvOutput {
    Operator op;
    ConvWalk walk;
    ConvOutput output;
};

template <class Output, int Width, class DIndices>
CK_DEVICE void write_output(const SplitConvOutput& to, Place at, const Pack<typename Output::Sum, Width>& sums,
                            DIndices) {
    const ConvEntry entry = to.walk.entry<false>(static_cast<int>(at.entry));
    const Spot spot = to.walk.result(to.op, entry, static_cast<int>(at.row), static_cast<int>(at.column));
    ImageWriter<Output>(to.output, spot).write({}, sums);
}

template <class Output>
using ConvReduceKernel = ReduceKernel<Output, SplitConvOutput>;

inline void launch_reduction(const KernelHandle& kernel, const Conv& conv, const Device& device,
                             const SharedTiles& tiles, hipStream_t stream) {
    launch_reduction(kernel, product_of(conv), device, SplitConvOutput{conv.op, ConvWalk(conv), ConvOutput(conv)},
                     has_output_vectors(conv, reduce_width), tiles, stream);
}

}  // namespace ck::detail::gpu
