#include "ops/gemm/grouped_gemm_task.hpp"

#include <algorithm>

#include "ck/instances/launch_timer.hpp"
#include "cli/words.hpp"

namespace ck::profiler {
namespace {

std::vector<GemmTask> make_tasks(const std::vector<GemmSettings>& groups) {
    std::vector<GemmTask> tasks;
    for (const GemmSettings& settings : groups) {
        try {
            tasks.emplace_back(settings);
        } catch (const Error& error) {
            invalid("group {}: {}", tasks.size(), error.what());
        }
    }
    return tasks;
}

Problem problem_of(const std::vector<GemmTask>& groups) {
    std::vector<GemmShape> shapes(groups.size());
    std::ranges::transform(groups, shapes.begin(), &GemmTask::shape);
    return make_grouped_problem(groups.at(0).problem().signature(), shapes);
}

Arguments arguments_of(const Arguments& all, std::size_t group) {
    const GroupPointers& tensors = all.groups[group];
    return {tensors.a, tensors.b, tensors.ds, tensors.out, all.epilogue, all.workspace};
}

double time_alone(const Contender& contender, Arguments arguments) {
    const DeviceBuffer workspace(contender.workspace_bytes);
    arguments.workspace = {workspace.data(), workspace.size()};
    LaunchTimer timer([&](std::int64_t, hipStream_t stream) { contender.launch(arguments, stream); },
                      CK_BACKEND_CPU ? 1 : 8);
    return std::min({timer.measure(), timer.measure(), timer.measure()});
}

}  // namespace

GroupedGemmTask::GroupedGemmTask(const std::vector<GemmSettings>& groups)
    : groups_(make_tasks(groups)), problem_(problem_of(groups_)) {}

std::string GroupedGemmTask::line() const {
    std::vector<GemmSettings> settings(groups_.size());
    std::ranges::transform(groups_, settings.begin(), &GemmTask::settings);
    return "grouped_gemm " + gemm_flags_of(settings);
}

double GroupedGemmTask::sum(double (GemmTask::*amount)() const) const {
    double total = 0;
    for (const GemmTask& group : groups_) total += group.problem().empty() ? 0 : (group.*amount)();
    return total;
}

std::vector<TensorSpec> GroupedGemmTask::gather(std::vector<TensorSpec> (GemmTask::*tensors)() const) const {
    std::vector<TensorSpec> all;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
        for (const TensorSpec& tensor : (groups_[group].*tensors)())
            all.emplace_back(tensor).name += fmt::format("_{}", group);
    }
    return all;
}

std::span<const TensorView> GroupedGemmTask::inputs_of(std::size_t group, std::span<const TensorView> inputs) const {
    const std::size_t per_group = inputs.size() / groups_.size();
    return inputs.subspan(group * per_group, per_group);
}

Arguments GroupedGemmTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    Arguments all;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
        const Arguments one = groups_[group].bind(inputs_of(group, inputs), outputs.subspan(group, 1));
        all.groups.push_back({one.a, one.b, one.ds, one.out});
        all.epilogue = one.epilogue;
    }
    return all;
}

void GroupedGemmTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    for (std::size_t group = 0; group < groups_.size(); ++group) {
        groups_[group].compute_reference(inputs_of(group, inputs), expected);
        expected += groups_[group].outputs()[0].count();
    }
}

std::vector<Contender> GroupedGemmTask::peers(const Arguments& sample) const {
    Contender loop;
    std::vector<std::pair<std::size_t, Contender>> calls;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
        if (groups_[group].problem().empty()) continue;
        const Arguments arguments = arguments_of(sample, group);
        const std::vector<Contender> offered = groups_[group].peers(arguments);
        if (offered.empty()) return {};
        std::vector<double> seconds(offered.size());
        std::ranges::transform(offered, seconds.begin(),
                               [&](const Contender& one) { return time_alone(one, arguments); });
        const Contender& fastest = offered[std::ranges::min_element(seconds) - seconds.begin()];
        loop.name = "a loop of " + fastest.name.substr(0, fastest.name.find(','));
        loop.workspace_bytes = std::max(loop.workspace_bytes, fastest.workspace_bytes);
        calls.emplace_back(group, fastest);
    }
    loop.launch = [calls](const Arguments& arguments, hipStream_t stream) {
        for (const auto& [group, call] : calls) call.launch(arguments_of(arguments, group), stream);
    };
    return {loop};
}

}  // namespace ck::profiler
