// The host side of the CPU GEMM: cuts the output into blocks and hands them to OpenMP threads.
#include "ops/gemm/cpu/family.hpp"
#include <omp.h>
#include "ck/kernel/gemm/cpu/instance.hpp"
#include "ops/gemm/cpu/blocking.hpp"
#include "ops/gemm/split_choice.hpp"

namespace ck::detail::cpu {
namespace {

const CompiledGemm& kernel_of(const Request& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

/// The workspace holds each thread's scratch space, and then the slots.
struct WorkspaceLayout {
    std::size_t a, b, sums, gathered;

    WorkspaceLayout(const CompiledGemm& kernel, Extent block) {
        const Tile tile = kernel.config.tile;
        const auto bytes = [&](std::size_t words) { return round_up(words * kernel.word_bytes, cache_line_bytes); };
        const std::size_t panel_width = round_up(tile.m, kernel.vector_bytes / kernel.word_bytes);
        a = bytes(panel_width * column_major_panels * packed_row_words(tile.k, kernel.word_bytes));
        b = kernel.config.method == Method::dots ? 0 : bytes(static_cast<std::size_t>(block.n) * (tile.k + 1));
        sums = bytes(block.size());
        gathered = kernel.gathers ? larger(a, b) : 0;
    }

    std::size_t per_thread() const { return a + b + sums + gathered; }
};

LaunchSetup set_up_blocks(const Request& request, const Knobs& knobs, Extent block, int threads) {
    const CompiledGemm& kernel = kernel_of(request);
    const Workload work = workload_of(request, {block.m, block.n, kernel.slice_depth});
    const double cycle = 1 / request.device.clock_hz;
    const double storing = block.size() * cycle / 2;
    const auto depth = smaller<std::int64_t>(largest_gemm(request).k, kernel.slice_depth);
    const SplitChoice choice = choose_split({.tiles = work.tiles,
                                             .steps = work.steps,
                                             .workers = threads,
                                             .step = block_cycles(kernel, block, depth) * cycle,
                                             .tile = storing,
                                             .segment = storing,
                                             .slot = 2 * storing / smaller(threads, work.tiles),
                                             .reduction = 2e-6,
                                             .memory = 0},
                                            is_grouped(request) ? no_split : knobs);
    const WorkspaceLayout layout(kernel, block);
    const int slots = WorkSplit::from(choice.knobs, work.tiles, work.steps).slots();
    return {.workspace_bytes = layout.per_thread() * threads + layout.sums * slots + cache_line_bytes,
            .estimated_seconds = choice.seconds,
            .workers = threads,
            .block = {block.m, block.n},
            .knobs = choice.knobs};
}

void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t) {
    BlockList blocks(setup);
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t index) {
        Product product{bind(gemm, arguments, index)};
        product.output.epilogue = request.steps ? FunctorBytes::of(*request.steps) : arguments.epilogue.bytes();
        blocks.add(gemm, product);
    });
    compute_blocks(request, setup, blocks, arguments.workspace.data);
}

}  // namespace

Support support_gemm(const Request& request) {
    // Blocks are never smaller than this unless there are few of them.
    const CompiledGemm& kernel = kernel_of(request);
    const Extent largest = largest_block(kernel, kernel.slice_depth);
    return require_countable_work(request, {largest.m / 2, larger(largest.n / 2, 1), kernel.slice_depth});
}

LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    const GemmGeometry& largest = largest_gemm(request);
    const Extent whole_blocks = choose_block(kernel, largest, 1);
    // Waking a thread takes about as long as this.
    constexpr double seconds_per_thread = 7e-6;
    const double useful_threads =
        set_up_blocks(request, no_split, whole_blocks, 1).estimated_seconds / seconds_per_thread;
    const int threads = static_cast<int>(std::clamp<double>(useful_threads, 1, request.device.compute_units));
    // Either the blocks shrink until every thread has its share, or they stay large and K may be split.
    const LaunchSetup small = set_up_blocks(request, knobs, choose_block(kernel, largest, threads), threads);
    const LaunchSetup large = set_up_blocks(request, knobs, whole_blocks, threads);
    return large.estimated_seconds < small.estimated_seconds ? large : small;
}

void compute_blocks(const Request& request, const LaunchSetup& setup, const BlockList& blocks, void* space) {
    const CompiledGemm& kernel = kernel_of(request);
    const Extent extent{setup.block.rows, setup.block.columns};
    const WorkSplit split = WorkSplit::from(setup.knobs, blocks.count(),
                                            workload_of(request, {extent.m, extent.n, kernel.slice_depth}).steps);
    const WorkspaceLayout layout(kernel, extent);
    auto* const workspace =
        static_cast<std::byte*>(space) + -reinterpret_cast<std::uintptr_t>(space) % cache_line_bytes;
    const auto slot = [&](int number) {
        return workspace + layout.per_thread() * setup.workers + layout.sums * number;
    };

    // The host may have asked for fewer threads since the plan was made.
    const int threads = smaller(setup.workers, omp_get_max_threads());
#pragma omp parallel num_threads(threads) if (threads > 1)
    {
        std::byte* const own = workspace + omp_get_thread_num() * layout.per_thread();
#pragma omp for schedule(dynamic) nowait
        for (int unit = 0; unit < split.units(); ++unit) {
            SegmentQueue queue(unit, split.units());
            for (Segment segment{}; queue.pop(split, segment);) {
                const auto [gemm, block] = blocks[segment.tile];
                const std::int64_t first = std::int64_t{segment.first_step} * kernel.slice_depth;
                const std::int64_t end = smaller(first + std::int64_t{segment.steps} * kernel.slice_depth, gemm.k);
                Scratch scratch{own, own + layout.a, own + layout.a + layout.b,
                                own + layout.a + layout.b + layout.sums};
                if (segment.is_whole()) {
                    kernel.compute(gemm, block, scratch,
                                   {0, gemm.out_to == nullptr ? gemm.k : gemm.out_to->depth(block.entry), true});
                } else {
                    scratch.sums = slot(segment.slot);
                    kernel.compute(gemm, block, scratch, {first, end, false});
                }
            }
        }
        if (split.slots() > 0) {
#pragma omp barrier
#pragma omp for schedule(dynamic) nowait
            for (int tile = split.whole_tiles(); tile < blocks.count(); ++tile) {
                const auto [gemm, block] = blocks[tile];
                const SlotRange slots = split.slots_of(tile);
                kernel.reduce(gemm, block, slot(slots.first), slots.count, layout.sums);
            }
        }
    }
}

constinit KernelFamily gemm_family{"cpu", support_gemm, set_up_gemm, launch_gemm};

}  // namespace ck::detail::cpu
