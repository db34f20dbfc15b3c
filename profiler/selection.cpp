#include "selection.hpp"

#include <re2/re2.h>

#include "ck/instances/registry.hpp"
#include "cli/words.hpp"

namespace ck::profiler {

std::vector<Instance> select_instances(std::vector<Instance> instances, const std::string& pattern) {
    if (pattern.empty()) return instances;
    if (const std::optional<Instance> exact = find_instance(pattern)) {
        std::erase_if(instances, [&](Instance instance) { return instance != *exact; });
        return instances;
    }
    // RE2 never backtracks, so its time is at most the size of the pattern times that of the text.
    RE2::Options options(RE2::Quiet);
    options.set_case_sensitive(false);
    options.set_never_capture(true);
    const RE2 expression(pattern, options);
    if (!expression.ok())
        invalid("--instance '{:.200}' is neither an id nor a regular expression: {:.200}", pattern, expression.error());
    std::erase_if(instances, [&](Instance one) { return !RE2::PartialMatch(std::string(one.id()), expression); });
    return instances;
}

}  // namespace ck::profiler
