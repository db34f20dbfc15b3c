// The host side of the swapped GEMM: what it accepts, and its launch.
#include "ck/kernel/gemm/swapped/kernel.hpp"
#include "ops/gemm/fusion_order.hpp"
#include "ops/gemm/hopper/tensor_map.hpp"

namespace ck::detail::swapped {
namespace {

const CompiledGemm& kernel_of(const Request& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

constexpr int max_cluster = 8;

Support support_gemm(const Request& request) {
    constexpr const char* way_out = "; use a hopper instance";
    const CompiledGemm& kernel = kernel_of(request);
    if (is_grouped(request)) return refuse("it takes no groups", way_out);
    const GemmGeometry& gemm = gemm_of(request);
    if (gemm.k == 0) return refuse("K is 0 but TMA cannot describe an empty matrix; use a tiled instance");
    constexpr std::int64_t max_tiles = 65535 / max_cluster;
    if (larger(larger(gemm.m / kernel.tile.m, gemm.n / kernel.tile.n), gemm.batch) >= max_tiles || gemm.k > hopper::max_tma_side)
        return refuse("it has room for ", max_tiles, " tiles along each side and in the batch, and K under 2^31", way_out);
    for (const MatrixGeometry* matrix : {&gemm.a_matrix, &gemm.b_matrix}) {
        if (!hopper::tma_can_address(*matrix)) return refuse("the lines of ", matrix->name, " do not start at multiples of 16 bytes", way_out);
    }
    for (const Operand d : gemm.kernel_signature.ds) {
        if (d.layout != Layout::row) return refuse("a D is laid out otherwise than the output", way_out);
    }
    return require_output_vectors(gemm, stored_width);
}

// TEMP
LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    int b = knobs.tile_band;
    Extent neighbours{1 + b % 4, 1 + b / 4 % 4};
    int slices = smaller<int>(smaller(knobs.split_k.value_or(1), max_cluster), ceil_div(gemm.k, kernel.shape.depth));
    if (neighbours.size() * slices > max_cluster) neighbours = {1, 1};
    return {.estimated_seconds = 1e-3, .block = {neighbours.m, neighbours.n}, .knobs = {b, slices, 0}};
}

/// Lines along K can be cut evenly. The others come in slabs of 64.
Cut cut_of(std::int64_t length, int tiles, int most, int quantum, bool is_k_major) {
    const auto all = static_cast<int>(length);
    if (!is_k_major) return {all, most, INT_MAX};
    const int side = smaller(round_up(ceil_div(all, tiles), quantum), all);
    return {all, side, all - side};
}

void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    const hopper::Shape& shape = kernel.shape;
    const GemmGeometry& gemm = gemm_of(request);
    BoundGemm bound = bind(gemm, arguments, 0);
    set_epilogue(bound.output, fusion_order_of(request, stored_width), arguments.epilogue.bytes());
    const Extent neighbours{setup.block.rows, setup.block.columns};
    const int b = setup.knobs.tile_band;
    const Extent tiles{round_up(ceil_div(int(gemm.m), kernel.tile.m), neighbours.m),
                       round_up(larger(ceil_div(int(gemm.n), kernel.tile.n), b >> 10), neighbours.n)};
    const Cut rows = cut_of(gemm.m, tiles.m, kernel.tile.m, 1, kernel.a_k_major),
              columns = cut_of(gemm.n, tiles.n, kernel.tile.n, b >> 10 ? 4 : 64, kernel.b_k_major);
    const int slices = setup.knobs.split_k.value_or(1), steps = static_cast<int>(ceil_div(gemm.k, shape.depth));
    const int stages = smaller(smaller(max_stages, ceil_div(steps, slices)), (kernel.kernel.shared_bytes / (b & 64 ? 2 : 1) - barrier_bytes) / shape.stage_bytes);
    const auto map_of = [&](const void* data, const MatrixGeometry& matrix, hopper::Box box, const Cut& cut, bool is_k_major) {
        return hopper::make_tensor_map(data, matrix, shape.type, gemm.batch, {box.inner, is_k_major ? cut.side : box.outer});
    };
    const Params params{.a = map_of(bound.a.data, gemm.a_matrix, kernel.a_box, rows, kernel.a_k_major),
                        .b = map_of(bound.b.data, gemm.b_matrix, kernel.b_box, columns, kernel.b_k_major),
                        .rows = rows,
                        .columns = columns,
                        .neighbours = neighbours,
                        .slices = slices,
                        .first_row_of_ranks = ((1 << neighbours.size()) - 1) / ((1 << neighbours.m) - 1),
                        .slice_steps = steps / slices,
                        .longer_slices = steps % slices,
                        .stages = stages,
                        .loaded_bytes = (rows.side + columns.side) * hopper::step_bytes,
                        .finished_rows = ceil_div(rows.side, slices),
                        .a_is_batched = gemm.a_matrix.batch_stride != 0,
                        .b_is_batched = gemm.b_matrix.batch_stride != 0,
                        .warm = smaller(steps / slices, b / 16 % 4 * 2),
                        .output = bound.output};
    gpu::KernelHandle handle = kernel.kernel;
    handle.shared_bytes = b & 128 ? handle.shared_bytes : barrier_bytes + larger(stages * shape.stage_bytes, kernel.tile.m * sum_pitch(kernel.tile) * 4);
    gpu::launch(handle, request.device, dim3(tiles.m, tiles.n, slices * gemm.batch), &params, stream,
                dim3(neighbours.m, neighbours.n, slices));
}

}  // namespace

constinit KernelFamily gemm_family{"swapped", support_gemm, set_up_gemm, launch_gemm};

}  // namespace ck::detail::swapped
