// Built convolutions, from a generated batch and from descriptors. It is compiled in the back end's language.
#include <gtest/gtest.h>

#include "experimental/builder/generated/conv_instances_batch_00.cpp"  // NOLINT(bugprone-suspicious-include): its given name
#include "support/built_case.hpp"

namespace ck_tile::builder {
namespace {

constexpr test::ConvSignature biased{
    1, ConvDirection::FORWARD, {._1d = GroupConvLayout1D::NGCW_GKCX_NGKW}, DataType::FP32, ElementwiseOperation::BIAS};

constexpr auto pointwise = [] {
    auto algorithm =
        detail::algorithm_of({.tile = {64, 64, 16}, .block = 256, .xdl = 32, .per_wave = {1, 1}, .vector = 4});
    algorithm.fwd_specialization = ConvFwdSpecialization::FILTER_1X1_STRIDE1_PAD0;
    algorithm.gemm_specialization = GemmSpecialization::MKPadding;
    algorithm.num_gemm_k_prefetch_stages = 2;
    algorithm.loop_scheduler = LoopScheduler::INTERWAVE;
    return algorithm;
}();

using ConvBuilding = ck::test::DeviceTest;

TEST_F(ConvBuilding, AGeneratedInstanceJoinsTheRegistryAndIsRight) {
    using Instance = generated::batch_0::Instance_0;
    Instance::Register();
    const ck::Instance found = ck::find_instance(Instance().GetTypeIdName()).value();
    EXPECT_EQ(ck::test::fault_of(
                  found, "conv --n 2 --groups 2 --c 48 --k 272 --input 13,11 --filter 3 --pad 1 --layout gnhwc"),
              "");
    EXPECT_NE(ck::test::fault_of(found, "conv --n 2 --c 12 --k 8 --input 13,11 --filter 3").find("multiple of 8"),
              std::string::npos);
}

TEST_F(ConvBuilding, SpecializationsDecideWhatItAccepts) {
    using Builder = ConvBuilder<biased, pointwise, "0.0.0">;
    static_assert(Builder::kVersion == "0.0.0" && Builder::Factory::SPATIAL_DIM == 1);
    const ck::Instance instance = ck::detail::built::for_current_device(Builder::Instance::Instances());
    const std::string line = "conv --dtype f32 --epilogue bias --layout nchw --n 2 --c 20 --input 70 ";
    EXPECT_EQ(ck::test::fault_of(instance, line + "--k 64 --filter 1"), "");
    EXPECT_NE(ck::test::fault_of(instance, line + "--k 64 --filter 3").find("fwd_specialization"), std::string::npos);
    EXPECT_NE(ck::test::fault_of(instance, line + "--k 60 --filter 1").find("gemm_specialization"), std::string::npos);
}

}  // namespace
}  // namespace ck_tile::builder
