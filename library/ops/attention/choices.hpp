// What a plan keeps of how its attention is cut into works, and the grid that follows from it.
#pragma once

#include "ck/kernel/attention/params.hpp"

namespace ck::detail::attention {

struct Choices {
    int pack, positions, keys, section, splits, least_blocks, split_tiles;

    static Choices of(const LaunchSetup& setup) {
        const auto& box = setup.box;
        return {box[0], box[1], box[2], box[3], box[4], box[5], box[6]};
    }
    void keep_in(LaunchSetup& setup) const {
        setup.box = {pack, positions, keys, section, splits, least_blocks, split_tiles};
    }

    Grid grid(const Params& params) const {
        const int tiles = ceil_div(params.q_len, positions), packs = params.batch * params.heads / pack;
        const int last_section = (packs - 1) / section;
        return {.pack = FastDivisor(pack),
                .positions = positions,
                .keys = FastDivisor(keys),
                .tiles = tiles,
                .all_tiles = packs * tiles,
                .sequence_packs = FastDivisor(params.heads / pack),
                .section_packs = FastDivisor(section),
                .last_section_packs = FastDivisor(packs - last_section * section),
                .section_tiles = FastDivisor(section * tiles),
                .last_section = last_section,
                .whole_tiles = packs * tiles - split_tiles,
                .splits = FastDivisor(splits),
                .least_blocks = FastDivisor(least_blocks)};
    }
};

}  // namespace ck::detail::attention
