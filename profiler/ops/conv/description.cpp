#include "ops/conv/conv_commands.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_conv() {
    return {{{Operator::conv_fwd, Operator::conv_bwd_data, Operator::conv_bwd_weight},
             random_conv,
             {conv_command()},
             positional_conv_commands()}};
}

}  // namespace ck::profiler
