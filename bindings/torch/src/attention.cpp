// Attention: PyTorch's own operator, and torch.ops.ck.attention for what an inference engine needs besides.
#include <ATen/ExpandUtils.h>

#include "own_operator.hpp"
#include "planners.hpp"

namespace ck::pytorch {
namespace {

/// The first three arguments are q, k and v.
struct AttentionCall {
    View q, k, v;
    AttentionShape shape;
    std::vector<Step::Other> others;

    explicit AttentionCall(const Call& call)
        : q(call.tensor(0)), k(call.tensor(1)), v(call.tensor(2)), others{{"v", v.slot, false}} {}

    bool fits() const {
        return q.rank() == 4 && k.rank() == 4 && v.rank() == 4 && k.type == q.type && v.type == q.type &&
               k.size(3) == q.size(3) && std::equal(k.sizes.begin(), k.sizes.end() - 1, v.sizes.begin());
    }

    void set_sizes() {
        shape = {.batch = q.size(0),
                 .heads = q.size(1),
                 .kv_heads = k.size(1),
                 .q_len = q.size(2),
                 .kv_len = k.size(2),
                 .head_dim = q.size(3),
                 .value_dim = v.size(3),
                 .q = q.storage(),
                 .k = k.storage(),
                 .v = v.storage()};
    }

    Sizes score_sizes() const { return {shape.batch, shape.heads, shape.q_len, shape.kv_len}; }
    bool takes(const View& bias) const {
        return bias.type == q.type && at::is_expandable_to(bias.sizes, score_sizes());
    }

    void add_bias(const View& bias) {
        shape.bias = {std::get<1>(at::inferExpandGeometry(bias.sizes, bias.strides, score_sizes())), bias.alignment};
        others.push_back({"bias", bias.slot, false});
    }

    Step step(const View& out, const View& lse, const c10::IValue& scale) {
        shape.out = out.storage();
        if (lse.exists()) {
            shape.lse = lse.storage();
            others.push_back({"lse", lse.slot, true});
        }
        Constants constants;
        if (!scale.isNone()) constants.scale = static_cast<float>(scale.toDouble());
        return {.problem = make_attention_problem(attention_signature(q.data_type()), shape),
                .a = q.slot,
                .b = k.slot,
                .out = out.slot,
                .epilogue = constants,
                .others = others};
    }
};

constexpr const char* attention_arguments =
    "(Tensor q, Tensor k, Tensor v, Tensor? bias=None, *, float? scale=None, bool causal=False, bool "
    "bottom_right=False, "
    "int window=0, Tensor? q_starts=None, Tensor? kv_starts=None, Tensor? kv_lengths=None, Tensor? page_table=None, "
    "int? q_len=None, int? kv_len=None)";

struct AttentionArgument {
    enum : std::uint8_t {
        bias = 3,
        scale,
        causal,
        bottom_right,
        window,
        q_starts,
        kv_starts,
        kv_lengths,
        page_table,
        q_len,
        kv_len
    };
};

void add_sequences(Call& call, AttentionCall& attention) {
    using At = AttentionArgument;
    AttentionShape& shape = attention.shape;
    const auto has = [&](std::size_t index) { return call.tensor(index).exists(); };
    const auto add = [&](std::size_t index, const char* role, const Sizes& sizes) {
        attention.others.push_back({role, converted(call, index, role, sizes, at::kInt), false});
    };
    if (has(At::q_starts)) {
        TORCH_CHECK_VALUE(shape.batch == 1, "with q_starts, the first axis of q is ", shape.batch,
                          " long but must be 1");
        shape.batch = c10::multiply_integers(call.tensor(At::q_starts).sizes) - 1;
        shape.q_rows = shape.q_len;
        add(At::q_starts, "q_starts", {shape.batch + 1});
    }
    if (has(At::kv_starts)) {
        shape.kv_rows = shape.kv_len;
        add(At::kv_starts, "kv_starts", {shape.batch + 1});
    }
    shape.has_kv_lengths = has(At::kv_lengths);
    if (shape.has_kv_lengths) add(At::kv_lengths, "kv_lengths", {shape.batch});
    if (has(At::page_table)) {
        shape.pages = attention.k.size(0);
        shape.page_size = attention.k.size(2);
        shape.table_width =
            c10::multiply_integers(call.tensor(At::page_table).sizes) / std::max<std::int64_t>(shape.batch, 1);
        shape.kv_len = shape.table_width * shape.page_size;
        add(At::page_table, "page_table", {shape.batch, shape.table_width});
    } else {
        const std::int64_t entries = shape.kv_rows ? 1 : shape.batch;
        TORCH_CHECK_VALUE(attention.k.size(0) == entries, "the first axis of k is ", attention.k.size(0),
                          " long but must be ", entries);
    }
    TORCH_CHECK_VALUE(call[At::q_len].isNone() || shape.q_rows, "q_len needs q_starts");
    TORCH_CHECK_VALUE(call[At::kv_len].isNone() || shape.kv_rows || shape.page_size > 0,
                      "kv_len needs kv_starts or a page_table");
    shape.q_len = call[At::q_len].toOptional<std::int64_t>().value_or(shape.q_len);
    shape.kv_len = call[At::kv_len].toOptional<std::int64_t>().value_or(shape.kv_len);
}

template <bool HasLse>
void plan_own_attention(Call& call) {
    using At = AttentionArgument;
    AttentionCall attention(call);
    const auto& [q, k, v, shape, others] = attention;
    TORCH_CHECK_VALUE(attention.fits(), "q, k and v are ", c10::IntArrayRef(q.sizes), ", ", c10::IntArrayRef(k.sizes),
                      " and ", c10::IntArrayRef(v.sizes), " but must be [batch, heads, length, size] of one type");
    TORCH_CHECK_VALUE(q.type == at::kHalf || q.type == at::kBFloat16 || q.type == at::kFloat, "attention takes no ",
                      q.type);
    attention.set_sizes();
    attention.shape.is_causal = call[At::causal].toBool();
    attention.shape.corner = call[At::bottom_right].toBool() ? Corner::bottom_right : Corner::top_left;
    attention.shape.window = call[At::window].toInt();
    add_sequences(call, attention);
    if (const View bias = call.tensor(At::bias); bias.exists()) {
        TORCH_CHECK_VALUE(attention.takes(bias), "bias is ", bias.type, " ", c10::IntArrayRef(bias.sizes),
                          " but must be ", q.type, " and broadcast to ", c10::IntArrayRef(attention.score_sizes()));
        attention.add_bias(bias);
    }
    // The heads of a query are neighbours, as the next linear layer wants them.
    const std::int64_t row = shape.heads * shape.value_dim;
    const View out =
        call.make({q.size(0), q.size(1), q.size(2), v.size(3)}, {q.size(2) * row, shape.value_dim, row, 1}, q.type);
    const Sizes lse_sizes(q.sizes.begin(), q.sizes.end() - 1);
    const View lse = HasLse ? call.make(lse_sizes, packed_strides(lse_sizes), at::kFloat) : View{};
    call.recipe.results = {out.slot};
    if (HasLse) call.recipe.results.push_back(lse.slot);
    call.recipe.steps.push_back(attention.step(out, lse, call[At::scale]));
}

torch::jit::Stack empty_attention(std::string_view name, Given given) {
    const at::Tensor &q = given[0].toTensor(), &v = given[2].toTensor();
    TORCH_CHECK_VALUE(q.dim() == 4 && v.dim() == 4, "q and v must be [batch, heads, length, size]");
    torch::jit::Stack results{
        q.new_empty_symint({q.sym_size(0), q.sym_size(2), q.sym_size(1), v.sym_size(3)}).transpose(1, 2)};
    if (name != "attention")
        results.emplace_back(q.new_empty_symint(q.sym_sizes().slice(0, 3), q.options().dtype(at::kFloat)));
    return results;
}

/// The arguments that all of PyTorch's operators have. The scale is the last, and the causal flag follows the dropout.
AttentionCall routed_attention(const Call& call, std::size_t dropout, const View& bias = {}) {
    AttentionCall attention(call);
    const c10::IValue& scale = call[call.size() - 1];
    require(call[dropout].toDouble() == 0, "it has dropout");
    require(attention.fits() && attention.k.size(0) == attention.q.size(0), "q, k and v do not fit together");
    require(CK_BACKEND_CPU || attention.q.type != at::kFloat, "the type is float32");
    require(scale.isNone() || std::isfinite(scale.toDouble()), "the scale is not finite");
    attention.set_sizes();
    attention.shape.is_causal = call[dropout + 1].toBool();
    if (bias.exists()) {
        require(attention.takes(bias), "the mask has another type or other sizes");
        attention.add_bias(bias);
    }
    return attention;
}

/// Only dropout and debugging give a meaning to the results after the log-sum-exp.
void add_routed_step(Call& call, AttentionCall& attention) {
    std::vector<View> results = call.make_like_their_results({}, 2);
    View& lse = results[1];
    // That of cuDNN has a last axis of length 1.
    if (lse.rank() == 4)
        lse = {
            lse.slot, {lse.sizes.begin(), lse.sizes.end() - 1}, {lse.strides.begin(), lse.strides.end() - 1}, lse.type};
    call.recipe.steps.push_back(attention.step(results[0], lse, call[call.size() - 1]));
}

}  // namespace

void plan_cpu_attention(Call& call) {
    constexpr std::size_t dropout = 3, mask = 5;
    AttentionCall attention = routed_attention(call, dropout, call.tensor(mask));
    // PyTorch's backward kernel expects 0 where a query sees no key.
    if (call.tensor(mask).exists())
        call.recipe.finish = [lse = static_cast<std::size_t>(call.next_slot()) + 1](Tensors& tensors) {
            tensors[lse].nan_to_num_(NAN, INFINITY, 0);
        };
    add_routed_step(call, attention);
}

void plan_flash_attention(Call& call) {
    constexpr std::size_t dropout = 3, debugs = 5;
    AttentionCall attention = routed_attention(call, dropout);
    AttentionShape& shape = attention.shape;
    require(!call[debugs].toBool(), "it asks for the debug mask");
    require(!shape.is_causal || shape.q_len <= shape.kv_len, "some queries see no key");
    shape.corner = Corner::bottom_right;
    add_routed_step(call, attention);
}

void plan_biased_attention(Call& call, bool is_cudnns) {
    constexpr std::size_t mask = 3, saves_lse = 4, dropout = 5, debugs = 7;
    AttentionCall attention = routed_attention(call, dropout, call.tensor(mask));
    require(!is_cudnns || !call[debugs].toBool(), "it asks for the debug mask");
    // Each marks a query that sees no key in its own way, and the memory-efficient one also pads.
    require(!call[saves_lse].toBool() || (is_cudnns && !call.tensor(mask).exists()),
            "its backward kernel reads statistics of another kind");
    add_routed_step(call, attention);
}

TORCH_LIBRARY_FRAGMENT(ck, library) {
    define<plan_own_attention<false>, empty_attention>(library, "attention",
                                                       attention_arguments + std::string(" -> Tensor"));
    define<plan_own_attention<true>, empty_attention>(library, "attention_with_lse",
                                                      attention_arguments + std::string(" -> (Tensor, Tensor)"));
}

}  // namespace ck::pytorch
