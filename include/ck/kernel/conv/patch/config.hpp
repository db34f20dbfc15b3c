// The tuning parameters of the patch kernels.
#pragma once

#include <cstdint>

namespace ck::detail::patch {

struct DepthwiseConfig {
    /// The most taps along H and W, and the distance between two windows in the source.
    int window;
    int step;
    /// A thread's channels, and its cells along W.
    int vector;
    int strip;
    int blocks;
    int stages = 1;
    int threads = 128;
    /// The most bytes of a pixel that a block takes.
    int chunk = 128;
};

enum class Reading : std::uint8_t {
    vectors,  // of a channels-last source
    pixels,   // of a source with one group of a few channels, in any layout
    pairs,    // the same, and backward for weights two neighbouring pixels are read as one
};

/// The rows and columns of cells that a warp takes at once. Backward for weights they are one step along K.
inline constexpr int narrow_band = 2, narrow_strip = 8;
inline constexpr int narrow_warps = 4;

struct NarrowConfig {
    /// Target channels of a warp, and instructions along K, each of which takes four quads.
    int columns;
    int steps;
    int blocks;
    Reading source = Reading::vectors;
    int stages = 1;
};

struct NarrowWeightsConfig {
    /// Target channels and taps of one warp. Its source channels are the same 16, or all of a first layer's.
    int rows;
    int taps;
    int warps;
    int blocks;
    Reading source = Reading::vectors;
    int stages = 1;

    constexpr int pixel_channels() const { return source == Reading::pairs ? 4 : 8; }
    constexpr int octets() const { return taps * (source == Reading::vectors ? 2 : 1); }
};

}  // namespace ck::detail::patch
