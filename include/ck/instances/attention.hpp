// Attention: Arguments::out = softmax(scale * q * k' + bias, over the keys that a query sees) * v.
//
// Arguments::a is q, and Arguments::b is k. All other tensors go in Arguments::others, and their roles are v, bias,
// lse, q_starts, kv_starts, kv_lengths and page_table. The scale is that of Constants. A query that sees no key gets
// zeros, and a log-sum-exp of minus infinity.
#pragma once

#include <optional>

#include "ck/instances/constants.hpp"
#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

inline constexpr std::int64_t max_head_dim = 256;

/// Where the diagonal of a mask starts, if a sequence has more or fewer keys than queries.
enum class Corner : std::uint8_t {
    top_left,      // query i lies on key i
    bottom_right,  // the last query lies on the last key, as when a cache holds the earlier ones
};

struct AttentionShape {
    std::int64_t batch = 1, heads = 1;
    /// It divides `heads`, and neighbouring heads of q share one. 0: as many as `heads`.
    std::int64_t kv_heads = 0;
    /// Of each sequence. Where lengths lie on the device, the most that one has.
    std::int64_t q_len = 0, kv_len = 0;
    /// Multiples of 8. The first is that of q and k, and the second that of v and out, or 0 for the same.
    std::int64_t head_dim = 0, value_dim = 0;

    /// A query sees no key after its diagonal.
    bool is_causal = false;
    Corner corner = Corner::top_left;
    /// A query sees only keys that are less than this far from its diagonal. 0: no limit.
    std::int64_t window = 0;

    /// [batch, heads or kv_heads, length, head_dim or value_dim]
    TensorStorage q{}, k{}, v{}, out{};
    /// [batch, heads, q_len, kv_len], of the type of q. A stride of 0 broadcasts.
    std::optional<TensorStorage> bias{};
    /// An f32 output, the log-sum-exp of each query's scores. It has the axes of q but the last.
    std::optional<TensorStorage> lse{};

    /// Sequences that follow one another. q and out are then [1, heads, q_rows, size], and the i32 tensor q_starts
    /// [batch + 1] says where each starts and the last ends. Rows of no sequence are not written.
    std::optional<std::int64_t> q_rows{};
    /// The same for k and v, with kv_starts.
    std::optional<std::int64_t> kv_rows{};
    /// The i32 tensor kv_lengths [batch] counts the keys of each sequence. The rows after them may hold anything.
    bool has_kv_lengths = false;

    /// With a page_size, k and v are [pages, kv_heads, page_size, size], and the i32 tensor page_table
    /// [batch, table_width] lists the pages of each sequence. An entry that names no page stands for a page of zeros.
    std::int64_t page_size = 0, pages = 0;
    /// 0: as many as kv_len needs.
    std::int64_t table_width = 0;
};

/// The type is f16 or bf16, and on the CPU also f32.
constexpr Signature attention_signature(DataType type) {
    Signature signature = strided_signature(Operator::attention, type, type);
    signature.b = signature.a;
    signature.b_compute = signature.a_compute;
    return signature;
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_attention_problem(const Signature& signature, const AttentionShape& shape);

/// The shape of an attention problem, with every default and list filled in.
CK_API const AttentionShape& attention_shape(const Problem& problem);

}  // namespace ck
