#include "ck/instances/tuning.hpp"

#include <cstdlib>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "ck/instances/tuning_file.hpp"
#include "problem_fields.hpp"
#include "registry_size.hpp"
#include "runtime/stream_ordered_memory.hpp"
#include "warn.hpp"

namespace ck {
namespace {

/// A server that meets ever new shapes must not grow without bound.
constexpr std::size_t max_remembered_picks = 1 << 14;

struct PickKey {
    Signature signature;
    std::vector<std::int64_t> numbers;

    friend bool operator==(const PickKey&, const PickKey&) = default;
};

struct PickKeyHash {
    std::size_t operator()(const PickKey& key) const {
        return std::hash<std::string_view>{}(
            {reinterpret_cast<const char*>(key.numbers.data()), key.numbers.size() * sizeof(std::int64_t)});
    }
};

/// Valid until this thread's next call. Reusing it spares an allocation.
const PickKey& pick_key(const Problem& problem, std::size_t max_workspace_bytes) {
    thread_local PickKey reused;
    PickKey& key = reused;
    key.signature = problem.signature();
    // An instance that is registered later may be the better pick.
    key.numbers = {current_device().ordinal, static_cast<std::int64_t>(max_workspace_bytes), detail::registry_size()};
    const auto add = [&](const char*, detail::FieldValues values) { key.numbers.insert(key.numbers.end(), values); };
    detail::visit_fields(problem.data(), add);
    return key;
}

struct Choices {
    std::shared_mutex mutex;
    std::optional<TuningFile> named_file;
    std::unordered_map<PickKey, Plan, PickKeyHash> picks;

    /// Needs the exclusive lock.
    TuningFile& file() {
        if (named_file) return *named_file;
        const char* path = std::getenv("CK_TUNING_DB");
        try {
            return named_file.emplace(path == nullptr ? "" : path);
        } catch (const Error& error) {
            detail::warn(detail::text("CK_TUNING_DB is ignored: ", error.what()));
            return named_file.emplace();
        }
    }
};

Choices& choices() {
    static Choices of_process;
    return of_process;
}

}  // namespace

void use_tuning_file(const std::string& path) {
    TuningFile file(path);
    const std::unique_lock lock(choices().mutex);
    choices().named_file = std::move(file);
    choices().picks.clear();
}

Plan pick(const Problem& problem, std::size_t max_workspace_bytes) {
    Choices& known = choices();
    const PickKey& key = pick_key(problem, max_workspace_bytes);
    {
        const std::shared_lock lock(known.mutex);
        if (const auto found = known.picks.find(key); found != known.picks.end()) return found->second;
    }
    const std::unique_lock lock(known.mutex);
    if (known.picks.size() == max_remembered_picks) known.picks.clear();
    const std::optional<TimedPlan> stored = known.file().find(problem, max_workspace_bytes);
    return known.picks.emplace(key, stored ? stored->plan : pick_default(problem, max_workspace_bytes)).first->second;
}

void run(const Problem& problem, const Arguments& arguments, hipStream_t stream) {
    const Plan best = pick(problem);
    const Workspace& given = arguments.workspace;
    if (best.workspace_bytes() <= (given.data == nullptr ? 0 : given.bytes)) return best.launch(arguments, stream);
    if (given.data != nullptr) return pick(problem, given.bytes).launch(arguments, stream);
    const detail::StreamOrderedMemory borrowed(best.workspace_bytes(), stream);
    Arguments complete = arguments;
    complete.workspace = {borrowed.data(), best.workspace_bytes()};
    best.launch(complete, stream);
}

TimedPlan tune(const Problem& problem, const Arguments& arguments, const SearchOptions& options) {
    Choices& known = choices();
    const std::size_t limit = options.max_workspace_bytes;
    const std::string scope = limit == any_workspace ? "" : detail::text("workspace<=", limit);
    {
        const std::unique_lock lock(known.mutex);
        const std::optional<TimedPlan> stored = known.file().find_in_scope(problem, scope);
        if (stored && stored->plan.workspace_bytes() <= limit) return *stored;
    }
    TimedPlan winner = find_fastest(problem, arguments, options);
    if (problem.empty()) return winner;
    const std::unique_lock lock(known.mutex);
    known.picks.clear();
    try {
        known.file().store(winner, scope);
    } catch (const Error& error) {
        detail::warn(detail::text("a winner is kept only in memory: ", error.what()));
    }
    return winner;
}

}  // namespace ck
