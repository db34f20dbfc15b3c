// Attention in the vectors of the enclosing instruction set. Scores are scaled before their maximum is taken.

#include "ck/kernel/attention/cpu/rows.inl"

/// A lane has a query. Both products then broadcast the elements of k or v, and the softmax never looks across lanes.
template <DataType Type>
struct ManyQueries {
    static constexpr int width = lanes<float>, most_vectors = 3, panel = most_vectors * width;
    /// The keys, or columns of v, whose sums are in registers at once.
    static constexpr int lines = vector_bytes == 64 ? 8 : 4;
    static_assert(panel <= AttentionScratch::max_panel && AttentionScratch::rows % panel == 0);

    AttentionRows<Type> rows;
    AttentionScratch& scratch;
    int k_pitch, v_pitch;

    /// A panel of queries has a line of `panel` floats for each column.
    static float* line_of(float* tile, int pitch, int row, int column) {
        return tile + (row / panel * pitch + column) * panel + row % panel;
    }

    template <int Vectors>
    [[gnu::always_inline]] static void multiply(Vec<float> (&sums)[lines][Vectors], const float* scalars, int line_step,
                                                int depth_step, const float* vectors, int depth) {
        for (int i = 0; i < depth; ++i, scalars += depth_step, vectors += panel) {
            Vec<float> loaded[Vectors];
#pragma GCC unroll 3
            for (int j = 0; j < Vectors; ++j) loaded[j] = load<Vec<float>>(vectors + j * width);
#pragma GCC unroll 24
            for (int n = 0; n < lines * Vectors; ++n) {
                Vec<float>& sum = sums[n / Vectors][n % Vectors];
                sum = multiply_add(broadcast(scalars[n / Vectors * line_step]), loaded[n % Vectors], sum);
            }
        }
    }

    void start() const {
        for (int row = 0; row < rows.count(); row += width) {
            for (int column = 0; column < k_pitch; column += width) {
                Vec<float> square[width];
                for (int i = 0; i < width; ++i)
                    square[i] = row + i < rows.count() ? rows.q(row + i, column) : Vec<float>{};
                transpose(square);
                for (int i = 0; i < width; ++i) store(line_of(scratch.q, k_pitch, row, column + i), square[i]);
            }
            for (int column = 0; column < v_pitch; ++column)
                store(line_of(scratch.sums, v_pitch, row, column), Vec<float>{});
            for (int own = row; own < row + width; ++own) {
                const attention::Span seen = rows.seen_by(smaller(own, rows.count() - 1));
                scratch.firsts[own] = seen.first;
                scratch.ends[own] = seen.end;
                scratch.maxima[own] = attention::minus_infinity;
                scratch.weights[own] = 0;
            }
        }
    }

    void add_bias(int row, attention::Span keys, float* scores) const {
        for (int key = keys.first; key < keys.end; key += width) {
            Vec<float> square[width];
            for (int i = 0; i < width; ++i) square[i] = row + i < rows.count() ? rows.bias(row + i, key) : Vec<float>{};
            transpose(square);
            for (int i = 0; i < smaller(width, keys.end - key); ++i, scores += panel)
                store(scores, load<Vec<float>>(scores) + square[i]);
        }
    }

    /// Turns the scores of a vector of rows into weights. Returns what their earlier sums must be multiplied by.
    Vec<float> weigh(int row, attention::Span keys, float* scores) const {
        if (rows.params.bias.data != nullptr) add_bias(row, keys, scores);
        const Vec<float> none = broadcast(attention::minus_infinity), old = load<Vec<float>>(scratch.maxima + row);
        if (keys.first < scratch.firsts[row + width - 1] || keys.end > scratch.ends[row]) {
            const auto firsts = load<Vec<int>>(scratch.firsts + row), ends = load<Vec<int>>(scratch.ends + row);
            for (int i = 0; i < keys.size(); ++i) {
                const Vec<float> score = firsts <= keys.first + i ? load<Vec<float>>(scores + i * panel) : none;
                store(scores + i * panel, ends > keys.first + i ? score : none);
            }
        }
        Vec<float> maximum = old;
        for (int i = 0; i < keys.size(); ++i) {
            const auto score = load<Vec<float>>(scores + i * panel);
            maximum = score > maximum ? score : maximum;
        }
        const Vec<float> reference = maximum == none ? Vec<float>{} : maximum, factor = exponentials(old - reference);
        Vec<float> total{};
        for (int i = 0; i < keys.size(); ++i) {
            const Vec<float> weight = exponentials(load<Vec<float>>(scores + i * panel) - reference);
            store(scores + i * panel, weight);
            total += weight;
        }
        store(scratch.maxima + row, maximum);
        store(scratch.weights + row, load<Vec<float>>(scratch.weights + row) * factor + total);
        return factor;
    }

    template <int Vectors>
    void attend_panel(int row, attention::Span keys) const {
        const float scale = rows.params.scale;
        for (int key = 0; key < keys.size(); key += lines) {
            Vec<float> sums[lines][Vectors]{};
            multiply(sums, scratch.k + key * k_pitch, k_pitch, 1, line_of(scratch.q, k_pitch, row, 0),
                     rows.params.head_dim);
#pragma GCC unroll 24
            for (int n = 0; n < lines * Vectors; ++n)
                store(scratch.scores + (key + n / Vectors) * panel + n % Vectors * width,
                      sums[n / Vectors][n % Vectors] * scale);
        }
        Vec<float> factors[Vectors];
        for (int j = 0; j < Vectors; ++j) factors[j] = weigh(row + j * width, keys, scratch.scores + j * width);
        for (int column = 0; column < rows.params.value_dim; column += lines) {
            Vec<float> sums[lines][Vectors]{};
            multiply(sums, scratch.v + column, 1, v_pitch, scratch.scores, keys.size());
            float* const totals = line_of(scratch.sums, v_pitch, row, column);
#pragma GCC unroll 24
            for (int n = 0; n < lines * Vectors; ++n) {
                float* const total = totals + n / Vectors * panel + n % Vectors * width;
                store(total,
                      multiply_add(load<Vec<float>>(total), factors[n % Vectors], sums[n / Vectors][n % Vectors]));
            }
        }
    }

    void attend(attention::Span block) const {
        rows.widen_keys(rows.params.k, rows.params.head_dim, {block.first, round_up(block.end, lines)}, scratch.k);
        rows.widen_keys(rows.params.v, rows.params.value_dim, block, scratch.v);
        for (int row = 0; row < rows.count(); row += panel) {
            const int count = smaller(panel, rows.count() - row), vectors = ceil_div(count, width);
            const attention::Span keys{block.first, smaller(block.end, scratch.ends[row + count - 1])};
            if (keys.end <= larger(keys.first, scratch.firsts[row])) continue;
            if (vectors == 1) attend_panel<1>(row, keys);
            if (vectors == 2) attend_panel<2>(row, keys);
            if (vectors == 3) attend_panel<3>(row, keys);
        }
    }

    void finish() const {
        for (int row = 0; row < rows.count(); row += width) {
            for (int column = 0; column < v_pitch; column += width) {
                Vec<float> square[width];
                for (int i = 0; i < width; ++i)
                    square[i] = load<Vec<float>>(line_of(scratch.sums, v_pitch, row, column + i));
                transpose(square);
                for (int i = 0; i < smaller(width, rows.count() - row); ++i)
                    rows.write_sums(row + i, column, square[i], scratch.weights[row + i]);
            }
        }
    }
};

/// Too few to fill the lanes, as in decoding. A lane has a column in the products, and a key in the softmax.
template <DataType Type>
struct FewQueries {
    static constexpr int width = lanes<float>, most = width / 4 + 1;

    AttentionRows<Type> rows;
    AttentionScratch& scratch;
    int k_pitch, v_pitch;

    /// Where the rows of a block lie. They are whole vectors.
    template <class Element>
    struct Block {
        attention::Span keys;
        const Element *k[AttentionScratch::keys], *v[AttentionScratch::keys];
    };

    void start() const {
        for (int row = 0; row < rows.count(); ++row) {
            for (int column = 0; column < k_pitch; column += width)
                store(scratch.q + row * k_pitch + column, rows.q(row, column));
            std::fill_n(scratch.sums + row * v_pitch, v_pitch, 0.0F);
            scratch.maxima[row] = attention::minus_infinity;
            scratch.weights[row] = 0;
        }
    }

    /// Those of a vector of keys.
    template <class Element>
    [[gnu::always_inline]] Vec<float> scores_of(const float* q, const Element* const* k) const {
        Vec<float> sums[width]{};
        for (int column = 0; column < k_pitch; column += width) {
            const auto own = load<Vec<float>>(q + column);
#pragma GCC unroll 16
            for (int i = 0; i < width; ++i) sums[i] = multiply_add(own, load_words<float>(k[i] + column), sums[i]);
        }
        transpose(sums);
#pragma GCC unroll 16
        for (int i = width - 1; i > 0; --i) sums[(i - 1) / 2] += sums[i];
        return sums[0] * rows.params.scale;
    }

    /// Leaves a row's weights in the scratch. Returns what its earlier sums must be multiplied by.
    template <class Element>
    float weigh(int row, const Block<Element>& block) const {
        Vec<int> numbers;
        for (int i = 0; i < width; ++i) numbers[i] = block.keys.first + i;
        const Vec<float> none = broadcast(attention::minus_infinity);
        const attention::Span seen = rows.seen_by(row);
        Vec<float> maxima = none, total{};
        for (int key = 0; key < block.keys.size(); key += width) {
            Vec<float> scores = scores_of(scratch.q + row * k_pitch, block.k + key);
            if (rows.params.bias.data != nullptr) scores += rows.bias(row, block.keys.first + key);
            scores = numbers >= seen.first - key ? scores : none;
            scores = numbers < seen.end - key ? scores : none;
            store(scratch.scores + key, scores);
            maxima = scores > maxima ? scores : maxima;
        }
        const float old = scratch.maxima[row];
        for (int i = 0; i < width; ++i) scratch.maxima[row] = larger(scratch.maxima[row], +maxima[i]);
        const float reference = attention::Running{scratch.maxima[row]}.reference(),
                    factor = exponentials(broadcast(old - reference))[0];
        for (int key = 0; key < block.keys.size(); key += width) {
            const Vec<float> weights = exponentials(load<Vec<float>>(scratch.scores + key) - reference);
            store(scratch.scores + key, weights);
            total += weights;
        }
        scratch.weights[row] *= factor;
        for (int i = 0; i < width; ++i) scratch.weights[row] += total[i];
        return factor;
    }

    /// Takes runs of that many vectors from `column` on, while they fit. Returns the column after them.
    template <int Vectors, class Element>
    int add_values(int row, int column, const Block<Element>& block, float factor) const {
        for (; column + Vectors * width <= v_pitch; column += Vectors * width) {
            Vec<float> sums[Vectors]{};
            for (int key = 0; key < block.keys.size(); ++key) {
#pragma GCC unroll 8
                for (int j = 0; j < Vectors; ++j)
                    sums[j] = multiply_add(broadcast(scratch.scores[key]),
                                           load_words<float>(block.v[key] + column + j * width), sums[j]);
            }
            float* const totals = scratch.sums + row * v_pitch + column;
#pragma GCC unroll 8
            for (int j = 0; j < Vectors; ++j)
                store(totals + j * width, load<Vec<float>>(totals + j * width) * factor + sums[j]);
        }
        return column;
    }

    template <class Element>
    void attend_block(const Block<Element>& block) const {
        for (int row = 0; row < rows.count(); ++row) {
            const float factor = weigh(row, block);
            const int after_eights = add_values<8>(row, 0, block, factor);
            add_values<1>(row, add_values<4>(row, after_eights, block, factor), block, factor);
        }
    }

    void attend(attention::Span keys) const {
        const attention::Params& params = rows.params;
        const int count = round_up(keys.size(), width);
        if (params.k.column_stride == 1 && params.v.column_stride == 1 && params.head_dim == k_pitch &&
            params.value_dim == v_pitch) {
            static constexpr element_t<Type> zeros[max_head_dim]{};
            Block<element_t<Type>> block;
            block.keys = keys;
            for (int i = 0; i < count; ++i) {
                const auto *const k = rows.key_row(params.k, keys.first + i), *const v = rows.key_row(params.v,
                                                                                                      keys.first + i);
                block.k[i] = k == nullptr ? zeros : k;
                block.v[i] = v == nullptr ? zeros : v;
                rows.prefetch_next_block(params.k, k_pitch, keys.first + i);
                rows.prefetch_next_block(params.v, v_pitch, keys.first + i);
            }
            return attend_block(block);
        }
        rows.widen_keys(params.k, params.head_dim, {keys.first, keys.first + count}, scratch.k);
        rows.widen_keys(params.v, params.value_dim, keys, scratch.v);
        Block<float> block;
        block.keys = keys;
        for (int i = 0; i < count; ++i) {
            block.k[i] = scratch.k + i * k_pitch;
            block.v[i] = scratch.v + i * v_pitch;
        }
        attend_block(block);
    }

    void finish() const {
        for (int row = 0; row < rows.count(); ++row) {
            for (int column = 0; column < v_pitch; column += width)
                rows.write_sums(row, column, load<Vec<float>>(scratch.sums + row * v_pitch + column),
                                scratch.weights[row]);
        }
    }
};

struct AttentionKernels {
    template <DataType Type>
    static void attend(const attention::Params& params, const attention::Work& work, AttentionScratch& scratch) {
        const AttentionRows<Type> rows{params, work};
        const int k_pitch = round_up(params.head_dim, lanes<float>), v_pitch = round_up(params.value_dim, lanes<float>);
        if (rows.count() <= FewQueries<Type>::most) {
            run(FewQueries<Type>{rows, scratch, k_pitch, v_pitch});
        } else {
            run(ManyQueries<Type>{rows, scratch, k_pitch, v_pitch});
        }
    }

    template <class Queries>
    static void run(const Queries& queries) {
        const auto& [params, work] = queries.rows;
        AttentionScratch& scratch = queries.scratch;
        queries.start();
        for (int number = work.blocks.first; number < work.blocks.end; ++number) {
            const int first = number * AttentionScratch::keys;
            const attention::Span block{first, smaller(first + AttentionScratch::keys, work.live.end)};
            if (block.size() <= 0) break;
            queries.attend(block);
        }
        queries.finish();
        for (int row = 0; row < queries.rows.count(); ++row)
            attention::Running{scratch.maxima[row], scratch.weights[row]}.write(params, work, row);
    }
};
