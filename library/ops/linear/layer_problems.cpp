// The one place where a linear problem, or a layer of experts, is validated.
#include "core/pointers.hpp"
#include "ops/linear/rules.hpp"

namespace ck {
namespace detail::linear {
namespace {

int gate_number(const FunctorName& name) {
    for (int number = 1; number <= Gates::size; ++number) {
        bool is_it = false;
        with_activation(number, [&](auto gate) { is_it = name == gate.name; }, Gates{});
        if (is_it) return number;
    }
    if (name != FunctorName{}) reject("the gate is '", name.view(), "' but must be silu, gelu or fast_gelu");
    return 0;
}

std::shared_ptr<LayerGeometry> start_layer(const Signature& signature, Operator op, std::int64_t group_size) {
    require_operator(signature, op);
    const DataType x = signature.a_compute, weights = signature.b[0].type, out = signature.out.type;
    const bool is_block_scaled = (x == DataType::f8_ocp || x == DataType::f8_fnuz) && weights == x;
    if (op == Operator::moe && x == DataType::f8_fnuz) reject("a layer of experts quantises to f8_ocp, not to f8_fnuz");
    if (!is_half(out) || signature.a[0].type != (op == Operator::moe ? out : x) ||
        !(is_block_scaled || (x == out && (weights == x || can_be_packed(weights))))) {
        reject(to_string(signature),
               " has no meaning: multiply f16 or bf16 by weights of the same type, i4, i8 or f8_ocp, "
               "or f8_ocp or f8_fnuz by the same, into f16 or bf16");
    }
    auto geometry = std::make_shared<LayerGeometry>();
    set_signature(*geometry, signature);
    if (group_size != 0 && geometry->kind() != Kind::packed)
        reject("group_size is ", group_size, " but only packed weights have groups");
    return geometry;
}

struct WeightNames {
    const char *weights, *scales, *depth;
};

/// Those of a linear problem, which come with a storage, are Arguments::b.
void add_weights(LayerGeometry& geometry, Product& product, WeightNames names, std::int64_t group_size,
                 TensorStorage* storage) {
    const std::int64_t matrices = larger(product.experts, 1), n = product.rows.count, k = product.k;
    const DataType type = geometry.weight_type();
    if (geometry.kind() == Kind::packed) {
        const BlockLayout layout = checked_layout(type, group_size, k, names.depth);
        product.group_shift = layout.group_shift;
        product.expert_bytes = packed_matrix_bytes(product.rows, product.k, layout);
        const TensorExtent extent =
            packed_extent(names.weights, matrices, product.expert_bytes, geometry.linear.is_reordered ? k : 0);
        if (storage == nullptr) return add_tensor(geometry, names.weights, Access::read_structured, extent);
        if (!storage->strides.empty() || storage->alignment < 16)
            reject("packed weights take no strides, and must be aligned to 16 bytes");
        return add_tensor(geometry, Slot::b, Access::read_structured, extent);
    }
    if (storage == nullptr) {
        add_tensor(geometry, names.weights, Access::read, dense_extent(names.weights, type, {matrices, n, k}, 16));
        product.weights = {.ld = k, .is_aligned = k * size_of(type) % 16 == 0};
    } else {
        product.weights =
            add_rows(geometry, Slot::b,
                     {names.weights, type, product.experts > 0 ? Sizes{matrices, n, k} : Sizes{n, k}}, *storage);
    }
    if (matrices > 1) product.expert_bytes = (storage == nullptr ? n * k : storage->strides[0]) * size_of(type);
    if (geometry.kind() == Kind::block_scaled)
        add_tensor(geometry, names.scales, Access::read,
                   dense_extent(names.scales, DataType::f32, {matrices, ceil_div(n, block_depth), product.blocks()}));
}

/// Kernels number their tiles in an int.
void require_few_tiles(const Product& product) {
    if (std::int64_t{product.most_token_tiles(8)} * product.rows.panels() > 1 << 30)
        reject("a product has ", product.m, " x ", product.rows.count, " sums, which is past the limit of about 2^39");
}

}  // namespace

}  // namespace detail::linear

Signature linear_signature(DataType activations, DataType weights, DataType out, FunctorName gate) {
    Signature signature = detail::linear::product_signature(activations, weights, out);
    signature.epilogue = gate;
    return signature;
}

Signature moe_signature(DataType type, DataType weights, DataType compute, FunctorName gate) {
    Signature signature = linear_signature(type, weights, type, gate);
    signature.op = Operator::moe;
    signature.a_compute = compute;
    return signature;
}

Problem make_linear_problem(const Signature& signature, const LinearShape& given) {
    using namespace detail::linear;
    using detail::Slot;
    const auto geometry = start_layer(signature, Operator::linear, given.group_size);
    LinearShape& shape = geometry->linear = given;
    const int gate = gate_number(signature.epilogue);
    Product product{.m = checked_side("m", shape.m, 0),
                    .k = checked_side("k", shape.k, 1),
                    .experts = checked_side("experts", shape.experts, 0, max_experts),
                    .rows = checked_rows(shape.n, gate != 0),
                    .gate = gate};
    require_few_tiles(product);
    if (shape.is_reordered && (shape.group_size == 0 || shape.experts > 0))
        detail::reject("is_reordered needs packed weights with a group_size, and no experts");
    product.x = add_rows(*geometry, Slot::a, {"a", signature.a[0].type, {shape.m, shape.k}}, shape.a);
    add_weights(*geometry, product, {"b", "b_scales", "k"}, shape.group_size, &shape.b);
    if (geometry->kind() == Kind::block_scaled)
        product.x_scales =
            add_scales(*geometry, {"a_scales", DataType::f32, {shape.m, product.blocks()}}, shape.a_scales);
    if (shape.has_bias)
        add_tensor(*geometry, "bias", Access::read,
                   dense_extent("bias", signature.out.type, {std::max(product.experts, 1), shape.n}));
    if (shape.experts > 0)
        add_tensor(*geometry, "ends", Access::read_structured, dense_extent("ends", DataType::i32, {shape.experts}));
    product.out = add_rows(*geometry, Slot::out,
                           {.name = "the output",
                            .type = signature.out.type,
                            .lengths = {shape.m, product.rows.outputs()},
                            .is_written = true},
                           shape.out);
    geometry->products = {product};
    return Problem(geometry);
}

Problem make_moe_problem(const Signature& signature, const MoeShape& given) {
    using namespace detail::linear;
    using detail::Slot;
    const auto geometry = start_layer(signature, Operator::moe, given.group_size);
    MoeShape& shape = geometry->moe = given;
    const DataType type = signature.out.type;
    const int gate = gate_number(signature.epilogue), experts = checked_side("experts", shape.experts, 1, max_experts);
    if (gate == 0) detail::reject("a layer of experts needs a gate: silu, gelu or fast_gelu");
    const int hidden = checked_side("hidden", shape.hidden, 1),
              inner = checked_side("inner", shape.inner, 1, max_side / 2);
    const int rows =
        checked_side("tokens * topk",
                     std::int64_t{checked_side("tokens", shape.tokens, 0)} * checked_side("topk", shape.topk, 1), 0);
    Product up{.m = rows, .k = hidden, .experts = experts, .rows = {2 * inner, true}, .gate = gate};
    Product down{.m = rows, .k = inner, .experts = experts, .rows = {hidden, false}};
    require_few_tiles(up);
    require_few_tiles(down);
    // Those of the layer. Each product has its own in the workspace.
    up.x = add_rows(*geometry, Slot::a, {"a", type, {shape.tokens, hidden}}, shape.a);
    add_tensor(*geometry, "ids", Access::read_structured,
               dense_extent("ids", DataType::i32, {shape.tokens, shape.topk}));
    add_tensor(*geometry, "factors", Access::read, dense_extent("factors", DataType::f32, {shape.tokens, shape.topk}));
    add_weights(*geometry, up, {"up", "up_scales", "hidden"}, shape.group_size, nullptr);
    add_weights(*geometry, down, {"down", "down_scales", "inner"}, shape.group_size, nullptr);
    down.out = add_rows(*geometry, Slot::out,
                        {.name = "the output", .type = type, .lengths = {shape.tokens, hidden}, .is_written = true},
                        shape.out);
    geometry->products = {up, down};
    return Problem(geometry);
}

const LinearShape& linear_shape(const Problem& problem) {
    detail::linear::require_operator(problem.signature(), Operator::linear);
    return static_cast<const detail::linear::LayerGeometry&>(problem.data()).linear;
}

const MoeShape& moe_shape(const Problem& problem) {
    detail::linear::require_operator(problem.signature(), Operator::moe);
    return static_cast<const detail::linear::LayerGeometry&>(problem.data()).moe;
}

}  // namespace ck
