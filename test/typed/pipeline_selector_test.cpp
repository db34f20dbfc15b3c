// The kernel-level names that programs written for Composable Kernel use.
#include <gtest/gtest.h>

#include <sstream>

#include "ck/tensor_operation/gpu/block/blockwise_gemm_pipeline_wmmaops.hpp"
#include "ck/tensor_operation/gpu/block/blockwise_gemm_pipeline_xdlops.hpp"
#include "ck/tensor_operation/gpu/grid/gridwise_gemm_pipeline_selector.hpp"

namespace ck::test {
namespace {

template <class Expected, auto... Arguments>
constexpr bool selects = std::is_same_v<decltype(GridwiseGemmPipeline_Selector<Arguments...>()), Expected>;

TEST(PipelineSelector, GivesEachPipelineUnderItsName) {
    using enum PipelineVersion;
    using enum LoopScheduler;
    EXPECT_TRUE((selects<GridwiseGemmPipeline_v1<1, true, true>, v1>));
    EXPECT_TRUE((selects<GridwiseGemmPipeline_v1<2, true, false>, v1, 2, Default, true, false>));
    EXPECT_TRUE((selects<GridwiseGemmPipelineInterwave_v1<2>, v1, 2, Interwave>));
    EXPECT_TRUE((selects<GridwiseGemmPipeline_v2, v2>));
    EXPECT_TRUE((selects<GridwiseGemmPipeline_v4<1>, v4>));
    EXPECT_TRUE((selects<GridwiseGemmPipeline_v1_WeightOnly<1, false, true>, weight_only, 1, Default, false>));
    std::ostringstream text;
    text << v1 << ' ' << weight_only;
    EXPECT_EQ(text.str(), "PipelineVersion::v1 PipelineVersion::weight_only");
}

TEST(HotLoopCounts, FollowTheWaveSize) {
    using Wmma = BlockwiseGemmWmmaops_pipeline_hotloop_inst<256, 128, 256, 64, 8, 4, 8, 2, 8, 16, 4, 4, 16, 16, 16>;
    EXPECT_EQ((std::array{Wmma::WaveSize, Wmma::WaveNumM, Wmma::WaveNumN}), (std::array{32, 2, 4}));
    EXPECT_EQ((std::array{Wmma::A_Buffer_Load_Inst_Num, Wmma::A_LDS_Write_Inst_Num, Wmma::A_LDS_Read_Inst_Num}),
              (std::array{4, 4, 16}));
    EXPECT_EQ((std::array{Wmma::B_Buffer_Load_Inst_Num, Wmma::B_LDS_Write_Inst_Num, Wmma::B_LDS_Read_Inst_Num}),
              (std::array{16, 32, 8}));
    EXPECT_EQ(Wmma::C_WMMA_Inst_Num, 64);

    using Mfma = BlockwiseGemmXdlops_pipeline_hotloop_inst<256, 256, 128, 32, 8, 8, 8, 8, 8, 8, 4, 2, 32, 32, 8>;
    EXPECT_EQ((std::array{Mfma::WaveSize, Mfma::A_LDS_Read_Inst_Num, Mfma::C_MFMA_Inst_Num}), (std::array{64, 8, 32}));
}

}  // namespace
}  // namespace ck::test
