#pragma once

#include "ck/instances/permute.hpp"
#include "core/task.hpp"

namespace ck::profiler {

struct PermuteSettings {
    DataType type;
    PermuteShape shape;
    std::optional<float> scale{};
    std::optional<DataType> out_type{};
};

class PermuteTask final : public MovingTask {
public:
    explicit PermuteTask(const PermuteSettings& settings);

    std::string line() const override;
    std::vector<TensorSpec> inputs() const override;
    std::vector<TensorSpec> outputs() const override;
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;
    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    Tolerance tolerance(Fill fill, std::size_t output) const override;

private:
    PermuteSettings settings_;
};

/// The settings under which the profiler runs a signature.
PermuteSettings settings_for(const Signature& signature, const PermuteShape& shape);

}  // namespace ck::profiler
