// Reads and writes tensor elements by the definition of each format. It shares nothing with the kernels' conversions.
#pragma once

#include <cmath>
#include <cstdint>

#include "ck/instances/data_type.hpp"

namespace ck::profiler {

struct FloatFormat {
    int mantissa_bits;
    int min_exponent;  // of a normal number
    double largest;
};

CK_HOST_DEVICE inline bool is_integer(DataType type) {
    return type == DataType::i8 || type == DataType::u8 || type == DataType::i32 || type == DataType::i64;
}
CK_HOST_DEVICE inline double lowest_integer(DataType type) {
    return type == DataType::u8 ? 0 : -ldexp(1.0, bits_of(type) - 1);
}
CK_HOST_DEVICE inline bool is_fnuz(DataType type) { return type == DataType::f8_fnuz || type == DataType::bf8_fnuz; }

CK_HOST_DEVICE inline FloatFormat float_format(DataType type) {
    switch (type) {
        case DataType::f16: return {10, -14, 65504};
        case DataType::bf16: return {7, -126, 0x1.fep127};
        case DataType::tf32: return {10, -126, 0x1.ffcp127};
        case DataType::f32: return {23, -126, 0x1.fffffep127};
        case DataType::f8_ocp: return {3, -6, 448};
        case DataType::bf8_ocp: return {2, -14, 57344};
        case DataType::f8_fnuz: return {3, -7, 240};
        case DataType::bf8_fnuz: return {2, -15, 57344};
        default: return {52, -1022, 0x1.fffffffffffffp1023};
    }
}

/// The exponent that the format uses for this magnitude.
CK_HOST_DEVICE inline int exponent_in(const FloatFormat& format, double magnitude) {
    const int exponent = magnitude == 0 ? format.min_exponent : ilogb(magnitude);
    return exponent < format.min_exponent ? format.min_exponent : exponent;
}

/// The distance between neighbouring values of the format near this magnitude.
CK_HOST_DEVICE inline double spacing(const FloatFormat& format, double magnitude) {
    return ldexp(1.0, exponent_in(format, magnitude) - format.mantissa_bits);
}

/// The nearest value of a floating-point type, to even. f64 changes nothing.
CK_HOST_DEVICE inline double rounded_to(DataType type, double value) {
    if (type == DataType::f64) return value;
    const double step = spacing(float_format(type), fabs(value));
    return rint(value / step) * step;
}

/// A byte that, repeated, is NaN, or an unlikely integer.
CK_HOST_DEVICE inline std::uint8_t poison_byte(DataType type) {
    return is_integer(type) ? 0xa5 : is_fnuz(type) ? 0x80 : 0xff;
}

CK_HOST_DEVICE inline double read_element(const void* data, DataType type, std::int64_t offset) {
    switch (stored_as(type)) {
        case DataType::f64: return static_cast<const double*>(data)[offset];
        case DataType::f32: return static_cast<const float*>(data)[offset];
        case DataType::i32: return static_cast<const std::int32_t*>(data)[offset];
        case DataType::i64: return static_cast<double>(static_cast<const std::int64_t*>(data)[offset]);
        case DataType::u8: return static_cast<const std::uint8_t*>(data)[offset];
        case DataType::i8: return static_cast<const std::int8_t*>(data)[offset];
        default: break;
    }
    const bool wide = size_of(type) == 2;
    const int bits =
        wide ? static_cast<const std::uint16_t*>(data)[offset] : static_cast<const std::uint8_t*>(data)[offset];
    const int sign_bit = wide ? 0x8000 : 0x80;
    if (is_fnuz(type) && bits == sign_bit) return NAN;
    const FloatFormat format = float_format(type);
    const int one = 1 << format.mantissa_bits;
    const int field = bits % sign_bit / one;
    const int fraction = bits % one;
    double magnitude = field == 0 ? ldexp(1.0 * fraction, format.min_exponent - format.mantissa_bits)
                                  : ldexp(1.0 * one + fraction, format.min_exponent + field - 1 - format.mantissa_bits);
    if (magnitude > format.largest) magnitude = fraction == 0 ? INFINITY : NAN;
    return bits >= sign_bit ? -magnitude : magnitude;
}

/// Stores the nearest value of the type. `value` must be within the type's range.
CK_HOST_DEVICE inline void write_element(void* data, DataType type, std::int64_t offset, double value) {
    const FloatFormat format = float_format(type);
    const double step = spacing(format, fabs(value));
    const double steps = rint(value / step);
    switch (stored_as(type)) {
        case DataType::f64: static_cast<double*>(data)[offset] = value; return;
        case DataType::f32: static_cast<float*>(data)[offset] = static_cast<float>(steps * step); return;
        case DataType::i32: static_cast<std::int32_t*>(data)[offset] = static_cast<std::int32_t>(value); return;
        case DataType::u8: static_cast<std::uint8_t*>(data)[offset] = static_cast<std::uint8_t>(value); return;
        case DataType::i8: static_cast<std::int8_t*>(data)[offset] = static_cast<std::int8_t>(value); return;
        default: break;
    }
    // The leading one of a normal number carries into the exponent field.
    const int field = exponent_in(format, fabs(value)) - format.min_exponent;
    const int magnitude = (field << format.mantissa_bits) + static_cast<int>(fabs(steps));
    if (size_of(type) == 2) {
        static_cast<std::uint16_t*>(data)[offset] = static_cast<std::uint16_t>(magnitude + (steps < 0 ? 0x8000 : 0));
    } else {
        static_cast<std::uint8_t*>(data)[offset] = static_cast<std::uint8_t>(magnitude + (steps < 0 ? 0x80 : 0));
    }
}

}  // namespace ck::profiler
