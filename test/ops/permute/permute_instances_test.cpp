// Every permute instance against the reference, and the cases that such kernels get wrong.
#include <random>

#include "ops/permute/permute_task.hpp"
#include "support/strided_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using profiler::PermuteTask;

class PermuteInstances : public CoveringTest {};

TEST_F(PermuteInstances, EveryOneIsRightOnTransposesAndSwizzles) {
    // On hardware there are more tiles than blocks, so that each takes several.
    const std::int64_t many = is_emulated() ? 3 : CK_BACKEND_CPU ? 7 : 150;
    for (const Signature& signature : signatures_of({Operator::permute})) {
        for (const PermuteShape& shape : {PermuteShape{{many, 144, 208}, {0, 2, 1}},
                                          {{many, 3, 1, 400}, {0, 2, 3, 1}},
                                          {{many, 400, 2}, {0, 2, 1}},
                                          {{2, many, 4, 5, 9, 2, 16}, {0, 1, 4, 2, 5, 3, 6}},
                                          {{2, many, 4, 5, 9, 4, 16}, {0, 1, 2, 4, 5, 3, 6}}}) {
            check(PermuteTask(profiler::settings_for(signature, shape)));
        }
    }
}

class PermuteHardCases : public CoveringTest {};

TEST_F(PermuteHardCases, AnEmptyTensorLaunchesNothingAndNeedsNoPointers) {
    const PermuteTask task({f16, {{4, 0, 3}, {2, 0, 1}}});
    EXPECT_TRUE(task.problem().empty());
    for (const Plan& plan : required_plans(task)) EXPECT_NO_THROW(plan.launch({}));
}

TEST_F(PermuteHardCases, AwkwardShapes) {
    check(PermuteTask({f16, {{2, 1, 5, 3, 1, 7}, {5, 0, 3, 1, 4, 2}, {{400, 3, 71, 19, 5, 2}}}}));
    check(PermuteTask({f16, {{9, 1}, {1, 0}}}));
    check(PermuteTask({bf16, {{1, 1}, {1, 0}}}));
    expect_values(PermuteTask({f16, {{2, 3}, {1, 0}}}), {{1, 2, 3, 4, 5, 6}}, {{1, 4, 2, 5, 3, 6}});
}

TEST_F(PermuteHardCases, RunsThatStartAndEndInsideAVector) {
    const std::int64_t rows = is_emulated() ? 131 : 1531;
    for (const DataType type : {i8, f16, f32}) {
        const TensorStorage unaligned{.alignment = size_of(type)};
        check(PermuteTask({type, {{rows, 197}, {1, 0}, unaligned, unaligned}}));
        check(PermuteTask({type, {{7, rows, 3, 11}, {3, 1, 0, 2}}}));
    }
}

// Nothing follows these buffers, so the emulator's AddressSanitizer sees a vector that passes their ends.
TEST_F(PermuteHardCases, ATensorThatEndsInsideAVector) {
    constexpr std::size_t rows = 45, columns = 37;
    std::vector<std::uint8_t> values(rows * columns), expected(values.size());
    std::ranges::generate(values, std::mt19937(2));
    for (std::size_t i = 0; i < values.size(); ++i) expected[i % columns * rows + i / columns] = values[i];
    const DeviceBuffer in(values.size()), out(values.size());
    throw_on_failure(hipMemcpy(in.data(), values.data(), in.size(), hipMemcpyHostToDevice), "filling");
    for (const Plan& plan : accepting_plans(make_permute_problem(permute_signature(i8), {{rows, columns}, {1, 0}}))) {
        throw_on_failure(hipMemset(out.data(), 0xa5, out.size()), "poisoning");
        plan.launch({.a = in.data(), .out = out.data()});
        throw_on_failure(hipMemcpy(values.data(), out.data(), out.size(), hipMemcpyDeviceToHost), "reading");
        EXPECT_EQ(values, expected) << plan.instance().id();
    }
}

TEST_F(PermuteHardCases, MoreThan2To31Elements) {
    if (is_emulated()) GTEST_SKIP() << "it would take hours";
    constexpr std::size_t lines = 3 * 27000, columns = 27001;
    const Problem problem = make_permute_problem(permute_signature(i8), {{3, 27000, columns}, {2, 0, 1}});
    std::size_t free_bytes = 0, total_bytes = 0;
    throw_on_failure(hipMemGetInfo(&free_bytes, &total_bytes), "asking for free memory");
    if (free_bytes < 3 * lines * columns) GTEST_SKIP() << "it needs 6.6 GB";

    // A full reference would take 17 GB. So the input repeats with a prime period, and some rows of the output are
    // read.
    std::vector<std::uint8_t> period(1000003), row(lines);
    std::ranges::generate(period, std::mt19937(1));
    const DeviceBuffer in(lines * columns), out(lines * columns);
    for (std::size_t done = 0; done < in.size(); done += period.size()) {
        throw_on_failure(hipMemcpy(static_cast<std::byte*>(in.data()) + done, period.data(),
                                   std::min(period.size(), in.size() - done), hipMemcpyHostToDevice),
                         "filling");
    }
    const std::vector<Plan> plans = accepting_plans(problem);
    EXPECT_TRUE(!plans.empty() || !CK_COMPLETE_BUILD);
    for (const Plan& plan : plans) {
        throw_on_failure(hipMemset(out.data(), 0xa5, out.size()), "poisoning");
        plan.launch({.a = in.data(), .out = out.data()});
        for (std::size_t column = 0; column < columns; column += 125) {
            throw_on_failure(hipMemcpy(row.data(), static_cast<std::byte*>(out.data()) + column * lines, lines,
                                       hipMemcpyDeviceToHost),
                             "reading");
            std::size_t wrong = 0;
            for (std::size_t line = 0; line < lines; ++line)
                wrong += row[line] != period[(line * columns + column) % period.size()];
            ASSERT_EQ(wrong, 0U) << plan.instance().id() << " in row " << column;
        }
    }
}

}  // namespace
}  // namespace ck::test
