#pragma once

#include <span>

#include "core/contender.hpp"
#include "core/tensor.hpp"
#include "peers/copy.hpp"

namespace ck::profiler {

/// A problem of some operator, with all that the profiler must know about it. The rest of the profiler is written
/// against this class alone.
class Task {
public:
    virtual ~Task() = default;

    /// The problem as a line of named flags.
    virtual std::string line() const = 0;
    virtual const Problem& problem() const = 0;
    virtual double flop() const = 0;
    virtual double bytes() const = 0;

    virtual std::vector<TensorSpec> inputs() const = 0;
    virtual std::vector<TensorSpec> outputs() const = 0;
    virtual Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const = 0;

    /// What runs the task on a plan of its problem.
    virtual Contender contender_of(const Plan& plan) const { return make_contender(plan); }

    /// The input in which a NaN has only one right outcome. Whether others meet padding is left to the kernel.
    virtual std::size_t data_input() const { return 0; }
    /// Rewrites those inputs that may not hold just any random values.
    virtual void complete_inputs(std::span<const TensorView> /*inputs*/) const {}
    /// Gives a poisoned output the values that the operation adds to.
    virtual void start_outputs(std::span<const TensorView> /*inputs*/, std::span<const TensorView> /*outputs*/) const {}

    /// Writes the exact outputs, one after another and each in C order, to `expected` in device memory.
    virtual void compute_reference(std::span<const TensorView> inputs, double* expected) const = 0;
    /// Device memory that compute_reference takes while it runs.
    virtual double reference_scratch_bytes() const { return 0; }
    virtual Tolerance tolerance(Fill fill, std::size_t output) const = 0;

    /// Every algorithm that the vendor libraries of this build offer for the problem.
    virtual std::vector<Contender> peers(const Arguments& sample) const = 0;
};

/// An operation that only moves data. Its peer is a copy of as many bytes.
class MovingTask : public Task {
public:
    explicit MovingTask(Problem problem) : problem_(std::move(problem)) {}

    const Problem& problem() const override { return problem_; }
    double flop() const override { return 0; }
    double bytes() const override {
        double total = 0;
        for (const auto& tensors : {inputs(), outputs()}) {
            for (const TensorSpec& tensor : tensors) total += double(tensor.count()) * size_of(tensor.type);
        }
        return total;
    }
    std::vector<Contender> peers(const Arguments&) const override { return copy_peers(bytes()); }

private:
    Problem problem_;
};

}  // namespace ck::profiler
