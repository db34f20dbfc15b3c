// From a tile of sums to the output, for the enclosing instruction set. See instruction_sets.hpp.

/// The values of D in up to one vector of columns. Beside integer sums, a float D keeps its fraction.
template <class D, class Sum, class Word = std::conditional_t<std::is_integral_v<Sum>, sum_t<D::type>, Sum>>
[[gnu::always_inline]] inline Vec<Word> load_d(const MatrixRef& d, const Block& at, int count) {
    if constexpr (D::row_major) {
        return load_words_up_to<Word>(d.at<D>(at.entry, at.row, at.column), count);
    } else {
        Vec<Word> values{};
        for (int i = 0; i < std::min(count, lanes<Sum>); ++i) {
            values[i] = widen(*d.at<D>(at.entry, at.row, at.column + i));
        }
        return values;
    }
}

/// Up to one vector.
template <class Element, class V>
[[gnu::always_inline]] inline void store_up_to(Element* to, V results, int count) {
    constexpr int width = sizeof(V) / sizeof(results[0]);
    if (count >= width) return store_rounded(to, results);
    Element edge[width];
    store_rounded(edge, results);
    std::memcpy(to, edge, count * sizeof(Element));
}

/// A row at a time.
template <class Out>
[[gnu::noinline]] void write_fused_tile(const OutputRef& output, const Block& tile, const float* sums, int width) {
    const auto steps = output.epilogue.as<FusedSteps>();
    const int vectors = ceil_div(tile.columns, lanes<float>);
    for (int i = 0; i < tile.rows; ++i) {
        float values[max_tile_columns];
        for (int j = 0; j < tile.columns; j += lanes<float>) store(values + j, load<Vec<float>>(sums + i * width + j));
        fuse<typename Out::Element>(steps, values, vectors, [&]<class Element>(Element, int term, int vector) {
            constexpr DataType type = std::is_same_v<Element, float> ? DataType::f32 : Out::type;
            const Block at{tile.entry, tile.row + i, tile.column + vector * lanes<float>, 1,
                           tile.columns - vector * lanes<float>};
            return steps.has(term, FusedSteps::is_column_major)
                       ? load_d<Matrix<type, Layout::col>, float>(output.ds[term], at, at.columns)
                       : load_d<Matrix<type, Layout::row>, float>(output.ds[term], at, at.columns);
        });
        typename Out::Element* const row = output.at<Out>(tile.entry, tile.row + i, tile.column);
        for (int j = 0; j < tile.columns; j += lanes<float>)
            store_up_to(row + j, load<Vec<float>>(values + j), tile.columns - j);
    }
}

template <class Output, std::size_t... D>
[[gnu::noinline]] void write_tile(const OutputRef& output, const Block& tile, const typename Output::Sum* sums,
                                  int width, std::index_sequence<D...>) {
    using Sum = typename Output::Sum;
    using Out = typename Output::Out;
    using Result = std::conditional_t<std::is_integral_v<Sum>, typename Output::Result, Sum>;
    if constexpr (Output::runs_fusions) {
        if (output.epilogue.as<FusedSteps>().form != FusedSteps::Form::plain)
            return write_fused_tile<Out>(output, tile, sums, width);
    }
    const auto functor = output.epilogue.as<functor_unless_fused_t<Output>>();
    // Copies, since the compiler must assume that a store changes what the references name.
    const auto [entry, first_row, first_column, rows, columns] = tile;
    const std::int64_t ld = output.out.ld;
    typename Out::Element* const first = output.at<Out>(entry, first_row, first_column);
    for (int i = 0; i < rows; ++i) {
        typename Out::Element* const row = first + i * ld;
        for (int j = 0; j < columns; j += lanes<Sum>) {
            const int count = columns - j;
            [[maybe_unused]] const Block at{entry, first_row + i, first_column + j, 1, count};
            const Vec<Result> results =
                apply_epilogue<Result>(functor, load<Vec<Sum>>(sums + i * width + j),
                                       load_d<typename Output::template D<D>, Sum>(output.ds[D], at, count)...);
            store_up_to(row + j, results, count);
        }
    }
}

/// Adds to `sums` those at the same place in each later slot.
template <class Sum>
[[gnu::noinline]] void add_slots(Sum* sums, int length, int slots, std::size_t slot_size) {
    constexpr int at_once = 256;
    for (int first = 0; first < length; first += at_once) {
        const int count = std::min(at_once, length - first);
        total_t<Sum> totals[at_once];
        std::copy_n(sums + first, count, totals);
        for (int slot = 1; slot < slots; ++slot) {
            for (int i = 0; i < count; ++i) totals[i] += sums[slot * slot_size + first + i];
        }
        for (int i = 0; i < count; ++i) sums[first + i] = to_sum<Sum>(totals[i]);
    }
}
