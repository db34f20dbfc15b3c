// An example of each positional line succeeds, and ends in the summary that scripts look for.
#include <re2/re2.h>

#include "support/command_line.hpp"

namespace ck::test {
namespace {

/// Regular expressions, in which # is a number, @ a list of them and % the time, the rates and the name.
namespace summary {
// clang-format off
constexpr const char
    *sizes = R"(Best Perf for datatype = \w+ ALayout =  \w+ BLayout =  \w+ M = # N = # K = # StrideA = # StrideB = # Stride[CE] = # : %)",
    *split = R"(Best Perf for datatype = \w+ ALayout =  \w+ BLayout =  \w+ M = # N = # K = # StrideA = # StrideB = # Stride[CE] = # KBatch = # : %)",
    *brief = "Best Perf: %",
    *brief_split = "Best Perf: %, KBatch = #",
    *without_flop = R"(Best Perf: # ms, # GB/s, \w+)",
    *contraction = "Best Perf for datatype = f32 ALayout =  RowMajor BLayout =  RowMajor CDELayout =  RowMajor M = 8 32  N = 8 32  "
                   "K = 4 32  StridesA = 4096 128 32 1  StridesB = 4096 128 32 1  StridesE = 8192 256 32 1  : %",
    *convolution = R"(Best configuration parameters:\nname: \w+\navg_time: #\ntflops: #\nGB/s: #)",
    *convolution_split = R"(Best configuration parameters:\nname: \w+\navg_time: #\ntflops: #\nGB/s: #, SplitK #)",
    *rearranging = R"(Best configuration parameters:\nname: \w+\navg_time: #\nGB/s: #)",
    *lengths = R"(length = @\nbest perf = # ms, # GB/s, \w+)",
    *transposing = " N = # C = # D = # H = # W = # : %",
    *permuting = R"(Best perf = # ms, # GB/s, \w+)",
    *norm = R"(length = @, stride = @, reduce dims @\nbest perf = # ms, # GB/s, \w+)",
    *gradient = R"(length = @, reduce dims @\nbest perf = # ms, # GB/s,\w+)",
    *softmax = R"(Best Perf for datatype = f16_f16, length = @, stride = @, reduce dims @, alpha = #, beta = #, # ms, # GB/s, \w+)",
    *batch_norm = R"(best perf = # ms, # GB/s, \w+)",
    *reduction = "Best Perf: # ms, # GB/s";
// clang-format on
}  // namespace summary

struct ExampleLine {
    const char* line;
    const char* summary;

    friend void PrintTo(const ExampleLine& example, std::ostream* stream) { *stream << example.line; }
};

// clang-format off
constexpr ExampleLine example_lines[] = {
    {"gemm 1 1 1 1 0 1 960 1024 1024 -1 -1 -1", summary::sizes},
    {"gemm_splitk 1 0 1 1 0 1 256 256 4096 -1 -1 -1 4", summary::split},
    {"gemm_universal 2 1 1 1 0 1 1024 1024 1024 -1 -1 -1 1 5 50 0", summary::split},
    {"gemm_streamk 1 0 1 1 0 1 1024 1024 1024 -1 -1 -1", summary::sizes},
    {"batched_gemm 1 0 1 1 0 1 256 256 256 -1 -1 -1 -1 -1 -1 8", summary::brief},
    {"grouped_gemm 1 0 1 1 0 1 256,512 128,256 64,128 64,128 128,256 128,256", summary::brief_split},
    {"grouped_gemm_fastgelu 1 0 1 1 0 1 256,512 128,256 64,128 64,128 128,256 128,256", summary::brief},
    {"gemm_bilinear 1 1 1 1 0 1 960 1024 1024 -1 -1 0 -1 1 1", summary::brief},
    {"gemm_add 0 0 1 1 0 1 512 512 512 -1 -1 -1 -1", summary::brief},
    {"gemm_add_relu 0 0 1 1 0 1 512 512 512 -1 -1 -1 -1", summary::brief},
    {"gemm_add_silu 0 0 1 1 0 1 512 512 512 -1 -1 -1 -1", summary::brief},
    {"gemm_fastgelu 1 1 1 1 0 1 512 512 512 -1 -1 -1", summary::brief},
    {"gemm_add_fastgelu 1 1 1 1 0 1 512 512 512 -1 -1 0 -1", summary::brief},
    {"gemm_add_add_fastgelu 1 1 1 1 0 1 512 512 512 -1 -1 0 -1 -1", summary::brief},
    {"gemm_add_multiply 1 1 1 1 0 1 512 512 512 -1 -1 0 -1 -1", summary::brief},
    {"gemm_multiply_add 0 1 1 1 0 1 512 512 512 -1 -1 -1 -1 -1", summary::brief},
    {"gemm_multiply_multiply 7 1 1 1 0 1 512 512 512 -1 -1 0 0 -1", summary::split},
    {"grouped_conv_fwd 1 1 0 1 1 0 1 2 2 4 64 64 3 3 28 28 1 1 1 1 1 1 1 1", summary::convolution},
    {"grouped_conv_fwd_outelementop 0 0 1 1 1 0 1 3 2 2 32 32 3 3 3 8 8 8 1 1 1 1 1 1 1 1 1 1 1 1", summary::convolution},
    {"grouped_conv_bwd_data 1 1 1 1 0 1 2 2 4 64 64 3 3 28 28 1 1 1 1 1 1 1 1", summary::convolution},
    {"grouped_conv_bwd_weight 1 2 1 1 0 0 2 2 4 64 64 3 3 28 28 1 1 1 1 1 1 1 1 1", summary::convolution_split},
    {"conv_tensor_rearrange 1 0 1 1 0 1 0 2 1 4 1 64 3 3 28 28 1 1 1 1 0 0 0 0", summary::rearranging},
    {"conv_fwd_bias_relu 1 1 1 1 1 1 0 1 4 64 64 3 3 56 56 1 1 1 1 1 1 1 1", summary::brief},
    {"conv_fwd_bias_relu_add 1 1 1 1 1 1 0 1 4 256 64 1 1 56 56 1 1 1 1 0 0 0 0", summary::brief},
    {"max_pool2d_fwd 2 1 2 0 1 1 --length 2 32 30 30 --wsize 2 2 --wstride 2 2 --wdilation 1 1 --pad1 1 1 --pad2 1 1", summary::lengths},
    {"pool3d_fwd 0 1 2 0 1 0 1 --length 2 32 30 30 30 --wsize 2 2 2 --wstride 2 2 2 --wdilation 1 1 1 --pad1 1 1 1 --pad2 1 1 1", summary::lengths},
    {"max_pool2d_bwd 0 1 2 0 1 --length 2 32 30 30 --wsize 2 2 --wstride 2 2 --wdilation 1 1 --pad1 1 1 --pad2 1 1", summary::lengths},
    {"avg_pool2d_bwd 0 1 2 0 1 --length 2 32 30 30 --wsize 2 2 --wstride 2 2 --wdilation 1 1 --pad1 1 1 --pad2 1 1", summary::lengths},
    {"max_pool3d_bwd 0 1 2 0 1 --length 2 32 30 30 30 --wsize 2 2 2 --wstride 2 2 2 --wdilation 1 1 1 --pad1 1 1 1 --pad2 1 1 1", summary::lengths},
    {"avg_pool3d_bwd 0 1 2 0 1 --length 2 32 30 30 30 --wsize 2 2 2 --wstride 2 2 2 --wdilation 1 1 1 --pad1 1 1 1 --pad2 1 1 1", summary::lengths},
    {"transpose 1 1 1 0 1 4 8 8 16 16", summary::transposing},
    {"permute_scale 1 1 1 0 1 64 32 16 0 1 2 2 1 0", summary::permuting},
    {"layernorm_fwd 1 1 2 0 1 --length 256 1024", summary::norm},
    {"groupnorm 0 1 2 0 1 --length 2 16 16 32 40", summary::lengths},
    {"layernorm_bwd_data 1 1 2 0 1 --length 256 1024", summary::gradient},
    {"layernorm_bwd_gamma_beta 1 1 2 0 1 --length 256 1024", summary::gradient},
    {"groupnorm_bwd_data 1 1 2 0 1 --length 2 16 16 32 40", summary::gradient},
    {"groupnorm_bwd_gamma_beta 1 1 2 0 1 --length 2 16 16 32 40", summary::gradient},
    {"softmax 1 1 2 0 1 --length 8 4 256 --reduce 2", summary::softmax},
    {"bnorm_fwd -D 8,16,16,64 -R 0,1,2 -v 1 1 1 1 2 1", summary::batch_norm},
    {"bnorm_bwd -D 8,16,16,64 -R 0,1,2 -v 1 1 1 2 1", summary::batch_norm},
    {"bnorm_infer -D 8,16,16,64 -R 0,1,2 -v 1 1 2 1", summary::batch_norm},
    {"reduce --half -D 16,4,32,64 -R 0,1,2 -O 5 -C 1 -v 1 2 1", summary::reduction},
    {"gemm_add_relu_add_layernorm 1 1 1 2 0 1 256 256 256 -1 -1 0 -1 -1", summary::without_flop},
    {"gemm_bias_add_reduce 1 1 1 1 0 1 256 256 256 256 256 256 256", summary::brief},
    {"contraction_scale 0 0 2 0 1 1 0 1 1.5 8 32 8 32 4 32", summary::contraction},
    {"contraction_bilinear 0 0 2 0 1 1 0 1 1.5 0.5 8 32 8 32 4 32", summary::contraction},
    {"gemm_ab_scale 7 1 0 1 1 0 1 256 256 512 -1 -1 -1", summary::sizes},
    {"gemm_b_scale 8 1 1 1 1 0 1 128 256 512 -1 -1 -1 1", summary::split},
    {"grouped_gemm_fixed_nk 1 0 1 1 0 1 256,512 128,128 64,64 64,64 128,128 128,128", summary::brief_split},
    {"grouped_gemm_tile_loop 0 0 1 1 0 1 256,512 128,256 64,128 64,128 128,256 128,256", summary::brief},
    {"grouped_gemm_multiply_tile_loop 0 0 1 1 0 1 256,512 128,256 64,128 64,128 128,256 128,256", summary::brief},
    {"grouped_conv_fwd_bias_clamp 1 1 0 1 1 0 1 2 2 4 64 64 3 3 28 28 1 1 1 1 1 1 1 1", summary::convolution},
    {"conv_bwd_data 1 1 1 1 0 1 2 1 4 64 64 3 3 28 28 1 1 1 1 1 1 1 1", summary::convolution},
    {"gemm_quantization 1 1 1 0 1 256 256 256 256 256 256 0.03", summary::brief},
};
// clang-format on

class ExampleLines : public Profiling, public testing::WithParamInterface<ExampleLine> {};

TEST_P(ExampleLines, EndInTheirSummary) {
    std::string pattern = GetParam().summary;
    RE2::GlobalReplace(&pattern, "%", "# ms, # TFlops, # GB/s, [a-z0-9_]+");
    RE2::GlobalReplace(&pattern, "@", "[0-9,]+");
    RE2::GlobalReplace(&pattern, "#", "(?:[0-9.e+-]+|inf)");
    // Under `run` the line can have a budget, which leaves the one most promising instance.
    const Outcome outcome = shell(fmt::format("echo {} | ckProfiler run - --budget 0", GetParam().line));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_TRUE(RE2::PartialMatch(outcome.output, "\n" + pattern + "\n$")) << outcome.output;
    EXPECT_EQ(outcome.output.find("Best Perf"), outcome.output.rfind("Best Perf"));
}

INSTANTIATE_TEST_SUITE_P(, ExampleLines, testing::ValuesIn(example_lines), [](const auto& example) {
    const std::string line = example.param.line;
    return line.substr(0, line.find(' '));
});

}  // namespace
}  // namespace ck::test
