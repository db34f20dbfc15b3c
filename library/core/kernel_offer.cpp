#include "core/kernel_offer.hpp"

#include <algorithm>
#include <climits>

#include "core/fusions.hpp"
#include "core/operator_info.hpp"

namespace ck::detail {
namespace {

/// Matrix units add in an i32, which holds this many products of -128 and -128. Slices are added in 64 bits.
constexpr std::int64_t max_integer_depth = (1 << 17) - 1;

int least_slices(const ProblemData& problem) {
    if (problem.integer_depth <= max_integer_depth) return 1;
    // Half as long as they could be, since slices are whole steps and so differ in length.
    return static_cast<int>(std::min<std::int64_t>(problem.integer_depth / (max_integer_depth / 2) + 1, INT_MAX));
}

}  // namespace

void require_epilogue(const FunctorName& name, bool has_parameters, const FunctorValue& given) {
    if (given.empty()) {
        if (has_parameters) reject("epilogue ", name.view(), " has parameters; set Arguments::epilogue");
    } else if (given.name() != name) {
        reject("Arguments::epilogue is ", given.name().view(), " but the signature has ", name.view());
    }
}

Request launch_request(const InstanceRecord& record, const ProblemData& problem, const Device& device,
                       const FunctorValue& epilogue) {
    Request request = request_of(record, problem, device);
    if (record.runs_fusions) {
        request.steps = steps_with(problem, epilogue);
    } else {
        require_epilogue(record.signature.epilogue, record.epilogue_has_parameters, epilogue);
    }
    return request;
}

Support support_of(const InstanceRecord& record, const ProblemData& problem, const Device& device) {
    if (const Composite* composite = composite_of(problem.signature))
        return composite->support(record, problem, device);
    Support support = record.family->support(request_of(record, problem, device));
    const int slices = least_slices(problem);
    if (!support || slices == 1 || set_up(record, problem, device, {}).knobs.split_k >= slices) return support;
    return refuse("a sum has ", problem.integer_depth,
                  " products, which could overflow an i32 from 2^17 on, and it cannot be split here; "
                  "use another instance, or run the groups or the parts of the sum one by one");
}

LaunchSetup set_up(const InstanceRecord& record, const ProblemData& problem, const Device& device, const Knobs& knobs) {
    if (const Composite* composite = composite_of(problem.signature))
        return composite->set_up(record, problem, device, knobs);
    const Request request = request_of(record, problem, device);
    const LaunchSetup setup = record.family->set_up(request, knobs);
    const int slices = least_slices(problem);
    if (setup.knobs.split_k.value_or(1) >= slices) return setup;
    return record.family->set_up(request, {.tile_band = knobs.tile_band, .split_k = slices});
}

}  // namespace ck::detail
