#include "core/tensor.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include "ck/instances/device.hpp"
#include "core/device/number_format.hpp"

namespace ck::profiler {
namespace {

constexpr std::size_t guard_bytes = 4096;

}  // namespace

std::int64_t TensorSpec::count() const {
    if (std::ranges::count(lengths, 0) > 0) return 0;
    return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies{});
}

std::size_t TensorSpec::span_bytes() const {
    if (std::ranges::count(lengths, 0) > 0) return 0;
    std::size_t last = 0;
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) last += (lengths[axis] - 1) * strides[axis];
    return (last + 1) * size_of(type);
}

Tensor::Tensor(TensorSpec spec, int copies)
    : spec_(std::move(spec)), copies_(copies), memory_(bytes_per_copy(spec_) * copies) {
    throw_on_failure(hipMemset(memory_.data(), poison_byte(spec_.type), memory_.size()), "poisoning a tensor");
}

std::size_t Tensor::bytes_per_copy(const TensorSpec& spec) {
    if (bits_of(spec.type) < 8) detail::reject("ckProfiler cannot fill or check tensors of ", to_string(spec.type));
    return (spec.span_bytes() / guard_bytes + 3) * guard_bytes;
}

std::byte* Tensor::copy_start(int copy) const {
    return static_cast<std::byte*>(memory_.data()) + bytes_per_copy(spec_) * copy;
}

std::size_t Tensor::lead_bytes() const { return guard_bytes + (spec_.alignment < 16 ? spec_.alignment : 0); }

TensorView Tensor::view(int copy) const {
    TensorView view{.data = copy_start(copy) + lead_bytes(),
                    .type = spec_.type,
                    .rank = static_cast<int>(spec_.lengths.size()),
                    .count = spec_.count()};
    std::ranges::copy(spec_.lengths, view.lengths);
    std::ranges::copy(spec_.strides, view.strides);
    return view;
}

void Tensor::fill(Fill fill, std::uint64_t seed) const {
    // Along an axis of stride 0 there is only one element to write.
    TensorView distinct = view();
    for (int axis = 0; axis < distinct.rank && distinct.count > 0; ++axis) {
        if (distinct.strides[axis] == 0) distinct.count /= std::exchange(distinct.lengths[axis], 1);
    }
    fill_tensor(distinct, fill, seed);
    for (int done = 1; done < copies_; done *= 2) {
        const std::size_t bytes = bytes_per_copy(spec_) * std::min(done, copies_ - done);
        throw_on_failure(hipMemcpy(copy_start(done), copy_start(0), bytes, hipMemcpyDeviceToDevice),
                         "copying a tensor");
    }
}

void Tensor::poison() const {
    throw_on_failure(hipMemset(copy_start(0), poison_byte(spec_.type), bytes_per_copy(spec_)), "poisoning a tensor");
}

void Tensor::plant_nans(std::uint64_t seed) const {
    if (is_integer(spec_.type) || spec_.count() == 0) return;
    std::mt19937_64 random(seed);
    for (int planted = 0; planted < 3; ++planted) {
        std::int64_t offset = 0;
        for (std::size_t axis = 0; axis < spec_.lengths.size(); ++axis) {
            const std::int64_t length = spec_.lengths[axis];
            const std::int64_t places[] = {0, length - 1, static_cast<std::int64_t>(random() % length)};
            offset += places[random() % std::size(places)] * spec_.strides[axis];
        }
        const int bytes = size_of(spec_.type);
        throw_on_failure(
            hipMemset(static_cast<std::byte*>(view().data) + offset * bytes, poison_byte(spec_.type), bytes),
            "writing a NaN");
    }
}

std::optional<std::int64_t> Tensor::find_stray_write(std::int64_t* scratch) const {
    poison_elements(view());
    const auto offset = find_unpoisoned(copy_start(0), bytes_per_copy(spec_), poison_byte(spec_.type), scratch);
    if (!offset) return std::nullopt;
    return *offset - static_cast<std::int64_t>(lead_bytes());
}

std::vector<double> Tensor::to_host() const {
    const DeviceBuffer wide(spec_.count() * sizeof(double));
    widen_tensor(view(), static_cast<double*>(wide.data()));
    return copy_to_host(static_cast<const double*>(wide.data()), spec_.count());
}

std::vector<double> copy_to_host(const double* values, std::int64_t count) {
    std::vector<double> result(count);
    throw_on_failure(hipMemcpy(result.data(), values, count * sizeof(double), hipMemcpyDeviceToHost),
                     "reading a tensor");
    return result;
}

}  // namespace ck::profiler
