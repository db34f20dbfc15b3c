// A feed tells the Hopper kernel what its products are, and loads their operands. This is the GEMM's.
#pragma once

#include "ck/kernel/gemm/hopper/tiles.hpp"
#include "ck/kernel/schedule/group_table.hpp"
#include "ck/kernel/schedule/interleaving.hpp"

namespace ck::detail::hopper {

struct GemmParams {
    gpu::GroupTable<GemmGroup> groups;
    WorkSplit split;
    void* slots;
    Interleaving interleaving;  // of a grouped problem
};

/// The producer makes one for each segment.
template <class Spec>
class MatrixFeed {
    using Own = Tiles<Spec>;

public:
    using Params = GemmParams;
    static constexpr bool may_be_grouped = true, has_phases = false;

    CK_DEVICE MatrixFeed(const Params&, const Work& work, int)
        : group_(*work.group),
          a_(Own::a_source(work.origin.row, work.a_entry)),
          b_(Own::b_source(work.origin.column, work.b_entry)) {}

    /// Steps come in order.
    CK_DEVICE void load(SharedAddress stage, int step, Barrier loaded) const {
        Own::ATile::load(stage, group_.a, a_, step, loaded);
        Own::BTile::load(stage + Own::shape.a_bytes, group_.b, b_, step, loaded);
    }

private:
    const GemmGroup& group_;
    typename Own::ATile::Source a_;
    typename Own::BTile::Source b_;
};

}  // namespace ck::detail::hopper
