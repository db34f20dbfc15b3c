// Attention on the matrix instructions of every GPU, for any strides. Each wave keeps 16 queries and their sums in
// registers. A block of keys and its values pass through LDS, while the next are on their way to registers.
#pragma once

#include "ck/kernel/attention/gpu/merge.hpp"
#include "ck/kernel/attention/gpu/wave_product.hpp"

namespace ck::detail::attention {

struct TiledConfig {
    tiled::Unit unit;
    Tile tile;  // queries, keys and the largest head size
    /// The columns of v that one pass over the keys takes.
    int values;
};

/// `Count` neighbours of a row, which is null if it reads as zeros. So do the columns from `length` on.
template <int Count, class Element>
CK_DEVICE Pack<Element, Count> load_columns(const Heads& tensor, const Element* row, int first, int length) {
    if constexpr (Count > 8) {
        return bit_cast<Pack<Element, Count>>(Packs<Element, 8, 2>{
            {load_columns<8>(tensor, row, first, length), load_columns<8>(tensor, row, first + 8, length)}});
    } else {
        if (row == nullptr || first >= length) return {};
        if (tensor.has_vectors) return Pack<Element, Count>::load(row + first);
        const Element* const from = row + first * tensor.column_stride;
        return Pack<Element, Count>::of([&](int i) { return from[i * tensor.column_stride]; });
    }
}

template <class Spec>
struct TiledKernel {
    using Params = attention::Params;
    using Element = element_t<Spec::type>;
    using Product = WaveProduct<Spec::config.unit, Spec::type>;
    using Operand = typename Product::Operand;

    static constexpr int rows = Spec::config.tile.m, keys = Spec::config.tile.n, head = Spec::config.tile.k,
                         values = Spec::config.values, step = Product::step, own_queries = Product::own_queries;
    static constexpr int threads = rows / Product::queries * Product::Unit::wave, blocks_per_unit = 1;
    static constexpr bool is_available = Product::Unit::is_available;
    static_assert(rows % Product::queries == 0 && keys % step == 0 && head % step == 0 && values % step == 0,
                  "tile: its sides and the values must be multiples of the unit's");
    using Scores = HeldScores<Spec::type, keys, Product::run, Product::parts, Product::lane_step>;

    struct Block {
        Element k[keys][head + Product::padding];
        Element v[values][keys + Product::padding];
    };
    static constexpr int shared_bytes = sizeof(Block);

    /// A thread's part of a block: runs of eight columns. Those of v come from two keys, which transposes to words.
    struct Fetched {
        using Run = Pack<Element, 8>;
        static constexpr int k_items = keys * head / 8, v_items = keys / 2 * values / 8;
        Run k[ceil_div(k_items, threads)], v[ceil_div(v_items, threads)][2];

        /// Calls act(turn, key, column) for each of this thread's.
        template <class Act>
        static CK_DEVICE void for_each_of_k(Act act) {
            CK_UNROLL
            for (int turn = 0; turn * threads < k_items; ++turn) {
                const int item = turn * threads + gpu::thread_index();
                if (k_items % threads == 0 || item < k_items) act(turn, item / (head / 8), item % (head / 8) * 8);
            }
        }
        template <class Act>
        static CK_DEVICE void for_each_of_v(Act act) {
            CK_UNROLL
            for (int turn = 0; turn * threads < v_items; ++turn) {
                const int item = turn * threads + gpu::thread_index();
                if (v_items % threads == 0 || item < v_items)
                    act(turn, item % keys / 2 * 2, item / keys * 16 + item % 2 * 8);
            }
        }

        CK_DEVICE void load(const Params& params, const Work& work, int block, int first_column) {
            const auto row_of = [&](const Heads& tensor, int key) CK_INLINE_LAMBDA -> const Element* {
                if (!work.live.has(block * keys + key)) return nullptr;
                const Rows place = params.place_of(work, block * keys + key);
                return place.entry < 0 ? nullptr : tensor.row<const Element>(place.entry, work.kv_head, place.first);
            };
            for_each_of_k([&](int turn, int key, int column) CK_INLINE_LAMBDA {
                k[turn] = load_columns<8>(params.k, row_of(params.k, key), column, params.head_dim);
            });
            for_each_of_v([&](int turn, int key, int column) CK_INLINE_LAMBDA {
                CK_UNROLL
                for (int i = 0; i < 2; ++i)
                    v[turn][i] =
                        load_columns<8>(params.v, row_of(params.v, key + i), first_column + column, params.value_dim);
            });
        }

        CK_DEVICE void store(Block& block) const {
            for_each_of_k([&](int turn, int key, int column)
                              CK_INLINE_LAMBDA { k[turn].store(&block.k[Product::place_of(key)][column]); });
            for_each_of_v([&](int turn, int key, int column) CK_INLINE_LAMBDA {
                CK_UNROLL
                for (int i = 0; i < 8; ++i) {
                    const Pack<Element, 2> pair{{gpu::choose_bytes(v[turn][0].words[i / 2], v[turn][1].words[i / 2],
                                                                   i % 2 == 0 ? 0x5410 : 0x7632)}};
                    pair.store(&block.v[Product::place_of(column + i)][key]);
                }
            });
        }
    };

    struct Wave {
        const Params& params;
        const Work& work;
        Product product{};
        int first_row = gpu::thread_index() / Product::Unit::wave * Product::queries;
        Operand q[head / step][own_queries];
        typename Product::Sums sums[values / step];
        Running running[own_queries];

        CK_DEVICE Wave(const Params& all, const Work& own_work) : params(all), work(own_work) {
            CK_UNROLL
            for (int own = 0; own < own_queries; ++own) {
                const Query query = params.query_at(work, row(own));
                const Element* const from = work.positions.has(query.position)
                                                ? params.row_of<const Element>(params.q, work.queries, query)
                                                : nullptr;
                CK_UNROLL
                for (int i = 0; i < head / step; ++i)
                    q[i][own] =
                        load_columns<Product::Unit::depth>(params.q, from, i * step + product.depth(), params.head_dim);
            }
        }

        CK_DEVICE int row(int own) const { return first_row + product.query(own); }
        CK_DEVICE bool has_queries() const { return work.positions.has(params.query_at(work, first_row).position); }

        CK_DEVICE void attend(const Block& block, int number) {
            float scores[own_queries][Scores::count];
            CK_UNROLL
            for (int line = 0; line < keys / step; ++line) {
                typename Product::Sums fresh;
                CK_UNROLL
                for (int i = 0; i < head / step; ++i) product.multiply(fresh, q[i], &block.k[line * step], i * step);
                CK_UNROLL
                for (int i = 0; i < own_queries * Product::run; ++i)
                    scores[i / Product::run][line * Product::run + i % Product::run] =
                        fresh.get(i / Product::run, i % Product::run);
            }
            CK_UNROLL
            for (int own = 0; own < own_queries; ++own) {
                const auto score = [&](int i) CK_INLINE_LAMBDA -> float& { return scores[own][i]; };
                if (!Scores::plain_blocks(params, work).has(number))
                    Scores::bias_and_mask(params, work, row(own), product.part(), number, score);
                const float factor = Scores::raise(params, running[own], score);
                running[own].template weigh<Scores::count>(score, params.exponent_scale());
                CK_UNROLL
                for (int line = 0; line < values / step; ++line) sums[line].scale(own, factor);
            }
            CK_UNROLL
            for (int i = 0; i < keys / step; ++i) {
                Operand weights[own_queries];
                CK_UNROLL
                for (int own = 0; own < own_queries; ++own)
                    weights[own] = product.operand_of(&scores[own][i * Product::run]);
                CK_UNROLL
                for (int line = 0; line < values / step; ++line)
                    product.multiply(sums[line], weights, &block.v[line * step], i * step);
            }
        }

        CK_DEVICE void write(int first_column) const {
            constexpr int run = Product::run;
            CK_UNROLL
            for (int own = 0; own < own_queries; ++own) {
                const Running total = Scores::total_of(running[own]);
                const Query query = params.query_at(work, row(own));
                if (!work.positions.has(query.position)) continue;
                if (first_column == 0 && product.part() == 0) total.write(params, work, query);
                const float normaliser = 1 / total.weight;
                CK_UNROLL
                for (int line = 0; line < values / step; ++line) {
                    const int column = first_column + line * step + product.part() * run;
                    const auto sum = [&](int i) CK_INLINE_LAMBDA { return sums[line].get(own, i); };
                    if (column >= params.value_dim) continue;
                    if (params.is_split()) {
                        Pack<float, run>::of(sum).store(params.partial(work.sequence, query, work.split) + column);
                        continue;
                    }
                    const auto results = round_to_pack<Spec::type, run>([&](int i) {
                                             return sum(i) * normaliser;
                                         }).or_zeros(total.weight != 0);
                    Element* const to =
                        params.row_of<Element>(params.out, work.queries, query) + column * params.out.column_stride;
                    if (params.out.has_vectors) {
                        results.store(to);
                    } else {
                        CK_UNROLL
                        for (int i = 0; i < run; ++i) to[i * params.out.column_stride] = results[i];
                    }
                }
            }
        }
    };

    static CK_DEVICE void pass(const Params& params, const Work& work, int first_column, Block& block) {
        Fetched fetched;
        Wave wave(params, work);
        // The turn before the first only fetches, which spares a second copy of that code.
        CK_NO_UNROLL
        for (int number = work.blocks.first - 1; number < work.blocks.end; ++number) {
            const bool has_block = number >= work.blocks.first;
            if (has_block) fetched.store(block);
            gpu::block_barrier();
            if (number + 1 < work.blocks.end) fetched.load(params, work, number + 1, first_column);
            if (has_block && wave.has_queries()) wave.attend(block, number);
            gpu::block_barrier();
        }
        wave.write(first_column);
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        CK_NO_UNROLL
        for (int number = gpu::block_index(); number < params.grid.works(); number += gpu::block_count()) {
            const Work work = gpu::uniform(params.work_at(number));
            CK_NO_UNROLL
            for (int column = 0; work.exists() && column < params.value_dim; column += values)
                pass(params, work, column, *reinterpret_cast<Block*>(shared));
        }
    }
};

struct CompiledTiled {
    TiledConfig config;
    int products_per_cycle;
    gpu::KernelHandle attend, merge;
};

CK_API extern KernelFamily tiled_family;

template <class Spec>
struct TiledInstance {
    using Kernel = TiledKernel<Spec>;
    static constexpr CompiledTiled kernel{Spec::config, Kernel::Product::Unit::products_per_cycle,
                                          gpu::handle_of<Kernel>, gpu::handle_of<MergeKernel<Spec::type>>};
    static constexpr InstanceRecord record = make_record<Spec>(tiled_family, &kernel, max_head_dim - Kernel::head);
};

}  // namespace ck::detail::attention
