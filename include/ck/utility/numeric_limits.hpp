// The extremes of each scalar type. Min is the least positive normal value of a floating-point type.
#pragma once

#include <limits>

#include "ck/instances/scalars.hpp"

namespace ck {

template <class Scalar>
struct NumericLimits {
    static constexpr Scalar Min() { return std::numeric_limits<Scalar>::min(); }
    static constexpr Scalar Max() { return std::numeric_limits<Scalar>::max(); }
    static constexpr Scalar Lowest() { return std::numeric_limits<Scalar>::lowest(); }
    static constexpr Scalar QuietNaN() { return std::numeric_limits<Scalar>::quiet_NaN(); }
    static constexpr Scalar Infinity() { return std::numeric_limits<Scalar>::infinity(); }
};

template <>
struct NumericLimits<half_t> {
    static constexpr half_t Min() { return static_cast<half_t>(0x1p-14F); }
    static constexpr half_t Max() { return static_cast<half_t>(65504.0F); }
    static constexpr half_t Lowest() { return static_cast<half_t>(-65504.0F); }
    static constexpr half_t QuietNaN() { return static_cast<half_t>(NumericLimits<float>::QuietNaN()); }
    static constexpr half_t Infinity() { return static_cast<half_t>(NumericLimits<float>::Infinity()); }
};

namespace detail {

/// MIOpen passes the largest bf16 as the float that bounds a ReLU. As a plain bhalf_t, that bound would be 32,639.
struct Bf16Limit {
    bhalf_t bits;
    float value;

    CK_HOST_DEVICE constexpr operator bhalf_t() const { return bits; }
    CK_HOST_DEVICE constexpr operator float() const { return value; }
};

}  // namespace detail

template <>
struct NumericLimits<bhalf_t> {
    static constexpr detail::Bf16Limit Min() { return {0x0080, 0x1p-126F}; }
    static constexpr detail::Bf16Limit Max() { return {0x7f7f, 0x1.fep127F}; }
    static constexpr detail::Bf16Limit Lowest() { return {0xff7f, -0x1.fep127F}; }
    static constexpr detail::Bf16Limit QuietNaN() { return {0x7fc0, NumericLimits<float>::QuietNaN()}; }
    static constexpr detail::Bf16Limit Infinity() { return {0x7f80, NumericLimits<float>::Infinity()}; }
};

template <DataType Encoding>
struct NumericLimits<Float8<Encoding>> {
    static constexpr Float8<Encoding> Min() {
        return {Encoding == DataType::f8_ocp || Encoding == DataType::f8_fnuz ? 0x08 : 0x04};
    }
    static constexpr Float8<Encoding> Max() { return {largest}; }
    static constexpr Float8<Encoding> Lowest() { return {0x80 | largest}; }
    static constexpr Float8<Encoding> QuietNaN() { return {largest == 0x7f ? 0x80 : 0x7f}; }

private:
    // OCP keeps its highest codes for NaN and infinity.
    static constexpr std::uint8_t largest = Encoding == DataType::f8_ocp    ? 0x7e
                                            : Encoding == DataType::bf8_ocp ? 0x7b
                                                                            : 0x7f;
};

}  // namespace ck
