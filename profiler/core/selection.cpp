#include "core/selection.hpp"

#include <dlfcn.h>
#include <re2/re2.h>

#include <filesystem>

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

void load_instances(const std::string& path) {
    // With a slash in it, the path is not looked for among the system's libraries.
    void* const module = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW);
    if (module == nullptr) invalid("cannot load {}: {}", path, dlerror());
    void* const add = dlsym(module, "ck_register_instances");
    if (add == nullptr) invalid("{} has no instances; build it with scripts/try", path);
    reinterpret_cast<void (*)()>(add)();
}

}  // namespace ck::profiler
