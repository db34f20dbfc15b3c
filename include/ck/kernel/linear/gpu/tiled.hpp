// The linear layer on the matrix instructions of every GPU. A block multiplies one panel of weights by a tile of
// tokens. Each step widens 128 columns of both into LDS, while the next step's are on their way to registers.
#pragma once

#include "ck/kernel/gemm/tiled/instruction.hpp"
#include "ck/kernel/linear/gpu/decode.hpp"
#include "ck/kernel/linear/gpu/runs.hpp"
#include "ck/kernel/linear/spec.hpp"

namespace ck::detail::linear {

struct TiledConfig {
    tiled::Unit unit;
    int tokens;
};

struct TiledParams {
    Product product;
    int slices;
    float* partials;  // [token][slice][row], if there are several slices
    int tile_side;

    CK_HOST_DEVICE float* partials_of(std::int64_t token, int slice) const {
        return partials + (token * slices + slice) * product.rows.panels() * panel_rows;
    }
};

template <class Spec>
struct TiledKernel {
    using Params = TiledParams;
    static constexpr Kind kind = Spec::kind;
    /// f16 holds fp8 exactly.
    static constexpr DataType type = kind == Kind::block_scaled ? DataType::f16 : Spec::x_type;
    using Unit = tiled::Instruction<Spec::config.unit, type>;
    using Stored = element_t<Spec::x_type>;
    using Element = element_t<type>;
    using Operand = Pack<Element, Unit::depth>;

    static constexpr int threads = 256, blocks_per_unit = 1, tokens = Spec::config.tokens;
    static constexpr bool is_available = Unit::is_available;
    static constexpr int waves_down = panel_rows / Unit::m, waves_across = threads / Unit::wave / waves_down;
    static constexpr int squares = tokens / waves_across / Unit::n, sum_count = Unit::m * Unit::n / Unit::wave;
    static constexpr int pitch = block_depth + run_length, runs_across = block_depth / run_length,
                         lines_at_once = threads / runs_across;
    static_assert(Unit::m == 16 && squares * waves_across * Unit::n == tokens,
                  "tokens: a multiple of 32, on a unit of 16 rows");

    struct Step {
        Element weights[panel_rows][pitch], x[tokens][pitch];
        float weight_scales[panel_rows], x_scales[tokens];
    };
    struct Results {
        float sums[tokens][panel_rows + 1];
    };
    static constexpr int shared_bytes = larger(sizeof(Step), sizeof(Results));

    /// A thread's part of `Lines` rows that are stored as they are.
    template <int Lines>
    struct PlainLines {
        Run<Stored> runs[Lines / lines_at_once];

        template <class RowAt>
        CK_DEVICE void load(RowAt row_at, int first, int length, bool is_aligned) {
            const int thread = gpu::thread_index();
            CK_UNROLL
            for (int i = 0; i < Lines / lines_at_once; ++i)
                runs[i] = load_run(row_at(i * lines_at_once + thread / runs_across),
                                   first + thread % runs_across * run_length, length, is_aligned);
        }

        CK_DEVICE void store(Element (*lines)[pitch]) const {
            const int thread = gpu::thread_index();
            CK_UNROLL
            for (int i = 0; i < Lines / lines_at_once; ++i) {
                Element* const to = &lines[i * lines_at_once + thread / runs_across][thread % runs_across * run_length];
                if constexpr (kind == Kind::block_scaled) {
                    round_to_pack<type, run_length>([&](int j) { return widen(runs[i][j]); }).store(to);
                } else {
                    runs[i].store(to);
                }
            }
        }
    };

    /// A step in registers.
    struct Fetched {
        std::conditional_t<kind == Kind::packed, Codes<Spec::weight_type, type>, PlainLines<panel_rows>> weights;
        PlainLines<tokens> x;
        float weight_scale, x_scale;

        CK_DEVICE void load(const Product& product, TokenTile tile, int panel, int block) {
            const int thread = gpu::thread_index(), first = block * block_depth;
            const auto token = [&](int line) { return tile.first + smaller(line, tile.count - 1); };
            if constexpr (kind == Kind::packed) {
                const BlockLayout layout{bits_of(Spec::weight_type), product.group_shift};
                weights.load(product.panel(tile.expert, panel, layout) + std::int64_t{block} * layout.bytes(),
                             {layout, {thread % Fragment::threads}}, thread / Fragment::threads);
            } else {
                weights.load(
                    [&](int line) { return product.weight_row<Stored>(tile.expert, panel * panel_rows + line); }, first,
                    product.k, product.weights.is_aligned);
            }
            x.load([&](int line) { return product.x.row<const Stored>(token(line)); }, first, product.k, true);
            if constexpr (kind == Kind::block_scaled) {
                weight_scale = product.weight_scale(tile.expert, panel * panel_rows + thread % panel_rows)[block];
                x_scale = *product.x_scales.at(token(thread % tokens), block);
            }
        }

        CK_DEVICE void store(Step& step) const {
            const int thread = gpu::thread_index();
            if constexpr (kind == Kind::packed) {
                const Fragment fragment{thread % Fragment::threads};
                const int first = thread / Fragment::threads * Fragment::depth;
                CK_UNROLL
                for (int pair = 0; pair < Fragment::pairs; ++pair)
                    Pack<Element, 2>{{weights.pair(pair)}}.store(
                        &step.weights[fragment.row(pair)][first + fragment.column(pair)]);
            } else {
                weights.store(step.weights);
            }
            x.store(step.x);
            if constexpr (kind == Kind::block_scaled) {
                if (thread < panel_rows) step.weight_scales[thread] = weight_scale;
                if (thread < tokens) step.x_scales[thread] = x_scale;
            }
        }
    };

    /// A wave's sums.
    struct Wave {
        int lane = gpu::thread_index() % Unit::wave;
        int first_row = gpu::thread_index() / Unit::wave % waves_down * Unit::m;
        int first_token = gpu::thread_index() / Unit::wave / waves_down * squares * Unit::n;
        typename Unit::Sums sums[squares]{};

        template <class Act>
        CK_DEVICE void for_each_sum(Act act) const {
            CK_UNROLL
            for (int i = 0; i < squares * sum_count; ++i) {
                const int square = i / sum_count, sum = i % sum_count;
                act(square, sum, first_token + square * Unit::n + Unit::column(lane, sum),
                    first_row + Unit::row(lane, sum));
            }
        }

        CK_DEVICE void multiply(typename Unit::Sums (&into)[squares], const Step& step) const {
            CK_UNROLL
            for (int first = 0; first < block_depth; first += Unit::depth * Unit::k_groups) {
                const int column = first + Unit::k_group(lane) * Unit::depth;
                Operand a[Unit::a_lines];
                CK_UNROLL
                for (int i = 0; i < Unit::a_lines; ++i)
                    a[i] = Operand::load(&step.weights[first_row + Unit::a_line(lane) + i * Unit::line_step][column]);
                CK_UNROLL
                for (int square = 0; square < squares; ++square) {
                    const Operand b[] = {
                        Operand::load(&step.x[first_token + square * Unit::n + Unit::b_line(lane)][column])};
                    Unit::multiply(into[square], a, b);
                }
            }
        }

        CK_DEVICE void add(const Step& step) {
            if constexpr (kind == Kind::block_scaled) {
                typename Unit::Sums fresh[squares]{};
                multiply(fresh, step);
                for_each_sum([&](int square, int sum, int token, int row) CK_INLINE_LAMBDA {
                    sums[square][sum] += fresh[square][sum] * (step.weight_scales[row] * step.x_scales[token]);
                });
            } else {
                multiply(sums, step);
            }
        }
    };

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        const Product& product = params.product;
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        // Neighbouring blocks share their weights.
        const int tiles = product.token_tiles(tokens);
        if (gpu::block_index() >= tiles * params.slices * product.rows.panels()) return;
        const int slice = gpu::block_index() / tiles % params.slices,
                  panel = gpu::block_index() / tiles / params.slices;
        const TokenTile tile = product.token_tile(gpu::block_index() % tiles, tokens);
        const int first = product.blocks() * slice / params.slices,
                  end = product.blocks() * (slice + 1) / params.slices;

        auto& step = *reinterpret_cast<Step*>(shared);
        Wave wave;
        Fetched fetched;
        fetched.load(product, tile, panel, first);
        for (int block = first; block < end; ++block) {
            fetched.store(step);
            gpu::block_barrier();
            if (block + 1 < end) fetched.load(product, tile, panel, block + 1);
            wave.add(step);
            gpu::block_barrier();
        }

        auto& results = *reinterpret_cast<Results*>(shared);
        wave.for_each_sum([&](int square, int sum, int token, int row)
                              CK_INLINE_LAMBDA { results.sums[token][row] = wave.sums[square][sum]; });
        gpu::block_barrier();
        const int row = panel * panel_rows + gpu::thread_index() % panel_rows;
        for (int token = gpu::thread_index() / panel_rows; token < tile.count; token += threads / panel_rows) {
            const auto sum_of = [&](int own) { return results.sums[token][own % panel_rows]; };
            if (params.slices > 1) {
                params.partials_of(tile.first + token, slice)[row] = sum_of(row);
            } else {
                product.write<Spec::out_type>(tile.expert, tile.first + token, row, sum_of);
            }
        }
    }
};

/// Adds the slices in order.
template <DataType Out>
struct SlicesKernel : ItemKernel {
    using Params = TiledParams;

    static CK_DEVICE void run(const Params& params, std::byte*) {
        const Product& product = params.product;
        gpu::wait_for_previous_kernel();
        const int rows = product.rows.panels() * panel_rows, side = params.tile_side;
        for_each_item(std::int64_t{product.token_tiles(side)} * side * rows, [&](std::int64_t item) {
            const auto line = static_cast<int>(item / rows);
            const TokenTile tile = product.token_tile(line / side, side);
            if (line % side >= tile.count) return;
            const int token = tile.first + line % side;
            product.write<Out>(tile.expert, token, static_cast<int>(item % rows), [&](int row) {
                float total = 0;
                for (int slice = 0; slice < params.slices; ++slice) total += params.partials_of(token, slice)[row];
                return total;
            });
        });
    }
};

struct CompiledTiled {
    int tokens, products_per_cycle;
    gpu::KernelHandle multiply, add_slices;
};

CK_API extern KernelFamily tiled_family;

template <class Spec>
struct TiledInstance {
    using Kernel = TiledKernel<Spec>;
    static constexpr CompiledTiled kernel{Kernel::tokens, Kernel::Unit::products_per_cycle, gpu::handle_of<Kernel>,
                                          gpu::handle_of<SlicesKernel<Spec::out_type>>};
    static constexpr InstanceRecord record = make_record<Spec>(tiled_family, &kernel, Kernel::tokens);
};

}  // namespace ck::detail::linear
