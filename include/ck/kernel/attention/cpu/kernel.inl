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
                    square[i] = row + i < rows.count() ? rows.scaled_q(row + i, column) : Vec<float>{};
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
        for (int key = 0; key < keys.size(); key += lines) {
            Vec<float> sums[lines][Vectors]{};
            multiply(sums, scratch.k + key * k_pitch, k_pitch, 1, line_of(scratch.q, k_pitch, row, 0),
                     rows.params.head_dim);
#pragma GCC unroll 24
            for (int n = 0; n < lines * Vectors; ++n)
                store(scratch.scores + (key + n / Vectors) * panel + n % Vectors * width,
                      sums[n / Vectors][n % Vectors]);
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

    void start() const {
        for (int row = 0; row < rows.count(); ++row) {
            for (int column = 0; column < k_pitch; column += width)
                store(scratch.q + row * k_pitch + column, rows.scaled_q(row, column));
            std::fill_n(scratch.sums + row * v_pitch, v_pitch, 0.0F);
            scratch.maxima[row] = attention::minus_infinity;
            scratch.weights[row] = 0;
        }
    }

    /// Those of a vector of keys.
    [[gnu::always_inline]] Vec<float> scores_of(const float* q, const float* k) const {
        Vec<float> sums[width]{};
        for (int column = 0; column < k_pitch; column += width) {
            const auto own = load<Vec<float>>(q + column);
#pragma GCC unroll 16
            for (int i = 0; i < width; ++i)
                sums[i] = multiply_add(own, load<Vec<float>>(k + i * k_pitch + column), sums[i]);
        }
        transpose(sums);
#pragma GCC unroll 16
        for (int i = width - 1; i > 0; --i) sums[(i - 1) / 2] += sums[i];
        return sums[0];
    }

    template <int Vectors>
    [[gnu::always_inline]] void add_values(float* totals, const float* v, int keys, float factor) const {
        Vec<float> sums[Vectors]{};
        for (int key = 0; key < keys; ++key, v += v_pitch) {
#pragma GCC unroll 8
            for (int j = 0; j < Vectors; ++j)
                sums[j] = multiply_add(broadcast(scratch.scores[key]), load<Vec<float>>(v + j * width), sums[j]);
        }
#pragma GCC unroll 8
        for (int j = 0; j < Vectors; ++j)
            store(totals + j * width, load<Vec<float>>(totals + j * width) * factor + sums[j]);
    }

    void attend(attention::Span block) const {
        Vec<int> numbers;
        for (int i = 0; i < width; ++i) numbers[i] = block.first + i;
        const Vec<float> none = broadcast(attention::minus_infinity);
        for (int row = 0; row < rows.count(); ++row) {
            const attention::Span seen = rows.seen_by(row);
            Vec<float> maxima = none, total{};
            for (int key = 0; key < block.size(); key += width) {
                Vec<float> scores = scores_of(scratch.q + row * k_pitch, scratch.k + key * k_pitch);
                if (rows.params.bias.data != nullptr) scores += rows.bias(row, block.first + key);
                scores = numbers >= seen.first - key ? scores : none;
                scores = numbers < seen.end - key ? scores : none;
                store(scratch.scores + key, scores);
                maxima = scores > maxima ? scores : maxima;
            }
            const float old = scratch.maxima[row];
            for (int i = 0; i < width; ++i) scratch.maxima[row] = larger(scratch.maxima[row], +maxima[i]);
            const float reference = attention::Running{scratch.maxima[row]}.reference(),
                        factor = exponentials(broadcast(old - reference))[0];
            for (int key = 0; key < block.size(); key += width) {
                const Vec<float> weights = exponentials(load<Vec<float>>(scratch.scores + key) - reference);
                store(scratch.scores + key, weights);
                total += weights;
            }
            scratch.weights[row] *= factor;
            for (int i = 0; i < width; ++i) scratch.weights[row] += total[i];

            float* const totals = scratch.sums + row * v_pitch;
            int column = 0;
            for (; column + 4 * width <= v_pitch; column += 4 * width)
                add_values<4>(totals + column, scratch.v + column, block.size(), factor);
            for (; column < v_pitch; column += width)
                add_values<1>(totals + column, scratch.v + column, block.size(), factor);
        }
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
            queries.rows.widen_keys(params.k, params.head_dim, {first, round_up(block.end, lanes<float>)}, scratch.k);
            queries.rows.widen_keys(params.v, params.value_dim, block, scratch.v);
            queries.attend(block);
        }
        queries.finish();
        for (int row = 0; row < queries.rows.count(); ++row)
            attention::Running{scratch.maxima[row], scratch.weights[row]}.write(params, work, queries.rows.query(row));
    }
};
