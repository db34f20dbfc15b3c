// The host side of the swapped GEMM: what it accepts, and its launch.
#include "ops/gemm/hopper/swapped_grid.hpp"
#include "ops/gemm/hopper/tensor_map.hpp"

namespace ck::detail::swapped {
namespace {

const CompiledGemm& kernel_of(const Request& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

Support support_gemm(const Request& request) {
    constexpr const char* way_out = "; use a hopper instance";
    const CompiledGemm& kernel = kernel_of(request);
    if (is_grouped(request)) return refuse("it takes no groups", way_out);
    const GemmGeometry& gemm = gemm_of(request);
    if (gemm.k == 0) return refuse("K is 0 but TMA cannot describe an empty matrix; use a tiled instance");
    constexpr std::int64_t max_tiles = 65535 / max_cluster;
    if (larger(larger(gemm.m / kernel.tile.m, gemm.n / kernel.tile.n), gemm.batch) >= max_tiles ||
        gemm.k > hopper::max_tma_side)
        return refuse("it has room for ", max_tiles, " tiles along each side and in the batch, and K under 2^31",
                      way_out);
    for (const MatrixGeometry* matrix : {&gemm.a_matrix, &gemm.b_matrix}) {
        if (!hopper::tma_can_address(*matrix))
            return refuse("the lines of ", matrix->name, " do not start at multiples of 16 bytes", way_out);
    }
    for (const Operand d : gemm.kernel_signature.ds) {
        if (d.layout != Layout::row) return refuse("a D is laid out otherwise than the output", way_out);
    }
    return require_output_vectors(gemm, stored_width);
}

/// Knobs::tile_band counts the tiles down M that share their B in a cluster.
LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    const Device& device = request.device;
    const hopper::EpilogueCost epilogue = hopper::epilogue_cost(false, fusion_order_of(request, stored_width));
    LaunchSetup best{.estimated_seconds = INFINITY};
    const auto consider = [&](const Grid& grid) {
        const double seconds = seconds_of(kernel, gemm, epilogue, grid, device);
        if (seconds >= best.estimated_seconds) return;
        best = {.estimated_seconds = seconds,
                .box = {grid.neighbours.n, grid.narrow_tiles},
                .knobs = {grid.neighbours.m, grid.slices, 0}};
    };
    const auto most_slices = static_cast<int>(smaller<std::int64_t>(max_cluster, ceil_div(gemm.k, kernel.shape.depth)));
    const Extent tiles = Tiling(kernel, gemm, {}).tiles;
    const double all_tiles = double(tiles.size()) * double(gemm.batch);
    const int first_slices = smaller(knobs.split_k.value_or(1), most_slices);
    const int last_slices =
        knobs.split_k ? first_slices
                      : larger(static_cast<int>(smaller<double>(most_slices, device.compute_units / all_tiles)), 1);
    for (int slices = first_slices; slices <= last_slices; ++slices) {
        const int room = max_cluster / slices, given = smaller(smaller(knobs.tile_band, room), tiles.m);
        for (int down = larger(given, 1); down <= (given > 0 ? given : smaller(room, 3)); ++down) {
            if (down != given && tiles.m % down != 0) continue;
            consider({{down, 1}, slices});
            // With many waves the persistent kernel wins anyway.
            if (all_tiles > device.compute_units) break;
            if (down <= 2 && 2 * down <= room && tiles.n > 1) consider({{down, 2}, slices});
        }
        const auto across =
            static_cast<int>(hopper::resident_clusters(kernel.kernel, slices, device) / (tiles.m * gemm.batch));
        if (given <= 1 && kernel.b_k_major && across > tiles.n) consider({{1, 1}, slices, across});
    }
    return best;
}

void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    const hopper::Shape& shape = kernel.shape;
    const GemmGeometry& gemm = gemm_of(request);
    BoundGemm bound = bind(gemm, arguments, 0);
    set_epilogue(bound.output, fusion_order_of(request, stored_width), arguments.epilogue.bytes());
    const Extent neighbours{setup.knobs.tile_band, setup.box[0]};
    const int slices = setup.knobs.split_k.value_or(1), steps = static_cast<int>(ceil_div(gemm.k, shape.depth));
    const auto [tiles, rows, columns] = Tiling(kernel, gemm, {neighbours, slices, setup.box[1]});
    const auto map_of = [&](const void* data, const MatrixGeometry& matrix, hopper::Box box, const Cut& cut,
                            bool is_k_major) {
        return hopper::make_tensor_map(data, matrix, shape.type, gemm.batch,
                                       {box.inner, is_k_major ? cut.side : box.outer});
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
                        .loaded_bytes = (rows.side + columns.side) * hopper::step_bytes,
                        .finished_rows = ceil_div(rows.side, slices),
                        .a_is_batched = gemm.a_matrix.batch_stride != 0,
                        .b_is_batched = gemm.b_matrix.batch_stride != 0,
                        .output = bound.output};
    gpu::launch(kernel.kernel, request.device, dim3(tiles.m, tiles.n, slices * gemm.batch), &params, stream,
                dim3(neighbours.m, neighbours.n, slices));
}

}  // namespace

constinit KernelFamily gemm_family{"swapped", support_gemm, set_up_gemm, launch_gemm};

}  // namespace ck::detail::swapped
