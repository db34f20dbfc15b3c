// The main loops of the Hopper kernel. Each multiplies a tile's steps as they arrive in the ring, and releases them.
//
// `between_steps` may do a little other work, and `after_last_start` runs as soon as the matrix unit has been given
// all.
#pragma once

#include "ck/kernel/arch/hopper/ring.hpp"
#include "ck/kernel/gemm/hopper/tiles.hpp"

namespace ck::detail::hopper {

/// The wgmmas of one stage.
template <class Spec>
struct StageProduct {
    using Own = Tiles<Spec>;
    using Sum = typename Spec::Sum;
    using ATile = typename Own::ATile;
    using BTile = typename Own::BTile;
    static constexpr Shape shape = Own::shape;
    static constexpr int tile_n = Own::tile_n;
    using Text = WgmmaText<tile_n, Own::type, Own::a_k_major, Own::b_k_major>;

    template <int Count>
    static CK_DEVICE void start(Sum (&sums)[Count][tile_n / 2], SharedAddress stage, int first_slab, bool overwrite) {
        constexpr int parts = step_bytes / wgmma_depth_bytes;
        wgmma_fence();
        CK_UNROLL
        for (int number = 0; number < shape.passes * parts; ++number) {
            const int pass = number / parts, part = number % parts;
            const std::uint64_t b = BTile::descriptor(stage + shape.a_bytes, pass * shape.b_bytes, part);
            CK_UNROLL
            for (int i = 0; i < Count; ++i) {
                const std::uint64_t a = ATile::descriptor(stage + first_slab * ATile::slab_bytes,
                                                          i * ATile::slab_bytes + pass * step_bytes, part);
                Wgmma<tile_n>::template issue<Text>(sums[i], a, b, number > 0 || !overwrite);
            }
        }
        wgmma_commit();
    }
};

/// The matrix unit keeps the sums, and always has the next step waiting.
template <class Spec>
struct AccumulatingLoop {
    using Step = StageProduct<Spec>;

    template <class Stages, class Between, class Signal>
    static CK_DEVICE void multiply(typename Tiles<Spec>::Sums& sums, Stages& ring, int steps, int first_slab,
                                   Between between_steps, Signal after_last_start) {
        int previous = 0;
        CK_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            const SharedAddress stage = uniform(ring.data());
            ring.wait_until_full();
            Step::start(sums, stage, first_slab, step == 0);
            // Hand back the previous stage, not this one: the wgmmas just issued are still reading this one.
            wgmma_wait<1>();
            if (step > 0) ring.release(previous);
            previous = ring.stage();
            between_steps();
        }
        after_last_start();
        wgmma_wait<0>();
        ring.release(previous);
        pin(sums);
    }
};

/// Each step is added to the sums apart. While one warpgroup does that, the others keep the matrix unit busy.
template <class Spec>
struct PromotingLoop {
    using Step = StageProduct<Spec>;
    using Sum = typename Spec::Sum;
    static constexpr int row_steps = Step::shape.row_steps, tile_n = Step::tile_n;
    static_assert(Spec::config.schedule == Schedule::cooperative, "schedule: fp8 is always cooperative");

    template <class Stages, class Between, class Signal>
    static CK_DEVICE void multiply(typename Tiles<Spec>::Sums& sums, Stages& ring, int steps, int first_slab, Between,
                                   Signal) {
        CK_UNROLL
        for (int i = 0; i < row_steps * tile_n / 2; ++i) sums[i / (tile_n / 2)][i % (tile_n / 2)] = 0;
        CK_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            const SharedAddress stage = uniform(ring.data());
            ring.wait_until_full();
            CK_UNROLL
            for (int i = 0; i < row_steps; ++i) {
                Sum fresh[1][tile_n / 2];
                Step::start(fresh, stage, first_slab + i, true);
                wgmma_wait<0>();
                pin(fresh);
                if (i == row_steps - 1) ring.release(ring.stage());
                CK_UNROLL
                for (int j = 0; j < tile_n / 2; ++j) sums[i][j] += fresh[0][j];
            }
        }
    }
};

template <class Spec>
using DefaultLoop = std::conditional_t<Tiles<Spec>::shape.promotes, PromotingLoop<Spec>, AccumulatingLoop<Spec>>;

}  // namespace ck::detail::hopper
