#pragma once

#include "ck/instances/pool_indices.hpp"
#include "ck/instances/unfold.hpp"
#include "core/task.hpp"

namespace ck::profiler {

struct PoolSettings {
    DataType type;
    PoolMode mode;
    Direction direction;
    PoolShape shape;
    /// Runs max pooling backward as a scatter, without telling it the geometry.
    bool is_flat = false;
    bool numbers_pixels = false;
};

class PoolTask final : public MovingTask {
public:
    explicit PoolTask(const PoolSettings& settings);

    std::string line() const override;
    std::vector<TensorSpec> inputs() const override;
    std::vector<TensorSpec> outputs() const override;
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;
    void complete_inputs(std::span<const TensorView> inputs) const override;
    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

    /// With every list filled in.
    const PoolShape& shape() const { return shape_; }

private:
    bool is_forward() const { return settings_.direction == Direction::forward; }
    bool has_indices() const { return !problem().signature().b.empty(); }
    std::vector<TensorSpec> input_side() const;
    std::vector<TensorSpec> output_side() const;

    PoolSettings settings_;
    PoolShape shape_;
};

class UnfoldTask final : public MovingTask {
public:
    UnfoldTask(const Signature& signature, const UnfoldShape& shape)
        : MovingTask(make_unfold_problem(signature, shape)), given_(shape) {}

    std::string line() const override;
    std::vector<TensorSpec> inputs() const override;
    std::vector<TensorSpec> outputs() const override;
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;
    void start_outputs(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;
    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

    TensorSpec matrix() const;

private:
    bool writes_matrix() const { return problem().signature().op == Operator::im2col; }
    TensorSpec image(const char* name) const;

    UnfoldShape given_;
};

/// The settings under which the profiler runs a signature.
PoolSettings settings_for(const Signature& signature, const PoolShape& shape);

}  // namespace ck::profiler
