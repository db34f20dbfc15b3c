#include "ck/instances/detail/typed_operator.hpp"

#include "ck/instances/plan.hpp"
#include "runtime/borrowed_workspace.hpp"
#include "runtime/stopwatch.hpp"

namespace ck::detail {
namespace {

const TypedArgument& valid_argument(const BaseArgument* argument) {
    const auto* typed = dynamic_cast<const TypedArgument*>(argument);
    if (typed == nullptr) reject("the argument was not made by MakeArgumentPointer");
    if (!typed->problem) reject(typed->invalid_reason);
    return *typed;
}

Plan make_plan(Instance instance, const BaseArgument* argument) {
    const TypedArgument& typed = valid_argument(argument);
    return {instance, *typed.problem, typed.knobs};
}

class TypedInvoker final : public BaseInvoker {
public:
    explicit TypedInvoker(Instance instance) : instance_(instance) {}

    float Run(const BaseArgument* argument, const StreamConfig& config) override {
        const Plan plan = make_plan(instance_, argument);
        const bool has_workspace = argument->p_workspace_ != nullptr;
        const BorrowedWorkspace borrowed(has_workspace ? 0 : plan.workspace_bytes(), config.stream_id_);
        Arguments arguments = valid_argument(argument).arguments;
        arguments.workspace = {has_workspace ? argument->p_workspace_ : borrowed.get().data, plan.workspace_bytes()};

        const auto launch = [&](int times) {
            const auto& prepare = valid_argument(argument).prepare;
            for (int i = 0; i < times; ++i) {
                if (prepare) prepare(config.stream_id_);
                plan.launch(arguments, config.stream_id_);
            }
        };
        if (!config.time_kernel_) {
            launch(1);
            return 0;
        }
        if (config.nrepeat_ < 1) reject("StreamConfig::nrepeat_ is ", config.nrepeat_, " but must be 1 or more");
        Stopwatch stopwatch;
        launch(config.cold_niters_);
        stopwatch.start(config.stream_id_);
        launch(config.nrepeat_);
        return static_cast<float>(stopwatch.stop(config.stream_id_) * 1e3 / config.nrepeat_);
    }

private:
    Instance instance_;
};

}  // namespace

std::unique_ptr<BaseArgument> make_invalid_argument(std::string reason) {
    auto argument = std::make_unique<TypedArgument>();
    argument->invalid_reason = std::move(reason);
    return argument;
}

Support typed_support(Instance instance, const BaseArgument* argument) {
    try {
        validate(valid_argument(argument).knobs);
        return instance.supports(*valid_argument(argument).problem);
    } catch (const Error& error) {
        return Support(error.what());
    }
}

std::size_t typed_workspace_bytes(Instance instance, const BaseArgument* argument) {
    return typed_support(instance, argument) ? make_plan(instance, argument).workspace_bytes() : 0;
}

std::unique_ptr<BaseInvoker> make_typed_invoker(Instance instance) { return std::make_unique<TypedInvoker>(instance); }

}  // namespace ck::detail
