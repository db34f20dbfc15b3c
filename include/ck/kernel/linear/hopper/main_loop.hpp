// The main loops of the Hopper linear kernel, one for each kind of weights.
#pragma once

#include "ck/kernel/arch/hopper/wgmma_registers.hpp"
#include "ck/kernel/linear/gpu/decode.hpp"
#include "ck/kernel/linear/hopper/ring.hpp"

namespace ck::detail::linear {

template <class Spec>
struct MainLoop {
    static constexpr HopperShape shape{Spec::config, Spec::kind};
    static constexpr int slabs = shape.slabs, width = shape.width,
                         parts = hopper::step_bytes / hopper::wgmma_depth_bytes;
    using Sums = float[slabs][width / 2];
    using Text = hopper::WgmmaText<width, Spec::x_type, true, true>;
    using Lines = hopper::OperandTile<hopper::wgmma_rows, size_of(Spec::x_type), true, 1>;

    /// Starts the product of `Count` slabs of a stage whose operands both lie as wgmma reads them.
    template <int Count>
    static CK_DEVICE void start(float (&sums)[Count][width / 2], SharedAddress stage, int first_slab, bool overwrites) {
        constexpr int a_offset = shape.weights_lead ? shape.weights_offset : 0,
                      b_offset = shape.weights_offset - a_offset;
        hopper::wgmma_fence();
        CK_UNROLL
        for (int i = 0; i < parts * Count; ++i) {
            const int part = i / Count, slab = i % Count;
            const std::uint64_t a =
                Lines::descriptor(stage + first_slab * Lines::slab_bytes, a_offset + slab * Lines::slab_bytes, part);
            hopper::Wgmma<width>::template issue<Text>(sums[slab], a, Lines::descriptor(stage, b_offset, part),
                                                       part > 0 || !overwrites);
        }
        hopper::wgmma_commit();
    }

    /// Half a block is widened in registers while the half before it is multiplied.
    static CK_DEVICE void start_half(Sums& sums, const HopperParams& params, const CodePlaces& places,
                                     SharedAddress stage, int half, bool overwrites) {
        std::uint32_t weights[slabs][Fragment::pairs];
        CK_UNROLL
        for (int slab = 0; slab < slabs; ++slab) {
            Codes<Spec::weight_type, Spec::x_type> codes;
            codes.load(static_cast<const std::byte*>(__cvta_shared_to_generic(stage + slab * params.panel_bytes)),
                       places, half);
            CK_UNROLL
            for (int pair = 0; pair < Fragment::pairs; ++pair) weights[slab][pair] = codes.pair(pair);
        }
        hopper::pin_operands(weights);
        hopper::wgmma_fence();
        CK_UNROLL
        for (int i = 0; i < parts * slabs; ++i) {
            const int part = i / slabs, slab = i % slabs;
            hopper::WgmmaFromRegisters<width>::template issue<Text>(
                sums[slab], weights[slab] + 4 * part, Lines::descriptor(stage, half * shape.x_box_bytes, part),
                part > 0 || !overwrites);
        }
        hopper::wgmma_commit();
    }

    static CK_DEVICE void accumulate(Sums& sums, const HopperParams& params, Ring& ring, int steps, int first_slab) {
        CodePlaces places({bits_of(Spec::weight_type), params.product.group_shift},
                          {gpu::thread_index() % Fragment::threads},
                          shape.weights_offset + first_slab * params.panel_bytes);
        if constexpr (Spec::kind == Kind::packed) {
            // Through a shuffle that changes nothing, or ptxas would work them out again in every step.
            places.codes = gpu::exchange_lanes(places.codes, 0);
            CK_UNROLL
            for (int& place : places.scales) place = gpu::exchange_lanes(place, 0);
        }
        int previous = 0;
        CK_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            const SharedAddress stage = hopper::uniform(ring.address());
            ring.wait_until_full();
            if constexpr (Spec::kind == Kind::packed) {
                start_half(sums, params, places, stage, 0, step == 0);
            } else {
                start(sums, stage, first_slab, step == 0);
            }
            // Hand back the previous stage, not this one: the wgmmas just issued are still reading this one.
            hopper::wgmma_wait<1>();
            if (step > 0) ring.release(previous);
            previous = ring.stage();
            if constexpr (Spec::kind == Kind::packed) {
                start_half(sums, params, places, stage, 1, false);
                hopper::wgmma_wait<1>();
            }
        }
        hopper::wgmma_wait<0>();
        ring.release(previous);
        hopper::pin(sums);
    }

    /// Each step's products are scaled and added apart. Meanwhile the other warpgroups keep the matrix unit busy.
    static CK_DEVICE void promote(Sums& sums, Ring& ring, int steps, int first_slab) {
        using Two = Pack<float, 2>;
        const int lane = hopper::lane_index(),
                  line = gpu::thread_index() % hopper::group_size / hopper::warp_size * 16 + lane / 4;
        CK_UNROLL
        for (int i = 0; i < slabs * width / 2; ++i) sums[i / (width / 2)][i % (width / 2)] = 0;
        CK_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            const SharedAddress stage = hopper::uniform(ring.address());
            // A panel has one scale for its even eights of rows, and one for the odd.
            const auto* const of_tokens = reinterpret_cast<const float*>(ring.data() + shape.scales_offset);
            const float* const of_panels = of_tokens + shape.config.tile.m;
            ring.wait_until_full();
            CK_UNROLL
            for (int slab = 0; slab < slabs; ++slab) {
                float fresh[1][width / 2];
                start(fresh, stage, first_slab + slab, true);
                constexpr int pairs = shape.weights_lead ? width / 8 : width / panel_rows;
                const float* const own_tokens = of_tokens + (first_slab + slab) * hopper::wgmma_rows + line;
                const Two of_rows = shape.weights_lead ? Two::load(of_panels + 2 * (first_slab + slab))
                                                       : Two{{own_tokens[0], own_tokens[8]}};
                Two of_columns[pairs];
                CK_UNROLL
                for (int i = 0; i < pairs; ++i)
                    of_columns[i] =
                        Two::load(shape.weights_lead ? of_tokens + 8 * i + lane % 4 * 2 : of_panels + 2 * i);
                hopper::wgmma_wait<0>();
                hopper::pin(fresh);
                if (slab == slabs - 1) {
                    __syncwarp();
                    ring.release(ring.stage());
                }
                CK_UNROLL
                for (int i = 0; i < width / 2; ++i) {
                    const float of_column =
                        shape.weights_lead ? of_columns[i / 4][i % 2] : of_columns[i / 32][i / 4 % 2];
                    sums[slab][i] += fresh[0][i] * (of_rows[i / 2 % 2] * of_column);
                }
            }
        }
    }

    static CK_DEVICE void multiply(Sums& sums, const HopperParams& params, Ring& ring, int steps, int first_slab) {
        if constexpr (Spec::kind == Kind::block_scaled) {
            promote(sums, ring, steps, first_slab);
        } else {
            accumulate(sums, params, ring, steps, first_slab);
        }
    }
};

}  // namespace ck::detail::linear
