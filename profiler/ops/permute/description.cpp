#include "ops/permute/permute_commands.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_permute() {
    return {{{Operator::permute}, random_permute, {permute_command()}, positional_permute_commands()}};
}

}  // namespace ck::profiler
