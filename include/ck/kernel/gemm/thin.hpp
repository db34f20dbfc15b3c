// The GEMM for a few rows, whose time is that of reading B once, or of starting at all.
//
// Operands go straight from memory to the matrix instruction, with nothing to set up. The waves of a block share out K,
// and their sums are added in order. A lane loads 16 bytes along K at a time: the instruction's own numbering of K does
// not matter, because it is the same for A and B.
#pragma once

#include "ck/kernel/gemm/output.hpp"
#include "ck/kernel/gemm/tiled/instruction.hpp"

namespace ck::detail::thin {

struct Config {
    Extent tile;
    /// The vectors that a lane loads from each of its lines before it uses any.
    int loads = 4;
    /// The most in a block.
    int waves = 16;
    tiled::Unit unit = tiled::Unit::mma;
};

struct Params {
    MatrixRef a, b;
    int m, n, k;
    int waves;
    FastDivisor row_tiles, column_tiles;
    OutputRef output;
};

template <class Spec>
struct GemmKernel : gpu::PlainKernel {
    using Params = thin::Params;
    using Output = typename Spec::Output;
    using AElement = typename Spec::A::Element;
    using BElement = typename Spec::B::Element;
    static constexpr DataType type = tiled::instruction_type(Spec::config.unit, Spec::A::compute, Spec::B::compute);
    using Multiplier = tiled::Instruction<Spec::config.unit, type>;

    static constexpr int tile_m = Spec::config.tile.m, tile_n = Spec::config.tile.n, loads = Spec::config.loads;
    static constexpr int width = 16 / sizeof(BElement), load_depth = width * Multiplier::k_groups;
    static constexpr int repeats_m = ceil_div(tile_m, Multiplier::m), repeats_n = tile_n / Multiplier::n;
    static constexpr int a_step = Multiplier::m / Multiplier::a_lines, a_lines = tile_m / a_step;

    static constexpr int threads = Spec::config.waves * Multiplier::wave;
    static constexpr int shared_bytes = Spec::config.waves * tile_m * tile_n * sizeof(float);
    static constexpr bool is_available = Multiplier::is_available;

    static_assert(Spec::a_k_major && Spec::b_k_major, "layouts: it takes only rcr");
    static_assert(Output::runs_fusions, "epilogues: it takes only none");
    static_assert(a_lines * a_step == tile_m && repeats_n * Multiplier::n == tile_n,
                  "tile: must be whole lines of the unit");

    using Sums = typename Multiplier::Sums[repeats_m][repeats_n];

    static CK_DEVICE void multiply(Sums& sums, const Pack<AElement, width> (&a)[a_lines],
                                   const Pack<BElement, width> (&b)[repeats_n]) {
        constexpr int depth = Multiplier::depth;
        using Operand = Pack<element_t<type>, depth>;
        CK_UNROLL
        for (int part = 0; part < width / depth; ++part) {
            CK_UNROLL
            for (int i = 0; i < repeats_m; ++i) {
                Operand rows[Multiplier::a_lines] = {};
                CK_UNROLL
                for (int line = 0; line < smaller(Multiplier::a_lines, a_lines); ++line)
                    rows[line] =
                        convert<typename Spec::A, type>(a[i * Multiplier::a_lines + line].template part<depth>(part));
                CK_UNROLL
                for (int j = 0; j < repeats_n; ++j) {
                    const Operand column[] = {convert<typename Spec::B, type>(b[j].template part<depth>(part))};
                    Multiplier::multiply(sums[i][j], rows, column);
                }
            }
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const int wave = gpu::thread_index() / Multiplier::wave, lane = gpu::thread_index() % Multiplier::wave;
        const auto [column_of_tiles, row_tile] = params.row_tiles.divide(gpu::block_index());
        const auto [entry, column_tile] = params.column_tiles.divide(column_of_tiles);
        const int top = row_tile * tile_m, left = column_tile * tile_n;

        const BElement* columns[repeats_n];
        CK_UNROLL
        for (int j = 0; j < repeats_n; ++j) {
            const int column = smaller(left + j * Multiplier::n + Multiplier::b_line(lane), params.n - 1);
            columns[j] = gpu::as_global(params.b.at<typename Spec::B>(entry, 0, column));
        }
        const int first_k = wave * loads * load_depth, k_step = params.waves * loads * load_depth;
        const int own_row = top + Multiplier::a_line(lane), own_k = Multiplier::k_group(lane) * width;
        const AElement* const row = gpu::as_global(params.a.at<typename Spec::A>(entry, own_row, 0));
        const int own_column = smaller(left + gpu::thread_index() % tile_n, params.n - 1);
        const void* const own_bias = gpu::bias_at<Output>(params.output, {entry, 0, own_column});
        gpu::wait_for_previous_kernel();

        const gpu::Bias<Output, 1> bias(own_bias);
        Sums sums = {};
        CK_NO_UNROLL
        for (int round = first_k; round < params.k; round += k_step) {
            Pack<AElement, width> a[loads][a_lines] = {};
            Pack<BElement, width> b[loads][repeats_n] = {};
            const int k = round + own_k;
            CK_UNROLL
            for (int i = 0; i < repeats_n * loads; ++i) {
                auto& vector = b[i % loads][i / loads];
                if (k + i % loads * load_depth < params.k)
                    vector = vector.load(columns[i / loads] + k + i % loads * load_depth);
            }
            CK_UNROLL
            for (int i = 0; i < a_lines * loads; ++i) {
                auto& vector = a[i % loads][i / loads];
                if (k + i % loads * load_depth < params.k && own_row + i / loads * a_step < params.m)
                    vector = vector.load(row + i / loads * a_step * params.a.ld + k + i % loads * load_depth);
            }
            CK_UNROLL
            for (int i = 0; i < loads; ++i) multiply(sums, a[i], b[i]);
        }

        auto* const parts = reinterpret_cast<float(*)[tile_m * tile_n]>(shared);
        constexpr int sum_count = smaller(tile_m, Multiplier::m) * Multiplier::n / Multiplier::wave;
        CK_UNROLL
        for (int i = 0; i < repeats_m * repeats_n * sum_count; ++i) {
            const int down = i / sum_count / repeats_n, across = i / sum_count % repeats_n, sum = i % sum_count;
            parts[wave][(down * Multiplier::m + Multiplier::row(lane, sum)) * tile_n + across * Multiplier::n +
                        Multiplier::column(lane, sum)] = sums[down][across][sum];
        }
        gpu::block_barrier();
        CK_NO_UNROLL
        for (int own = gpu::thread_index(); own < tile_m * tile_n; own += params.waves * Multiplier::wave) {
            const gpu::MatrixIndex at{entry, top + own / tile_n, left + own % tile_n};
            if (at.row >= params.m || at.column >= params.n) continue;
            float total = 0;
            CK_UNROLL
            for (int other = 0; other < Spec::config.waves; ++other)
                total += other < params.waves ? parts[other][own] : 0;
            gpu::write_output<Output>(params.output, at, bias.added_to({{total}}, params.output.epilogue),
                                      typename Output::DIndices{});
        }
    }
};

struct CompiledGemm {
    Config config;
    int wave, width, load_depth;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily gemm_family;

template <class Spec>
struct GemmInstance {
    using Kernel = GemmKernel<Spec>;
    static_assert(Kernel::Multiplier::wave % Kernel::tile_n == 0,
                  "tile: N must divide a wave, so that a thread keeps its bias");
    static constexpr CompiledGemm kernel{Spec::config, Kernel::Multiplier::wave, Kernel::width, Kernel::load_depth,
                                         gpu::handle_of<Kernel>};
    static constexpr InstanceRecord record = make_record<Spec>(gemm_family, &kernel, 500);
};

}  // namespace ck::detail::thin
