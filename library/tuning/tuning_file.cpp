#include "ck/instances/tuning_file.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <sstream>

#include "ck/instances/registry.hpp"
#include "core/operator_info.hpp"
#include "core/warn.hpp"
#include "tuning/shared_file.hpp"
#include "tuning/tuning_entry.hpp"

namespace ck {

using detail::TuningChoice;
using detail::TuningKey;

class TuningFile::Contents {
public:
    explicit Contents(std::string path) {
        if (path.empty()) return;
        std::istringstream lines(file_.emplace(std::move(path)).read());
        std::vector<std::pair<int, std::string>> skipped;
        bool has_entries = false;
        int number = 1;
        for (std::string line; std::getline(lines, line); ++number) {
            if (line.find_first_not_of(" \t\r\xef\xbb\xbf") == std::string::npos) continue;
            has_entries = has_entries || detail::resembles_entry(line);
            try {
                auto [key, choice] = detail::parse_entry(line);
                choice.line = number;
                remember(key, choice);
            } catch (const Error& error) {
                skipped.emplace_back(number, error.what());
            }
        }
        is_another_kind_ = !has_entries && !skipped.empty();
        if (is_another_kind_) {
            detail::warn(detail::text(name(), " is skipped: it is not a tuning file"));
        } else {
            for (const auto& [line, reason] : skipped) skip(line, reason.c_str());
        }
    }

    /// The fastest usable choice for which `is_wanted(choice, plan)` holds.
    template <class IsWanted>
    std::optional<TimedPlan> find(const Problem& problem, IsWanted is_wanted) const {
        if (choices.empty()) return std::nullopt;
        const TuningKey key = TuningKey::of(problem);
        if (!devices_.contains(key.device) && !device_reported_.exchange(true)) {
            detail::warn(detail::text(name(), " has no entry for ", key.device, ", only for others such as ",
                                      *devices_.begin()));
        }
        std::optional<TimedPlan> found = find_under(key, problem, is_wanted);
        if (const auto twin = detail::info_of(problem.signature().op).twin; !found && twin != nullptr)
            found = find_under(TuningKey::of(twin(problem)), problem, is_wanted);
        return found;
    }

    void remember(const TuningKey& key, const TuningChoice& choice) {
        devices_.insert(key.device);
        choices[key].insert_or_assign(choice.scope, choice);
    }

    void append(const std::string& lines) const {
        if (is_another_kind_) detail::reject("cannot write ", name(), ": it holds something other than tuning entries");
        if (file_) file_->append(lines);
    }

    std::map<TuningKey, std::map<std::string, TuningChoice>> choices;  // by key, then by scope

private:
    std::string name() const { return file_ ? file_->name() : "the tuning file"; }

    void skip(int line, const char* reason) const {
        detail::warn(detail::text(name(), ":", line, " is skipped: ", reason));
    }

    template <class IsWanted>
    std::optional<TimedPlan> find_under(const TuningKey& key, const Problem& problem, IsWanted is_wanted) const {
        const auto found = choices.find(key);
        if (found == choices.end()) return std::nullopt;
        const TuningChoice* best = nullptr;
        std::optional<TimedPlan> fastest;
        for (const auto& [scope, choice] : found->second) {
            const std::optional<Plan> plan = plan_of(choice, problem);
            if (!plan || !is_wanted(choice, *plan) || (best != nullptr && !choice.beats(*best))) continue;
            best = &choice;
            fastest = {*plan, choice.seconds};
        }
        return fastest;
    }

    std::optional<Plan> plan_of(const TuningChoice& choice, const Problem& problem) const {
        try {
            const std::optional<Instance> instance = find_instance(choice.instance);
            if (!instance) detail::reject("this build has no instance ", choice.instance);
            return Plan(*instance, problem, choice.knobs);
        } catch (const Error& error) {
            skip(choice.line, error.what());
            return std::nullopt;
        }
    }

    std::optional<detail::SharedFile> file_;
    bool is_another_kind_ = false;
    std::set<std::string> devices_;
    mutable std::atomic<bool> device_reported_ = false;
};

TuningFile::TuningFile(std::string path) : contents_(std::make_unique<Contents>(std::move(path))) {}
TuningFile::TuningFile(TuningFile&&) noexcept = default;
TuningFile& TuningFile::operator=(TuningFile&&) noexcept = default;
TuningFile::~TuningFile() = default;

std::optional<TimedPlan> TuningFile::find(const Problem& problem, std::size_t max_workspace_bytes) const {
    return contents_->find(
        problem, [&](const TuningChoice&, const Plan& plan) { return plan.workspace_bytes() <= max_workspace_bytes; });
}

std::optional<TimedPlan> TuningFile::find_in_scope(const Problem& problem, const std::string& scope) const {
    return contents_->find(problem, [&](const TuningChoice& choice, const Plan&) { return choice.scope == scope; });
}

std::optional<Timing> TuningFile::timing_in_scope(const Problem& problem, const std::string& scope) const {
    std::optional<Timing> timing;
    contents_->find(problem, [&](const TuningChoice& choice, const Plan&) {
        if (choice.scope == scope) timing = choice.timing;
        return choice.scope == scope;
    });
    return timing;
}

void TuningFile::store(const TimedPlan& winner, const std::string& scope, Timing timing) {
    const TuningKey key = TuningKey::of(winner.plan.problem());
    const TuningChoice choice{scope, std::string(winner.plan.instance().id()), winner.plan.knobs(), winner.seconds,
                              timing};
    contents_->remember(key, choice);
    contents_->append(detail::format_entry(key, choice));
}

std::size_t TuningFile::merge(const TuningFile& other) {
    std::string lines;
    for (const auto& [key, scopes] : other.contents_->choices) {
        for (const auto& [scope, choice] : scopes) {
            const auto& own = contents_->choices[key];
            if (own.contains(scope) && !choice.beats(own.at(scope))) continue;
            contents_->remember(key, choice);
            lines += detail::format_entry(key, choice);
        }
    }
    contents_->append(lines);
    return std::ranges::count(lines, '\n');
}

std::size_t TuningFile::size() const {
    std::size_t count = 0;
    for (const auto& [key, scopes] : contents_->choices) count += scopes.size();
    return count;
}

}  // namespace ck
