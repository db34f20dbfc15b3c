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

    Vec<float> scaled_q(int row, int column) const {
        return read(params.q, params.row_of<const Element>(params.q, work.queries, query(row)), column,
                    params.head_dim) *
               params.scale;
    }

    Vec<float> bias(int row, int key) const {
        const attention::Query own = query(row);
        return read(params.bias, params.bias.row<const Element>(work.sequence, own.head, own.position), key,
                    work.keys.count);
    }

    /// Rows of k or v in whole vectors. A stale one becomes zeros.
    void widen_keys(const attention::Heads& tensor, int length, attention::Span keys, float* to) const {
        const int pitch = round_up(length, width);
        for (int key = keys.first; key < keys.end; ++key, to += pitch) {
            const attention::Rows place = params.place_of(work, key);
            if (!work.live.has(key) || place.entry < 0) {
                std::fill_n(to, pitch, 0.0F);
                continue;
            }
            const Element* const row = tensor.row<const Element>(place.entry, work.kv_head, place.first);
            for (int column = 0; column < length; column += width)
                store(to + column, read(tensor, row, column, length));
        }
    }

    void write_sums(int row, int column, Vec<float> sums, float weight) const {
        const int left = smaller(width, params.value_dim - column);
        if (params.is_split())
            return Channels<false>{left}.write(params.partial(work.sequence, query(row), work.split) + column, 1, sums);
        const Vec<float> results = weight == 0 ? Vec<float>{} : sums * (1 / weight);
        const std::int64_t stride = params.out.column_stride;
        Element* const to = params.row_of<Element>(params.out, work.queries, query(row)) + column * stride;
        if (stride == 1 && left == width) return store_rounded(to, results);
        Channels<false>{left}.write(to, stride, results);
    }
};
