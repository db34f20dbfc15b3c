// A contraction on one instance: which of its routes that takes, and the launch.
#include "ops/contraction/composite.hpp"

#include <algorithm>

#include "ck/epilogue/functors.hpp"
#include "ck/instances/conv.hpp"
#include "core/kernel_offer.hpp"
#include "core/pointers.hpp"
#include "ops/contraction/geometry.hpp"
#include "ops/contraction/product.hpp"

namespace ck::detail::contraction {
namespace {

const Routes& routes_of(const ProblemData& problem) { return static_cast<const Geometry&>(problem).routes(); }

Support support_contraction(const InstanceRecord& record, const ProblemData& problem, const Device& device) {
    const Routes& routes = routes_of(problem);
    Support support;
    for (const Route& route : routes.all) {
        if (!Instance(record).serves(route.product)) continue;
        support = support_of(record, route.product.data(), device);
        if (support) return support;
    }
    if (!support) return refuse("as a product, ", support.reason());
    if (is_convolution(record.signature.op))
        return refuse(
            "a convolution serves only where the axes of K merge into two, and there is no batch; use a GEMM instance");
    return refuse("its layout needs a copy, but ", routes.obstacle);
}

/// With room to align the start.
std::size_t room_for_scratch(const Route& route) {
    return route.scratch_bytes == 0 ? 0 : route.scratch_bytes + scratch_alignment;
}

double seconds_beside_product(const Route& route, const Device& device) {
    // The table of groups reaches the device in launches of its own.
    double seconds = route.groups.empty() ? 0 : 2e-6 + 0.3e-6 * double(length_of(route.groups));
    for (const StandIn& stand_in : route.stand_ins) seconds += stand_in.copy.seconds(device);
    return seconds;
}

LaunchSetup set_up_contraction(const InstanceRecord& record, const ProblemData& problem, const Device& device,
                               const Knobs& knobs) {
    const std::vector<Route>& routes = routes_of(problem).all;
    std::optional<LaunchSetup> best;
    for (const Route& route : routes) {
        if (!Instance(record).serves(route.product) || !support_of(record, route.product.data(), device)) continue;
        LaunchSetup setup = set_up(record, route.product.data(), device, knobs);
        setup.workspace_bytes += room_for_scratch(route);
        setup.estimated_seconds += seconds_beside_product(route, device);
        setup.route = static_cast<int>(&route - routes.data());
        if (!best || setup.estimated_seconds < best->estimated_seconds) best = setup;
    }
    return best.value();
}

using Pointers = std::array<std::byte*, max_tensors>;

GroupPointers group_of(const ProblemData& problem, const Route& route, Pointers pointers, std::int64_t group) {
    for (std::size_t tensor = 0; tensor < problem.tensors.size(); ++tensor)
        pointers[tensor] += offset_of(route.groups, group, tensor) * size_of(problem.tensors[tensor].type);
    GroupPointers own{.a = pointers[of_a], .b = pointers[of_b], .out = pointers[of_out]};
    if (route.exchanges_a_and_b) std::swap(own.a, own.b);
    for (std::size_t d = first_d; d < problem.tensors.size(); ++d) own.ds.push_back(pointers[d]);
    if (scales_as_bilinear(problem.signature)) own.ds = {own.out};
    return own;
}

FunctorValue epilogue_of_product(const Signature& signature, const FunctorValue& given) {
    if (!scales_as_bilinear(signature)) return given;
    require_epilogue(signature.epilogue, true, given);
    return epilogue::Bilinear(given.bytes().as<epilogue::Scale>().scale_, 0);
}

void launch_contraction(const InstanceRecord& record, const ProblemData& problem, const Device& device,
                        const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const Route& route = routes_of(problem).all[setup.route];
    auto* const workspace = static_cast<std::byte*>(arguments.workspace.data);
    LaunchSetup of_product = setup;
    of_product.workspace_bytes -= room_for_scratch(route);
    Arguments bound{.epilogue = epilogue_of_product(problem.signature, arguments.epilogue),
                    .workspace = {workspace + room_for_scratch(route), of_product.workspace_bytes}};
    const Request request = launch_request(record, route.product.data(), device, bound.epilogue);

    Pointers given{};
    for (std::size_t tensor = 0; tensor < problem.tensors.size(); ++tensor)
        given[tensor] =
            static_cast<std::byte*>(const_cast<void*>(pointer_to(problem, problem.tensors[tensor], arguments)));
    Pointers used = given;
    for (const auto& [tensor, offset, copy] : route.stand_ins) {
        used[tensor] = workspace + -reinterpret_cast<std::uintptr_t>(workspace) % scratch_alignment + offset;
        if (tensor != of_out) copy.launch(given[tensor], used[tensor], stream);
    }
    if (route.groups.empty()) {
        const GroupPointers only = group_of(problem, route, used, 0);
        std::tie(bound.a, bound.b, bound.ds, bound.out) = std::tie(only.a, only.b, only.ds, only.out);
    } else {
        for (std::int64_t group = 0; group < length_of(route.groups); ++group)
            bound.groups.push_back(group_of(problem, route, used, group));
    }
    record.family->launch(request, of_product, bound, stream);
    for (const auto& [tensor, offset, copy] : route.stand_ins) {
        if (tensor == of_out) copy.launch(used[tensor], given[tensor], stream);
    }
}

}  // namespace

constinit const Composite composite{.inner_signatures = product_signatures,
                                    .support = support_contraction,
                                    .set_up = set_up_contraction,
                                    .launch = launch_contraction};

}  // namespace ck::detail::contraction
