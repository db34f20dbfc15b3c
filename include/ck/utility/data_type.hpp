// Composable Kernel's scalar types: the library's own, and those that only its programs name.
#pragma once

#include "ck/instances/scalars.hpp"
#include "ck/utility/numeric_limits.hpp"

namespace ck {

/// A compute type only: the tensors hold floats.
struct tf32_t {};

template <>
struct data_type_of<tf32_t> : std::integral_constant<DataType, DataType::tf32> {};

/// A vector, and not another name of bhalf_t. No operator has instances for it.
struct alignas(32) bhalf16_t {
    bhalf_t elements[16];
};

/// Two values, each a nibble less 8.
struct pk_i4_t {
    constexpr pk_i4_t(std::int8_t nibbles = 0) : data(nibbles) {}
    std::int8_t data;
};

}  // namespace ck
