#include "batch.hpp"

#include <utility>

#include "ck/instances/registry.hpp"
#include "profile.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace ck::profiler {
namespace {

void print_error(std::string_view where, std::string_view message) {
    std::fflush(stdout);
    fmt::print(stderr, "{}{}{}\n", where, where.empty() ? "" : ": ", message);
}

/// The winner of a narrowed search must not displace that of a whole one.
std::string scope_of(const Options& options) {
    std::string scope = options.instance.empty() ? "" : "instance=" + options.instance;
    for (const Knobs& knobs : options.knobs) {
        scope += fmt::format("{}split={},{}", scope.empty() ? "" : " ", knobs.split_k.value_or(1),
                             knobs.stream_k_blocks.value_or(0));
    }
    return scope;
}

Result resumed_result(const Task& task, const TimedPlan& stored) {
    return {.problem = task.line(),
            .flop = task.flop(),
            .bytes = task.bytes(),
            .best = Finalist{std::string(stored.plan.instance().id()), stored.seconds, stored.plan.knobs()},
            .resumed = true};
}

}  // namespace

void select_device(int ordinal) {
    current_device();
    int count = 0;
    throw_on_failure(hipGetDeviceCount(&count), "counting the devices");
    if (ordinal >= count) invalid("--device is {} but this machine's devices are 0 to {}", ordinal, count - 1);
    throw_on_failure(hipSetDevice(ordinal), "choosing the device");
}

Batch::Batch(const ProcessSettings& settings)
    : json_(settings.json_path),
      csv_(settings.csv_path),
      quiet_(json_.takes_standard_output() || csv_.takes_standard_output()) {
    if (settings.device) select_device(*settings.device);
    if (settings.tuning_path.empty()) return;
    // Merging nothing shows that the file can be written.
    tuning_.emplace(settings.tuning_path).merge(TuningFile());
}

void Batch::add(Job job, std::string_view where, bool resumes) {
    device_ = &current_device();
    if (quiet_) job.options.print_tensors = false;
    // A positional line may have turned these off.
    if (tuning_) job.options.verify = job.options.time = true;
    const Problem& problem = job.task->problem();
    const std::string scope = scope_of(job.options);
    const std::optional<TimedPlan> stored = tuning_ && resumes ? tuning_->find_in_scope(problem, scope) : std::nullopt;
    try {
        results_.push_back(stored ? resumed_result(*job.task, *stored) : profile(*job.task, job.options));
    } catch (const Error& error) {
        const bool ran = error.code() == ErrorCode::runtime;
        return add_error(job.task->line(), ran ? Status::failed : Status::invalid, where, error.what());
    } catch (const std::exception& error) {
        return add_error(job.task->line(), Status::failed, where, error.what());
    }
    const Result& result = results_.back();
    print(job, result);
    if (result.status != Status::ok) print_error(where, result.error);
    if (!tuning_ || stored || !result.best || !result.best->seconds) return;
    const Plan winner(find_instance(result.best->name).value(), problem, result.best->knobs.value());
    try {
        tuning_->store({winner, *result.best->seconds}, scope);
    } catch (const Error& error) {
        results_.back().status = Status::failed;
        print_error(where, results_.back().error = error.what());
    }
}

void Batch::add_error(const std::string& problem, Status status, std::string_view where, const std::string& message) {
    results_.push_back({.problem = problem, .status = status, .error = message});
    print_error(where, message);
}

int Batch::finish() const {
    if (!quiet_ && results_.size() > 1) print_overview(results_);
    if (json_.wanted()) json_.write(results_json(device_, results_));
    if (csv_.wanted()) csv_.write(results_csv(results_));
    return std::ranges::all_of(results_, [](const Result& result) { return result.status == Status::ok; }) ? 0 : 1;
}

void Batch::print(const Job& job, const Result& result) {
    if (quiet_) return;
    if (result.resumed) {
        fmt::print("{}\n  already tuned: {} (--retune profiles it again)\n\n", result.problem, result.best->name);
    } else if (job.upstream) {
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

}  // namespace ck::profiler
