#include "ops/attention/attention_task.hpp"

#include <cmath>

#include "cli/flag_values.hpp"
#include "ops/attention/sequences.hpp"

namespace ck::profiler {
namespace {

/// The sizes that the seeded sequences need. The library first checks those that they follow from.
AttentionShape with_room(const AttentionSettings& settings) {
    AttentionShape shape = settings.shape, sizes = shape;
    sizes.q = sizes.k = sizes.v = sizes.out = {};
    sizes.bias = sizes.lse = std::nullopt;
    const std::int64_t width =
        attention_shape(make_attention_problem(attention_signature(settings.type), sizes)).table_width;
    if (shape.q_rows) shape.q_rows = rows_for(settings.lengths, shape.batch, shape.q_len);
    if (shape.kv_rows) shape.kv_rows = rows_for(settings.lengths, shape.batch, shape.kv_len);
    shape.pages = shape.batch * width;
    return shape;
}

class AttentionTask final : public Task {
public:
    explicit AttentionTask(AttentionSettings settings)
        : settings_(std::move(settings)),
          problem_(make_attention_problem(attention_signature(settings_.type), with_room(settings_))),
          shape_(attention_shape(problem_)) {
        const auto spec = [&](const char* name, const Sizes& lengths, const TensorStorage& storage) {
            return TensorSpec{name, settings_.type, lengths, storage.strides, storage.alignment};
        };
        const std::int64_t q_entries = shape_.q_rows ? 1 : shape_.batch, q_rows = shape_.q_rows.value_or(shape_.q_len);
        const std::int64_t kv_entries = shape_.page_size > 0 ? shape_.pages : shape_.kv_rows ? 1 : shape_.batch;
        const std::int64_t kv_rows = shape_.page_size > 0 ? shape_.page_size : shape_.kv_rows.value_or(shape_.kv_len);
        inputs_ = {spec("q", {q_entries, shape_.heads, q_rows, shape_.head_dim}, shape_.q),
                   spec("k", {kv_entries, shape_.kv_heads, kv_rows, shape_.head_dim}, shape_.k),
                   spec("v", {kv_entries, shape_.kv_heads, kv_rows, shape_.value_dim}, shape_.v)};
        if (shape_.bias)
            inputs_.push_back(spec("bias", {shape_.batch, shape_.heads, shape_.q_len, shape_.kv_len}, *shape_.bias));
        for (const TensorInfo& tensor : problem_.tensors()) {
            if (tensor.type == DataType::i32)
                inputs_.push_back({tensor.role,
                                   tensor.type,
                                   {static_cast<std::int64_t>(tensor.bytes / sizeof(int))},
                                   {1},
                                   tensor.alignment});
        }
        outputs_ = {spec("out", {q_entries, shape_.heads, q_rows, shape_.value_dim}, shape_.out)};
        if (shape_.lse)
            outputs_.push_back(
                {"lse", DataType::f32, {q_entries, shape_.heads, q_rows}, shape_.lse->strides, shape_.lse->alignment});
    }

    std::string line() const override {
        std::string text =
            fmt::format("attention --dtype {} --batch {} --heads {} --kv-heads {} --q-len {} --kv-len {} --head-dim {}",
                        to_string(settings_.type), shape_.batch, shape_.heads, shape_.kv_heads, shape_.q_len,
                        shape_.kv_len, shape_.head_dim);
        const auto add = [&](bool is_given, const char* flag, const auto&... value) {
            if (is_given) ((text += fmt::format(" --{}", flag)), ..., (text += fmt::format(" {}", value)));
        };
        add(shape_.value_dim != shape_.head_dim, "value-dim", shape_.value_dim);
        add(shape_.is_causal, "causal");
        add(shape_.corner == Corner::bottom_right, "corner", "bottom-right");
        add(shape_.window > 0, "window", shape_.window);
        add(!std::isnan(settings_.constants.scale), "scale", settings_.constants.scale);
        add(shape_.bias.has_value(), "bias");
        add(shape_.lse.has_value(), "lse");
        add(shape_.q_rows.has_value(), "q-starts");
        add(shape_.kv_rows.has_value(), "kv-starts");
        add(shape_.has_kv_lengths && shape_.page_size == 0, "kv-lengths");
        add(shape_.page_size > 0, "page-size", shape_.page_size);
        add(settings_.lengths != Lengths::full, "lengths", length_kinds[static_cast<int>(settings_.lengths)]);
        const AttentionShape& given = settings_.shape;
        return text + sizes_flag("q-strides", given.q.strides) + sizes_flag("k-strides", given.k.strides) +
               sizes_flag("v-strides", given.v.strides) + sizes_flag("out-strides", given.out.strides) +
               sizes_flag("bias-strides", given.bias.value_or(TensorStorage{}).strides);
    }

    const Problem& problem() const override { return problem_; }

    /// Only the scores that no mask hides count, and only the keys that a query sees.
    double flop() const override {
        return 2 * totals().scores * double(shape_.heads * (shape_.head_dim + shape_.value_dim));
    }
    double bytes() const override {
        const double rows = totals().queries * double(shape_.heads) + totals().keys * double(shape_.kv_heads);
        return rows * double((shape_.head_dim + shape_.value_dim) * size_of(settings_.type)) +
               (shape_.bias ? double(inputs_[3].span_bytes()) : 0);
    }

    std::vector<TensorSpec> inputs() const override { return inputs_; }
    std::vector<TensorSpec> outputs() const override { return outputs_; }
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override {
        Arguments arguments{
            .a = inputs[0].data, .b = inputs[1].data, .out = outputs[0].data, .epilogue = settings_.constants};
        for (std::size_t i = 2; i < inputs.size(); ++i) arguments.others.push_back({inputs_[i].name, inputs[i].data});
        if (shape_.lse) arguments.others.push_back({"lse", outputs[1].data});
        return arguments;
    }

    void complete_inputs(std::span<const TensorView> inputs) const override {
        if (problem_.empty()) return;
        for (const auto& [role, list] : seeded_numbers(shape_, settings_.lengths)) {
            const TensorView& view = inputs[std::ranges::find(inputs_, role, &TensorSpec::name) - inputs_.begin()];
            if (!list.empty())
                throw_on_failure(hipMemcpy(view.data, list.data(), list.size() * sizeof(int), hipMemcpyHostToDevice),
                                 "writing " + role);
        }
        poison_unseen_rows(lists(), inputs[1]);
        poison_unseen_rows(lists(), inputs[2]);
    }

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override {
        if (problem_.empty()) return;
        const std::int64_t count = outputs_[0].count();
        // NaN, like the poison that the rows of no sequence must keep.
        throw_on_failure(hipMemset(expected, 0xff, (count + (shape_.lse ? outputs_[1].count() : 0)) * sizeof(double)),
                         "clearing the reference");
        attend_exactly(lists(), {inputs[0], inputs[1], inputs[2], shape_.bias ? inputs[3] : TensorView{}}, scale(),
                       expected, shape_.lse ? expected + count : nullptr);
    }

    double reference_scratch_bytes() const override {
        return 8 * (double(inputs_[0].count()) + double(inputs_[1].count()) + double(inputs_[2].count()));
    }

    Tolerance tolerance(Fill fill, std::size_t output) const override {
        const double bound = fill_bound(fill, settings_.type), depth = double(shape_.head_dim);
        // A score is a sum of products with random signs. Its error is also that of its weight.
        const double of_score = 0x1p-21 * (std::abs(scale()) * bound * bound * depth + bound + 4);
        const double of_sum = 0x1p-22 * std::sqrt(double(shape_.kv_len));
        if (output == 1) return {.absolute = of_score + of_sum, .relative = 0x1p-21};
        // A GPU rounds the weights to the type. They add up to 1.
        const double of_weight = settings_.type == DataType::f16    ? 0x1p-11
                                 : settings_.type == DataType::bf16 ? 0x1p-8
                                                                    : 0;
        return {.absolute = bound * (of_weight + 2 * of_score + of_sum)};
    }

    std::vector<Contender> peers(const Arguments&) const override { return {}; }

private:
    struct Totals {
        double queries = 0, keys = 0, scores = 0;
    };

    double scale() const {
        return std::isnan(settings_.constants.scale) ? 1 / std::sqrt(double(shape_.head_dim))
                                                     : settings_.constants.scale;
    }

    const ListedAttention& lists() const {
        if (!lists_) lists_ = list_attention(shape_, seeded_numbers(shape_, settings_.lengths));
        return *lists_;
    }

    Totals totals() const {
        Totals totals{.queries = double(lists().queries.size())};
        std::int64_t counted = 0;
        for (const ListedQuery& query : lists().queries) {
            if (query.end_key <= query.first_key) continue;
            totals.scores += double(query.end_key - query.first_key);
            totals.keys +=
                double(query.list_start + query.end_key - std::max(counted, query.list_start + query.first_key));
            counted = query.list_start + query.end_key;
        }
        return totals;
    }

    AttentionSettings settings_;
    Problem problem_;
    const AttentionShape& shape_;
    std::vector<TensorSpec> inputs_, outputs_;
    mutable std::optional<ListedAttention> lists_;
};

}  // namespace

std::unique_ptr<Task> make_attention_task(AttentionSettings settings) {
    // The lists of the reference have an entry for each.
    constexpr double most_rows = 1 << 24;
    const AttentionShape& shape = settings.shape;
    if (const double rows =
            double(shape.batch) * double(std::max({shape.q_len, shape.kv_len, shape.table_width, std::int64_t{1}}));
        rows > most_rows)
        invalid("the batch has {:.4g} queries, keys or pages, but ckProfiler takes up to 2^24", rows);
    return std::make_unique<AttentionTask>(std::move(settings));
}

}  // namespace ck::profiler
