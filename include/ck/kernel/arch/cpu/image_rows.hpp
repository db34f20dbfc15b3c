// Hands the rows of a batch of images to OpenMP threads.
#pragma once

#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/arch/cpu/instruction_sets.hpp"
#include "ck/kernel/core/window_walk.hpp"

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

template <class Visit>
void for_each_pixel_run(bool is_threaded, std::int64_t images, Spatial pixels, Visit visit, int run_length = 256) {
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

}  // namespace ck::detail::cpu
