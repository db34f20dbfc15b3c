#include "peers/peers.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <sstream>

namespace ck::profiler {
namespace {

// Modules stay loaded: contenders hold their code.
std::vector<void*> load_modules() {
    std::vector<void*> modules;
    std::istringstream names(CK_PEER_MODULES);
    for (std::string name; names >> name;) {
        if (void* handle = dlopen(fmt::format("libck_peer_{}.so", name).c_str(), RTLD_NOW)) {
            modules.push_back(handle);
        } else {
            fmt::print(stderr, "the peer {} is left out: {}\n", name, dlerror());
        }
    }
    return modules;
}

}  // namespace

std::vector<Contender> vendor_peers(const Problem& problem, const Arguments& sample) {
    static const std::vector<void*> modules = load_modules();
    const char* const entry = problem.signature().op == Operator::gemm ? "ck_add_gemm_peers" : "ck_add_conv_peers";
    std::vector<Contender> peers;
    for (void* handle : modules) {
        const auto add = reinterpret_cast<decltype(&ck_add_gemm_peers)>(dlsym(handle, entry));
        if (add != nullptr) add(problem, sample, peers);
    }
    return peers;
}

}  // namespace ck::profiler
