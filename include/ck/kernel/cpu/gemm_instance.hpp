// The host side of the CPU GEMM: cuts the output into blocks and hands them to OpenMP threads.
#pragma once

#include <omp.h>

#include <cmath>
#include <memory>

#include "ck/kernel/cpu/instruction_sets.hpp"

namespace ck::detail::cpu {

struct GemmKernel {
    Config config;
    int vector_bytes;
    int word_bytes;
    int slice_depth;
    void (*compute)(const Params&, const Block&, const Scratch&);
};

struct Blocking {
    Extent block{};
    std::int64_t down = 0, across = 0;
    double cycles = INFINITY;
};

inline const GemmKernel& kernel_of(const Request& request) { return *static_cast<const GemmKernel*>(request.kernel); }

inline double block_cycles(const GemmKernel& kernel, Extent block, std::int64_t k) {
    constexpr double multiply_adds_per_cycle = 2;  // vectors
    constexpr double packed_bytes_per_cycle = 8;
    const Tile tile = kernel.config.tile;
    const double words = static_cast<double>(k) * tile.k / kernel.slice_depth;
    const double vectors = std::ceil(1.0 * block.n * kernel.word_bytes / kernel.vector_bytes);
    // Without FMA there are two instructions for each product.
    const double instructions = kernel.config.isa == Isa::portable ? 2 : 1;
    const double multiplying = words * block.m * vectors * instructions / multiply_adds_per_cycle;
    return multiplying + (words * (block.m + block.n) + block.size()) * kernel.word_bytes / packed_bytes_per_cycle;
}

/// Large blocks pack least, but every thread needs an equal share.
inline Blocking choose_blocking(const GemmKernel& kernel, const GemmGeometry& gemm, int threads) {
    // Packed B takes about half of L2: 1 MiB on processors with AVX-512, and often 512 KiB on the others.
    const int packed_b_bytes = kernel.vector_bytes == 64 ? 512 << 10 : 256 << 10;
    constexpr int max_rows = 1152;  // bounds the sums that wait between slices
    const Tile tile = kernel.config.tile;
    const std::int64_t tiles_down = ceil_div(gemm.m, tile.m);
    const std::int64_t tiles_across = ceil_div(gemm.n, tile.n);
    const std::int64_t least_down = ceil_div(tiles_down, max_rows / tile.m);
    const std::int64_t least_across =
        ceil_div(tiles_across, std::max(1, packed_b_bytes / (tile.n * tile.k * kernel.word_bytes)));

    Blocking best;
    for (std::int64_t down = least_down; down < least_down + threads && down <= tiles_down; ++down) {
        for (std::int64_t across = least_across; across < least_across + threads && across <= tiles_across; ++across) {
            Blocking blocking{.block = {static_cast<int>(ceil_div(tiles_down, down)) * tile.m,
                                        static_cast<int>(ceil_div(tiles_across, across)) * tile.n}};
            blocking.down = ceil_div(gemm.m, blocking.block.m);
            blocking.across = ceil_div(gemm.n, blocking.block.n);
            const std::int64_t rounds = ceil_div(blocking.down * blocking.across * gemm.batch, threads);
            blocking.cycles = static_cast<double>(rounds) * block_cycles(kernel, blocking.block, gemm.k);
            if (blocking.cycles < best.cycles) best = blocking;
        }
    }
    return best;
}

struct ScratchBytes {
    std::size_t a, b, sums;

    ScratchBytes(const GemmKernel& kernel, const GemmGeometry& gemm, Extent block) {
        const Tile tile = kernel.config.tile;
        const auto bytes = [&](std::size_t words) { return round_up(words * kernel.word_bytes, cache_line_bytes); };
        const std::size_t panel_width = round_up(tile.m, kernel.vector_bytes / kernel.word_bytes);
        a = bytes(panel_width * column_major_panels * packed_row_words(tile.k, kernel.word_bytes));
        b = bytes(static_cast<std::size_t>(block.n) * tile.k);
        sums = bytes(gemm.k > kernel.slice_depth ? block.size() : tile.m * tile.n);
    }

    std::size_t total() const { return a + b + sums; }
};

inline LaunchSetup set_up_gemm(const Request& request, const Knobs&) {
    const GemmKernel& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    // Waking a thread costs about as much as this many cycles of work.
    constexpr double cycles_per_thread = 20000;
    const double useful_threads = choose_blocking(kernel, gemm, 1).cycles / cycles_per_thread;
    const int threads = static_cast<int>(std::clamp<double>(useful_threads, 1, request.device.compute_units));
    const Blocking blocking = choose_blocking(kernel, gemm, threads);
    return {.workspace_bytes = ScratchBytes(kernel, gemm, blocking.block).total() * threads + cache_line_bytes,
            .estimated_seconds = blocking.cycles / request.device.clock_hz,
            .workers = threads,
            .block = {blocking.block.m, blocking.block.n}};
}

inline void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t) {
    const GemmKernel& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    const Params params{.a = make_matrix_ref(arguments.a, gemm.a_matrix),
                        .b = make_matrix_ref(arguments.b, gemm.b_matrix),
                        .output = make_output_ref(gemm, arguments),
                        .k = gemm.k};
    const Extent block{setup.block.rows, setup.block.columns};
    const ScratchBytes bytes(kernel, gemm, block);
    void* workspace = arguments.workspace.data;
    std::size_t space = arguments.workspace.bytes;
    std::align(cache_line_bytes, bytes.total() * setup.workers, workspace, space);

    const std::int64_t down = ceil_div(gemm.m, block.m);
    const std::int64_t across = ceil_div(gemm.n, block.n);
#pragma omp parallel for num_threads(setup.workers) schedule(dynamic) if (setup.workers > 1)
    for (std::int64_t index = 0; index < down * across * gemm.batch; ++index) {
        std::byte* own = static_cast<std::byte*>(workspace) + omp_get_thread_num() * bytes.total();
        const std::int64_t row = index / across % down * block.m;
        const std::int64_t column = index % across * block.n;
        kernel.compute(params,
                       {.entry = index / (down * across),
                        .row = row,
                        .column = column,
                        .rows = static_cast<int>(std::min<std::int64_t>(block.m, gemm.m - row)),
                        .columns = static_cast<int>(std::min<std::int64_t>(block.n, gemm.n - column))},
                       {.a = own, .b = own + bytes.a, .sums = own + bytes.a + bytes.b});
    }
}

inline Support accept_any(const Request&) { return {}; }

inline constexpr KernelFamily gemm_family{"cpu", accept_any, set_up_gemm, launch_gemm};

template <class Spec>
struct GemmInstance {
    using InstructionSet = Kernels<Spec::config.isa>;
    using Kernel = typename InstructionSet::template Kernel<Spec>;

    static constexpr GemmKernel kernel{.config = Spec::config,
                                       .vector_bytes = InstructionSet::bytes_per_vector,
                                       .word_bytes = sizeof(typename Kernel::Word),
                                       .slice_depth = Kernel::slice_depth,
                                       .compute = Kernel::compute};
    static constexpr InstanceRecord record =
        make_record<Spec>(gemm_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
