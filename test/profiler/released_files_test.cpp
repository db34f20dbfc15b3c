// What users stored with release 1.1 opens whole. test/released has the files as that release wrote them.
#include <nlohmann/json.hpp>

#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "report/saved_run.hpp"
#include "support/command_line.hpp"

namespace ck::test {
namespace {

const fs::path released = fs::path(CK_SOURCE_FOLDER) / "test/released";

std::vector<nlohmann::json> entries_of(const fs::path& path) {
    std::ifstream file(path);
    std::vector<nlohmann::json> entries;
    for (std::string line; std::getline(file, line);) entries.push_back(nlohmann::json::parse(line));
    return entries;
}

using ReleasedFiles = CommandLine;
using ReleasedWinners = Profiling;

TEST_F(ReleasedFiles, EveryFieldOfATuningFileSurvivesAMerge) {
    for (const char* name : {"tuning-cpu.jsonl", "tuning-h200.jsonl"}) {
        const Outcome outcome = run(fmt::format("db merge '{}' -o {}", (released / name).string(), name));
        EXPECT_EQ(outcome.errors, "");
        const std::vector<nlohmann::json> before = entries_of(released / name), after = entries_of(folder / name);
        ASSERT_EQ(after.size(), 6);
        for (nlohmann::json entry : before) {
            const auto merged =
                std::ranges::find(after, entry["problem"], [](const auto& one) { return one["problem"]; });
            ASSERT_NE(merged, after.end()) << entry;
            EXPECT_DOUBLE_EQ((*merged)["time_us"], entry["time_us"]);
            entry.erase("time_us");
            for (const auto& [key, value] : entry.items()) EXPECT_EQ(merged->at(key), value);
        }
    }
}

TEST_F(ReleasedWinners, ServeTheProblemsThatTheyWereStoredFor) {
    const Device& device = current_device();
    std::vector<nlohmann::json> entries =
        entries_of(released / (CK_BACKEND_CPU ? "tuning-cpu.jsonl" : "tuning-h200.jsonl"));
    if (std::ranges::count(device.targets, CK_BACKEND_CPU ? "avx2" : "sm_90a") == 0)
        GTEST_SKIP() << "this device cannot run the stored winners";
    {
        std::ofstream file(folder / "tuned.jsonl");
        for (nlohmann::json& entry : entries) {
            entry["device"] = fmt::format("{} ({} x {})", device.name, device.targets.front(), device.compute_units);
            file << entry << '\n';
        }
    }
    const TuningFile file(folder / "tuned.jsonl");
    const std::vector<profiler::WorkloadLine> lines = profiler::read_workload_file(released / "problems.txt");
    ASSERT_EQ(lines.size(), entries.size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto job = std::get<profiler::Job>(profiler::parse_command_line(lines[i].words).action);
        const std::optional<TimedPlan> winner = file.find(job.task->problem());
        ASSERT_TRUE(winner) << lines[i].text;
        EXPECT_EQ(winner.value().plan.instance().id(), entries[i]["instance"].get<std::string>());
    }
}

TEST_F(ReleasedFiles, ResultsAreReadWholeAndTheirLinesStillNameTheirProblems) {
    for (const char* name : {"results-cpu.json", "results-h200.json"}) {
        const std::string path = released / name;
        const nlohmann::json saved = nlohmann::json::parse(contents(path))["results"];
        const profiler::SavedRun read = profiler::read_saved_runs({path});
        ASSERT_EQ(read.results.size(), 6);
        for (std::size_t i = 0; i < saved.size(); ++i) {
            const profiler::Result& result = read.results[i];
            EXPECT_EQ(result.best.value().name, saved[i]["best"]["id"].get<std::string>());
            EXPECT_DOUBLE_EQ(seconds_of(result.best).value() * 1e6, saved[i]["best"]["time_us"]);
            EXPECT_EQ(result.default_pick.value().name, saved[i]["default"]["id"].get<std::string>());
            EXPECT_EQ(result.instances.size(), saved[i]["instances"].size());
            EXPECT_EQ(result.timing, Timing::back_to_back);
            std::istringstream line(result.problem);
            const auto command = profiler::parse_command_line(profiler::read_workload(line, name).at(0).words);
            EXPECT_EQ(std::get<profiler::Job>(command.action).task->line(), saved[i]["problem"].get<std::string>());
        }
        EXPECT_EQ(run(fmt::format("compare '{0}' '{0}'", path)).status, 0);
        EXPECT_EQ(run(fmt::format("report '{}' -o page.html", path)).status, 0);
        EXPECT_NE(contents(folder / "page.html").find("6 of 6 problems"), std::string::npos);
    }
}

}  // namespace
}  // namespace ck::test
