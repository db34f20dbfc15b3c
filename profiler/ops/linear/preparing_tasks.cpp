// The tasks that prepare a layer's operands: packing weights and quantising activations.
#include "cli/flag_values.hpp"
#include "ops/linear/layer_reference.hpp"
#include "ops/linear/tasks.hpp"

namespace ck::profiler {
namespace {

class PackTask final : public MovingTask {
public:
    explicit PackTask(const SeededWeights& weights) : MovingTask(pack_problem(weights)), weights_(weights) {}

    std::string line() const override {
        const PackShape& shape = weights_.shape;
        return fmt::format("pack{} --n {} --k {}{}{}", weight_flags(weights_, weights_.x_type), shape.n, shape.k,
                           shape.experts > 0 ? fmt::format(" --experts {}", shape.experts) : "",
                           shape.is_gated ? " --gated silu" : "");
    }

    std::vector<TensorSpec> inputs() const override { return flat_tensors(problem(), false); }
    std::vector<TensorSpec> outputs() const override { return flat_tensors(problem(), true); }
    Arguments bind(std::span<const TensorView> views, std::span<const TensorView> outputs) const override {
        return bind_by_name(problem(), inputs(), views, outputs);
    }
    void complete_inputs(std::span<const TensorView> inputs) const override { write_checkpoint(weights_, inputs); }
    void compute_reference(std::span<const TensorView>, double* expected) const override {
        write_packed_bytes(weights_, static_cast<std::int64_t>(packed_bytes(problem())), expected);
    }
    Tolerance tolerance(Fill, std::size_t) const override { return {}; }

private:
    SeededWeights weights_;
};

class QuantiseTask final : public MovingTask {
public:
    QuantiseTask(const Signature& signature, const QuantiseShape& given)
        : MovingTask(make_quantise_problem(signature, given)), shape_(quantise_shape(problem())) {}

    std::string line() const override {
        std::string text = fmt::format("quantise --dtype {} --out-dtype {} --m {} --k {} --group-size {}",
                                       to_string(problem().signature().a[0].type), flag_value(to()), shape_.m, shape_.k,
                                       shape_.group_size);
        if (shape_.a.strides[0] != shape_.k) text += fmt::format(" --lda {}", shape_.a.strides[0]);
        if (shape_.out.strides[0] != shape_.k) text += fmt::format(" --ldc {}", shape_.out.strides[0]);
        return text + (shape_.scales.strides[0] != 1 ? " --scales-by-row" : "");
    }

    std::vector<TensorSpec> inputs() const override {
        return {{"a", problem().signature().a[0].type, {shape_.m, shape_.k}, shape_.a.strides, shape_.a.alignment}};
    }
    std::vector<TensorSpec> outputs() const override {
        return {{"out", to(), {shape_.m, shape_.k}, shape_.out.strides, shape_.out.alignment},
                {"scales",
                 DataType::f32,
                 {shape_.m, shape_.group_size > 0 ? (shape_.k + 127) / 128 : 1},
                 shape_.scales.strides,
                 shape_.scales.alignment}};
    }
    Arguments bind(std::span<const TensorView> views, std::span<const TensorView> outputs) const override {
        return bind_by_name(problem(), inputs(), views, outputs);
    }
    void compute_reference(std::span<const TensorView> inputs, double* expected) const override {
        quantise_exactly(inputs[0], shape_.group_size, to(), expected);
    }
    Tolerance tolerance(Fill, std::size_t) const override { return {.relative = 0x1p-21}; }

private:
    DataType to() const { return problem().signature().out.type; }

    const QuantiseShape& shape_;
};

}  // namespace

std::unique_ptr<Task> make_pack_task(const SeededWeights& weights) { return std::make_unique<PackTask>(weights); }

std::unique_ptr<Task> make_quantise_task(const Signature& signature, const QuantiseShape& shape) {
    return std::make_unique<QuantiseTask>(signature, shape);
}

}  // namespace ck::profiler
