// The manual names nothing that does not exist.
#include <re2/re2.h>

#include <set>

#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "core/epilogue.hpp"
#include "support/command_line.hpp"

namespace ck::test {
namespace {

using Names = std::set<std::string>;

/// What the one group of the pattern captures, at each match.
Names matches_in(const std::string& text, const RE2& pattern) {
    Names found;
    re2::StringPiece rest(text);
    for (std::string one; RE2::FindAndConsume(&rest, pattern, &one);) found.insert(one);
    return found;
}

class Manual : public CommandLine {
protected:
    void SetUp() override {
        if (!fs::exists(root / "README.md")) GTEST_SKIP() << "the source tree is not here";
        CommandLine::SetUp();
        for (const fs::path& page : files_in({"README.md", "docs"})) {
            if (page.extension() == ".md") manual += contents(page);
        }
    }

    std::vector<fs::path> files_in(std::initializer_list<const char*> places) const {
        std::vector<fs::path> files;
        for (const char* place : places) {
            files.push_back(root / place);
            if (fs::is_directory(root / place))
                files.insert(files.end(), fs::recursive_directory_iterator(root / place), {});
        }
        return files;
    }

    /// Without comments, which may speak of what is not there.
    std::string code_in(std::initializer_list<const char*> places) const {
        std::string code;
        const RE2 comment(R"((?m)(//|^ *# ).*$|(?s:/\* .*?\*/))");
        for (const fs::path& file : files_in(places)) {
            std::string text = fs::is_directory(file) ? "" : contents(file);
            RE2::GlobalReplace(&text, comment, "");
            code += text;
        }
        return code;
    }

    /// Matches of the pattern within the manual's `code spans`.
    Names named(const RE2& pattern) const {
        std::string prose = manual;
        RE2::GlobalReplace(&prose, "(?s)```.*?```", "");
        Names names;
        for (const std::string& span : matches_in(prose, "`([^`]+)`")) names.merge(matches_in(span, pattern));
        EXPECT_FALSE(names.empty()) << pattern.pattern();
        return names;
    }

    static void expect_within(const Names& names, const Names& known, const Names& of_others = {}) {
        for (const std::string& name : names) EXPECT_TRUE(known.contains(name) || of_others.contains(name)) << name;
    }

    const fs::path root = CK_SOURCE_FOLDER;
    std::string manual;
};

TEST_F(Manual, NamesOnlyClassesAndFunctionsOfThePublicHeaders) {
    const std::string headers = code_in({"include"});
    expect_within(named(R"(\b(Device[A-Z]\w+))"), matches_in(headers, R"(\b(?:struct|class|using) (?:CK_API )?(\w+))"));
    expect_within(matches_in(manual, R"(\bck::(?:\w+::)*(\w+))"), matches_in(headers, R"((\w+))"));
}

TEST_F(Manual, NamesOnlyIdentifiersThatTheCodeHas) {
    const std::string code = code_in({"include", "library", "profiler", "instances", "cmake", "hip_shim", "scripts",
                                      ".ci", "CMakeLists.txt", "test/CMakeLists.txt", "test/emulator", "bindings"});
    // File names and generated names are left out.
    expect_within(named(R"((?:^|[ :(,])([A-Za-z]\w*(?:_[A-Za-z]|[a-z][A-Z])\w*[A-Za-z])(?:$|[ :(,=<]))"),
                  matches_in(code, R"((\w+))"),
                  {"CMAKE_PREFIX_PATH", "FetchContent", "HIPBLASLT_LOG_MASK", "ROCBLAS_LAYER",
                   "MIOPEN_ENABLE_LOGGING_CMD", "MIOpenDriver", "MultipleD", "NxNxN", "cudaGridDependencySynchronize",
                   "omp_set_num_threads", "tiled_mma", "warpSize"});
}

TEST_F(Manual, NamesOnlyFilesThatExist) {
    const std::vector<fs::path> files = files_in({"include", "library", "profiler", "instances", "cmake", "hip_shim",
                                                  "scripts", ".ci", "test", "examples", "docs", "bindings"});
    Names paths = named(R"((?:^|[ <])([\w./-]+\.(?:[ch]pp|[ch]|inl|txt|table|cmake))\b)");
    paths.merge(named(R"(^((?:include|kernel|library|profiler|cmake|scripts|test|\.ci)/[\w/-]*\w)(?:$| ))"));
    for (const std::string& path : paths) {
        const auto is_it = [&](const fs::path& file) { return file.string().ends_with("/" + path); };
        EXPECT_TRUE(std::ranges::any_of(files, is_it)) << path;
    }
}

TEST_F(Manual, LinksLeadToPagesAndHeadings) {
    for (const fs::path& page : files_in({"README.md", "CHANGELOG.md", "docs"})) {
        if (page.extension() != ".md") continue;
        for (const std::string& link : matches_in(contents(page), R"(\]\(([\w./#-]+)\))")) {
            const std::size_t mark = link.find('#');
            const fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
            EXPECT_TRUE(fs::exists(target)) << page << ": " << link;
            if (mark == std::string::npos) continue;
            std::string heading = link.substr(mark + 1);
            RE2::GlobalReplace(&heading, "-", "[-, ]+");
            EXPECT_TRUE(RE2::PartialMatch(contents(target), "(?im)^#+ " + heading + "$")) << page << ": " << link;
        }
    }
}

TEST_F(Manual, ShowsOnlyCommandsThatParseAndFlagsThatExist) {
    const Names commands = matches_in(manual, R"((?m)^(?:    )?(?:ckProfiler|scripts/run) +([a-z].*)$)");
    EXPECT_GT(commands.size(), 15);
    std::string help;
    for (const std::string& command : commands) {
        std::istringstream line(command);
        const std::vector<std::string> words =
            profiler::split_words(profiler::read_workload(line, "the manual").at(0).text);
        EXPECT_NO_THROW(profiler::parse_command_line(words)) << command;
        help += run(words[0] + " --help").output;
    }
    expect_within(named(R"((?:^| )(--[a-z][a-z-]*)(?:$| ))"), matches_in(help, "(--[a-z-]+)"),
                  {"--as-needed", "--build", "--cflags", "--libs", "--preset", "--tool"});
}

TEST_F(Manual, ListsOnlyEpiloguesThatHaveInstances) {
    if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
    Names functors, listed;
    for (const Instance instance : all_instances()) functors.emplace(instance.signature().epilogue.view());
    for (const std::string& table : matches_in(manual, R"((?m)\| Epilogues \|\n((?:^\|.*\n)+))"))
        listed.merge(matches_in(table, R"(`(\w+)`)"));
    for (const std::string& item : matches_in(manual, R"((?s)lists the functor's members(.*?)\n\n)"))
        listed.merge(matches_in(item, R"(`(\w+)`)"));
    for (const std::string& table : matches_in(manual, R"((?m)^\| `--epilogue` \|.*\n((?:^\|.*\n)+))")) {
        for (const std::string& cell : matches_in(table, R"((?m)^\|([^|]*))")) {
            for (const std::string& name : matches_in(cell, R"(`(\w+)`)"))
                listed.emplace(profiler::find_epilogue(name).functor);
        }
    }
    EXPECT_GT(listed.size(), 15);
    for (const std::string& name : listed) {
        Signature signature = gemm_signature({}, {}, {}, std::string_view(name));
        for (; signature.ds.size() <= 2; signature.ds.push_back({})) {
            if (!find_instances(signature).empty()) functors.insert(name);
        }
    }
    expect_within(listed, functors);
}

}  // namespace
}  // namespace ck::test
