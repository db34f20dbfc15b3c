#pragma once

#include "ck/instances/gemm.hpp"
#include "epilogue.hpp"
#include "task.hpp"

namespace ck::profiler {

/// A GEMM as a user states it. An operand of type tf32 holds f32.
struct GemmSettings {
    Operand a, b, out;
    /// If `shape.ds` is empty, the Ds are laid out as the epilogue's name implies.
    GemmShape shape;
    const Epilogue* epilogue = &find_epilogue("none");
    /// If empty, the Ds have the output's type.
    SmallList<Operand, max_d_tensors> ds{};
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
    TensorSpec output() const override;
    Arguments bind(std::span<const TensorView> inputs, const TensorView& output) const override;

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    double reference_scratch_bytes() const override;
    Tolerance tolerance(Fill fill) const override;

    std::vector<Contender> peers(const Arguments& sample) const override;

private:
    const GemmShape& shape() const { return gemm_shape(problem_); }

    GemmSettings settings_;
    Problem problem_;
};

/// What the output holds unless the user says otherwise.
DataType default_output_type(DataType input);

}  // namespace ck::profiler
