// Puts our kernels in the place of PyTorch's own, and the operators through which Python controls that.
//
// The key of a device comes after autograd and autocast, so those work as before. The operators that others decompose
// into are the ones to replace: linear and conv2d get their gradients by being decomposed.
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <deque>

#include "planners.hpp"
#include "route.hpp"

namespace ck::pytorch {
namespace {

std::deque<Route>* list_routes() {
    auto* const routes = new std::deque<Route>;
    for (const std::string overload : {"", ".out"}) {
        routes->emplace_back("mm" + overload, [](Call& call) { plan_product(call, 2); });
        routes->emplace_back("bmm" + overload, [](Call& call) { plan_product(call, 3); });
        routes->emplace_back("addmm" + overload, [](Call& call) { plan_added_product(call, 2); });
        routes->emplace_back("baddbmm" + overload, [](Call& call) { plan_added_product(call, 3); });
    }
    routes->emplace_back("convolution", plan_convolution);
    routes->emplace_back("convolution_backward", plan_convolution_backward);
    routes->emplace_back("copy_", plan_copy, why_not_copy);
    for (const int rank : {2, 3}) {
        for (const Direction direction : {Direction::forward, Direction::backward}) {
            const auto add = [&](const char* start, const char* end, bool is_max, bool is_adaptive) {
                routes->emplace_back(
                    c10::str(start, rank, "d", end, direction == Direction::forward ? "" : "_backward"),
                    [=](Call& call) { plan_pooling(call, {rank, is_max, is_adaptive, direction}); });
            };
            add("max_pool", "_with_indices", true, false);
            add("avg_pool", "", false, false);
            add("adaptive_max_pool", "", true, true);
            add("_adaptive_avg_pool", "", false, true);
        }
    }
    return routes;
}

class Override final : public c10::OperatorKernel {
public:
    Override(Route& route, c10::SafeKernelFunction theirs) : route_(route), theirs_(std::move(theirs)) {}

    void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys, torch::jit::Stack* stack) {
        route_.run(*stack, op.schema().arguments().size(),
                   [&](torch::jit::Stack& own) { theirs_.callBoxed(op, keys, &own); });
    }

private:
    Route& route_;
    c10::SafeKernelFunction theirs_;
};

/// PyTorch warns that a kernel is replaced, which is what the user asked for.
struct Silence final : c10::WarningHandler {
    void process(const c10::Warning&) override {}
};

/// Destroying it brings PyTorch's kernels back. That must not happen while the process ends.
std::optional<torch::Library>& overrides() {
    static auto* const of_process = new std::optional<torch::Library>;
    return *of_process;
}

void set_enabled(bool is_enabled, bool tunes) {
    static std::deque<Route>* const routes = list_routes();
    tune_on_first_use(tunes);
    if (!is_enabled) overrides().reset();
    if (!is_enabled || overrides()) return;
    Silence silence;
    const c10::WarningUtils::WarningHandlerGuard guard(&silence);
    torch::Library library(torch::Library::IMPL, "aten", device_key, __FILE__, __LINE__);
    for (Route& route : *routes) {
        const std::size_t dot = std::min(route.op().find('.'), route.op().size());
        const std::string name = "aten::" + route.op().substr(0, dot),
                          overload = route.op().substr(std::min(dot + 1, route.op().size()));
        const c10::OperatorHandle op = c10::Dispatcher::singleton().findSchemaOrThrow(name.c_str(), overload.c_str());
        library.impl(route.op().c_str(), torch::CppFunction::makeFromBoxedFunctor(std::make_unique<Override>(
                                             route, op.getComputedKernelForDispatchKey(device_key))));
    }
    overrides().emplace(std::move(library));
}

void use_tuning(const std::string& path) {
    use_tuning_file(path);
    forget_recipes();
}

/// For each outcome its operator, instance, line and reason; and their counts.
std::tuple<std::vector<std::string>, std::vector<std::int64_t>> list_outcomes() {
    std::vector<std::string> texts;
    std::vector<std::int64_t> counts;
    for (const auto& [outcome, count] : counted_outcomes()) {
        texts.insert(texts.end(), {outcome.op, outcome.instance, outcome.line, outcome.reason});
        counts.push_back(count);
    }
    return {texts, counts};
}

}  // namespace

TORCH_LIBRARY(_ck_control, library) {
    library.def("set_enabled", set_enabled);
    library.def("use_tuning_file", use_tuning);
    library.def("outcomes", list_outcomes);
    library.def("device_type", [] { return c10::DeviceTypeName(device_type, true); });
}

}  // namespace ck::pytorch
