// The rows of one piece of attention, between their tensors and floats.

template <DataType Type>
struct AttentionRows {
    using Element = element_t<Type>;
    static constexpr int width = lanes<float>;

    const attention::Params& params;
    const attention::Work& work;

    int count() const { return work.positions.size() * params.grid.pack.divisor(); }
    attention::Query query(int row) const { return params.query_at(work, row); }
    attention::Span seen_by(int row) const { return params.seen_by(work, query(row).position); }

    /// With zeros from `length` on.
    [[gnu::always_inline]] static Vec<float> read(const attention::Heads& tensor, const Element* row, int column,
                                                  int length) {
        if (tensor.column_stride == 1 && column + width <= length) return load_words<float>(row + column);
        return Channels<false>{smaller(width, length - column)}.template read<float>(
            row + column * tensor.column_stride, tensor.column_stride);
    }

    Vec<float> q(int row, int column) const {
        return read(params.q, params.row_of<const Element>(params.q, work.queries, query(row)), column,
                    params.head_dim);
    }

    Vec<float> bias(int row, int key) const {
        const attention::Query own = query(row);
        return read(params.bias, params.bias.row<const Element>(work.sequence, own.head, own.position), key,
                    work.keys.count);
    }

    const Element* key_row(const attention::Heads& tensor, int key) const {
        return params.key_row<Element>(tensor, work, key);
    }

    /// The rows of one head lie far apart, where the processor would not look ahead.
    void prefetch_next_block(const attention::Heads& tensor, int length, int key) const {
        const Element* const row = key_row(tensor, key + AttentionScratch::keys);
        if (row == nullptr || tensor.column_stride != 1) return;
        for (int column = 0; column < length; column += cache_line_bytes / int{sizeof(Element)})
            __builtin_prefetch(row + column, 0, 2);
    }

    /// Rows of k or v in whole vectors.
    void widen_keys(const attention::Heads& tensor, int length, attention::Span keys, float* to) const {
        for (int key = keys.first; key < keys.end; ++key) {
            prefetch_next_block(tensor, length, key);
            const Element* const row = key_row(tensor, key);
            for (int column = 0; column < length; column += width, to += width)
                store(to, row == nullptr ? Vec<float>{} : read(tensor, row, column, length));
        }
    }

    void write_sums(int row, int column, Vec<float> sums, float weight) const {
        const int left = smaller(width, params.value_dim - column);
        if (work.is_split()) return Channels<false>{left}.write(params.partial(work.slot, row) + column, 1, sums);
        const Vec<float> results = weight == 0 ? Vec<float>{} : sums * (1 / weight);
        const std::int64_t stride = params.out.column_stride;
        Element* const to = params.row_of<Element>(params.out, work.queries, query(row)) + column * stride;
        if (stride == 1 && left == width) return store_rounded(to, results);
        Channels<false>{left}.write(to, stride, results);
    }
};
