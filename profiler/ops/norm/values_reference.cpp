#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"
#include "ops/norm/values.hpp"

namespace ck::profiler {
namespace {

CK_HOST_DEVICE double stepped(Step step, double first, double second) {
    const bool has_nan = std::isnan(first) || std::isnan(second);
    switch (step) {
        case Step::add: return first + second;
        case Step::subtract: return first - second;
        case Step::multiply: return first * second;
        case Step::divide: return first / second;
        case Step::maximum: return has_nan ? NAN : fmax(first, second);
        case Step::minimum: return has_nan ? NAN : fmin(first, second);
        case Step::power: return pow(first, second);
        case Step::exponential: return exp(first);
        case Step::logarithm: return log(first);
        case Step::magnitude: return fabs(first);
        case Step::activate: return activated(static_cast<Activation>(second), first);
        case Step::replace_nan: return std::isnan(first) ? second : first;
        case Step::mismatch: return first == second || (std::isnan(first) && std::isnan(second)) ? 0 : INFINITY;
        default: return first + copysign(0.5, first);
    }
}

struct Operand {
    TensorView view;
    double number;

    CK_HOST_DEVICE double operator[](std::int64_t index) const {
        return view.data == nullptr ? number : static_cast<const double*>(view.data)[view.offset(index)];
    }
};

struct StepElement {
    Step step;
    Operand first, second;
    double* to;

    CK_HOST_DEVICE void operator()(std::int64_t index) const { to[index] = stepped(step, first[index], second[index]); }
};

/// So that a long axis is still spread over many threads.
constexpr std::int64_t chunk = 256;

struct FoldChunk {
    Step step;
    const double* from;
    double* to;
    std::int64_t length, chunks, inner;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t outer = index / inner / chunks, first = index / inner % chunks * chunk;
        double total = step == Step::add ? 0 : step == Step::maximum ? -INFINITY : INFINITY;
        for (std::int64_t i = first; i < first + chunk && i < length; ++i)
            total = stepped(step, total, from[(outer * length + i) * inner + index % inner]);
        to[index] = total;
    }
};

struct CountElement {
    double* to;

    CK_HOST_DEVICE void operator()(std::int64_t index) const { to[index] = static_cast<double>(index); }
};

}  // namespace

Values Values::blank(Sizes lengths) {
    Values values(0);
    values.lengths_ = std::move(lengths);
    values.memory_ = std::make_shared<DeviceBuffer>(values.count() * sizeof(double));
    return values;
}

Values::Values(const TensorView& tensor, Sizes lengths) : Values(blank(std::move(lengths))) {
    widen_tensor(tensor, data());
}

Values Values::counting(Sizes lengths) {
    Values values = blank(std::move(lengths));
    for_each(values.count(), CountElement{values.data()});
    return values;
}

std::int64_t Values::count(std::size_t first_axis) const {
    std::int64_t product = 1;
    for (std::size_t axis = first_axis; axis < lengths_.size(); ++axis) product *= lengths_[axis];
    return product;
}

TensorView Values::view(const Sizes& lengths) const {
    TensorView view{.data = data(), .type = DataType::f64, .rank = static_cast<int>(lengths_.size()), .count = count()};
    for (int axis = 0; axis < view.rank; ++axis) {
        view.lengths[axis] = lengths[axis];
        view.strides[axis] = lengths_[axis] == 1 ? 0 : count(axis + 1);
    }
    return view;
}

Values Values::with(Step step, const Values& second) const {
    Sizes lengths = memory_ ? lengths_ : second.lengths_;
    for (std::size_t axis = 0; axis < second.lengths_.size(); ++axis) {
        if (lengths[axis] == 1) lengths[axis] = second.lengths_[axis];
    }
    Values result = blank(lengths);
    for_each(result.count(),
             StepElement{step, {view(lengths), number_}, {second.view(lengths), second.number_}, result.data()});
    return result;
}

Values Values::folded(Step step, const Sizes& axes) const {
    Values values = *this;
    for (const std::int64_t axis : axes) {
        for (std::int64_t length = lengths_[axis]; length != 1; length = values.lengths_[axis]) {
            Sizes shorter = values.lengths_;
            shorter[axis] = std::max<std::int64_t>((length + chunk - 1) / chunk, 1);
            const Values next = blank(shorter);
            for_each(next.count(),
                     FoldChunk{step, values.data(), next.data(), length, shorter[axis], next.count(axis + 1)});
            values = next;
        }
    }
    return values;
}

Values Values::flipped(int axis) const {
    TensorView backwards = view(lengths_);
    backwards.data = data() + (lengths_[axis] - 1) * backwards.strides[axis];
    backwards.strides[axis] *= -1;
    return {backwards, lengths_};
}

double* Values::copy_to(double* device_memory) const {
    widen_tensor(view(lengths_), device_memory);
    return device_memory + count();
}

void Values::copy_to(const TensorView& tensor) const { copy_tensor(view(lengths_), tensor); }

}  // namespace ck::profiler
