// The choices that ConvBuilder's descriptors are made of.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ck_tile::builder {

enum class ConvDirection : std::uint8_t { FORWARD, BACKWARD_DATA, BACKWARD_WEIGHT };
enum class DataType : std::uint8_t { FP32, FP16, BF16, FP8, I8, U8 };

// In each, the groups come first, then next to the channels, then with the channels before the pixels.
enum class GroupConvLayout1D : std::uint8_t { GNWC_GKXC_GNWK, NWGC_GKXC_NWGK, NGCW_GKXC_NGKW, NGCW_GKCX_NGKW };
enum class GroupConvLayout2D : std::uint8_t {
    GNHWC_GKYXC_GNHWK,
    NHWGC_GKYXC_NHWGK,
    NGCHW_GKYXC_NGKHW,
    NGCHW_GKCYX_NGKHW
};
enum class GroupConvLayout3D : std::uint8_t {
    GNDHWC_GKZYXC_GNDHWK,
    NDHWGC_GKZYXC_NDHWGK,
    NGCDHW_GKZYXC_NGKDHW,
    NGCDHW_GKCZYX_NGKDHW
};

union GroupConvLayout {
    GroupConvLayout1D _1d;
    GroupConvLayout2D _2d;
    GroupConvLayout3D _3d;
};

enum class ElementwiseOperation : std::uint8_t {
    BIAS,
    BIAS_CLAMP,
    BIAS_BNORM_CLAMP,
    BILINEAR,
    CLAMP,
    SCALE,
    PASS_THROUGH
};
enum class ConvFwdSpecialization : std::uint8_t { DEFAULT, FILTER_1X1_PAD0, FILTER_1X1_STRIDE1_PAD0, FILTER_3x3 };

/// The sides of the product that may end within a tile. A convolution has no side O.
enum class GemmSpecialization : std::uint8_t {
    Default,
    MPadding,
    NPadding,
    KPadding,
    MNPadding,
    MKPadding,
    NKPadding,
    MNKPadding,
    OPadding,
    MOPadding,
    NOPadding,
    KOPadding,
    MNOPadding,
    MKOPadding,
    NKOPadding,
    MNKOPadding,
};

enum class LoopScheduler : std::uint8_t { DEFAULT, INTRAWAVE, INTERWAVE };
using PipelineScheduler = LoopScheduler;

template <std::size_t Size>
struct StringLiteral {
    char data[Size]{};

    constexpr StringLiteral(const char (&text)[Size]) { std::copy_n(text, Size, data); }
    constexpr operator std::string_view() const { return {data, Size - 1}; }
    constexpr bool operator==(std::string_view other) const { return std::string_view(*this) == other; }
};

inline constexpr StringLiteral LATEST_API_VERSION{"0.1.0"};

}  // namespace ck_tile::builder
