#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "ck/config.hpp"
#include "ck/hip_runtime.hpp"

namespace ck {

/// Times a burst of launches. On a GPU the burst is replayed from a graph, so the host's speed plays no part.
class CK_API LaunchTimer {
public:
    /// Enqueues launch number `index` on `stream`. The index lets a caller rotate through buffers.
    using Launch = std::function<void(std::int64_t index, hipStream_t stream)>;

    LaunchTimer(Launch launch, int launches_per_burst);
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
