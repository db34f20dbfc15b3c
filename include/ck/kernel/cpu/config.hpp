#pragma once

#include <cstddef>

#include "ck/kernel/gemm_spec.hpp"

namespace ck::detail::cpu {

enum class Isa {
    portable,
    avx2,
    avx512,
    avx512bf16,  // multiplies pairs of bf16 without widening them
};

struct Config {
    Isa isa;
    /// m x n sums stay in registers while k packed words of each row and column go by.
    Tile tile;
};

/// What the threads of one launch share.
struct Params {
    MatrixRef a, b;
    OutputRef output;
    std::int64_t k;
};

/// A rectangle of the output, which one thread computes alone.
struct Block {
    std::int64_t entry, row, column;
    int rows, columns;
};

/// One thread's packing space.
struct Scratch {
    void* a;
    void* b;
    void* sums;
};

inline constexpr int cache_line_bytes = 64;

/// Packed rows of A are a cache line longer than they need be, so that they fall into different cache sets.
constexpr int packed_row_words(int depth_words, int word_bytes) { return depth_words + cache_line_bytes / word_bytes; }

/// A column-major A is packed for this many tiles at once, so that whole cache lines are used.
inline constexpr int column_major_panels = 8;

/// The kernels of one instruction set.
template <Isa>
struct Kernels;

}  // namespace ck::detail::cpu
