// Packing, a word at a time, on any back end. ck/instances/pack.hpp describes the formats that it reads.
#pragma once

#include "ck/kernel/linear/spec.hpp"

namespace ck::detail::linear {

enum class Format : std::uint8_t { plain, gptq, gptq_v2, awq, compressed_tensors };

struct Packing {
    const void* codes = nullptr;
    const void* scales = nullptr;
    const void* zero_points = nullptr;
    const int* groups = nullptr;
    std::uint32_t* out = nullptr;
    Format format{};
    DataType weight_type{}, scale_type{}, x_type{};
    Rows rows{};
    int k = 0, group_size = 0, matrices = 0;
    BlockLayout layout{};

    CK_HOST_DEVICE int group_count() const { return k / group_size; }
    CK_HOST_DEVICE std::int64_t words() const {
        return std::int64_t{matrices} * rows.panels() * ceil_div(k, block_depth) * (layout.bytes() / 4);
    }

    /// Lists the columns of a group, with -1 for each that it lacks. All must be listed before a word is written.
    CK_HOST_DEVICE void list_columns(int group) const {
        int* const list = order() + group * group_size;
        int found = 0;
        for (int column = 0; column < k && found < group_size; ++column) {
            if (groups[column] == group) list[found++] = column;
        }
        while (found < group_size) list[found++] = -1;
    }

    CK_HOST_DEVICE void write_word(std::int64_t index) const {
        const int block_words = layout.bytes() / 4, blocks = ceil_div(k, block_depth);
        const std::int64_t block = index / block_words, panel = block / blocks;
        const Corner corner{panel / rows.panels(), static_cast<int>(panel % rows.panels()) * panel_rows,
                            static_cast<int>(block % blocks) * block_depth};
        const auto word = static_cast<int>(index % block_words);
        const int code_words = layout.code_bytes() / 4;
        out[index] = word < code_words ? code_word(corner, word) : scale_word(corner, word - code_words);
    }

private:
    struct Corner {
        std::int64_t matrix;
        int row, place;
    };

    CK_HOST_DEVICE int* order() const { return reinterpret_cast<int*>(out + words()); }
    CK_HOST_DEVICE int column_at(int place) const { return groups == nullptr ? place : order()[place]; }
    CK_HOST_DEVICE int per_word() const { return 32 / layout.bits; }
    CK_HOST_DEVICE int middle() const { return weight_type == DataType::f8_ocp ? 0 : 1 << (layout.bits - 1); }

    /// Item `index` of those that are packed into the words `step` apart from `first` on.
    CK_HOST_DEVICE int field(const void* words, std::int64_t first, std::int64_t step, int index) const {
        const int place = index % per_word(), slot = format == Format::awq ? place / 2 + place % 2 * 4 : place;
        const std::uint32_t word = static_cast<const std::uint32_t*>(words)[first + index / per_word() * step];
        return static_cast<int>(word >> slot * layout.bits) & (2 * middle() - 1);
    }

    /// Unsigned, like the zero points.
    CK_HOST_DEVICE int code(std::int64_t matrix, int row, int column) const {
        const std::int64_t n = rows.count, line = matrix * n + row;
        if (format == Format::awq) return field(codes, (matrix * k + column) * ceil_div(n, per_word()), 1, row);
        if (format == Format::compressed_tensors) return field(codes, line * ceil_div(k, per_word()), 1, column);
        if (format != Format::plain) return field(codes, matrix * ceil_div(k, per_word()) * n + row, n, column);
        const auto* const bytes = static_cast<const std::uint8_t*>(codes);
        const int bits = layout.bits == 8 ? bytes[line * k + column]
                                          : bytes[line * ceil_div(k, 2) + column / 2] >> column % 2 * 4 & 15;
        return bits ^ middle();
    }

    CK_HOST_DEVICE int zero_point(std::int64_t matrix, int row, int group) const {
        if (zero_points == nullptr) return middle();
        const std::int64_t words = ceil_div(rows.count, per_word()), count = group_count();
        if (format == Format::plain)
            return static_cast<const std::int8_t*>(zero_points)[(matrix * rows.count + row) * count + group] + middle();
        if (format == Format::compressed_tensors) return field(zero_points, matrix * words * count + group, count, row);
        const int stored = field(zero_points, (matrix * count + group) * words, 1, row);
        return format == Format::gptq ? (stored + 1) % (2 * middle()) : stored;
    }

    CK_HOST_DEVICE float scale(std::int64_t matrix, int row, int group) const {
        const bool rows_lead = format == Format::plain || format == Format::compressed_tensors;
        const std::int64_t at = rows_lead ? (matrix * rows.count + row) * group_count() + group
                                          : (matrix * group_count() + group) * rows.count + row;
        if (scale_type == DataType::f32) return static_cast<const float*>(scales)[at];
        return scale_type == DataType::f16 ? widen(static_cast<const F16*>(scales)[at])
                                           : widen(static_cast<const BF16*>(scales)[at]);
    }

    CK_HOST_DEVICE std::uint32_t code_word(Corner corner, int word) const {
        const int vector = word / 4 / Fragment::threads, pairs = layout.pairs_per_word();
        const Fragment fragment{word / 4 % Fragment::threads};
        const int first_pair = (vector % layout.vectors_per_half() * 4 + word % 4) * pairs;
        const int first_place = corner.place + vector / layout.vectors_per_half() * Fragment::depth;
        std::uint32_t result = 0;
        for (int slot = 0; slot < 2 * pairs; ++slot) {
            const int pair = first_pair + slot % pairs, row = rows.source_of(corner.row + fragment.row(pair));
            const int place = first_place + fragment.column(pair) + slot / pairs;
            // Past the end a weight must be 0 exactly, since 0 times one that overflows would be NaN.
            const int value = place < k ? code(corner.matrix, row, larger(column_at(place), 0))
                                        : zero_point(corner.matrix, row, group_count() - 1) & ((1 << layout.bits) - 1);
            result |= static_cast<std::uint32_t>(value) << slot * layout.bits;
        }
        return result;
    }

    CK_HOST_DEVICE std::uint32_t scale_word(Corner corner, int word) const {
        const int span = BlockLayout::shortest_group << layout.group_shift,
                  first = corner.place + word / panel_rows * span;
        const int row = rows.source_of(corner.row + Fragment{word % panel_rows / 2 * 4}.row(word % 2));
        const int group = smaller(first, k - 1) / group_size, zero = zero_point(corner.matrix, row, group);
        bool is_sound = zero >= 0 && zero < 1 << layout.bits && column_at((group + 1) * group_size - 1) >= 0;
        // Kernels widen fp8 by its bits, which would make a number of NaN.
        for (int place = first; weight_type == DataType::f8_ocp && place < smaller(first + span, k); ++place)
            is_sound = is_sound && code(corner.matrix, row, larger(column_at(place), 0)) % 128 != 127;
        const float factor = is_sound ? scale(corner.matrix, row, group) : NAN;
        const auto offset = static_cast<float>(-code_bias(weight_type, x_type) - zero);
        return x_type == DataType::f16 ? narrow_pair<DataType::f16>(factor, offset)
                                       : narrow_pair<DataType::bf16>(factor, offset);
    }
};

}  // namespace ck::detail::linear
