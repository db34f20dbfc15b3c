// Prints what picking and launching cost the host. It is a benchmark, and no test runs it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "ck/instances.hpp"

namespace {

using ck::DataType;

template <class Action>
double microseconds(Action action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// In bursts too short to fill the device's queue, so that the host never waits.
double time_each(const std::function<void()>& call) {
    constexpr int calls = 100;
    std::vector<double> bursts(51);
    for (double& burst : bursts) {
        burst = microseconds([&] {
                    for (int i = 0; i < calls; ++i) call();
                }) /
                calls;
        ck::throw_on_failure(hipDeviceSynchronize(), "waiting");
    }
    return median(bursts);
}

#if !CK_BACKEND_CPU
__global__ void do_nothing() {}
#endif

void measure(const char* name, const std::function<ck::Problem(std::int64_t)>& problem_of_size) {
    std::vector<double> first_picks;
    for (std::int64_t size = 1; size <= 201; ++size) {
        const ck::Problem problem = problem_of_size(size);
        first_picks.push_back(microseconds([&] { ck::pick(problem); }));
    }
    const ck::Problem problem = problem_of_size(1);
    const ck::Plan plan = ck::pick(problem);
    // A split of K launches a second kernel.
    const ck::Plan whole(plan.instance(), problem, {.split_k = 1}), split(plan.instance(), problem, {.split_k = 2});
    const ck::DeviceBuffer in(1 << 24), out(1 << 24), workspace(1 << 24);
    ck::throw_on_failure(hipMemset(in.data(), 0, in.size()), "clearing");
    const ck::Arguments arguments{
        .a = in.data(), .b = in.data(), .out = out.data(), .workspace = {workspace.data(), workspace.size()}};
    std::printf("%-10s %14.1f %12.1f %14.3f %9.2f %14.2f %9.2f\n", name, first_picks[0], median(first_picks),
                time_each([&] { ck::pick(problem); }), time_each([&] { whole.launch(arguments); }),
                time_each([&] { split.launch(arguments); }), time_each([&] { ck::run(problem, arguments); }));
}

/// Waiting after each call, which is when a pool that does not keep its memory would give it back.
void measure_borrowing(const ck::Problem& problem) {
    const ck::DeviceBuffer in(1 << 25), out(1 << 20), workspace(ck::pick(problem).workspace_bytes());
    ck::throw_on_failure(hipMemset(in.data(), 0, in.size()), "clearing");
    const auto time_with = [&](ck::Workspace given) {
        return microseconds([&] {
            ck::run(problem, {.a = in.data(), .b = in.data(), .out = out.data(), .workspace = given});
            ck::throw_on_failure(hipDeviceSynchronize(), "waiting");
        });
    };
    std::vector<double> given, borrowed;
    for (int round = 0; round < (CK_BACKEND_CPU ? 21 : 1001); ++round) {
        given.push_back(time_with({workspace.data(), workspace.size()}));
        borrowed.push_back(time_with({}));
    }
    std::printf("run and wait, with a workspace of %zu bytes: %.1f us if given, %.1f us if borrowed\n",
                workspace.size(), median(given), median(borrowed));
}

}  // namespace

int main() try {
    constexpr DataType f16 = DataType::f16;
    const ck::Operand rows{f16, ck::Layout::row}, columns{f16, ck::Layout::col};
    const ck::Window window{{3, 3}, {}, {}, {1, 1}};
    const ck::Signature forward = ck::conv_signature(ck::Operator::conv_fwd, f16, f16, f16);
    std::printf("filling the registry: %.0f us\n", microseconds(ck::all_instances));
    std::printf("opening the device: %.0f us\n", microseconds(ck::current_device));
    std::printf("%-10s %14s %12s %14s %9s %14s %9s\n", "(us)", "very first", "first pick", "repeated pick", "launch",
                "with split_k=2", "run");
    measure("gemm", [&](std::int64_t size) {
        return ck::make_problem(ck::gemm_signature(rows, columns, rows), {16 * size, 64 * size, 128 * size});
    });
    measure("conv",
            [&](std::int64_t size) { return ck::make_conv_problem(forward, {1, size, 64, 64, {14, 14}, window}); });
    measure("depthwise",
            [&](std::int64_t size) { return ck::make_conv_problem(forward, {64, size, 1, 1, {56, 56}, window}); });
    measure("pool", [&](std::int64_t size) {
        return ck::make_pool_problem(ck::pool_signature(f16, ck::PoolMode::max), {size, 64, {14, 14}, window});
    });
    measure("permute", [&](std::int64_t size) {
        return ck::make_permute_problem(ck::permute_signature(f16), {{size, 64, 14, 14}, {0, 2, 3, 1}});
    });
    measure_borrowing(ck::make_problem(ck::gemm_signature(rows, columns, rows), {256, 256, 65536}));
#if CK_BACKEND_CPU
    std::puts("On a CPU a launch includes the work itself.");
#else
    std::printf("launching an empty kernel: %.2f us\n", time_each([] { do_nothing<<<1, 1>>>(); }));
#endif
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
