// Runs a pooling, permute or im2col problem on every instance that accepts it.
#pragma once

#include <algorithm>
#include <cstring>
#include <set>

#include "core/bench.hpp"
#include "core/device/number_format.hpp"
#include "support/gemm_case.hpp"

namespace ck::test {

/// A test over the signatures of some operators, which fails if one of their instances never ran.
class CoveringTest : public DeviceTest {
protected:
    std::vector<Signature> signatures_of(const std::set<Operator>& operators) {
        std::vector<Signature> signatures;
        for (const Candidate& candidate : candidates()) {
            const Signature& signature = candidate.instance.signature();
            if (!operators.contains(signature.op)) continue;
            never_run_.insert(candidate.instance.id());
            if (std::ranges::count(signatures, signature) == 0) signatures.push_back(signature);
        }
        return signatures;
    }

    void check(const profiler::Task& task, Fill fill = Fill::uniform) {
        profiler::Bench bench(task, {.fill = fill});
        for (const Plan& plan : required_plans(task)) {
            EXPECT_EQ(bench.find_fault(profiler::make_contender(plan)), "")
                << plan.instance().id() << ": " << task.line();
            never_run_.erase(plan.instance().id());
        }
    }

    void TearDown() override { EXPECT_EQ(never_run_, std::set<std::string_view>{}); }

private:
    std::set<std::string_view> never_run_;
};

using Values = std::vector<double>;

/// Sets the elements of a tensor, in C order.
inline void assign(const profiler::Tensor& tensor, const Values& values) {
    const profiler::TensorView view = tensor.view();
    ASSERT_EQ(std::ssize(values), view.count);
    std::vector<std::byte> bytes(tensor.spec().span_bytes(), std::byte{profiler::poison_byte(view.type)});
    for (std::int64_t i = 0; i < view.count; ++i) {
        const std::int64_t offset = view.offset(i);
        if (std::isfinite(values[i])) profiler::write_element(bytes.data(), view.type, offset, values[i]);
        if (!std::isinf(values[i])) continue;
        // Only minus infinity is needed. The poison is already NaN.
        const std::uint32_t bits = view.type == DataType::f16    ? 0xfc00
                                   : view.type == DataType::bf16 ? 0xff80
                                                                 : 0xff800000;
        std::memcpy(bytes.data() + offset * size_of(view.type), &bits, size_of(view.type));
    }
    throw_on_failure(hipMemcpy(view.data, bytes.data(), bytes.size(), hipMemcpyHostToDevice), "writing an input");
}

/// Runs every accepting instance twice on these inputs, and compares each output exactly. NaN equals NaN.
inline void expect_values(const profiler::Task& task, const std::vector<Values>& inputs,
                          const std::vector<Values>& outputs) {
    profiler::Bench bench(task, {.verify = false});
    for (std::size_t i = 0; i < inputs.size(); ++i) assign(bench.inputs()[i], inputs[i]);
    const auto same = [](double left, double right) {
        return left == right || (std::isnan(left) && std::isnan(right));
    };
    for (const Plan& plan : required_plans(task)) {
        bench.run(profiler::make_contender(plan));
        if (task.problem().signature().op != Operator::col2im) {
            plan.launch(bench.arguments());
            throw_on_failure(hipDeviceSynchronize(), "running it again");
        }
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const Values got = bench.outputs()[i].to_host();
            ASSERT_EQ(got.size(), outputs[i].size());
            const auto [wrong, right] = std::ranges::mismatch(got, outputs[i], same);
            EXPECT_TRUE(wrong == got.end()) << plan.instance().id() << " gave " << *wrong << " for " << *right << " at "
                                            << wrong - got.begin() << ": " << task.line();
        }
    }
}

}  // namespace ck::test
