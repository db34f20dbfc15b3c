#include "core/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ck::profiler {
namespace {

constexpr std::size_t workspace_guard_bytes = 4096;
constexpr std::uint8_t workspace_poison = 0xff;
// Keeps the graph of a tiny problem, which has one launch for each set, to a sensible size.
constexpr double max_sets = 1024;

/// Enough sets of tensors to exceed twice the cache. Throws if they do not fit in memory.
int plan_sets(const Task& task, const BenchSettings& settings) {
    std::vector<TensorSpec> tensors = task.inputs();
    double output_count = 0;
    for (const TensorSpec& output : task.outputs())
        output_count += static_cast<double>(tensors.emplace_back(output).count());
    double allocated = 0;
    for (const TensorSpec& tensor : tensors) allocated += static_cast<double>(Tensor::bytes_per_copy(tensor));
    const double cache_bytes = static_cast<double>(current_device().cache_bytes);
    const double sets =
        settings.time ? std::min(std::floor(2 * cache_bytes / std::max(task.bytes(), 1.0)) + 1, max_sets) : 1;
    const double reference = settings.verify ? 8 * output_count + task.reference_scratch_bytes() : 0;

    std::size_t free_bytes = 0, total_bytes = 0;
    throw_on_failure(hipMemGetInfo(&free_bytes, &total_bytes), "asking for free memory");
    const double room = static_cast<double>(free_bytes) - reference;
    if (allocated > room) {
        const bool fits_unverified = allocated <= static_cast<double>(free_bytes);
        throw Error(ErrorCode::out_of_memory,
                    fmt::format("the problem needs {:.4g} GB of memory but {:.4g} GB is free{}",
                                (allocated + reference) / 1e9, static_cast<double>(free_bytes) / 1e9,
                                fits_unverified ? "; it would fit without verification" : ""));
    }
    // Wide strides can make a set far larger than the bytes that it touches.
    return static_cast<int>(std::clamp(std::floor(room / 2 / allocated), 1.0, sets));
}

std::vector<TensorView> views_of(const std::vector<Tensor>& tensors, int set) {
    std::vector<TensorView> views;
    views.reserve(tensors.size());
    for (const Tensor& tensor : tensors) views.push_back(tensor.view(set));
    return views;
}

}  // namespace

Bench::Bench(const Task& task, const BenchSettings& settings)
    : task_(task), settings_(settings), sets_(plan_sets(task, settings)) {
    std::int64_t output_count = 0;
    for (const TensorSpec& output : task.outputs()) output_count += outputs_.emplace_back(output, sets_).spec().count();
    for (const TensorSpec& input : task.inputs()) {
        inputs_.emplace_back(input, sets_).fill(settings.fill, (settings.seed << 20) + inputs_.size());
    }
    for (int set = 0; set < sets_; ++set) task.complete_inputs(views_of(inputs_, set));
    if (settings.has_nans) inputs_[task.data_input()].plant_nans(settings.seed);
    if (settings.verify) {
        expected_ = DeviceBuffer(output_count * sizeof(double));
        task.compute_reference(views_of(inputs_, 0), static_cast<double*>(expected_.data()));
    }
    throw_on_failure(hipDeviceSynchronize(), "preparing the tensors");
}

void Bench::reserve(const Contender& contender) {
    const std::size_t bytes = contender.workspace_bytes + workspace_guard_bytes;
    if (bytes <= workspace_.size()) return;
    workspace_ = {};
    workspace_ = DeviceBuffer(bytes);
}

Arguments Bench::arguments(int set) const {
    Arguments arguments = task_.bind(views_of(inputs_, set), views_of(outputs_, set));
    arguments.workspace = {workspace_.data(), workspace_.size()};
    return arguments;
}

void Bench::run(const Contender& contender) {
    reserve(contender);
    for (const Tensor& output : outputs_) output.poison();
    task_.start_outputs(views_of(inputs_, 0), views_of(outputs_, 0));
    throw_on_failure(hipMemset(workspace_.data(), workspace_poison, contender.workspace_bytes + workspace_guard_bytes),
                     "poisoning the workspace");
    Arguments exact = arguments();
    exact.workspace.bytes = contender.workspace_bytes;
    contender.launch(exact, nullptr);
    throw_on_failure(hipDeviceSynchronize(), "running " + contender.name);
}

std::string Bench::find_fault(const Contender& contender) {
    run(contender);
    auto* flag = static_cast<std::int64_t*>(flag_.data());
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        if (const auto index =
                find_mismatch(outputs_[i].view(), expected_on_device(i), task_.tolerance(settings_.fill, i), flag)) {
            return describe_mismatch(i, *index);
        }
        if (const auto offset = outputs_[i].find_stray_write(flag)) {
            return fmt::format("it wrote outside the output, {} bytes from the start of {}", *offset,
                               outputs_[i].spec().name);
        }
    }
    const std::byte* guard = static_cast<const std::byte*>(workspace_.data()) + contender.workspace_bytes;
    if (find_unpoisoned(guard, workspace_guard_bytes, workspace_poison, flag)) return "it wrote past its workspace";
    return {};
}

const double* Bench::expected_on_device(std::size_t output) const {
    const auto* values = static_cast<const double*>(expected_.data());
    for (std::size_t earlier = 0; earlier < output; ++earlier) values += outputs_[earlier].spec().count();
    return values;
}

std::string Bench::describe_mismatch(std::size_t output, std::int64_t index) const {
    const TensorView whole = outputs_[output].view();
    const TensorView element{.data = static_cast<std::byte*>(whole.data) + whole.offset(index) * size_of(whole.type),
                             .type = whole.type,
                             .rank = 1,
                             .count = 1};
    auto* wide = static_cast<double*>(flag_.data());
    widen_tensor(element, wide);
    std::vector<std::int64_t> position(whole.rank);
    std::int64_t rest = index;
    for (int axis = whole.rank - 1; axis >= 0; rest /= whole.lengths[axis--])
        position[axis] = rest % whole.lengths[axis];
    return fmt::format("{}{} is {} but should be {}", outputs_[output].spec().name, position, copy_to_host(wide, 1)[0],
                       copy_to_host(expected_on_device(output) + index, 1)[0]);
}

LaunchTimer Bench::make_timer(const Contender& contender, int launches) const {
    std::vector<Arguments> sets;
    sets.reserve(sets_);
    for (int set = 0; set < sets_; ++set) sets.push_back(arguments(set));
    // A graph repeats the same launches, so it must go round the sets a whole number of times.
    if (!CK_BACKEND_CPU) launches = (launches + sets_ - 1) / sets_ * sets_;
    return {[&contender, sets = std::move(sets)](std::int64_t index, hipStream_t stream) {
                contender.launch(sets[index % sets.size()], stream);
            },
            launches, settings_.timing};
}

double Bench::time_once(const Contender& contender) const {
    const auto launch = [&](std::int64_t, hipStream_t stream) { contender.launch(arguments(), stream); };
    return LaunchTimer(launch, 1, settings_.timing).measure();
}

std::vector<double> Bench::expected(std::size_t output) const {
    return copy_to_host(expected_on_device(output), outputs_[output].spec().count());
}

}  // namespace ck::profiler
