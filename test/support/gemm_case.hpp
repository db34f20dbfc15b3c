#pragma once

#include <functional>

#include "core/bench.hpp"
#include "ops/gemm/gemm_task.hpp"
#include "support/platform.hpp"

namespace ck::test {

using profiler::Fill;
using profiler::GemmSettings;
using profiler::settings_for;

/// A value for each row and column of a matrix, the same in every batch entry.
using Pattern = std::function<double(std::int64_t row, std::int64_t column)>;

inline Pattern all(double value) {
    return [value](std::int64_t, std::int64_t) { return value; };
}

/// Row-major A, column-major B and a row-major output, all of one type.
GemmSettings plain_gemm(DataType type, const GemmShape& shape);

/// A plan for each instance under test that accepts the problem.
std::vector<Plan> accepting_plans(const Problem& problem, const Knobs& knobs = {});
/// The same, but it fails the test if there is none although the build is complete.
std::vector<Plan> required_plans(const profiler::Task& task, const Knobs& knobs = {});

/// One problem with its tensors, each surrounded by poison, to be run on every instance that accepts it.
class GemmCase {
public:
    explicit GemmCase(const GemmSettings& settings, Fill fill = Fill::uniform);

    /// Input 0 is A, 1 is B, and the Ds follow. After this, only expect_values is meaningful.
    void assign(std::size_t input, const Pattern& pattern) const;

    std::vector<Plan> plans(const Knobs& knobs = {}) const { return accepting_plans(problem(), knobs); }
    std::vector<Plan> required_plans(const Knobs& knobs = {}) const { return test::required_plans(task_, knobs); }

    /// Compares with the reference, and looks for stray writes.
    void expect_correct(const Plan& plan);
    void expect_correct(const Knobs& knobs = {});
    /// Compares exactly.
    void expect_values(const Pattern& pattern, const Knobs& knobs = {});
    /// Compares the output as it is now.
    void expect_output(const Pattern& pattern, std::string_view producer) const;

    const Problem& problem() const { return task_.problem(); }
    profiler::Bench& bench() { return bench_; }

private:
    profiler::GemmTask task_;
    profiler::Bench bench_;
};

}  // namespace ck::test
