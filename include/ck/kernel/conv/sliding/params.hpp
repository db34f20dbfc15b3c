// What the sliding kernels are compiled for, and what they are told at a launch.
//
// They serve depthwise convolutions and the smallest groups, of any window and in any layout. A thread takes a few
// neighbouring groups and a strip of pixels, and reads the source through L1. The strip lies along the axis W, but the
// host may give that name to any axis.
//
// The taps along W are taken in passes. The taps of a pass are as far apart in the source as the pixels of a strip, so
// each value that is loaded serves them all. A stride makes more passes, and a dilation spreads the strip out.
#pragma once

#include "ck/kernel/conv/output.hpp"

namespace ck::detail::sliding {

struct Config {
    /// A thread's groups, and its pixels.
    int vector;
    int strip;
    /// The most taps of a pass. Backward for weights, a block also takes this many along H.
    int window;
    int blocks;
};

inline constexpr int block_threads = 128;
/// Backward for data, the most phases along one axis.
inline constexpr int max_phases = 32;
inline constexpr int max_weight_bytes = 32 << 10;

/// The bytes from what a thread reads or writes to the next that it does, along each axis.
template <class Bytes>
struct Steps {
    Bytes w, h, d, channel, image;
};

struct Params {
    int groups, sources;  // and the source's channels in each
    /// The low digits of a block's number: its chunk of groups, then its channel of the target.
    FastDivisor chunks, targets;
    int chunk_groups;
    /// A worker is the threads that take all the chunk's groups of one strip. The low digit of a thread's number is its
    /// vector if groups are neighbours in memory, and otherwise its worker.
    FastDivisor low_threads;
    bool vectors_are_low;
    int workers;

    /// Strips are numbered along W or H first, then along the other, along D, and through the first `image_step`
    /// images. A thread takes the same strip of every `image_step`-th image, so that it works out its place only once.
    int images, image_step;
    FastDivisor first_strips, second_strips, planes;
    bool w_is_first, strips_are_whole;
    int strips, block_strips;
    /// Between two pixels of a strip in the target, and in the source.
    FastDivisor target_spacing, source_spacing;
    FastDivisor tap_period;            // between two taps of a pass
    FastDivisor row_step, plane_step;  // between two taps along H and D, in the source
    Steps<std::int64_t> source_steps, target_steps;
    Steps<int> weight_steps;  // in shared memory

    FastDivisor filter_taps, filter_rows, filter_columns;
    TensorRef source, target, filter;
    ConvWalk walk;

    /// Backward for weights, the higher digits of a block's number: its pass, its band of rows of taps, its tap along D
    /// and its channel of the source. The highest is its slice of the strips.
    FastDivisor passes, bands, deep_taps, source_channels;
    int slices;
    /// If there are several: for each slice, a row of `slot_pitch` sums for each channel of the target in all groups.
    float* slots;
    int slot_pitch;
    gpu::ConvOutput output;
};

struct CompiledSliding {
    Config config;
    gpu::KernelHandle compute, reduce;
};

CK_API extern KernelFamily conv_family;

/// The taps along W from `first` on.
struct Pass {
    int first, taps;
};

CK_HOST_DEVICE inline int count_passes(const FastDivisor& period, int taps, int window) {
    return period.divisor() * ceil_div(period.divide(taps + period.divisor() - 1).quotient, window);
}

/// One of the last may have no taps.
CK_HOST_DEVICE inline Pass pass_of(const FastDivisor& period, int taps, int window, int number) {
    const auto [round, residue] = period.divide(number);
    const int first = residue + round * window * period.divisor();
    return {first, smaller(period.divide(larger(taps - first + period.divisor() - 1, 0)).quotient, window)};
}

}  // namespace ck::detail::sliding
