#include "fuzz/readers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <sstream>

#include "ck/instances.hpp"
#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "report/html.hpp"

namespace ck::test {
namespace {

void require_promise(bool holds, const std::string& what) {
    if (!holds) throw std::logic_error(what);
}

std::vector<std::string> words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

/// The path of a file in memory that holds the text until the next call.
std::string file_with(const std::string& text) {
    static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("text", 0));
    std::ofstream(path) << text;
    return path;
}

/// It plans the problem too, since that is where large sizes would overflow.
void read_command(const std::vector<std::string>& words) {
    const profiler::CommandLine command = profiler::parse_command_line(words);
    const auto* job = std::get_if<profiler::Job>(&command.action);
    if (job == nullptr) return;
    const std::string line = job->task->line();
    try {
        const profiler::CommandLine again = profiler::parse_command_line(words_of(line));
        require_promise(std::get<profiler::Job>(again.action).task->line() == line,
                        "it reads back as another: " + line);
    } catch (const Error& error) {
        require_promise(false, line + " does not read back: " + error.what());
    }
    for (const Plan& plan : supported_plans(job->task->problem())) {
        for (const Knobs& knobs : job->options.knobs) static_cast<void>(Plan(plan.instance(), plan.problem(), knobs));
    }
}

void read_lines(const std::string& text) {
    std::istringstream stream(text);
    for (const profiler::WorkloadLine& line : profiler::read_workload(stream, "text")) read_command(line.words);
}

void read_signature(const std::string& text) {
    const Signature signature = parse_signature(text);
    require_promise(parse_signature(to_string(signature)) == signature, "it reads back as another");
    find_instances(signature);
    make_problem(signature, {.m = 8, .n = 8, .k = 8});
}

void read_tuning_file(const std::string& text) {
    set_warning_handler([](const std::string&) {});
    const TuningFile file(file_with(text));
    file.find(make_problem(parse_signature("gemm:a=f16.row:b=f16.col:out=f16.row"), {.m = 1, .n = 1, .k = 8}));
    const std::string merged = file_with("");
    TuningFile(merged).merge(file);
    require_promise(TuningFile(merged).size() == file.size(), "a merge lost a winner");
}

}  // namespace

void read_any_text(std::string_view reader, const std::string& text) try {
    if (reader == "command_line") return read_command(words_of(text));
    if (reader == "workload") return read_lines(text);
    if (reader == "signature") return read_signature(text);
    if (reader == "tuning_file") return read_tuning_file(text);
    require_promise(reader == "results", "there is no such reader");
    profiler::report_page(profiler::read_saved_runs({file_with(text)}));
} catch (const Error& error) {
    require_promise(*error.what() != '\0' || text.find('\0') != std::string::npos, "an error has no message");
}

}  // namespace ck::test
