// The matrices of a convolution's products, gathered a piece at a time from tensors whose channels lie together.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "ck/kernel/gemm/cpu/config.hpp"
#include "ops/conv/rules.hpp"

namespace ck::detail::cpu {

class ConvMatrices final : public Gathering, public Scattering {
public:
    explicit ConvMatrices(const Conv& conv) : conv_(conv), walk_(conv) {
        for (int phase = 0; phase < smaller(walk_.phases(), kept_phases); ++phase)
            phases_.push_back(walk_.entry(phase * conv.groups));
    }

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

    Part part_at(std::int64_t entry, std::int64_t row, std::int64_t column) const override {
        const TensorIndex element =
            walk_.result(conv_.op, entry_at(entry), static_cast<int>(row), static_cast<int>(column));
        Part part{{.out = {}, .ds = {}, .epilogue = conv_.epilogue}, {1, conv_.out.channels - element.channel}};
        if (conv_.op == Operator::conv_bwd_data && !walk_.target_holds(element.at)) return part;
        // The next rows are the next filters, or the next cells along W.
        const int step = walk_.w.phases.divisor();
        part.size.m = conv_.sums_pixels() ? conv_.out.images - element.image
                                          : walk_.w.phases.divide(conv_.out.lengths[2] - 1 - element.at.w).quotient + 1;
        const auto matrix_in = [&](const ConvTensor& tensor) {
            return MatrixRef{address_of(tensor, element),
                             conv_.sums_pixels() ? tensor.strides.n : std::int64_t{step} * tensor.strides.spatial[2]};
        };
        part.output.out = matrix_in(conv_.out);
        for (std::size_t i = 0; i < conv_.ds.size(); ++i) part.output.ds[i] = matrix_in(conv_.ds[i]);
        return part;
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
            std::memcpy(to, address_of(tensor, first), count * bytes);
        }
        void zero(int row, int column, int count) const {
            std::memset(matrix + row * pitch + column * bytes, 0, count * bytes);
        }

        const ConvTensor& tensor;
        std::byte* matrix;
        std::size_t bytes, pitch;
    };

    struct Window {
        int image;
        Spatial corner;
    };

    static Range lines_of(const Cut& cut) {
        return {static_cast<int>(cut.first_line), static_cast<int>(cut.first_line) + cut.lines};
    }
    static Range ks_of(const Cut& cut) {
        return {static_cast<int>(cut.first_k), static_cast<int>(cut.first_k) + cut.depth};
    }
    ConvEntry entry_at(std::int64_t number) const {
        const auto [phase, group] = walk_.groups.divide(static_cast<int>(number));
        if (phase >= kept_phases) return walk_.entry(static_cast<int>(number));
        return {group, phases_[phase].d, phases_[phase].h, phases_[phase].w};
    }

    std::optional<std::int64_t> leading_dimension(const ConvTensor& tensor) const {
        const std::optional<std::int64_t> pitch = pixel_pitch(tensor);
        if (!pitch || walk_.phases() > 1) return std::nullopt;
        if (tensor.is_filter) {
            const bool is_one_run =
                tensor.pixels() == 1 || (conv_.op != Operator::conv_bwd_data && pitch == tensor.channels);
            return is_one_run ? std::optional(tensor.strides.n) : std::nullopt;
        }
        return &tensor != &conv_.source() || is_pointwise(conv_) ? pitch : std::nullopt;
    }

    /// A row for each cell, and a column for each channel of each tap.
    void unfold(const ConvEntry& entry, Range cells, Range columns, const Copier& copy) const {
        constexpr int rows_at_once = 16;
        for (int first = 0; first < cells.size(); first += rows_at_once) {
            const int rows = smaller(rows_at_once, cells.size() - first);
            Window windows[rows_at_once];
            for (int row = 0; row < rows; ++row) {
                const ConvWalk::Cell cell = walk_.cell(cells.first + first + row);
                windows[row] = {cell.image, walk_.corner(entry, cell.at)};
            }
            unfold_windows(entry, {windows, std::size_t(rows)}, first, columns, copy);
        }
    }

    /// Takes a row of the filter at a time if its taps adjoin in the source, and else a tap.
    void unfold_windows(const ConvEntry& entry, std::span<const Window> windows, int first_row, Range columns,
                        const Copier& copy) const {
        const int channels = walk_.channels.divisor();
        const bool taps_adjoin = walk_.w.tap_step == 1 && copy.tensor.strides.spatial[2] == channels;
        for (int column = 0, length = 0; column < columns.size(); column += length) {
            const ConvWalk::Tap tap = walk_.tap(entry, columns.first + column);
            const Spatial reach = walk_.reach(tap.at);
            const int taps = taps_adjoin ? entry.w.taps - tap.at.w : 1;
            length = smaller(taps * channels - tap.channel, columns.size() - column);
            int row = first_row;
            for (const Window& window : windows) {
                Spatial at = window.corner + reach;
                const int before = std::clamp(-at.w, 0, taps),
                          held = std::clamp(walk_.w.source_length - at.w, before, taps);
                at.w += before;
                const int begin = std::clamp(before * channels - tap.channel, 0, length);
                const int end =
                    walk_.source_holds(at) ? std::clamp(held * channels - tap.channel, begin, length) : begin;
                if (begin > 0) copy.zero(row, column, begin);
                if (end > begin)
                    copy(row, column + begin, {entry.group, window.image, at, before == 0 ? tap.channel : 0},
                         end - begin);
                if (end < length) copy.zero(row, column + end, length - end);
                ++row;
            }
        }
    }

    const Conv& conv_;
    ConvWalk walk_;
    /// Each row of a tile asks for its phase, which is slow to work out.
    static constexpr int kept_phases = 64;
    std::vector<ConvEntry> phases_;
};

}  // namespace ck::detail::cpu
