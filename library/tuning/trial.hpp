#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ck/instances/device_buffer.hpp"
#include "ck/instances/plan.hpp"

namespace ck::detail {

/// Stand-ins for the tensors of a problem, on which plans are timed and compared. The inputs are multiples of 1/4, so
/// that sums are exact in any order and a single missing term shows.
class Trial {
public:
    Trial(const Problem& problem, const Arguments& callers, std::size_t workspace_bytes);

    const Arguments& arguments() const { return first_.arguments; }

    /// Runs the plan that others are then compared with.
    void run_candidate(const Plan& plan);
    /// Runs another. True if it gives the candidate's result, and nothing if it writes no result at all.
    std::optional<bool> confirm_with(const Plan& witness);

private:
    struct Output {
        DeviceBuffer buffer;
        DataType type;
        unsigned char poison;
    };

    struct Side {
        Arguments arguments;
        std::vector<Output> outputs;
    };

    const void* add_input(const TensorExtent& tensor);
    Side make_side(const Arguments& inputs) const;
    void run_on(const Side& side, const Plan& plan) const;

    const ProblemData& problem_;
    std::vector<DeviceBuffer> inputs_;
    DeviceBuffer workspace_;
    Side first_, second_;
};

}  // namespace ck::detail
