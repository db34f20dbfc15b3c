// The form of packed weights.
//
// A matrix is cut into panels of 64 rows, and a panel into blocks of 128 columns, which follow one another. A block has
// its codes, in the order in which the 128 threads of a wgmma hold their A operand, and then a RowScale for each row
// and group. After all matrices may come the column of the activations that each place along K stands for.
#pragma once

#include "ck/kernel/core/element.hpp"

namespace ck::detail::linear {

inline constexpr int panel_rows = 64, block_depth = 128;

/// The rows of a matrix as kernels number them. With a gate, eight of the first half alternate with their partners in
/// the second, so that one thread holds both sums.
struct Rows {
    int count;
    bool is_gated;

    CK_HOST_DEVICE int outputs() const { return count >> int{is_gated}; }
    CK_HOST_DEVICE int panels() const { return ceil_div(count, panel_rows); }
    CK_HOST_DEVICE int output_of(int row) const { return (row >> 3 >> int{is_gated} << 3) + (row & 7); }
    CK_HOST_DEVICE bool has(int row) const { return output_of(row) < outputs(); }
    /// In the caller's matrix. For a row that does not exist, it is one that does.
    CK_HOST_DEVICE int source_of(int row) const {
        return smaller(output_of(row), outputs() - 1) + (row >> 3 & int{is_gated}) * outputs();
    }
};

/// Both have the type of the activations. A weight is (code + code_bias + offset) * scale.
struct RowScale {
    std::uint16_t scale, offset;
};

/// The value that a code gains when it is put into the mantissa of this type.
CK_HOST_DEVICE constexpr int code_bias(DataType weights, DataType activations) {
    if (weights == DataType::f8_ocp) return 0;
    return activations == DataType::f16 ? 1024 : weights == DataType::i4 ? 128 : 0;
}

/// Half a block is 16 pairs of neighbouring codes for each thread, in vectors of 16 bytes.
struct Fragment {
    static constexpr int threads = 128, pairs = 16, depth = block_depth / 2;
    static constexpr int vector_pitch = threads * 16;

    int thread;

    CK_HOST_DEVICE int row(int pair) const { return thread / 32 * 16 + thread % 32 / 4 + pair % 2 * 8; }
    CK_HOST_DEVICE int column(int pair) const { return pair / 2 * 8 + thread % 4 * 2; }
    /// In bytes, among the scales of a group. Those of its two rows are neighbours.
    CK_HOST_DEVICE int scales_offset() const { return thread / 4 * 2 * int{sizeof(RowScale)}; }
};

struct BlockLayout {
    static constexpr int scale_bytes = panel_rows * sizeof(RowScale), shortest_group = 32;

    int bits;
    int group_shift;  // a group that lies within a block has shortest_group << group_shift columns

    /// The first code of each pair is in the low half of a word, and the second at the same place in the high half.
    CK_HOST_DEVICE constexpr int pairs_per_word() const { return 16 / bits; }
    CK_HOST_DEVICE constexpr int vectors_per_half() const { return bits / 4; }
    CK_HOST_DEVICE constexpr int code_bytes() const { return panel_rows * block_depth * bits / 8; }
    CK_HOST_DEVICE constexpr int bytes() const { return scales_at(block_depth - 1) + scale_bytes; }
    CK_HOST_DEVICE constexpr int scales_at(int column) const {
        return code_bytes() + (column / shortest_group >> group_shift) * scale_bytes;
    }
};

}  // namespace ck::detail::linear
