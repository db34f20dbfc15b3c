#pragma once

#include "ck/instances/launch_timer.hpp"
#include "core/task.hpp"

namespace ck::profiler {

struct BenchSettings {
    Fill fill = Fill::uniform;
    std::uint64_t seed = 1;
    bool verify = true;
    bool time = false;
    Timing timing = default_timing;
    /// A few elements of the task's data are NaN, most of them at an edge.
    bool has_nans = false;
};

/// The tensors of one task on the device, on which contenders are checked and timed.
class Bench {
public:
    /// Throws ErrorCode::out_of_memory, before allocating anything, if the task does not fit.
    Bench(const Task& task, const BenchSettings& settings);

    /// Makes room for this contender's workspace. Timers made before it are no longer valid.
    void reserve(const Contender& contender);

    /// Runs it once, on a poisoned output and workspace, and waits.
    void run(const Contender& contender);
    /// Runs it and describes what it got wrong. Empty if nothing.
    std::string find_fault(const Contender& contender);
    /// A timer of at least `launches` launches that rotate through the buffer sets.
    LaunchTimer make_timer(const Contender& contender, int launches) const;
    /// Of one launch on a warm cache. It only tells the hopeless from the others.
    double time_once(const Contender& contender) const;

    const std::vector<Tensor>& inputs() const { return inputs_; }
    const std::vector<Tensor>& outputs() const { return outputs_; }
    std::vector<double> expected(std::size_t output) const;
    Arguments arguments(int set = 0) const;

private:
    const double* expected_on_device(std::size_t output) const;
    std::string describe_mismatch(std::size_t output, std::int64_t index) const;

    const Task& task_;
    BenchSettings settings_;
    int sets_;
    std::vector<Tensor> inputs_;
    std::vector<Tensor> outputs_;
    DeviceBuffer expected_;
    DeviceBuffer workspace_;
    DeviceBuffer flag_{sizeof(std::int64_t)};
};

}  // namespace ck::profiler
