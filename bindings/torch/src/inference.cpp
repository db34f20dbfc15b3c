// torch.ops.ck for inference engines: quantised and gated linear layers, layers of experts, and their norm.
#include "own_operator.hpp"

namespace ck::pytorch::inference {
namespace {

DataType type_of(at::ScalarType type) {
    if (type == at::kFloat8_e4m3fn) return DataType::f8_ocp;
    if (type == at::kChar) return DataType::i8;
    TORCH_CHECK_VALUE(type == at::kHalf || type == at::kBFloat16 || type == at::kFloat, "these operators take no ",
                      type);
    return View{.type = type}.data_type();
}

DataType weight_type_of(const c10::IValue& name) {
    const DataType type = parse_data_type(name.toStringView());
    return type == DataType::f8 ? DataType::f8_ocp : type;
}

FunctorName gate_of(const c10::IValue& name) {
    return name.toStringView() == "none" ? FunctorName{} : name.toStringView();
}

/// All axes but the last are its rows.
struct Rows {
    View view;
    std::int64_t count, length;

    Rows(Call& call, std::size_t index) : view(call.tensor(index)) {
        TORCH_CHECK_VALUE(view.rank() > 0, "the input has no axis");
        length = view.size(-1);
        count = c10::multiply_integers(view.sizes) / length;
        if (view.rank() != 2 || view.stride(1) != 1) view = call.packed(view);
    }

    TensorStorage storage() const { return {{view.rank() == 2 ? view.stride(0) : length, 1}, view.alignment}; }
    Sizes with_length(std::int64_t other) const {
        Sizes sizes = view.sizes;
        sizes.back() = other;
        return sizes;
    }
};

Slot add_result(Call& call, const Sizes& sizes, at::ScalarType type) {
    return call.recipe.results.emplace_back(call.make(sizes, packed_strides(sizes), type).slot);
}

Sizes for_experts(std::int64_t experts, Sizes sizes) {
    if (experts > 0) sizes.insert(sizes.begin(), experts);
    return sizes;
}

void plan_add_rms_norm(Call& call) {
    const View x = dense(call, call.tensor(0), call.tensor(0).type);
    TORCH_CHECK_VALUE(x.rank() > 0, "the input has no axis");
    NormShape shape = layer_norm_shape({c10::multiply_integers(x.sizes) / x.size(-1), x.size(-1)});
    shape.weight = type_of(x.type);
    shape.residual.emplace();
    shape.has_sum = true;
    call.recipe.steps.push_back({.problem = make_norm_problem(norm_signature(NormKind::rms, type_of(x.type)), shape),
                                 .a = x.slot,
                                 .out = add_result(call, x.sizes, x.type),
                                 .epilogue = Constants{.epsilon = static_cast<float>(call[3].toDouble())},
                                 .others = {{"residual", checked(call, 1, "residual", x.sizes, x.type), false},
                                            {"weight", checked(call, 2, "weight", {x.size(-1)}, x.type), false},
                                            {"sum", add_result(call, x.sizes, x.type), true}}});
}

std::int64_t parts_of(std::int64_t length, std::int64_t part) { return (length + part - 1) / part; }

/// What pack_weights returns for the tensor of that role.
Sizes packed_sizes(const Problem& problem, std::string_view role, std::int64_t experts) {
    const auto bytes =
        static_cast<std::int64_t>(std::ranges::find(problem.data().tensors, role, &TensorInfo::role)->bytes);
    return for_experts(experts, {bytes / std::max<std::int64_t>(experts, 1)});
}

/// The three linear operators start with input and weight, and have bias, gate and ends from argument `options` on.
Step& plan_linear(Call& call, std::size_t options, DataType weights, at::ScalarType out, LinearShape shape) {
    const Rows x(call, 0);
    const FunctorName gate = gate_of(call[options + 1]);
    const View ends = call.tensor(options + 2);
    shape.m = x.count;
    shape.k = x.length;
    shape.experts = ends.exists() ? c10::multiply_integers(ends.sizes) : 0;
    shape.has_bias = call.tensor(options).exists();
    shape.a = x.storage();
    const DataType type = type_of(x.view.type);
    Step step{.problem = make_linear_problem(linear_signature(type, weights, type_of(out), gate), shape),
              .a = x.view.slot,
              .out = Slot::none};
    step.b = weights == type
                 ? checked(call, 1, "weight", for_experts(shape.experts, {shape.n, shape.k}), x.view.type)
                 : checked(call, 1, "the packed weight", packed_sizes(step.problem, "b", shape.experts), at::kByte);
    if (shape.has_bias)
        step.others.push_back(
            {"bias", checked(call, options, "bias", for_experts(shape.experts, {shape.n}), out), false});
    if (ends.exists())
        step.others.push_back({"ends", converted(call, options + 2, "ends", {shape.experts}, at::kInt), false});
    step.out = add_result(call, x.with_length(gate == FunctorName{} ? shape.n : shape.n / 2), out);
    return call.recipe.steps.emplace_back(std::move(step));
}

std::int64_t rows_of_weight(const Call& call) {
    TORCH_CHECK_VALUE(call.tensor(1).rank() >= 2, "weight has fewer than two axes");
    return call.tensor(1).size(-2);
}

void plan_gated_linear(Call& call) {
    plan_linear(call, 2, type_of(call.tensor(0).type), call.tensor(0).type, {.n = rows_of_weight(call)});
}

void plan_quantised_linear(Call& call) {
    plan_linear(call, 2, weight_type_of(call[5]), call.tensor(0).type,
                {.n = call[6].toInt(), .group_size = call[7].toInt(), .is_reordered = call[8].toBool()});
}

void plan_block_scaled_linear(Call& call) {
    const View x = call.tensor(0);
    TORCH_CHECK_VALUE(x.type == at::kFloat8_e4m3fn && x.rank() > 0, "the input is ", x.type,
                      " but must be a matrix of Float8_e4m3fn");
    Sizes sizes = x.sizes;
    const std::int64_t blocks = sizes.back() = parts_of(x.size(-1), 128);
    require_sizes(call.tensor(2), "input_scales", sizes, at::kFloat);
    const View scales = x.rank() == 2 ? call.tensor(2) : call.packed(call.tensor(2));
    Step& step = plan_linear(
        call, 5, DataType::f8_ocp, call[4].toScalarType(),
        {.n = rows_of_weight(call), .a_scales = {x.rank() == 2 ? scales.strides : Sizes{}, scales.alignment}});
    const LinearShape& shape = linear_shape(step.problem);
    step.others.push_back({"a_scales", scales.slot, false});
    step.others.push_back(
        {"b_scales",
         checked(call, 3, "weight_scales", for_experts(shape.experts, {parts_of(shape.n, 128), blocks}), at::kFloat),
         false});
}

void plan_scaled_linear(Call& call) {
    const Rows x(call, 0);
    const std::int64_t n = rows_of_weight(call);
    const at::ScalarType out = call[4].toScalarType();
    const Signature signature = gemm_signature({type_of(x.view.type), Layout::row}, {type_of(x.view.type), Layout::col},
                                               {type_of(out), Layout::row}, "multiply_multiply",
                                               {{DataType::f32, Layout::row}, {DataType::f32, Layout::col}});
    GemmShape shape{
        .m = x.count, .n = n, .k = x.length, .a = {.ld = x.storage().strides[0], .alignment = x.view.alignment}};
    shape.ds = {MatrixStorage{.ld = 0}, MatrixStorage{.ld = 0}};
    call.recipe.steps.push_back({.problem = make_problem(signature, shape),
                                 .a = x.view.slot,
                                 .b = checked(call, 1, "weight", {n, x.length}, x.view.type),
                                 .out = add_result(call, x.with_length(n), out),
                                 .ds = {checked(call, 3, "weight_scales", {n, 1}, at::kFloat),
                                        checked(call, 2, "input_scales", x.with_length(1), at::kFloat)}});
}

/// A matrix's scales of one block are neighbours, which suits the kernels that read them.
void plan_quantise(Call& call) {
    const Rows x(call, 0);
    const std::int64_t group_size = call[2].toInt(), groups = group_size > 0 ? parts_of(x.length, group_size) : 1;
    const Sizes strides = x.view.rank() == 2 ? Sizes{1, x.count} : Sizes{groups, 1}, sizes = x.with_length(groups);
    Step step{.problem = make_quantise_problem(
                  quantise_signature(type_of(x.view.type), type_of(call[1].toScalarType())),
                  {.m = x.count, .k = x.length, .group_size = group_size, .a = x.storage(), .scales = {strides}}),
              .a = x.view.slot,
              .out = add_result(call, x.view.sizes, call[1].toScalarType())};
    const Slot scales = call.recipe.results.emplace_back(
        call.make(sizes, x.view.rank() == 2 ? strides : packed_strides(sizes), at::kFloat).slot);
    step.others.push_back({"scales", scales, true});
    call.recipe.steps.push_back(std::move(step));
}

/// The sizes follow from those of the scales, and in_features.
Problem pack_problem_of(c10::IntArrayRef scales, at::ScalarType scale_type, Given given) {
    TORCH_CHECK_VALUE(scales.size() == 2 || scales.size() == 3, "the scales have ", scales.size(),
                      " axes but must have 2, or 3 for experts");
    const std::string_view format = given[4].toStringView();
    const bool rows_lead = format == "plain" || format == "compressed_tensors";
    const std::int64_t n = scales.end()[rows_lead ? -2 : -1], groups = scales.end()[rows_lead ? -1 : -2],
                       k = given[6].toInt();
    TORCH_CHECK_VALUE(groups > 0 && k % groups == 0, "the scales have ", groups,
                      " groups, which do not divide in_features = ", k);
    return make_pack_problem(
        pack_signature(format, weight_type_of(given[5]), type_of(scale_type), type_of(given[7].toScalarType())),
        {.n = n,
         .k = k,
         .experts = scales.size() == 3 ? scales[0] : 0,
         .group_size = groups == 1 ? 0 : k / groups,
         .has_zero_points = !given[2].isNone(),
         .is_reordered = !given[3].isNone() && groups > 1,
         .is_gated = given[8].toBool()});
}

void plan_pack_weights(Call& call) {
    const View scales = call.tensor(1);
    Step step{.problem = pack_problem_of(scales.sizes, scales.type, Given(&call[0], call.size())),
              .a = Slot::none,
              .out = Slot::none};
    const PackShape& shape = pack_shape(step.problem);
    const DataType type = step.problem.signature().a[0].type;
    const std::string_view format = call[4].toStringView();
    const bool is_plain = format == "plain", rows_lead = format == "compressed_tensors";
    const std::int64_t per_word = 32 / bits_of(type), n = shape.n, k = shape.k,
                       groups = shape.group_size > 0 ? k / shape.group_size : 1;
    const Sizes codes = is_plain          ? Sizes{n, parts_of(k, per_word / 4)}
                        : rows_lead       ? Sizes{n, parts_of(k, per_word)}
                        : format == "awq" ? Sizes{k, parts_of(n, per_word)}
                                          : Sizes{parts_of(k, per_word), n};
    const at::ScalarType plain_type = type == DataType::i4   ? at::kByte
                                      : type == DataType::i8 ? at::kChar
                                                             : at::kFloat8_e4m3fn;
    step.a = checked(call, 0, "codes", for_experts(shape.experts, codes), is_plain ? plain_type : at::kInt);
    step.b = dense(call, scales, scales.type).slot;
    const Sizes zero_points = is_plain    ? Sizes{n, groups}
                              : rows_lead ? Sizes{parts_of(n, per_word), groups}
                                          : Sizes{groups, parts_of(n, per_word)};
    if (shape.has_zero_points)
        step.others.push_back(
            {"zero_points",
             checked(call, 2, "zero_points", for_experts(shape.experts, zero_points), is_plain ? at::kChar : at::kInt),
             false});
    if (shape.is_reordered) step.others.push_back({"groups", converted(call, 3, "groups", {k}, at::kInt), false});
    step.out = add_result(call, packed_sizes(step.problem, "out", shape.experts), at::kByte);
    call.recipe.steps.push_back(std::move(step));
}

void plan_moe(Call& call) {
    const Rows x(call, 0);
    const View down = call.tensor(4);
    const bool is_packed = !call[8].isNone(), has_scales = !is_packed && down.type == at::kFloat8_e4m3fn;
    TORCH_CHECK_VALUE(down.rank() == (is_packed ? 2 : 3) && call.tensor(1).rank() > 0,
                      "down must be [experts, hidden, inner] or packed, and ids [tokens, topk]");
    TORCH_CHECK_VALUE(has_scales || (call[6].isNone() && call[7].isNone()),
                      "only Float8_e4m3fn weights take block scales");
    const DataType type = type_of(x.view.type), weights = is_packed    ? weight_type_of(call[8])
                                                          : has_scales ? DataType::f8_ocp
                                                                       : type;
    const MoeShape shape{.tokens = x.count,
                         .experts = down.size(0),
                         .topk = call.tensor(1).size(-1),
                         .hidden = x.length,
                         .inner = is_packed ? call[9].toInt() : down.size(2),
                         .group_size = call[10].toInt(),
                         .a = x.storage()};
    Step step{
        .problem = make_moe_problem(moe_signature(type, weights, has_scales ? weights : type, gate_of(call[5])), shape),
        .a = x.view.slot,
        .out = add_result(call, x.view.sizes, x.view.type)};
    step.others = {{"ids", converted(call, 1, "ids", x.with_length(shape.topk), at::kInt), false},
                   {"factors", converted(call, 2, "factors", x.with_length(shape.topk), at::kFloat), false}};
    const auto add_weights = [&](std::size_t index, const char* role, const char* scales_role, std::int64_t n,
                                 std::int64_t k) {
        const Sizes sizes = is_packed ? packed_sizes(step.problem, role, shape.experts) : Sizes{shape.experts, n, k};
        step.others.push_back({role,
                               checked(call, index, role, sizes,
                                       is_packed    ? at::kByte
                                       : has_scales ? down.type
                                                    : x.view.type),
                               false});
        if (has_scales)
            step.others.push_back(
                {scales_role,
                 checked(call, index + 3, scales_role, {shape.experts, parts_of(n, 128), parts_of(k, 128)}, at::kFloat),
                 false});
    };
    add_weights(3, "up", "up_scales", 2 * shape.inner, shape.hidden);
    add_weights(4, "down", "down_scales", shape.hidden, shape.inner);
    call.recipe.steps.push_back(std::move(step));
}

torch::jit::Stack empty_results(std::string_view name, Given given) {
    const at::Tensor& x = given[0].toTensor();
    TORCH_CHECK_VALUE(x.dim() > 0, "the input has no axis");
    const auto like_input = [&](const c10::SymInt& length, at::ScalarType type) {
        std::vector<c10::SymInt> sizes = x.sym_sizes().vec();
        sizes.back() = length;
        return x.new_empty_symint(sizes, x.options().dtype(type));
    };
    if (name == "moe") return {like_input(x.sym_size(-1), x.scalar_type())};
    if (name == "add_rms_norm")
        return {like_input(x.sym_size(-1), x.scalar_type()), like_input(x.sym_size(-1), x.scalar_type())};
    if (name == "quantise") {
        const std::int64_t size = given[2].toInt();
        const at::Tensor scales =
            like_input(size > 0 ? (x.sym_size(-1) + size - 1) / size : c10::SymInt(1), at::kFloat);
        return {like_input(x.sym_size(-1), given[1].toScalarType()),
                x.dim() == 2 ? scales.new_empty_symint(scales.t().sym_sizes()).t() : scales};
    }
    const at::Tensor& weight = given[1].toTensor();
    if (name == "pack_weights") {
        Sizes sizes;
        for (const c10::SymInt& size : weight.sym_sizes()) sizes.push_back(size.guard_int(__FILE__, __LINE__));
        const Problem problem = pack_problem_of(sizes, weight.scalar_type(), given);
        return {x.new_empty(packed_sizes(problem, "out", pack_shape(problem).experts), x.options().dtype(at::kByte))};
    }
    if (name == "scaled_linear") return {like_input(weight.sym_size(-2), given[4].toScalarType())};
    const c10::SymInt n = name == "quantised_linear" ? c10::SymInt(given[6].toInt()) : weight.sym_size(-2);
    const bool has_scales = name == "block_scaled_linear";
    return {like_input(given[has_scales ? 6 : 3].toStringView() == "none" ? n : n / 2,
                       has_scales ? given[4].toScalarType() : x.scalar_type())};
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(ck, library) {
    define<plan_pack_weights, empty_results>(
        library, "pack_weights",
        "(Tensor codes, Tensor scales, Tensor? zero_points=None, Tensor? groups=None, *, str format, str weights, "
        "int in_features, ScalarType dtype, bool gated=False) -> Tensor");
    define<plan_quantised_linear, empty_results>(
        library, "quantised_linear",
        "(Tensor input, Tensor weight, Tensor? bias=None, str gate=\"none\", Tensor? ends=None, *, str weights, "
        "int out_features, int group_size, bool reordered=False) -> Tensor");
    define<plan_gated_linear, empty_results>(
        library, "gated_linear",
        "(Tensor input, Tensor weight, Tensor? bias=None, str gate=\"silu\", Tensor? ends=None) -> Tensor");
    define<plan_block_scaled_linear, empty_results>(
        library, "block_scaled_linear",
        "(Tensor input, Tensor weight, Tensor input_scales, Tensor weight_scales, ScalarType dtype, Tensor? bias=None, "
        "str gate=\"none\", Tensor? ends=None) -> Tensor");
    define<plan_scaled_linear, empty_results>(
        library, "scaled_linear",
        "(Tensor input, Tensor weight, Tensor input_scales, Tensor weight_scales, ScalarType dtype) -> Tensor");
    define<plan_quantise, empty_results>(library, "quantise",
                                         "(Tensor input, ScalarType dtype, int group_size=0) -> (Tensor, Tensor)");
    define<plan_add_rms_norm, empty_results>(
        library, "add_rms_norm", "(Tensor input, Tensor residual, Tensor weight, float eps=1e-05) -> (Tensor, Tensor)");
    define<plan_moe, empty_results>(
        library, "moe",
        "(Tensor input, Tensor ids, Tensor factors, Tensor up, Tensor down, str gate=\"silu\", Tensor? up_scales=None, "
        "Tensor? down_scales=None, *, str? weights=None, int inner=0, int group_size=0) -> Tensor");
}

}  // namespace ck::pytorch::inference
