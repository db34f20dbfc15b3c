// The one place where an attention problem is validated.
#include "core/operator_info.hpp"
#include "core/strided_tensor.hpp"
#include "ops/attention/geometry.hpp"

namespace ck {
namespace detail::attention {
namespace {

int checked_count(const char* name, std::int64_t value, std::int64_t least = 0) {
    if (value < least || value > max_length)
        reject(name, " is ", value, " but must be from ", least, " to ", max_length);
    return static_cast<int>(value);
}

int checked_head_size(const char* name, std::int64_t value) {
    if (value < 8 || value > max_head_dim || value % 8 != 0)
        reject(name, " is ", value, " but must be a multiple of 8 from 8 to ", max_head_dim);
    return static_cast<int>(value);
}

void set_sizes(AttentionShape& shape, Params& params) {
    params.batch = checked_count("batch", shape.batch);
    params.heads = checked_count("heads", shape.heads, 1);
    if (shape.kv_heads == 0) shape.kv_heads = shape.heads;
    if (shape.heads % checked_count("kv_heads", shape.kv_heads, 1) != 0)
        reject("kv_heads is ", shape.kv_heads, ", which does not divide heads = ", shape.heads);
    params.group = FastDivisor(static_cast<int>(shape.heads / shape.kv_heads));
    params.q_len = checked_count("q_len", shape.q_len);
    params.kv_len = checked_count("kv_len", shape.kv_len);
    if (shape.value_dim == 0) shape.value_dim = shape.head_dim;
    params.head_dim = checked_head_size("head_dim", shape.head_dim);
    params.value_dim = checked_head_size("value_dim", shape.value_dim);
    params.q_rows = checked_count("q_rows", shape.q_rows.value_or(0));
    params.kv_rows = checked_count("kv_rows", shape.kv_rows.value_or(0));
    if (shape.batch * shape.heads > (std::int64_t{1} << 30) / larger<std::int64_t>(shape.q_len, 1))
        reject("batch, heads and q_len are ", shape.batch, ", ", shape.heads, " and ", shape.q_len,
               " but their product must be at most 2^30");
    if (shape.q_rows && *shape.q_rows > 0 && (shape.batch == 0 || shape.q_len == 0))
        reject("q_rows is ", *shape.q_rows, " but batch is ", shape.batch, " and q_len ", shape.q_len,
               ", so no row can be written");
}

void set_mask(const AttentionShape& shape, Params& params) {
    if (shape.corner != Corner::top_left && shape.corner != Corner::bottom_right)
        reject("corner is ", static_cast<int>(shape.corner), " but must be 0 (top left) or 1 (bottom right)");
    if (shape.window < 0) reject("window is ", shape.window, " but must be 0 (no limit) or more");
    constexpr std::int64_t everything = 2 * std::int64_t{max_length};
    const auto window = static_cast<int>(shape.window == 0 ? everything : smaller(shape.window, everything));
    params.reach_back = window - 1;
    params.reach_on = shape.is_causal ? 1 : window;
    params.is_bottom_right = shape.corner == Corner::bottom_right;
}

void set_pages(AttentionShape& shape, Params& params) {
    params.pages = checked_count("pages", shape.pages);
    if (checked_count("page_size", shape.page_size) == 0) {
        if (shape.pages != 0 || shape.table_width != 0) reject("pages and table_width need a page_size");
        return;
    }
    if (shape.kv_rows) reject("kv_rows and page_size are both set; keys lie either in rows or in pages");
    const std::int64_t needed = ceil_div(shape.kv_len, shape.page_size);
    if (shape.table_width == 0) shape.table_width = needed;
    params.table_width = checked_count("table_width", shape.table_width);
    if (shape.table_width < needed)
        reject("the page table is too short: table_width is ", shape.table_width, " but kv_len = ", shape.kv_len,
               " needs ", needed, " pages of ", shape.page_size);
    params.page_size = FastDivisor(static_cast<int>(shape.page_size));
}

/// `place` is a Slot or a role.
template <class Place>
Heads add_heads(Geometry& geometry, Place place, const StridedTensor& tensor, TensorStorage& storage) {
    const TensorExtent extent = resolve(tensor, storage);
    add_tensor(geometry, place, tensor.is_written ? Access::written : Access::read, extent);
    Sizes strides(4, 0);
    std::int64_t all_bytes = storage.alignment;
    for (std::size_t axis = 0; extent.bytes > 0 && axis < tensor.lengths.size(); ++axis) {
        if (tensor.lengths[axis] > 1) strides[axis] = storage.strides[axis];
        if (axis < 3) all_bytes |= strides[axis] * size_of(tensor.type);
    }
    return {nullptr, strides[0], strides[1], strides[2], strides[3], strides[3] == 1 && all_bytes % 16 == 0};
}

void add_tensors(Geometry& geometry) {
    AttentionShape& shape = geometry.shape;
    Params& params = geometry.params;
    const DataType type = geometry.signature.out.type;
    const auto of_queries = [&](std::int64_t size) {
        return Sizes{shape.q_rows ? 1 : shape.batch, shape.heads, shape.q_rows.value_or(shape.q_len), size};
    };
    const auto of_keys = [&](std::int64_t size) {
        if (shape.page_size > 0) return Sizes{shape.pages, shape.kv_heads, shape.page_size, size};
        return Sizes{shape.kv_rows ? 1 : shape.batch, shape.kv_heads, shape.kv_rows.value_or(shape.kv_len), size};
    };
    params.q = add_heads(geometry, Slot::a, {"q", type, of_queries(shape.head_dim)}, shape.q);
    params.k = add_heads(geometry, Slot::b, {"k", type, of_keys(shape.head_dim)}, shape.k);
    params.v = add_heads(geometry, "v", {"v", type, of_keys(shape.value_dim)}, shape.v);
    if (shape.bias)
        params.bias = add_heads(geometry, "bias", {"bias", type, {shape.batch, shape.heads, shape.q_len, shape.kv_len}},
                                *shape.bias);

    const auto add_numbers = [&](const char* role, const Sizes& lengths) {
        TensorStorage packed{.alignment = sizeof(int)};
        add_tensor(geometry, role, Access::read_structured, resolve({role, DataType::i32, lengths}, packed));
    };
    if (shape.q_rows) add_numbers("q_starts", {shape.batch + 1});
    if (shape.kv_rows) add_numbers("kv_starts", {shape.batch + 1});
    if (shape.has_kv_lengths) add_numbers("kv_lengths", {shape.batch});
    if (shape.page_size > 0) add_numbers("page_table", {shape.batch, shape.table_width});

    Sizes lengths = of_queries(shape.value_dim);
    params.out = add_heads(geometry, Slot::out, {.name = "out", .type = type, .lengths = lengths, .is_written = true},
                           shape.out);
    lengths.pop_back();
    if (shape.lse)
        params.lse =
            add_heads(geometry, "lse", {.name = "lse", .type = DataType::f32, .lengths = lengths, .is_written = true},
                      *shape.lse);
}

}  // namespace
}  // namespace detail::attention

Problem make_attention_problem(const Signature& signature, const AttentionShape& shape) {
    using namespace detail::attention;
    const DataType type = signature.out.type;
    Signature plain = signature;
    if (plain.epilogue == Constants::name) plain.epilogue = {};
    if (plain != attention_signature(type) ||
        (type != DataType::f16 && type != DataType::bf16 && type != DataType::f32))
        detail::reject(to_string(signature),
                       " is not a signature of attention, whose tensors are all f16, bf16 or f32");
    auto geometry = std::make_shared<Geometry>();
    set_signature(*geometry, signature);
    geometry->shape = shape;
    set_sizes(geometry->shape, geometry->params);
    set_mask(geometry->shape, geometry->params);
    set_pages(geometry->shape, geometry->params);
    add_tensors(*geometry);
    return Problem(std::move(geometry));
}

const AttentionShape& attention_shape(const Problem& problem) {
    if (problem.signature().op != Operator::attention)
        detail::reject(to_string(problem.signature()), " is not attention");
    return static_cast<const detail::attention::Geometry&>(problem.data()).shape;
}

}  // namespace ck
