// Every GEMM instance against the reference, on ragged problems and short K loops.
#include <map>
#include <set>

#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

/// How the leading dimensions and pointers of a problem are aligned.
enum class Alignment : std::uint8_t { sixteen_bytes, one_element };

MatrixStorage padded(Operand operand, std::int64_t rows, std::int64_t columns, Alignment alignment) {
    const std::int64_t line = operand.layout == Layout::row ? columns : rows;
    if (alignment == Alignment::one_element) return {.ld = line | 1, .alignment = size_of(operand.type)};
    return {.ld = (line / 16 + 1) * 16};
}

GemmSettings padded_problem(const Signature& signature, GemmShape shape, Alignment alignment) {
    shape.a = padded(signature.a[0], shape.m, shape.k, alignment);
    shape.b = padded(signature.b[0], shape.k, shape.n, alignment);
    shape.out = padded(signature.out, shape.m, shape.n, alignment);
    for (const Operand d : signature.ds) shape.ds.push_back(padded(d, shape.m, shape.n, alignment));
    return settings_for(signature, shape);
}

/// Turns every D into one repeated vector.
GemmSettings with_vector_ds(GemmSettings settings) {
    for (MatrixStorage& d : settings.shape.ds) d = {.ld = 0, .alignment = d.alignment};
    return settings;
}

/// The parameter is a kernel family and the type in which it multiplies A.
class GemmInstances : public DeviceTest, public testing::WithParamInterface<std::string> {
public:
    static std::string group_of(Instance instance) {
        if (instance.signature().op != Operator::gemm) return {};
        return std::string(instance.family()) + "_" + std::string(to_string(instance.signature().a_compute));
    }

protected:
    void SetUp() override {
        DeviceTest::SetUp();
        if (IsSkipped()) return;
        for (const Candidate& candidate : candidates()) {
            if (group_of(candidate.instance) != GetParam()) continue;
            signatures.emplace(to_string(candidate.instance.signature()), candidate.instance.signature());
            never_run.insert(candidate.instance.id());
        }
        if (signatures.empty()) GTEST_SKIP() << "this device cannot run " << GetParam();
    }

    void check(const GemmSettings& settings, const Knobs& knobs = {}) {
        GemmCase gemm(settings);
        for (const Plan& plan : gemm.required_plans(knobs)) {
            if (group_of(plan.instance()) != GetParam()) continue;
            gemm.expect_correct(plan);
            never_run.erase(plan.instance().id());
        }
    }

    std::map<std::string, Signature> signatures;
    std::set<std::string_view> never_run;
};

TEST_P(GemmInstances, EveryOneIsRightOnRaggedSizes) {
    // On hardware there are more tiles than multiprocessors, so that persistent blocks take several.
    const GemmShape many_tiles = is_emulated()    ? GemmShape{.m = 131, .n = 139, .k = 75}
                                 : CK_BACKEND_CPU ? GemmShape{.m = 67, .n = 147, .k = 563, .batch = 2}
                                                  : GemmShape{.m = 1301, .n = 1739, .k = 331, .batch = 5};
    const GemmShape whole_vectors{
        .m = many_tiles.m / 16 * 16 + 16, .n = many_tiles.n / 16 * 16 + 16, .k = many_tiles.k / 16 * 16 + 16};
    for (const auto& [name, signature] : signatures) {
        check(padded_problem(signature, many_tiles, Alignment::sixteen_bytes));
        check(padded_problem(signature, whole_vectors, Alignment::sixteen_bytes), {.split_k = 1});
        check(with_vector_ds(padded_problem(signature, {.m = 48, .n = 80, .k = is_emulated() ? 304 : 1104},
                                            Alignment::sixteen_bytes)),
              {.split_k = 3});
        check(with_vector_ds(
            padded_problem(signature, {.m = 7, .n = 83, .k = 41, .batch = 2}, Alignment::sixteen_bytes)));
        check(padded_problem(signature, {.m = 33, .n = 35, .k = 37, .batch = 2}, Alignment::one_element));
    }
    EXPECT_EQ(never_run, std::set<std::string_view>{});
}

TEST_P(GemmInstances, AreRightForKLoopsOfOneToSixSteps) {
    for (const Candidate& candidate : candidates()) {
        const Instance instance = candidate.instance;
        if (group_of(instance) != GetParam() || instance.family() != "tiled") continue;
        const std::string tile = instance.parameters().at(1).value;
        const int depth = std::stoi(tile.substr(tile.rfind('x') + 1));
        for (int steps = 1; steps <= 6; ++steps) {
            // In turn full, and short by as much as the widest vector allows.
            const GemmShape shape{.m = 16, .n = 48, .k = steps * depth - (depth > 16 ? steps % 2 * 16 : 0)};
            GemmCase gemm(settings_for(instance.signature(), shape));
            if (!instance.supports(gemm.problem(), *candidate.device)) continue;
            gemm.expect_correct(Plan(instance, gemm.problem(), {.split_k = 1}, *candidate.device));
            never_run.erase(instance.id());
        }
    }
    if (!GetParam().starts_with("tiled")) GTEST_SKIP() << "GemmHardCases.VeryShortKLoops covers this family";
    EXPECT_EQ(never_run, std::set<std::string_view>{});
}

std::set<std::string> instance_groups() {
    std::set<std::string> groups;
    for (const Instance instance : instances_under_test()) {
        if (instance.signature().op == Operator::gemm) groups.insert(GemmInstances::group_of(instance));
    }
    return groups;
}

INSTANTIATE_TEST_SUITE_P(, GemmInstances, testing::ValuesIn(instance_groups()),
                         [](const auto& group) { return group.param; });

}  // namespace
}  // namespace ck::test
