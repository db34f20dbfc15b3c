// The locks of all that the library keeps for a whole process.
//
// That state is never destroyed, since a host may call from an exit handler or a destructor of any kind. For the same
// reason no thread_local variable has a destructor.
#pragma once

#include <mutex>
#include <shared_mutex>

namespace ck::detail {

/// A thread that holds one may take only later ones. A fork holds them all, so its child finds nothing half changed.
struct ProcessLocks {
    std::shared_mutex choices, registry;
    std::mutex devices, workspaces, warnings;
};

ProcessLocks& process_locks();

}  // namespace ck::detail
