#include <fmt/format.h>

#include <climits>

#include "cli/words.hpp"
#include "ops/linear/layer_reference.hpp"
#include "ops/linear/tasks.hpp"

namespace ck::profiler {
namespace {

class MoeTask final : public Task {
public:
    MoeTask(const LayerSettings& settings, const MoeShape& given)
        : settings_(settings),
          problem_(make_moe_problem(
              moe_signature(settings.out, settings.weights.type, settings.weights.x_type, settings.gate_name()),
              given)),
          shape_(moe_shape(problem_)),
          up_(settings.weights),
          down_(settings.weights),
          inputs_(flat_tensors(problem_, false)) {
        const bool has_zero_points = settings.weights.shape.has_zero_points;
        up_.shape = {2 * shape_.inner, shape_.hidden, shape_.experts, shape_.group_size, has_zero_points, false, true};
        down_.shape = {shape_.hidden, shape_.inner, shape_.experts, shape_.group_size, has_zero_points};
        // Sums near 1, where the gate bends.
        up_.bound = 3 / std::sqrt(double(shape_.hidden));
        if (up_.is_packed()) pack_problem(up_);
        inputs_[0] = {"a", settings.out, {shape_.tokens, shape_.hidden}, shape_.a.strides, shape_.a.alignment};
        inputs_[of_factors].lengths = {shape_.tokens, shape_.topk};
        inputs_[of_factors].strides = {shape_.topk, 1};
    }

    std::string line() const override {
        std::string text = fmt::format("moe{} --tokens {} --experts {} --topk {} --hidden {} --inner {}{}",
                                       weight_flags(up_, settings_.out), shape_.tokens, shape_.experts, shape_.topk,
                                       shape_.hidden, shape_.inner, settings_.routing_flag());
        if (settings_.gate != Activation::silu) text += fmt::format(" --gated {}", settings_.gate_name().view());
        if (shape_.a.strides[0] != shape_.hidden) text += fmt::format(" --lda {}", shape_.a.strides[0]);
        if (shape_.out.strides[0] != shape_.hidden) text += fmt::format(" --ldc {}", shape_.out.strides[0]);
        return text;
    }

    const Problem& problem() const override { return problem_; }
    double flop() const override {
        return 6.0 * double(shape_.tokens * shape_.topk) * double(shape_.hidden) * double(shape_.inner);
    }
    /// Only the experts that are chosen count.
    double bytes() const override {
        const auto used = std::ranges::count_if(choices_of_experts(), [](const auto& own) { return !own.empty(); });
        return double(used) * (stored_bytes(up_) + stored_bytes(down_)) +
               4.0 * double(shape_.tokens) * double(shape_.hidden);
    }

    std::vector<TensorSpec> inputs() const override { return inputs_; }
    std::vector<TensorSpec> outputs() const override {
        return {{"out", settings_.out, {shape_.tokens, shape_.hidden}, shape_.out.strides, shape_.out.alignment}};
    }
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override {
        return bind_by_name(problem_, inputs_, inputs, outputs);
    }

    void complete_inputs(std::span<const TensorView> inputs) const override {
        if (problem_.empty()) return;
        const std::vector<int> chosen = ids();
        throw_on_failure(
            hipMemcpy(inputs[of_ids].data, chosen.data(), chosen.size() * sizeof(int), hipMemcpyHostToDevice),
            "writing the ids");
        const bool has_scales = up_.has_block_scales();
        write_weights(up_, inputs[of_up], has_scales ? inputs[of_up + 1].data : nullptr);
        write_weights(down_, inputs[of_up + (has_scales ? 2 : 1)], has_scales ? inputs.back().data : nullptr);
    }

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override {
        if (problem_.empty()) return;
        const ExactRows results{shape_.tokens * shape_.topk, shape_.hidden};
        throw_on_failure(hipMemset(results.data(), 0, results.memory.size()), "clearing the reference");
        const std::vector<std::vector<std::int64_t>> choices = choices_of_experts();
        largest_ = 0;
        for (std::int64_t expert = 0; expert < shape_.experts; ++expert) {
            if (choices[expert].empty()) continue;
            std::vector<std::int64_t> tokens = choices[expert];
            for (std::int64_t& token : tokens) token /= shape_.topk;
            const ExactRows x = chosen_rows(inputs[0], tokens);
            round_rows(x, settings_.out, up_.has_block_scales());
            const ExactRows inner = multiplied(x, up_, expert, settings_.gate);
            round_rows(inner, settings_.out, up_.has_block_scales());
            const ExactRows outer = multiplied(inner, down_, expert, Activation::none);
            scatter_rows(outer, choices[expert], results.data());
            largest_ = std::max({largest_, 4 * largest_in(inner), largest_in(outer)});
        }
        combine_rows(results, inputs[of_factors], expected);
    }

    double reference_scratch_bytes() const override {
        return 32 * (double(shape_.hidden) * double(shape_.inner) +
                     double(shape_.tokens * shape_.topk) * double(shape_.hidden + shape_.inner));
    }

    /// A value between the products, or an expert's result, may round the other way.
    Tolerance tolerance(Fill fill, std::size_t) const override {
        const double unit = up_.has_block_scales() ? 0x1p-5 : settings_.out == DataType::bf16 ? 0x1p-7 : 0x1p-10;
        return {.absolute = unit * largest_ * std::sqrt(double(shape_.topk)) * fill_bound(fill, DataType::f32)};
    }

    std::vector<Contender> peers(const Arguments&) const override { return {}; }

private:
    static constexpr int of_ids = 1, of_factors = 2, of_up = 3;

    /// Among the first million.
    static double largest_in(const ExactRows& rows) {
        double largest = 0;
        for (const double value : copy_to_host(rows.data(), std::min<std::int64_t>(rows.rows * rows.length, 1 << 20)))
            largest = std::fmax(largest, std::abs(value));
        return largest;
    }

    std::vector<int> ids() const { return seeded_ids(settings_.routing, shape_.tokens, shape_.topk, shape_.experts); }

    std::vector<std::vector<std::int64_t>> choices_of_experts() const {
        std::vector<std::vector<std::int64_t>> choices(shape_.experts);
        const std::vector<int> chosen = ids();
        for (std::int64_t choice = 0; choice < std::ssize(chosen); ++choice) {
            if (chosen[choice] >= 0 && chosen[choice] < shape_.experts) choices[chosen[choice]].push_back(choice);
        }
        return choices;
    }

    LayerSettings settings_;
    Problem problem_;
    const MoeShape& shape_;
    SeededWeights up_, down_;
    std::vector<TensorSpec> inputs_;
    /// Of the values that the last reference met.
    mutable double largest_ = 0;
};

}  // namespace

std::vector<int> seeded_ids(Routing routing, std::int64_t tokens, std::int64_t topk, std::int64_t experts) {
    Dice dice(tokens * max_experts + experts);
    const std::int64_t strays[] = {-1, experts, INT_MIN, INT_MAX};
    std::vector<int> ids;
    for (std::int64_t choice = 0; choice < tokens * topk; ++choice) {
        std::int64_t id =
            routing == Routing::single
                ? experts / 2
                : (routing == Routing::skewed ? dice.small(dice.small(experts)) : dice.up_to(experts)) - 1;
        while (routing == Routing::even && std::count(ids.end() - choice % topk, ids.end(), id) > 0)
            id = dice.up_to(experts) - 1;
        if (routing == Routing::stray && dice.one_in(4)) id = strays[dice.up_to(std::size(strays)) - 1];
        ids.push_back(static_cast<int>(id));
    }
    return ids;
}

std::unique_ptr<Task> make_moe_task(const LayerSettings& settings, MoeShape shape) {
    if (shape.topk > shape.experts && shape.experts > 0)
        invalid("--topk is {} but there are only {} experts", shape.topk, shape.experts);
    shape.group_size = settings.weights.shape.group_size;
    return std::make_unique<MoeTask>(settings, shape);
}

}  // namespace ck::profiler
