#include "ops/gemm/gemm_commands.hpp"

namespace ck::profiler {

std::vector<ProfiledOperators> describe_gemm() {
    return {{{Operator::gemm}, random_gemm, {gemm_command(), grouped_gemm_command()}, positional_gemm_commands()}};
}

}  // namespace ck::profiler
