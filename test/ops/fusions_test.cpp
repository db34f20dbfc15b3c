// Fusions on every instance that accepts them. The seeded problems mix their parts at random.
#include "support/conv_case.hpp"

namespace ck::test {
namespace {

using Fusions = DeviceTest;

GemmSettings fused_gemm(DataType type, const GemmShape& shape, const std::string& fusion) {
    GemmSettings settings = plain_gemm(type, shape);
    settings.epilogue = &profiler::find_epilogue(fusion);
    return settings;
}

TEST_F(Fusions, EveryActivationFollowsABias) {
    for (const std::string_view activation : activation_names()) {
        const std::string fusion = "bias+" + std::string(activation);
        GemmCase(fused_gemm(DataType::f16, {.m = 24, .n = 40, .k = 64}, fusion)).expect_correct();
        for (const int groups : {1, 8}) {
            const ConvShape shape{
                .groups = groups, .n = 1, .c = 8 / groups, .k = 8 / groups, .input = {5, 6}, .filter = {{3, 3}}};
            expect_correct(ConvTask({.shape = shape, .epilogue = &profiler::find_epilogue(fusion)}));
        }
    }
}

TEST_F(Fusions, TakeTheirPartsInOrder) {
    for (const DataType type : {DataType::f16, DataType::f32}) {
        GemmSettings settings =
            fused_gemm(type, {.m = 24, .n = 40, .k = 512}, "row_scale+column_scale+bias+residual+relu");
        settings.alpha = 0.25;
        settings.beta = -2;
        GemmCase gemm(settings);
        gemm.assign(0, all(1));
        gemm.assign(1, all(1.0 / 128));
        // A vector is one row, whichever way it spreads.
        gemm.assign(2, [](std::int64_t, std::int64_t row) { return double(row - 4); });
        gemm.assign(3, [](std::int64_t, std::int64_t column) { return double(column); });
        gemm.assign(4, [](std::int64_t, std::int64_t column) { return double(7 - column); });
        gemm.assign(5, [](std::int64_t row, std::int64_t column) { return double((row + column) % 5); });
        for (const int slices : {1, 2}) {
            gemm.expect_values(
                [](std::int64_t row, std::int64_t column) {
                    return std::max(double((row - 4) * column + 7 - column - 2 * ((row + column) % 5)), 0.0);
                },
                {.split_k = slices});
        }
    }
}

GemmSettings row_biased_gemm(DataType type, const GemmShape& shape, const std::string& fusion) {
    GemmSettings settings = fused_gemm(type, shape, fusion);
    settings.ds = {{type, Layout::col}};
    settings.shape.ds = {{.ld = 0, .batch_stride = shape.m}};
    return settings;
}

TEST_F(Fusions, TakeABiasThatHasOneValueForEachRow) {
    for (const DataType type : {DataType::f16, DataType::f32}) {
        // The second width has no aligned rows, and the last activation is not among the unrolled ones.
        for (const std::int64_t n : {72, 37}) {
            const GemmShape shape{.m = 301, .n = n, .k = 128, .batch = 2};
            for (const char* fusion : {"bias", "bias+relu", "bias+silu", "bias+hardswish"})
                GemmCase(row_biased_gemm(type, shape, fusion)).expect_correct();
        }
    }
}

TEST_F(Fusions, AddARowBiasOnceWhenKIsSplit) {
    if (is_emulated()) GTEST_SKIP() << "it would take minutes";
    for (const DataType type : {DataType::f16, DataType::f32}) {
        GemmCase gemm(row_biased_gemm(type, {.m = 301, .n = 72, .k = 1096, .batch = 2}, "bias+relu"));
        for (const int slices : {2, 3, 16}) gemm.expect_correct({.split_k = slices});
        gemm.expect_correct({.stream_k_blocks = 7});
    }
}

TEST_F(Fusions, LoadARowBiasAfreshForEachTileOfABlock) {
    if (is_emulated()) GTEST_SKIP() << "it would take minutes";
    // On a GPU, even the largest tiles take over two waves.
    const GemmShape shape = CK_BACKEND_CPU ? GemmShape{.m = 601, .n = 328, .k = 72, .batch = 2}
                                           : GemmShape{.m = 4101, .n = 2312, .k = 136, .batch = 2};
    for (const DataType type : {DataType::f16, DataType::f32}) {
        for (const char* fusion : {"bias", "bias+silu"})
            GemmCase(row_biased_gemm(type, shape, fusion)).expect_correct();
    }
}

TEST_F(Fusions, PassOverAResidualWhoseFactorIsZero) {
    GemmSettings settings = fused_gemm(DataType::f16, {.m = 24, .n = 40, .k = 16}, "residual+relu");
    settings.beta = 0;
    GemmCase gemm(settings);
    gemm.assign(0, all(1));
    gemm.assign(1, all(2));
    gemm.bench().inputs()[2].poison();
    gemm.expect_values(all(32));
}

}  // namespace
}  // namespace ck::test
