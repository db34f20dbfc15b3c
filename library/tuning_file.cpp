#include "ck/instances/tuning_file.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <sstream>

#include "ck/instances/registry.hpp"
#include "locked_file.hpp"
#include "tuning_entry.hpp"
#include "warn.hpp"

namespace ck {

using detail::TuningChoice;
using detail::TuningKey;

class TuningFile::Contents {
public:
    explicit Contents(std::string path) : path_(std::move(path)) {
        std::istringstream lines(path_.empty() ? "" : detail::read_under_lock(path_));
        int number = 1;
        for (std::string line; std::getline(lines, line); ++number) {
            if (line.find_first_not_of(" \t\r\xef\xbb\xbf") == std::string::npos) continue;
            try {
                auto [key, choice] = detail::parse_entry(line);
                choice.line = number;
                remember(key, choice);
            } catch (const Error& error) {
                skip(number, error.what());
            }
        }
    }

    /// The fastest usable choice for which `is_wanted(choice, plan)` holds.
    template <class IsWanted>
    std::optional<TimedPlan> find(const Problem& problem, IsWanted is_wanted) const {
        if (choices.empty()) return std::nullopt;
        const TuningKey key = TuningKey::of(problem);
        if (!devices_.contains(key.device) && !device_reported_.exchange(true)) {
            detail::warn(
                detail::text(path_, " has no entry for ", key.device, ", only for others such as ", *devices_.begin()));
        }
        const auto found = choices.find(key);
        if (found == choices.end()) return std::nullopt;
        std::optional<TimedPlan> fastest;
        for (const auto& [scope, choice] : found->second) {
            const std::optional<Plan> plan = plan_of(choice, problem);
            if (plan && is_wanted(choice, *plan) && (!fastest || choice.seconds < fastest->seconds)) {
                fastest = {*plan, choice.seconds};
            }
        }
        return fastest;
    }

    void remember(const TuningKey& key, const TuningChoice& choice) {
        devices_.insert(key.device);
        choices[key].insert_or_assign(choice.scope, choice);
    }

    void append(const std::string& lines) const {
        if (!path_.empty()) detail::append_under_lock(path_, lines);
    }

    std::map<TuningKey, std::map<std::string, TuningChoice>> choices;  // by key, then by scope

private:
    void skip(int line, const char* reason) const {
        detail::warn(detail::text(path_, ":", line, " is skipped: ", reason));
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

    std::string path_;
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

void TuningFile::store(const TimedPlan& winner, const std::string& scope) {
    const TuningKey key = TuningKey::of(winner.plan.problem());
    const TuningChoice choice{scope, std::string(winner.plan.instance().id()), winner.plan.knobs(), winner.seconds};
    contents_->remember(key, choice);
    contents_->append(detail::format_entry(key, choice));
}

std::size_t TuningFile::merge(const TuningFile& other) {
    std::string lines;
    for (const auto& [key, scopes] : other.contents_->choices) {
        for (const auto& [scope, choice] : scopes) {
            const auto& own = contents_->choices[key];
            // Times pass through text, which may change their last bit.
            if (own.contains(scope) && own.at(scope).seconds <= choice.seconds * (1 + 1e-9)) continue;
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
