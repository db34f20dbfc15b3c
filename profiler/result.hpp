#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ck/instances/instance.hpp"

namespace ck::profiler {

enum class Status : std::uint8_t { ok, unsupported, failed, invalid };

struct InstanceResult {
    Instance instance;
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

    bool resumed = false;  // `best` comes from the tuning file, and nothing ran

    /// Peer time over our time.
    std::optional<double> speed_up() const {
        if (!best || !best->seconds || !peer || !peer->seconds) return std::nullopt;
        return *peer->seconds / *best->seconds;
    }
};

}  // namespace ck::profiler
