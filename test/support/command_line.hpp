// For tests that run the programs, or need files.
#pragma once

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/platform.hpp"

namespace ck::test {

namespace fs = std::filesystem;

struct Outcome {
    int status;
    std::string output, errors;
};

inline std::string contents(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

inline fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

/// The path of test/host/intruder.cpp as a library.
inline std::string intruder() { return program_folder() / "ck_intruder.so"; }

class CommandLine : public testing::Test {
protected:
    void SetUp() override { fs::create_directories(folder); }
    void TearDown() override { fs::remove_all(folder); }

    Outcome run(const std::string& arguments, const char* name = "ckProfiler") const {
        return shell(fmt::format("{} {}", name, arguments));
    }

    /// Runs in the test's own folder, with this build's programs on the path.
    Outcome shell(const std::string& script) const {
        const std::string command = fmt::format("cd '{}' && PATH='{}':$PATH && {{ {}\n}} >output 2>errors",
                                                folder.string(), program_folder().string(), script);
        const int status = std::system(command.c_str());
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(folder / "output"), contents(folder / "errors")};
    }

    void expect_refusal(const std::string& arguments, std::string_view words) const {
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, 1) << arguments;
        EXPECT_NE(outcome.errors.find(words), std::string::npos) << arguments << " gave: " << outcome.errors;
    }

    const fs::path folder = fs::temp_directory_path() / fmt::format("ck-command-line-{}", getpid());
};

class Profiling : public CommandLine {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        if (!has_device()) GTEST_SKIP() << "no " CK_BACKEND_NAME " device";
        CommandLine::SetUp();
    }
};

}  // namespace ck::test
