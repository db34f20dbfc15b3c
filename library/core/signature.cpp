// Signatures and their parts as text.
#include "ck/instances/signature.hpp"

#include <optional>
#include <set>
#include <span>
#include <utility>

#include "core/fusions.hpp"
#include "core/operator_info.hpp"
#include "core/words.hpp"

namespace ck {
namespace {

using detail::reject;

template <class Value>
struct Spelling {
    std::string_view name;
    Value value;
};

// A value is printed by its first spelling.
constexpr Spelling<DataType> type_names[] = {
    {"f16", DataType::f16},
    {"bf16", DataType::bf16},
    {"f32", DataType::f32},
    {"tf32", DataType::tf32},
    {"f64", DataType::f64},
    {"i8", DataType::i8},
    {"i32", DataType::i32},
    {"f8_ocp", DataType::f8_ocp},
    {"bf8_ocp", DataType::bf8_ocp},
    {"f8_fnuz", DataType::f8_fnuz},
    {"bf8_fnuz", DataType::bf8_fnuz},
    {"f8", DataType::f8},
    {"bf8", DataType::bf8},
    {"u8", DataType::u8},
    {"i4", DataType::i4},
    {"u4", DataType::u4},
    {"i64", DataType::i64},
};
constexpr Spelling<DataType> type_aliases[] = {
    {"fp16", DataType::f16},      {"float16", DataType::f16}, {"half", DataType::f16},    {"bfp16", DataType::bf16},
    {"bfloat16", DataType::bf16}, {"fp32", DataType::f32},    {"float32", DataType::f32}, {"float", DataType::f32},
    {"fp64", DataType::f64},      {"float64", DataType::f64}, {"double", DataType::f64},  {"int8", DataType::i8},
    {"int32", DataType::i32},     {"fp8", DataType::f8},      {"e4m3", DataType::f8},     {"e5m2", DataType::bf8},
    {"uint8", DataType::u8},      {"int4", DataType::i4},     {"uint4", DataType::u4},
};
constexpr Spelling<Layout> layout_names[] = {{"row", Layout::row}, {"col", Layout::col}, {"strided", Layout::strided}};

template <class Value, std::size_t Count>
std::string_view name_of(Value value, const Spelling<Value> (&spellings)[Count]) {
    const auto found = std::ranges::find(spellings, value, &Spelling<Value>::value);
    return found == std::end(spellings) ? "invalid" : found->name;
}

template <class Value, std::size_t Count>
Value value_of(std::string_view name, std::string_view kind, const Spelling<Value> (&spellings)[Count]) {
    const auto found = std::ranges::find(spellings, detail::lower_case(std::string(name)), &Spelling<Value>::name);
    if (found != std::end(spellings)) return found->value;
    std::string known;
    for (const auto& spelling : spellings) known += detail::text(" ", spelling.name);
    reject("unknown ", kind, " '", name, "'; use one of:", known);
}

std::string operand_field(std::string_view key, Operand operand) {
    return detail::text(":", key, "=", to_string(operand.type), ".", to_string(operand.layout));
}

Operand parse_operand(std::string_view value) {
    const std::vector<std::string_view> parts = detail::split(value, '.');
    if (parts.size() != 2) reject("operand '", value, "' must be a type and a layout, such as f16.row");
    const DataType type = parse_data_type(parts[0]);
    if (type == DataType::tf32) reject("tf32 is a compute type; write f32 and add a_compute=tf32 and b_compute=tf32");
    return {type, value_of(parts[1], "layout", layout_names)};
}

Operator parse_operator(std::string_view name) {
    std::string known;
    for (const detail::OperatorInfo& info : detail::operator_infos()) {
        if (detail::lower_case(std::string(name)) == info.name) return info.op;
        known += detail::text(" ", info.name);
    }
    reject("unknown operator '", name, "'; use one of:", known);
}

int parse_rank(std::string_view value) {
    if (value.size() != 1 || value[0] < '0' || value[0] > '9') reject("rank '", value, "' must be one digit");
    return value[0] - '0';
}

}  // namespace

std::string_view to_string(DataType type) { return name_of(type, type_names); }
std::string_view to_string(Layout layout) { return name_of(layout, layout_names); }

DataType parse_data_type(std::string_view name) {
    const auto alias =
        std::ranges::find(type_aliases, detail::lower_case(std::string(name)), &Spelling<DataType>::name);
    return alias != std::end(type_aliases) ? alias->value : value_of(name, "type", type_names);
}

std::string to_string(const Signature& signature) {
    std::string result(to_string(signature.op));
    const auto add = [&](std::string_view key, const auto& value) { result += detail::text(":", key, "=", value); };
    if (signature.spatial_rank != 0) add("rank", signature.spatial_rank);
    for (const Operand a : signature.a) result += operand_field("a", a);
    for (const Operand b : signature.b) result += operand_field("b", b);
    for (const Operand d : signature.ds) result += operand_field("d", d);
    result += operand_field("out", signature.out);
    if (signature.a_compute != signature.a[0].type) add("a_compute", to_string(signature.a_compute));
    if (signature.b_compute != signature.b[0].type) add("b_compute", to_string(signature.b_compute));
    if (signature.a_functor != FunctorName{}) add("a_functor", signature.a_functor.view());
    if (signature.b_functor != FunctorName{}) add("b_functor", signature.b_functor.view());
    if (signature.epilogue != FunctorName{}) add("epilogue", signature.epilogue.view());
    return result;
}

Signature parse_signature(std::string_view text) {
    const std::vector<std::string_view> fields = detail::split(text, ':');
    if (fields.empty()) reject("the signature is empty");
    Signature signature;
    signature.op = parse_operator(fields[0]);
    std::set<std::string> seen;
    for (const std::string_view field : std::span(fields).subspan(1)) {
        const std::vector<std::string_view> parts = detail::split(field, '=');
        if (parts.size() != 2) reject("signature field '", field, "' must have the form key=value");
        const std::string key = detail::lower_case(std::string(parts[0]));
        const std::string_view value = parts[1];
        const bool repeatable = key == "a" || key == "b" || key == "d";
        if (!seen.insert(key).second && !repeatable) reject("signature field '", key, "' is given twice");

        // clang-format off
        if (key == "a") signature.a.push_back(parse_operand(value));
        else if (key == "b") signature.b.push_back(parse_operand(value));
        else if (key == "d") signature.ds.push_back(parse_operand(value));
        else if (key == "out") signature.out = parse_operand(value);
        else if (key == "rank") signature.spatial_rank = parse_rank(value);
        else if (key == "a_compute") signature.a_compute = parse_data_type(value);
        else if (key == "b_compute") signature.b_compute = parse_data_type(value);
        else if (key == "a_functor") signature.a_functor = value;
        else if (key == "b_functor") signature.b_functor = value;
        else if (key == "epilogue") signature.epilogue = value;
        else reject("unknown signature field '", key, "'");
        // clang-format on
    }
    for (const std::string required : {"a", "b", "out"}) {
        if (required == "b" && !detail::info_of(signature.op).needs_b) continue;
        if (!seen.contains(required)) reject("signature '", text, "' lacks the field '", required, "'");
    }
    if (!seen.contains("a_compute")) signature.a_compute = signature.a[0].type;
    if (!seen.contains("b_compute")) signature.b_compute = signature.b[0].type;
    const std::string fusion = detail::lower_case(std::string(signature.epilogue.view()));
    const bool is_fusion = fusion.find('+') != std::string::npos || detail::fusion_named(std::string_view(fusion));
    if (!is_fusion || detail::info_of(signature.op).layout_of_d == nullptr) return signature;
    const auto ds = std::exchange(signature.ds, {});
    signature.epilogue = {};
    signature = with_fusion(signature, fusion);
    if (!ds.empty()) signature.ds = ds;
    return signature;
}

}  // namespace ck
