#pragma once

#include "ops/conv/conv_task.hpp"
#include "support/strided_case.hpp"

namespace ck::test {

using profiler::ConvLayout;
using profiler::ConvSettings;
using profiler::ConvTask;

inline constexpr Operator conv_directions[] = {Operator::conv_fwd, Operator::conv_bwd_data, Operator::conv_bwd_weight};

inline ConvTask plain_conv(Operator op, DataType type, const ConvShape& shape) {
    return ConvTask({.op = op, .a = type, .b = type, .out = type, .shape = shape});
}

/// Every accepting instance must match the reference.
inline void expect_correct(const ConvTask& task, Fill fill = Fill::uniform) {
    const std::vector<Plan> plans = required_plans(task);
    profiler::Bench bench(task, {.fill = fill});
    for (const Plan& plan : plans)
        EXPECT_EQ(bench.find_fault(profiler::make_contender(plan)), "") << plan.instance().id() << ": " << task.line();
}

}  // namespace ck::test
