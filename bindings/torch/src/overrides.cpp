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

void add_norm_routes(std::deque<Route>& routes) {
    routes.emplace_back("native_batch_norm", plan_batch_norm);
    routes.emplace_back("native_batch_norm_backward", [](Call& call) { plan_batch_norm_backward(call, false); });
    routes.emplace_back("native_group_norm", plan_group_norm);
    routes.emplace_back("native_group_norm_backward", plan_group_norm_backward);
    const auto add_layer_norm = [&](const std::string& name, NormKind kind) {
        routes.emplace_back(name, [=](Call& call) { plan_layer_norm(call, kind); });
        routes.emplace_back(name + "_backward", [=](Call& call) { plan_layer_norm_backward(call, kind); });
    };
    add_layer_norm("native_layer_norm", NormKind::centred);
    // On the CPU, PyTorch has no operators for the rest.
    if (CK_BACKEND_CPU) return;
    add_layer_norm("_fused_rms_norm", NormKind::rms);
    const std::string vendors = CK_BACKEND_HIP ? "miopen_batch_norm" : "cudnn_batch_norm";
    routes.emplace_back(vendors, plan_batch_norm);
    routes.emplace_back(vendors + "_backward", [](Call& call) { plan_batch_norm_backward(call, true); });
}

void add_row_routes(std::deque<Route>& routes) {
    for (const SoftmaxKind kind : {SoftmaxKind::plain, SoftmaxKind::log}) {
        const std::string name = kind == SoftmaxKind::log ? "_log_softmax" : "_softmax";
        routes.emplace_back(name, [=](Call& call) { plan_softmax(call, kind, Direction::forward); });
        routes.emplace_back(name + "_backward_data",
                            [=](Call& call) { plan_softmax(call, kind, Direction::backward); });
    }
    using Names = std::pair<const char*, FunctorName>;
    for (const Names& names : {Names{"sum.dim_IntList", "sum"},
                               {"mean.dim", "mean"},
                               {"amax", "max"},
                               {"amin", "min"},
                               {"max.dim", "max"},
                               {"min.dim", "min"}})
        routes.emplace_back(names.first, [=](Call& call) { plan_reduction(call, names.second); });
    routes.emplace_back("linalg_vector_norm", plan_vector_norm);
    for (const Names& names : {Names{"add.Tensor", "add"}, {"sub.Tensor", "subtract"}, {"mul.Tensor", "multiply"}})
        routes.emplace_back(names.first, [=](Call& call) { plan_broadcast(call, names.second); }, why_not_broadcast);
}

void add_attention_routes(std::deque<Route>& routes) {
    const auto add = [&](const char* name, Planner planner) {
        routes.emplace_back(c10::str("_scaled_dot_product_", name), planner);
    };
    if (CK_BACKEND_CPU) add("flash_attention_for_cpu", plan_cpu_attention);
    // ROCm's backward kernels are not known to read the same statistics.
    if (!CK_BACKEND_CUDA) return;
    add("flash_attention", plan_flash_attention);
    add("cudnn_attention", [](Call& call) { plan_biased_attention(call, true); });
    add("efficient_attention", [](Call& call) { plan_biased_attention(call, false); });
}

std::deque<Route>* list_routes() {
    auto* const routes = new std::deque<Route>;
    add_norm_routes(*routes);
    add_row_routes(*routes);
    for (const std::string overload : {"", ".out"}) {
        routes->emplace_back("mm" + overload, [](Call& call) { plan_product(call, 2); });
        routes->emplace_back("bmm" + overload, [](Call& call) { plan_product(call, 3); });
        routes->emplace_back("addmm" + overload, [](Call& call) { plan_added_product(call, 2); });
        routes->emplace_back("baddbmm" + overload, [](Call& call) { plan_added_product(call, 3); });
    }
    routes->emplace_back("convolution", plan_convolution);
    routes->emplace_back("convolution_backward", plan_convolution_backward);
    add_attention_routes(*routes);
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
