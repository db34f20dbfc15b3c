#include "route.hpp"

#include <ATen/EmptyTensor.h>
#include <ATen/Parallel.h>
#include <ATen/ops/empty_like.h>
#include <c10/core/DeviceGuard.h>

#include <bit>
#include <mutex>

#include "workload_line.hpp"

namespace ck::pytorch {
namespace {

std::atomic<bool> tunes_new_problems = false;
/// It is part of each key, so that older recipes are no longer found.
std::atomic<std::int64_t> generation = 0;

/// A server that meets ever new shapes must not grow without bound.
constexpr std::size_t max_entries = 1 << 12;

struct NotNow {};

/// Names left PyTorch after 2.11.
template <class Tensor>
bool has_names(const Tensor& tensor) {
    if constexpr (requires { tensor.has_names(); }) return tensor.has_names();
    return false;
}

bool is_plain(const at::Tensor& tensor) {
    return tensor.layout() == at::kStrided && tensor.has_storage() && !tensor.is_nested() && !tensor.is_neg() &&
           !tensor.is_conj() && !tensor._is_zerotensor() && !has_names(tensor);
}

template <class Key>
void add_to_key(Key& key, const c10::IValue& argument) {
    if (argument.isTensor() && argument.toTensor().defined()) {
        const at::Tensor& tensor = argument.toTensor();
        key.append(
            {tensor.dim(), static_cast<std::int64_t>(tensor.scalar_type()), alignment_of(tensor.const_data_ptr())});
        key.append(tensor.sizes().begin(), tensor.sizes().end());
        key.append(tensor.strides().begin(), tensor.strides().end());
    } else if (argument.isList()) {
        key.push_back(std::ssize(argument.toListRef()));
        for (const c10::IValue& item : argument.toListRef()) add_to_key(key, item);
    } else if (argument.isString()) {
        key.push_back(std::ssize(argument.toStringView()));
        key.append(argument.toStringView().begin(), argument.toStringView().end());
    } else {
        // The negative numbers tell these kinds from each other, and from a tensor's rank.
        if (argument.isInt()) return key.append({-1, argument.toInt()});
        if (argument.isBool()) return key.append({-2, std::int64_t{argument.toBool()}});
        if (argument.isDouble()) return key.append({-3, std::bit_cast<std::int64_t>(argument.toDouble())});
        key.push_back(argument.isNone() || argument.isTensor() ? -4 : -5);
    }
}

Tensors tensors_of(c10::ArrayRef<c10::IValue> arguments) {
    Tensors tensors;
    for (const c10::IValue& argument : arguments)
        tensors.push_back(argument.isTensor() ? argument.toTensor() : at::Tensor());
    return tensors;
}

void make_tensors(const Recipe& recipe, Tensors& tensors) {
    for (const auto& [view, copy_of] : recipe.made) {
        tensors.emplace_back(at::detail::empty_strided_generic(view.sizes, view.strides, c10::GetAllocator(device_type),
                                                               c10::DispatchKeySet(device_key), view.type));
        if (copy_of != Slot::none) tensors.back().copy_(at_slot(tensors, copy_of));
    }
}

Arguments arguments_of(const Step& step, const Tensors& tensors) {
    const auto read = [&](Slot slot) { return slot == Slot::none ? nullptr : at_slot(tensors, slot).const_data_ptr(); };
    const auto write = [&](Slot slot) {
        return slot == Slot::none ? nullptr : at_slot(tensors, slot).mutable_data_ptr();
    };
    Arguments arguments{.a = read(step.a),
                        .b = read(step.b),
                        .out = write(step.out),
                        .epilogue = step.epilogue,
                        .indices = const_cast<void*>(read(step.indices))};
    for (const Slot d : step.ds) arguments.ds.push_back(read(d));
    arguments.others.reserve(step.others.size());
    for (const auto& [role, slot, is_written] : step.others)
        arguments.others.push_back({role, is_written ? write(slot) : read(slot)});
    return arguments;
}

void tune_steps(const Recipe& recipe, c10::ArrayRef<c10::IValue> arguments, hipStream_t stream) {
    // The search reads the indices of a maximum, on a stream of its own.
    Tensors tensors = tensors_of(arguments);
    make_tensors(recipe, tensors);
    throw_on_failure(hipStreamSynchronize(stream), "waiting before a search");
    for (const Step& step : recipe.steps) {
        try {
            tune(step.problem, arguments_of(step, tensors));
        } catch (const Error& error) {
            if (error.code() != ErrorCode::out_of_memory) throw;
            TORCH_WARN("ck_instances leaves a problem untuned: ", error.what());
        }
    }
}

}  // namespace

void tune_on_first_use(bool tunes) { tunes_new_problems = tunes; }
void forget_recipes() { ++generation; }

struct Route::Entry {
    Recipe recipe;
    /// One of each for each step. If there are no plans, the one counter is that of the refusal.
    std::vector<Plan> plans;
    std::vector<Counter*> counters;
};

std::shared_ptr<const Route::Entry> Route::plan(c10::ArrayRef<c10::IValue> arguments, hipStream_t stream,
                                                Kernel theirs) const {
    const auto refused = [&](const std::string& reason) {
        return std::make_shared<Entry>(Entry{{}, {}, {&counter_of({.op = op_, .reason = reason})}});
    };
    try {
        // A graph would replay PyTorch's kernel beside ours for ever.
        const auto outside_graphs = [&](torch::jit::Stack& stack) {
            if (is_capturing(stream)) throw NotNow{};
            theirs(stack);
        };
        Call call(arguments, outside_graphs);
        planner_(call);
        for (const Step& step : call.recipe.steps) {
            const Plan untuned = pick_default(step.problem);
            if (!untuned.caveat().empty())
                return refused(c10::str(untuned.instance().family(), ": ", untuned.caveat()));
        }
        if (tunes_new_problems && !is_capturing(stream)) tune_steps(call.recipe, arguments, stream);
        Entry entry{std::move(call.recipe), {}, {}};
        for (const Step& step : entry.recipe.steps) {
            const Plan& picked = entry.plans.emplace_back(pick(step.problem));
            entry.counters.push_back(
                &counter_of({op_, std::string(picked.instance().id()), workload_line(step.problem)}));
        }
        return std::make_shared<Entry>(std::move(entry));
    } catch (NotNow) {
        return nullptr;
    } catch (const Refusal& refusal) {
        return refused(refusal.reason);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalid_argument && error.code() != ErrorCode::unsupported) throw;
        return refused(error.what());
    }
}

bool Route::leave(const char* reason) {
    {
        const std::shared_lock lock(mutex_);
        if (const auto found = quick_reasons_.find(reason); found != quick_reasons_.end()) {
            ++*found->second;
            return false;
        }
    }
    const std::unique_lock lock(mutex_);
    ++*(quick_reasons_[reason] = &counter_of({.op = op_, .reason = reason}));
    return false;
}

bool Route::try_ours(torch::jit::Stack& stack, c10::ArrayRef<c10::IValue> arguments, Kernel theirs) {
    const c10::Device device = arguments[0].toTensor().device();
    for (const c10::IValue& argument : arguments) {
        if (!argument.isTensor() || !argument.toTensor().defined()) continue;
        if (device.type() != device_type || argument.toTensor().device() != device)
            return leave("a tensor is on another device");
        if (!is_plain(argument.toTensor())) return leave("a tensor is not a plain, strided one");
    }
    if (const char* reason = quick_test_ ? quick_test_(arguments) : nullptr) return leave(reason);

    const c10::DeviceGuard guard(device);
    const hipStream_t stream = current_stream(device);
    // All else that a recipe depends on. One that was written during a capture is not tuned.
    Key key{generation, CK_BACKEND_CPU ? at::get_num_threads() : device.index(),
            CK_BACKEND_CPU ? at::globalContext().userEnabledMkldnn() : at::globalContext().userEnabledCuDNN(),
            allows_tf32(at::Float32Op::CONV) + 2 * allows_tf32(at::Float32Op::MATMUL),
            tunes_new_problems && !is_capturing(stream)};
    for (const c10::IValue& argument : arguments) add_to_key(key, argument);
    std::shared_ptr<const Entry> entry;
    {
        const std::shared_lock lock(mutex_);
        if (const auto found = entries_.find(key); found != entries_.end()) entry = found->second;
    }
    if (!entry) {
        entry = plan(arguments, stream, theirs);
        if (!entry) return leave("it first came up while a graph was captured");
        const std::unique_lock lock(mutex_);
        if (entries_.size() == max_entries) entries_.clear();
        entries_.emplace(key, entry);
    }
    if (entry->plans.empty()) {
        ++*entry->counters[0];
        return false;
    }

    const Recipe& recipe = entry->recipe;
    Tensors tensors = tensors_of(arguments);
    make_tensors(recipe, tensors);
    for (std::size_t i = 0; i < recipe.steps.size(); ++i) {
        const Plan& picked = entry->plans[i];
        const std::size_t bytes = picked.workspace_bytes();
        // The allocator hands it out again only to later work of this stream.
        const c10::DataPtr workspace = bytes == 0 ? c10::DataPtr() : c10::GetAllocator(device_type)->allocate(bytes);
        Arguments launch = arguments_of(recipe.steps[i], tensors);
        launch.workspace = {workspace.get(), bytes};
        try {
            picked.launch(launch, stream);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::invalid_argument) throw;
            return leave("the result overlaps an input");
        }
        ++*entry->counters[i];
    }
    if (recipe.finish) recipe.finish(tensors);
    torch::jit::drop(stack, arguments.size());
    for (const Slot slot : recipe.results)
        stack.emplace_back(slot == Slot::none ? at::Tensor() : at_slot(tensors, slot));
    for (const c10::IValue& idle : recipe.idle_results)
        stack.push_back(idle.isTensor() && idle.toTensor().defined() ? at::empty_like(idle.toTensor()) : idle);
    return true;
}

void Route::run(torch::jit::Stack& stack, std::size_t count, Kernel theirs) {
    if (!try_ours(stack, torch::jit::last(stack, count), theirs)) theirs(stack);
}

}  // namespace ck::pytorch
