#pragma once

#include "ck/instances/conv.hpp"
#include "core/epilogue.hpp"
#include "core/task.hpp"

namespace ck::profiler {

/// Of images. The filter is GKYXC, except under `nchw`, where it is GKCYX as in PyTorch.
enum class ConvLayout : std::uint8_t { nhwc, gnhwc, nchw, ngchw };

/// A convolution as a user states it. An operand of type tf32 holds f32.
struct ConvSettings {
    Operator op = Operator::conv_fwd;
    DataType a = DataType::f16, b = DataType::f16, out = DataType::f16;
    /// Tensors without strides follow `layout`, and a D without them is laid out as the epilogue's name implies.
    ConvShape shape;
    ConvLayout layout = ConvLayout::nhwc;
    const Epilogue* epilogue = &find_epilogue("none");
    std::optional<DataType> d_type{};
    /// A and B are rounded to these narrower types before they are multiplied.
    std::optional<DataType> a_compute{}, b_compute{};
    float alpha = 1;
    float beta = 1;
};

class ConvTask final : public Task {
public:
    /// Throws an Error if the problem is invalid.
    explicit ConvTask(ConvSettings settings);

    std::string line() const override;
    const Problem& problem() const override { return problem_; }
    double flop() const override;
    double bytes() const override;

    std::vector<TensorSpec> inputs() const override;
    std::vector<TensorSpec> outputs() const override;
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;

    void complete_inputs(std::span<const TensorView> inputs) const override {
        complete_product(inputs, *settings_.epilogue, depth());
    }
    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    double reference_scratch_bytes() const override;
    std::size_t data_input() const override { return settings_.op == Operator::conv_bwd_weight ? 1 : 0; }
    Tolerance tolerance(Fill fill, std::size_t output) const override;

    std::vector<Contender> peers(const Arguments& sample) const override;

private:
    /// The products in a sum.
    double depth() const;
    Formula formula() const { return settings_.epilogue->formula(settings_.alpha, settings_.beta); }

    ConvSettings settings_;
    Problem problem_;
};

/// A problem as a line of named flags.
std::string conv_line_of(const ConvSettings& given, const ConvShape& settled);

}  // namespace ck::profiler
