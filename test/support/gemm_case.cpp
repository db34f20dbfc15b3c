#include "support/gemm_case.hpp"

#include <algorithm>

#include "core/device/number_format.hpp"

namespace ck::test {

GemmSettings plain_gemm(DataType type, const GemmShape& shape) {
    return {.a = {type, Layout::row}, .b = {type, Layout::col}, .out = {type, Layout::row}, .shape = shape};
}

GemmCase::GemmCase(const GemmSettings& settings, Fill fill) : task_(settings), bench_(task_, {.fill = fill}) {}

void GemmCase::assign(std::size_t input, const Pattern& pattern) const {
    const profiler::Tensor& tensor = bench_.inputs().at(input);
    const profiler::TensorView view = tensor.view();
    std::vector<std::byte> bytes(tensor.spec().span_bytes());
    throw_on_failure(hipMemcpy(bytes.data(), view.data, bytes.size(), hipMemcpyDeviceToHost), "reading an input");
    const std::int64_t columns = view.lengths[view.rank - 1];
    const std::int64_t rows = view.rank > 1 ? view.lengths[view.rank - 2] : 1;
    for (std::int64_t i = 0; i < view.count; ++i) {
        profiler::write_element(bytes.data(), view.type, view.offset(i), pattern(i / columns % rows, i % columns));
    }
    throw_on_failure(hipMemcpy(view.data, bytes.data(), bytes.size(), hipMemcpyHostToDevice), "writing an input");
}

std::vector<Plan> accepting_plans(const Problem& problem, const Knobs& knobs) {
    std::vector<Plan> plans;
    for (const auto& [instance, device] : candidates()) {
        if (instance.serves(problem) && instance.supports(problem, *device)) {
            plans.emplace_back(instance, problem, knobs, *device);
        }
    }
    return plans;
}

std::vector<Plan> required_plans(const profiler::Task& task, const Knobs& knobs) {
    std::vector<Plan> plans = accepting_plans(task.problem(), knobs);
    if (plans.empty() && CK_COMPLETE_BUILD && !is_emulated()) ADD_FAILURE() << "no instance accepts " << task.line();
    if (plans.empty() && is_emulated()) std::printf("no emulated instance accepts %s\n", task.line().c_str());
    return plans;
}

void GemmCase::expect_correct(const Plan& plan) {
    EXPECT_EQ(bench_.find_fault(profiler::make_contender(plan)), "") << plan.instance().id() << ": " << task_.line();
}

void GemmCase::expect_correct(const Knobs& knobs) {
    for (const Plan& plan : required_plans(knobs)) expect_correct(plan);
}

void GemmCase::expect_values(const Pattern& pattern, const Knobs& knobs) {
    for (const Plan& plan : required_plans(knobs)) {
        bench_.run(profiler::make_contender(plan));
        expect_output(pattern, plan.instance().id());
    }
}

void GemmCase::expect_output(const Pattern& pattern, std::string_view producer) const {
    const GemmShape& shape = gemm_shape(problem());
    const std::vector<double> output = bench_.outputs()[0].to_host();
    for (std::int64_t i = 0; i < std::ssize(output); ++i) {
        const std::int64_t row = i / shape.n % shape.m, column = i % shape.n;
        ASSERT_EQ(output[i], pattern(row, column))
            << producer << " at row " << row << ", column " << column << ": " << task_.line();
    }
}

}  // namespace ck::test
