#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ck/instances/instance.hpp"
#include "ck/instances/launch_timer.hpp"

namespace ck::profiler {

enum class Status : std::uint8_t { ok, unsupported, failed, invalid };

struct InstanceResult {
    std::string id;
    std::string refusal{};  // empty if it accepts the problem
    std::string fault{};    // what verification found wrong
    bool checked = false;
    std::optional<double> seconds{};  // in the search, with the best of its knobs
    std::optional<Knobs> knobs{};
    std::optional<double> estimated_seconds{};  // by the cost model, with those knobs
};

/// A contender in the final round.
struct Finalist {
    std::string name;
    std::optional<double> seconds{};
    std::optional<Knobs> knobs{};  // of one of our plans
};

inline std::optional<double> seconds_of(const std::optional<Finalist>& finalist) {
    return finalist ? finalist->seconds : std::nullopt;
}

inline std::optional<double> time_ratio(const std::optional<Finalist>& one, const std::optional<Finalist>& other) {
    const std::optional<double> above = seconds_of(one), below = seconds_of(other);
    return above && below ? std::optional(*above / *below) : std::nullopt;
}

inline bool splits_k(const Knobs& knobs) {
    return knobs.split_k.value_or(1) > 1 || knobs.stream_k_blocks.value_or(0) != 0;
}

struct Result {
    std::string problem;
    Status status = Status::ok;
    std::string error{};  // why the status is not ok
    double flop = 0;
    double bytes = 0;
    std::vector<InstanceResult> instances{};
    std::optional<Finalist> best{};
    std::optional<Finalist> default_pick{};
    std::optional<Finalist> peer{};
    std::string caveat{};     // of the best plan
    std::string peer_note{};  // why a peer that was asked for is missing

    Timing timing = default_timing;
    std::int64_t count = 1;  // the lines of the workload that have this problem
    bool resumed = false;    // nothing ran: its times are copied from an earlier run

    /// Peer time over our time.
    std::optional<double> speed_up() const { return time_ratio(peer, best); }
    /// The same for a caller who does not tune.
    std::optional<double> default_speed_up() const { return time_ratio(peer, default_pick); }
    std::optional<double> default_share() const { return time_ratio(best, default_pick); }

    /// The instances that were timed, the fastest first.
    std::vector<const InstanceResult*> ranking() const {
        std::vector<const InstanceResult*> ranked;
        for (const InstanceResult& entry : instances) {
            if (entry.seconds) ranked.push_back(&entry);
        }
        std::ranges::stable_sort(ranked, {}, &InstanceResult::seconds);
        return ranked;
    }
};

}  // namespace ck::profiler
