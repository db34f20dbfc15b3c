// ckProfiler loses no file, and never reports success for output that was not written.
#include <map>

#include "support/command_line.hpp"

namespace ck::test {
namespace {

class UsersFiles : public Profiling {
protected:
    void SetUp() override {
        Profiling::SetUp();
        if (IsSkipped()) return;
        std::ofstream(folder / "work.txt") << "gemm --m 8 --n 8 --k 8 --budget 0\n";
        std::ofstream(folder / "bad.txt") << "gemm --m oops\n";
        ASSERT_EQ(run("run work.txt --db tuned.jsonl --json results.json --csv rows.csv").status, 0);
        fs::create_symlink("work.txt", folder / "link.txt");
    }

    void expect_failure_and_no_change(const std::string& script, std::string_view words) const {
        const auto before = files();
        const Outcome outcome = shell(script);
        EXPECT_EQ(outcome.status, 1) << script;
        EXPECT_NE(outcome.errors.find(words), std::string::npos) << script << " gave: " << outcome.errors;
        EXPECT_EQ(files(), before) << script;
    }

private:
    std::map<std::string, std::string> files() const {
        std::map<std::string, std::string> all;
        for (const auto& file : fs::directory_iterator(folder)) all[file.path().filename()] = contents(file);
        all.erase("output");
        all.erase("errors");
        return all;
    }
};

TEST_F(UsersFiles, AnOutputMayNotNameAnotherFile) {
    const std::pair<const char*, const char*> refusals[] = {
        {"run work.txt --db tuned.jsonl --json tuned.jsonl", "name the same file"},
        {"run work.txt --json tuned.jsonl", "holds something other than"},
        {"run work.txt --db tuned.jsonl --csv ./work.txt", "would overwrite the input"},
        {"run work.txt --json link.txt", "would overwrite the input"},
        {"run work.txt --json new --csv ./new", "name the same file"},
        {"run work.txt --db work.txt", "would overwrite the input"},
        {"run work.txt --db results.json", "something other than tuning entries"},
        {"run work.txt --csv results.json", "holds something other than"},
        {"list --json results.json", "holds something other than"},
        {"report results.json -o tuned.jsonl", "holds something other than"},
        {"db merge tuned.jsonl -o results.json", "something other than tuning entries"}};
    for (const auto& [arguments, words] : refusals)
        expect_failure_and_no_change(fmt::format("ckProfiler {}", arguments), words);
}

TEST_F(UsersFiles, AFailedRunLeavesOldResultsWhole) {
    const std::string outputs = " --json results.json --csv rows.csv";
    expect_failure_and_no_change("ckProfiler run work.txt --instance nosuch" + outputs, "left as it was");
    expect_failure_and_no_change("ckProfiler run bad.txt" + outputs, "left as it was");
    // A limit on the size of files stands in for a full disk.
    expect_failure_and_no_change("trap '' XFSZ; ulimit -f 1; ckProfiler run work.txt >/dev/null" + outputs,
                                 "cannot write results.json");
}

TEST_F(UsersFiles, OutputThatWasNotWrittenIsAFailure) {
    for (const char* arguments : {"list", "run work.txt", "run work.txt --json -", "compare results.json results.json"})
        expect_failure_and_no_change(fmt::format("ckProfiler {} >/dev/full", arguments), "No space left");
    expect_failure_and_no_change("ckProfiler db merge tuned.jsonl -o ''", "is empty");
    expect_failure_and_no_change("ckProfiler report results.json -o ''", "is empty");
    expect_failure_and_no_change("ckProfiler db merge work.txt -o new.jsonl", "no valid tuning entry");
}

TEST_F(UsersFiles, TuningWorksWithoutFileLocks) {
    const Outcome outcome = shell("export LD_PRELOAD=" + intruder() +
                                  " && ckProfiler gemm --m 9 --n 8 --k 8 --budget 0 --db own.jsonl && ckProfiler db "
                                  "merge own.jsonl -o tuned.jsonl");
    EXPECT_EQ(outcome.errors, "");
    EXPECT_EQ(TuningFile(folder / "tuned.jsonl").size(), 2);
}

TEST_F(CommandLine, ANumberThatFitsNoIntegerIsNamed) {
    for (const char* own : {R"("count": 4e19)", R"("best": {"id": "a", "split_k": 4294967296})"}) {
        std::ofstream(folder / "large.json")
            << R"({"format": 1, "device": {}, "results": [{"problem": "a", "status": "ok", )" << own << "}]}";
        expect_refusal("report large.json -o page.html", "of a result is too large");
    }
}

TEST_F(CommandLine, PathologicalTextGetsAnAnswer) {
    // A library that backtracks takes hours on the first, and one that recurses overflows its stack on the others.
    EXPECT_EQ(shell(R"(timeout 20 ckProfiler list --instance '(\w+_?)+bf8$')").status, 0);
    const int nested = run(fmt::format("list --instance '{0:(>30000}a{0:)>30000}'", "")).status;
    EXPECT_TRUE(nested == 0 || nested == 1) << nested;
    const std::string arrays = std::string(300000, '[') + std::string(300000, ']');
    for (const std::string& text : {arrays, R"({"format": 1, "results": )" + arrays + "}"}) {
        std::ofstream(folder / "deep.json") << text;
        expect_refusal("report deep.json -o page.html", "deep.json does not hold the results");
        expect_refusal("db merge deep.json -o tuned.jsonl", "no valid tuning entry");
    }
}

}  // namespace
}  // namespace ck::test
