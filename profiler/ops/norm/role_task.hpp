// What the tasks of this folder share: their tensors are those that the problem lists, by role.
#pragma once

#include <map>

#include "ck/instances.hpp"
#include "core/task.hpp"
#include "ops/norm/values.hpp"

namespace ck::profiler {

class RoleTask : public MovingTask {
public:
    std::vector<TensorSpec> inputs() const final { return inputs_; }
    std::vector<TensorSpec> outputs() const final { return outputs_; }
    double bytes() const final;
    Arguments bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const final;
    void start_outputs(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const final;
    void compute_reference(std::span<const TensorView> inputs, double* expected) const final;
    double reference_scratch_bytes() const final;

protected:
    /// By role. What an output held before is there under its role too.
    using Named = std::map<std::string, Values>;

    /// A tensor has some of the problem's axes, and a length of 1 in the others.
    struct Place {
        Sizes lengths, axes;
        TensorStorage storage;
    };

    RoleTask(Problem problem, const Constants& constants) : MovingTask(std::move(problem)), constants_(constants) {}

    /// A constructor calls it last.
    void list_tensors(const std::function<Place(std::string_view role)>& place_of);
    virtual Named reference(const Named& inputs) const = 0;

    const Constants& constants() const { return constants_; }
    /// Those that are not at their default, and the activation.
    std::string common_flags() const;
    Values activated_and_scaled(const Values& values) const;
    /// One unit of the roundoff of the kernels, times alpha.
    double unit() const;

private:
    Constants constants_;
    std::vector<TensorSpec> inputs_, outputs_;
    /// For each input.
    std::vector<Sizes> broadcast_lengths_;
};

/// All of that many, or those that are not among `except`.
Sizes axes_of(const Sizes& lengths, const Sizes& except = {});

/// With a length of 1 in all other axes.
Sizes only_along(const Sizes& lengths, const Sizes& axes);

double count_along(const Sizes& lengths, const Sizes& axes);

}  // namespace ck::profiler
