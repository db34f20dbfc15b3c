#pragma once

#include <cstdint>
#include <string_view>

#include "ck/config.hpp"

namespace ck {

enum class DataType : std::uint8_t {
    f16,
    bf16,
    f32,
    tf32,  // a compute type only: tensors hold f32
    f64,
    i8,
    i32,
    f8_ocp,    // E4M3, bias 7
    bf8_ocp,   // E5M2, bias 15
    f8_fnuz,   // E4M3, bias 8, no negative zero
    bf8_fnuz,  // E5M2, bias 16, no negative zero
    u8,
    i4,  // two to a byte, the first in the low half
    u4,
    i64,  // only for indices
    f8 = CK_FP8_FNUZ ? f8_fnuz : f8_ocp,
    bf8 = CK_FP8_FNUZ ? bf8_fnuz : bf8_ocp,
};

CK_HOST_DEVICE constexpr int bits_of(DataType type) {
    switch (type) {
        case DataType::f64:
        case DataType::i64: return 64;
        case DataType::f32:
        case DataType::tf32:
        case DataType::i32: return 32;
        case DataType::f16:
        case DataType::bf16: return 16;
        case DataType::i4:
        case DataType::u4: return 4;
        default: return 8;
    }
}

/// Bytes that hold one element, rounded up.
CK_HOST_DEVICE constexpr int size_of(DataType type) { return (bits_of(type) + 7) / 8; }

/// The type that a tensor holds when its values are multiplied as `compute`.
CK_HOST_DEVICE constexpr DataType stored_as(DataType compute) {
    return compute == DataType::tf32 ? DataType::f32 : compute;
}

CK_API std::string_view to_string(DataType type);

/// Reads a type name in any letter case. Common spellings such as fp16, half and int8 are accepted.
CK_API DataType parse_data_type(std::string_view name);

}  // namespace ck
