// The tuning parameters of attention on Hopper, and where its tiles lie in shared memory.
#pragma once

#include "ck/kernel/arch/hopper/ring.hpp"
#include "ck/kernel/arch/hopper/wgmma_registers.hpp"
#include "ck/kernel/attention/params.hpp"

namespace ck::detail::attention {

struct HopperConfig {
    Tile tile;  // queries, of which a warpgroup takes 64; keys; and the largest head size
    /// The largest size of v, or 0 for that of the head.
    int values = 0;
    int blocks = 1;  // on a multiprocessor
    /// The most for keys and values. Too many loads in flight slow the memory down.
    int stages = 12;
};

/// A tile is a sequence of slabs of 64 columns, in which each row is 128 swizzled bytes.
inline constexpr int slab_columns = 64, slab_row_bytes = 128;

struct HopperShape {
    // nvcc cannot evaluate the initialisers below without a constructor.
    constexpr explicit HopperShape(HopperConfig tuning) : config(tuning) {}

    HopperConfig config;
    int rows = config.tile.m, keys = config.tile.n, head = config.tile.k;
    int values = config.values > 0 ? config.values : head;
    int groups = rows / hopper::wgmma_rows, consumer_warps = groups * hopper::warps_per_group;
    /// Two warps load. Only a whole warpgroup can hand its registers to the others.
    bool trades_registers = groups > 1;
    int producer_registers = groups == 2 ? 40 : 32, consumer_registers = groups == 2 ? 232 : groups == 3 ? 160 : 112;
    int threads = groups * hopper::group_size + (trades_registers ? hopper::group_size : 2 * hopper::warp_size);

    int head_slabs = ceil_div(head, slab_columns), value_slabs = ceil_div(values, slab_columns);
    int q_bytes = head_slabs * rows * slab_row_bytes;
    /// A stage holds a block of k or one of v.
    int stage_bytes = head_slabs * keys * slab_row_bytes;

    /// The descriptions of the works in flight, and the barriers.
    struct alignas(16) Slot : Work {};
    static constexpr int work_slots = 8, small_bytes = 1024;
    int room = ((228 / config.blocks - 1) << 10) - small_bytes;
    /// Keys need four stages, and gain more from a fifth than queries do from a third.
    int q_stages =
        larger(smaller((room - 4 * stage_bytes) / q_bytes, 2), smaller((room - 5 * stage_bytes) / q_bytes, 4));
    /// Results may then take the place of their queries, while those of the next work are multiplied.
    bool can_stage_results = q_stages > 1;
    int stages = smaller((room - q_stages * q_bytes) / stage_bytes, config.stages);

    int stages_offset = q_stages * q_bytes, works_offset = stages_offset + stages * stage_bytes;
    int barriers_offset = works_offset + work_slots * int{sizeof(Slot)};
    int shared_bytes = works_offset + small_bytes;
};

struct HopperParams {
    /// The axes are the columns, the heads, the rows and the entries.
    CUtensorMap q, k, v, out;
    Params all;
    int q_box_bytes;
    /// The keys of one load: a block, or as much of it as lies in one page.
    int piece;
    /// Whether a block may hold rows of v that are neither live nor outside the tensor.
    bool clears_stale;
    /// Whether TMA stores the results of the works that are not split.
    bool stages_results;
};

/// What the loading warps and the multiplying ones share.
template <class Spec>
struct Stages {
    static constexpr HopperShape shape{Spec::config};
    using QueryRing = hopper::Ring<shape.q_stages, shape.q_bytes, 1>;
    using KeyRing = hopper::Ring<shape.stages, shape.stage_bytes, 1>;

    static_assert(shape.rows % hopper::wgmma_rows == 0 && shape.keys % 16 == 0 && shape.head % 32 == 0 &&
                      shape.values % 32 == 0 && shape.values <= shape.head,
                  "tile: its sides must be multiples of 64, 16 and 32, and the values one of 32 up to the last");
    static_assert(shape.stages >= 4 && shape.q_stages > 0,
                  "tile: two blocks each of k and v must fit in shared memory");
    static_assert(shape.barriers_offset + QueryRing::barrier_bytes + KeyRing::barrier_bytes <= shape.shared_bytes);
    // A slot is written before its queries' stage is free, and read until its results have left.
    static_assert(HopperShape::work_slots >= shape.q_stages + 3);

    std::byte* shared;
    hopper::SharedAddress base = hopper::uniform(static_cast<int>(__cvta_generic_to_shared(shared)));
    /// Keys and values by turns.
    KeyRing keys{base + shape.stages_offset, base + shape.barriers_offset + QueryRing::barrier_bytes};

    /// The ring as it stands for a block's work of this number.
    CK_DEVICE QueryRing queries(unsigned number) const {
        QueryRing ring(base, base + shape.barriers_offset);
        ring.skip(static_cast<int>(number % (2 * shape.q_stages)));
        return ring;
    }

    /// It arrives with the queries. One that does not exist ends the list.
    CK_DEVICE Work& work(unsigned number) const {
        return reinterpret_cast<HopperShape::Slot*>(shared + shape.works_offset)[number % HopperShape::work_slots];
    }
};

}  // namespace ck::detail::attention
