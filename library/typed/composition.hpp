// A typed operator that takes several launches. One is of the entry's own plan, and the others are of their picks.
#pragma once

#include <algorithm>
#include <functional>

#include "ck/instances/detail/typed_operator.hpp"
#include "ck/instances/plan.hpp"

namespace ck::detail {

/// What one run of a composition works with.
struct Stage {
    const Plan& plan;
    Arguments arguments;
    std::byte* scratch;
    hipStream_t stream;

    /// For a role that is among Arguments::others.
    void point(std::string_view role, const void* data) {
        std::ranges::find(arguments.others, role, &RolePointer::role)->data = data;
    }
    void launch_plan() const { plan.launch(arguments, stream); }
};

struct Composition {
    /// It is supported only if all of these are.
    std::vector<Problem> other_problems;
    /// For what one launch hands to the next. It is part of the workspace.
    std::size_t scratch_bytes = 0;
    std::function<void(Stage&)> launch;
};

/// So that whatever follows it in a workspace is aligned.
constexpr std::size_t padded_scratch(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

inline std::size_t output_bytes(const Problem& problem) { return problem.data().tensor(Slot::out).bytes; }

/// `argument` with the Composition that `make` returns. It is unsupported if that throws an Error.
template <class Make>
std::unique_ptr<BaseArgument> composed(std::unique_ptr<BaseArgument> argument, Make make) {
    TypedArgument& typed = typed_argument(argument.get());
    try {
        if (typed.problem) typed.composition = std::make_shared<const Composition>(make());
        return argument;
    } catch (const Error& error) {
        return make_invalid_argument(error.what());
    }
}

}  // namespace ck::detail
