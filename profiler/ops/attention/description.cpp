#include "ops/attention/attention_task.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_attention() {
    return {{{Operator::attention}, random_attention, {attention_command()}}};
}

}  // namespace ck::profiler
