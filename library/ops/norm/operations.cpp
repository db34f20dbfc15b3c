#include "ops/norm/operations.hpp"

#include "core/fusions.hpp"
#include "core/strided_tensor.hpp"
#include "core/words.hpp"

namespace ck::detail::norm {
namespace {

struct NamedFunction {
    std::string_view name;
    Function function;
    int inputs;
};

constexpr NamedFunction functions[] = {{"copy", Function::copy, 1},
                                       {"add", Function::add, 2},
                                       {"subtract", Function::subtract, 2},
                                       {"multiply", Function::multiply, 2},
                                       {"divide", Function::divide, 2},
                                       {"maximum", Function::maximum, 2},
                                       {"minimum", Function::minimum, 2},
                                       {"gated", Function::gated, 2},
                                       {"multiply_add", Function::multiply_add, 3},
                                       {"rotate_halves", Function::rotate, 3},
                                       {"rotate_pairs", Function::rotate, 3}};

const NamedFunction& function_named(const FunctorName& name) {
    const auto* const found = std::ranges::find(functions, name.view(), &NamedFunction::name);
    if (found != std::end(functions)) return *found;
    std::string known;
    for (const NamedFunction& function : functions) known += text(" ", function.name);
    reject("unknown function '", name.view(), "'; use one of:", known);
}

/// The signature of an instance has the name of its constants in that place.
std::uint8_t activation_of(const Signature& signature, bool takes_one) {
    const FunctorName& name = signature.epilogue;
    if (name == FunctorName{} || name == Constants::name) return 0;
    if (!takes_one) reject("this ", to_string(signature.op), " takes no activation, but has '", name.view(), "'");
    const Fusion fusion = fusion_named(name).value_or(Fusion{});
    if (fusion.activation == 0 || !fusion.tensors.empty())
        reject("unknown activation '", name.view(), "'; use one of: ", detail::join(activation_names(), ' '));
    return static_cast<std::uint8_t>(fusion.activation);
}

/// True for `other`, and false for the default.
bool is_variant(const Signature& signature, std::string_view other) {
    if (signature.a_functor != FunctorName{} && signature.a_functor != other)
        reject("a_functor is '", signature.a_functor.view(), "' but must be ", other, " or left out");
    return signature.a_functor == other;
}

void read_reduction(const Signature& signature, Operation& operation) {
    const std::string_view name = signature.a_functor.view();
    const bool is_extreme = name == "min" || name == "max" || name == "amax";
    if (!is_extreme && name != "sum" && name != "mean" && name != "norm1" && name != "norm2")
        reject("unknown reduction '", name, "'; use one of: sum mean norm1 norm2 min max amax");
    operation.kind = is_extreme ? Kind::extreme : Kind::sum;
    operation.context.takes_magnitudes = name == "norm1" || name == "amax";
    operation.context.takes_squares = name == "norm2";
    operation.context.averages = name == "mean";
    operation.context.negates = name == "min";
}

void require_types(const Signature& signature, const Operation& operation) {
    const DataType x = signature.a[0].type, out = signature.out.type;
    const bool is_elementwise = signature.op == Operator::elementwise;
    const std::size_t others = is_elementwise ? operation.inputs - 1 : is_gradient(operation.kind) ? 1 : 0;
    if (signature.a.size() != 1 || signature.b.size() != std::min<std::size_t>(others, 1) ||
        signature.ds.size() != others / 2)
        reject(to_string(signature), " must have ", others + 1, " inputs");
    const bool is_quantised =
        signature.op == Operator::norm_fwd && x != DataType::f64 && (out == DataType::i8 || out == DataType::f8);
    const bool is_wider_integer = x == DataType::i8 && out == DataType::i32;
    if (!is_quantised && !is_wider_integer) require_own_or_wide(out, x, "the output");
    if (operation.kind == Kind::softmax && out != x) reject("the output of a softmax must have the type of its input");
    for (const Operand b : signature.b) require_own_or_wide(b.type, x, "b");
    for (const Operand d : signature.ds) require_own_or_wide(d.type, x, "d0");
}

}  // namespace

Operation operation_of(const Signature& signature) {
    Operation operation;
    if (signature.op == Operator::norm_fwd || signature.op == Operator::norm_bwd) {
        operation.kind = signature.op == Operator::norm_fwd ? Kind::normalise : Kind::norm_gradient;
        operation.context.is_centred = !is_variant(signature, "rms");
    } else if (signature.op == Operator::softmax_fwd || signature.op == Operator::softmax_bwd) {
        operation.kind = signature.op == Operator::softmax_fwd ? Kind::softmax : Kind::softmax_gradient;
        operation.context.is_log = is_variant(signature, "log");
    } else if (signature.op == Operator::reduce) {
        read_reduction(signature, operation);
    } else {
        operation.function = function_named(signature.a_functor).function;
        operation.inputs = inputs_of(signature.a_functor);
    }
    operation.context.activation =
        activation_of(signature, operation.kind == Kind::normalise && operation.function != Function::rotate);
    require_types(signature, operation);
    return operation;
}

int inputs_of(const FunctorName& function) { return function_named(function).inputs; }

void require_own_or_wide(DataType type, DataType x, const char* name) {
    const bool is_narrow = x == DataType::f16 || x == DataType::bf16;
    if (type == x || (is_narrow && type == DataType::f32)) return;
    reject(name, " is ", to_string(type), " but must be ", to_string(x), is_narrow ? " or f32" : "");
}

void require_rank(const Sizes& lengths) {
    if (lengths.size() > max_norm_rank) reject("the rank is ", lengths.size(), " but must be at most ", max_norm_rank);
}

void settle_axes(Sizes& axes, const Sizes& lengths, const char* name) {
    const std::string given = detail::join(axes);
    const std::int64_t rank = std::ssize(lengths);
    for (std::int64_t& axis : axes) {
        if (axis < -rank || axis >= rank)
            reject("the ", name, " are ", given, ", but a tensor of rank ", rank, " has no axis ", axis);
        axis += axis < 0 ? rank : 0;
    }
    std::ranges::sort(axes);
    if (const auto twice = std::ranges::adjacent_find(axes); twice != axes.end())
        reject("the ", name, " are ", given, ", which name axis ", *twice, " twice");
}

std::vector<RowAxis> simplified(std::vector<RowAxis> axes, int leader) {
    std::erase_if(axes, [](const RowAxis& axis) { return axis.length == 1; });
    // A stride of 0 comes last.
    std::ranges::stable_sort(axes, {}, [&](const RowAxis& axis) { return std::uint64_t(axis.step.of[leader]) - 1; });
    std::vector<RowAxis> merged;
    for (const RowAxis& axis : axes) {
        bool continues = !merged.empty() && merged.back().is_reduced == axis.is_reduced && merged.back().length > 0 &&
                         axis.length > 0;
        for (int i = 0; i < strided_count && continues; ++i)
            continues = axis.step.of[i] == merged.back().step.of[i] * merged.back().length;
        if (continues) {
            merged.back().length = multiply_add(merged.back().length, axis.length, 0, "the problem");
        } else {
            merged.push_back(axis);
        }
    }
    return merged;
}

}  // namespace ck::detail::norm
