// Attention on the matrix instructions of every GPU, for any strides. Each wave keeps 16 queries and their sums in
// registers. A block of keys and its values pass through LDS, while the next are on their way to registers.
#pragma once

#include "ck/kernel/attention/gpu/key_block.hpp"
#include "ck/kernel/attention/gpu/merge.hpp"

namespace ck::detail::attention {

struct TiledConfig {
    tiled::Unit unit;
    Tile tile;  // queries, keys and the largest head size
    /// The columns of v that a block takes. Several share a work that has more.
    int values;
};

struct TiledParams : Params {
    int first_work;  // of this launch
    FastDivisor column_parts;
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
    using Params = TiledParams;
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

    using Block = KeyBlock<Product, keys, head, values, threads>;
    static constexpr int shared_bytes = sizeof(Block);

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
                if (!work.plain.has(number))
                    Scores::bias_and_mask(params, work, row(own), product.part(), number, score);
                const float scale = params.exponent_scale();
                const float factor = running[own].raise(Scores::largest_of(Scores::own_largest(score)), scale);
                const float offset = running[own].template offset_for<Scores::count>(score, scale);
                running[own].template weigh<Scores::count>(score, scale, offset);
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
                if (first_column == 0 && product.part() == 0) total.write(params, work, row(own));
                const float normaliser = 1 / total.weight;
                CK_UNROLL
                for (int line = 0; line < values / step; ++line) {
                    const int column = first_column + line * step + product.part() * run;
                    const auto sum = [&](int i) CK_INLINE_LAMBDA { return sums[line].get(own, i); };
                    if (column >= params.value_dim) continue;
                    if (work.is_split()) {
                        Pack<float, run>::of(sum).store(params.partial(work.slot, row(own)) + column);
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

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::wait_for_previous_kernel();
        gpu::release_next_kernel();
        const auto [number, part] = params.column_parts.divide(gpu::block_index());
        const Work work = gpu::uniform(params.work_at(params.first_work + number));
        if (!work.exists()) return;
        const typename Block::Source source{params, work, part * values};
        const bool has_vectors = params.k.has_vectors && params.v.has_vectors;
        Block& block = *reinterpret_cast<Block*>(shared);
        Wave wave(params, work);
        typename Block::Fetched fetched;
        if (has_vectors) fetched.load(source, work.blocks.first);
        CK_NO_UNROLL
        for (int index = work.blocks.first; index < work.blocks.end; ++index) {
            if (has_vectors) {
                fetched.store(block, params);
            } else {
                block.copy_elements(source, index);
            }
            gpu::block_barrier();
            if (has_vectors && index + 1 < work.blocks.end) fetched.load(source, index + 1);
            if (wave.has_queries()) wave.attend(block, index);
            gpu::block_barrier();
        }
        wave.write(source.first_column);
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
