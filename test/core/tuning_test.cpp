// Picking, searching, and remembering the winners.
#include <latch>
#include <nlohmann/json.hpp>
#include <thread>

#include "ck/c_api.h"
#include "support/command_line.hpp"
#include "support/conv_case.hpp"
#include "support/expect_error.hpp"
#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

class Tuning : public Profiling {
protected:
    void SetUp() override {
        Profiling::SetUp();
        set_warning_handler([this](const std::string& message) { warnings += message + '\n'; });
        use_tuning_file(path);
    }

    void TearDown() override {
        set_warning_handler({});
        use_tuning_file("");
        Profiling::TearDown();
    }

    static Problem gemm(std::int64_t m, MatrixStorage a = {}, std::int64_t k = 64) {
        return profiler::GemmTask(plain_gemm(DataType::f16, {.m = m, .n = 64, .k = k, .a = a})).problem();
    }

    /// One that no pick would make by itself.
    static TimedPlan odd_winner(const Problem& problem) { return {supported_plans(problem).back(), 1e-9}; }

    testing::AssertionResult warned(std::string_view words) const {
        return testing::AssertionResult(warnings.find(words) != std::string::npos) << warnings;
    }

    const std::string path = folder / "tuned.jsonl";
    std::string warnings;
};

TEST_F(Tuning, AWinnerIsStoredOnceAndPickedByTheNextProcess) {
    const TimedPlan winner = tune(gemm(96));
    EXPECT_EQ(tune(gemm(96)).seconds, winner.seconds);
    EXPECT_EQ(std::ranges::count(contents(path), '\n'), 1);
    use_tuning_file(path);
    EXPECT_EQ(pick(gemm(96)).instance(), winner.plan.instance());
    EXPECT_EQ(pick(gemm(96)).knobs(), winner.plan.knobs());
    EXPECT_EQ(warnings, "");
}

TEST_F(Tuning, FormatOneStaysAsItIs) {
    const auto problem_text = [&](const Problem& problem) {
        fs::remove(path);
        TuningFile(path).store(odd_winner(problem));
        return nlohmann::json::parse(contents(path))["problem"];
    };
    const Window window{{3, 2}, {2, 1}, {}, {1, 0}};
    const std::string axes = "axis=1,1,1,1,1,0,0 axis=9,5,3,2,1,1,1 axis=7,6,2,1,1,0,0";
    constexpr DataType f16 = DataType::f16;
    EXPECT_EQ(
        problem_text(
            make_conv_problem(conv_signature(Operator::conv_fwd, f16, f16, f16), {2, 3, 8, 16, {9, 7}, window})),
        "counts=2,3,8,16 " + axes + " a=8,1008,1,0,112,16 b=768,48,1,0,16,8 out=16,960,1,0,192,32 alignments=16,16,16");
    EXPECT_EQ(problem_text(make_pool_problem(pool_signature(f16, PoolMode::max), {3, 8, {9, 7}, window})),
              "counts=3,8 " + axes + " x=0,504,1,0,56,8 y=0,240,1,0,48,8 options=0,1 alignments=16,1,16");
    EXPECT_EQ(problem_text(make_permute_problem(permute_signature(f16), {{2, 3, 4}, {2, 0, 1}})),
              "count=24 axis=6,4,1 axis=4,1,6 alignments=16,1,16");

    const Device& device = current_device();
    const Instance general = find_instances(gemm(96).signature()).front();
    std::ofstream(path) << fmt::format(
        R"json({{"format":1,"device":"{} ({} x {})","signature":"gemm:a=f16.row:b=f16.col:out=f16.row",)json"
        R"("problem":"mnk=96,64,4096 batch=1 a=4096,0,16 b=4096,0,16 out=64,0,16","scope":"","instance":"{}",)"
        R"("split_k":3,"stream_k_blocks":0,"tile_band":1,"time_us":2.5}})",
        device.name, device.targets.front(), device.compute_units, general.id());
    const TimedPlan stored = TuningFile(path).find(gemm(96, {}, 4096)).value();
    EXPECT_EQ(stored.plan.instance(), general);
    EXPECT_EQ(stored.plan.knobs().split_k, 3);
    EXPECT_DOUBLE_EQ(stored.seconds, 2.5e-6);
}

TEST_F(Tuning, BadLinesAreNamedAndLeftInPlaceAndGoodOnesSurvive) {
    TuningFile(path).store(odd_winner(gemm(8)));
    const std::string good = contents(path);
    const auto changed = [&](const char* field, const nlohmann::json& value) {
        nlohmann::json entry = nlohmann::json::parse(good);
        entry["scope"] = field;
        entry[field] = value;
        return entry.dump() + "\r\n";
    };
    const std::string damaged = "\xef\xbb\xbf" + changed("format", 2) + changed("instance", "gone") +
                                changed("split_k", 0) + changed("time_us", "fast") + changed("device", "another") +
                                "\n" + good + good.substr(0, 50);
    std::ofstream(path) << damaged;
    use_tuning_file(path);
    EXPECT_EQ(pick(gemm(8)).instance(), odd_winner(gemm(8)).plan.instance());
    for (const char* words : {":1 is skipped: it has format 2", ":2 is skipped: this build has no instance gone",
                              ":3 is skipped: split_k is 0", ":4 is skipped: the field 'time_us'",
                              ":8 is skipped: it is not a whole JSON object"}) {
        EXPECT_TRUE(warned(words));
    }
    tune(gemm(16));
    EXPECT_TRUE(contents(path).starts_with(damaged));
    EXPECT_TRUE(TuningFile(path).find(gemm(16)));

    std::ofstream(path) << changed("device", "another");
    EXPECT_FALSE(TuningFile(path).find(gemm(8)));
    EXPECT_TRUE(warned("only for others such as another"));
}

TEST_F(Tuning, AFileThatCannotBeWrittenFailsNoRun) {
    use_tuning_file(folder / "no such folder" / "tuned.jsonl");
    const TimedPlan winner = tune(gemm(8));
    EXPECT_TRUE(warned("kept only in memory: cannot write"));
    EXPECT_EQ(pick(gemm(8)).instance(), winner.plan.instance());
}

TEST_F(Tuning, AFileOfAnotherKindIsNeverWrittenTo) {
    std::ofstream(path) << "gemm --m 8 --n 8 --k 8\n";
    use_tuning_file(path);
    tune(gemm(8));
    EXPECT_TRUE(warned("something other than tuning entries"));
    EXPECT_EQ(contents(path), "gemm --m 8 --n 8 --k 8\n");
}

TEST_F(Tuning, ARelativePathOutlastsAChangeOfFolder) {
    const fs::path before = fs::current_path();
    fs::create_directory(folder / "other");
    fs::current_path(folder);
    use_tuning_file("tuned.jsonl");
    fs::current_path("other");
    tune(gemm(8));
    fs::current_path(before);
    EXPECT_EQ(TuningFile(path).size(), 1);
    EXPECT_TRUE(fs::is_empty(folder / "other"));
}

TEST_F(Tuning, SixteenWritersLoseNothing) {
    constexpr int writers = 16, each = 40;
    std::latch start(writers);
    std::vector<std::jthread> threads(writers);
    for (int writer = 0; writer < writers; ++writer) {
        threads[writer] = std::jthread([&, writer] {
            TuningFile own(path);
            start.arrive_and_wait();
            for (int i = 1; i <= each; ++i) own.store(odd_winner(gemm(writer * each + i)));
        });
    }
    threads.clear();
    EXPECT_EQ(TuningFile(path).size(), writers * each);
    EXPECT_EQ(warnings, "");
}

TEST_F(Tuning, AWinnerServesOnlyItsOwnProblem) {
    const Problem deep = gemm(512, {}, 4096);
    const TimedPlan winner{Plan(odd_winner(deep).plan.instance(), deep, {.split_k = 4}), 1e-9};
    TuningFile(path).store(winner);
    use_tuning_file(path);
    GemmSettings biased = plain_gemm(DataType::f16, gemm_shape(deep));
    biased.epilogue = &profiler::find_epilogue("bias");
    for (const Problem& other :
         {gemm(512, {.ld = 4098}, 4096), gemm(512, {.alignment = 2}, 4096), profiler::GemmTask(biased).problem()}) {
        EXPECT_FALSE(TuningFile(path).find(other));
        EXPECT_EQ(pick(other).instance(), pick_default(other).instance());
    }
    const std::size_t less = winner.plan.workspace_bytes() - 1;
    EXPECT_LE(pick(deep, less).workspace_bytes(), less);
    EXPECT_LE(tune(deep, {}, {.budget_seconds = 0, .max_workspace_bytes = less}).plan.workspace_bytes(), less);
    use_tuning_file(path);
    EXPECT_EQ(pick(deep).knobs(), winner.plan.knobs());
    EXPECT_EQ(pick(deep).instance(), winner.plan.instance());
}

TEST_F(Tuning, EveryFieldOfAShapeIsPartOfItsKey) {
    constexpr DataType f16 = DataType::f16;
    // With strides that stay, so that each change is the only one.
    const TensorStorage image{{1 << 22, 1 << 18, 1, 1 << 12, 64}}, pixels{{1 << 18, 1, 1 << 12, 64}};
    const Window window{{3, 3}, {1, 1}, {1, 1}, {1, 1}, {1, 1}};
    TuningFile file;
    std::size_t stored = 0;
    const auto store_each = [&](const Signature& signature, auto make, auto& shape, Window& own,
                                std::vector<std::int64_t*> fields) {
        for (Sizes* list : {&shape.input, &own.lengths, &own.strides, &own.dilations, &own.left_pads})
            fields.push_back(list->data());
        for (std::int64_t* field : fields) {
            ++*field;
            file.store({pick_default(make(signature, shape)), 1});
            EXPECT_EQ(file.size(), ++stored) << to_string(signature);
        }
    };
    ConvShape conv{2, 2, 8, 8, {9, 9}, window, {}, image, image, image};
    store_each(conv_signature(Operator::conv_fwd, f16, f16, f16), make_conv_problem, conv, conv.filter,
               {&conv.groups, &conv.groups, &conv.n, &conv.c, &conv.k, &conv.x.strides[3], &conv.w.strides[3],
                &conv.y.strides[3]});
    PoolShape pool{2, 8, {9, 9}, window, {}, pixels, pixels};
    store_each(pool_signature(f16, PoolMode::average), make_pool_problem, pool, pool.window,
               {&pool.n, &pool.n, &pool.c, &pool.x.strides[2], &pool.y.strides[2]});
    UnfoldShape unfold{2, 2, 8, {9, 9}, window, {}, image, {{1 << 20, 1 << 10, 1}}};
    store_each(
        im2col_signature(f16), make_unfold_problem, unfold, unfold.window,
        {&unfold.groups, &unfold.groups, &unfold.n, &unfold.c, &unfold.image.strides[3], &unfold.matrix.strides[1]});
}

TEST_F(Tuning, RunMakesDoWithTheWorkspaceThatItGets) {
    GemmCase deep(plain_gemm(DataType::f16, {.m = 16, .n = 48, .k = 2048}), Fill::ones);
    TuningFile(path).store({Plan(pick_default(deep.problem()).instance(), deep.problem(), {.split_k = 8}), 1e-9});
    use_tuning_file(path);
    const std::size_t enough = pick(deep.problem()).workspace_bytes();
    for (const std::size_t bytes : {std::size_t{0}, enough - 1, enough}) {
        deep.bench().run({"run", bytes, [&](Arguments arguments, hipStream_t) {
                              if (bytes == 0) arguments.workspace = {};
                              ck::run(deep.problem(), arguments);
                          }});
        deep.expect_output(all(2048), "run");
    }
}

TEST_F(Tuning, MergingKeepsTheFasterWinner) {
    TuningFile fast, slow;
    fast.store({pick_default(gemm(8)), 1e-6});
    slow.store({pick_default(gemm(8)), 2e-6});
    slow.store({pick_default(gemm(16)), 3e-6});
    EXPECT_EQ(TuningFile(path).merge(fast), 1);
    EXPECT_EQ(TuningFile(path).merge(slow), 1);
    EXPECT_EQ(TuningFile(path).merge(slow), 0);
    EXPECT_DOUBLE_EQ(TuningFile(path).find(gemm(8)).value().seconds, 1e-6);
}

TEST_F(Tuning, ATimeTakenBackToBackNeverDisplacesASeparatedOne) {
    TuningFile flattered, separated;
    flattered.store({pick_default(gemm(8)), 1e-6}, "", Timing::back_to_back);
    separated.store({pick_default(gemm(8)), 2e-6}, "", Timing::separated);
    EXPECT_EQ(TuningFile(path).merge(flattered), 1);
    EXPECT_EQ(TuningFile(path).merge(separated), 1);
    EXPECT_EQ(TuningFile(path).merge(flattered), 0);
    EXPECT_EQ(TuningFile(path).timing_in_scope(gemm(8), ""), Timing::separated);
}

TEST_F(Tuning, EveryOperatorsWinnerIsConfirmed) {
    using enum DataType;
    const Window window{{3, 3}, {2, 2}, {}, {1, 1}};
    const Operand rows{bf16, Layout::row};
    for (const Problem& problem :
         {make_problem(gemm_signature(rows, rows, rows, "add_fast_gelu", {rows}),
                       {.m = 70, .n = 56, .k = 300, .out = {.ld = 64}}),
          make_problem(gemm_signature({f8, Layout::row}, {f8, Layout::col}, {f8, Layout::row}),
                       {.m = 64, .n = 64, .k = 512}),
          make_problem(gemm_signature({i8, Layout::row}, {i8, Layout::col}, {i32, Layout::row}),
                       {.m = 1, .n = 1, .k = 1}),
          make_grouped_problem(gemm_signature(rows, rows, rows), {{8, 16, 32}, {0, 8, 8}, {40, 8, 16}}),
          plain_conv(Operator::conv_bwd_data, f16, {1, 2, 16, 16, {9, 9}, window}).problem(),
          plain_conv(Operator::conv_bwd_weight, f32, {8, 2, 1, 1, {9, 9}, window}).problem(),
          make_pool_problem(pool_signature(f16, PoolMode::max_with_indices), {2, 16, {9, 9}, window}),
          make_pool_problem(pool_signature(bf16, PoolMode::average, Direction::backward), {2, 16, {9, 9}, window}),
          make_unfold_problem(col2im_signature(f16), {1, 2, 8, {9, 9}, window}),
          make_permute_problem(permute_signature(f64), {{30, 40, 5}, {2, 0, 1}})}) {
        EXPECT_GT(find_fastest(problem, {}, {.budget_seconds = 0.02}).seconds, 0);
    }
    EXPECT_EQ(warnings, "");
}

TEST_F(Tuning, TheBudgetPrunesByTheRanking) {
    const std::vector<Plan> plans = supported_plans(gemm(512));
    ASSERT_EQ(worth_timing(plans, 0).size(), 1);
    EXPECT_EQ(worth_timing(plans, 0)[0].instance(), pick_default(gemm(512)).instance());
    EXPECT_GT(worth_timing(plans, 10).size(), 1);
    EXPECT_TRUE(fails_with("must not be negative", [&] { worth_timing(plans, -1); }));
}

/// It promises to be the fastest, and its launch does only this.
template <void (*Launch)(const Arguments&, hipStream_t)>
Instance cheat(const char* id, const Signature& signature) {
    static const detail::KernelFamily family{
        "cheat", [](const detail::Request&) { return Support(); },
        [](const detail::Request&, const Knobs&) { return detail::LaunchSetup{.estimated_seconds = 1e-9}; },
        [](const detail::Request&, const detail::LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
            Launch(arguments, stream);
        }};
    static const detail::InstanceRecord record{
        {id, id, "", CK_TARGET_NAMES}, signature, true, false, 0, &family, nullptr};
    return Instance(record);
}

void write_nothing(const Arguments&, hipStream_t) {}
void write_one_element(const Arguments& arguments, hipStream_t stream) {
    throw_on_failure(hipMemsetAsync(arguments.out, 0, sizeof(float), stream), "writing");
}
void write_zero_byte(const Arguments& arguments, hipStream_t stream) {
    throw_on_failure(hipMemsetAsync(arguments.out, 0, 1, stream), "writing");
}
void fail_to_launch(const Arguments&, hipStream_t) { throw Error(ErrorCode::runtime, "too many resources"); }

TEST_F(Tuning, NoBadCandidateWinsAndTheCallersDataIsLeftAlone) {
    GemmSettings settings = plain_gemm(DataType::f32, {.m = 32, .n = 32, .k = 32});
    settings.epilogue = &profiler::find_epilogue("bilinear");
    GemmCase gemm(settings, Fill::ones);
    register_instance(cheat<write_nothing>("cheat_idle", gemm.problem().signature()));
    register_instance(cheat<write_one_element>("cheat_partial", gemm.problem().signature()));
    register_instance(cheat<fail_to_launch>("cheat_failing", gemm.problem().signature()));
    Arguments arguments = gemm.bench().arguments();
    gemm.bench().outputs()[0].fill(Fill::ones, 0);
    arguments.ds[0] = arguments.out;

    EXPECT_NE(tune(gemm.problem(), arguments).plan.instance().family(), "cheat");
    gemm.expect_output(all(1), "tuning");
    ck::run(gemm.problem(), arguments);
    gemm.expect_output(all(33), "the winner");
    EXPECT_EQ(contents(path).find("cheat"), std::string::npos);
    EXPECT_TRUE(warned("cheat_idle is left out of the search: its result differs"));
    EXPECT_TRUE(warned("cheat_partial is left out of the search: its result differs"));
    EXPECT_TRUE(warned("cheat_failing is left out of the search: too many resources"));
}

TEST_F(Tuning, TheSelfTestNamesAnInstanceThatIsWrongOrNeverRuns) {
    const Signature signature = parse_signature("gemm:a=f32.row:b=f32.col:d=f32.row:out=f32.row:epilogue=bilinear");
    const Instance lazy = cheat<write_zero_byte>("cheat_lazy", signature);
    detail::InstanceRecord record = lazy.record();
    record.label.id = "cheat_picky";
    detail::KernelFamily picky = *record.family;
    picky.support = [](const detail::Request&) { return Support("nothing suits it"); };
    record.family = &picky;
    const profiler::Candidate both[] = {{lazy, &current_device()}, {Instance(record), &current_device()}};
    const profiler::SelfTestResult result = profiler::self_test(both, {.magnitude = profiler::Magnitude::tiny});
    ASSERT_EQ(result.failures.size(), 2);
    EXPECT_TRUE(result.failures[0].starts_with("cheat_lazy is wrong")) << result.failures[0];
    EXPECT_TRUE(result.failures[1].starts_with("cheat_picky never ran")) << result.failures[1];
    EXPECT_TRUE(result.failures[1].ends_with("nothing suits it"));
}

TEST_F(Tuning, BackwardWeightStillRepeatsItsBits) {
    const ConvTask task = plain_conv(Operator::conv_bwd_weight, DataType::f16, {1, 16, 32, 32, {28, 28}, {{3, 3}}});
    tune(task.problem());
    profiler::Bench bench(task, {});
    const profiler::Contender tuned = profiler::make_contender(pick(task.problem()));
    EXPECT_EQ(bench.find_fault(tuned), "");
    bench.run(tuned);
    const std::vector<double> first = bench.outputs()[0].to_host();
    for (int repeat = 1; repeat < 20; ++repeat) {
        bench.run(tuned);
        ASSERT_TRUE(bench.outputs()[0].to_host() == first);
    }
}

#if !CK_BACKEND_CPU
// Run alone, this test makes the process's first pick and launch within the capture.
TEST_F(Tuning, AGraphCanCaptureAFirstRun) {
    const profiler::GemmTask deep(plain_gemm(DataType::f16, {.m = 16, .n = 48, .k = 2048}));
    const ConvTask strided =
        plain_conv(Operator::conv_bwd_data, DataType::f16, {1, 2, 8, 8, {10, 10}, {{3, 3}, {2, 2}, {}, {1, 1}}});
    hipStream_t stream = nullptr;
    ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);
    for (const profiler::Task* task : std::array<const profiler::Task*, 2>{&deep, &strided}) {
        profiler::Bench bench(*task, {});
        hipGraphExec_t executable = nullptr;
        const auto replay = [&](const Arguments&, hipStream_t) {
            EXPECT_EQ(hipGraphLaunch(executable, stream), hipSuccess);
        };
        const profiler::Contender replayed{"the graph", 1 << 24, replay};
        bench.reserve(replayed);
        hipGraph_t graph = nullptr;
        // The strictest mode, which any allocation, wait or use of the default stream would break.
        ASSERT_EQ(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), hipSuccess);
        ck::run(task->problem(), bench.arguments(), stream);
        ASSERT_EQ(hipStreamEndCapture(stream, &graph), hipSuccess);
        ASSERT_EQ(hipGraphInstantiateWithFlags(&executable, graph, 0), hipSuccess);
        for (int round = 0; round < 3; ++round) EXPECT_EQ(bench.find_fault(replayed), "");
        EXPECT_EQ(hipGraphExecDestroy(executable), hipSuccess);
        EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
    }
    EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}
#endif

TEST_F(Tuning, ADeviceWithoutCodeIsRefusedByName) {
    const Device other{.name = "a later GPU", .targets = {"gfx9999"}};
    for (const Instance instance : find_instances(gemm(33).signature())) {
        EXPECT_NE(instance.supports(gemm(33), other).reason().find("a later GPU is gfx9999"), std::string::npos);
    }
}

TEST_F(Tuning, TheCApiTunesRunsAndNamesWhatIsWrong) {
    const auto refused = [](ck_status status, std::string_view words) {
        return testing::AssertionResult(status == CK_INVALID_ARGUMENT &&
                                        std::string_view(ck_last_error()).find(words) != std::string::npos)
               << ck_last_error();
    };
    const char* const signature = "gemm:a=f16.row:b=f16.col:out=f16.row";
    ck_gemm_shape shape{};
    ck_problem* problem = nullptr;
    EXPECT_TRUE(refused(ck_gemm_problem(signature, &shape, &problem), "batch is 0"));
    EXPECT_TRUE(refused(ck_gemm_problem("gemm:a=f17.row", &shape, &problem), "unknown type 'f17'"));
    EXPECT_TRUE(refused(ck_gemm_problem(signature, nullptr, &problem), "the shape is null"));
    const ck_conv_shape no_window{};
    EXPECT_TRUE(refused(ck_conv_problem(signature, &no_window, &problem), "the rank is 0"));
    shape.m = shape.n = shape.k = 24;
    shape.batch = 1;
    ASSERT_EQ(ck_gemm_problem(signature, &shape, &problem), CK_SUCCESS);
    ASSERT_EQ(ck_tune(problem, nullptr, SIZE_MAX), CK_SUCCESS);
    EXPECT_EQ(TuningFile(path).size(), 1);

    GemmCase gemm(plain_gemm(DataType::f16, {.m = 24, .n = 24, .k = 24}), Fill::ones);
    ck_arguments arguments{};
    EXPECT_TRUE(refused(ck_run(problem, &arguments, nullptr), "the pointer to A is null"));
    arguments.a = gemm.bench().arguments().a;
    arguments.b = gemm.bench().arguments().b;
    arguments.out = gemm.bench().arguments().out;
    EXPECT_EQ(ck_run(problem, &arguments, nullptr), CK_SUCCESS);
    gemm.expect_output(all(24), "ck_run");
    arguments.epilogue_count = 2;
    EXPECT_TRUE(refused(ck_run(problem, &arguments, nullptr), "pass_through has 0 members"));
    ck_plan* plan = nullptr;
    EXPECT_TRUE(refused(ck_plan_create(problem, "gone", 0, &plan), "no instance gone"));
    ck_problem_destroy(problem);
}

TEST_F(Tuning, ASignatureThatDoesNotExistListsTheNearestThatDo) {
    const std::string tensors = "gemm:a=f16.row:b=f16.col";
    for (const auto& [rest, meant] : {std::pair{":d=f16.row:out=f16.row:epilogue=bias_relu", "bias+relu"},
                                      {":out=f16.row:epilogue=add_relu", "add_relu"}}) {
        ck_gemm_shape shape{};
        shape.m = shape.n = shape.k = shape.batch = 8;
        ck_problem* problem = nullptr;
        ck_plan* plan = nullptr;
        const ck_status made = ck_gemm_problem((tensors + rest).c_str(), &shape, &problem);
        EXPECT_EQ(made == CK_SUCCESS ? ck_plan_create(problem, nullptr, 0, &plan) : made, CK_UNSUPPORTED);
        EXPECT_NE(std::string(ck_last_error()).find("\n  " + tensors + ":d=f16.row:out=f16.row:epilogue=" + meant),
                  std::string::npos)
            << ck_last_error();
        ck_problem_destroy(problem);
    }
}

}  // namespace
}  // namespace ck::test
