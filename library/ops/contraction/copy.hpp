// The copy between a tensor and its stand-in in the workspace, by the permute operator.
#pragma once

#include "ck/instances/device.hpp"
#include "ck/instances/problem.hpp"
#include "ops/contraction/axes.hpp"

namespace ck::detail::contraction {

class Copy {
public:
    /// Where an axis has its strides.
    static constexpr std::size_t of_source = 0, of_target = 1;

    /// Throws an Error if the target is too large, or this build cannot copy the type.
    Copy(DataType type, Axes axes, int source_alignment, int target_alignment);

    double seconds(const Device& device) const;
    void launch(const std::byte* source, std::byte* target, hipStream_t stream) const;

private:
    /// Those past the rank of a permute. Each place along them is a launch.
    Axes looped_;
    bool transposes_;
    std::optional<Problem> permute_;
};

}  // namespace ck::detail::contraction
