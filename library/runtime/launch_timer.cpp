#include "ck/instances/launch_timer.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <type_traits>

#include "ck/instances/detail/text.hpp"
#include "separator.hpp"
#include "stopwatch.hpp"

namespace ck {

#if CK_BACKEND_CPU

class LaunchTimer::Burst {
public:
    Burst(Launch launch, int launches, Timing) : launch_(std::move(launch)), launches_(launches) {}

    double measure() {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < launches_; ++i) launch_(next_index_++, nullptr);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / launches_;
    }

private:
    Launch launch_;
    int launches_;
    std::int64_t next_index_ = 0;
};

#else

namespace detail {

class ReplayedGraph {
public:
    using Launch = LaunchTimer::Launch;

    ReplayedGraph(const Launch& launch, int launches) : launches_(launches) {
        hipStream_t stream = nullptr;
        throw_on_failure(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), "creating a stream");
        stream_.reset(stream);
        hipGraphExec_t executable = nullptr;
        throw_on_failure(hipGraphInstantiateWithFlags(&executable, capture(launch).get(), 0), "preparing a graph");
        executable_.reset(executable);
    }

    double measure() {
        // The first replay is not timed. It keeps the device busy while the host submits the second.
        replay();
        stopwatch_.start(stream_.get());
        replay();
        return stopwatch_.stop(stream_.get()) / launches_;
    }

private:
    using Graph = RuntimeHandle<hipGraph_t, hipGraphDestroy>;

    Graph capture(const Launch& launch) {
        throw_on_failure(hipStreamBeginCapture(stream_.get(), hipStreamCaptureModeRelaxed), "starting a capture");
        hipGraph_t graph = nullptr;
        try {
            for (int i = 0; i < launches_; ++i) launch(i, stream_.get());
        } catch (...) {
            static_cast<void>(hipStreamEndCapture(stream_.get(), &graph));
            const Graph discarded(graph);
            throw;
        }
        throw_on_failure(hipStreamEndCapture(stream_.get(), &graph), "capturing launches");
        return Graph(graph);
    }

    void replay() { throw_on_failure(hipGraphLaunch(executable_.get(), stream_.get()), "replaying a graph"); }

    int launches_;
    RuntimeHandle<hipStream_t, hipStreamDestroy> stream_;
    RuntimeHandle<hipGraphExec_t, hipGraphExecDestroy> executable_;
    Stopwatch stopwatch_;
};

}  // namespace detail

namespace {

/// What the separator takes when it follows itself.
double separator_seconds() {
    thread_local std::pair<const Device*, double> known{};
    if (known.first == &current_device()) return known.second;
    constexpr int launches = 500;
    detail::ReplayedGraph graph([](std::int64_t, hipStream_t stream) { detail::launch_separator(stream); }, launches);
    std::array<double, 9> seconds{};
    for (double& one : seconds) one = graph.measure();
    std::ranges::sort(seconds);
    known = {&current_device(), seconds[seconds.size() / 2]};
    return known.second;
}

}  // namespace

class LaunchTimer::Burst {
public:
    Burst(const Launch& launch, int launches, Timing timing)
        : separator_seconds_(timing == Timing::separated ? separator_seconds() : 0),
          graph_(
              [&](std::int64_t index, hipStream_t stream) {
                  launch(index, stream);
                  if (timing == Timing::separated) detail::launch_separator(stream);
              },
              launches) {}

    double measure() {
        // Where several processes share a GPU, the separator may have been timed at a slower moment.
        const double both = graph_.measure();
        return std::max(both - separator_seconds_, both / 4);
    }

private:
    double separator_seconds_;
    detail::ReplayedGraph graph_;
};

#endif

LaunchTimer::LaunchTimer(Launch launch, int launches_per_burst, Timing timing) {
    if (launches_per_burst < 1) detail::reject("launches_per_burst is ", launches_per_burst, " but must be 1 or more");
    burst_ = std::make_unique<Burst>(std::move(launch), launches_per_burst, timing);
}

LaunchTimer::LaunchTimer(LaunchTimer&&) noexcept = default;
LaunchTimer& LaunchTimer::operator=(LaunchTimer&&) noexcept = default;
LaunchTimer::~LaunchTimer() = default;

double LaunchTimer::measure() { return burst_->measure(); }

}  // namespace ck
