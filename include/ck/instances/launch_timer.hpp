#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "ck/config.hpp"
#include "ck/hip_runtime.hpp"

namespace ck {

enum class Timing : std::uint8_t {
    /// A small, ordinary kernel runs between two launches, as in a real program. Its own time is taken off.
    separated,
    /// Each launch follows the one before, and may set itself up while that ends.
    back_to_back,
};

/// On a CPU launches never overlap, so there is nothing to separate.
inline constexpr Timing default_timing = CK_BACKEND_CPU ? Timing::back_to_back : Timing::separated;

constexpr std::string_view to_string(Timing timing) {
    return timing == Timing::separated ? "separated" : "back_to_back";
}

/// The inverse. A record that names no method was taken back to back.
constexpr Timing timing_named(std::string_view name) {
    return name == to_string(Timing::separated) ? Timing::separated : Timing::back_to_back;
}

/// Times a burst of launches. On a GPU the burst is replayed from a graph, so the host's speed plays no part.
class CK_API LaunchTimer {
public:
    /// Enqueues launch number `index` on `stream`. The index lets a caller rotate through buffers.
    using Launch = std::function<void(std::int64_t index, hipStream_t stream)>;

    LaunchTimer(Launch launch, int launches_per_burst, Timing timing = default_timing);
    LaunchTimer(LaunchTimer&&) noexcept;
    LaunchTimer& operator=(LaunchTimer&&) noexcept;
    ~LaunchTimer();

    /// Runs one burst, waits for it, and returns the mean seconds of a launch.
    double measure();

private:
    class Burst;
    std::unique_ptr<Burst> burst_;
};

}  // namespace ck
