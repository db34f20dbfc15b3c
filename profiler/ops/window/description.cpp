#include "ops/window/window_commands.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_window() {
    return {{{Operator::pool_fwd, Operator::pool_bwd, Operator::pool_scatter},
             random_pool,
             window_commands(),
             positional_window_commands()},
            {{Operator::im2col, Operator::col2im}, random_unfold}};
}

}  // namespace ck::profiler
