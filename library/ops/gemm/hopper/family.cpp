// The host side of the Hopper GEMM: what it accepts, and its launch.
#include "ops/gemm/hopper/family.hpp"
#include <algorithm>
#include "ck/kernel/gemm/hopper/scaled.hpp"
#include "ops/gemm/gpu/group_upload.hpp"
#include "ops/gemm/gpu/reduction.hpp"
#include "ops/gemm/hopper/repack.hpp"
#include "ops/gemm/hopper/resident_clusters.hpp"
#include "ops/gemm/hopper/tensor_map.hpp"

namespace ck::detail::hopper {
namespace {

const CompiledGemm& kernel_of(const Request& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

/// The copies of A and B that the kernel needs, if TMA or wgmma cannot read them as they are.
struct Repacks {
    std::optional<gpu::Repack> a, b;

    Repacks(const CompiledGemm& kernel, const GemmGeometry& gemm) {
        const auto plan = [&](const CompiledOperand& operand,
                              const MatrixGeometry& matrix) -> std::optional<gpu::Repack> {
            if (!operand.converts && !operand.transposes && tma_can_address(matrix)) return std::nullopt;
            return gpu::Repack(matrix, gemm.batch, kernel.shape.element_bytes, operand.transposes);
        };
        a = plan(kernel.a, gemm.a_matrix);
        b = plan(kernel.b, gemm.b_matrix);
    }

    std::size_t bytes() const { return (a ? a->bytes() : 0) + (b ? b->bytes() : 0); }
};

Support support_gemm(const Request& request) {
    const CompiledGemm& kernel = kernel_of(request);
    if (Support countable = require_countable_work(request, kernel.shape.cluster_tile()); !countable) return countable;
    return support_each_gemm(request, [&](const GemmGeometry& gemm) {
        if (gemm.k == 0) return refuse("K is 0 but TMA cannot describe an empty matrix; use a tiled instance");
        if (const std::int64_t side = larger(larger(gemm.m, gemm.n), gemm.k); side > max_tma_side) {
            return refuse("a side is ", side, " but TMA reaches only ", max_tma_side, "; use a tiled instance");
        }
        if (kernel.shape.config.schedule == Schedule::deferred && !tma_can_store(gemm.out_matrix)) {
            return refuse(
                "the rows of the output do not start and end at multiples of 16 bytes, which the deferred schedule "
                "needs; use another schedule");
        }
        const Repacks repacks(kernel, gemm);
        if (is_grouped(request) && (repacks.a || repacks.b)) {
            return refuse(repacks.a ? gemm.a_matrix.name : gemm.b_matrix.name,
                          " would have to be repacked, which is not done for groups; use a tiled instance");
        }
        const Support support = repacks.a ? repacks.a->support() : Support{};
        return support && repacks.b ? repacks.b->support() : support;
    });
}

Support support_scaled(const Request& request) {
    const Support support = support_each_gemm(request, [](const GemmGeometry& gemm) {
        for (const MatrixGeometry& d : gemm.d_matrices) {
            if (d.ld != 0)
                return refuse(d.name,
                              " does not repeat one vector; give it a leading dimension of 0, or use another instance");
        }
        return Support{};
    });
    return support ? support_gemm(request) : support;
}

/// The workspace holds the table of groups or the repacked operands, and then the slots.
constexpr std::size_t workspace_alignment = 128;

/// Filling rows past the edge with zeros takes TMA longer than loading them would.
bool can_cut_a(const CompiledGemm& kernel) { return kernel.a.k_major && kernel.shape.config.cluster.n == 1; }

/// A launch without clusters fills the GPU in order, and neighbouring multiprocessors that read the same lines are
/// served together. In this band they share the larger operand.
int band_for_neighbours(Extent tile, Extent tiles, int workers, int square_band) {
    const int low = tile.n >= 4 * tile.m ? 16 : tile.n >= 2 * tile.m || tiles.n > 16 ? 4 : tile.m > tile.n ? 1 : 2;
    // If a wave does not reach across the output, a low band reads B from memory more often.
    return smaller(std::int64_t{low} * tiles.n <= 2 * workers ? low : round_up(square_band, 2), tiles.m);
}

LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    return set_up_tiles(product_fit, request, knobs,
                        is_grouped(request) ? 0 : Repacks(kernel, gemm_of(request)).bytes(),
                        can_cut_a(kernel) ? Loads::cut_a : Loads::whole_boxes);
}

/// Starts any repacking, which takes its room from `free_space`.
GemmGroup prepare_group(const Request& request, const GemmGeometry& gemm, const BoundGemm& bound, int band,
                        std::byte*& free_space, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    const Shape& shape = kernel.shape;
    const auto map_of = [&](const CompiledOperand& operand, const std::optional<gpu::Repack>& repack,
                            const MatrixGeometry& matrix, const void* data, Box box) {
        if (!repack) return make_tensor_map(data, matrix, shape.type, gemm.batch, box);
        void* copy = std::exchange(free_space, free_space + repack->bytes());
        repack->launch(operand.repack, data, copy, request.device, stream);
        return make_tensor_map(copy, repack->copy(), shape.type, gemm.batch, box);
    };
    const bool cuts_a = can_cut_a(kernel) && gemm.m < shape.config.tile.m;
    const int missing_rows = cuts_a ? shape.config.tile.m - static_cast<int>(gemm.m) : 0;

    const Repacks repacks(kernel, gemm);
    GemmGroup group = describe_product(kernel, gemm, bound.output, band);
    group.a = map_of(kernel.a, repacks.a, gemm.a_matrix, bound.a.data,
                     {kernel.a.box.inner, kernel.a.box.outer - missing_rows});
    group.b = map_of(kernel.b, repacks.b, gemm.b_matrix, bound.b.data, kernel.b.box);
    group.loaded_bytes -= missing_rows * step_bytes;
    return group;
}

void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    auto* free_space = reinterpret_cast<std::byte*>(
        round_up(reinterpret_cast<std::uintptr_t>(arguments.workspace.data), workspace_alignment));
    const std::optional<FusionOrder> fusion = order_of_ds(request);
    std::vector<GemmGroup> groups;
    int tiles = 0;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t index) {
        BoundGemm bound = bind(gemm, arguments, index);
        set_epilogue(bound.output, fusion, arguments.epilogue.bytes());
        groups.push_back(prepare_group(request, gemm, bound, setup.knobs.tile_band, free_space, stream));
        groups.back().first_tile = std::exchange(tiles, tiles + groups.back().order.count());
    });
    const GemmParams params{
        .groups = gpu::make_group_table(groups, is_grouped(request), free_space, request.device, stream),
        .split = WorkSplit::from(setup.knobs, tiles, groups[0].steps),
        .slots = free_space + request.problem.groups.size() * sizeof(GemmGroup),
        .interleaving = {tiles, setup.workers}};
    const int cluster_size = kernel.shape.config.cluster.size();
    gpu::launch(kernel.multiply, request.device, setup.workers * cluster_size, &params, stream, cluster_size);
    const gpu::SharedTiles shared{params.slots, kernel.tile(), groups[0].order, params.split};
    if (!is_grouped(request)) return gpu::launch_reduction(kernel.reduce, request, groups[0].output, shared, stream);
    if (params.split.slots() == 0) return;
    const Support aligned = support_each_gemm(
        request, [](const GemmGeometry& gemm) { return require_output_vectors(gemm, gpu::reduce_width); });
    const GroupReduceParams reduction{
        gpu::reduce_grid(shared, std::ranges::max(groups, {}, &GemmGroup::m).m, static_cast<bool>(aligned)),
        params.groups.groups, params.groups.count, params.interleaving};
    gpu::launch(kernel.reduce_groups, request.device, params.split.shared_tiles() * reduction.blocks_per_tile,
                &reduction, stream);
}

/// Only the straight epilogue takes one, and that stores by TMA.
bool is_row_bias(const Request& request, const FusionOrder& order) {
    const FusedSteps& steps = order.steps;
    if (steps.terms != 1 || (steps.traits & ~FusedSteps::times_beta) != FusedSteps::is_column_major) return false;
    if (steps.has_bias || steps.alpha != 1 || steps.factor_of(0) != 1 || !has_unrolled_activation(steps)) return false;
    bool fits = true;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t) {
        fits = fits && gemm.d_matrices[order.source_of(0)].ld == 0 && tma_can_store(gemm.out_matrix);
    });
    return fits;
}

}  // namespace

std::optional<FusionOrder> order_of_ds(const Request& request) {
    std::optional<FusionOrder> order = fusion_order_of(request, 2);
    if (order) order->steps.has_row_bias = is_row_bias(request, *order);
    for (int term = 0; order && term < order->steps.terms; ++term) {
        const auto has_pairs = [](const MatrixGeometry& d) {
            return d.line_length % 2 == 0 && has_aligned_lines(d, 2 * d.element_bytes);
        };
        if (in_each_gemm(request, order->source_of(term), has_pairs)) order->steps.set(term, FusedSteps::is_paired);
    }
    return order;
}

LaunchSetup set_up_tiles(const Fit& fit, const Request& request, const Knobs& knobs, std::size_t repacked_bytes,
                         Loads loads) {
    const CompiledGemm& kernel = kernel_of(request);
    const Workload work = workload_of(request, kernel.shape.cluster_tile());
    const SplitCosts costs = costs_of(
        fit, kernel.shape, epilogue_cost(kernel.has_own_functor, order_of_ds(request)), loads, work,
        resident_clusters(kernel.multiply, kernel.shape.config.cluster.size(), request.device), request.device);
    const SplitChoice choice = choose_split(costs, work.has_even_steps ? knobs : no_split);
    const WorkSplit split = WorkSplit::from(choice.knobs, work.tiles, work.steps);

    const std::size_t bytes = request.problem.groups.size() * sizeof(GemmGroup) + repacked_bytes +
                              std::size_t(split.slots()) * kernel.tile().size() * 4;
    const double launch_seconds = start_seconds(fit, kernel.shape);
    const double repacking = repacked_bytes == 0 ? 0
                                                 : 2 * launch_seconds + 2.5 * double(repacked_bytes) /
                                                                            request.device.memory_bytes_per_second;
    LaunchSetup setup{.workspace_bytes = bytes == 0 ? 0 : bytes + workspace_alignment,
                      .estimated_seconds = launch_seconds + repacking + choice.seconds,
                      .workers = smaller(split.units(), costs.workers),
                      .knobs = choice.knobs};
    setup.knobs.tile_band = settle_band(request, knobs, kernel.tile(), setup.workers);
    if (knobs.tile_band == 0 && kernel.shape.config.cluster.size() == 1 && !is_grouped(request))
        setup.knobs.tile_band = band_for_neighbours(kernel.tile(), tiles_of(*work.largest, kernel.tile()),
                                                    costs.workers, setup.knobs.tile_band);
    return setup;
}

GemmGroup describe_product(const CompiledGemm& kernel, const GemmGeometry& gemm, const OutputRef& output, int band) {
    const Shape& shape = kernel.shape;
    const bool out_has_map = output.out.data != nullptr && tma_can_store(gemm.out_matrix);
    bool ds_are_paired = true;
    for (std::size_t i = 0; i < gemm.d_matrices.size(); ++i) {
        ds_are_paired &= gemm.kernel_signature.ds[i].layout != Layout::row || require_vectors(gemm.d_matrices[i], 2);
    }
    return {.a = {},
            .b = {},
            .out = out_has_map ? make_tensor_map(output.out.data, gemm.out_matrix, gemm.kernel_signature.out.type,
                                                 gemm.batch, {shape.piece_columns, warp_rows})
                               : CUtensorMap{},
            .output = output,
            .order = order_of(gemm, kernel.tile(), band),
            .first_tile = 0,
            .m = static_cast<int>(gemm.m),
            .n = static_cast<int>(gemm.n),
            .steps = static_cast<int>(ceil_div(gemm.k, shape.depth)),
            .loaded_bytes = shape.stage_bytes,
            .a_is_batched = gemm.a_matrix.batch_stride != 0,
            .b_is_batched = gemm.b_matrix.batch_stride != 0,
            .out_has_map = out_has_map,
            .ds_are_paired = ds_are_paired};
}

constinit KernelFamily gemm_family{"hopper", support_gemm, set_up_gemm, launch_gemm};
constinit KernelFamily scaled_family{"hopper_scaled", support_scaled, set_up_gemm, launch_gemm};

}  // namespace ck::detail::hopper
