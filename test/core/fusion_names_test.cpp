// How fusions are named, and which instances and stored winners they get.
#include "support/command_line.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

constexpr Signature plain_f16 = gemm_signature({}, {DataType::f16, Layout::col}, {});

TEST(FusionNames, GiveEachPartItsTensor) {
    const Signature fused = with_fusion(plain_f16, "Row_Scale+bias+SILU");
    EXPECT_EQ(to_string(fused),
              "gemm:a=f16.row:b=f16.col:d=f32.col:d=f16.row:out=f16.row:epilogue=row_scale+bias+silu");
    EXPECT_EQ(parse_signature("gemm:a=f16.row:b=f16.col:out=f16.row:epilogue=row_scale+bias+silu"), fused);
    std::string tensors;
    for (const TensorInfo& tensor : make_problem(fused, {.m = 3, .n = 5, .k = 7}).tensors())
        tensors += fmt::format("{}{}={} ", tensor.is_output() ? "*" : "", tensor.role, tensor.bytes);
    EXPECT_EQ(tensors, "a=42 b=70 *out=30 row_scale=12 bias=10 ");
}

TEST(FusionNames, ThatAreWrongAreRefused) {
    EXPECT_TRUE(fails_with("'bias' is unknown or out of place", [] { with_fusion(plain_f16, "relu+bias"); }));
    EXPECT_TRUE(fails_with("hardswish", [] { with_fusion(plain_f16, "bias+swish"); }));
    EXPECT_TRUE(fails_with("already has an epilogue", [] { with_fusion(with_fusion(plain_f16, "bias"), "relu"); }));
    EXPECT_TRUE(fails_with("takes no fusion", [] { with_fusion(permute_signature(DataType::f16), "relu"); }));
}

TEST(FusionNames, HaveEveryInstanceOfThePlainOperation) {
    if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
    for (const DataType type : {DataType::f16, DataType::bf16, DataType::f32, DataType::tf32}) {
        const Operand rows{type, Layout::row};
        for (const Signature& plain :
             {gemm_signature(rows, rows, rows), conv_signature(Operator::conv_fwd, type, type, type)}) {
            EXPECT_FALSE(find_instances(plain).empty()) << to_string(plain);
            EXPECT_EQ(find_instances(with_fusion(plain, "bias+gelu")), find_instances(plain)) << to_string(plain);
        }
    }
}

/// One that release 1.1 had for add_relu, and what it stands for.
constexpr const char* fused_id = CK_BACKEND_CPU ? "gemm_f16_rcr_add_relu_cpu_portable_4x12x256"
                                                : "gemm_f16_rcr_add_relu_hopper_128x256_cluster2x1_piece64";
constexpr const char* unfused_id =
    CK_BACKEND_CPU ? "gemm_f16_rcr_cpu_portable_4x12x256" : "gemm_f16_rcr_hopper_128x256_cluster2x1";

TEST(FusionNames, MayBePartOfAnId) {
    if (!find_instance(unfused_id)) GTEST_SKIP() << "the build lacks " << unfused_id;
    EXPECT_EQ(find_instance(fused_id), find_instance(unfused_id));
    for (const char* wrong :
         {"gemm_f16_rcr_add_relu_cpu_portable_4x12x9", "gemm_f16_rcr_subtract_cpu_portable_4x12x256",
          "gemm_f16_rcr_add_relu_hopper_9x9", "cpu_rcr", ""})
        EXPECT_FALSE(find_instance(wrong)) << wrong;
}

using StoredFusions = Profiling;

TEST_F(StoredFusions, ServeTheFunctorAndTheFusionAlike) {
    const std::optional<Instance> winner = find_instance(unfused_id);
    const Problem fused = make_problem(with_fusion(plain_f16, "bias+relu"), {.m = 64, .n = 64, .k = 64});
    if (!winner || !winner->supports(fused)) GTEST_SKIP() << "this device cannot run " << unfused_id;
    const Device& device = current_device();
    std::ofstream(folder / "tuned.jsonl") << fmt::format(
        R"x({{"format":1,"device":"{} ({} x {})","signature":"gemm:a=f16.row:b=f16.col:d=f16.row:out=f16.row:epilogue=add_relu",)x"
        R"x("problem":"mnk=64,64,64 batch=1 a=64,0,16 b=64,0,16 d=0,0,16 out=64,0,16","scope":"","instance":"{}",)x"
        R"x("split_k":1,"stream_k_blocks":0,"tile_band":0,"time_us":7.5}})x"
        "\n",
        device.name, device.targets.front(), device.compute_units, fused_id);
    const TuningFile file(folder / "tuned.jsonl");
    Signature with_functor = fused.signature();
    with_functor.epilogue = "add_relu";
    for (const Problem& problem : {fused, make_problem(with_functor, gemm_shape(fused))}) {
        const std::optional<TimedPlan> found = file.find(problem);
        EXPECT_TRUE(found && found->plan.instance() == winner) << to_string(problem.signature());
    }
}

}  // namespace
}  // namespace ck::test
