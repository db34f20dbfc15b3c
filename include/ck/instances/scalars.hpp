// The C++ types of tensor elements.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ck/instances/data_type.hpp"

namespace ck {

using half_t = _Float16;

/// Holds the bits of a bfloat16. To the language it is an integer, so convert it with type_convert, never a cast.
using bhalf_t = unsigned short;

/// Holds the bits of an 8-bit float.
template <DataType Encoding>
struct Float8 {
    std::uint8_t bits;
};

using f8_ocp_t = Float8<DataType::f8_ocp>;
using bf8_ocp_t = Float8<DataType::bf8_ocp>;
using f8_fnuz_t = Float8<DataType::f8_fnuz>;
using bf8_fnuz_t = Float8<DataType::bf8_fnuz>;

/// The build chooses the encoding: see CK_FP8_FNUZ.
using f8_t = Float8<DataType::f8>;
using bf8_t = Float8<DataType::bf8>;

/// The DataType of a scalar type, as the member `value`. There is no such member for other types.
template <class Scalar>
struct data_type_of {};

// clang-format off
template <> struct data_type_of<half_t> : std::integral_constant<DataType, DataType::f16> {};
template <> struct data_type_of<bhalf_t> : std::integral_constant<DataType, DataType::bf16> {};
template <> struct data_type_of<float> : std::integral_constant<DataType, DataType::f32> {};
template <> struct data_type_of<double> : std::integral_constant<DataType, DataType::f64> {};
template <> struct data_type_of<std::int8_t> : std::integral_constant<DataType, DataType::i8> {};
template <> struct data_type_of<std::uint8_t> : std::integral_constant<DataType, DataType::u8> {};
template <> struct data_type_of<std::int32_t> : std::integral_constant<DataType, DataType::i32> {};
template <DataType Encoding> struct data_type_of<Float8<Encoding>> : std::integral_constant<DataType, Encoding> {};
// clang-format on

template <class Scalar>
inline constexpr DataType data_type_of_v = data_type_of<Scalar>::value;

}  // namespace ck
