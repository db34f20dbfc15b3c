// What the elementwise kernels of all back ends share.
#pragma once

#include "ck/kernel/norm/formulas.hpp"

namespace ck::detail::norm {

enum class Function : std::uint8_t {
    copy,
    add,
    subtract,
    multiply,
    divide,
    maximum,
    minimum,
    gated,
    multiply_add,
    rotate,
};

struct ElementwiseParams {
    static constexpr int max_inputs = 4;
    /// Input i steps by Offsets::of[i], and both outputs by this.
    static constexpr int of_outputs = max_inputs;

    /// A rotation has the partners of `a` and of the output last. An input that is not used repeats the first.
    Ref inputs[max_inputs], outputs[2];
    Constants constants;
    Function function = Function::copy;
    std::uint8_t activation = 0;  // see with_activation
    /// Of loads, which the first axis also counts.
    std::int64_t count = 0;
    Offsets element_step;
    Axes axes;
};

/// Calls act(what gives the value that goes into the activation, from the four inputs).
template <class Real, class Act>
CK_DEVICE void with_function(Function function, Act act) {
    // clang-format off
    switch (function) {
        case Function::add: return act([](Real a, Real b, Real, Real) { return a + b; });
        case Function::subtract: return act([](Real a, Real b, Real, Real) { return a - b; });
        case Function::multiply: return act([](Real a, Real b, Real, Real) { return a * b; });
        case Function::divide: return act([](Real a, Real b, Real, Real) { return a / b; });
        case Function::maximum: return act([](Real a, Real b, Real, Real) { return greatest(a, b); });
        case Function::minimum: return act([](Real a, Real b, Real, Real) { return -greatest(-a, -b); });
        case Function::multiply_add: return act([](Real a, Real b, Real c, Real) { return a * b + c; });
        case Function::rotate: return act([](Real a, Real cosine, Real sine, Real other) { return a * cosine - other * sine; });
        default: return act([](Real a, Real, Real, Real) { return a; });
    }
    // clang-format on
}

template <DataType Type>
struct ElementwiseSpec {
    static constexpr DataType type = Type;
    using Epilogue = epilogue::PassThrough;
    static constexpr Signature signature = kernels_for(Operator::elementwise, "copy", Type, Type);
};

}  // namespace ck::detail::norm
