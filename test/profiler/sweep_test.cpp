// ckProfiler over many problems: workloads, tuning files, shards, and the results for people.
#include <csignal>
#include <nlohmann/json.hpp>

#include "support/command_line.hpp"

namespace ck::test {
namespace {

class Sweep : public Profiling {
protected:
    void write_problems(int count) const {
        std::ofstream file(folder / "work.txt");
        for (int m = 1; m <= count; ++m) file << "gemm --m " << m << " --n 8 --k 8 --budget 0\n";
    }

    nlohmann::json results(const char* name) const { return nlohmann::json::parse(contents(folder / name))["results"]; }
    std::size_t winners(const char* name) const { return TuningFile(folder / name).size(); }

    /// Sends the signal once the run has stored two winners.
    Outcome interrupt(const char* signal) const {
        return shell(fmt::format(
            "ckProfiler run work.txt --db tuned.jsonl --json first.json & "
            "until [ \"$(cat tuned.jsonl | wc -l)\" -ge 2 ] || ! kill -0 $!; do sleep 0.01; done; kill -{} $!; wait $!",
            signal));
    }
};

TEST_F(Sweep, RunsALogPastItsBadLines) {
    std::ofstream(folder / "log")
        << "MIOpenDriver conv -n 1 -c 4 -k 6 -H 5 -W 5 -u 2 -v 2 -Y 1 -m trans\nMIOpenDriver activ\n"
           "MIOpenDriver poolfp16 -n 2 -c 8 -H 9 -W 10 -m avg_in\n";
    const Outcome outcome = run("run log --no-time --json all.json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(outcome.errors.starts_with("log:2: ")) << outcome.errors;
    EXPECT_EQ(std::ranges::count(results("all.json"), "ok",
                                 [](const auto& one) { return one["status"].template get<std::string>(); }),
              5);
}

TEST_F(Sweep, RunsLinesAsPeoplePasteThem) {
    const std::string conv = "conv -n 1 -c 4 -k 6 -W 5 -F 1 -H ";
    std::ofstream file(folder / "pasted.txt");
    file << "OMP_NUM_THREADS=2 ./bin/ckProfiler gemm --m 1 \\\r\n  --n 8 --k 8\n"
         << "\"gemm --m 2 --n 8 --k 8\"\n"
         << "MIOpenDriver: " << conv << "3\n"
         << "MIOpenDriver " << conv << "4 -M 0\n"
         << "MIOpenDriver " << conv << "5 --out_layout NHWC\n";
    for (int i = 0; i < 19; ++i) file << "gemm --m 3 --n 8 --k 8\n";
    file << "gemm --k 8 --n 8 --m 3 --dtype f16" << std::flush;
    const Outcome outcome = run("run pasted.txt --no-time --json all.json");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    const nlohmann::json all = results("all.json");
    ASSERT_EQ(all.size(), 6);
    EXPECT_TRUE(all[4]["problem"].get<std::string>().find("--y-strides") != std::string::npos) << all[4]["problem"];
    EXPECT_EQ(all[5]["count"], 20);
}

TEST_F(Sweep, AddsUpTheCountsOfLines) {
    std::ofstream(folder / "work.txt") << "gemm --m 3 --n 8 --k 8 --count 40\ngemm --count 2 --m 3 --n 8 --k 8\n"
                                          "gemm --m 3 --n 8 --k 8\ngemm --m 4 --n 8 --k 8 --count 0\n";
    const Outcome outcome = run("run work.txt --no-time --json all.json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(outcome.errors.find("work.txt:4: --count is 0") != std::string::npos) << outcome.errors;
    EXPECT_EQ(results("all.json")[0]["count"], 43);
}

TEST_F(Sweep, AnInterruptDoesNotWaitForALongProblem) {
    // The last would take minutes on a GPU, and hours on a CPU.
    std::ofstream(folder / "work.txt") << "gemm --m 8 --n 8 --k 8 --budget 0\ngemm --m 9 --n 8 --k 8 --budget 0\n"
                                          "gemm 1 1 1 1 0 1 2048 2048 2048 -1 -1 -1 1 100000\n";
    EXPECT_EQ(interrupt("TERM").status, 128 + SIGTERM);
    EXPECT_EQ(results("first.json").size(), 2);
}

TEST_F(Sweep, ResumingKeepsWholeResultsAndPassesNoneAsMeasured) {
    std::ofstream(folder / "work.txt") << "gemm --m 8 --n 8 --k 8\n";
    const std::string command = "run work.txt --db tuned.jsonl --json all.json";
    ASSERT_EQ(run(command).status, 0);
    fs::copy(folder / "all.json", folder / "measured.json");
    ASSERT_EQ(run(command).status, 0);
    const nlohmann::json measured = results("measured.json")[0], resumed = results("all.json")[0];
    EXPECT_EQ(resumed["resumed"], true);
    EXPECT_EQ(resumed["default"]["id"], measured["default"]["id"]);
    EXPECT_EQ(resumed["timing"], to_string(default_timing));
    ASSERT_EQ(resumed["instances"].size(), measured["instances"].size());
    EXPECT_NEAR(resumed["instances"][0]["time_us"], measured["instances"][0]["time_us"], 1e-6);

    const Outcome comparison = run("compare measured.json all.json");
    EXPECT_EQ(comparison.status, 1);
    EXPECT_NE(comparison.output.find("\nCOPIED"), std::string::npos) << comparison.output;
}

TEST_F(Sweep, AnInterruptedRunKeepsItsResultsAndResumes) {
    write_problems(100);
    EXPECT_EQ(interrupt("TERM").status, 128 + SIGTERM);
    const std::size_t finished = winners("tuned.jsonl");
    ASSERT_LT(finished, 100);
    EXPECT_EQ(results("first.json").size(), finished);

    write_problems(static_cast<int>(finished) + 1);
    EXPECT_EQ(run("run work.txt --db tuned.jsonl --json second.json").status, 0);
    const nlohmann::json second = results("second.json");
    EXPECT_EQ(second[0]["resumed"], true);
    EXPECT_EQ(second[0]["best"]["id"], results("first.json")[0]["best"]["id"]);
    EXPECT_EQ(second[finished]["resumed"], false);
    EXPECT_EQ(winners("tuned.jsonl"), finished + 1);
}

TEST_F(Sweep, KillingAWriterLosesNoStoredWinner) {
    write_problems(100);
    EXPECT_EQ(interrupt("KILL").status, 128 + SIGKILL);
    const std::size_t stored = winners("tuned.jsonl");
    EXPECT_GE(stored, 2);
    EXPECT_EQ(run("gemm --m 500 --n 8 --k 8 --budget 0 --db tuned.jsonl").status, 0);
    EXPECT_EQ(winners("tuned.jsonl"), stored + 1);
}

TEST_F(Sweep, ShardsUnderGnuParallelCoverEachProblemOnce) {
    if (shell("parallel --version").output.find("GNU") == std::string::npos) GTEST_SKIP() << "GNU parallel is missing";
    write_problems(5);
    const Outcome outcome = shell(
        "parallel --will-cite ckProfiler run work.txt --device 0 --shard {}/3 --db part{}.jsonl --json part{}.json ::: "
        "1 2 3 && "
        "ckProfiler db merge part?.jsonl -o all.jsonl && ckProfiler report part?.json -o all.html");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_TRUE(outcome.output.ends_with("all.jsonl has 5 winners, of which 5 are new\n")) << outcome.output;
    EXPECT_NE(contents(folder / "all.html").find("5 of 5 problems"), std::string::npos);
    EXPECT_EQ(run("run work.txt --shard 0/3 --no-time --json zero.json").status, 0);
    EXPECT_EQ(results("zero.json")[0]["problem"], results("part3.json")[0]["problem"]);
}

TEST_F(Sweep, RefusesOptionsThatCannotWork) {
    write_problems(1);
    expect_refusal("run work.txt --db tuned.jsonl --no-verify", "only verified winners");
    expect_refusal("run work.txt --db no/such/folder", "cannot write no/such/folder");
    expect_refusal("run work.txt --shard 4/3", "I up to N");
    expect_refusal("run work.txt --shard 1", "the form I/N");
    expect_refusal("run work.txt --device 999", "--device is 999");
    expect_refusal("run work.txt --retune", "needs --db");
    expect_refusal("db merge gone.jsonl -o all.jsonl", "cannot read gone.jsonl");
    expect_refusal("report work.txt -o page.html", "work.txt does not hold the results");
}

TEST_F(Sweep, UsersTextStaysText) {
    std::ofstream(folder / "work.txt") << "=cmd|<script>a\"b,c\ngemm --m 8 --n 8 --k 8 --budget 0\n";
    EXPECT_EQ(run("run work.txt --csv rows.csv --json all.json").status, 1);
    const std::string table = contents(folder / "rows.csv");
    EXPECT_NE(table.find("\n\"'=cmd|<script>a\"\"b,c\",invalid,"), std::string::npos) << table;
    EXPECT_NE(table.find("--k 8\",ok,,1024,384,\"gemm_"), std::string::npos) << table;
    ASSERT_EQ(run("report all.json -o page.html").status, 0);
    const std::string page = contents(folder / "page.html");
    EXPECT_EQ(page.find("<script"), std::string::npos);
    EXPECT_NE(page.find("&#60;script&#62;"), std::string::npos);
    EXPECT_NE(page.find("aria-label=\"Roofline\""), std::string::npos);
    expect_refusal("report all.json -o all.json", "would overwrite");
}

TEST_F(CommandLine, CompareFailsOnARegression) {
    const auto save = [&](const char* name, const char* problem, const char* status, double microseconds) {
        std::ofstream(folder / name) << fmt::format(
            R"({{"format": 1, "device": {{"name": "any"}}, "results": [{{"problem": "{}", "status": "{}", "best": {{"id": "x", "time_us": {}}}}}]}})",
            problem, status, microseconds);
    };
    const auto first_word = [](const std::string& text) { return text.substr(0, text.find(' ')); };
    const auto verdict = [&](const char* options = "") {
        const Outcome outcome = run(fmt::format("compare old.json new.json {}", options));
        return outcome.status == 0 ? "fine" : first_word(outcome.output.substr(outcome.output.find('\n') + 1));
    };
    save("old.json", "a", "ok", 100);
    save("new.json", "a", "ok", 104);
    EXPECT_EQ(verdict(), "fine");
    EXPECT_EQ(verdict("--tolerance 3"), "SLOWER");
    save("new.json", "a", "failed", 1);
    EXPECT_EQ(verdict(), "BROKEN");
    save("new.json", "b", "ok", 1);
    EXPECT_EQ(verdict(), "MISSING");
    std::ofstream(folder / "new.json") << R"({"format": 2})";
    expect_refusal("compare old.json new.json", "has format 2");
}

}  // namespace
}  // namespace ck::test
