// Inputs of the kinds that make GEMM kernels go wrong, each on every instance that accepts it.
#include "ck/epilogue/functors.hpp"
#include "core/device/number_format.hpp"
#include "support/strided_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using GemmHardCases = DeviceTest;

GemmSettings with_epilogue(GemmSettings settings, const std::string& name, float beta = 1) {
    settings.epilogue = &profiler::find_epilogue(name);
    settings.beta = beta;
    return settings;
}

TEST_F(GemmHardCases, KIsNoMultipleOfTheTile) {
    for (const std::int64_t k : {1, 7, 40, 1003}) {
        GemmCase(plain_gemm(f16, {.m = 128, .n = 128, .k = k}), Fill::ones).expect_values(all(double(k)));
        const MatrixStorage aligned{.ld = 1008};
        GemmCase(plain_gemm(f16, {.m = 128, .n = 128, .k = k, .a = aligned, .b = aligned}), Fill::ones)
            .expect_values(all(double(k)));
    }
}

TEST_F(GemmHardCases, VeryShortKLoops) {
    // One to six steps of every K tile from 16 to 128.
    for (const std::int64_t k : {16, 32, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768}) {
        // There, AreRightForKLoopsOfOneToSixSteps gives each instance its own lengths.
        if (is_emulated() && k != 32 && k != 96) continue;
        GemmCase gemm(plain_gemm(f16, {.m = 64, .n = 64, .k = k}), Fill::small_integers);
        for (const int slices : {1, 2, 3}) gemm.expect_correct({.split_k = slices});
    }
}

TEST_F(GemmHardCases, OddAndSkinnySizesInEveryLayout) {
    for (const DataType type : {f16, bf16}) {
        for (const GemmShape& shape :
             {GemmShape{.m = 1, .n = 131, .k = is_emulated() ? 515 : 4099}, GemmShape{.m = 33, .n = 35, .k = 37}}) {
            for (int layouts = 0; layouts < 8; ++layouts) {
                const auto operand = [&](int bit) {
                    return Operand{type, (layouts & bit) != 0 ? Layout::col : Layout::row};
                };
                GemmCase gemm({.a = operand(1), .b = operand(2), .out = operand(4), .shape = shape});
                for (const int slices : {1, 8}) gemm.expect_correct({.split_k = slices});
            }
        }
    }
}

TEST_F(GemmHardCases, PaddedLeadingDimensions) {
    GemmShape shape{.m = 70, .n = 50, .k = 96, .a = {.ld = 98}, .b = {.ld = 104}, .out = {.ld = 57}};
    for (const int slices : {1, 4}) GemmCase(plain_gemm(f16, shape)).expect_correct({.split_k = slices});
    shape.a.ld = 95;
    EXPECT_THROW(GemmCase(plain_gemm(f16, shape)), Error);
}

TEST_F(GemmHardCases, EachPointerMovedByOneElement) {
    for (const char* epilogue : {"bias", "bilinear"}) {
        for (int moved = 0; moved < 4; ++moved) {
            GemmSettings settings = with_epilogue(plain_gemm(f16, {.m = 128, .n = 128, .k = 128}), epilogue);
            GemmShape& shape = settings.shape;
            shape.ds.push_back({.ld = epilogue == std::string_view("bias") ? 0 : 128});
            std::array{&shape.a, &shape.b, &shape.ds[0], &shape.out}[moved]->alignment = 2;
            GemmCase(settings).expect_correct();
        }
    }
}

TEST_F(GemmHardCases, APlanForAlignedPointersRejectsOthers) {
    GemmCase gemm(plain_gemm(f16, {.m = 128, .n = 128, .k = 128}));
    Arguments arguments = gemm.bench().arguments();
    arguments.a = static_cast<const std::byte*>(arguments.a) + 2;
    for (const Plan& plan : gemm.required_plans()) EXPECT_THROW(plan.launch(arguments), Error);
}

TEST_F(GemmHardCases, AnEmptyOutputNeedsNoPointers) {
    for (const GemmShape& shape : {GemmShape{.m = 0, .n = 8, .k = 8}, GemmShape{.m = 8, .n = 0, .k = 8},
                                   GemmShape{.m = 8, .n = 8, .k = 8, .batch = 0}}) {
        for (const Plan& plan : GemmCase(plain_gemm(f16, shape)).required_plans()) {
            EXPECT_EQ(plan.workspace_bytes(), 0);
            EXPECT_NO_THROW(plan.launch({}));
        }
    }
}

TEST_F(GemmHardCases, AnEmptyReductionStillWritesTheOutput) {
    for (const float beta : {0.5F, 0.0F}) {
        GemmCase gemm(with_epilogue(plain_gemm(f32, {.m = 24, .n = 24, .k = 0}), "bilinear", beta));
        gemm.assign(2, all(6));
        gemm.expect_values(all(6 * beta));
    }
}

TEST_F(GemmHardCases, DPlaysNoPartWhenBetaIsZero) {
    for (const DataType type : {f32, bf16}) {
        for (const std::int64_t ld : {33, 40}) {
            const GemmShape shape{.m = 65, .n = 33, .k = 16, .out = {.ld = ld}, .ds = {{.ld = ld}}};
            GemmCase gemm(with_epilogue(plain_gemm(type, shape), "bilinear", 0), Fill::ones);
            const profiler::Tensor& d = gemm.bench().inputs()[2];
            d.poison();
            const std::uint32_t infinity = 0x7f800000;  // as an f32, or as the second of two bf16
            ASSERT_EQ(hipMemcpy(d.view().data, &infinity, sizeof(infinity), hipMemcpyHostToDevice), hipSuccess);
            gemm.expect_values(all(16));

            for (const Plan& plan : gemm.plans()) {
                profiler::Contender in_place = profiler::make_contender(plan);
                in_place.launch = [&](Arguments arguments, hipStream_t stream) {
                    arguments.ds[0] = arguments.out;
                    plan.launch(arguments, stream);
                };
                gemm.bench().run(in_place);
                gemm.expect_output(all(16), in_place.name);
            }
        }
    }
}

TEST_F(GemmHardCases, OutputsRoundToNearestEven) {
    for (const std::int64_t ld : {2, 8}) {
        GemmCase gemm(plain_gemm(bf16, {.m = 16, .n = 16, .k = 2, .a = {.ld = ld}, .b = {.ld = ld}}), Fill::ones);
        gemm.assign(0, [](std::int64_t row, std::int64_t k) { return k == 0 ? 256 : row % 2 == 0 ? 3 : 1; });
        gemm.expect_values([](std::int64_t row, std::int64_t) { return row % 2 == 0 ? 260 : 256; });
    }
}

TEST_F(GemmHardCases, Int8ExtremesAreExactInI32AndSaturateInI8) {
    for (const auto& [value, sum] : {std::pair{127, 1032256}, {-128, 1048576}}) {
        for (const DataType out : {i32, i8}) {
            GemmSettings settings = plain_gemm(i8, {.m = 16, .n = 16, .k = 64});
            settings.out.type = out;
            GemmCase gemm(settings);
            gemm.assign(0, all(value));
            gemm.assign(1, all(value));
            gemm.expect_values(all(out == i32 ? sum : 127));
            gemm.assign(1, all(value > 0 ? -128 : 127));
            gemm.expect_values(all(out == i32 ? -1040384 : -128), {.split_k = 2});
        }
    }
}

TEST_F(GemmHardCases, Int8SumsPastAnI32Saturate) {
    if (is_emulated()) GTEST_SKIP() << "it is too deep to emulate";
    constexpr std::int64_t depth = 5 << 16;
    GemmSettings settings = plain_gemm(i8, {.m = 2, .n = 16, .k = depth});
    settings.out.type = i32;
    GemmCase gemm(settings);
    gemm.assign(1, all(-128));
    // The second row passes the limit on its way, and comes back.
    gemm.assign(0, [](std::int64_t row, std::int64_t k) { return row == 0 || k < depth / 2 ? -128 : 127; });
    const auto sums = [](std::int64_t row, std::int64_t) { return row == 0 ? INT32_MAX : 128 * depth / 2; };
    gemm.expect_values(sums);
    gemm.expect_values(sums, {.split_k = 1});
}

TEST_F(GemmHardCases, ANanPassesThroughEachActivation) {
    constexpr std::int64_t side = 16, row = 3;
    Values a(side * side, -1), out(side * side, 0);
    a[row * side + 5] = NAN;
    std::fill_n(out.begin() + row * side, side, NAN);
    for (const char* epilogue : {"bias_relu", "bias_add_relu", "clamp", "bias_clamp"}) {
        const profiler::GemmTask task(with_epilogue(plain_gemm(f16, {side, side, side}), epilogue));
        std::vector<Values> inputs;
        for (const profiler::TensorSpec& input : task.inputs()) inputs.emplace_back(input.count(), 1);
        inputs[0] = a;
        expect_values(task, inputs, {out});
    }
}

TEST_F(GemmHardCases, EveryFiniteFp8ValueIsReadExactly) {
    for (const DataType type : {f8, bf8}) {
        GemmSettings settings = plain_gemm(type, {.m = 256, .n = 16, .k = 16});
        settings.out.type = bf16;
        const auto value = [&](std::int64_t row, std::int64_t) {
            const double decoded = profiler::read_element(&row, type, 0);  // its low byte
            return std::isfinite(decoded) ? decoded : 0;
        };
        GemmCase gemm(settings);
        gemm.assign(0, value);
        gemm.assign(1, [](std::int64_t k, std::int64_t column) { return k == column; });
        gemm.expect_values(value);
    }
}

TEST_F(GemmHardCases, InterleavedBatchEntries) {
    const MatrixStorage heads{.ld = 3 * 40, .batch_stride = 40};
    GemmCase(plain_gemm(f16, {.m = 50, .n = 40, .k = 40, .batch = 3, .a = heads, .b = heads, .out = heads}))
        .expect_correct();
}

}  // namespace
}  // namespace ck::test
