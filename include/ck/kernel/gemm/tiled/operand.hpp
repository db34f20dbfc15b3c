// One operand's way from its source to the fragments that the matrix instruction takes: through LDS, or around it.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/gemm/tiled/lds_tile.hpp"

namespace ck::detail::tiled {

/// The part of a tile that one lane multiplies. A step along K has `substeps` substeps, and in each the lane holds
/// `Length` values of K from each of its lines, for each of the wave's `repeats` instructions along this axis.
template <class Instruction, bool IsA, int Lines, int Depth, int Waves, int Length>
struct FragmentMap {
    static constexpr int side = IsA ? Instruction::m : Instruction::n;
    static constexpr int repeats = Lines / (Waves * side);
    static constexpr int lines = IsA ? Instruction::a_lines : Instruction::b_lines;
    static constexpr int width = Length;
    static constexpr int substeps = Depth / (Instruction::k_groups * Length);
    static constexpr int per_substep = repeats * lines;
    static constexpr int slots = substeps * per_substep;
    static constexpr bool reads_pairs = false;

    static_assert(repeats >= 1, "waves: the tile is smaller than one instruction for each wave");
    static_assert(substeps >= 1, "tile: K is shorter than one read from LDS");

    static CK_DEVICE TileOffset of_lane(int wave, int lane) {
        return {wave * side + (IsA ? Instruction::a_line(lane) : Instruction::b_line(lane)),
                Instruction::k_group(lane) * Length};
    }
    static CK_DEVICE TileOffset of_slot(int slot) {
        return {slot / lines % repeats * Waves * side + slot % lines * Instruction::line_step,
                slot / per_substep * Instruction::k_groups * Length};
    }
    static CK_DEVICE TileOffset at(TileOffset own, int slot) { return own + of_slot(slot); }
};

#ifndef __HIP__

/// The same fragments of mma.sync, read two lines at a time with ldmatrix. It delivers the words in the order of the
/// instruction's registers, where plain reads of A need a move for each.
template <class Plain, bool IsA>
struct MatrixFragmentMap : Plain {
    static constexpr bool reads_pairs = true;
    static_assert(Plain::per_substep % 2 == 0, "waves: ldmatrix needs 16 columns for each");

    /// The start of the row that this lane names.
    static CK_DEVICE TileOffset of_lane(int wave, int lane) {
        const int block = lane / 8;
        return {wave * Plain::side + lane % 8 + line_of(block) * Plain::of_slot(1).line,
                word_of(block) * 2 * Plain::width};
    }

    template <class Fragment>
    static CK_DEVICE void read_pair(Fragment* pair, const std::byte* row) {
        std::uint32_t words[4];
        gpu::load_matrices(words, row);
        CK_UNROLL
        for (int block = 0; block < 4; ++block) {
            pair[line_of(block)].words[word_of(block)] = bit_cast<typename Fragment::Word>(words[block]);
        }
    }

private:
    static CK_DEVICE int line_of(int block) { return IsA ? block % 2 : block / 2; }
    static CK_DEVICE int word_of(int block) { return IsA ? block / 2 : block % 2; }
};

#else

template <class Plain, bool IsA>
struct MatrixFragmentMap;

#endif

template <bool FirstStep, class Cursor, class Vector>
CK_DEVICE void fetch_slot(const Cursor& cursor, int slot, Vector& vector) {
    const bool exists = cursor.template has_data<FirstStep>(slot);
    if constexpr (sizeof(cursor.offset(slot)) == 4) {
        vector = gpu::load_or_zeros<Vector>(cursor.base(), cursor.offset(slot), exists);
    } else {
        vector = {};
        if (exists) vector = Vector::load(gpu::as_global(cursor.base()) + cursor.offset(slot));
    }
}

/// Reads one step's vectors into registers.
template <bool FirstStep, class Cursor, class Element, int Length, int Count>
CK_DEVICE void fetch_step(Cursor& cursor, Packs<Element, Length, Count>& stage) {
    CK_UNROLL
    for (int slot = 0; slot < Count; ++slot) {
        fetch_slot<FirstStep>(cursor, slot, stage.items[slot]);
        // Loads return in order, so they must start in the order in which they are waited for.
        if constexpr (!FirstStep) gpu::hold_schedule();
    }
    cursor.template advance<FirstStep>();
}

/// An operand that passes through LDS, where it has the type `Held`.
template <class Source, DataType Held, class Lds, class Copies, class Reads>
class LdsOperand {
    using Format = typename Source::Format;
    using Element = element_t<Held>;

public:
    using Stage = Packs<typename Format::Element, Copies::width, Copies::slots>;
    using Fragments = Packs<Element, Reads::width, Reads::per_substep>;
    static constexpr int lds_bytes = Lds::bytes;

    CK_DEVICE LdsOperand(const Source& source, int thread, TileOffset fragment)
        : cursor_(source, Copies::of_thread(thread)),
          write_offset_(Copies::offset(Copies::of_thread(thread))),
          read_offset_(Lds::offset(fragment)) {}

    template <bool FirstStep>
    CK_DEVICE void fetch(Stage& stage) {
        fetch_step<FirstStep>(cursor_, stage);
    }

    CK_DEVICE void commit(Stage& stage, std::byte* lds) const {
        CK_UNROLL
        for (int slot = 0; slot < Copies::slots; slot += Copies::stack) {
            CK_UNROLL
            for (int i = 0; i < Copies::stack_writes; ++i) commit_one(stage, lds, slot, i);
        }
    }

    /// One of the CopyMap's moves.
    template <int Move>
    CK_DEVICE void refill(Stage& stage, std::byte* lds) {
        constexpr int per_stack = Copies::stack_writes + Copies::stack;
        constexpr int first = Move / per_stack * Copies::stack, load = Move % per_stack - Copies::stack_writes;
        if constexpr (Move + 1 == Copies::moves) {
            cursor_.template advance<false>();
        } else if constexpr (load < 0) {
            commit_one(stage, lds, first, Move % per_stack);
        } else {
            fetch_slot<false>(cursor_, first + load, stage.items[first + load]);
        }
    }

    /// Starts one of `parts` parts of a step's copies straight into LDS.
    template <bool FirstStep>
    CK_DEVICE void copy(std::byte* lds, int part, int parts) {
        static_assert(Format::compute == Held || Format::type == Held, "pipeline: v4 cannot convert an operand");
        static_assert(!Copies::transposes || Copies::width == 1, "pipeline: v4 can transpose only with vectors of 1");
        if (FirstStep && !cursor_.first_step_is_full()) {
            Stage stage;
            fetch<true>(stage);
            return commit(stage, lds);
        }
        CK_UNROLL
        for (int slot = 0; slot < Copies::slots; ++slot) {
            if (slot * parts / Copies::slots != part) continue;
            gpu::copy_to_shared<Copies::width * sizeof(Element)>(lds + Lds::offset_in_order(Copies::of_slot(slot)),
                                                                 write_offset_, cursor_.base(), cursor_.offset(slot));
        }
        if (part == parts - 1) cursor_.template advance<FirstStep>();
    }

    CK_DEVICE Fragments read(const std::byte* lds, int substep) const {
        Fragments fragments;
        CK_UNROLL
        for (int i = 0; i < Reads::per_substep; i += lines_at_once) read_one(fragments, lds, substep, i);
        return fragments;
    }

    CK_DEVICE void read_one(Fragments& fragments, const std::byte* lds, int substep, int index) const {
        const TileOffset first = Reads::of_slot(substep * Reads::per_substep + index);
        if constexpr (Reads::reads_pairs) {
            Reads::read_pair(fragments.items + index, lds + Lds::moved(read_offset_, first));
        } else if constexpr (Lds::k_major) {
            constexpr int length = smaller(Reads::width, piece_length);
            Packs<Element, length, Reads::width / length> pieces;
            CK_UNROLL
            for (int k = 0; k < Reads::width; k += length)
                pieces.items[k / length] =
                    Pack<Element, length>::load(lds + Lds::moved(read_offset_, first + TileOffset{0, k}));
            fragments.items[index] = bit_cast<Pack<Element, Reads::width>>(pieces);
        } else {
            const auto lines = Pack<Element, lines_at_once>::load(lds + Lds::moved(read_offset_, first));
            CK_UNROLL
            for (int line = 0; line < lines_at_once; ++line) fragments.items[index + line] = {{lines[line]}};
        }
    }

private:
    /// A swizzle keeps only this many elements together.
    static constexpr int piece_length = 16 / sizeof(Element);
    static constexpr int lines_at_once = Reads::reads_pairs ? 2 : Lds::k_major ? 1 : Reads::lines;

    /// One write of the stack that starts at `slot`.
    CK_DEVICE void commit_one(Stage& stage, std::byte* lds, int slot, int index) const {
        if constexpr (Copies::transposes) {
            CK_UNROLL
            for (int i = 0; i < Copies::stack; ++i) {
                if (index == 0) gpu::first_use(stage.items[slot + i]);
            }
            const TileOffset row = Lds::k_major ? TileOffset{index, 0} : TileOffset{0, index};
            write(convert<Format, Held>(column_of(stage.items + slot, index)), lds, Copies::of_slot(slot) + row);
        } else {
            write(convert<Format, Held>(stage.items[slot]), lds, Copies::of_slot(slot));
        }
    }

    /// Element `index` of each row of a stack.
    static CK_DEVICE auto column_of(const Pack<typename Format::Element, Copies::width>* rows, int index) {
        using Column = Pack<typename Format::Element, Copies::stack>;
        constexpr int per_word = 4 / smaller(Source::element_bytes, 4);
        if constexpr (per_word > 1 && Copies::stack > 1 && Copies::width >= per_word) {
            // From two rows: the 16-bit halves, or two pairs of bytes that the next column shares.
            const auto pairs = [&](int row) CK_INLINE_LAMBDA {
                constexpr std::uint32_t low = per_word == 2 ? 0x5410 : 0x5140;
                return gpu::choose_bytes(rows[row].words[index / per_word], rows[row + 1].words[index / per_word],
                                         index % per_word < per_word / 2 ? low : low + 0x2222);
            };
            Column column;
            CK_UNROLL
            for (int row = 0; row < Copies::stack; row += per_word) {
                std::uint32_t word = pairs(row);
                if constexpr (per_word == 4)
                    word = gpu::choose_bytes(word, Copies::stack > 2 ? pairs(row + 2) : word,
                                             index % 2 == 0 ? 0x5410 : 0x7632);
                column.words[row / per_word] = static_cast<typename Column::Word>(word);
            }
            return column;
        } else {
            return Column::of([&](int row) { return rows[row][index]; });
        }
    }

    template <int Length>
    CK_DEVICE void write(const Pack<Element, Length>& vector, std::byte* lds, TileOffset first) const {
        constexpr int length = Lds::k_major ? smaller(Length, piece_length) : Length;
        CK_UNROLL
        for (int k = 0; k < Length; k += length)
            vector.template part<length>(k / length)
                .store(lds + Copies::moved(write_offset_, first + TileOffset{0, k}));
    }

    typename Source::template Cursor<Copies> cursor_;
    int write_offset_, read_offset_;
};

/// An operand whose fragments each lane fetches for itself. It suits one that no other wave of the block needs.
template <class Source, DataType Held, class Reads>
class BypassOperand {
    using Format = typename Source::Format;

public:
    using Stage = Packs<typename Format::Element, Reads::width, Reads::slots>;
    using Fragments = Packs<element_t<Held>, Reads::width, Reads::per_substep>;
    static constexpr int lds_bytes = 0;

    CK_DEVICE BypassOperand(const Source& source, int, TileOffset fragment) : cursor_(source, fragment) {}

    template <bool FirstStep>
    CK_DEVICE void fetch(Stage& stage) {
        static_assert(Source::k_major, "route: only a K-major operand can bypass LDS");
        fetch_step<FirstStep>(cursor_, stage);
    }

    CK_DEVICE void commit(const Stage& stage, std::byte*) {
        current_ = stage;
        CK_UNROLL
        for (auto& vector : current_.items) gpu::first_use(vector);
    }

    CK_DEVICE Fragments read(const std::byte*, int substep) const {
        Fragments fragments;
        CK_UNROLL
        for (int i = 0; i < Reads::per_substep; ++i) {
            fragments.items[i] = convert<Format, Held>(current_.items[substep * Reads::per_substep + i]);
        }
        return fragments;
    }

private:
    typename Source::template Cursor<Reads> cursor_;
    Stage current_{};
};

}  // namespace ck::detail::tiled
