#pragma once

#include "ck/instances/contraction.hpp"
#include "core/epilogue.hpp"
#include "core/task.hpp"

namespace ck::profiler {

/// A contraction as a user states it. An operand of type tf32 holds f32.
struct ContractionSettings {
    DataType a, b, out;
    /// A D without strides is laid out as the epilogue's name implies.
    ContractionShape shape;
    const Epilogue* epilogue = &find_epilogue("none");
    /// If empty, the Ds have the types that the epilogue implies.
    SmallList<DataType, max_d_tensors> ds{};
    /// A and B are rounded to this narrower type before they are multiplied.
    std::optional<DataType> compute{};
    float alpha = 1;
    float beta = 1;
};

class ContractionTask final : public Task {
public:
    /// Throws an Error if the problem is invalid.
    explicit ContractionTask(ContractionSettings settings);

    std::string line() const override;
    const Problem& problem() const override { return problem_; }
    double flop() const override;
    double bytes() const override;

    std::vector<TensorSpec> inputs() const override;
    std::vector<TensorSpec> outputs() const override;
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;

    void complete_inputs(std::span<const TensorView> inputs) const override;
    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    double reference_scratch_bytes() const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

    std::vector<Contender> peers(const Arguments& sample) const override;

    const ContractionShape& shape() const { return contraction_shape(problem_); }

private:
    /// The GEMM of the same size.
    GemmShape flat_shape() const;

    ContractionSettings settings_;
    Problem problem_;
};

/// The lengths of a tensor with those two sides.
Sizes lengths_with(Sizes batch, const Sizes& first, const Sizes& second);

/// Packed strides, if the axes lie in this order from the slowest to the fastest. The others have a stride of 0.
Sizes strides_in_order(const Sizes& lengths, const Sizes& order);

/// That many numbers, counting up from the first.
Sizes numbers_from(std::size_t first, std::size_t count);

}  // namespace ck::profiler
