// The rules and the cost model of the CPU kernels that only move data.
#pragma once

#include "ck/kernel/arch/cpu/image_rows.hpp"

namespace ck::detail::cpu {

/// Below this, waking threads takes longer than the work.
inline constexpr std::size_t least_threaded_bytes = 1 << 16;

inline bool is_worth_threads(const ProblemData& problem) { return problem.total_bytes() > least_threaded_bytes; }

inline Support accept_all(const Request&) { return {}; }

/// `vectors` counts the loads of a vector of floats.
inline double estimate_seconds(const Request& request, double vectors) {
    const Device& device = request.device;
    const double bytes = request.problem.total_bytes();
    return bytes / device.memory_bytes_per_second + 2 * vectors / (device.clock_hz * device.compute_units);
}

}  // namespace ck::detail::cpu
