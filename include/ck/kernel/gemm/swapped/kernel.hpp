// The Hopper GEMM for one wave of tiles. It computes B'A', so that the rows of the output are the side of wgmma that
// comes in steps of 16. A block has one tile, or one slice of K of it, and the slices of a tile meet in their cluster.
#pragma once

#include "ck/kernel/gemm/hopper/main_loop.hpp"
#include "ck/kernel/gemm/swapped/writer.hpp"

namespace ck::detail::swapped {

template <class Spec>
struct GemmKernel {
    using Params = swapped::Params;
    using Own = hopper::Tiles<Transposed<Spec>>;
    /// Of the caller's A and B. B comes first in a stage.
    using ATile = typename Own::BTile;
    using BTile = typename Own::ATile;
    static constexpr hopper::Shape shape = Own::shape;
    using Stages = Ring<shape.stage_bytes>;

    static constexpr int consumer_warps = shape.consumer_groups * hopper::warps_per_group;
    /// Only a whole warpgroup can give its registers away. Where the sums fit without that, one warp loads.
    static constexpr bool trades_registers = shape.consumer_groups > 1 &&
                                             shape.sum_registers > (shape.consumer_groups == 2 ? 112 : 72);
    static constexpr int threads = hopper::warp_size * (consumer_warps + (trades_registers ? 4 : 1));
    static constexpr int shared_bytes = hopper::max_shared_bytes(1), blocks_per_unit = 1;
    static constexpr bool is_available = hopper::compiling_for_hopper;

    static_assert(Spec::Output::runs_fusions, "epilogues: it takes only none");
    static_assert(Spec::A::type == stored_as(Own::type) && Spec::B::type == Spec::A::type &&
                      Own::a_k_major == Spec::b_k_major && Own::b_k_major == Spec::a_k_major,
                  "types: A and B must be stored as they are multiplied");
    static_assert(Spec::config.tile.m % 16 == 0 && Spec::config.tile.m <= 256,
                  "tile: M must be a multiple of 16 up to 256");
    static_assert(Spec::config.tile.n % 64 == 0 && Spec::config.tile.n <= 256,
                  "tile: N must be a multiple of 64 up to 256");
    static_assert(barrier_bytes + Spec::config.tile.m * sum_pitch(Spec::config.tile) * 4 <= shared_bytes,
                  "tile: its sums do not fit in shared memory");

    /// The blocks that need the same tile of an operand take turns to load it for all.
    template <class Tile>
    struct Operand {
        const CUtensorMap& map;
        typename Tile::Source source;
        int sharers;
        int steps_until_turn;

        CK_DEVICE void load(SharedAddress tile, int step, Barrier done) {
            CK_UNROLL
            for (int slab = 0; slab < Tile::boxes; ++slab) {
                const hopper::Coordinates at = Tile::coordinates(source, step, slab);
                const SharedAddress to = Tile::slice_of(tile, source, slab);
                if (sharers == 1) {
                    hopper::tma_load(to, map, at, done);
                } else if (steps_until_turn == 0) {
                    hopper::tma_multicast(to, map, at, done, source.receivers);
                }
            }
            steps_until_turn = (steps_until_turn == 0 ? sharers : steps_until_turn) - 1;
        }
    };

    static CK_DEVICE int first_step_of(const Params& params, int slice) {
        return slice * params.slice_steps + smaller(slice, params.longer_slices);
    }

    /// Each thread calls it once, unless it has exited. Then the barriers of the blocks that share operands are ready.
    static CK_DEVICE void meet(const Params& params) {
        hopper::sync_living_threads();
        if (params.neighbours.size() > 1) hopper::cluster_sync();
        gpu::release_next_kernel();
    }

    static CK_DEVICE void produce(const Params& params, Stages ring) {
        const dim3 place = hopper::place_in_cluster();
        const Extent neighbours = params.neighbours;
        const int entry = hopper::cluster_index_z(), first_rank = place.z * neighbours.size();
        const auto same_row = static_cast<std::uint16_t>(params.first_row_of_ranks << (first_rank + place.x));
        const auto same_column =
            static_cast<std::uint16_t>(((1 << neighbours.m) - 1) << (first_rank + place.y * neighbours.m));
        Operand<ATile> a{params.a,
                         {params.rows.start_of(blockIdx.x), params.a_is_batched ? entry : 0, 0, same_row},
                         neighbours.n,
                         int(place.y)};
        Operand<BTile> b{params.b,
                         {params.columns.start_of(blockIdx.y), params.b_is_batched ? entry : 0, 0, same_column},
                         neighbours.m,
                         int(place.x)};
        const int first = first_step_of(params, place.z), end = first_step_of(params, place.z + 1);
        meet(params);
        gpu::wait_for_previous_kernel();
        CK_NO_UNROLL
        for (int step = first; step < end; ++step, ring.advance()) {
            const Barrier done = ring.acquire(params.loaded_bytes, step - first >= Stages::stages);
            b.load(ring.data(), step, done);
            a.load(ring.data() + shape.a_bytes, step, done);
        }
    }

    static CK_DEVICE void consume(const Params& params, Stages ring, std::byte* shared, int warp) {
        const int slice = hopper::place_in_cluster().z;
        const int steps = params.slice_steps + (slice < params.longer_slices ? 1 : 0);
        const Writer<Spec> writer(params, shared);
        typename Own::Sums sums;
        hopper::DefaultLoop<Transposed<Spec>>::multiply(
            sums, ring, steps, warp / hopper::warps_per_group * shape.row_steps, [] {}, [] {});

        hopper::sync_living_threads();
        writer.deposit(sums, warp);
        if (params.slices > 1) {
            hopper::cluster_barrier();
        } else {
            hopper::sync_living_threads();
        }
        writer.finish();
        // A block must outlive the others' reads of its sums, and their arrivals on its barriers.
        if (params.slices * params.neighbours.size() > 1) hopper::cluster_sync();
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        const int warp = hopper::warp_index(), sharers = params.neighbours.size();
        const Stages ring(static_cast<SharedAddress>(__cvta_generic_to_shared(shared)),
                          hopper::place_in_cluster().z * sharers, sharers);
        if (warp >= consumer_warps) {
            if constexpr (trades_registers) hopper::shrink_registers<shape.producer_registers>();
            if (warp == consumer_warps && hopper::elect_one()) produce(params, ring);
            return;
        }
        // Without each __syncwarp, ptxas no longer knows that the warps are converged.
        if (warp == 0 && hopper::elect_one()) {
            hopper::prefetch(params.b);
            hopper::prefetch(params.a);
        }
        __syncwarp();
        if (warp == 1 && hopper::elect_one()) {
            ring.initialize(consumer_warps);
            hopper::publish_barriers();
        }
        __syncwarp();
        meet(params);
        if constexpr (trades_registers) hopper::grow_registers<shape.consumer_registers>();
        consume(params, ring, shared, warp);
    }
};

struct CompiledGemm {
    Extent tile;
    hopper::Shape shape;
    hopper::Box a_box, b_box;
    bool a_k_major, b_k_major;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily gemm_family;

template <class Spec>
struct GemmInstance {
    using Kernel = GemmKernel<Spec>;
    static constexpr CompiledGemm kernel{.tile = Spec::config.tile,
                                         .shape = Kernel::shape,
                                         .a_box = Kernel::ATile::box,
                                         .b_box = Kernel::BTile::box,
                                         .a_k_major = Spec::a_k_major,
                                         .b_k_major = Spec::b_k_major,
                                         .kernel = gpu::handle_of<Kernel>};
    static constexpr InstanceRecord record = make_record<Spec>(gemm_family, &kernel, 1001);
};

}  // namespace ck::detail::swapped
