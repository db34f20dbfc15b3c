#include "support/built_case.hpp"

#include <sstream>

#include "core/bench.hpp"
#include "ops/conv/conv_commands.hpp"

namespace ck::test {

std::string fault_of(Instance instance, const std::string& line) {
    std::istringstream words(line.substr(line.find(' ')));
    profiler::FlagValues values;
    for (std::string flag; words >> flag;) words >> values[flag.substr(2)];
    const auto task = profiler::conv_command().make_task(values);
    if (const Support support = instance.supports(task->problem()); !support) return support.reason();
    return profiler::Bench(*task, {}).find_fault(profiler::make_contender(Plan(instance, task->problem())));
}

}  // namespace ck::test
