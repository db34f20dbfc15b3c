#include "core/process_locks.hpp"

#include <pthread.h>

#include <memory>

#include "ck/config.hpp"

#if CK_BACKEND_CPU
#include <omp.h>
#endif

namespace ck::detail {
namespace {

template <class Act>
void for_each_lock(Act act) {
    ProcessLocks& locks = process_locks();
    [&](auto&... each) { (act(each), ...); }(locks.choices, locks.registry, locks.devices, locks.workspaces,
                                             locks.warnings);
}

void before_fork() {
#if CK_BACKEND_CPU
    // GCC's runtime would wait in the child for threads that only the parent has. Both now start theirs anew.
    omp_pause_resource_all(omp_pause_soft);
#endif
    for_each_lock([](auto& lock) { lock.lock(); });
}

void after_fork_in_parent() {
    for_each_lock([](auto& lock) { lock.unlock(); });
}

// Its thread has another id than the one that took the locks, so it cannot release them.
void after_fork_in_child() { std::construct_at(&process_locks()); }

// On loading, since the host's own OpenMP threads may exist before our first call.
[[maybe_unused]] const int fork_handlers = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

}  // namespace

ProcessLocks& process_locks() {
    static auto* const locks = new ProcessLocks;
    return *locks;
}

}  // namespace ck::detail
