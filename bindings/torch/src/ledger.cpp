#include "ledger.hpp"

#include <map>
#include <mutex>

namespace ck::pytorch {
namespace {

struct Ledger {
    std::mutex mutex;
    std::map<Outcome, Counter> counters;
};

Ledger& ledger() {
    static auto* const of_process = new Ledger;
    return *of_process;
}

}  // namespace

Counter& counter_of(const Outcome& outcome) {
    constexpr std::size_t max_outcomes = 1 << 16;
    auto& [mutex, counters] = ledger();
    const std::lock_guard lock(mutex);
    if (counters.size() < max_outcomes || counters.contains(outcome)) return counters[outcome];
    const char* const unlisted = "too many kinds of call to list";
    return counters[outcome.instance.empty() ? Outcome{.op = outcome.op, .reason = unlisted}
                                             : Outcome{outcome.op, unlisted}];
}

std::vector<std::pair<Outcome, std::int64_t>> counted_outcomes() {
    auto& [mutex, counters] = ledger();
    const std::lock_guard lock(mutex);
    std::vector<std::pair<Outcome, std::int64_t>> counted;
    for (const auto& [outcome, counter] : counters) {
        if (const std::int64_t count = counter; count > 0) counted.emplace_back(outcome, count);
    }
    return counted;
}

}  // namespace ck::pytorch
