// The checks that every tensor which is given by lengths and strides must pass.
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck::detail {

/// Leaves kernels room to round sizes up to whole tiles and to add offsets without overflow.
inline constexpr std::int64_t max_tensor_bytes = std::int64_t{1} << 60;

/// count * step + rest. Throws, naming the tensor, if that is above max_tensor_bytes.
std::int64_t multiply_add(std::int64_t count, std::int64_t step, std::int64_t rest, const char* name);

void require_alignment(int alignment, int element_bytes, const char* name);

/// The span of the axis must have been checked.
inline ByteAxis byte_axis(std::int64_t length, std::int64_t stride, int element_bytes) {
    return {length, length > 1 ? stride * element_bytes : 0};
}

/// Such as "2,3,4".
std::string join(const Sizes& sizes);

struct StridedTensor {
    const char* name;
    DataType type;
    Sizes lengths;
    /// The axes of a packed tensor from the slowest to the fastest. If there are none, they are in order.
    Sizes packing{};
    /// No two of its elements may be at one place.
    bool is_written = false;
};

/// Checks `storage`, and fills in its strides if it has none.
TensorExtent resolve(const StridedTensor& tensor, TensorStorage& storage);

}  // namespace ck::detail
