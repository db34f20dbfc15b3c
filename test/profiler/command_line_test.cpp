// ckProfiler as its users meet it: a process, its output and its exit status.
#include <nlohmann/json.hpp>
#include <regex>

#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "support/command_line.hpp"

namespace ck::test {
namespace {

TEST_F(CommandLine, WithNoArgumentsListsTheOperations) {
    const Outcome outcome = run("");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_NE(outcome.output.find("gemm"), std::string::npos);
    EXPECT_NE(run("gemm --help").output.find("--lda"), std::string::npos);
}

TEST_F(CommandLine, ListsInstancesWithoutADevice) {
    const auto json = nlohmann::json::parse(run("list gemm --json -").output);
    EXPECT_EQ(json["format"], 1);
    ASSERT_FALSE(json["instances"].empty());
    const auto& first = json["instances"][0];
    EXPECT_EQ(parse_signature(first["signature"].get<std::string>()),
              find_instance(first["id"].get<std::string>()).value().signature());
    EXPECT_TRUE(first["params"].contains("tile"));
}

TEST_F(CommandLine, NamesWhatIsWrongWithItsArguments) {
    expect_refusal("gemv 1 2 3", "cannot find operation: gemv");
    expect_refusal("gemm --m -4 --n 8 --k 8", "M is -4");
    expect_refusal("gemm --m 99999999999999999999 --n 8 --k 8", "too large");
    expect_refusal("gemm --m 4000000000 --n 4000000000 --k 8", "2^60 bytes");
    expect_refusal("gemm --m 1e3 --n 8 --k 8", "whole number");
    expect_refusal("gemm --m 8 --n 8", "--k is required");
    expect_refusal("gemm --m 8 --n 8 --k 8 --lda 7", "lda is 7");
    expect_refusal("gemm --m 8 --n 8 --k 8 --dtype f17", "unknown type 'f17'");
    expect_refusal("gemm --m 8 --n 8 --k 8 --layout rx", "--layout is 'rx'");
    expect_refusal("gemm --m 8 --n 8 --k 8 --fast", "unknown argument '--fast'");
    expect_refusal("gemm --m 8 --n 8 --k 8 --alpha 2", "needs --epilogue bilinear");
    expect_refusal("conv --n 1 --c 8 --k 8 --input 4,4 --filter 1 --beta 2", "needs --epilogue bilinear");
    expect_refusal("gemm 1 1 1 1 0 1 8 8", "12 or 14 arguments");
    expect_refusal("gemm_universal_batched 0 1", "16 or 17 or 19 or 20 arguments");
    expect_refusal("gemm_universal_streamk 1 0 1 1 0 1 8 8 8 -1 -1 -1 5 -1", "strategy is 5");
    expect_refusal("gemm_ab_scale 7 1 2 1 1 0 1 8 128 128 -1 -1 -1", "tile 2: this data_type");
    expect_refusal("gemm 9 1 1 1 0 1 8 8 8 -1 -1 -1", "this data_type & layout is not implemented");
    expect_refusal("gemm 1 1 1 1 0 1 eight 8 8 -1 -1 -1", "M is 'eight'");
    expect_refusal("gemm_add 0 1 1 1 0 1 8 8 8 -1 -1 -1 -1", "this data_type & layout is not implemented");
    expect_refusal("grouped_gemm 1 0 1 1 0 1 8,8 8 8,8 8,8 8,8 8,8", "N has 1 values but M has 2");
    expect_refusal("grouped_gemm --m 8,8 --n 8,8,8 --k 8", "--n has 3 values but there are 2 groups");
    expect_refusal("grouped_gemm --m 8,-1 --n 8 --k 8", "group 1: M is -1");
    expect_refusal("gemm_quantization 4 1 1 0 1 8 8 8 -1 -1 -1 0.5", "layout 4: this data_type");
    expect_refusal("gemm_bias_add_reduce 1 1 1 1 0 1 8 0 8 -1 -1 -1 -1", "N is 0");
    expect_refusal("contraction --m 2,2 --k 2 --a-strides 1,2", "must be 3 numbers");
    expect_refusal("contraction --m 2 --d0-strides 1", "--d0-strides needs an --epilogue");
    expect_refusal("contraction_scale 0 0 2 0 1 1 0 1 1.5 8 8 8", "9 + 3 R arguments");
    expect_refusal("contraction_scale 2 2 1 0 1 1 0 1 1.5 8 8 8", "f16 computed in f16: this data_type");
    expect_refusal("run missing.txt", "cannot read missing.txt");
    expect_refusal("list --json no/such/folder.json", "cannot write");
    expect_refusal("list --instance '('", "regular expression");
}

TEST_F(CommandLine, SaysWhenThereIsNoDevice) {
    if (has_device()) GTEST_SKIP() << "there is a device";
    expect_refusal("gemm --m 8 --n 8 --k 8", "no usable GPU");
}

TEST_F(Profiling, RefusesWhatItCannotRun) {
    expect_refusal("gemm --m 8 --n 8 --k 8 --split-k 4", "cannot split K");
    expect_refusal("gemm --m 8 --n 8 --k 8 --split-k 0", "split_k is 0");
    expect_refusal("gemm --m 3000000 --n 3000000 --k 8", "GB is free");
    expect_refusal("gemm --m 8 --n 8 --k 8 --instance nothing_like_it", "matches 'nothing_like_it'");
    expect_refusal("gemm --m 8 --n 8 --k 8 --dtype f64 --out-dtype i8", "this build has no instance");
}

TEST_F(Profiling, ReportsVerifiedTimesAsJson) {
    const Outcome outcome = run("gemm --m 40 --n 48 --k 56 --dtype FP16 --json -");
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const auto result = nlohmann::json::parse(outcome.output)["results"][0];
    EXPECT_EQ(result["problem"], "gemm --dtype f16 --layout rcr --m 40 --n 48 --k 56");
    EXPECT_EQ(result["flop"], 2 * 40 * 48 * 56);
    EXPECT_GT(result["best"]["time_us"], 0);
    EXPECT_GT(result["default"]["time_us"], 0);
    for (const auto& instance : result["instances"]) {
        EXPECT_TRUE(instance["supported"] ? instance["verified"] == true : instance["reason"].is_string()) << instance;
    }
}

TEST_F(Profiling, PrintsComposableKernelsSummaryOnce) {
    const Outcome outcome = run("gemm 1 1 1 1 0 1 64 72 80 -1 -1 -1");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    const std::regex summary(
        "\nBest Perf for datatype = f16 ALayout =  RowMajor BLayout =  ColumnMajor M = 64 N = 72 K = 80 StrideA = 80 "
        "StrideB = 80 StrideC = 72 : [0-9.e-]+ ms, [0-9.e-]+ TFlops, [0-9.e-]+ GB/s, \\w+\n$");
    EXPECT_TRUE(std::regex_search(outcome.output, summary)) << outcome.output;
    EXPECT_EQ(outcome.output.find("Best Perf"), outcome.output.rfind("Best Perf"));
}

TEST_F(Profiling, RunsEveryPositionalGemmLine) {
    const std::pair<const char*, const char*> lines[] = {
        {"gemm 3 3 1 1 0 1 40 48 56 -1 -1 -1 1 2",
         "datatype = int8 ALayout =  ColumnMajor BLayout =  ColumnMajor M = 40 "},
        {"gemm_splitk 6 0 1 2 0 1 32 32 2048 -1 -1 -1 2", " StrideC = 32 KBatch = 2 : "},
        {"gemm_universal 7 1 1 1 0 1 32 32 2048 -1 -1 -1 -1 1 2 0", "datatype = bf16 "},
        {"gemm_streamk 1 0 1 1 0 1 40 48 56 0 0 0 -1 ignored", " StrideA = 56 StrideB = 48 StrideC = 48 : "},
        {"gemm_universal_streamk 1 1 1 1 0 0 40 48 56 -1 -1 -1 0 -1",
         " StrideC = 48 Grid_size = 0 Stream-K selection strategy = 0 : "},
        {"gemm_universal_batched 0 1 1 1 0 0 40 48 56 -1 -1 -1 -1 -1 -1 3 1",
         " B = 3 M = 40 N = 48 K = 56 StrideA = 56 StrideB = 56 StrideC = 48 KBatch = 1: "},
        {"gemm_b_scale 8 1 1 1 1 0 0 8 64 128 -1 -1 -1 1", " StrideA = 128 StrideB = 128 StrideC = 64 KBatch = 1 : "},
        {"batched_gemm 2 2 1 1 0 1 40 48 56 -1 -1 -1 -1 0 -1 3", "\nBest Perf: "},
        {"grouped_gemm 5 0 1 1 0 1 40,0,7 48,8,9 56,8,24 -1,8,24 48,8,16 48,8,-1 2 1 2", ", KBatch = 1\n"},
        {"grouped_gemm_fastgelu 1 0 1 1 0 1 40,8 48,8 56,8 56,8 48,8 48,8", "\nBest Perf: "},
        {"gemm_bilinear 3 1 1 1 0 1 40 48 56 -1 -1 0 -1 2 -1", "\nBest Perf: "},
        {"gemm_add 0 0 1 1 0 1 40 48 56 -1 -1 -1 -1", "\nBest Perf: "},
        {"gemm_add_relu 1 0 1 1 0 1 40 48 56 -1 -1 -1 -1", "\nBest Perf: "},
        {"gemm_add_silu 0 0 1 2 0 1 40 48 56 -1 -1 -1 -1", "\nBest Perf: "},
        {"gemm_fastgelu 1 1 1 2 0 1 40 48 56 -1 -1 -1", "\nBest Perf: "},
        {"gemm_add_fastgelu 5 0 1 1 0 1 40 48 56 -1 -1 0 -1", "\nBest Perf: "},
        {"gemm_add_add_fastgelu 1 2 1 2 0 1 40 48 56 -1 -1 0 -1 -1", "\nBest Perf: "},
        {"gemm_add_multiply 1 3 1 1 0 1 40 48 56 -1 -1 0 -1 -1", "\nBest Perf: "},
        {"gemm_multiply_add 1 1 1 1 0 1 40 48 56 -1 -1 -1 -1 -1", "\nBest Perf: "},
        {"gemm_multiply_multiply 7 1 1 1 0 1 40 48 64 -1 -1 0 -1 -1", " StrideE = 48 KBatch = 1 : "},
        {"gemm_ab_scale 7 1 0 1 2 0 0 130 128 384 -1 -1 136", " StrideE = 136 : "},
        {"gemm_add_relu_add_layernorm 1 2 1 1 0 1 40 45 56 -1 -1 -1 50 47", "\nBest Perf: "},
        {"gemm_bias_add_reduce 1 3 1 2 0 0 40 45 56 -1 -1 47 50", "\nBest Perf: "},
        {"contraction_scale 1 0 2 3 1 2 0 0 -2 3 4 5 6 2 7",
         "datatype = f64 ALayout =  ColumnMajor BLayout =  ColumnMajor "},
    };
    for (const auto& [line, words] : lines) {
        const Outcome outcome = run(line);
        EXPECT_EQ(outcome.status, 0) << line << ": " << outcome.errors;
        EXPECT_NE(outcome.output.find(words), std::string::npos) << outcome.output;
        EXPECT_EQ(outcome.output.find("Best Perf"), outcome.output.rfind("Best Perf"));
    }
}

profiler::Job job_of(const std::string& line) {
    return std::get<profiler::Job>(profiler::parse_command_line(profiler::split_words(line)).action);
}

TEST(PositionalLines, MeanTheseProblems) {
    const std::string sizes = " --m 8 --n 16 --k 24", image = " 2 16 8 3 1 9 7 2 1 1 1 1 0 1 0",
                      window = " --input 9,7 --filter 3,1 --stride 2,1 --pad 1,0", one = " --n 2 --c 8 --k 16" + window,
                      three = " --n 2 --c 24 --k 48" + window + " --groups 3";
    const std::pair<std::string, std::string> lines[] = {
        {"gemm_universal_streamk 5 0 1 1 0 1 8 16 24 32 -1 -1 1 -1 1 2 0",
         "gemm --dtype f16 --layout rrr" + sizes + " --lda 32 --b-dtype f8"},
        {"gemm_universal_reduce 5 0 1 1 0 1 8 16 24 -1 -1 20 2",
         "gemm --dtype bf16 --layout rrr" + sizes + " --ldc 20 --b-dtype i8"},
        {"gemm_universal_batched 1 1 1 1 0 1 8 16 24 -1 -1 -1 -1 0 -1 3 1 2 0",
         "gemm --dtype f8 --layout rcr" + sizes + " --batch 3 --stride-b 0"},
        {"batched_gemm_multi_d 1 2 1 1 0 1 8 16 24 -1 -1 -1 200 -1 -1 3",
         "gemm --dtype i8 --layout crr" + sizes + " --batch 3 --stride-a 200 --out-dtype i8"},
        {"gemm_multiply_multiply 8 1 1 1 0 1 8 16 24 -1 -1 0 0 -1",
         "gemm --dtype i8 --layout rcr" + sizes + " --out-dtype bf16 --epilogue multiply_multiply"},
        {"grouped_gemm_fixed_nk 3 1 1 1 0 1 8,4 16,16 24,24 -1,-1 -1,-1 -1,-1",
         "grouped_gemm --dtype f16 --layout rcr --m 8,4 --n 16 --k 24 --b-dtype i8"},
        {"grouped_gemm_tile_loop 0 0 1 1 0 1 8,4 16,8 24,24 -1,-1 -1,-1 -1,-1 1 2",
         "grouped_gemm --dtype f16 --layout rrr --m 8,4 --n 16,8 --k 24"},
        {"grouped_gemm_multiply_tile_loop 0 0 1 1 0 1 8,4 16,8 24,24 -1,-1 -1,-1 -1,-1",
         "grouped_gemm --dtype bf16 --layout rrr --m 8,4 --n 16,8 --k 24 --ldd0 16,8 --b-dtype i8 --epilogue scale"},
        {"gemm_quantization 2 1 1 0 1 8 16 24 -1 -1 20 0.25",
         "gemm --dtype i8 --layout crr" + sizes + " --ldc 20 --out-dtype i8 --epilogue truncate --alpha 0.25"},
        {"contraction_scale 0 3 2 1 1 1 0 1 2 2 3 4 5 6 7",
         "contraction --dtype f32 --m 2,3 --n 4,5 --k 6,7 --a-strides 126,42,7,1 --b-strides 5,1,140,20 "
         "--compute-dtype bf16 --epilogue alpha --alpha 2"},
        {"contraction_bilinear 2 0 1 0 1 1 0 1 2 3 4 5 6 8 1 1 8 1 4 0 1",
         "contraction --dtype f16 --m 4 --n 5 --k 6 --a-strides 8,1 --b-strides 1,8 --c-strides 1,4 --d0-strides 0,1 "
         "--epilogue bilinear --alpha 2 --beta 3"},
        {"conv_fwd 2 1 1 1 0 1 2 1" + image, "conv --dir fwd --dtype bf16" + one},
        {"conv_bwd_data 0 0 1 1 0 1 2 1" + image, "conv --dir bwd_data --dtype f32" + one + " --layout nchw"},
        {"grouped_conv_fwd 8 3 0 1 1 0 1 2 3" + image, "conv --dir fwd --dtype tf32" + three + " --layout nchw"},
        {"grouped_conv_fwd_clamp 1 1 0 1 1 0 1 2 3" + image,
         "conv --dir fwd --dtype f16" + three + " --epilogue clamp"},
        {"grouped_conv_fwd_bias_clamp 1 1 0 1 1 0 1 2 3" + image,
         "conv --dir fwd --dtype f16" + three + " --epilogue residual+clamp"},
        {"grouped_conv_fwd_bilinear 0 1 0 1 1 0 1 2 3" + image,
         "conv --dir fwd --dtype f32" + three + " --epilogue bilinear"},
        {"grouped_conv_fwd_convscale_add 0 0 0 1 1 0 1 2 3" + image,
         "conv --dir fwd --dtype f8" + three + " --out-dtype f8 --epilogue conv_scale_add --alpha 0.0625"},
        {"grouped_conv_bwd_data 3 2 1 1 0 1 2 3" + image + " 4",
         "conv --dir bwd_data --dtype tf32" + three + " --layout ngchw"},
        {"grouped_conv_bwd_weight 6 4 1 1 0 1 2 3" + image + " all",
         "conv --dir bwd_weight --dtype tf32" + three + " --layout nchw"}};
    for (const auto& [line, named] : lines) EXPECT_EQ(job_of(line).task->line(), named) << line;
    EXPECT_EQ(job_of("gemm_ab_scale 7 1 1 1 1 0 1 8 128 256 -1 -1 144").task->line(),
              job_of("gemm --dtype f8 --block-scales --scales-by-row --m 8 --n 128 --k 256 --ldc 144").task->line());
    EXPECT_EQ(job_of("gemm_b_scale 8 1 1 1 1 0 1 8 64 256 -1 256 -1 1").task->line(),
              job_of("gemm --b-dtype i4 --group-size 128 --scale-dtype f16 --m 8 --n 64 --k 256").task->line());
}

TEST(PositionalLines, OfEitherReleaseSplitKAsTheySay) {
    const std::string gemm = " 1 1 0 1 8 16 24 -1 -1 -1 ", batched = "gemm_universal_batched 0 1" + gemm + "-1 -1 -1 3",
                      conv = "grouped_conv_bwd_data 1 1 1 1 0 1 1 1 2 8 8 3 9 1 1 0 0";
    const std::pair<std::string, std::vector<Knobs>> lines[] = {
        {conv, {}},
        {conv + " 4", {{.split_k = 4}}},
        {batched + " 5 6 0", {{.split_k = 1}}},
        {batched + " 4 5 6 0", {{.split_k = 4}}},
        {"gemm_universal_reduce 1 0" + gemm + "4", {{.split_k = 4}}},
        {"gemm_universal_streamk 1 0" + gemm + "2 38", {{.stream_k_blocks = 38}}},
        {"gemm_universal_streamk 1 0" + gemm + "-1 -1",
         {{.stream_k_blocks = 0}, {.stream_k_blocks = Knobs::all_blocks}}}};
    for (const auto& [line, knobs] : lines) EXPECT_EQ(job_of(line).options.knobs, knobs) << line;
    EXPECT_EQ(job_of(batched + " 5 6 0").options.runs, (profiler::FixedRuns{.warm_up = 5, .measured = 6}));
    EXPECT_EQ(job_of(conv + " 0").options.knobs.size(), 8);
}

TEST_F(Profiling, NamesEachProblemByALineThatRunsIt) {
    for (const char* line :
         {"gemm_multiply_add 1 1 1 1 0 0 40 48 56 64 -1 0 50 -1", "gemm_splitk 6 0 1 1 0 0 8 8 8 -1 -1 -1 1",
          "batched_gemm 2 2 1 1 0 0 40 48 56 -1 -1 -1 -1 0 -1 3",
          "norm --kind group --groups 2 --dir bwd --layout nchw --shape 2,6,5 --no-time",
          "norm --kind rms --shape 3,64 --residual --sum --out-dtype i8 --scales --no-time",
          "contraction_bilinear 0 0 2 1 1 1 0 0 2 3 2 3 4 5 6 7", "softmax --log --shape 3,5 --axes 0 --no-time",
          "reduce --op amax --shape 3,5 --axes 1 --indices --no-time",
          "elementwise --op gated --activation silu --shape 3,8 --a-strides 16,1 --no-time",
          "grouped_gemm 1 0 1 1 0 0 8,8 48,8 56,56 -1,64 48,8 48,8"}) {
        std::ofstream(folder / "line.txt") << line;
        const auto result = nlohmann::json::parse(run("run line.txt --json -").output)["results"][0];
        const auto again = nlohmann::json::parse(
            run(result["problem"].get<std::string>() + " --no-time --json -").output)["results"][0];
        EXPECT_EQ(again["status"], "ok");
        EXPECT_EQ(again["problem"], result["problem"]);
        EXPECT_EQ(again["flop"], result["flop"]);
    }
}

TEST_F(Profiling, ReadsAFileAsPeopleSaveItAndRunsPastABadLine) {
    std::ofstream(folder / "work.txt") << "\xef\xbb\xbfGEMM --M 8 --n 8\t--k 8  # first\r\n\r\n"
                                          "gemm --m 8 --n oops --k 8\r\n"
                                          "../build/bin/ckProfiler gemm 0 0 1 1 0 0 9 9 9 -1 -1 -1";
    const Outcome outcome = run("run work.txt --no-time --json results.json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.errors, "work.txt:3: --n is 'oops' but must be a whole number\n");
    const auto results = nlohmann::json::parse(contents(folder / "results.json"))["results"];
    ASSERT_EQ(results.size(), 3);
    EXPECT_EQ(results[0]["status"], "ok");
    EXPECT_EQ(results[1]["status"], "invalid");
    EXPECT_EQ(results[2]["problem"], "gemm --dtype f32 --layout rrr --m 9 --n 9 --k 9");
}

TEST_F(Profiling, SavesTensorsThatMultiplyOut) {
    ASSERT_EQ(run("gemm --dtype f32 --layout ccr --m 2 --n 3 --k 4 --no-time --save tensors").status, 0);
    const auto load = [&](const char* name, const char* shape, std::size_t count) {
        const std::string file = contents(folder / "tensors" / name);
        EXPECT_TRUE(file.starts_with("\x93NUMPY"));
        EXPECT_NE(file.find(shape), std::string::npos) << name;
        std::vector<float> values(count);
        std::memcpy(values.data(), file.data() + file.size() - count * sizeof(float), count * sizeof(float));
        return values;
    };
    const auto a = load("a.npy", "(2, 4", 8), b = load("b.npy", "(4, 3", 12), c = load("c.npy", "(2, 3", 6);
    for (std::size_t i = 0; i < c.size(); ++i) {
        float sum = 0;
        for (std::size_t k = 0; k < 4; ++k) sum += a[i / 3 * 4 + k] * b[k * 3 + i % 3];
        EXPECT_NEAR(c[i], sum, 1e-6);
    }
}

TEST_F(Profiling, RunsThePositionalConvolutionLines) {
    const std::string in_2d = " 2 2 2 16 8 3 3 9 9 1 1 1 1 1 1 1 1";
    const std::string in_3d = " 3 2 1 16 16 3 3 3 4 4 4 1 1 1 1 1 1 1 1 1 1 1 1";
    const std::string best =
        R"(\nBest configuration parameters:\nname: \w+\navg_time: \S+\ntflops: \S+\nGB/s: [^\s,]+)";
    const std::string fused = R"(\nBest Perf: \S+ ms, \S+ TFlops, \S+ GB/s, \w+)";
    const std::pair<std::string, std::string> lines[] = {
        {"grouped_conv_fwd 1 1 0 1 1 0 1" + in_2d, best},
        {"grouped_conv_fwd 0 2 1 1 2 0 0" + in_2d, best},
        {"grouped_conv_fwd 3 0 0 1 1 0 0 1 2 2 8 8 3 20 2 1 1 0", best},
        {"grouped_conv_fwd 6 1 0 1 2 0 0" + in_3d, best},
        {"grouped_conv_fwd_outelementop 0 0 1 1 1 0 1" + in_3d, best},
        {"grouped_conv_bwd_data 1 1 1 1 0 1" + in_2d, best},
        {"grouped_conv_bwd_data 1 3 1 1 0 0" + in_2d + " 1", best + ", SplitK 1"},
        {"grouped_conv_bwd_weight 1 2 1 1 0 0" + in_2d + " 1", best + ", SplitK 1"},
        {"grouped_conv_bwd_weight 2 1 1 2 0 1" + in_3d + " -1", best + R"(, SplitK \d+)"},
        {"conv_fwd_bias_relu 1 1 1 1 1 1 0 1 2 16 8 3 3 9 9 1 1 1 1 1 1 1 1", fused},
        {"conv_fwd_bias_relu_add 1 1 1 1 1 1 0 1 2 32 8 1 1 9 9 1 1 1 1 0 0 0 0", fused}};
    for (const auto& [arguments, ending] : lines) {
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, 0) << arguments << " gave: " << outcome.errors;
        EXPECT_TRUE(std::regex_search(outcome.output, std::regex(ending + "\n$")))
            << arguments << " gave: " << outcome.output;
    }
}

TEST_F(Profiling, RepeatsTheLineOfAConvolution) {
    const Outcome outcome =
        run("conv --dir bwd_data --n 2 --c 12 --k 18 --groups 3 --input 9,7 --filter 3,2 --stride 2 --pad 1 "
            "--pad-right 0 --layout nchw --no-time --json -");
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const auto result = nlohmann::json::parse(outcome.output)["results"][0];
    EXPECT_EQ(result["flop"], 2 * 2 * 18 * (4 * 4) * 4 * (3 * 2));
    const auto again =
        nlohmann::json::parse(run(result["problem"].get<std::string>() + " --no-time --json -").output)["results"][0];
    EXPECT_EQ(again, result);
}

TEST_F(CommandLine, NamesWhatIsWrongWithAConvolution) {
    expect_refusal("conv --n 1 --c 8 --k 8 --input 3,3 --filter 5", "the filter is 5");
    expect_refusal("conv --n 1 --c 8 --k 8 --input 3,3 --filter 3 --stride 0", "the stride is 0");
    expect_refusal("conv --n 1 --c 8 --k 8 --input 3,3 --filter 3 --groups 3", "--groups");
    expect_refusal("conv --n 1 --c 8 --k 8 --input 3,3 --filter 3 --dir up", "--dir");
    expect_refusal("conv_fwd 1 1 1 1 0 0 1 2 1 8 8 3 9 1 1 0 0", "G is 2 but must be 1");
    expect_refusal("conv_fwd 1 1 1 1 0 0 1 1 1 8 8 3 9 1 1 0 0 2", "takes 11 + 6 S arguments");
    expect_refusal("grouped_conv_bwd_weight 1 0 1 1 0 0 1 1 1 8 8 3 9 1 1 0 0 1", "is not implemented");
}

TEST_F(CommandLine, NamesWhatIsWrongWithAPoolingOrAPermute) {
    expect_refusal("permute --shape 2,3,4 --perm 0,2,2", "not a permutation");
    expect_refusal("permute --shape 1,1,1,1,1,1,1,1,1 --perm 0,1,2,3,4,5,6,7,8", "the rank is 9");
    expect_refusal("pool --n 1 --c 1 --input 3,3 --window 5", "larger than the padded input");
    expect_refusal("pool --n 1 --c 1 --input 3,3 --window 2 --mode avg --indices", "--indices needs --mode max");
    expect_refusal("pool --n 1 --c 1 --input 3,3 --window 2 --dir up", "must be fwd or bwd");
    expect_refusal("permute_scale 1 1 1 0 1 4 4 0 0 1 0", "not a permutation");
    expect_refusal("max_pool3d_bwd 3 1 2 0 1", "needs --length with 5 values");
    expect_refusal("transpose 2 1 1 0 1 4 8 8 16 16", "this data_type & layout is not implemented");
    for (const auto& [flags, status] : {std::pair{"-?", 255},
                                        {"-colour=red", 255},
                                        {"-shape=2,x", 255},
                                        {"-prec=fp4", 253},
                                        {"-shape=1,1,1,1,1,1,1,1,1 -perm=0,1,2,3,4,5,6,7,8", 254}}) {
        EXPECT_EQ(
            run(fmt::format("'{}'", std::regex_replace(flags, std::regex(" "), "' '")), "tile_example_permute").status,
            status)
            << flags;
    }
}

TEST_F(Profiling, RunsThePositionalLinesThatMoveData) {
    const std::string in_2d = " --length 2 8 9 9 --wsize 2 2 --wstride 2 2 --wdilation 1 1 --pad1 1 1 --pad2 1 1";
    const std::string in_3d =
        " --wsize 2 2 2 --length 1 8 5 5 5 --wstride 2 2 2 --wdilation 1 1 1 --pad1 1 1 1 --pad2 1 1 1";
    const std::string best = R"(\nbest perf = \S+ ms, \S+ GB/s, \w+\n$)";
    const std::string rearranged = R"(\nBest configuration parameters:\nname: \w+\navg_time: \S+\nGB/s: \S+\n$)";
    const std::pair<std::string, std::string> lines[] = {
        {"max_pool2d_fwd", "length = 2,32,30,30" + best},
        {"max_pool2d_fwd 2 1 2 0 1 1" + in_2d, "length = 2,8,9,9" + best},
        {"pool3d_fwd 3 1 2 0 1 0 1" + in_3d, "length = 1,8,5,5,5" + best},
        {"max_pool2d_bwd 0 1 2 0 1 x x x x x x" + in_2d, "length = 2,8,5,5" + best},
        {"avg_pool2d_bwd 7 1 2 0 1" + in_2d, "length = 2,8,5,5" + best},
        {"max_pool3d_bwd 5 1 2 0 1" + in_3d, "length = 1,8,3,3,3" + best},
        {"avg_pool3d_bwd 1 1 1 0 1" + in_3d, "length = 1,8,3,3,3" + best},
        {"conv_tensor_rearrange 1 0 1 1 0 1 0 2 1 2 1 8 3 3 9 9 1 1 1 1 0 0 0 0", rearranged},
        {"conv_tensor_rearrange 2 1 1 1 0 1 1 1 3 2 1 8 3 9 2 1 1 0", rearranged},
        {"transpose 1 1 1 0 1 4 8 3 16 16",
         R"(\n N = 4 C = 8 D = 3 H = 16 W = 16 : \S+ ms, \S+ TFlops, \S+ GB/s, \w+\n$)"},
        {"permute_scale 1 1 1 0 1 6 3 4 1 0 2 2 1 0",
         R"(strides \{4, 24, 1\}[^$]*\nBest perf = \S+ ms, \S+ GB/s, \w+\n$)"}};
    for (const auto& [arguments, ending] : lines) {
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, 0) << arguments << " gave: " << outcome.errors;
        EXPECT_TRUE(std::regex_search(outcome.output, std::regex(ending))) << arguments << " gave: " << outcome.output;
    }
}

TEST_F(Profiling, RunsThePositionalLinesOfNorms) {
    const std::string figures = R"(\S+ ms, \S+ GB/s)", best = "\nbest perf = " + figures + R"(, \w+\n$)",
                      backward = "\nbest perf = " + figures + R"(,\w+\n$)";
    const std::pair<std::string, std::string> lines[] = {
        {"layernorm_fwd 1 1 2 0 1 --length 16 64", "length = 16,64, stride = 64,1, reduce dims 1" + best},
        {"groupnorm 0 1 2 0 1 --length 2 4 4 8 5", "length = 2,4,4,8,5" + best},
        {"layernorm_bwd_data 0 1 2 0 1 --length 16 64", "length = 16,64, reduce dims 1" + backward},
        {"layernorm_bwd_gamma_beta 1 1 2 0 1 --length 16 64", "length = 16,64, reduce dims 0" + backward},
        {"groupnorm_bwd_data 1 1 2 0 1 --length 2 4 4 8 5", "reduce dims 1,2,4" + backward},
        {"groupnorm_bwd_gamma_beta 1 1 2 0 1 --length 2 4 4 8 5", "reduce dims 0,1,2" + backward},
        {"softmax 1 1 2 0 1 --length 8 4 32 --reduce 2 --beta 2", "reduce dims 2, alpha = 1, beta = 2, " + figures},
        {"bnorm_fwd -D 2,4,4,16 -R 0,1,2 -v 1 1 1 1 2 1", best},
        {"bnorm_bwd -D 2,4,4,16 -R 0,1,2 -v 1 5 1 2 1", best},
        {"bnorm_infer -D 2,4,4,16 -R 0,1,2 -v 1 6 2 1", best},
        {"reduce --half -D 4,4,8,16 -R 0,1,2 -O 5 -C 1 -v 1 2 1", "\nBest Perf: " + figures + "\n$"}};
    for (const auto& [arguments, ending] : lines) {
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, 0) << arguments << " gave: " << outcome.errors;
        EXPECT_TRUE(std::regex_search(outcome.output, std::regex(ending))) << arguments << " gave: " << outcome.output;
    }
}

TEST_F(Profiling, TimesAPoolingAgainstACopyAndRepeatsItsLine) {
    const std::string line =
        "pool --mode avg --dir bwd --dtype bf16 --n 2 --c 16 --input 9,9 --window 3,3 --stride 2,2 --pad 1,1 "
        "--exclude-pad";
    const Outcome outcome = run(line + " --peer --json -");
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const nlohmann::json result = nlohmann::json::parse(outcome.output)["results"][0];
    EXPECT_EQ(result["problem"], line);
    EXPECT_EQ(result["bytes"], 2 * 16 * (81 + 25) * 2);
    EXPECT_GT(result["peer"]["time_us"], 0);
}

TEST_F(Profiling, TheShardsOfTheSelfTestCoverEachInstanceOnce) {
    const auto checked = [&](const char* shard) {
        const Outcome outcome = run(fmt::format("selftest --instance '^im2col' --rounds 2 --shard {}", shard));
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        EXPECT_TRUE(outcome.output.ends_with("; 0 instances failed\n")) << outcome.output;
        return std::stoi(outcome.output.substr(outcome.output.rfind(": ") + 2));
    };
    const auto is_im2col = [](const Candidate& one) { return one.instance.signature().op == Operator::im2col; };
    EXPECT_EQ(checked("1/2") + checked("2/2"), std::ranges::count_if(candidates(), is_im2col));
    expect_refusal("selftest --instance nothing_like_it", "no instance matches");
    expect_refusal("selftest --rounds 0", "nothing would be checked");
}

TEST_F(Profiling, TileExamplePermuteIsRightAtEveryRank) {
    EXPECT_TRUE(std::regex_match(
        run("-shape=2,3,4,6 -perm=0,3,2,1", "tile_example_permute").output,
        std::regex(R"(\[fp16\] shape:\[2, 3, 4, 6\]->\[2, 6, 4, 3\], permute:\[0, 3, 2, 1\], time:\S+ms, valid:y\n)")));
    std::string shape = "5", order = "0";
    for (int rank = 1; rank <= 8; ++rank) {
        const char* precisions[] = {"fp8", "fp16", "bf16", "fp32"};
        const std::string flags =
            fmt::format("-prec={} -shape={} -perm={} -warmup=0 -repeat=1", precisions[rank % 4], shape, order);
        const Outcome outcome = run(flags, "tile_example_permute");
        EXPECT_EQ(outcome.status, 0) << flags;
        EXPECT_TRUE(outcome.output.ends_with("valid:y\n")) << flags;
        shape += fmt::format(",{}", 2 + rank % 3);
        order = rank % 2 == 0 ? fmt::format("{},{}", order, rank) : fmt::format("{},{}", rank, order);
    }
}

}  // namespace
}  // namespace ck::test
