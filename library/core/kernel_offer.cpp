#include "core/kernel_offer.hpp"

#include <algorithm>
#include <climits>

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

Support support_of(const InstanceRecord& record, const ProblemData& problem, const Device& device) {
    Support support = record.family->support(request_of(record, problem, device));
    const int slices = least_slices(problem);
    if (!support || slices == 1 || set_up(record, problem, device, {}).knobs.split_k >= slices) return support;
    return refuse("a sum has ", problem.integer_depth,
                  " products, which could overflow an i32 from 2^17 on, and it cannot be split here; "
                  "use another instance, or run the groups or the parts of the sum one by one");
}

LaunchSetup set_up(const InstanceRecord& record, const ProblemData& problem, const Device& device, const Knobs& knobs) {
    const Request request = request_of(record, problem, device);
    const LaunchSetup setup = record.family->set_up(request, knobs);
    const int slices = least_slices(problem);
    if (setup.knobs.split_k.value_or(1) >= slices) return setup;
    return record.family->set_up(request, {.tile_band = knobs.tile_band, .split_k = slices});
}

}  // namespace ck::detail
