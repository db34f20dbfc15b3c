// The linear layer for the enclosing instruction set. Four rows of weights are widened to floats, a stretch at a time,
// and multiplied by all tokens of a tile.
//
// Packed weights stay in the order that they have: the 16 words of four threads give 16 neighbouring floats for each
// place in a word. The activations are put in that order instead.

struct LinearKernels {
    using Floats = Vec<float>;
    using Words = Vec<std::uint32_t>;
    using Integers = Vec<std::int32_t>;
    static constexpr int width = lanes<float>, stretch = 1024, rows_at_once = 4, words_of_row = 16;
    using Widened = float[rows_at_once][stretch];

    /// Within half a block: the column of that float.
    static constexpr int column_of(linear::BlockLayout layout, int place) {
        const int per_word = layout.pairs_per_word(), word = place % words_of_row, run = place / words_of_row;
        const int vector = run / per_word, slot = run % per_word * 2;
        const int pair = (vector * 4 + word % 4) * per_word + slot % per_word;
        return pair / 2 * 8 + word / 4 * 2 + slot / per_word;
    }

    template <class Spec>
    static void widen_token(const linear::Product& product, int token, float* to) {
        constexpr int half = linear::Fragment::depth;
        const auto* const from = product.x.row<const element_t<Spec::x_type>>(token);
        for (int first = 0; first < product.blocks() * linear::block_depth; first += half) {
            float plain[half];
            const float scale =
                Spec::kind == linear::Kind::block_scaled ? *product.x_scales.at(token, first / linear::block_depth) : 1;
            widen_run(from, first, half, product.k, scale, plain);
#pragma GCC unroll 64
            for (int i = 0; i < half; ++i)
                to[first + i] =
                    plain[Spec::kind == linear::Kind::packed ? column_of({bits_of(Spec::weight_type), 0}, i) : i];
        }
    }

    template <class Spec>
    static void multiply(const linear::Product& product, const float* x, linear::TokenTile tile, int panel) {
        constexpr int tokens_at_once = width == 16 ? 4 : 2;
        const int depth = product.blocks() * linear::block_depth, first_row = panel * linear::panel_rows;
        float sums[linear_tile_tokens][linear::panel_rows];
        std::fill_n(sums[0], tile.count * linear::panel_rows, 0);
        alignas(cache_line_bytes) Widened weights;
        for (int first = 0; first < depth; first += stretch) {
            const int length = smaller(stretch, depth - first);
            for (int quad = 0; quad < linear::panel_rows / rows_at_once; ++quad) {
                const int row = quad / 4 * 16 + quad % 4 * 2;
                widen_rows<Spec>(product, tile.expert, first_row + row, first, length, weights);
                int token = 0;
                for (; token + tokens_at_once <= tile.count; token += tokens_at_once)
                    add_dots<tokens_at_once>(weights, x + std::int64_t{token} * depth + first, depth, length,
                                             &sums[token][row]);
                for (; token < tile.count; ++token)
                    add_dots<1>(weights, x + std::int64_t{token} * depth + first, depth, length, &sums[token][row]);
            }
        }
        for (int token = 0; token < tile.count; ++token) {
            for (int row = 0; row < linear::panel_rows; ++row)
                product.write<Spec::out_type>(tile.expert, tile.first + token, first_row + row,
                                              [&](int own) { return sums[token][own - first_row]; });
        }
    }

private:
    /// Of the four that are widened together. They are those of eight neighbouring threads.
    static constexpr int row_of(int i) { return i / 2 + i % 2 * 8; }

    /// With zeros from `end` on.
    template <class Element>
    [[gnu::always_inline]] static void widen_run(const Element* row, int first, int count, int end, float scale,
                                                 float* to) {
        int i = 0;
        for (; i < count && first + i + width <= end; i += width)
            store(to + i, load_words<float>(row + first + i) * scale);
        for (; i < count; ++i) to[i] = first + i < end ? widen(row[first + i]) * scale : 0;
    }

    template <class Spec>
    static void widen_rows(const linear::Product& product, int expert, int row, int first, int length, Widened& to) {
        if constexpr (Spec::kind == linear::Kind::packed) {
            const linear::BlockLayout layout{bits_of(Spec::weight_type), product.group_shift};
            const std::byte* block = product.panel(expert, row / linear::panel_rows, layout) +
                                     std::int64_t{first / linear::block_depth} * layout.bytes();
            const int thread = row % linear::panel_rows / 16 * 32 + row % 8 * 4;
            for (int at = 0; at < length; at += linear::block_depth, block += layout.bytes()) {
                // One stretch ahead. The quads of a panel take turns to ask for a sixteenth of each block.
                for (int line = 0; line < layout.bytes() / 16; line += cache_line_bytes)
                    __builtin_prefetch(block + std::int64_t{stretch / linear::block_depth} * layout.bytes() +
                                           thread / 8 * layout.bytes() / 16 + line,
                                       0, 2);
                for (int i = 0; i < 4; ++i) {
                    const int half = i / 2, place = at + half * linear::Fragment::depth;
                    widen_half<Spec>(block, layout, half, {thread + i % 2 * 4},
                                     {to[i % 2 * 2] + place, to[i % 2 * 2 + 1] + place});
                }
            }
        } else {
            for (int i = 0; i < rows_at_once; ++i) {
                const auto* const from = product.weight_row<element_t<Spec::weight_type>>(expert, row + row_of(i));
                const float* const scales =
                    Spec::kind == linear::Kind::dense ? nullptr : product.weight_scale(expert, row + row_of(i));
                for (int at = 0; at < length; at += linear::block_depth)
                    widen_run(from, first + at, linear::block_depth, product.k,
                              scales == nullptr ? 1 : scales[(first + at) / linear::block_depth], to[i] + at);
            }
        }
    }

    /// Both rows of four threads.
    template <class Spec>
    [[gnu::always_inline]] static void widen_half(const std::byte* block, linear::BlockLayout layout, int half,
                                                  linear::Fragment fragment, std::array<float*, 2> to) {
        constexpr int bits = bits_of(Spec::weight_type), vectors = bits / 4, per_word = 16 / bits;
        using Half = Encoded<Spec::x_type>;
        Integers is_later;
        for (int lane = 0; lane < width; ++lane) is_later[lane] = lane % 4 >= 2 ? -1 : 0;
#pragma GCC unroll 2
        for (int upper = 0; upper < 2; ++upper) {
            float scales[2], offsets[2];
            for (int i = 0; i < 2; ++i) {
                const int column = half * linear::Fragment::depth + i * linear::BlockLayout::shortest_group;
                const auto both = load<linear::RowScale>(block + layout.scales_at(column) + fragment.scales_offset() +
                                                         upper * sizeof(linear::RowScale));
                scales[i] = widened(Half{both.scale});
                offsets[i] = widened(Half{both.offset}) + linear::code_bias(Spec::weight_type, Spec::x_type);
            }
#pragma GCC unroll 8
            for (int part = 0; part < vectors * words_of_row / width; ++part) {
                const int vector = part * width / words_of_row, word = part * width % words_of_row;
                const auto by_group = [&](const float(&of)[2]) {
                    return vectors == 2 ? broadcast(of[vector]) : is_later ? broadcast(of[1]) : broadcast(of[0]);
                };
                const Floats scale = by_group(scales), offset = by_group(offsets);
                const auto words = load<Words>(block + (half * vectors + vector) * linear::Fragment::vector_pitch +
                                               fragment.thread * 16 + word * 4);
#pragma GCC unroll 4
                for (int run = 0; run < per_word; ++run) {
                    const Words codes = words >> (2 * run + upper) * bits & ((1U << bits) - 1);
                    store(to[upper] + (vector * per_word + run) * words_of_row + word,
                          rounded<Spec::x_type>(values_of<Spec::weight_type>(codes, offset) * scale));
                }
            }
        }
    }

    template <DataType Type>
    [[gnu::always_inline]] static float widened(Encoded<Type> value) {
        return Type == DataType::f16 && width > 4 ? widen_f16(HalfBits{value.bits})[0] : widen(value);
    }

    template <DataType Weights>
    [[gnu::always_inline]] static Floats values_of(Words codes, Floats offset) {
        if constexpr (Weights == DataType::f8_ocp) {
            // Going through a subnormal float would be exact too, but takes a hundred cycles.
            const auto magnitude = reinterpret_cast<Integers>(codes & 0x7f);
            const Floats value = magnitude < 8 ? __builtin_convertvector(magnitude, Floats) * 0x1p-9F
                                               : reinterpret_cast<Floats>((magnitude << 20) + (120 << 23));
            return reinterpret_cast<Floats>(reinterpret_cast<Words>(value) | (codes & 0x80) << 24);
        } else {
            return __builtin_convertvector(reinterpret_cast<Integers>(codes), Floats) + offset;
        }
    }

    /// A NaN has a 16-bit scale's mantissa, or the default one, so no carry reaches its exponent.
    template <DataType Type>
    [[gnu::always_inline]] static Floats rounded(Floats values) {
        if constexpr (Type == DataType::f16) return widen_f16(narrow_f16(values));
        const auto bits = reinterpret_cast<Words>(values);
        return reinterpret_cast<Floats>((bits + 0x7fffU + (bits >> 16 & 1)) & 0xffff0000U);
    }

    template <int Tokens>
    static void add_dots(const Widened& weights, const float* x, std::int64_t pitch, int length, float* sums) {
        Floats dots[Tokens][rows_at_once] = {};
        for (int at = 0; at < length; at += width) {
#pragma GCC unroll 16
            for (int i = 0; i < Tokens * rows_at_once; ++i) {
                const int token = i / rows_at_once, row = i % rows_at_once;
                dots[token][row] = multiply_add(load<Floats>(x + token * pitch + at), load<Floats>(weights[row] + at),
                                                dots[token][row]);
            }
        }
#pragma GCC unroll 4
        for (int token = 0; token < Tokens; ++token) {
            Floats(&own)[rows_at_once] = dots[token];
            constexpr auto all_lanes = std::make_integer_sequence<int, width>{};
            exchange_groups<1>(own[0], own[1], all_lanes);
            exchange_groups<1>(own[2], own[3], all_lanes);
            Floats low = own[0] + own[1], high = own[2] + own[3];
            exchange_groups<2>(low, high, all_lanes);
            const Floats both = low + high;
            Vector<float, 16> totals{};
            for (int lane = 0; lane < width; lane += 4)
                totals += load<Vector<float, 16>>(reinterpret_cast<const float*>(&both) + lane);
            for (int row = 0; row < rows_at_once; ++row) sums[token * linear::panel_rows + row_of(row)] += totals[row];
        }
    }
};
