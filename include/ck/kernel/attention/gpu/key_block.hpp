// A block of keys and values in LDS, and its way there. The values are transposed.
#pragma once

#include "ck/kernel/attention/gpu/wave_product.hpp"
#include "ck/kernel/attention/params.hpp"

namespace ck::detail::attention {

/// Rows that are stale, and the columns of k past its last, become zeros.
template <class Product, int Keys, int Head, int Values, int Threads>
struct KeyBlock {
    using Element = typename Product::Element;

    Element k[Keys][Head + Product::padding];
    Element v[Values][Keys + Product::padding];

    struct Source {
        const Params& params;
        const Work& work;
        int first_column;  // of v

        CK_DEVICE const Element* row(const Heads& tensor, int key) const {
            return params.key_row<Element>(tensor, work, key);
        }
    };

    /// For tensors that lack vectors.
    CK_DEVICE void copy_elements(const Source& source, int block) {
        const Params& params = source.params;
        CK_NO_UNROLL
        for (int item = gpu::thread_index(); item < Keys * (Head + Values); item += Threads) {
            const int key = item / (Head + Values), place = item % (Head + Values);
            const bool is_of_k = place < Head;
            const int column = is_of_k ? place : source.first_column + place - Head;
            const Element* const row =
                is_of_k ? source.row(params.k, block * Keys + key) : source.row(params.v, block * Keys + key);
            Element value{};
            if (row != nullptr && column < (is_of_k ? params.head_dim : params.value_dim))
                value = row[column * (is_of_k ? params.k.column_stride : params.v.column_stride)];
            (is_of_k ? k[Product::place_of(key)][place] : v[Product::place_of(place - Head)][key]) = value;
        }
    }

    /// A thread's part in registers: runs of eight columns from one row of k, and from two of v, which transpose to
    /// words.
    class Fetched {
    public:
        CK_DEVICE void load(const Source& source, int block) {
            const Params& params = source.params;
            const Element* const rows[] = {source.row(params.k, block * Keys + k_key()),
                                           source.row(params.v, block * Keys + v_key()),
                                           source.row(params.v, block * Keys + v_key() + 1)};
            load_row(k_, rows[0], k_column(), k_step, params.head_dim);
            load_row(v_[0], rows[1], source.first_column + v_column(), v_step, params.value_dim);
            load_row(v_[1], rows[2], source.first_column + v_column(), v_step, params.value_dim);
        }

        CK_DEVICE void store(KeyBlock& block, const Params& params) const {
            Element* const k_row = &block.k[Product::place_of(k_key())][k_column()];
            CK_UNROLL
            for (int turn = 0; turn < Head / k_step; ++turn)
                k_[turn].or_zeros(k_column() + turn * k_step < params.head_dim).store(k_row + turn * k_step);
            if (v_step > Values && v_column() >= Values) return;
            const auto v_lines = block.v + Product::place_of(v_column());
            CK_UNROLL
            for (int i = 0; i < 8 * v_turns; ++i) {
                const int turn = i / 8, word = i % 8 / 2;
                const Pack<Element, 2> pair{{gpu::choose_bytes(v_[0][turn].words[word], v_[1][turn].words[word],
                                                               i % 2 == 0 ? 0x5410 : 0x7632)}};
                pair.store(&v_lines[turn * v_step + Product::place_of(i % 8)][v_key()]);
            }
        }

    private:
        using Run = Pack<Element, 8>;
        static constexpr int k_step = Threads / Keys * 8, v_step = 2 * k_step, v_turns = ceil_div(Values, v_step);
        static_assert(Threads % Keys == 0 && Head % k_step == 0 && v_step % Product::step == 0 &&
                          (Values % v_step == 0 || v_turns == 1),
                      "tile: the threads must share its keys evenly");

        static CK_DEVICE int k_key() { return gpu::thread_index() / (Threads / Keys); }
        static CK_DEVICE int k_column() { return gpu::thread_index() % (Threads / Keys) * 8; }
        // Two lanes read a whole sector, and the next pairs write neighbouring words.
        static CK_DEVICE int v_key() { return gpu::thread_index() % Keys / 2 * 2; }
        static CK_DEVICE int v_column() { return gpu::thread_index() / Keys * 16 + gpu::thread_index() % 2 * 8; }

        /// A run past the end repeats the last.
        template <int Turns>
        static CK_DEVICE void load_row(Run (&runs)[Turns], const Element* row, int first, int step, int length) {
            CK_UNROLL
            for (Run& run : runs) run = {};
            if (row == nullptr) return;
            CK_UNROLL
            for (int turn = 0; turn < Turns; ++turn)
                runs[turn] = Run::load(gpu::as_global(row) + smaller(first + turn * step, length - 8));
        }

        Run k_[Head / k_step], v_[2][v_turns];
    };
};

}  // namespace ck::detail::attention
