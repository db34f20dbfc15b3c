// Tells AMD's instruction scheduler to spread a K step's memory instructions evenly among its matrix instructions. Left
// alone it bunches each kind together, and the matrix unit idles while a wave issues the others.
#pragma once

#include "ck/kernel/arch/gpu.hpp"

namespace ck::detail::tiled {

/// The masks of sched_group_barrier.
enum InstructionKind { matrix_kind = 0x8, global_load_kind = 0x20, lds_read_kind = 0x100, lds_write_kind = 0x200 };

/// The order of pipeline v2: each substep reads the next one's fragments, and the first also writes and fetches tiles.
template <class Counts, int Substeps>
struct Interleaving {
    static constexpr int reads = Counts::lds_reads / Substeps;
    static constexpr int multiplications = Counts::multiplications / Substeps;
    static constexpr int refills = Counts::lds_writes + Counts::global_loads;

    static CK_DEVICE void request() {
        order(std::make_integer_sequence<int, reads + refills>{});
        CK_UNROLL
        for (int substep = 1; substep < Substeps; ++substep) order(std::make_integer_sequence<int, reads>{});
    }

private:
    /// A load follows the writes that free its registers. With one substep, the reads come last, after the barrier.
    static constexpr InstructionKind kind_of(int index, int count) {
        const int refill = Substeps == 1 ? index : index - reads;
        if (count == reads || refill < 0 || refill >= refills) return lds_read_kind;
        const bool is_load = (refill + 1) * Counts::global_loads / refills > refill * Counts::global_loads / refills;
        return is_load ? global_load_kind : lds_write_kind;
    }

    template <int Index, int Count>
    static CK_DEVICE void place() {
        gpu::schedule_next<kind_of(Index, Count), 1>();
        constexpr int share = (Index + 1) * multiplications / Count - Index * multiplications / Count;
        if constexpr (share > 0) gpu::schedule_next<matrix_kind, share>();
    }

    template <int... Index>
    static CK_DEVICE void order(std::integer_sequence<int, Index...>) {
        (place<Index, sizeof...(Index)>(), ...);
    }
};

}  // namespace ck::detail::tiled
