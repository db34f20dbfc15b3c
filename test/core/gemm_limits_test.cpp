// Problems that pass the limits of a grid or of 32-bit offsets. They take gigabytes and some time.
#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

using enum DataType;

class GemmLimits : public DeviceTest {
protected:
    static void expect_correct_if_it_fits(const GemmSettings& settings) {
        try {
            GemmCase(settings, Fill::small_integers).expect_correct();
        } catch (const Error& error) {
            if (error.code() != ErrorCode::out_of_memory) throw;
            GTEST_SKIP() << error.what();
        }
    }
};

TEST_F(GemmLimits, MoreBatchEntriesThanAGridAxis) {
    expect_correct_if_it_fits(plain_gemm(f16, {.m = 4, .n = 4, .k = 8, .batch = 70000}));
    expect_correct_if_it_fits(plain_gemm(f16, {.m = 4, .n = 4, .k = 8, .batch = 70000, .out = {.ld = 8}}));
}

TEST_F(GemmLimits, MoreTilesThanAGridAxis) {
    if (CK_BACKEND_CPU) GTEST_SKIP() << "a CPU has no grid";
    expect_correct_if_it_fits(plain_gemm(f16, {.m = 8, .n = 17000000, .k = 8}));
    expect_correct_if_it_fits(plain_gemm(f16, {.m = 17000000, .n = 8, .k = 8}));
}

TEST_F(GemmLimits, AnOutputOfMoreThan2To31Elements) {
    if (CK_BACKEND_CPU) GTEST_SKIP() << "its reference takes 17 GB; RowsMoreThan2To31ElementsApart covers the offsets";
    expect_correct_if_it_fits(plain_gemm(f16, {.m = 66000, .n = 33000, .k = 8}));
}

TEST_F(GemmLimits, RowsMoreThan2To31ElementsApart) {
    for (const DataType type : {i8, f16}) {
        expect_correct_if_it_fits(plain_gemm(type, {.m = 3, .n = 16, .k = 16, .a = {.ld = 1100000000}}));
    }
    expect_correct_if_it_fits(plain_gemm(i8, {.m = 3, .n = 16, .k = 16, .out = {.ld = 1100000000}}));
}

}  // namespace
}  // namespace ck::test
