// The entries of the C API that go by names. examples/c_api.c runs those that take structs.
#include "ck/c_api.h"

#include <cmath>
#include <map>
#include <memory>

#include "../../examples/device_vector.hpp"
#include "support/device_test.hpp"

namespace ck::test {
namespace {

using OwnedProblem = std::unique_ptr<ck_problem, decltype(&ck_problem_destroy)>;

/// Null if it is refused.
OwnedProblem problem_of(const char* signature, const std::map<std::string, Sizes>& shape) {
    std::vector<ck_field> fields;
    fields.reserve(shape.size());
    for (const auto& [name, values] : shape) fields.push_back({name.c_str(), values.data(), values.size()});
    ck_problem* problem = nullptr;
    const ck_status status = ck_problem_create(signature, fields.data(), fields.size(), &problem);
    EXPECT_EQ(status == CK_SUCCESS, problem != nullptr);
    return {problem, ck_problem_destroy};
}

ck_status run_named(const OwnedProblem& problem, const std::vector<ck_argument>& arguments) {
    return ck_run_named(problem.get(), arguments.data(), arguments.size(), nullptr);
}

testing::AssertionResult last_error_has(std::string_view words) {
    return testing::AssertionResult(std::string_view(ck_last_error()).find(words) != std::string_view::npos)
           << ck_last_error();
}

constexpr const char* f32_gemm = "gemm:a=f32.row:b=f32.row:out=f32.row";

class NamedEntries : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }
};

TEST_F(NamedEntries, RunAFusionWithItsValues) {
    const OwnedProblem problem = problem_of("gemm:a=f32.row:b=f32.row:out=f32.row:epilogue=bias+leaky_relu",
                                            {{"m", {2}}, {"n", {2}}, {"k", {1}}});
    const DeviceBuffer a = upload<float>({1, -2}), b = upload<float>({3, 4}), bias = upload<float>({10, 0}), out(16);
    std::vector<ck_argument> arguments{{"a", a.data(), 0, 0},
                                       {"b", b.data(), 0, 0},
                                       {"out", out.data(), 0, 0},
                                       {"alpha", nullptr, 2, 0},
                                       {"slope", nullptr, 0.5, 0}};
    EXPECT_EQ(run_named(problem, arguments), CK_INVALID_ARGUMENT);
    arguments.push_back({"bias", bias.data(), 0, 0});
    ASSERT_EQ(run_named(problem, arguments), CK_SUCCESS) << ck_last_error();
    EXPECT_EQ(download<float>(out), (std::vector<float>{16, 8, -1, -8}));
    arguments.push_back({"residual", bias.data(), 0, 0});
    EXPECT_EQ(run_named(problem, arguments), CK_INVALID_ARGUMENT);
    EXPECT_TRUE(last_error_has("residual"));
}

TEST_F(NamedEntries, RunANormWithItsConstants) {
    const OwnedProblem problem =
        problem_of("norm_fwd:a=f32.strided:out=f32.strided:a_functor=rms",
                   {{"lengths", {1, 2}}, {"axes", {1}}, {"parameter_axes", {1}}, {"weight_bits", {32}}});
    const DeviceBuffer x = upload<float>({3, -3}), weight = upload<float>({4, 8}), y(8);
    ASSERT_EQ(run_named(problem, {{"a", x.data(), 0, 0},
                                  {"weight", weight.data(), 0, 0},
                                  {"out", y.data(), 0, 0},
                                  {"epsilon", nullptr, 7, 0}}),
              CK_SUCCESS)
        << ck_last_error();
    EXPECT_FLOAT_EQ(download<float>(y)[0], 3);
    EXPECT_FLOAT_EQ(download<float>(y)[1], -6);
}

TEST_F(NamedEntries, RunGroups) {
    const OwnedProblem problem = problem_of(f32_gemm, {{"groups", {2}}, {"m", {1, 2}}, {"n", {1}}, {"k", {2}}});
    const DeviceBuffer a0 = upload<float>({1, 2}), a1 = upload<float>({3, 4, 5, 6}), b = upload<float>({10, 1});
    const DeviceBuffer out0(4), out1(8);
    ASSERT_EQ(run_named(problem, {{"a", a0.data(), 0, 0},
                                  {"b", b.data(), 0, 0},
                                  {"out", out0.data(), 0, 0},
                                  {"a", a1.data(), 0, 1},
                                  {"b", b.data(), 0, 1},
                                  {"out", out1.data(), 0, 1}}),
              CK_SUCCESS)
        << ck_last_error();
    EXPECT_EQ(download<float>(out0), std::vector<float>{12});
    EXPECT_EQ(download<float>(out1), (std::vector<float>{34, 56}));
}

TEST_F(NamedEntries, RunAPlanWithTwoOutputs) {
    const std::string signature = to_string(pool_signature(DataType::u8, PoolMode::max_with_indices));
    const OwnedProblem problem =
        problem_of(signature.c_str(), {{"n", {1}}, {"c", {1}}, {"input", {4}}, {"window", {2}}, {"strides", {2}}});
    std::string outputs;
    for (std::size_t i = 0; i < ck_problem_tensor_count(problem.get()); ++i) {
        if (ck_problem_tensor_is_output(problem.get(), i) == 0) continue;
        outputs += detail::text(ck_problem_tensor_role(problem.get(), i), ":", ck_problem_tensor_type(problem.get(), i),
                                ":", ck_problem_tensor_bytes(problem.get(), i), " ");
    }
    EXPECT_EQ(outputs, "out:u8:2 indices:i32:8 ");

    ck_instance_list* list = nullptr;
    ASSERT_EQ(ck_list_supported_instances(problem.get(), &list), CK_SUCCESS) << ck_last_error();
    EXPECT_GT(ck_instance_list_size(list), 0);
    for (std::size_t i = 0; i < ck_instance_list_size(list); ++i) {
        const DeviceBuffer x = upload<std::uint8_t>({100, 200, 255, 127}), y = upload<std::uint8_t>({0, 0}),
                           indices = upload<std::int32_t>({-1, -1});
        const ck_argument arguments[] = {
            {"a", x.data(), 0, 0}, {"out", y.data(), 0, 0}, {"indices", indices.data(), 0, 0}};
        ck_plan* plan = nullptr;
        EXPECT_EQ(ck_plan_create_with_knobs(problem.get(), ck_instance_list_id(list, i), nullptr, 0, &plan),
                  CK_SUCCESS);
        EXPECT_EQ(ck_plan_launch_named(plan, arguments, 3, nullptr), CK_SUCCESS) << ck_last_error();
        EXPECT_EQ(download<std::uint8_t>(y), (std::vector<std::uint8_t>{200, 255}));
        EXPECT_EQ(download<std::int32_t>(indices), (std::vector<std::int32_t>{1, 2}));
        ck_plan_destroy(plan);
    }
    ck_instance_list_destroy(list);
}

TEST_F(NamedEntries, MoveFourBitElementsInPairs) {
    const char* const signature = "permute:a=i4.strided:out=i4.strided";
    const OwnedProblem problem = problem_of(signature, {{"lengths", {2, 3, 2}}, {"order", {1, 0, 2}}});
    EXPECT_EQ(ck_problem_tensor_bytes(problem.get(), 0), 6);
    const DeviceBuffer in = upload<std::uint8_t>({0x10, 0x32, 0x54, 0x76, 0x98, 0xba}), out(6);
    ASSERT_EQ(run_named(problem, {{"a", in.data(), 0, 0}, {"out", out.data(), 0, 0}}), CK_SUCCESS) << ck_last_error();
    EXPECT_EQ(download<std::uint8_t>(out), (std::vector<std::uint8_t>{0x10, 0x76, 0x32, 0x98, 0x54, 0xba}));
    EXPECT_FALSE(problem_of(signature, {{"lengths", {2, 2}}, {"order", {1, 0}}}));
    EXPECT_TRUE(last_error_has("whole bytes"));
}

TEST_F(NamedEntries, SetAndReadKnobs) {
    const OwnedProblem problem = problem_of(f32_gemm, {{"m", {8}}, {"n", {8}}, {"k", {8192}}});
    const std::int64_t three = 3;
    const ck_field knob{"split_k", &three, 1};
    ck_plan* plan = nullptr;
    const std::string id(find_instances(parse_signature(f32_gemm)).at(0).id());
    ASSERT_EQ(ck_plan_create_with_knobs(problem.get(), id.c_str(), &knob, 1, &plan), CK_SUCCESS) << ck_last_error();
    int slices = 0;
    EXPECT_EQ(ck_plan_knob(plan, "split_k", &slices), CK_SUCCESS);
    EXPECT_EQ(slices, 3);
    EXPECT_EQ(ck_plan_knob(plan, "speed", &slices), CK_INVALID_ARGUMENT);
    ck_plan_destroy(plan);
}

TEST(NamedFields, DescribeEveryOperator) {
    const std::map<std::string, Sizes> image{{"n", {2}}, {"c", {3}}, {"input", {5, 5}}, {"window", {2, 2}}};
    const std::map<std::string, Sizes> conv{{"n", {2}}, {"c", {3}}, {"k", {4}}, {"input", {5, 5}}, {"filter", {2, 2}}};
    constexpr DataType f32 = DataType::f32;
    const std::vector<std::tuple<Signature, std::map<std::string, Sizes>, std::size_t>> cases{
        {parse_signature(f32_gemm), {{"m", {2}}, {"n", {3}}, {"k", {4}}, {"out_ld", {5}}}, 8},
        {pool_signature(f32, PoolMode::average), image, 96},
        {pool_signature(f32, PoolMode::average, Direction::backward), image, 150},
        {scatter_signature(f32), {{"y_count", {4}}, {"x_count", {9}}}, 9},
        {permute_signature(f32), {{"lengths", {2, 3}}}, 6},
        {norm_signature(NormKind::centred, f32), {{"lengths", {2, 3}}, {"axes", {1}}, {"mean_bits", {32}}}, 8},
        {softmax_signature(SoftmaxKind::log, f32, Direction::backward), {{"lengths", {2, 3}}, {"axes", {0}}}, 6},
        {reduce_signature("max", f32, f32), {{"lengths", {2, 3}}, {"axes", {0}}, {"indices_bits", {64}}}, 9},
        {elementwise_signature("gated", f32, "silu"), {{"lengths", {2, 3}}}, 6},
        {contraction_signature(f32, f32, f32, "add", {f32}),
         {{"batch", {2}}, {"m", {3}}, {"k", {4, 5}}, {"out_strides", {1, 4}}, {"d0_strides", {0, 1}}},
         10},
        {im2col_signature(f32), image, 384},
        {col2im_signature(f32), image, 150},
        {conv_signature(Operator::conv_fwd, f32, f32, f32), conv, 128},
        {conv_signature(Operator::conv_bwd_data, f32, f32, f32), conv, 150},
        {conv_signature(Operator::conv_bwd_weight, f32, f32, f32), conv, 48}};
    for (const auto& [signature, shape, output_elements] : cases) {
        const OwnedProblem problem = problem_of(to_string(signature).c_str(), shape);
        std::size_t bytes = 0;
        for (std::size_t i = 0; i < ck_problem_tensor_count(problem.get()); ++i)
            bytes += ck_problem_tensor_bytes(problem.get(), i) * ck_problem_tensor_is_output(problem.get(), i);
        EXPECT_EQ(bytes, 4 * output_elements) << to_string(signature) << ": " << ck_last_error();
    }
}

TEST(NamedFields, ThatAreWrongAreNamed) {
    EXPECT_FALSE(problem_of(f32_gemm, {{"m", {1}}, {"n", {1}}}));
    EXPECT_TRUE(last_error_has("the field k"));
    EXPECT_FALSE(problem_of(f32_gemm, {{"m", {1}}, {"n", {1}}, {"k", {1}}, {"lda", {1}}}));
    EXPECT_TRUE(last_error_has("unknown field 'lda'"));
    EXPECT_TRUE(last_error_has("a_ld"));
    EXPECT_FALSE(problem_of(f32_gemm, {{"groups", {3}}, {"m", {1, 2}}, {"n", {1}}, {"k", {1}}}));
    EXPECT_TRUE(last_error_has("one for each group"));
}

TEST(InstanceLists, HaveWhatTheRegistryHas) {
    EXPECT_STREQ(ck_version(), CK_VERSION_STRING);
    ck_instance_list* list = nullptr;
    ASSERT_EQ(ck_list_instances(nullptr, &list), CK_SUCCESS);
    const std::vector<Instance> all = all_instances();
    ASSERT_EQ(ck_instance_list_size(list), all.size());
    EXPECT_EQ(ck_instance_list_id(list, all.size() - 1), all.back().id());
    EXPECT_EQ(ck_instance_list_signature(list, 0), to_string(all[0].signature()));
    EXPECT_STREQ(ck_instance_list_id(list, all.size()), "");
    ck_instance_list_destroy(list);
}

TEST_F(NamedEntries, PacksWeightsAndRunsALayerOfExperts) {
    if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
    const auto packed = [](std::int64_t n, std::int64_t is_gated, const std::vector<std::int8_t>& weights) {
        const auto problem = problem_of("pack:a=i8.strided:b=f32.strided:out=f16.strided:a_functor=plain",
                                        {{"n", {n}}, {"k", {1}}, {"experts", {2}}, {"is_gated", {is_gated}}});
        const DeviceBuffer codes = upload(weights), scales = upload(std::vector<float>(weights.size(), 0.5));
        DeviceBuffer out(1 << 15);
        EXPECT_EQ(
            run_named(problem, {{"a", codes.data(), 0, 0}, {"b", scales.data(), 0, 0}, {"out", out.data(), 0, 0}}),
            CK_SUCCESS)
            << ck_last_error();
        EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
        return out;
    };
    const DeviceBuffer up = packed(2, 1, {64, 2, 64, 4}), down = packed(1, 0, {2, 6});
    const DeviceBuffer one = upload(std::vector<std::uint16_t>{0x3c00}), ids = upload(std::vector{1, 2, 0});
    const DeviceBuffer factors = upload(std::vector{0.5F, NAN, 1.0F}), out(2);
    const auto layer = problem_of("moe:a=f16.strided:b=i8.strided:out=f16.strided:epilogue=silu",
                                  {{"tokens", {1}}, {"experts", {2}}, {"topk", {3}}, {"hidden", {1}}, {"inner", {1}}});
    ASSERT_EQ(run_named(layer, {{"a", one.data(), 0, 0},
                                {"ids", ids.data(), 0, 0},
                                {"factors", factors.data(), 0, 0},
                                {"up", up.data(), 0, 0},
                                {"down", down.data(), 0, 0},
                                {"out", out.data(), 0, 0}}),
              CK_SUCCESS)
        << ck_last_error();
    // 0.5 * (32 * 2 * 3) + 32 * 1 * 1 = 128
    EXPECT_EQ(download<std::uint16_t>(out)[0], 0x5800);
}

TEST_F(NamedEntries, AttendsWithAScaleAndLengths) {
    if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
    const auto problem =
        problem_of("attention:a=f16.strided:b=f16.strided:out=f16.strided",
                   {{"q_len", {1}}, {"kv_len", {5}}, {"head_dim", {8}}, {"has_lse", {1}}, {"has_kv_lengths", {1}}});
    const DeviceBuffer ones = upload(std::vector<std::uint16_t>(40, 0x3c00)), lengths = upload(std::vector{2}), out(16),
                       lse(4);
    ASSERT_EQ(run_named(problem, {{"a", ones.data(), 0, 0},
                                  {"b", ones.data(), 0, 0},
                                  {"v", ones.data(), 0, 0},
                                  {"out", out.data(), 0, 0},
                                  {"lse", lse.data(), 0, 0},
                                  {"kv_lengths", lengths.data(), 0, 0},
                                  {"scale", nullptr, 0.25, 0}}),
              CK_SUCCESS)
        << ck_last_error();
    EXPECT_EQ(download<std::uint16_t>(out), std::vector<std::uint16_t>(8, 0x3c00));
    EXPECT_NEAR(download<float>(lse)[0], 0.25 * 8 + std::log(2), 1e-5);
}

}  // namespace
}  // namespace ck::test
