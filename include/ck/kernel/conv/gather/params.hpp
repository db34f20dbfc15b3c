// What the gathering kernel is compiled for, and what it is told at a launch.
//
// It is an implicit GEMM for the convolutions that TMA serves badly: few channels, unaligned ones, and tensors whose
// pixels lie together. So that one kernel serves them all, it takes the direction and width of its accesses at run
// time.
#pragma once

#include "ck/kernel/conv/output.hpp"

namespace ck::detail::gather {

struct Config {
    Tile tile;
    /// The warps of a block, along M and N.
    Extent waves;
    int stages;
    int blocks;
};

/// How a tile moves between a tensor and shared memory.
struct Access {
    /// Vectors run along K for an operand, and along N for the result. Otherwise along the other side.
    bool is_along_row;
    int bytes;
    /// For a small filter, which every block reads. Images do better without, even where their windows overlap.
    bool stays_in_l1;
};

/// The bits that stand for the taps of one axis. It has none if no window ever passes an edge.
struct EdgeBits {
    int shift;
    std::uint32_t mask;
    FastDivisor tap_step;
};

inline constexpr int max_edge_bits = 30;

struct Params {
    int m, n, k;  // K only if there are no phases
    Access a_access, b_access, out_access;
    /// The digits of a block's number, from the lowest. The highest is its slice of K.
    FastDivisor columns, entries, rows;
    int slices, slice_steps, longer_slices;
    float* slots;
    EdgeBits edges[3];
    TensorRef a, b;
    ConvWalk walk;
    gpu::ConvOutput output;
};

struct CompiledGather {
    Config config;
    gpu::KernelHandle multiply, reduce;
};

CK_API extern KernelFamily conv_family;

}  // namespace ck::detail::gather
