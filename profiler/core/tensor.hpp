#pragma once

#include <string>
#include <vector>

#include "ck/instances/device_buffer.hpp"
#include "core/device/tensor_kernels.hpp"

namespace ck::profiler {

struct TensorSpec {
    std::string name;
    DataType type;
    std::vector<std::int64_t> lengths;
    std::vector<std::int64_t> strides;
    /// The tensor's address will be a multiple of this. If it is under 16, then of nothing larger.
    int alignment = 16;
    /// If not empty, the lengths under which it is saved.
    std::vector<std::int64_t> saved_lengths{};

    std::int64_t count() const;
    /// From the first element to just past the last.
    std::size_t span_bytes() const;
};

/// Copies of a tensor in device memory. All that is around and between their elements is poison.
class Tensor {
public:
    Tensor(TensorSpec spec, int copies);

    static std::size_t bytes_per_copy(const TensorSpec& spec);

    const TensorSpec& spec() const { return spec_; }
    TensorView view(int copy = 0) const;

    void fill(Fill fill, std::uint64_t seed) const;
    /// Poisons the whole of copy 0.
    void poison() const;
    /// Makes a few elements of the first copy NaN, unless they are integers. Along each axis, most are first or last.
    void plant_nans(std::uint64_t seed) const;
    /// Poisons the elements of copy 0. If a byte near them is then not poison, returns its offset from the first.
    std::optional<std::int64_t> find_stray_write(std::int64_t* scratch) const;
    /// The elements of copy 0 in C order.
    std::vector<double> to_host() const;

private:
    std::byte* copy_start(int copy) const;
    std::size_t lead_bytes() const;

    TensorSpec spec_;
    int copies_;
    DeviceBuffer memory_;
};

std::vector<double> copy_to_host(const double* values, std::int64_t count);

}  // namespace ck::profiler
