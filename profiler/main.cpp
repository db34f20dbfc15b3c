// ckProfiler: carries out a command line.
#include <fmt/ranges.h>

#include <map>

#include "ck/instances/registry.hpp"
#include "cli/words.hpp"
#include "cli/workload.hpp"
#include "core/batch.hpp"
#include "core/progress.hpp"
#include "core/selection.hpp"
#include "core/stop_signals.hpp"
#include "report/compare.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace ck::profiler {
namespace {

int carry_out(const PrintText& action, const ProcessSettings&) {
    fmt::print("{}", action.text);
    return 0;
}

int carry_out(const ListInstances& action, const ProcessSettings& settings) {
    const OutputFile json(settings.json_path, instance_list_file);
    std::vector<Instance> instances = select_instances(all_instances(), action.instance);
    std::erase_if(instances,
                  [&](Instance one) { return to_string(one.signature().op).find(action.op) == std::string::npos; });
    if (!json.takes_standard_output()) print_instance_list(instances);
    if (json.wanted()) json.write(instance_list_json(instances));
    return 0;
}

int carry_out(Job& job, const ProcessSettings& settings) {
    Batch batch(settings, {});
    batch.add(std::move(job), {}, false);
    return batch.finish();
}

Job parse_problem_line(const WorkloadLine& line, const Options& options) {
    if (!line.error.empty()) invalid("{}", line.error);
    CommandLine command = parse_command_line(line.words, options);
    if (!std::holds_alternative<Job>(command.action)) invalid("'{}' is not a problem", line.text);
    if (command.settings != ProcessSettings{}) {
        invalid("--json, --csv, --db, --device and --load belong to the run command, not to one of its lines");
    }
    return std::get<Job>(std::move(command.action));
}

void add_lines(const RunFiles& action, const std::vector<WorkloadLine>& lines, Batch& batch) {
    for (std::size_t number = 1; number <= lines.size(); ++number) {
        if (!action.shard.has(number)) continue;
        const WorkloadLine& line = lines[number - 1];
        const Origin origin{line.where, line.count};
        Options options = action.options;
        if (!options.save.empty() && lines.size() > 1) options.save /= std::to_string(number);
        Job job;
        try {
            job = parse_problem_line(line, options);
        } catch (const Error& error) {
            batch.add_error(line.text, Status::invalid, origin, error.what());
            continue;
        }
        batch.add(std::move(job), origin, !action.retune);
    }
}

int carry_out(const RunFiles& action, const ProcessSettings& settings) {
    std::vector<WorkloadLine> lines = read_pasted_line(action.pasted);
    for (const std::string& path : action.paths) std::ranges::move(read_workload_file(path), std::back_inserter(lines));
    if (lines.empty())
        invalid("there is no problem in {}",
                action.paths.empty() ? "that line" : fmt::to_string(fmt::join(action.paths, ", ")));
    merge_repeated_lines(lines);

    Batch batch(settings, action.paths);
    const StopSignals signals([&] {
        Progress::erase();
        batch.cut_short();
        fmt::print(stderr, "interrupted; the finished problems are kept{}\n",
                   settings.tuning_path.empty() ? "" : ", and the same command resumes");
        flush_standard_output();
    });
    try {
        add_lines(action, lines, batch);
    } catch (const std::exception&) {
        batch.cut_short();
        throw;
    }
    return batch.finish();
}

int carry_out(const SelfTest& action, const ProcessSettings& settings) {
    if (settings.device) select_device(*settings.device);
    const std::vector<Instance> chosen = select_instances(all_instances(), action.instance);
    if (chosen.empty()) invalid("no instance matches '{}'; see ckProfiler list", action.instance);
    const std::vector<Candidate> candidates = native_candidates(chosen);
    if (candidates.empty()) invalid("none of the {} instances is built for {}", chosen.size(), current_device().name);
    if (const std::size_t others = chosen.size() - candidates.size(); others > 0)
        fmt::print("{} instances are built for other devices, and are not checked\n", others);

    std::map<std::string, std::size_t> numbers;
    std::vector<Candidate> own;
    for (const Candidate& candidate : candidates) {
        const auto entry = numbers.try_emplace(to_string(candidate.instance.signature()), numbers.size() + 1).first;
        if (action.shard.has(entry->second)) own.push_back(candidate);
    }
    const SelfTestResult result = self_test(own, action.settings);
    for (const std::string& failure : result.failures) fmt::print(stderr, "{}\n", failure);
    fmt::print("{}: {} instances, {} runs, {} of them at the edge of a support rule; {} instances failed\n",
               current_device().name, own.size(), result.runs, result.runs_at_an_edge, result.failures.size());
    return result.failures.empty() ? 0 : 1;
}

int carry_out(const MergeTuningFiles& action, const ProcessSettings&) {
    TuningFile all;
    for (const std::string& path : action.inputs) {
        if (!std::filesystem::exists(path)) invalid("cannot read {}: there is no such file", path);
        const TuningFile input(path);
        // A shard that had no problems leaves an empty file.
        if (input.size() == 0 && !std::filesystem::is_empty(path)) invalid("{} has no valid tuning entry", path);
        all.merge(input);
    }
    if (all.size() == 0) invalid("there is no tuning entry in {}", fmt::join(action.inputs, ", "));
    TuningFile output(action.output);
    const std::size_t added = output.merge(all);
    fmt::print("{} has {} winners, of which {} are new\n", action.output, output.size(), added);
    return 0;
}

int carry_out(const WriteReport& action, const ProcessSettings&) {
    require_distinct_files(action.inputs, {{"-o", action.output}});
    const bool is_image = lower_case(action.output).ends_with(".svg");
    const OutputFile output(action.output, is_image ? speed_up_image_file : report_page_file);
    const SavedRun run = read_saved_runs(action.inputs);
    output.write(is_image ? speed_up_image(run) : report_page(run, action.note));
    return 0;
}

int carry_out(const CompareResults& action, const ProcessSettings&) {
    const SavedRun before = read_saved_runs({action.before});
    return print_comparison(before, read_saved_runs({action.after}), action.tolerance_percent) == 0 ? 0 : 1;
}

}  // namespace
}  // namespace ck::profiler

int main(int count, char** words) {
    using namespace ck::profiler;
    try {
        CommandLine command = parse_command_line({words + 1, words + count});
        if (!command.settings.module_path.empty()) load_instances(command.settings.module_path);
        const int status =
            std::visit([&](auto& action) { return carry_out(action, command.settings); }, command.action);
        flush_standard_output();
        return status;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
