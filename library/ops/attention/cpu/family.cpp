// The host side of attention on the CPU: hands tiles of queries to OpenMP threads.
#include <omp.h>

#include <memory>

#include "ck/kernel/attention/cpu/instance.hpp"
#include "ops/attention/geometry.hpp"
#include "ops/pixel_runs.hpp"

namespace ck::detail::cpu {
namespace {

const CompiledAttention& compiled_attention(const Request& request) {
    return *static_cast<const CompiledAttention*>(request.kernel);
}

/// It ends the workspace, and starts at a cache line.
std::size_t scratch_room(int workers) { return workers * sizeof(AttentionScratch) + cache_line_bytes; }

LaunchSetup set_up_attention(const Request& request, const Knobs& knobs) {
    const attention::Params& params = attention::geometry_of(request).params;
    const Isa isa = compiled_attention(request).isa;
    const double width = isa == Isa::portable ? 2 : isa == Isa::avx2 ? 8 : 16, clock = request.device.clock_hz;
    const double rows = smaller<double>(AttentionScratch::rows, 1.0 * params.q_len * params.group.divisor());
    const double vectors = (params.head_dim + params.value_dim + 32) / width;
    const double products = 1.0 * params.batch * params.heads * params.q_len * params.kv_len * vectors;
    const bool is_threaded = is_worth_threads(request.problem) || products > 1 << 15;
    LaunchSetup setup =
        attention::choose_grid(request,
                               {.rows = AttentionScratch::rows,
                                .keys = AttentionScratch::keys,
                                .workers = is_threaded ? request.device.compute_units : 1,
                                .block_seconds = AttentionScratch::keys * vectors * (rows / 2 + 4) / clock,
                                .work_seconds = 8 * rows * vectors / clock,
                                .launch_seconds = 2e-6},
                               knobs);
    setup.workspace_bytes += scratch_room(setup.workers);
    return setup;
}

void launch_attention(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t) {
    const CompiledAttention& kernel = compiled_attention(request);
    attention::Params params = attention::bind(request, setup, arguments);
    params.late_scale = 1;
    std::size_t room = scratch_room(setup.workers);
    void* start = static_cast<std::byte*>(arguments.workspace.data) + (setup.workspace_bytes - room);
    auto* const scratches =
        static_cast<AttentionScratch*>(std::align(cache_line_bytes, room - cache_line_bytes, start, room));
    const int merged_rows = params.grid.split_tiles() * params.grid.rows();
#pragma omp parallel num_threads(setup.workers)
    {
#pragma omp for schedule(dynamic)
        for (int number = 0; number < params.grid.works(); ++number) {
            const attention::Work work = params.work_at(number);
            if (work.exists()) kernel.attend(params, work, scratches[omp_get_thread_num()]);
        }
#pragma omp for nowait
        for (int row = 0; row < merged_rows; ++row) kernel.merge(params, row);
    }
}

}  // namespace

constinit KernelFamily attention_family{"cpu", accept_all, set_up_attention, launch_attention};

}  // namespace ck::detail::cpu
