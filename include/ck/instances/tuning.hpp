// Running a problem on the best instance that the process knows of. Safe to call from many threads.
#pragma once

#include <string>

#include "ck/instances/search.hpp"

namespace ck {

/// Makes this the tuning file of the process, in place of the one that CK_TUNING_DB names. It need not exist yet. With
/// an empty path, winners are kept in memory only.
CK_API void use_tuning_file(const std::string& path);

/// The stored winner if there is one, else pick_default's plan. The answer is remembered, so asking again is quick.
CK_API Plan pick(const Problem& problem, std::size_t max_workspace_bytes = any_workspace);

/// Launches the pick that fits in `arguments.workspace`. If that is null, what the pick needs is borrowed in
/// stream order from a pool. It never waits or tunes, so a graph can capture it.
CK_API void run(const Problem& problem, const Arguments& arguments, hipStream_t stream = nullptr);

/// The stored winner if there is one, else find_fastest's, which is then stored.
CK_API TimedPlan tune(const Problem& problem, const Arguments& arguments = {}, const SearchOptions& options = {});

}  // namespace ck
