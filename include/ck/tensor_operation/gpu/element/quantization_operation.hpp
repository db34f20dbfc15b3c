// Composable Kernel's int8 epilogues. Each one runs on the instances of epilogue::Truncate.
#pragma once

#include "ck/epilogue/functors.hpp"
#include "ck/epilogue/truncate.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::detail {

/// A functor whose activation Truncate lacks has no name, and so no instances.
template <bool HasInstances>
struct TruncateName {};
template <>
struct TruncateName<true> {
    static constexpr const char* name = epilogue::Truncate::name;
};

/// What the int8 functors share. Their call operators are for a program's own reference or kernel.
template <class Activation, class... DTypes>
struct Int8Functor {
    using Ds = Tuple<DTypes...>;
    Activation activationOp_;

protected:
    /// after * activation(before * sum). Only an integer result drops the fraction.
    template <class Result, class Sum>
    CK_HOST_DEVICE void finish(Result& result, Sum sum, float before, float after) const {
        float activated = 0;
        activationOp_(activated, before * static_cast<float>(sum));
        result = static_cast<Result>(within_int8(after * activated));
    }

    template <class Sum>
    static CK_HOST_DEVICE auto biased(Sum sum, std::int32_t bias) {
        if constexpr (std::is_integral_v<Sum>) {
            return wrapping_sum(sum, bias);
        } else {
            return sum + static_cast<Sum>(bias);
        }
    }
};

/// Those that scale after the activation.
template <class Activation, class... DTypes>
struct ScaledLast
    : Int8Functor<Activation, DTypes...>,
      TruncateName<std::is_same_v<Activation, epilogue::PassThrough> || std::is_same_v<Activation, epilogue::Relu>> {
    explicit ScaledLast(Activation activation) : Int8Functor<Activation, DTypes...>{activation} {}

protected:
    static epilogue::Truncate scaled_by(float scale) {
        return {scale, std::is_same_v<Activation, epilogue::Relu> ? 0 : -INFINITY};
    }
};

/// Those that scale on both sides of it.
template <class Activation, class... DTypes>
struct ScaledTwice : Int8Functor<Activation, DTypes...>, TruncateName<std::is_same_v<Activation, epilogue::TanH>> {
    ScaledTwice(float after, Activation activation)
        : Int8Functor<Activation, DTypes...>{activation}, scale_z_inv_(after) {}
    float scale_z_inv_;

protected:
    /// An amplitude of 0 turns the tanh off, so the zeros must then come from the scale.
    epilogue::Truncate scaled_by(float before) const {
        return {scale_z_inv_ == 0 ? 0 : before, -INFINITY, scale_z_inv_};
    }
};

}  // namespace ck::detail

namespace ck::tensor_operation::element_wise {

template <class Activation>
struct Activation_Mul_Clamp : ck::detail::ScaledLast<Activation> {
    Activation_Mul_Clamp(float scale, Activation activation)
        : ck::detail::ScaledLast<Activation>(activation), requantScale_(scale) {}
    template <class Result, class Sum>
    CK_HOST_DEVICE void operator()(Result& result, Sum sum) const {
        this->finish(result, sum, 1, requantScale_);
    }
    epilogue::Truncate library_form() const { return this->scaled_by(requantScale_); }
    float requantScale_;
};

template <class Activation>
struct Activation_Mul2_Clamp : ck::detail::ScaledLast<Activation, float> {
    Activation_Mul2_Clamp(Activation activation) : ck::detail::ScaledLast<Activation, float>(activation) {}
    template <class Result, class Sum>
    CK_HOST_DEVICE void operator()(Result& result, Sum sum, float scale) const {
        this->finish(result, sum, 1, scale);
    }
    epilogue::Truncate library_form() const { return this->scaled_by(1); }
};

template <class Activation>
struct Add_Activation_Mul_Clamp : ck::detail::ScaledLast<Activation, std::int32_t> {
    Add_Activation_Mul_Clamp(float scale, Activation activation)
        : ck::detail::ScaledLast<Activation, std::int32_t>(activation), requantScale_(scale) {}
    template <class Result, class Sum>
    CK_HOST_DEVICE void operator()(Result& result, Sum sum, std::int32_t bias) const {
        this->finish(result, this->biased(sum, bias), 1, requantScale_);
    }
    epilogue::Truncate library_form() const { return this->scaled_by(requantScale_); }
    float requantScale_;
};

template <class Activation>
struct Add_Activation_Mul2_Clamp : ck::detail::ScaledLast<Activation, std::int32_t, float> {
    Add_Activation_Mul2_Clamp(Activation activation)
        : ck::detail::ScaledLast<Activation, std::int32_t, float>(activation) {}
    template <class Result, class Sum>
    CK_HOST_DEVICE void operator()(Result& result, Sum sum, std::int32_t bias, float scale) const {
        this->finish(result, this->biased(sum, bias), 1, scale);
    }
    epilogue::Truncate library_form() const { return this->scaled_by(1); }
};

template <class Activation>
struct Add_Mul_Activation_Mul_Clamp : ck::detail::ScaledTwice<Activation, std::int32_t> {
    Add_Mul_Activation_Mul_Clamp(float after, float before, Activation activation)
        : ck::detail::ScaledTwice<Activation, std::int32_t>(after, activation), scaleAcc_(before) {}
    template <class Result, class Sum>
    CK_HOST_DEVICE void operator()(Result& result, Sum sum, std::int32_t bias) const {
        this->finish(result, this->biased(sum, bias), scaleAcc_, this->scale_z_inv_);
    }
    epilogue::Truncate library_form() const { return this->scaled_by(scaleAcc_); }
    float scaleAcc_;
};

template <class Activation>
struct Add_Mul2_Activation_Mul_Clamp : ck::detail::ScaledTwice<Activation, std::int32_t, float> {
    Add_Mul2_Activation_Mul_Clamp(float after, Activation activation)
        : ck::detail::ScaledTwice<Activation, std::int32_t, float>(after, activation) {}
    template <class Result, class Sum>
    CK_HOST_DEVICE void operator()(Result& result, Sum sum, std::int32_t bias, float scale) const {
        this->finish(result, this->biased(sum, bias), scale, this->scale_z_inv_);
    }
    epilogue::Truncate library_form() const { return this->scaled_by(1); }
};

}  // namespace ck::tensor_operation::element_wise
