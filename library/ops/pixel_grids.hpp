// The rules and the cost model of the GPU kernels that give each thread some channels of a pixel.
#pragma once

#include <climits>
#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/core/pixel_grid.hpp"

namespace ck::detail::direct {

inline Support require_countable(const GridShape& shape) {
    if (shape.items() * shape.threads_per_item <= INT_MAX - (1 << 20)) return {};
    return refuse("one image would need 2^31 threads or more; use another instance, or split the image");
}

/// Calls launch(grid) for as few parts of the batch as keep a thread's number within an int.
template <class Launch>
void for_each_grid(const GridShape& shape, std::int64_t images, Launch launch) {
    const auto at_once =
        larger<std::int64_t>(static_cast<std::int64_t>(0x1p30 / shape.items() / shape.threads_per_item), 1);
    for (std::int64_t first = 0; first < images; first += at_once) {
        launch(PixelGrid(shape, first, static_cast<int>(smaller(at_once, images - first))));
    }
}

/// Vectors run along C.
inline Support require_channel_vectors(const TensorExtent& tensor, const ImageStrides& strides, int channels, int width,
                                       int element_bytes) {
    if (width == 1) return {};
    constexpr const char* way_out = "; use an instance with narrower vectors";
    if (channels % width != 0) return refuse("C is ", channels, " but must be a multiple of ", width, way_out);
    if (strides.c != 1) return refuse("the stride of C in ", tensor.name, " is ", strides.c, " but must be 1", way_out);
    if ((strides.group | strides.n | strides.spatial[0] | strides.spatial[1] | strides.spatial[2]) % width != 0) {
        return refuse("the other strides of ", tensor.name, " must be multiples of ", width, way_out);
    }
    if (const int needed = smaller(width * element_bytes, 16); tensor.alignment < needed) {
        return refuse(tensor.name, " is aligned to ", tensor.alignment, " bytes but must be to ", needed, way_out);
    }
    return {};
}

/// What one thread does.
struct ThreadWork {
    double instructions;
    double round_trips;  // to memory, one after another
};

inline double estimate_seconds(const Device& device, double bytes, double threads, const ThreadWork& work) {
    constexpr double instructions_per_cycle = 80, resident_threads = 1024, latency_cycles = 900, launch_seconds = 2e-6;
    const double per_unit = threads / device.compute_units;
    const double moving = bytes / (0.9 * device.memory_bytes_per_second);
    const double issuing = per_unit * work.instructions / instructions_per_cycle / device.clock_hz;
    const double waiting =
        larger(per_unit / resident_threads, 1.0) * work.round_trips * latency_cycles / device.clock_hz;
    return launch_seconds + larger(moving, larger(issuing, waiting)) + 0.1 * (issuing + waiting);
}

}  // namespace ck::detail::direct
