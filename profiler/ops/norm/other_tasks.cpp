// Softmax, reductions and elementwise operators.
#include "cli/flag_values.hpp"
#include "ops/norm/tasks.hpp"

namespace ck::profiler {
namespace {

std::string axes_flag(const Sizes& axes) { return axes.empty() ? " --axes none" : sizes_flag("axes", axes); }

/// --dtype, and the others where they differ.
std::string type_flags(const Signature& signature) {
    const DataType type = signature.a[0].type;
    const auto other = [&](const char* flag, DataType own) {
        return own == type ? "" : fmt::format(" --{} {}", flag, flag_value(own));
    };
    return fmt::format(" --dtype {}", flag_value(type)) + other("out-dtype", signature.out.type) +
           other("compute", signature.a_compute) + (signature.b.empty() ? "" : other("b-dtype", signature.b[0].type));
}

bool is_rotation(const Signature& signature) { return signature.a_functor.view().starts_with("rotate"); }

}  // namespace

SoftmaxTask::SoftmaxTask(const Signature& signature, const SoftmaxShape& shape, const Constants& constants)
    : RoleTask(make_softmax_problem(signature, shape), constants), given_(shape) {
    const SoftmaxShape& own = softmax_shape(problem());
    list_tensors([&](std::string_view role) {
        return Place{own.lengths, axes_of(own.lengths), role == "a" ? own.a : role == "b" ? own.b : own.out};
    });
}

std::string SoftmaxTask::line() const {
    const Signature& signature = problem().signature();
    return fmt::format("softmax --dir {}{}", signature.b.empty() ? "fwd" : "bwd",
                       signature.a_functor == "log" ? " --log" : "") +
           type_flags(signature) + sizes_flag("shape", given_.lengths) + axes_flag(given_.axes) +
           sizes_flag("a-strides", given_.a.strides) + sizes_flag("b-strides", given_.b.strides) +
           sizes_flag("out-strides", given_.out.strides) + common_flags();
}

RoleTask::Named SoftmaxTask::reference(const Named& inputs) const {
    const Sizes& axes = softmax_shape(problem()).axes;
    const bool is_log = problem().signature().a_functor == "log";
    const Values& a = inputs.at("a");
    if (inputs.contains("b")) {
        const Values& dy = inputs.at("b");
        const Values dx = is_log ? dy - a.with(Step::exponential) * dy.folded(Step::add, axes)
                                 : a * (dy - (a * dy).folded(Step::add, axes));
        return {{"out", dx * constants().alpha}};
    }
    const Values shifted = a - a.folded(Step::maximum, axes);
    const Values logarithms = shifted - shifted.with(Step::exponential).folded(Step::add, axes).with(Step::logarithm);
    const Values y = (is_log ? logarithms : logarithms.with(Step::exponential)) * constants().alpha;
    return {{"out", inputs.contains("out") ? y + inputs.at("out") * constants().beta : y}};
}

Tolerance SoftmaxTask::tolerance(Fill fill, std::size_t) const {
    const Signature& signature = problem().signature();
    const double bound = fill_bound(fill, DataType::f32),
                 length = count_along(given_.lengths, softmax_shape(problem()).axes);
    if (!signature.b.empty())
        return {unit() * bound * std::max(bound * bound, std::exp(bound)) * (8 + length / 4), 16 * unit()};
    return {signature.a_functor == "log" || constants().beta != 0 ? 64 * unit() * bound : 0, 64 * unit()};
}

ReduceTask::ReduceTask(const Signature& signature, const ReduceShape& shape, const Constants& constants)
    : RoleTask(make_reduce_problem(signature, shape), constants), given_(shape) {
    const ReduceShape& own = reduce_shape(problem());
    list_tensors([&](std::string_view role) {
        return role == "a" ? Place{own.lengths, axes_of(own.lengths), own.in}
                           : Place{own.lengths, axes_of(own.lengths, own.axes), own.out};
    });
}

std::string ReduceTask::line() const {
    const Signature& signature = problem().signature();
    return fmt::format("reduce --op {}", signature.a_functor.view()) + type_flags(signature) +
           sizes_flag("shape", given_.lengths) + axes_flag(given_.axes) + sizes_flag("a-strides", given_.in.strides) +
           sizes_flag("out-strides", given_.out.strides) +
           (!given_.indices                   ? ""
            : given_.indices == DataType::i32 ? " --indices"
                                              : " --wide-indices") +
           (given_.propagate_nan ? "" : " --skip-nan") + common_flags();
}

RoleTask::Named ReduceTask::reference(const Named& inputs) const {
    const ReduceShape& shape = reduce_shape(problem());
    const std::string_view op = problem().signature().a_functor.view();
    Values x = op == "amax" || op == "norm1" ? inputs.at("a").with(Step::magnitude) : inputs.at("a");
    Named results;
    Values result = 0;
    if (op == "min" || op == "max" || op == "amax") {
        if (!shape.propagate_nan) x = x.with(Step::replace_nan, op == "min" ? INFINITY : -INFINITY);
        result = x.folded(op == "min" ? Step::minimum : Step::maximum, shape.axes);
        if (shape.indices) {
            const Values places =
                Values::counting(only_along(shape.lengths, shape.axes)) + x.with(Step::mismatch, result);
            results.emplace("indices", places.folded(Step::minimum, shape.axes));
        }
    } else if (op == "norm2") {
        result = (x * x).folded(Step::add, shape.axes).with(Step::power, 0.5);
    } else {
        result = x.folded(Step::add, shape.axes) / (op == "mean" ? count_along(shape.lengths, shape.axes) : 1);
    }
    result = result * constants().alpha;
    results.emplace("out", inputs.contains("out") ? result + inputs.at("out") * constants().beta : result);
    return results;
}

Tolerance ReduceTask::tolerance(Fill fill, std::size_t output) const {
    const Signature& signature = problem().signature();
    const std::string_view op = signature.a_functor.view();
    const double bound = fill_bound(fill, signature.a[0].type),
                 length = count_along(given_.lengths, reduce_shape(problem()).axes);
    const bool is_scaled = constants().alpha != 1 || constants().beta != 0;
    const double scaling = is_scaled ? 4 * 0x1p-23 * bound : 0;
    if (output == 1) return {};
    if (op == "min" || op == "max" || op == "amax") return {scaling};
    if (signature.a[0].type == DataType::i8) return {.relative = op == "norm2" ? 0x1p-50 : 0};
    return {scaling + unit() * bound * (op == "sum" ? 4 + length / 4 : 4), 64 * unit()};
}

ElementwiseTask::ElementwiseTask(const Signature& signature, const ElementwiseShape& shape, const Constants& constants)
    : RoleTask(make_elementwise_problem(signature, shape), constants), given_(shape) {
    const ElementwiseShape& own = elementwise_shape(problem());
    list_tensors([&](std::string_view role) {
        Place place{own.lengths, axes_of(own.lengths),
                    role == "a"    ? own.a
                    : role == "b"  ? own.b
                    : role == "d0" ? own.d0
                                   : own.out};
        if (is_rotation(signature) && (role == "b" || role == "d0")) place.lengths.back() /= 2;
        return place;
    });
}

std::string ElementwiseTask::line() const {
    const Signature& signature = problem().signature();
    return fmt::format("elementwise --op {}", signature.a_functor.view()) + type_flags(signature) +
           sizes_flag("shape", given_.lengths) + sizes_flag("a-strides", given_.a.strides) +
           sizes_flag("b-strides", given_.b.strides) + sizes_flag("d0-strides", given_.d0.strides) +
           sizes_flag("out-strides", given_.out.strides) + common_flags();
}

RoleTask::Named ElementwiseTask::reference(const Named& inputs) const {
    const std::string_view op = problem().signature().a_functor.view();
    const Values& a = inputs.at("a");
    if (op == "copy") return {{"out", activated_and_scaled(a)}};
    const Values& b = inputs.at("b");
    if (op == "gated") return {{"out", activated_and_scaled(a) * b}};
    if (op == "multiply_add") return {{"out", activated_and_scaled(a * b + inputs.at("d0"))}};
    if (!is_rotation(problem().signature())) {
        const std::map<std::string_view, Step> steps{{"add", Step::add},           {"subtract", Step::subtract},
                                                     {"multiply", Step::multiply}, {"divide", Step::divide},
                                                     {"maximum", Step::maximum},   {"minimum", Step::minimum}};
        return {{"out", activated_and_scaled(a.with(steps.at(op), b))}};
    }
    const Sizes& lengths = given_.lengths;
    const int pair_axis = op == "rotate_halves" ? 1 : 2;
    const auto rows = static_cast<std::int64_t>(count_along(lengths, axes_of(lengths, {std::ssize(lengths) - 1})));
    Sizes of_angles{rows, lengths.back() / 2};
    of_angles.insert(of_angles.begin() + pair_axis, 1);
    Sizes of_pairs = of_angles;
    of_pairs[pair_axis] = 2;
    const Values x = a.reshaped(of_pairs), signs = Values::counting(only_along(of_pairs, {pair_axis})) * 2 - 1;
    return {{"out", (x * b.reshaped(of_angles) + signs * x.flipped(pair_axis) * inputs.at("d0").reshaped(of_angles)) *
                        constants().alpha}};
}

Tolerance ElementwiseTask::tolerance(Fill fill, std::size_t) const {
    const double bound = fill_bound(fill, DataType::f32);
    return {16 * unit() * bound * bound, 16 * unit()};
}

}  // namespace ck::profiler
