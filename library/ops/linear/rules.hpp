// The checks that several problems of this folder share. Each throws an Error that names the cause.
#pragma once

#include "core/operator_info.hpp"
#include "core/strided_tensor.hpp"
#include "ops/linear/geometry.hpp"

namespace ck::detail::linear {

inline constexpr std::int64_t max_side = std::int64_t{1} << 27;

inline int checked_side(const char* name, std::int64_t value, std::int64_t least, std::int64_t most = max_side) {
    if (value < least || value > most) reject(name, " is ", value, " but must be from ", least, " to ", most);
    return static_cast<int>(value);
}

inline bool is_half(DataType type) { return type == DataType::f16 || type == DataType::bf16; }
inline bool can_be_packed(DataType type) {
    return type == DataType::i4 || type == DataType::i8 || type == DataType::f8_ocp;
}

inline void require_operator(const Signature& signature, Operator op) {
    if (signature.op != op) reject(to_string(signature), " is not a signature of ", to_string(op));
}

inline Rows checked_rows(std::int64_t n, bool is_gated) {
    if (is_gated && n % 2 != 0) reject("n is ", n, " but must be even, since it counts both halves of a gated layer");
    return {checked_side("n", n, 0), is_gated};
}

inline BlockLayout checked_layout(DataType weights, std::int64_t group_size, std::int64_t k, const char* name_of_k) {
    if (group_size < 0 || (group_size != 32 && group_size != 64 && group_size % block_depth != 0))
        reject("group_size is ", group_size, " but must be 32, 64, a multiple of 128, or 0 for one scale in each row");
    if (group_size > 0 && k % group_size != 0)
        reject("group_size is ", group_size, ", which does not divide ", name_of_k, " = ", k);
    return {bits_of(weights), group_size == 32 ? 0 : group_size == 64 ? 1 : 2};
}

inline std::int64_t packed_matrix_bytes(Rows rows, int k, BlockLayout layout) {
    return std::int64_t{rows.panels()} * ceil_div(k, block_depth) * layout.bytes();
}

/// With no gaps, and aligned to `alignment` or else to an element.
inline TensorExtent dense_extent(const char* name, DataType type, Sizes lengths, int alignment = 0) {
    TensorStorage storage{.alignment = larger(alignment, size_of(type))};
    return resolve({.name = name, .type = type, .lengths = std::move(lengths)}, storage);
}

inline TensorExtent packed_extent(const char* name, std::int64_t matrices, std::int64_t matrix_bytes,
                                  std::int64_t order_length) {
    return dense_extent(name, DataType::u8,
                        {multiply_add(matrices, matrix_bytes, order_length * std::int64_t{sizeof(int)}, name)}, 16);
}

/// Adds a tensor whose last two axes are a matrix.
inline RowsRef add_rows(ProblemData& problem, Slot slot, const StridedTensor& tensor, TensorStorage& storage) {
    add_tensor(problem, slot, tensor.is_written ? Access::written : Access::read, resolve(tensor, storage));
    const std::size_t rank = tensor.lengths.size();
    if (storage.strides.back() != 1 && tensor.lengths.back() > 1)
        reject("the strides of ", tensor.name, " are ", join(storage.strides), " but the last must be 1");
    std::int64_t all = storage.alignment;
    for (std::size_t axis = 0; axis + 1 < rank; ++axis)
        all |= byte_axis(tensor.lengths[axis], storage.strides[axis], size_of(tensor.type)).stride;
    return {.ld = tensor.lengths[rank - 2] > 1 ? storage.strides[rank - 2] : round_up(tensor.lengths.back(), 16),
            .is_aligned = all % 16 == 0};
}

inline ScalesRef add_scales(ProblemData& problem, const StridedTensor& tensor, TensorStorage& storage) {
    add_tensor(problem, tensor.name, tensor.is_written ? Access::written : Access::read, resolve(tensor, storage));
    return {.row_stride = storage.strides[0], .group_stride = storage.strides[1]};
}

}  // namespace ck::detail::linear
