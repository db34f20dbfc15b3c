#include "core/batch.hpp"

#include <utility>

#include "ck/instances/registry.hpp"
#include "cli/words.hpp"
#include "core/profile.hpp"
#include "report/table.hpp"

namespace ck::profiler {
namespace {

void print_error(std::string_view where, std::string_view message) {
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

ResultsFiles checked_files(const ProcessSettings& settings, const std::vector<std::string>& inputs) {
    require_distinct_files(
        inputs, {{"--db", settings.tuning_path}, {"--json", settings.json_path}, {"--csv", settings.csv_path}});
    return {settings.json_path, settings.csv_path};
}

}  // namespace

void select_device(int ordinal) {
    current_device();
    int count = 0;
    throw_on_failure(hipGetDeviceCount(&count), "counting the devices");
    if (ordinal >= count) invalid("--device is {} but this machine's devices are 0 to {}", ordinal, count - 1);
    throw_on_failure(hipSetDevice(ordinal), "choosing the device");
}

Batch::Batch(const ProcessSettings& settings, const std::vector<std::string>& inputs)
    : files_(checked_files(settings, inputs)), quiet_(files_.take_standard_output()) {
    if (settings.device) select_device(*settings.device);
    if (settings.tuning_path.empty()) return;
    // Merging nothing shows that the file can be written.
    tuning_.emplace(settings.tuning_path).merge(TuningFile());
}

void Batch::add(Job job, const Origin& origin, bool resumes) {
    const Device& device = current_device();
    if (quiet_) job.options.print_tensors = false;
    // A positional line may have turned these off.
    if (tuning_) job.options.verify = job.options.time = true;
    const Task& task = *job.task;
    if (count_again(task.line(), job.options, origin.count)) return;
    if (tuning_ && job.options.timing != default_timing)
        return add_error(task.line(), Status::invalid, origin, "--db cannot go with --back-to-back");
    const std::optional<TimedPlan> stored =
        tuning_ && resumes ? tuning_->find_in_scope(task.problem(), scope_of(job.options)) : std::nullopt;
    Result result;
    try {
        result = stored ? resume(job, *stored) : profile(task, job.options);
    } catch (const Error& error) {
        const bool ran = error.code() == ErrorCode::runtime;
        return add_error(task.line(), ran ? Status::failed : Status::invalid, origin, error.what());
    } catch (const std::exception& error) {
        return add_error(task.line(), Status::failed, origin, error.what());
    }
    result.count = origin.count;

    const std::lock_guard lock(mutex_);
    if (is_closed_) return;
    device_ = &device;
    if (!stored) store(job, result);
    const Result& kept = results_.emplace_back(std::move(result));
    print(job, kept);
    if (kept.status != Status::ok) print_error(origin.where, kept.error);
}

bool Batch::count_again(const std::string& problem, Options options, std::int64_t count) {
    // Each line has a folder of its own.
    options.save = options.save.parent_path();
    const std::lock_guard lock(mutex_);
    for (auto [entry, end] = seen_.equal_range(problem); entry != end; ++entry) {
        if (entry->second.options != options || is_closed_) continue;
        results_[entry->second.result].count += count;
        return true;
    }
    seen_.emplace(problem, Seen{std::move(options), results_.size()});
    return false;
}

Result Batch::resume(const Job& job, const TimedPlan& stored) {
    const Task& task = *job.task;
    const std::lock_guard lock(mutex_);
    if (std::optional<Result> earlier = files_.take_earlier(task.line(), stored, current_device()))
        return *std::move(earlier);
    const Plan default_pick = pick_default(task.problem());
    return {.problem = task.line(),
            .flop = task.flop(),
            .bytes = task.bytes(),
            .best = Finalist{std::string(stored.plan.instance().id()), stored.seconds, stored.plan.knobs()},
            .default_pick = Finalist{.name = std::string(default_pick.instance().id()), .knobs = default_pick.knobs()},
            .timing = tuning_.value().timing_in_scope(task.problem(), scope_of(job.options)).value(),
            .resumed = true};
}

void Batch::store(const Job& job, Result& result) {
    if (!tuning_ || !result.best || !result.best->seconds) return;
    const Plan winner(find_instance(result.best->name).value(), job.task->problem(), result.best->knobs.value());
    try {
        tuning_->store({winner, *result.best->seconds}, scope_of(job.options));
    } catch (const Error& error) {
        result.status = Status::failed;
        result.error = error.what();
    }
}

void Batch::add_error(const std::string& problem, Status status, const Origin& origin, const std::string& message) {
    const std::lock_guard lock(mutex_);
    if (is_closed_) return;
    results_.push_back({.problem = problem, .status = status, .error = message, .count = origin.count});
    print_error(origin.where, message);
}

int Batch::finish() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(is_closed_, true)) return 1;
    const bool has_overview = !quiet_ && (results_.size() > 1 || (results_.size() == 1 && results_[0].count > 1));
    files_.write(device_, results_, true);
    if (has_overview) print_overview(results_);
    return std::ranges::all_of(results_, [](const Result& result) { return result.status == Status::ok; }) ? 0 : 1;
}

void Batch::cut_short() {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(is_closed_, true)) files_.write(device_, results_, false);
}

void Batch::print(const Job& job, const Result& result) {
    if (quiet_) return;
    if (result.resumed) {
        fmt::print("{}\n  already tuned: {} (--retune profiles it again)\n\n", result.problem,
                   result.best.value_or(Finalist{}).name);
    } else if (job.upstream) {
        print_upstream(*job.task, result, *job.upstream);
    } else if (!result.instances.empty()) {
        if (!std::exchange(device_named_, true)) {
            fmt::print("{} ({} back end, {}, {} {})\n\n", device_->name, CK_BACKEND_NAME, device_->targets.front(),
                       device_->compute_units, CK_BACKEND_CPU ? "threads" : "compute units");
        }
        print_ranking(result, job.options);
    }
    flush_standard_output();
}

}  // namespace ck::profiler
