#pragma once

#include "ops/gemm/gemm_task.hpp"

namespace ck::profiler {

/// Products that differ only in shape, run as one problem. Its tensors are those of each group in turn.
class GroupedGemmTask final : public Task {
public:
    /// Throws an Error if the problem is invalid. There must be a group.
    explicit GroupedGemmTask(const std::vector<GemmSettings>& groups);

    std::string line() const override;
    const Problem& problem() const override { return problem_; }
    double flop() const override { return sum(&GemmTask::flop); }
    double bytes() const override { return sum(&GemmTask::bytes); }

    std::vector<TensorSpec> inputs() const override { return gather(&GemmTask::inputs); }
    std::vector<TensorSpec> outputs() const override { return gather(&GemmTask::outputs); }
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const override;

    void compute_reference(std::span<const TensorView> inputs, double* expected) const override;
    double reference_scratch_bytes() const override { return sum(&GemmTask::reference_scratch_bytes); }
    Tolerance tolerance(Fill fill, std::size_t output) const override { return groups_[output].tolerance(fill, 0); }

    /// A loop that gives each group to the vendor's fastest algorithm for it.
    std::vector<Contender> peers(const Arguments& sample) const override;

private:
    double sum(double (GemmTask::*amount)() const) const;
    std::vector<TensorSpec> gather(std::vector<TensorSpec> (GemmTask::*tensors)() const) const;
    std::span<const TensorView> inputs_of(std::size_t group, std::span<const TensorView> inputs) const;

    std::vector<GemmTask> groups_;
    Problem problem_;
};

}  // namespace ck::profiler
