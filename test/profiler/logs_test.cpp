// The problems that the lines of MIOpenDriver, hipblaslt-bench and rocblas-bench turn into.
#include <nlohmann/json.hpp>

#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "core/profile.hpp"
#include "support/command_line.hpp"

namespace ck::test {
namespace {

/// The named lines that a log gives, or for a bad one its error.
std::vector<std::string> lines_of(const std::string& log) {
    std::istringstream stream(log);
    std::vector<std::string> lines;
    for (const profiler::WorkloadLine& line : profiler::read_workload(stream, "log")) {
        lines.push_back(line.error.empty() ? "" : line.where + ": " + line.error);
        for (const std::string& word : line.words) lines.back() += (lines.back().empty() ? "" : " ") + word;
    }
    return lines;
}

using Lines = std::vector<std::string>;

/// A line of a log, and the named line that it means, or a part of its error.
using LineCases = std::initializer_list<std::pair<std::string, std::string>>;

void expect_translations(const std::string& start, LineCases cases) {
    for (const auto& [line, named] : cases) EXPECT_EQ(lines_of(start + line), Lines{named}) << line;
}

void expect_errors(const std::string& start, LineCases cases) {
    for (const auto& [line, words] : cases) {
        const std::string outcome = lines_of(start + line).at(0);
        EXPECT_TRUE(outcome.starts_with("log:1: " + words)) << line << " gave: " << outcome;
    }
}

TEST(MiopenLogs, ConvolutionsKeepTheirAxesApart) {
    const std::string geometry =
        " --dtype f16 --layout nhwc --n 2 --c 8 --k 16 --groups 4 --input 11,12 --filter 3,5 --stride 2,1 --pad 1,2 "
        "--dilation 1,2";
    EXPECT_EQ(
        lines_of("\xef\xbb\xbfMIOpen(HIP): Info [get_device_name] Raw device name: gfx942\r\n"
                 "[rank0] MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n 2 -c 8 -H 11 -W 12 "
                 "-k 16 -y 3 -x 5 -p 1 -q 2 -u 2 -v 1 -l 1 -j 2 --in_layout NHWC --fil_layout NHWC --out_layout NHWC "
                 "-m conv -g 4 -F 5 -t 1\r\n"
                 "# MIOpenDriver conv\r\n"),
        (Lines{"conv --dir fwd" + geometry, "conv --dir bwd_weight" + geometry}));
    EXPECT_EQ(
        lines_of("MIOpenDriver convbfp16 --spatial_dim 3 --batchsize 1 -! 6 -@ 2 -# 3 -$ 1 -^ 2 --forw 2 # a comment"),
        Lines{"conv --dir bwd_data --dtype bf16 --layout nchw --n 1 --c 3 --k 32 --groups 1 --input 6,32,32 "
              "--filter 2,3,3 --stride 3,1,1 --pad 1,0,0 --dilation 2,1,1"});
    EXPECT_EQ(
        lines_of("MIOpenDriver conv -n 1 -c 4 -k 6 -H 5 -W 5 -u 2 -v 2 -p 1 -q 1 -Y 1 -m trans -F 1"),
        Lines{"conv --dir bwd_data --dtype f32 --layout nchw --n 1 --c 6 --k 4 --groups 1 --input 10,9 --filter 3,3 "
              "--stride 2,2 --pad 1,1 --dilation 1,1 --output 5,5"});
}

TEST(MiopenLogs, PoolingsComeInTwoForms) {
    const std::string pool =
        "pool --mode max --dtype f16 --n 2 --c 8 --input 9,10 --window 3,2 --stride 2,1 --pad 1,0 --x-strides "
        "720,90,10,1 "
        "--y-strides 360,45,9,1";
    for (const std::string tensor : {"-n 2 -c 8 -H 9 -W 10", "--input 2x8x9x10,720x90x10x1", "-W 2x8x9x10,NCHW"}) {
        EXPECT_EQ(lines_of("MIOpenDriver poolfp16 -M 0 " + tensor + " -y 3 -x 2 -p 1 -q 0 -v 2 -u 1 -m max -t 1"),
                  (Lines{pool + " --indices", pool + " --dir bwd"}));
    }
    EXPECT_EQ(lines_of("MIOpenDriver pool --input 1x4x5x6x7,NDHWC -Z 2 -m avg -F 1"),
              Lines{"pool --mode avg --exclude-pad --dtype f32 --n 1 --c 4 --input 5,6,7 --window 2,3,3 --stride 1,1,1 "
                    "--pad 0,0,0"});
}

TEST(MiopenLogs, AGroupedTransposedConvolutionCountsOneGroup) {
    const Lines named{
        "conv --dir bwd_data --dtype f32 --layout nchw --n 1 --c 12 --k 8 --groups 4 --input 7,7 "
        "--filter 3,3 --stride 1,1 --pad 0,0 --dilation 1,1 --output 5,5"};
    EXPECT_EQ(lines_of("MIOpenDriver conv -n 1 -c 8 -k 3 -g 4 -H 5 -W 5 -m trans -F 1"), named);
    EXPECT_EQ(lines_of("MIOpenDriver conv -n 1 -c 8 --out_channels 12 -g 4 -H 5 -W 5 -m trans -F 1"), named);
}

TEST(MiopenLogs, BackwardPoolingIsLoggedAsZeroOrTwo) {
    for (const char* direction : {"0", "2"}) {
        const Lines lines = lines_of(fmt::format("MIOpenDriver pool -n 1 -c 4 -H 5 -W 5 -m max -F {}", direction));
        ASSERT_EQ(lines.size(), 1);
        EXPECT_TRUE(lines[0].ends_with("--dir bwd")) << lines[0];
    }
}

TEST(MiopenLogs, WhatCannotBeTranslatedIsNamed) {
    EXPECT_EQ(
        lines_of("MIOpenDriver lrn -n 1\rMIOpenDriver conv -n\r\nMIOpenDriver conv -z same\nMIOpenDriver conv -A 1\n"
                 "MIOpenDriver conv -H tall\nMIOpenDriver pool --input 4x4\n"),
        (Lines{"log:1: MIOpenDriver's operation 'lrn' is not one of: conv CBAInfer pool bnorm softmax reduce gemm",
               "log:2: -n needs a value", "log:3: -z is same but only default is supported",
               "log:4: MIOpenDriver's flag '-A' is not known here", "log:5: -H is 'tall' but must be a whole number",
               "log:6: --spatial_dim is 0 but must be 2 or 3"}));
}

TEST(MiopenLogs, BatchNormsHaveTheTensorsThatTheLineAsksFor) {
    const std::string forward = "norm --kind batch --dir fwd --dtype ",
                      backward = "norm --kind batch --dir bwd --dtype ", saved = ",mean:f32,inverse_deviation:f32",
                      gradients = ",weight_gradient:f32,bias_gradient:f32";
    expect_translations(
        "MIOpen(HIP): Command [LogCmdBNorm] ./bin/MIOpenDriver ",
        {{"bnorm -n 4 -c 8 -H 2 -W 3 -m 1 --forw 1 -b 0 -r 1 -s 1 --layout NHWC",
          forward + "f32 --layout nhwc --shape 4,2,3,8 --with weight:f32,bias:f32" + saved + ",running:f32"},
         {"bnormfp16 -n 4 -c 8 -D 5 -H 2 -W 3 -f 3 -x 0 -y 0 -z 0 -m 1 -I 0 --forw 2 -b 0 -r 1 --layout NCDHW",
          forward + "f16 --layout nchw --shape 4,8,5,2,3 --with weight:f32,bias:f32,running:f32 --inference "
                    "--activation relu"},
         {"bnormbfp16fp32 -n 4 -c 8 -H 2 -W 3 -m 0 --forw 2",
          forward + "bf16 --layout nchw --shape 4,8,2,3 --axes 0 --parameter-axes 1,2,3 --with weight:bf16,bias:bf16"},
         {"bnormbfp16 -n 4 -c 8 -H 2 -W 3 -M 1 --forw 0 -b 1 -s 1 -r 1",
          backward + "bf16 --layout nchw --shape 4,8,2,3 --with weight:f32" + gradients + saved},
         {"bnormfp16fp32 -n 4 -c 8 -H 2 -W 3 -m 1 --forw 0 -b 1 -s 1",
          backward + "f16 --layout nchw --shape 4,8,2,3 --with weight:f16" + gradients + saved + " --out-dtype f32"}});
}

TEST(MiopenLogs, SoftmaxAndReductionsKeepTheirAxes) {
    expect_translations("MIOpenDriver ",
                        {{"softmaxfp16 -n 2 -c 3 -H 4 -W 5 -F 1 -a 1 -m 1 -A 1.000000 -B 0.000000",
                          "softmax --dir fwd --dtype f16 --shape 2,3,4,5 --axes 1"},
                         {"softmax -n 2 -c 3 -H 4 -W 5 -F 2 -a 2 -m 0 -A 0.5",
                          "softmax --dir bwd --log --dtype f32 --shape 2,3,4,5 --axes 1,2,3 --alpha 0.5"},
                         {"softmax -n 2 -c 3 -H 4 -W 5 -F 1 -L NHWC -B -2",
                          "softmax --dir fwd --dtype f32 --shape 2,4,5,3 --axes 3 --beta -2"},
                         {"reducefp16 -A 2 -B 0 -C 1 -D 2,3,4 -I 1 -N 0 -O 5 -R 0,2",
                          "reduce --op mean --dtype f16 --shape 2,3,4 --axes 0,2 --alpha 2"},
                         {"reduce -A 2 -D 2,3 -I 1 -N 0 -O 4 -R 1",
                          "reduce --op amax --dtype f32 --shape 2,3 --axes 1 --skip-nan --indices"},
                         {"reducefp64 -C 6 -D 2,3 -N 1 -O 2 -R 0", "reduce --op min --dtype f64 --shape 2,3 --axes 0"},
                         {"reduce --comptype 6 --DimLengths 2,3 -O 7 -R 0",
                          "reduce --op norm2 --dtype f32 --shape 2,3 --axes 0 --compute f64"}});
    EXPECT_EQ(lines_of("MIOpenDriver softmax"), (Lines{"softmax --dir fwd --dtype f32 --shape 100,3,32,32 --axes 1",
                                                       "softmax --dir bwd --dtype f32 --shape 100,3,32,32 --axes 1"}));
}

TEST(MiopenLogs, FusionsBecomeEpilogues) {
    const std::string conv =
        "conv --dir fwd --dtype f16 --layout nchw --n 32 --c 3 --k 12 --groups 1 --input 24,7 --filter 7,5 --stride "
        "1,1 "
        "--pad 3,2 --dilation 1,1 --epilogue ";
    expect_translations("MIOpenDriver CBAInferfp16 -c 3 -H 24 -W 7 -k 12 -y 7 -x 5 -p 3 -q 2 -u 1 -v 1 -l 1 -j 1 -g 1 ",
                        {{"-F 4", conv + "bias+relu"},
                         {"-J 4 -m 7 -A 6", conv + "bias+clamp"},
                         {"-J 5 -m 1", conv + "sigmoid"},
                         {"--fusion_mode 6", conv + "bias"},
                         {"-F 4 -m 0", conv + "bias"}});
    const std::string norm =
        "norm --kind batch --dir fwd --dtype f32 --layout nchw --shape 2,3,4,5 --with weight:f32,bias:f32,running:f32 "
        "--inference --activation ";
    expect_translations("MIOpenDriver CBAInfer -n 2 -c 3 -H 4 -W 5 ",
                        {{"-J 2 -m 1 -I 0", norm + "relu"}, {"-F 2 -M 1 -m 1", norm + "sigmoid"}});
}

TEST(MiopenLogs, WhatTheLibraryLacksIsRefusedByItsFlag) {
    expect_errors("MIOpenDriver ", {{"bnorm -m 1 --forw 0 -b 1", "--save is 0 but"},
                                    {"bnorm -b 1 -s 1 -f 3", "-f is 3 but"},
                                    {"bnorm -F 2 -r 1 -I 1", "-I is 1 but only 0"},
                                    {"bnorm -A 2", "-A is 2 but only 1"},
                                    {"bnorm -f 10 -x 0 -y 5", "-y is 5 but this activation is only run with 6"},
                                    {"bnorm --layout CHWN", "--layout is chwn but must be one of"},
                                    {"softmax -F 2 -B 1", "-B is 1 but"},
                                    {"softmax -a 3", "-a is 3 but must be from 0 to 2"},
                                    {"reduce -O 1", "-O is 1 but"},
                                    {"reducefp16 -C 6", "-C is 6 but"},
                                    {"CBAInfer -F 0", "-F is 0 but"},
                                    {"CBAInfer -F 4 -m 9", "-m is 9 but"},
                                    {"gemm -m -3", "-m is -3 but must not be negative"}});
}

/// A product is translated only if the build has instances of it.
class ProductLogs : public testing::Test {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
    }
};

TEST_F(ProductLogs, MiopensAreRowMajorUnlessTheySayOtherwise) {
    expect_translations(
        "MIOpenDriver ",
        {{"gemmfp16 -m 2 -n 3 -k 4 -v 1 -b 5", "gemm --dtype f16 --layout rcr --m 2 --n 3 --k 4 --batch 5"},
         {"gemm -m 2 -n 3 -k 4 -v 1 -C 1 -A 2 -B 3",
          "gemm --dtype f32 --layout crr --m 3 --n 2 --k 4 --epilogue bilinear --alpha 2 --beta 3"}});
}

TEST_F(ProductLogs, AColumnMajorProductBecomesItsTranspose) {
    // B's leading dimension becomes that of our A. A transposed A has columns of k, and a transposed B columns of n.
    expect_translations(
        "./rocblas-bench -f gemm -r f32_r -m 2 -n 3 -k 5 --ldc 7 ",
        {{"--transposeA N --transposeB N --lda 2 --ldb 5", "gemm --dtype f32 --layout rrr --m 3 --n 2 --k 5 --ldc 7"},
         {"--transposeA T --transposeB N --lda 6 --ldb 8",
          "gemm --dtype f32 --layout rcr --m 3 --n 2 --k 5 --lda 8 --ldb 6 --ldc 7"},
         {"--transposeA N --transposeB T --lda 5 --ldb 3",
          "gemm --dtype f32 --layout crr --m 3 --n 2 --k 5 --ldb 5 --ldc 7"},
         {"--transposeA C --transposeB t --lda 1 --ldb 4",
          "gemm --dtype f32 --layout ccr --m 3 --n 2 --k 5 --lda 4 --ldc 7"}});
}

TEST_F(ProductLogs, RocblasHasSixFunctions) {
    expect_translations(
        "/opt/rocm/bin/rocblas-bench -m 2 -n 3 -k 5 --lda 2 --ldb 5 --ldc 4 -f ",
        {{"gemm -r d --alpha -1",
          "gemm --dtype f64 --layout rrr --m 3 --n 2 --k 5 --ldc 4 --epilogue bilinear --alpha -1 --beta 0"},
         {"gemm --math_mode 1 --atomics_allowed", "gemm --dtype tf32 --layout rrr --m 3 --n 2 --k 5 --ldc 4"},
         {"gemm_batched -r h --batch_count 6 --alpha 0.125",
          "gemm --dtype f16 --layout rrr --m 3 --n 2 --k 5 --batch 6 --ldc 4 --epilogue alpha --alpha 0.125"},
         // The stride of C is raised to 4 x 3, and those of A and B stay.
         {"gemm_strided_batched --batch_count 6 --stride_a 0 --stride_b 16 --stride_c 1",
          "gemm --dtype f32 --layout rrr --m 3 --n 2 --k 5 --batch 6 --ldc 4 --stride-a 16 --stride-b 0"},
         {"gemm_ex --a_type bf16_r --b_type bf16_r --beta 1 --c_type f32_r --d_type f32_r --ldd 6 --compute_type f32_r "
          "--algo 0 --solution_index 0 --flags 4",
          "gemm --dtype bf16 --layout rrr --m 3 --n 2 --k 5 --ldc 6 --ldd0 4 --out-dtype f32 --epilogue bilinear "
          "--alpha 1 --beta 1"},
         {"gemm_batched_ex --a_type i8_r --b_type i8_r --c_type i32_r --d_type i32_r --compute_type i32_r "
          "--batch_count 2",
          "gemm --dtype i8 --layout rrr --m 3 --n 2 --k 5 --batch 2 --ldc 4"},
         {"gemm_strided_batched_ex -r h --stride_a 10 --stride_b 15 --stride_c 12 --ldd 2 --stride_d 9 --batch_count 2",
          "gemm --dtype f16 --layout rrr --m 3 --n 2 --k 5 --batch 2 --stride-c 9"}});
}

TEST_F(ProductLogs, HipblasltsEpiloguesLieAlongOurColumns) {
    const std::string sizes = " --layout rcr --m 3 --n 2 --k 5", half = "gemm --dtype f16" + sizes,
                      fp8 = "--a_type f8_r --b_type f8_r --c_type bf16_r --d_type bf16_r ";
    expect_translations(
        "hipblaslt-bench -m 2 -n 3 -k 5 --transA T ",
        {{"--bias_vector --bias_source d --activation_type gelu", half + " --epilogue bias+fast_gelu"},
         {"--bias_vector --bias_type f32_r --alpha 2", half + " --d-dtype f32 --epilogue bias --alpha 2"},
         {"--bias_vector --beta -0.5 --ldc 4 --activation_type swish",
          half + " --ldd1 4 --epilogue bias+residual+silu --beta -0.5"},
         {"--activation_type clamp --activation_arg2 6", half + " --epilogue clamp"},
         {"--scaleAlpha_vector", half + " --epilogue column_scale"},
         {"--scaleB v", half + " --epilogue row_scale"},
         {fp8 + "--scaleA 2 --scaleB 2", "gemm --dtype f8" + sizes + " --epilogue multiply_multiply"},
         {fp8 + "--scaleA --scaleB", "gemm --dtype f8" + sizes + " --epilogue alpha --alpha 1"},
         {"--a_type f8_r", half + " --b-dtype f8"},
         {"-r f32_r --compute_type xf32_r", "gemm --dtype tf32" + sizes},
         {"-r f32_r --compute_type f32_bf16_r", "gemm --dtype f32" + sizes + " --compute-dtype bf16"},
         {"--batch_count 4 --stride_a 0 --stride_b 20", half + " --batch 4 --stride-a 20"},
         {"--batch_count 4 --beta 1 --stride_c 8",
          half + " --batch 4 --stride-d0 8 --epilogue bilinear --alpha 1 --beta 1"},
         {"--batch_count 4 --stride_a 0 --any_stride", half + " --batch 4 --stride-b 0"}});
}

TEST_F(ProductLogs, AreReadAsTheyWereSaved) {
    const std::string logged =
        "hipblaslt-bench --api_method c -m 14336 -n 8192 -k 4096 --lda 14336 --ldb 4096 --ldc 14336 --ldd 14336  "
        "--stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0  --alpha 1.000000 --alphai 0.000000 --beta 0.000000 "
        "--betai 0.000000 --transA N --transB N --batch_count 1 --batch_mode 0 --scaleA 0 --scaleB 0   --a_type bf16_r "
        "--b_type bf16_r --c_type bf16_r --d_type bf16_r --scale_type f32_r --bias_type f32_r   --compute_type f32_r "
        "--algo_method index --solution_index -2105014268 --activation_type none --any_stride --rotating 0 --iters 0";
    const std::string named = "gemm --dtype bf16 --layout rrr --m 8192 --n 14336 --k 4096";
    EXPECT_EQ(
        lines_of("\xef\xbb\xbf" + logged + "\r\n\r\n[1,0]<stderr>:" + logged +
                 "\r\nrocblas-bench INFO: lda < min_lda, setting lda = 14336\r\n"
                 "$ ROCBLAS-BENCH -f GEMM_EX -r BF16_R \\\r\n  -m 14336 -n 8192 --SIZEK 4096 # source=tensile\r\n"),
        Lines(3, named));
    std::istringstream counted(logged + " --count 7");
    EXPECT_EQ(profiler::read_workload(counted, "log").at(0).count, 7);
}

TEST_F(ProductLogs, WhatTheLibraryLacksIsRefusedByItsFlag) {
    expect_errors("hipblaslt-bench ",
                  {{"--gradient", "--gradient is not supported"},
                   {"--grouped_gemm -m 8 -m 9", "--grouped_gemm is not supported"},
                   {"--scaleD 1", "--scaleD is 1 but"},
                   {"--scaleA 3", "--scaleA is 3 but"},
                   {"--scaleA 2 --scaleAlpha_vector", "--scaleA is 2 but"},
                   {"--a_type f4_r", "--a_type is f4_r but"},
                   {"--compute_type f64_r", "--compute_type is f64_r but"},
                   {"--compute_input_typeA f8_r", "--compute_input_typeA f8_r: A and B"},
                   {"--bias_vector --bias_source a", "--bias_source is a but"},
                   {"--bias_vector --bias_stride 128 --batch_count 2", "--bias_stride is 128 but"},
                   {"--bias_vector --bias_type f32_r --beta 1", "--bias_type f32_r --beta 1: the bias and C"},
                   {"--activation_type clamp --activation_arg1 -1", "--activation_arg1 is -1 but"},
                   {"-r f64_r --activation_type relu", "--activation_type relu: this build has no instance"},
                   {"--a_type f64_r --beta 1", "--a_type f64_r: this build has no instance"},
                   {"--transA X", "--transA is x but"},
                   {"-m -n 8", "-m needs a value"},
                   {"-m 8 9", "hipblaslt-bench's flag '9' is not known"}});
    expect_errors("rocblas-bench ", {{"-f gemv -m 8 --incx 1", "-f is gemv but must be one of: gemm "},
                                     {"-m 8", "rocblas-bench needs -f"},
                                     {"-f gemm -r f32_c", "-r is f32_c but"},
                                     {"-f gemm --alphai 1", "--alphai is 1 but"},
                                     {"-f gemm --a_type h", "--a_type is h but"},
                                     {"-f gemm --batch_count 2", "--batch_count is 2 but"},
                                     {"-f gemm_ex --flags 32", "--flags is 32 but"}});
}

TEST_F(Profiling, TranslatedLinesRunAndAreRight) {
    std::istringstream log(
        "hipblaslt-bench -m 24 -n 9 -k 16 --transA T --bias_vector --bias_type f32_r --alpha 2\n"
        "hipblaslt-bench -m 24 -n 9 -k 16 --scaleA 2 --scaleB 2 --bias_vector --beta 2 --ldc 32 --activation_type "
        "gelu\n"
        "rocblas-bench -f gemm_strided_batched -r d -m 9 -n 7 -k 5 --stride_a 256 --beta -1 --batch_count 3\n"
        "MIOpenDriver bnormfp16fp32 -n 4 -c 8 -H 2 -W 3 -m 1 -b 1 -s 1 -L NHWC\n"
        "MIOpenDriver bnormbfp16 -n 4 -c 8 -H 2 -W 3 -r 1 -s 1 -f 3\n"
        "MIOpenDriver softmax -n 2 -c 3 -H 4 -W 5 -a 2\n"
        "MIOpenDriver reducefp16 -D 2,3,4 -R 0,2 -O 3 -I 1\n"
        "MIOpenDriver CBAInfer -F 4 -n 1 -k 8 -H 5 -W 5\n"
        "MIOpenDriver CBAInfer -F 2 -n 2 -H 5 -W 5 -m 1\n");
    const std::vector<profiler::WorkloadLine> lines = profiler::read_workload(log, "log");
    ASSERT_EQ(lines.size(), 10);
    for (const profiler::WorkloadLine& line : lines) {
        ASSERT_EQ(line.error, "") << line.text;
        const auto job = std::get<profiler::Job>(profiler::parse_command_line(line.words, {.time = false}).action);
        const profiler::Result result = profiler::profile(*job.task, job.options);
        EXPECT_EQ(result.status, profiler::Status::ok) << line.text << " gave: " << result.error;
    }
}

TEST_F(Profiling, TakesALineOfALogOnItsCommandLine) {
    for (const char* arguments :
         {"--no-time ./hipblaslt-bench -m 2 -n 3 --json - -k 4 --transA T",
          "'MIOpen(HIP): Command ./bin/MIOpenDriver gemmfp16 -m 3 -n 2 -k 4 -v 1' --no-time --json -"}) {
        const Outcome outcome = run(arguments);
        ASSERT_EQ(outcome.status, 0) << outcome.errors;
        const auto result = nlohmann::json::parse(outcome.output)["results"].at(0);
        EXPECT_EQ(result["problem"], "gemm --dtype f16 --layout rcr --m 3 --n 2 --k 4");
    }
    expect_refusal("rocblas-bench -f gemm --fast", "rocblas-bench's flag '--fast'");
    expect_refusal("--fast rocblas-bench -f gemm", "unknown argument '--fast'");
    expect_refusal("run rocblas-bench", "cannot read rocblas-bench");
    expect_refusal("run", "FILE is required");
}

}  // namespace
}  // namespace ck::test
