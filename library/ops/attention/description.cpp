#include "core/operator_info.hpp"
#include "ops/attention/geometry.hpp"

namespace ck::detail {
namespace {

Problem attention_from_fields(const Signature& signature, ShapeFields& fields) {
    const auto flag = [&](const std::string& name) { return fields.number(name, 0) != 0; };
    const auto rows = [&](const char* name) {
        return fields.list(name).empty() ? std::nullopt : std::optional(fields.number(name));
    };
    const auto optional = [&](const std::string& tensor) {
        return flag("has_" + tensor) ? std::optional(fields.storage(tensor)) : std::nullopt;
    };
    return make_attention_problem(signature,
                                  {.batch = fields.number("batch", 1),
                                   .heads = fields.number("heads", 1),
                                   .kv_heads = fields.number("kv_heads", 0),
                                   .q_len = fields.number("q_len"),
                                   .kv_len = fields.number("kv_len"),
                                   .head_dim = fields.number("head_dim"),
                                   .value_dim = fields.number("value_dim", 0),
                                   .is_causal = flag("is_causal"),
                                   .corner = flag("is_bottom_right") ? Corner::bottom_right : Corner::top_left,
                                   .window = fields.number("window", 0),
                                   .q = fields.storage("q"),
                                   .k = fields.storage("k"),
                                   .v = fields.storage("v"),
                                   .out = fields.storage("out"),
                                   .bias = optional("bias"),
                                   .lse = optional("lse"),
                                   .q_rows = rows("q_rows"),
                                   .kv_rows = rows("kv_rows"),
                                   .has_kv_lengths = flag("has_kv_lengths"),
                                   .page_size = fields.number("page_size", 0),
                                   .pages = fields.number("pages", 0),
                                   .table_width = fields.number("table_width", 0)});
}

void list_attention_key(const ProblemData& problem, KeyFields& key) {
    const auto& geometry = static_cast<const attention::Geometry&>(problem);
    const AttentionShape& shape = geometry.shape;
    const attention::Params& params = geometry.params;
    key.add("sizes",
            {shape.batch, shape.heads, shape.kv_heads, shape.q_len, shape.kv_len, shape.head_dim, shape.value_dim});
    key.add("mask", {shape.is_causal, params.is_bottom_right, shape.window, shape.bias.has_value()});
    key.add("form", {shape.q_rows.has_value(), shape.kv_rows.has_value(), shape.has_kv_lengths, shape.page_size});
    for (const attention::Heads& tensor : {params.q, params.k, params.v, params.out, params.bias})
        key.add("strides",
                {tensor.entry_stride, tensor.head_stride, tensor.row_stride, tensor.column_stride, tensor.has_vectors});
}

Signature with_constants(Signature signature) {
    if (signature.epilogue == FunctorName{}) signature.epilogue = Constants::name;
    return signature;
}

}  // namespace

std::vector<OperatorInfo> describe_attention() {
    OperatorInfo info{Operator::attention,   "attention",        true,
                      attention_from_fields, list_attention_key, with_constants};
    // Weights are rounded to bf16 at worst, against maxima that depend on the tile.
    info.spread = 0x1p-7;
    return {info};
}

}  // namespace ck::detail
