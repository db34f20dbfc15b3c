// A program that uses the library at awkward moments. It prints a line for each product, and the test reads them.
#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <thread>

#include "../../examples/device_vector.hpp"

namespace {

constexpr ck::Operand rows{ck::DataType::f32, ck::Layout::row};

/// Each call has another K, so that it is picked anew.
void multiply(const char* moment) noexcept {
    constexpr std::int64_t side = 256;
    static std::int64_t depth = 2048;
    depth += 8;
    try {
        const ck::DeviceBuffer ones = upload(std::vector<float>(side * depth, 1)), out(side * side * sizeof(float));
        ck::run(ck::make_problem(ck::gemm_signature(rows, rows, rows), {side, side, depth}),
                {.a = ones.data(), .b = ones.data(), .out = out.data()});
        const bool is_right = std::ranges::count(download<float>(out), static_cast<float>(depth)) == side * side;
        std::printf("%s: %s\n", moment, is_right ? "right" : "wrong");
    } catch (const std::exception& error) {
        std::printf("%s: %s\n", moment, error.what());
    }
    std::fflush(stdout);
}

void multiply_in_a_child() {
    omp_set_num_threads(4);
    multiply("before");
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        multiply("child");
        std::_Exit(0);
    }
    waitpid(child, nullptr, 0);
    multiply("after");
}

void multiply_while_ending() {
    // A GPU's runtime ends in an exit handler of its own, after which nothing can work. Ours run before that.
    ck::throw_on_failure(hipFree(nullptr), "starting the runtime");
    static const struct Global {
        ~Global() { multiply("static destructor"); }
    } global;
    std::atexit([] { multiply("exit handler"); });
    std::jthread([] {
        pthread_key_t key{};
        pthread_key_create(&key, [](void*) { multiply("key destructor"); });
        pthread_setspecific(key, &global);
        multiply("thread");
    }).join();
    multiply("main");
}

void change_the_threads() {
    for (const int threads : {1, 3}) {
        omp_set_num_threads(threads);
        multiply("product");
        const std::filesystem::directory_iterator started("/proc/self/task");
        std::printf("%d planned, %td started\n", ck::current_device().compute_units, std::distance(started, {}));
    }
}

long peak_megabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

/// Prints by how many megabytes the process grew after the first step.
void pick_for_changing_groups(int steps) {
    std::mt19937 random(47);
    std::vector<ck::GemmShape> groups(256, {.n = 64, .k = 64});
    long at_first = 0;
    for (int step = 0; step < steps; ++step) {
        for (ck::GemmShape& group : groups) group.m = static_cast<std::int64_t>(random() % 64);
        ck::pick(ck::make_grouped_problem(ck::gemm_signature(rows, rows, rows), groups));
        if (step == 0) at_first = peak_megabytes();
    }
    std::printf("%ld\n", peak_megabytes() - at_first);
}

}  // namespace

int main(int count, char** words) try {
    const std::string_view scene = count > 1 ? words[1] : "";
    if (scene == "fork") multiply_in_a_child();
    if (scene == "exit") multiply_while_ending();
    if (scene == "threads") change_the_threads();
    if (scene == "groups" && count > 2) pick_for_changing_groups(std::stoi(words[2]));
    if (scene.empty()) multiply("main");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
