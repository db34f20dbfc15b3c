// Filling and checking tensors where they are, on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "ck/instances/data_type.hpp"

namespace ck::profiler {

/// That of a contraction's tensors.
inline constexpr int max_rank = 18;

struct TensorView {
    void* data = nullptr;
    DataType type = DataType::f32;
    int rank = 0;
    std::int64_t count = 0;
    std::int64_t lengths[max_rank]{};
    std::int64_t strides[max_rank]{};

    /// Where element number `index`, in C order, is stored.
    CK_HOST_DEVICE std::int64_t offset(std::int64_t index) const {
        std::int64_t result = 0;
        for (int axis = rank - 1; axis > 0; --axis) {
            result += index % lengths[axis] * strides[axis];
            index /= lengths[axis];
        }
        return result + index * strides[0];
    }
};

enum class Fill {
    ones,
    small_integers,  // -5 to 5, so that sums are exact
    uniform,         // -1 to 1, or every value of an i8
};

/// The largest magnitude that `fill` gives.
double fill_bound(Fill fill, DataType type);

void fill_tensor(const TensorView& tensor, Fill fill, std::uint64_t seed);

/// From -bound to bound. Elements may share their place.
void fill_within(const TensorView& tensor, double bound);

/// Copies the tensor, in C order, to `count` doubles in device memory.
void widen_tensor(const TensorView& tensor, double* to, double factor = 1);

/// The two have one type and the same lengths.
void copy_tensor(const TensorView& from, const TensorView& to);

/// How far a result may be from the exact one, on top of one rounding to the output type.
struct Tolerance {
    double absolute = 0;
    double relative = 0;
};

/// An integer is expected to drop the fraction. This gives the value to expect of one that rounds to nearest.
CK_HOST_DEVICE inline double before_truncation(double value) { return value + (value < 0 ? -0.5 : 0.5); }

/// The number of some element that differs from `expected`. `scratch` is one word of device memory.
std::optional<std::int64_t> find_mismatch(const TensorView& tensor, const double* expected, Tolerance tolerance,
                                          std::int64_t* scratch);

/// Overwrites the tensor's elements, and nothing between them, with poison_byte.
void poison_elements(const TensorView& tensor);

/// The offset of some byte that is not `poison`.
std::optional<std::int64_t> find_unpoisoned(const void* memory, std::size_t bytes, std::uint8_t poison,
                                            std::int64_t* scratch);

}  // namespace ck::profiler
