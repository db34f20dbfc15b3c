// The conversions that AMD GPUs have instructions for. Include core/element.hpp, not this.
#pragma once

#if defined(__HIP_DEVICE_COMPILE__)

namespace ck::detail::amd {

/// The fp8 instructions have the same names everywhere, but gfx942's read another encoding.
template <DataType Type>
inline constexpr bool converts =
#if defined(__gfx942__)
    Type == DataType::f8_fnuz || Type == DataType::bf8_fnuz ||
#elif defined(__gfx950__)
    Type == DataType::f8_ocp || Type == DataType::bf8_ocp || Type == DataType::bf16 ||
#elif defined(__GFX12__)
    Type == DataType::f8_ocp || Type == DataType::bf8_ocp ||
#endif
    Type == DataType::f16;

template <DataType Type, class Bits>
CK_DEVICE float widened(Bits bits) {
    if constexpr (Type == DataType::f16) {
        return bit_cast<_Float16>(bits);
    } else if constexpr (SmallFloat<Type>::mantissa_bits == 3) {
        return __builtin_amdgcn_cvt_f32_fp8(bits, 0);
    } else {
        return __builtin_amdgcn_cvt_f32_bf8(bits, 0);
    }
}

/// What the fp8 instructions make of a value out of range depends on a mode, so they get none but NaN.
template <DataType Type, class Value>
CK_DEVICE auto narrowed(Value given) {
    const auto value = static_cast<float>(given);
    if constexpr (Type == DataType::f16) {
        return bit_cast<std::uint16_t>(static_cast<_Float16>(given));
    } else if constexpr (Type == DataType::bf16) {
        return bit_cast<std::uint16_t>(static_cast<__bf16>(value));
    } else {
        using Format = SmallFloat<Type>;
        const float largest = Format::decode(Format::largest);
        // The product turns an infinity into NaN.
        const float within = __builtin_amdgcn_fmed3f(value, largest, -largest) + 0 * value;
        if (Format::has_infinity && __builtin_isinf(value))
            return static_cast<std::uint8_t>(Format::infinity | (value < 0 ? Format::sign_bit : 0));
        if constexpr (Format::mantissa_bits == 3) {
            return static_cast<std::uint8_t>(__builtin_amdgcn_cvt_pk_fp8_f32(within, within, 0, false));
        } else {
            return static_cast<std::uint8_t>(__builtin_amdgcn_cvt_pk_bf8_f32(within, within, 0, false));
        }
    }
}

}  // namespace ck::detail::amd

#endif
