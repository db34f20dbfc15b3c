// The tuning parameters of the Hopper linear kernel, what follows from them, and what the kernel receives.
#pragma once

#include "ck/kernel/gemm/hopper/operand.hpp"
#include "ck/kernel/linear/spec.hpp"

namespace ck::detail::linear {

using hopper::Barrier;
using hopper::SharedAddress;

/// The operand that is wgmma's A, which comes in slabs of 64 rows. The other may be narrow.
enum class Lead : std::uint8_t { weights, tokens };

struct HopperConfig {
    Extent tile;  // tokens, and rows of the weights
    Lead lead = Lead::weights;
    int groups = 2;  // of consumers
    /// So many fit on a multiprocessor.
    int blocks = 1;
};

inline constexpr int max_slices = 8;

/// Shared memory holds the barriers, buffers for one piece of each warpgroup's results or for all, the stages, and if K
/// is split an inbox for sums. A stage holds the tokens, the weights and any block scales.
struct HopperShape {
    static constexpr int barrier_bytes = 1024, max_stages = 16;

    constexpr HopperShape(HopperConfig tuning, Kind of_weights) : config(tuning), kind(of_weights) {}

    HopperConfig config;
    Kind kind;

    bool weights_lead = config.lead == Lead::weights;
    int panels = config.tile.n / panel_rows;
    int width = weights_lead ? config.tile.m : config.tile.n;
    /// Of each warpgroup.
    int slabs = (weights_lead ? config.tile.n : config.tile.m) / hopper::wgmma_rows / config.groups;
    int depth = kind == Kind::dense ? block_depth / 2 : block_depth;

    /// Only a whole warpgroup can give its registers away.
    bool trades_registers = config.blocks == 1 && (config.groups == 2 || (config.groups == 3 && width > 96));
    int consumers = config.groups * hopper::group_size;
    int threads = consumers + (trades_registers ? hopper::group_size : hopper::warp_size);

    /// Results leave in pieces of one panel by this many tokens.
    int piece_tokens = !weights_lead || (width % 64 == 0 && slabs * width * config.groups <= 512) ? 64
                       : width % 32 == 0                                                          ? 32
                       : width % 16 == 0                                                          ? 16
                                                                                                  : 8;
    int piece_bytes = piece_tokens * panel_rows * 2;
    int pieces = slabs * width / piece_tokens;  // of each warpgroup
    int shared_bytes = hopper::max_shared_bytes(config.blocks);

    int x_boxes = kind == Kind::packed ? 2 : 1;
    int x_box_bytes = config.tile.m * hopper::step_bytes;
    int weights_offset = x_boxes * x_box_bytes;
    int scales_offset = weights_offset + config.tile.n * hopper::step_bytes;

    /// A parcel is four sums of each lane of a warp. The blocks that split a tile take turns to receive them.
    static constexpr int parcel_bytes = hopper::warp_size * 4 * sizeof(float);
    int parcels = config.tile.size() * int{sizeof(float)} / parcel_bytes;
    int inbox_offset = shared_bytes - (parcels + max_slices - 1) * parcel_bytes;
    bool can_split = weights_lead && config.tile.size() <= 1 << 14;

    /// `panel_bytes` are the weights of one panel for one step.
    constexpr int stage_bytes(int panel_bytes) const {
        const int scale_bytes = kind == Kind::block_scaled ? (config.tile.m + 2 * panels) * int{sizeof(float)} : 0;
        return round_up(weights_offset + panels * panel_bytes + scale_bytes, 1024);
    }
    constexpr int stages_offset(bool buffers_tile) const {
        return barrier_bytes + (buffers_tile ? pieces : 1) * config.groups * piece_bytes;
    }
    constexpr int stages(int panel_bytes, int slices, bool buffers_tile = false) const {
        const int end = slices > 1 ? inbox_offset : shared_bytes;
        return smaller((end - stages_offset(buffers_tile)) / stage_bytes(panel_bytes), max_stages);
    }
};

/// A cluster's blocks either share the tokens of neighbouring tiles, or have the slices of K of one tile.
struct HopperParams {
    CUtensorMap x, weights, out;
    Product product;
    int sharers, slices;
    FastDivisor by_slices;
    int clusters;
    int columns;  // the clusters that one tile of tokens needs
    int band;     // tiles of tokens that are finished together
    int steps;
    int stages, stages_offset, stage_bytes, panel_bytes, loaded_bytes;
    /// Every piece of a tile has a buffer, from which TMA stores it during the next tile's main loop.
    bool buffers_tile;
};

}  // namespace ck::detail::linear
