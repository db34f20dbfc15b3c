// Hands the rows of a batch of images to OpenMP threads.
#pragma once

#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/cpu/instruction_sets.hpp"
#include "ck/kernel/window_walk.hpp"

namespace ck::detail::cpu {

struct IsaConfig {
    Isa isa;
};

/// A stretch of pixels along W.
struct PixelRun {
    std::int64_t image;
    int d, h;
    Range w;
};

/// Below this, waking threads takes longer than the work.
inline constexpr std::size_t least_threaded_bytes = 1 << 16;

inline bool is_worth_threads(const ProblemData& problem) {
    return problem.a.bytes + problem.out.bytes > least_threaded_bytes;
}

template <class Visit>
void for_each_pixel_run(bool is_threaded, std::int64_t images, Point pixels, Visit visit) {
    constexpr int run_length = 256;
    const std::int64_t per_row = ceil_div(pixels.w, run_length), runs = images * pixels.d * pixels.h * per_row;
#pragma omp parallel for schedule(guided) if (is_threaded)
    for (std::int64_t run = 0; run < runs; ++run) {
        const std::int64_t row = run / per_row;
        const auto first = static_cast<int>(run % per_row * run_length);
        visit(PixelRun{row / pixels.h / pixels.d,
                       static_cast<int>(row / pixels.h % pixels.d),
                       static_cast<int>(row % pixels.h),
                       {first, smaller(first + run_length, pixels.w)}});
    }
}

inline Support accept_all(const Request&) { return {}; }

/// `vectors` counts the loads of a vector of floats.
inline double estimate_seconds(const Request& request, double vectors) {
    const Device& device = request.device;
    const double bytes = double(request.problem.a.bytes + request.problem.out.bytes + request.problem.indices.bytes);
    return bytes / device.memory_bytes_per_second + 2 * vectors / (device.clock_hz * device.compute_units);
}

}  // namespace ck::detail::cpu
