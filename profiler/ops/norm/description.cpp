#include "ops/norm/norm_commands.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_norm() {
    using enum Operator;
    return {{{norm_fwd, norm_bwd, softmax_fwd, softmax_bwd, reduce, elementwise},
             random_norm_task,
             norm_commands(),
             positional_norm_commands()}};
}

}  // namespace ck::profiler
