#include "ck/instances/detail/typed_operator.hpp"

#include "ck/instances/tuning.hpp"
#include "runtime/borrowed_workspace.hpp"
#include "runtime/stopwatch.hpp"
#include "tuning/split_pick.hpp"
#include "typed/composition.hpp"
#include "typed/group_table.hpp"

namespace ck::detail {
namespace {

constexpr const char* foreign_argument = "the argument was not made by MakeArgumentPointer";

const TypedArgument& valid_argument(const BaseArgument* argument) {
    const auto* typed = dynamic_cast<const TypedArgument*>(argument);
    if (typed == nullptr) reject(foreign_argument);
    if (!typed->problem) reject(typed->invalid_reason);
    return *typed;
}

Plan make_plan(std::optional<Instance> instance, const TypedArgument& typed) {
    return instance ? Plan(*instance, *typed.problem, typed.knobs) : pick_with_split(*typed.problem, typed.knobs);
}

/// The scratch memory of a composition comes first in the workspace.
std::size_t scratch_bytes_of(const TypedArgument& typed) {
    return typed.composition ? padded_scratch(typed.composition->scratch_bytes) : 0;
}

/// A program may size its workspace with another argument, as MIOpen does with null pointers. That holds for one
/// instance and aligned tensors, but the pick may have changed since.
bool own_workspace_holds(std::size_t bytes, const TypedArgument& typed, bool is_pick) {
    if (typed.p_workspace_ == nullptr) return false;
    if (typed.workspace_bytes != TypedArgument::unknown_bytes) return bytes <= typed.workspace_bytes;
    return !is_pick && std::ranges::all_of(typed.problem->data().tensors, [](const TensorExtent& tensor) {
        return tensor.alignment >= alignment_of(nullptr);
    });
}

template <class Launch>
float launch_as_configured(const StreamConfig& config, Launch launch) {
    if (!config.time_kernel_) {
        launch();
        return 0;
    }
    if (config.nrepeat_ < 1) reject("StreamConfig::nrepeat_ is ", config.nrepeat_, " but must be 1 or more");
    Stopwatch stopwatch;
    for (int i = 0; i < config.cold_niters_; ++i) launch();
    stopwatch.start(config.stream_id_);
    for (int i = 0; i < config.nrepeat_; ++i) launch();
    return static_cast<float>(stopwatch.stop(config.stream_id_) * 1e3 / config.nrepeat_);
}

class TypedInvoker final : public BaseInvoker {
public:
    explicit TypedInvoker(std::optional<Instance> instance) : instance_(instance) {}

    float Run(const BaseArgument* argument, const StreamConfig& config) override {
        const TypedArgument& typed = valid_argument(argument);
        hipStream_t stream = config.stream_id_;
        if (typed.table) return Run(fetch_groups(typed, stream).get(), config);

        const Plan plan = make_plan(instance_, typed);
        const std::size_t scratch_bytes = scratch_bytes_of(typed), bytes = scratch_bytes + plan.workspace_bytes();
        if (bytes == 0 && !typed.composition)
            return launch_as_configured(config, [&] { plan.launch(typed.arguments, stream); });

        const bool has_workspace = own_workspace_holds(bytes, typed, !instance_);
        const BorrowedWorkspace borrowed(has_workspace ? 0 : bytes, stream);
        auto* const memory = static_cast<std::byte*>(has_workspace ? typed.p_workspace_ : borrowed.get().data);
        Stage stage{.plan = plan, .arguments = typed.arguments, .scratch = memory, .stream = stream};
        stage.arguments.workspace = {memory + scratch_bytes, plan.workspace_bytes()};
        return launch_as_configured(
            config, [&] { typed.composition ? typed.composition->launch(stage) : stage.launch_plan(); });
    }

private:
    std::optional<Instance> instance_;
};

}  // namespace

std::unique_ptr<BaseArgument> make_invalid_argument(std::string reason) {
    auto argument = std::make_unique<TypedArgument>();
    argument->invalid_reason = std::move(reason);
    return argument;
}

TypedArgument& typed_argument(BaseArgument* argument) {
    auto* typed = dynamic_cast<TypedArgument*>(argument);
    if (typed == nullptr) reject(foreign_argument);
    return *typed;
}

Support typed_support(std::optional<Instance> instance, const BaseArgument* argument) {
    try {
        const TypedArgument& typed = valid_argument(argument);
        validate(typed.knobs);
        // A pick throws if no instance accepts the problem.
        if (typed.composition) {
            for (const Problem& other : typed.composition->other_problems) pick(other);
        }
        if (instance) return instance->supports(*typed.problem);
        make_plan(instance, typed);
        return {};
    } catch (const Error& error) {
        return Support(error.what());
    }
}

std::size_t typed_workspace_bytes(std::optional<Instance> instance, const BaseArgument* argument) {
    if (!typed_support(instance, argument)) return 0;
    const TypedArgument& typed = valid_argument(argument);
    // What the groups of a table need is known only in Run, which borrows it.
    return typed.reported_bytes =
               typed.table ? 0 : scratch_bytes_of(typed) + make_plan(instance, typed).workspace_bytes();
}

void set_typed_workspace(BaseArgument* argument, void* workspace) {
    TypedArgument& typed = typed_argument(argument);
    typed.p_workspace_ = workspace;
    typed.workspace_bytes = typed.reported_bytes;
}

std::unique_ptr<BaseInvoker> make_typed_invoker(std::optional<Instance> instance) {
    return std::make_unique<TypedInvoker>(instance);
}

}  // namespace ck::detail
