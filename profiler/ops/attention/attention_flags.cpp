#include <cmath>

#include "cli/flag_values.hpp"
#include "ops/attention/attention_task.hpp"

namespace ck::profiler {
namespace {

Lengths read_length_kind(const FlagValues& values) {
    const std::string word = read_flag(values, "lengths", lower_case).value_or("full");
    const auto* const found = std::ranges::find(length_kinds, word);
    if (found == std::end(length_kinds))
        invalid("--lengths is '{}' but must be one of: {}", word, fmt::join(length_kinds, " "));
    return static_cast<Lengths>(found - std::begin(length_kinds));
}

std::unique_ptr<Task> attention_task_of(const FlagValues& values) {
    const auto number = [&](const char* flag, std::int64_t fallback = 0) {
        return read_number(values, flag).value_or(fallback);
    };
    const auto storage = [&](const char* flag) { return TensorStorage{read_sizes(values, flag)}; };
    AttentionSettings settings{
        .type = read_type(values),
        .shape = {.batch = number("batch", 1),
                  .heads = number("heads", 1),
                  .kv_heads = number("kv-heads"),
                  .q_len = number("q-len"),
                  .kv_len = number("kv-len"),
                  .head_dim = number("head-dim"),
                  .value_dim = number("value-dim"),
                  .is_causal = values.contains("causal"),
                  .corner = read_choice(values, "corner", "top-left", "bottom-right") ? Corner::bottom_right
                                                                                      : Corner::top_left,
                  .window = number("window"),
                  .q = storage("q-strides"),
                  .k = storage("k-strides"),
                  .v = storage("v-strides"),
                  .out = storage("out-strides"),
                  .has_kv_lengths = values.contains("kv-lengths") || number("page-size") > 0,
                  .page_size = number("page-size")},
        .lengths = read_length_kind(values)};
    AttentionShape& shape = settings.shape;
    if (values.contains("bias") || values.contains("bias-strides")) shape.bias = storage("bias-strides");
    if (values.contains("lse")) shape.lse.emplace();
    if (values.contains("q-starts")) shape.q_rows = 0;
    if (values.contains("kv-starts")) shape.kv_rows = 0;
    if (settings.lengths != Lengths::full && !shape.q_rows && !shape.kv_rows && !shape.has_kv_lengths)
        invalid("--lengths needs --q-starts, --kv-starts, --kv-lengths or --page-size");
    settings.constants.scale = read_number<float>(values, "scale").value_or(settings.constants.scale);
    return make_attention_task(settings);
}

}  // namespace

NamedCommand attention_command() {
    return {
        "attention",
        "Profile fused attention",
        {{"batch", "N", "Sequences [1]"},
         {"heads", "N", "Heads of the queries [1]"},
         {"kv-heads", "N", "Heads of the keys and values, which divide those [as many]"},
         {"q-len", "N", "Queries of a sequence", true},
         {"kv-len", "N", "Its keys", true},
         {"head-dim", "N", "A multiple of 8, up to 256", true},
         {"value-dim", "N", "The same for the values [head-dim]"},
         {"dtype", "TYPE", "f16 bf16, and on the CPU f32 [f16]"},
         {"causal", nullptr, "A query sees no key after its diagonal"},
         {"corner", "NAME", "Where the diagonal starts: top-left bottom-right [top-left]"},
         {"window", "N", "A query sees only keys less than this far from its diagonal"},
         {"scale", "X", "Of the scores [1 / sqrt(head-dim)]"},
         {"bias", nullptr, "Add a bias to the scores"},
         {"lse", nullptr, "Also write the log-sum-exp"},
         {"q-starts", nullptr, "The queries of the sequences follow one another"},
         {"kv-starts", nullptr, "So do their keys"},
         {"kv-lengths", nullptr, "The keys are counted on the device"},
         {"page-size", "N", "They are, and lie in shuffled pages of so many"},
         {"lengths", "NAME", fmt::format("The seeded lengths on the device: {} [full]", fmt::join(length_kinds, " "))},
         {"q-strides", "LIST", "Of the batch, the heads, the rows and the columns [packed]"},
         {"k-strides", "LIST", "The same for the keys"},
         {"v-strides", "LIST", "For the values"},
         {"out-strides", "LIST", "For the output"},
         {"bias-strides", "LIST", "For the bias, whose columns are the keys"}},
        attention_task_of};
}

}  // namespace ck::profiler
