#pragma once

#include <memory>
#include <type_traits>

#include "ck/instances/device.hpp"

namespace ck::detail {

template <auto Destroy>
struct RuntimeDeleter {
    template <class Handle>
    void operator()(Handle handle) const {
        static_cast<void>(Destroy(handle));
    }
};

/// Owns a stream, an event or a graph.
template <class Handle, auto Destroy>
using RuntimeHandle = std::unique_ptr<std::remove_pointer_t<Handle>, RuntimeDeleter<Destroy>>;

/// Measures the work enqueued on a stream between two calls.
class Stopwatch {
public:
    void start(hipStream_t stream) { throw_on_failure(hipEventRecord(start_.get(), stream), "starting a timer"); }

    /// Waits for the work and returns its seconds.
    double stop(hipStream_t stream) {
        throw_on_failure(hipEventRecord(stop_.get(), stream), "stopping a timer");
        throw_on_failure(hipEventSynchronize(stop_.get()), "running the timed launches");
        float milliseconds = 0;
        throw_on_failure(hipEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading a timer");
        return milliseconds * 1e-3;
    }

private:
    using Event = RuntimeHandle<hipEvent_t, hipEventDestroy>;

    static Event make_event() {
        hipEvent_t event = nullptr;
        throw_on_failure(hipEventCreate(&event), "creating an event");
        return Event(event);
    }

    Event start_ = make_event();
    Event stop_ = make_event();
};

}  // namespace ck::detail
