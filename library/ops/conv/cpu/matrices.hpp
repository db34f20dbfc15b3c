// The matrices of a convolution's products, gathered from its tensors a piece at a time.
#pragma once

#include <cstring>

#include "ck/kernel/gemm/cpu/config.hpp"
#include "ops/conv/rules.hpp"

namespace ck::detail::cpu {

class ConvMatrices final : public Indirection {
public:
    explicit ConvMatrices(const Conv& conv) : conv_(conv), walk_(conv) {}

    /// A tensor that already is the matrix is used where it lies.
    Product product(const GemmGeometry& sizes) const {
        Product product{{.a = {},
                         .b = {},
                         .output = {.out = {}, .ds = {}, .epilogue = conv_.epilogue},
                         .m = sizes.m,
                         .n = sizes.n,
                         .k = sizes.k}};
        const auto refer = [&](const ConvTensor& tensor, MatrixRef& matrix) {
            const std::optional<std::int64_t> ld = leading_dimension(tensor);
            matrix = {tensor.data, ld.value_or(0), tensor.strides.group};
            return ld ? nullptr : this;
        };
        product.a_from = refer(conv_.a, product.a);
        product.b_from = refer(conv_.b, product.b);
        product.out_to = refer(conv_.out, product.output.out);
        for (std::size_t i = 0; i < conv_.ds.size(); ++i) {
            if (refer(conv_.ds[i], product.output.ds[i]) != nullptr) product.out_to = this;
        }
        return product;
    }

    std::int64_t depth(std::int64_t entry) const override {
        if (conv_.sums_pixels()) return std::int64_t{conv_.a.images} * conv_.a.pixels();
        return std::int64_t{entry_at(entry).taps()} * walk_.channels.divisor();
    }

    void gather_a(const Cut& cut, void* to, int ld) const override {
        const Copier copy(conv_.a, to, ld);
        if (!conv_.sums_pixels()) return unfold(entry_at(cut.entry), lines_of(cut), ks_of(cut), copy);
        for (int k = 0; k < cut.depth; ++k) {
            const ConvWalk::Cell cell = walk_.cell(ks_of(cut).first + k);
            copy(k, 0, {static_cast<int>(cut.entry), cell.image, cell.at, lines_of(cut).first}, cut.lines);
        }
    }

    void gather_b(const Cut& cut, void* to, int ld) const override {
        const Copier copy(conv_.b, to, ld);
        const ConvEntry entry = entry_at(cut.entry);
        if (conv_.sums_pixels()) return unfold(entry, ks_of(cut), lines_of(cut), copy);
        for (int k = 0, length = 1; k < cut.depth; k += length) {
            const ConvWalk::Tap tap = walk_.tap(entry, ks_of(cut).first + k);
            TensorIndex element = walk_.weight(conv_.op, entry, tap, lines_of(cut).first);
            if (conv_.op == Operator::conv_bwd_data) {
                copy(k, 0, element, cut.lines);
                continue;
            }
            length = smaller(walk_.channels.divisor() - tap.channel, cut.depth - k);
            for (int line = 0; line < cut.lines; ++line, ++element.image) copy(line, k, element, length);
        }
    }

    Run run_at(std::int64_t entry, std::int64_t row, std::int64_t column) const override {
        const TensorIndex element =
            walk_.result(conv_.op, entry_at(entry), static_cast<int>(row), static_cast<int>(column));
        Run run{{.out = {}, .ds = {}, .epilogue = conv_.epilogue}, conv_.out.channels - element.channel};
        if (conv_.op == Operator::conv_bwd_data && !walk_.target_holds(element.at)) return run;
        const auto refer = [&](const ConvTensor& tensor) {
            if (tensor.strides.c != 1) run.length = 1;
            return MatrixRef{address_of(tensor, element)};
        };
        run.output.out = refer(conv_.out);
        for (std::size_t i = 0; i < conv_.ds.size(); ++i) run.output.ds[i] = refer(conv_.ds[i]);
        return run;
    }

private:
    static const std::byte* address_of(const ConvTensor& tensor, const TensorIndex& element) {
        return static_cast<const std::byte*>(tensor.data) + offset_of(tensor.strides, element) * size_of(tensor.type);
    }

    /// Copies runs of channels into the rows of a matrix.
    struct Copier {
        Copier(const ConvTensor& from, void* to, int ld)
            : tensor(from), matrix(static_cast<std::byte*>(to)), bytes(size_of(from.type)), pitch(ld * bytes) {}

        void operator()(int row, int column, const TensorIndex& first, int count) const {
            std::byte* const to = matrix + row * pitch + column * bytes;
            const std::byte* const from = address_of(tensor, first);
            if (tensor.strides.c == 1) {
                std::memcpy(to, from, count * bytes);
            } else {
                (bytes == 4   ? copy_apart<4>
                 : bytes == 2 ? copy_apart<2>
                              : copy_apart<1>)(to, from, tensor.strides.c, count);
            }
        }
        void zero(int row, int column, int count) const {
            std::memset(matrix + row * pitch + column * bytes, 0, count * bytes);
        }

        template <std::int64_t Bytes>
        static void copy_apart(std::byte* to, const std::byte* from, std::int64_t stride, int count) {
            for (int i = 0; i < count; ++i) std::memcpy(to + i * Bytes, from + i * stride * Bytes, Bytes);
        }

        const ConvTensor& tensor;
        std::byte* matrix;
        std::size_t bytes, pitch;
    };

    static Range lines_of(const Cut& cut) {
        return {static_cast<int>(cut.first_line), static_cast<int>(cut.first_line) + cut.lines};
    }
    static Range ks_of(const Cut& cut) {
        return {static_cast<int>(cut.first_k), static_cast<int>(cut.first_k) + cut.depth};
    }
    ConvEntry entry_at(std::int64_t number) const { return walk_.entry(static_cast<int>(number)); }

    std::optional<std::int64_t> leading_dimension(const ConvTensor& tensor) const {
        const std::optional<std::int64_t> pitch = pixel_pitch(tensor);
        if (!pitch || tensor.strides.c != 1 || walk_.phases() > 1) return std::nullopt;
        if (tensor.is_filter) {
            const bool is_one_run =
                tensor.pixels() == 1 || (conv_.op != Operator::conv_bwd_data && pitch == tensor.channels);
            return is_one_run ? std::optional(tensor.strides.n) : std::nullopt;
        }
        for (const AxisGeometry& axis : conv_.axes) {
            const bool is_pointwise =
                axis.window == 1 && axis.stride == 1 && axis.left_pad == 0 && axis.input == axis.output;
            if (&tensor == &conv_.source() && !is_pointwise) return std::nullopt;
        }
        return pitch;
    }

    /// A row for each cell, and a column for each channel of each tap.
    void unfold(const ConvEntry& entry, Range cells, Range columns, const Copier& copy) const {
        const int channels = walk_.channels.divisor();
        const ImageStrides& strides = copy.tensor.strides;
        const bool taps_adjoin = walk_.w.tap_step == 1 && strides.spatial[2] == std::int64_t{channels} * strides.c;
        for (int row = 0; row < cells.size(); ++row) {
            const ConvWalk::Cell cell = walk_.cell(cells.first + row);
            const Spatial corner = walk_.corner(entry, cell.at);
            for (int column = 0, length = 0; column < columns.size(); column += length) {
                const ConvWalk::Tap tap = walk_.tap(entry, columns.first + column);
                const Spatial at = corner + walk_.reach(tap.at);
                const bool is_inside = walk_.source_holds(at);
                const int taps =
                    is_inside && taps_adjoin ? smaller(entry.w.taps - tap.at.w, walk_.w.source_length - at.w) : 1;
                length = smaller(taps * channels - tap.channel, columns.size() - column);
                if (is_inside) {
                    copy(row, column, {entry.group, cell.image, at, tap.channel}, length);
                } else {
                    copy.zero(row, column, length);
                }
            }
        }
    }

    const Conv& conv_;
    ConvWalk walk_;
};

}  // namespace ck::detail::cpu
