// The cases that quantised layers get wrong. Seeded problems cover the rest.
#include "../../../examples/device_vector.hpp"
#include "ops/linear/tasks.hpp"
#include "support/strided_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using profiler::make_moe_task, profiler::Routing;

class LinearHardCases : public CoveringTest {
protected:
    /// Packs a checkpoint of one row for f16, and multiplies it by ones on every instance.
    static void expect_sum(const Signature& signature, const PackShape& shape, const Arguments& checkpoint,
                           double expected) {
        const Problem packing = make_pack_problem(signature, shape);
        const Problem product = make_linear_problem(
            linear_signature(f16, signature.a[0].type, f16),
            {.m = 1, .n = 1, .k = shape.k, .group_size = shape.group_size, .is_reordered = shape.is_reordered});
        const DeviceBuffer packed(packed_bytes(packing)), ones = upload(std::vector<std::uint16_t>(shape.k, 0x3c00)),
                                                          out(2);
        Arguments arguments = checkpoint;
        arguments.out = packed.data();
        for (const Plan& pack : accepting_plans(packing)) {
            pack.launch(arguments);
            for (const Plan& plan : accepting_plans(product)) {
                const DeviceBuffer workspace(plan.workspace_bytes());
                plan.launch({.a = ones.data(),
                             .b = packed.data(),
                             .out = out.data(),
                             .workspace = {workspace.data(), workspace.size()}});
                const double got = profiler::read_element(download<std::uint16_t>(out).data(), f16, 0);
                EXPECT_TRUE(std::isnan(expected) ? std::isnan(got) : got == expected)
                    << plan.instance().id() << " gave " << got;
            }
        }
    }
};

TEST_F(LinearHardCases, AGptqZeroPointIsStoredLessOne) {
    const DeviceBuffer codes = upload(std::vector<std::uint32_t>{0xfedcba98}), scales = upload(std::vector{0.5F});
    for (const auto& [format, stored, expected] :
         {std::tuple{"gptq", 7U, 14}, {"gptq_v2", 7U, 18}, {"gptq", 15U, 46}}) {
        const DeviceBuffer zero_points = upload(std::vector{stored});
        expect_sum(pack_signature(format, i4, f32, f16), {.n = 1, .k = 8, .has_zero_points = true},
                   {.a = codes.data(), .b = scales.data(), .others = {{"zero_points", zero_points.data()}}}, expected);
    }
}

TEST_F(LinearHardCases, GroupsThatAreOutOfRangeOrUnevenGiveNan) {
    const DeviceBuffer codes = upload(std::vector<std::int8_t>(64, 1)), scales = upload(std::vector{1.0F, 2.0F});
    for (const int last : {1, 0, -1, 1 << 30}) {
        std::vector<int> list(64);
        for (int column = 0; column < 64; ++column) list[column] = column == 63 ? last : column % 2;
        const DeviceBuffer groups = upload(list);
        expect_sum(pack_signature("plain", i8, f32, f16), {.n = 1, .k = 64, .group_size = 32, .is_reordered = true},
                   {.a = codes.data(), .b = scales.data(), .others = {{"groups", groups.data()}}},
                   last == 1 ? 96 : NAN);
    }
}

TEST_F(LinearHardCases, Fp8WeightsKeepTheirSubnormalsAndNan) {
    const DeviceBuffer scales = upload(std::vector{512.0F});
    for (const auto& [code, expected] : {std::pair<std::uint8_t, double>{0x83, -2}, {0x7f, NAN}, {0xff, NAN}}) {
        const DeviceBuffer codes = upload(std::vector<std::uint8_t>{0x01, code});
        expect_sum(pack_signature("plain", f8_ocp, f32, f16), {.n = 1, .k = 2}, {.a = codes.data(), .b = scales.data()},
                   expected);
    }
}

TEST_F(LinearHardCases, AnyRoutingOfTheMostExperts) {
    for (const Routing routing : {Routing::skewed, Routing::single, Routing::stray}) {
        const profiler::LayerSettings settings{{.type = i4}, f16, profiler::Activation::silu, routing};
        const std::int64_t tokens = is_emulated() && routing != Routing::single ? 4 : 70;
        check(
            *make_moe_task(settings, {.tokens = tokens, .experts = max_experts, .topk = 2, .hidden = 24, .inner = 8}));
    }
}

TEST_F(LinearHardCases, ALayerGivesTheSameBitsEachTime) {
    if (is_emulated()) GTEST_SKIP() << "the emulator's threads always run in one order";
    const auto task = make_moe_task({{}, f16, profiler::Activation::gelu},
                                    {.tokens = 500, .experts = 6, .topk = 4, .hidden = 512, .inner = 64});
    profiler::Bench bench(*task, {.verify = false});
    for (const Plan& plan : required_plans(*task, {.split_k = 3})) {
        bench.run(profiler::make_contender(plan));
        const std::vector<double> first = bench.outputs()[0].to_host();
        bench.run(profiler::make_contender(plan));
        EXPECT_EQ(bench.outputs()[0].to_host(), first) << plan.instance().id();
    }
}

TEST_F(LinearHardCases, RequantisingRoundsToEvenAndSaturates) {
    GemmSettings settings = plain_gemm(i8, {.m = 1, .n = 8, .k = 1});
    settings.out.type = i8;
    settings.epilogue = &profiler::find_epilogue("requantise");
    expect_values(
        profiler::GemmTask(settings),
        {{1}, {1, 3, 5, -5, -7, 100, -100, 1}, {0.5, 0.5, 0.5, 0.5, 0.5, 1e9, 2, NAN}, {0, 0, 0, 0, 0.75, 0, 0, 0}},
        {{0, 2, 2, -2, -3, 127, -128, 0}});
}

TEST_F(LinearHardCases, QuantisingRoundsToEvenAndHasAFloor) {
    expect_values(*profiler::make_quantise_task(quantise_signature(f16, i8), {.m = 2, .k = 4}),
                  {{-127, 2.5, 3.5, -0.5, 0, 0, 0, 0}}, {{-127, 2, 4, 0, 0, 0, 0, 0}, {1, 1e-4F / 127}});
}

}  // namespace
}  // namespace ck::test
