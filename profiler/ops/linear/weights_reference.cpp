#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"
#include "ops/linear/weights.hpp"

namespace ck::profiler {
namespace {

using Index = std::int64_t;

CK_HOST_DEVICE Index parts_of(Index length, Index part) { return (length + part - 1) / part; }

/// A line is a row of any matrix: matrix * n + row.
struct WeightValues : SeededWeights {
    CK_HOST_DEVICE std::uint64_t draw(int stream, Index line, Index column) const {
        return mix(mix(mix(shape.k * 4 + stream) + line) + column);
    }
    CK_HOST_DEVICE double unit(int stream, Index line, Index column) const {
        return double(draw(stream, line, column) >> 11) * 0x1p-52 - 1;
    }
    CK_HOST_DEVICE int levels() const { return 1 << bits_of(type); }
    CK_HOST_DEVICE bool is_fp8() const { return type == DataType::f8_ocp || type == DataType::f8_fnuz; }

    /// Unsigned for integers. For fp8 it is the byte: mostly a large value, as in a checkpoint, and never NaN.
    CK_HOST_DEVICE int code(Index line, Index column) const {
        const std::uint64_t bits = draw(0, line, column);
        const auto any = static_cast<int>(bits % levels());
        if (!is_fp8()) return any;
        const int byte = bits / 256 % 4 == 0 ? any : any | 0x60;
        if (type == DataType::f8_fnuz) return byte == 0x80 ? 0 : byte;
        return byte % 128 == 127 ? byte - 1 : byte;
    }
    CK_HOST_DEVICE double fp8_value(Index line, Index column) const {
        // The compiler cannot tell that the type has one byte.
        const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(code(line, column))};
        return read_element(bytes, type, 0);
    }
    CK_HOST_DEVICE int zero_point(Index line, Index group) const {
        return is_fp8() ? 0 : shape.has_zero_points ? static_cast<int>(draw(1, line, group) % levels()) : levels() / 2;
    }
    CK_HOST_DEVICE double scale(Index line, Index group) const {
        const double drawn = unit(2, line, group);
        return rounded_to(scale_type,
                          (drawn * 0.75 + (drawn < 0 ? -0.25 : 0.25)) * bound / (is_fp8() ? 448 : levels()));
    }
    CK_HOST_DEVICE double block_scale(Index matrix, Index row_block, Index column_block) const {
        return scale(matrix * shape.n + row_block, column_block);
    }

    /// Each stretch of as many columns as there are groups has one of each, turned by a random amount.
    CK_HOST_DEVICE Index turn(Index stretch) const { return static_cast<Index>(draw(3, stretch, 0) % groups()); }
    CK_HOST_DEVICE Index group_of(Index column) const {
        return shape.is_reordered ? (column + turn(column / groups())) % groups() : column / (shape.k / groups());
    }
    /// When the columns are sorted by group.
    CK_HOST_DEVICE Index column_at(Index place) const {
        if (!shape.is_reordered) return place;
        const Index stretch = place % shape.group_size;
        return stretch * groups() + (place / shape.group_size + groups() - turn(stretch)) % groups();
    }

    CK_HOST_DEVICE double exact(Index line, Index column) const {
        if (has_block_scales())
            return fp8_value(line, column) * block_scale(line / shape.n, line % shape.n / 128, column / 128);
        if (!is_packed()) return rounded_to(type, unit(0, line, column) * bound);
        const Index group = group_of(column);
        const double value = is_fp8() ? fp8_value(line, column) : code(line, column) - zero_point(line, group);
        return rounded_to(x_type, value * rounded_to(x_type, scale(line, group)));
    }
};

enum class CheckpointPart : std::uint8_t { codes, scales, zero_points, groups };

struct WriteCheckpoint {
    WeightValues weights;
    CheckpointPart part;
    TensorView to;

    /// Items `first` and on, of which there are `count`.
    template <class ItemAt>
    CK_HOST_DEVICE std::uint32_t word_of(Index first, Index count, ItemAt item_at) const {
        constexpr int awq_order[] = {0, 2, 4, 6, 1, 3, 5, 7};
        const int bits = bits_of(weights.type);
        std::uint32_t word = 0;
        for (int slot = 0; slot < 32 / bits; ++slot) {
            const Index item = first + (weights.format == WeightFormat::awq ? awq_order[slot] : slot);
            if (item < count) word |= static_cast<std::uint32_t>(item_at(item) & (weights.levels() - 1)) << slot * bits;
        }
        return word;
    }

    CK_HOST_DEVICE std::uint32_t codes_at(Index index) const {
        const Index n = weights.shape.n, k = weights.shape.k, per_word = 32 / bits_of(weights.type);
        const Index along_k = parts_of(k, per_word), along_n = parts_of(n, per_word);
        const auto of_line = [&](Index line, Index word) {
            return word_of(word * per_word, k, [&](Index column) { return weights.code(line, column); });
        };
        if (weights.format == WeightFormat::plain) {
            if (per_word == 4) return weights.code(index / k, index % k) - (weights.is_fp8() ? 0 : 128);
            const Index line = index / parts_of(k, 2), column = index % parts_of(k, 2) * 2;
            return ((weights.code(line, column) - 8) & 15) | ((weights.code(line, column + 1) - 8) & 15) << 4;
        }
        if (weights.format == WeightFormat::compressed_tensors) return of_line(index / along_k, index % along_k);
        if (weights.format != WeightFormat::awq)
            return of_line(index / n / along_k * n + index % n, index / n % along_k);
        return word_of(index % along_n * per_word, n,
                       [&](Index row) { return weights.code(index / along_n / k * n + row, index / along_n % k); });
    }

    CK_HOST_DEVICE std::uint32_t zero_points_at(Index index) const {
        const Index n = weights.shape.n, groups = weights.groups(), per_word = 32 / bits_of(weights.type),
                    words = parts_of(n, per_word);
        if (weights.format == WeightFormat::plain)
            return weights.zero_point(index / groups, index % groups) - weights.levels() / 2;
        const bool words_lead = weights.format == WeightFormat::compressed_tensors;
        const Index word = words_lead ? index / groups % words : index % words,
                    group = words_lead ? index % groups : index / words % groups;
        const int less = weights.format == WeightFormat::gptq ? 1 : 0;
        return word_of(word * per_word, n,
                       [&](Index row) { return weights.zero_point(index / words / groups * n + row, group) - less; });
    }

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index n = weights.shape.n, groups = weights.groups();
        if (part == CheckpointPart::scales) {
            const bool rows_lead =
                weights.format == WeightFormat::plain || weights.format == WeightFormat::compressed_tensors;
            const double scale = rows_lead ? weights.scale(index / groups, index % groups)
                                           : weights.scale(index / n / groups * n + index % n, index / n % groups);
            return write_element(to.data, to.type, index, scale);
        }
        const std::uint32_t bits = part == CheckpointPart::codes ? codes_at(index)
                                   : part == CheckpointPart::groups
                                       ? static_cast<std::uint32_t>(weights.group_of(index))
                                       : zero_points_at(index);
        if (size_of(to.type) == 1) static_cast<std::uint8_t*>(to.data)[index] = static_cast<std::uint8_t>(bits);
        if (size_of(to.type) == 4) static_cast<std::uint32_t*>(to.data)[index] = bits;
    }
};

struct WritePlain {
    WeightValues weights;
    TensorView to;
    Index first_line;
    bool is_exact;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index line = first_line + index / weights.shape.k, column = index % weights.shape.k;
        const double value =
            is_exact || !weights.has_block_scales() ? weights.exact(line, column) : weights.fp8_value(line, column);
        if (is_exact) static_cast<double*>(to.data)[index] = value;
        if (!is_exact) write_element(to.data, to.type, to.offset(index), value);
    }
};

struct WriteBlockScale {
    WeightValues weights;
    float* to;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index across = parts_of(weights.shape.k, 128), down = parts_of(weights.shape.n, 128);
        to[index] =
            static_cast<float>(weights.block_scale(index / across / down, index / across % down, index % across));
    }
};

/// The form that ck/kernel/linear/packed.hpp describes.
struct WritePackedByte {
    WeightValues weights;
    double* expected;

    /// `row` counts with the halves of a gated matrix interleaved.
    CK_HOST_DEVICE Index line_of(Index panel, Index row) const {
        const Index n = weights.shape.n, panels = parts_of(n, 64), own = panel % panels * 64 + row;
        const Index outputs = weights.shape.is_gated ? n / 2 : n,
                    output = weights.shape.is_gated ? own / 16 * 8 + own % 8 : own;
        return panel / panels * n + (output < outputs ? output : outputs - 1) +
               (weights.shape.is_gated && own % 16 >= 8 ? outputs : 0);
    }

    CK_HOST_DEVICE int code_at(Index panel, Index first_place, Index item) const {
        const Index per_word = 32 / bits_of(weights.type), slot = item % per_word, word = item / per_word,
                    thread = word / 4 % 128;
        const Index pair = (word / 512 * 4 + word % 4) * per_word / 2 + slot % (per_word / 2);
        const Index line = line_of(panel, thread / 32 * 16 + pair % 2 * 8 + thread % 32 / 4);
        const Index place = first_place + pair / 2 * 8 + thread % 4 * 2 + slot / (per_word / 2);
        return place < weights.shape.k ? weights.code(line, weights.column_at(place))
                                       : weights.zero_point(line, weights.groups() - 1);
    }

    CK_HOST_DEVICE int byte_at(Index index) const {
        const Index k = weights.shape.k, size = weights.shape.group_size, span = size == 32 || size == 64 ? size : 128,
                    blocks = parts_of(k, 128);
        const Index code_bytes = Index{1024} * bits_of(weights.type), block_bytes = code_bytes + 256 * (128 / span);
        const Index all = weights.matrices() * parts_of(weights.shape.n, 64) * blocks * block_bytes;
        if (index >= all) return static_cast<int>(weights.column_at((index - all) / 4) >> index % 4 * 8 & 255);
        const Index panel = index / block_bytes / blocks, first = index / block_bytes % blocks * 128,
                    byte = index % block_bytes;
        if (byte < code_bytes)
            return weights.type == DataType::i4
                       ? code_at(panel, first, 2 * byte) + 16 * code_at(panel, first, 2 * byte + 1)
                       : code_at(panel, first, byte);
        const Index entry = (byte - code_bytes) / 4, place = first + entry / 64 * span;
        const Index line = line_of(panel, entry % 64 / 16 * 16 + entry % 16 / 2 + entry % 2 * 8),
                    group = (place < k ? place : k - 1) / (k / weights.groups());
        const int bias = weights.is_fp8()                  ? 0
                         : weights.x_type == DataType::f16 ? 1024
                         : weights.type == DataType::i4    ? 128
                                                           : 0;
        const double value = byte % 4 < 2 ? weights.scale(line, group) : -bias - weights.zero_point(line, group);
        std::uint16_t bits = 0;
        write_element(&bits, weights.x_type == DataType::f16 ? DataType::f16 : DataType::bf16, 0, fabs(value));
        return (bits | (value < 0 ? 0x8000 : 0)) >> byte % 2 * 8 & 255;
    }

    CK_HOST_DEVICE void operator()(Index index) const { expected[index] = byte_at(index); }
};

}  // namespace

void write_checkpoint(const SeededWeights& weights, std::span<const TensorView> tensors) {
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        const auto part = static_cast<CheckpointPart>(i == 2 && !weights.shape.has_zero_points ? 3 : i);
        for_each(tensors[i].count, WriteCheckpoint{{weights}, part, tensors[i]});
    }
}

void write_plain(const SeededWeights& weights, const TensorView& values, void* scales) {
    for_each(values.count, WritePlain{{weights}, values, 0, false});
    if (scales == nullptr) return;
    for_each(weights.matrices() * parts_of(weights.shape.n, 128) * parts_of(weights.shape.k, 128),
             WriteBlockScale{{weights}, static_cast<float*>(scales)});
}

DeviceBuffer exact_matrix(const SeededWeights& weights, std::int64_t matrix) {
    const Index count = weights.shape.n * weights.shape.k;
    DeviceBuffer values(count * sizeof(double));
    for_each(count, WritePlain{{weights}, {values.data()}, matrix * weights.shape.n, true});
    return values;
}

void write_packed_bytes(const SeededWeights& weights, std::int64_t count, double* expected) {
    for_each(count, WritePackedByte{{weights}, expected});
}

}  // namespace ck::profiler
