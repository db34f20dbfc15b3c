#pragma once

#include <functional>
#include <thread>

namespace ck::profiler {

/// While it lives, Ctrl-C or SIGTERM runs `save` on a thread of its own and then ends the process. So neither waits for
/// a reference or a kernel, which can take minutes. A second signal ends the process at once.
class StopSignals {
public:
    explicit StopSignals(std::function<void()> save);
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

private:
    std::thread listener_;
};

}  // namespace ck::profiler
