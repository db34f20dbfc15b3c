// The host side of norms, softmax and reductions on a GPU.
#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/norm/gpu/finish.hpp"
#include "ops/norm/gpu/rows_grid.hpp"
#include "ops/norm/gpu/rows_rules.hpp"

namespace ck::detail::norm {
namespace {

const CompiledRows& compiled_rows(const Request& request) { return *static_cast<const CompiledRows*>(request.kernel); }

Walk walk_of(const Config& config, const RowGeometry& geometry) {
    Walk walk(geometry, config.lanes == Orientation::across);
    if (config.spreads()) walk.spread(config.vector);
    return walk;
}

Support support_request(const Request& request) {
    return support_rows(compiled_rows(request).config, rows_of(request));
}

LaunchSetup set_up_rows(const Request& request, const Knobs& knobs) {
    const CompiledRows& kernel = compiled_rows(request);
    const RowGeometry& geometry = rows_of(request);
    const Walk walk = walk_of(kernel.config, geometry);
    const auto [grid, seconds] = GridSearch(kernel, geometry, walk, request.device).best(knobs.split_k);
    return {.workspace_bytes =
                Passes(geometry, walk, kernel.has_doubles, grid.segments, grid.workers_per_segment).workspace_bytes(),
            .estimated_seconds = seconds,
            .workers = grid.workers_per_segment,
            .box = {grid.lanes, grid.teams},
            .knobs = {0, grid.segments, 0},
            .caveat = kernel.config.axes == 0
                          ? "it is a slow, generic fallback: its kernel takes any axes, strides and types"
                          : ""};
}

void launch_finish(const Request& request, FinishParams params, hipStream_t stream) {
    // As many lanes as read the terms in one go, but a few results side by side, since those share a sector.
    const auto lanes = std::bit_ceil(
        std::uint64_t(std::clamp<std::int64_t>(ceil_div(params.term_count, finish_depth), 1, finish_threads)));
    const std::int64_t side_by_side = std::clamp<std::int64_t>(params.count / request.device.compute_units, 1, 16);
    params.teams = static_cast<int>(larger(finish_threads / lanes, std::bit_floor(std::uint64_t(side_by_side))));
    const gpu::KernelHandle kernel = with_formula(
        rows_of(request).kind, compiled_rows(request).has_doubles,
        []<class Real>(auto kind, Real) { return gpu::handle_of<FinishKernel<decltype(kind)::value, Real>>; });
    const auto blocks = static_cast<int>(smaller<std::int64_t>(ceil_div(params.count, params.teams), 1 << 22));
    gpu::launch(kernel, request.device, blocks, &params, stream);
}

void launch_rows(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledRows& kernel = compiled_rows(request);
    const Config& config = kernel.config;
    const bool is_across = config.lanes == Orientation::across;
    const Walk walk = walk_of(config, rows_of(request));
    const GridSearch sizes(kernel, rows_of(request), walk, request.device);
    const int segments = setup.knobs.split_k.value_or(1);
    const Passes passes(rows_of(request), walk, kernel.has_doubles, segments, setup.workers);

    Params params = passes.bind(arguments);
    params.lanes = setup.box[0];
    params.teams = setup.box[1];
    params.fastest = FastDivisor(is_across ? params.teams : params.lanes);
    params.groups = ceil_div(sizes.cells(), params.teams);
    params.length = sizes.length();
    params.batches = static_cast<int>(ceil_div(sizes.batches(params.lanes), segments));
    params.last_batches = static_cast<int>(sizes.batches(params.lanes) - std::int64_t{segments - 1} * params.batches);
    params.segment_length = smaller(std::int64_t{params.batches} * params.lanes * config.depth, params.length);
    if (config.is_packed()) {
        params.cells_ahead = static_cast<int>(sizes.resident_blocks(params.lanes * params.teams)) * params.teams;
    } else if (!is_across && walk.gradients == GradientSource::workers && walk.kept.rank == 1) {
        params.cells_ahead = setup.workers * params.teams;
    }
    if (config.spreads()) {
        params.line = FastDivisor(static_cast<int>(walk.run_length));
        params.tail = static_cast<int>(walk.tail);
    }
    if (!is_across) params.element_step = params.folded.items[0].step;
    if (!is_across && config.vector > 1 && !config.is_packed()) {
        Axis& fastest = params.folded.items[0];
        fastest.length /= config.vector;
        fastest.divisor = FastDivisor(larger(static_cast<int>(fastest.length), 1));
        fastest.step.advance(params.element_step, config.vector - 1);
    }
    const gpu::KernelHandle sized{kernel.kernel.entry, params.lanes * params.teams, kernel.kernel.shared_bytes};
    passes.launch(
        params, [&](const Params& own) { gpu::launch(sized, request.device, segments * setup.workers, &own, stream); },
        [&](const FinishParams& own) { launch_finish(request, own, stream); });
}

}  // namespace

constinit KernelFamily rows_family{"rows", support_request, set_up_rows, launch_rows};

}  // namespace ck::detail::norm
