// Unary functors in a chain. Two scales, with or without a ReLU after them, run as a fusion.
#pragma once

#include "ck/epilogue/functors.hpp"
#include "ck/instances/arguments.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::detail {

/// Any other chain has no name, and so no instances.
template <class... Functors>
struct ChainForm {};

template <>
struct ChainForm<epilogue::Scale, epilogue::Scale, epilogue::PassThrough> {
    static constexpr const char* name = epilogue::Scale::name;
    using Scaled = epilogue::Scale;
};

template <>
struct ChainForm<epilogue::Scale, epilogue::Scale, epilogue::Relu> {
    static constexpr const char* name = epilogue::Relu::name;
    using Scaled = FusionValues;
};

}  // namespace ck::detail

namespace ck::tensor_operation::element_wise {

/// Applies the functors from left to right. Each one's result has the type of the last. It is called on the host only.
template <class... Functors>
struct UnaryCombinedOp : ck::detail::ChainForm<Functors...> {
    constexpr UnaryCombinedOp() = default;
    constexpr UnaryCombinedOp(Functors... functors) : unary_ops_(functors...) {}

    template <index_t First = 0, class Result, class Input>
    void operator()(Result& result, const Input& input) const {
        unary_ops_.At(Number<First>{})(result, input);
        if constexpr (First + 1 < sizeof...(Functors)) operator()<First + 1>(result, Result(result));
    }

    FunctorValue library_form() const {
        const float product = unary_ops_.At(Number<0>{}).scale_ * unary_ops_.At(Number<1>{}).scale_;
        return typename UnaryCombinedOp::Scaled{product};
    }

    Tuple<Functors...> unary_ops_;
};

using ScaleScalePass = UnaryCombinedOp<epilogue::Scale, epilogue::Scale, epilogue::PassThrough>;
using ScaleScaleRelu = UnaryCombinedOp<epilogue::Scale, epilogue::Scale, epilogue::Relu>;

}  // namespace ck::tensor_operation::element_wise
