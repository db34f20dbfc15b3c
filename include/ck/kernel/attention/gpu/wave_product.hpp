// A product of 16 queries, whose operand is in a wave's registers, with lines in LDS.
//
// The queries take that side of the matrix instruction on which a lane's sums belong to the lines that it holds: A for
// mma.sync, and B on AMD. The lines in LDS are put in an order that gives each lane neighbouring ones. So the sums of
// one product are the operand of the next, and never leave their registers.
#pragma once

#include "ck/kernel/gemm/tiled/instruction.hpp"

namespace ck::detail::attention {

template <tiled::Unit Kind, DataType Type>
struct WaveProduct {
    using Unit = tiled::Instruction<Kind, Type>;
    using Element = element_t<Type>;
    using Operand = Pack<Element, Unit::depth>;

    static constexpr bool queries_are_a = Kind == tiled::Unit::mma;
    /// RDNA 3 deals its sums out to the halves of a wave by turns, and wants the whole operand in both.
    static constexpr bool halves_alternate = Kind == tiled::Unit::wmma11;
    static constexpr int queries = 16, own_queries = queries_are_a ? 2 : 1, lines = Unit::n;
    /// The lanes that share a query, and the distance between them.
    static constexpr int parts = Unit::wave * own_queries / queries, lane_step = queries_are_a ? 1 : queries;
    /// A step is as many lines as one instruction is deep. A lane has a run of its sums for each query.
    static constexpr int step = Unit::depth * Unit::k_groups, squares = step / lines, run = step / parts;
    static constexpr int per_square = run / squares;
    /// It keeps the lanes of a read in different banks.
    static constexpr int padding = queries_are_a ? 16 : 8;
    static_assert(Unit::m == queries, "unit: it must have 16 rows");

    struct Sums {
        typename Unit::Sums of[squares]{};

        CK_DEVICE float get(int query, int i) const { return of[i / per_square][query * per_square + i % per_square]; }
        CK_DEVICE void scale(int query, float factor) {
            CK_UNROLL
            for (int i = 0; i < run; ++i) of[i / per_square][query * per_square + i % per_square] *= factor;
        }
    };

    int lane = gpu::thread_index() % Unit::wave;

    CK_DEVICE int query(int own) const { return Unit::a_line(lane) + own * Unit::line_step; }
    CK_DEVICE int part() const { return lane / lane_step % parts; }
    /// Where a lane's operand starts within a step.
    CK_DEVICE int depth() const { return Unit::k_group(lane) * Unit::depth; }

    /// The place in LDS of the line whose sums shall have this number.
    static CK_DEVICE int place_of(int line) {
        const int owner = line % step / run, square = line % run / per_square, i = line % per_square;
        return line / step * step + square * lines + (halves_alternate ? i * parts + owner : owner * per_square + i);
    }

    /// Adds one step's depth, from `column` on, for one step's lines.
    template <int Pitch>
    CK_DEVICE void multiply(Sums& sums, const Operand (&own)[own_queries], const Element (*first_line)[Pitch],
                            int column) const {
        CK_UNROLL
        for (int square = 0; square < squares; ++square) {
            const Operand other[] = {Operand::load(&first_line[square * lines + Unit::b_line(lane)][column + depth()])};
            if constexpr (queries_are_a) {
                Unit::multiply(sums.of[square], own, other);
            } else {
                Unit::multiply(sums.of[square], other, own);
            }
        }
    }

    CK_DEVICE Operand operand_of(const float* values) const {
        const auto own = round_to_pack<Type, run>([&](int i) { return values[i]; });
        if constexpr (halves_alternate) {
            Operand whole;
            CK_UNROLL
            for (int i = 0; i < run / 2; ++i) {
                const std::uint32_t other = gpu::exchange_lanes(own.words[i], lane_step);
                whole.words[i] = part() == 0 ? own.words[i] : other;
                whole.words[run / 2 + i] = part() == 0 ? other : own.words[i];
            }
            return whole;
        } else {
            return own;
        }
    }
};

}  // namespace ck::detail::attention
