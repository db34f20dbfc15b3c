#include "ops/contraction/contraction_commands.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_contraction() {
    return {{.operators = {Operator::contraction},
             .random_task = random_contraction,
             .named = {contraction_command()},
             .positional = positional_contraction_commands(),
             .composite_on = contraction_on}};
}

}  // namespace ck::profiler
