// ckProfiler: carries out a command line.
#include <fmt/ranges.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "ck/instances/registry.hpp"
#include "cli/command_line.hpp"
#include "cli/words.hpp"
#include "cli/workload.hpp"
#include "profile.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace ck::profiler {
namespace {

void print_error(std::string_view where, std::string_view message) {
    std::fflush(stdout);
    fmt::print(stderr, "{}{}{}\n", where, where.empty() ? "" : ": ", message);
}

/// Where --json goes. A bad path is found before the work starts, and an old file survives until there are results.
class JsonFile {
public:
    explicit JsonFile(std::string path) : path_(std::move(path)) {
        if (is_file() && !std::ofstream(path_, std::ios::app)) fail();
    }

    bool wanted() const { return !path_.empty(); }
    bool takes_standard_output() const { return path_ == "-"; }

    void write(const std::string& text) const {
        if (takes_standard_output()) fmt::print("{}", text);
        if (is_file() && !(std::ofstream(path_) << text << std::flush)) fail();
    }

private:
    bool is_file() const { return wanted() && !takes_standard_output(); }
    [[noreturn]] void fail() const { invalid("cannot write {}: {}", path_, std::strerror(errno)); }

    std::string path_;
};

/// Profiles jobs one after another and collects their results.
class Batch {
public:
    explicit Batch(const JsonFile& json) : json_(json), quiet_(json.takes_standard_output()) {}

    void add(Job& job, std::string_view where) {
        device_ = &current_device();
        if (quiet_) job.options.print_tensors = false;
        try {
            results_.push_back(profile(*job.task, job.options));
        } catch (const Error& error) {
            const bool ran = error.code() == ErrorCode::runtime;
            add_error(job.task->line(), ran ? Status::failed : Status::invalid, where, error.what());
            return;
        } catch (const std::exception& error) {
            add_error(job.task->line(), Status::failed, where, error.what());
            return;
        }
        print(job, results_.back());
        if (results_.back().status != Status::ok) print_error(where, results_.back().error);
    }

    void add_error(const std::string& problem, Status status, std::string_view where, const std::string& message) {
        results_.push_back({.problem = problem, .status = status, .error = message});
        print_error(where, message);
    }

    /// Returns the exit status.
    int finish() const {
        if (!quiet_ && results_.size() > 1) print_overview(results_);
        if (json_.wanted()) json_.write(results_json(device_, results_));
        return std::ranges::all_of(results_, [](const Result& result) { return result.status == Status::ok; }) ? 0 : 1;
    }

private:
    void print(const Job& job, const Result& result) {
        if (quiet_) return;
        if (job.upstream) {
            print_upstream(*job.task, result, *job.upstream);
        } else if (!result.instances.empty()) {
            if (!std::exchange(device_named_, true)) {
                fmt::print("{} ({} back end, {}, {} {})\n\n", device_->name, CK_BACKEND_NAME, device_->targets.front(),
                           device_->compute_units, CK_BACKEND_CPU ? "threads" : "compute units");
            }
            print_ranking(result, job.options);
        }
        std::fflush(stdout);
    }

    const JsonFile& json_;
    bool quiet_;
    bool device_named_ = false;
    const Device* device_ = nullptr;
    std::vector<Result> results_;
};

int carry_out(const PrintText& action, const JsonFile&) {
    fmt::print("{}", action.text);
    return 0;
}

int carry_out(const ListInstances& action, const JsonFile& json) {
    std::vector<Instance> instances = select_instances(all_instances(), action.instance);
    std::erase_if(instances,
                  [&](Instance one) { return to_string(one.signature().op).find(action.op) == std::string::npos; });
    if (!json.takes_standard_output()) print_instance_list(instances);
    if (json.wanted()) json.write(instance_list_json(instances));
    return 0;
}

int carry_out(Job& job, const JsonFile& json) {
    Batch batch(json);
    batch.add(job, "");
    return batch.finish();
}

Job parse_problem_line(const WorkloadLine& line, const Options& options) {
    CommandLine command = parse_command_line(line.words, options);
    if (!std::holds_alternative<Job>(command.action)) invalid("'{}' is not a problem", line.text);
    if (!command.json_path.empty()) invalid("--json belongs to the run command, not to one of its lines");
    return std::get<Job>(std::move(command.action));
}

int carry_out(const RunFiles& action, const JsonFile& json) {
    std::vector<WorkloadLine> lines;
    for (const std::string& path : action.paths) std::ranges::move(read_workload_file(path), std::back_inserter(lines));
    if (lines.empty()) invalid("there is no problem in {}", fmt::join(action.paths, ", "));

    Batch batch(json);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        Options options = action.options;
        if (!options.save.empty() && lines.size() > 1) options.save /= std::to_string(i + 1);
        Job job;
        try {
            job = parse_problem_line(lines[i], options);
        } catch (const Error& error) {
            batch.add_error(lines[i].text, Status::invalid, lines[i].where, error.what());
            continue;
        }
        batch.add(job, lines[i].where);
    }
    return batch.finish();
}

}  // namespace
}  // namespace ck::profiler

int main(int count, char** words) {
    using namespace ck::profiler;
    try {
        CommandLine command = parse_command_line({words + 1, words + count});
        const JsonFile json(command.json_path);
        const int status = std::visit([&](auto& action) { return carry_out(action, json); }, command.action);
        if (std::fflush(stdout) != 0) invalid("cannot write to standard output: {}", std::strerror(errno));
        return status;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
