#pragma once

#include "ck/instances/gemm.hpp"
#include "core/epilogue.hpp"
#include "core/task.hpp"

namespace ck::profiler {

/// A GEMM as a user states it. An operand of type tf32 holds f32.
struct GemmSettings {
    Operand a, b, out;
    /// A D that is missing from `shape.ds` is laid out as the epilogue's name implies.
    GemmShape shape;
    const Epilogue* epilogue = &find_epilogue("none");
    /// If empty, the Ds have `d_type`, or else the type that the epilogue implies.
    SmallList<Operand, max_d_tensors> ds{};
    std::optional<DataType> d_type{};
    /// A and B are rounded to this narrower type before they are multiplied.
    std::optional<DataType> compute{};
    float alpha = 1;
    float beta = 1;
};

class GemmTask final : public Task {
public:
    /// Throws an Error if the problem is invalid.
    explicit GemmTask(GemmSettings settings);

    std::string line() const override;
    const Problem& problem() const override { return problem_; }
    double flop() const override;
    double bytes() const override;

    std::vector<TensorSpec> inputs() const override;
    std::vector<TensorSpec> outputs() const override;
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;

    void complete_inputs(std::span<const TensorView> inputs) const override {
        complete_product(inputs, *settings_.epilogue, double(shape().k));
    }
    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    double reference_scratch_bytes() const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

    std::vector<Contender> peers(const Arguments& sample) const override;

    const GemmSettings& settings() const { return settings_; }
    const GemmShape& shape() const { return gemm_shape(problem_); }

private:
    GemmSettings settings_;
    Problem problem_;
};

/// One problem, or its groups, as a line of named flags after the command's name.
std::string gemm_flags_of(std::span<const GemmSettings> groups);

/// What the output holds unless the user says otherwise.
DataType default_output_type(DataType a, DataType b);

/// The settings under which the profiler runs a signature.
GemmSettings settings_for(const Signature& signature, const GemmShape& shape);

}  // namespace ck::profiler
