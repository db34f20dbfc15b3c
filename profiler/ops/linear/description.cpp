#include "ops/linear/tasks.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_linear() {
    return {{{Operator::linear, Operator::moe, Operator::pack, Operator::quantise}, random_linear, linear_commands()}};
}

}  // namespace ck::profiler
