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

/// Reads one step's vectors into registers.
template <bool FirstStep, class Cursor, class Element, int Length, int Count>
CK_DEVICE void fetch_step(Cursor& cursor, Packs<Element, Length, Count>& stage) {
    CK_UNROLL
    for (int slot = 0; slot < Count; ++slot) {
        stage.items[slot] = {};
        if (cursor.template has_data<FirstStep>(slot)) {
            stage.items[slot] = Pack<Element, Length>::load(cursor.base() + cursor.offset(slot));
        }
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
          write_offset_(Lds::offset(Copies::of_thread(thread))),
          read_offset_(Lds::offset(fragment)) {}

    template <bool FirstStep>
    CK_DEVICE void fetch(Stage& stage) {
        fetch_step<FirstStep>(cursor_, stage);
    }

    CK_DEVICE void commit(const Stage& stage, std::byte* lds) const {
        CK_UNROLL
        for (int slot = 0; slot < Copies::slots; slot += Copies::stack) {
            std::byte* to = lds + write_offset_ + Lds::offset(Copies::of_slot(slot));
            if constexpr (Copies::transposes) {
                CK_UNROLL
                for (int i = 0; i < Copies::width; ++i) {
                    const auto column = Pack<typename Format::Element, Copies::stack>::of(
                        [&](int row) { return stage.items[slot + row][i]; });
                    convert<Format, Held>(column).store(to + i * Lds::pitch);
                }
            } else {
                convert<Format, Held>(stage.items[slot]).store(to);
            }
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
            gpu::copy_to_shared<Copies::width * sizeof(Element)>(
                lds + write_offset_ + Lds::offset(Copies::of_slot(slot)), cursor_.base(), cursor_.offset(slot));
        }
        if (part == parts - 1) cursor_.template advance<FirstStep>();
    }

    CK_DEVICE Fragments read(const std::byte* lds, int substep) const {
        constexpr int lines_at_once = Reads::reads_pairs ? 2 : Lds::k_major ? 1 : Reads::lines;
        Fragments fragments;
        CK_UNROLL
        for (int i = 0; i < Reads::per_substep; i += lines_at_once) {
            const std::byte* from = lds + read_offset_ + Lds::offset(Reads::of_slot(substep * Reads::per_substep + i));
            if constexpr (Reads::reads_pairs) {
                Reads::read_pair(fragments.items + i, from);
            } else if constexpr (Lds::k_major) {
                fragments.items[i] = Pack<Element, Reads::width>::load(from);
            } else {
                const auto lines = Pack<Element, lines_at_once>::load(from);
                CK_UNROLL
                for (int line = 0; line < lines_at_once; ++line) fragments.items[i + line] = {{lines[line]}};
            }
        }
        return fragments;
    }

private:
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

    CK_DEVICE void commit(const Stage& stage, std::byte*) { current_ = stage; }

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
