#include <fmt/format.h>

#include <numeric>

#include "core/epilogue.hpp"
#include "ops/linear/layer_reference.hpp"
#include "ops/linear/tasks.hpp"
#include "peers/plain_gemm.hpp"

namespace ck::profiler {
namespace {

class LinearTask final : public Task {
public:
    LinearTask(const LayerSettings& settings, const LinearShape& given)
        : settings_(settings),
          problem_(make_linear_problem(
              linear_signature(settings.weights.x_type, settings.weights.type, settings.out, settings.gate_name()),
              given)),
          shape_(linear_shape(problem_)),
          inputs_(flat_tensors(problem_, false)) {
        SeededWeights& weights = settings_.weights;
        weights.shape = {
            shape_.n,  shape_.k, shape_.experts, shape_.group_size, weights.shape.has_zero_points, shape_.is_reordered,
            is_gated()};
        // It checks the format.
        if (weights.is_packed()) pack_problem(weights);
        const auto set_axes = [&](std::string_view name, Sizes lengths, const TensorStorage& storage) {
            inputs_[index_of(name)].lengths = std::move(lengths);
            inputs_[index_of(name)].strides = storage.strides;
        };
        set_axes("a", {shape_.m, shape_.k}, shape_.a);
        if (!weights.is_packed())
            set_axes("b", shape_.experts > 0 ? Sizes{shape_.experts, shape_.n, shape_.k} : Sizes{shape_.n, shape_.k},
                     shape_.b);
        if (weights.has_block_scales()) set_axes("a_scales", {shape_.m, (shape_.k + 127) / 128}, shape_.a_scales);
    }

    std::string line() const override {
        std::string text = fmt::format("gemm{} --layout rcr --m {} --n {} --k {}",
                                       weight_flags(settings_.weights, settings_.out), shape_.m, shape_.n, shape_.k);
        const auto add_ld = [&](const char* flag, const TensorStorage& storage, std::int64_t packed) {
            const std::int64_t ld = storage.strides.empty() ? packed : storage.strides[storage.strides.size() - 2];
            if (ld != packed) text += fmt::format(" --{} {}", flag, ld);
        };
        add_ld("lda", shape_.a, shape_.k);
        add_ld("ldb", shape_.b, shape_.k);
        add_ld("ldc", shape_.out, columns());
        if (is_gated()) text += fmt::format(" --gated {}", settings_.gate_name().view());
        if (shape_.has_bias) text += " --epilogue bias";
        const bool is_plain = !is_gated() && !settings_.weights.is_packed() && !settings_.weights.has_block_scales();
        if (shape_.experts > 0 || is_plain)
            text += fmt::format(" --experts {}{}", shape_.experts, settings_.routing_flag());
        if (settings_.weights.has_block_scales() && shape_.a_scales.strides[0] != 1) text += " --scales-by-row";
        return text;
    }

    const Problem& problem() const override { return problem_; }
    double flop() const override { return 2.0 * double(shape_.m) * double(shape_.n) * double(shape_.k); }
    double bytes() const override {
        const std::vector<std::vector<std::int64_t>> rows = rows_of_experts();
        const auto used = std::ranges::count_if(rows, [](const auto& own) { return !own.empty(); });
        return double(used) * stored_bytes(settings_.weights) +
               double(shape_.m) * double(shape_.k * size_of(settings_.weights.x_type) + 2 * columns());
    }

    std::vector<TensorSpec> inputs() const override { return inputs_; }
    std::vector<TensorSpec> outputs() const override {
        return {{"out", settings_.out, {shape_.m, columns()}, shape_.out.strides, shape_.out.alignment}};
    }
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override {
        return bind_by_name(problem_, inputs_, inputs, outputs);
    }

    void complete_inputs(std::span<const TensorView> inputs) const override {
        write_weights(settings_.weights, input(inputs, "b"), input(inputs, "b_scales").data);
        if (shape_.experts == 0) return;
        throw_on_failure(
            hipMemcpy(input(inputs, "ends").data, ends().data(), shape_.experts * sizeof(int), hipMemcpyHostToDevice),
            "writing the ends");
    }

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override {
        if (problem_.empty()) return;
        // NaN, like the poison that rows without an expert must keep.
        throw_on_failure(hipMemset(expected, 0xff, shape_.m * columns() * sizeof(double)), "clearing the reference");
        const std::vector<std::vector<std::int64_t>> rows = rows_of_experts();
        for (std::int64_t expert = 0; expert < std::ssize(rows); ++expert) {
            if (rows[expert].empty()) continue;
            const ExactRows x = chosen_rows(inputs[0], rows[expert], input(inputs, "a_scales"));
            scatter_rows(multiplied(x, settings_.weights, expert, settings_.gate, input(inputs, "bias")), rows[expert],
                         expected);
        }
    }

    double reference_scratch_bytes() const override {
        return 16 * (double(shape_.k) * double(shape_.m + shape_.n) + double(shape_.m) * double(shape_.n));
    }

    Tolerance tolerance(Fill fill, std::size_t) const override {
        const DataType type = settings_.weights.x_type;
        const double depth = double(shape_.k), input = fill_bound(fill, type),
                     x = settings_.weights.has_block_scales() ? input * input : input;
        const double of_sum =
            x * product_tolerance(linear_signature(type, type, settings_.out), depth, Fill::uniform, {}).absolute +
            0x1p-21 * x;
        // The other half multiplies the error. The signs of the weights are random.
        return {.absolute = is_gated() ? of_sum * 2 * (x * 2 * std::sqrt(depth) + input) : of_sum, .relative = 0x1p-18};
    }

    std::vector<Contender> peers(const Arguments&) const override {
        if (shape_.experts > 0) return {};
        return plain_gemm_peers(settings_.weights.x_type, settings_.out, {.m = shape_.m, .n = shape_.n, .k = shape_.k});
    }

private:
    bool is_gated() const { return settings_.gate != Activation::none; }
    std::int64_t columns() const { return is_gated() ? shape_.n / 2 : shape_.n; }
    std::size_t index_of(std::string_view name) const {
        return std::ranges::find(inputs_, name, &TensorSpec::name) - inputs_.begin();
    }
    TensorView input(std::span<const TensorView> inputs, std::string_view name) const {
        return index_of(name) < inputs.size() ? inputs[index_of(name)] : TensorView{};
    }

    std::vector<int> ends() const {
        std::vector<int> ends(shape_.experts);
        for (const int id : seeded_ids(settings_.routing, shape_.m, 1, shape_.experts)) {
            if (id >= 0 && id < shape_.experts) ++ends[id];
        }
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        if (settings_.routing == Routing::stray)
            ends[ends.size() / 2] = shape_.m % 2 == 0 ? -7 : static_cast<int>(shape_.m) + 7;
        return ends;
    }

    std::vector<std::vector<std::int64_t>> rows_of_experts() const {
        std::vector<std::vector<std::int64_t>> rows;
        std::int64_t row = 0;
        for (const std::int64_t end : shape_.experts > 0 ? ends() : std::vector{static_cast<int>(shape_.m)}) {
            for (rows.emplace_back(); row < std::min(end, shape_.m); ++row) rows.back().push_back(row);
        }
        return rows;
    }

    LayerSettings settings_;
    Problem problem_;
    const LinearShape& shape_;
    std::vector<TensorSpec> inputs_;
};

}  // namespace

std::unique_ptr<Task> make_linear_task(const LayerSettings& settings, LinearShape shape) {
    shape.group_size = settings.weights.shape.group_size;
    shape.is_reordered = settings.weights.shape.is_reordered;
    return std::make_unique<LinearTask>(settings, shape);
}

}  // namespace ck::profiler
