#pragma once

#include <cstdint>
#include <vector>

namespace ck {

/// A value for each axis, the slowest first.
using Sizes = std::vector<std::int64_t>;

/// Where the elements of one tensor lie.
struct TensorStorage {
    /// In elements, one for each axis. If there are none, the tensor is packed.
    Sizes strides{};
    /// A power of two, in bytes, that will divide the pointer. Each launch checks it.
    int alignment = 16;
};

/// The alignment that describes this pointer.
inline int alignment_of(const void* pointer) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(pointer) | 16U;
    return static_cast<int>(address & (~address + 1));
}

}  // namespace ck
