// Dense f64 arrays on the device, in which the references of this folder are written as plain formulas.
#pragma once

#include <memory>

#include "ck/instances/device_buffer.hpp"
#include "ck/instances/tensor_storage.hpp"
#include "core/activations.hpp"
#include "core/device/tensor_kernels.hpp"

namespace ck::profiler {

/// Each passes a NaN on, unless it says otherwise.
enum class Step : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    maximum,
    minimum,
    power,
    exponential,
    logarithm,
    magnitude,
    activate,     // the second is an Activation
    replace_nan,  // with the second
    mismatch,     // 0 if they are equal or both NaN, and otherwise infinity
    half_away,    // half a unit further from 0, so that dropping the fraction rounds
};

/// An axis of length 1 is broadcast, and so is a number.
class Values {
public:
    Values(double number) : number_(number) {}
    /// `lengths` have the same product as the tensor's.
    Values(const TensorView& tensor, Sizes lengths);
    /// 0, 1, 2 and so on, in C order.
    static Values counting(Sizes lengths);

    Values with(Step step, const Values& second = 0) const;
    /// Those axes get a length of 1. The step is add, maximum or minimum.
    Values folded(Step step, const Sizes& axes) const;
    Values flipped(int axis) const;
    Values reshaped(Sizes lengths) const {
        Values same = *this;
        same.lengths_ = std::move(lengths);
        return same;
    }

    /// In C order. It returns the end.
    double* copy_to(double* device_memory) const;
    void copy_to(const TensorView& tensor) const;

    friend Values operator+(const Values& left, const Values& right) { return left.with(Step::add, right); }
    friend Values operator-(const Values& left, const Values& right) { return left.with(Step::subtract, right); }
    friend Values operator*(const Values& left, const Values& right) { return left.with(Step::multiply, right); }
    friend Values operator/(const Values& left, const Values& right) { return left.with(Step::divide, right); }

private:
    static Values blank(Sizes lengths);
    double* data() const { return memory_ ? static_cast<double*>(memory_->data()) : nullptr; }
    std::int64_t count(std::size_t first_axis = 0) const;
    /// Under those lengths.
    TensorView view(const Sizes& lengths) const;

    Sizes lengths_;
    std::shared_ptr<DeviceBuffer> memory_;
    double number_ = 0;
};

}  // namespace ck::profiler
