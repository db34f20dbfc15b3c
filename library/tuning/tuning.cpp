#include "ck/instances/tuning.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "ck/instances/tuning_file.hpp"
#include "core/operator_info.hpp"
#include "core/process_locks.hpp"
#include "core/registry_size.hpp"
#include "core/warn.hpp"
#include "runtime/borrowed_workspace.hpp"
#include "tuning/split_pick.hpp"

namespace ck {
namespace {

/// A server that meets ever new shapes must not grow without bound. Each group takes as much memory as a problem.
constexpr std::size_t max_remembered_problems = 1 << 14;
/// About so many lie within the problem of a composite operator.
constexpr std::size_t problems_of_a_composite = 32;

struct PickKey final : detail::KeyFields {
    Signature signature;
    std::vector<std::int64_t> numbers;

    explicit PickKey(const Signature& own) : signature(own) {}

    void add(const char*, std::initializer_list<std::int64_t> values) override {
        numbers.insert(numbers.end(), values);
    }

    bool operator==(const PickKey& other) const { return numbers == other.numbers && signature == other.signature; }
};

struct PickKeyHash {
    std::size_t operator()(const PickKey& key) const {
        return std::hash<std::string_view>{}(
            {reinterpret_cast<const char*>(key.numbers.data()), key.numbers.size() * sizeof(std::int64_t)});
    }
};

PickKey pick_key(const Problem& problem, std::size_t max_workspace_bytes) {
    constexpr std::size_t usual_numbers = 64;
    const Device& device = current_device();
    PickKey key(problem.signature());
    key.numbers.reserve(usual_numbers);
    // An instance that is registered later may be the better pick.
    key.numbers.assign({device.ordinal, device.compute_units, static_cast<std::int64_t>(max_workspace_bytes),
                        detail::registry_size()});
    detail::info_of(key.signature.op).list_key_fields(problem.data(), key);
    return key;
}

struct Choices {
    std::optional<TuningFile> named_file;
    std::unordered_map<PickKey, Plan, PickKeyHash> picks;
    std::size_t remembered_problems = 0;

    // All these need the exclusive lock.
    void forget_picks() {
        picks.clear();
        remembered_problems = 0;
    }

    const Plan& remember(PickKey key, Plan plan) {
        const std::size_t problems = detail::composite_of(key.signature) != nullptr
                                         ? problems_of_a_composite
                                         : 1 + plan.problem().data().groups.size();
        if (remembered_problems + problems > max_remembered_problems) forget_picks();
        remembered_problems += problems;
        return picks.emplace(std::move(key), std::move(plan)).first->second;
    }

    Plan choose(const Problem& problem, std::size_t max_workspace_bytes) {
        const std::optional<TimedPlan> stored = file().find(problem, max_workspace_bytes);
        return stored ? stored->plan : pick_default(problem, max_workspace_bytes);
    }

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
    static auto* const of_process = new Choices;
    return *of_process;
}

std::shared_mutex& choices_lock() { return detail::process_locks().choices; }

/// The plan of that key. If there is none yet, choose(the choices) makes it while they are locked.
template <class Choose>
Plan remembered(PickKey key, Choose choose) {
    Choices& known = choices();
    {
        const std::shared_lock lock(choices_lock());
        if (const auto found = known.picks.find(key); found != known.picks.end()) return found->second;
    }
    const std::unique_lock lock(choices_lock());
    return known.remember(std::move(key), choose(known));
}

/// The best instance for one split of K may be a poor one for another, so all are ranked again.
Plan best_with(const Plan& free_choice, const Knobs& split) {
    const Problem& problem = free_choice.problem();
    Knobs own = split;
    own.tile_band = free_choice.knobs().tile_band;
    if (Plan(free_choice.instance(), problem, own).knobs() == free_choice.knobs()) return free_choice;
    std::vector<Plan> plans = supported_plans(problem);
    for (Plan& plan : plans) plan = Plan(plan.instance(), problem, split);
    return std::ranges::min(plans, {}, &Plan::estimated_seconds);
}

}  // namespace

void use_tuning_file(const std::string& path) {
    TuningFile file(path);
    const std::unique_lock lock(choices_lock());
    choices().named_file = std::move(file);
    choices().forget_picks();
}

Plan pick(const Problem& problem, std::size_t max_workspace_bytes) {
    return remembered(pick_key(problem, max_workspace_bytes),
                      [&](Choices& known) { return known.choose(problem, max_workspace_bytes); });
}

Plan detail::pick_with_split(const Problem& problem, const Knobs& split) {
    if (!split.split_k && !split.stream_k_blocks) return pick(problem);
    validate(split);
    // A key of `pick` starts with a device's ordinal, which is never negative.
    PickKey key = pick_key(problem, any_workspace);
    key.numbers.insert(key.numbers.begin(), {-1, split.split_k.value_or(0), split.stream_k_blocks.value_or(0)});
    return remembered(std::move(key),
                      [&](Choices& known) { return best_with(known.choose(problem, any_workspace), split); });
}

void run(const Problem& problem, const Arguments& arguments, hipStream_t stream) {
    const Plan best = pick(problem);
    const Workspace& given = arguments.workspace;
    if (best.workspace_bytes() <= (given.data == nullptr ? 0 : given.bytes)) return best.launch(arguments, stream);
    if (given.data != nullptr) return pick(problem, given.bytes).launch(arguments, stream);
    const detail::BorrowedWorkspace borrowed(best.workspace_bytes(), stream);
    Arguments complete = arguments;
    complete.workspace = borrowed.get();
    best.launch(complete, stream);
}

TimedPlan tune(const Problem& problem, const Arguments& arguments, const SearchOptions& options) {
    Choices& known = choices();
    const std::size_t limit = options.max_workspace_bytes;
    const std::string scope = limit == any_workspace ? "" : detail::text("workspace<=", limit);
    {
        const std::unique_lock lock(choices_lock());
        const std::optional<TimedPlan> stored = known.file().find_in_scope(problem, scope);
        if (stored && stored->plan.workspace_bytes() <= limit) return *stored;
    }
    TimedPlan winner = find_fastest(problem, arguments, options);
    if (problem.empty()) return winner;
    const std::unique_lock lock(choices_lock());
    known.forget_picks();
    try {
        known.file().store(winner, scope);
    } catch (const Error& error) {
        detail::warn(detail::text("a winner is kept only in memory: ", error.what()));
    }
    return winner;
}

}  // namespace ck
