// Attention on Hopper: a persistent kernel in which one thread moves queries and results with TMA, a warp loads keys
// and values, and one to three warpgroups multiply them.
#pragma once

#include "ck/kernel/attention/gpu/merge.hpp"
#include "ck/kernel/attention/hopper/consumer.hpp"
#include "ck/kernel/attention/hopper/producers.hpp"

namespace ck::detail::attention {

template <class Spec>
struct HopperKernel {
    using Params = HopperParams;
    static constexpr HopperShape shape = Stages<Spec>::shape;
    static constexpr int threads = shape.threads, shared_bytes = shape.shared_bytes,
                         blocks_per_unit = shape.config.blocks;
    static constexpr bool is_available = hopper::compiling_for_hopper;

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        const int warp = hopper::warp_index();
        const Stages<Spec> stages{shared};
        // Without each __syncwarp, ptxas no longer knows that the warps are converged.
        if (warp == 0 && hopper::elect_one()) {
            stages.queries(0).initialize(shape.consumer_warps);
            stages.keys.initialize(shape.consumer_warps);
            hopper::publish_barriers();
        }
        __syncwarp();
        if (warp == 1 && hopper::elect_one()) {
            hopper::prefetch(params.q);
            hopper::prefetch(params.k);
            hopper::prefetch(params.v);
        }
        __syncwarp();
        gpu::block_barrier();
        if (warp >= shape.consumer_warps) {
            if constexpr (shape.trades_registers) hopper::shrink_registers<shape.producer_registers>();
            if (warp == shape.consumer_warps + 1) {
                KeyLoader<Spec>{params, stages}.run();
            } else if (warp == shape.consumer_warps && hopper::elect_one()) {
                QueryMover<Spec>{params, stages}.run();
            }
        } else {
            if constexpr (shape.trades_registers) hopper::grow_registers<shape.consumer_registers>();
            gpu::wait_for_previous_kernel();
            gpu::release_next_kernel();
            Consumer<Spec>(params, stages, warp).run();
        }
    }
};

struct CompiledHopper {
    HopperShape shape;
    gpu::KernelHandle attend, merge;
};

CK_API extern KernelFamily hopper_family;

template <class Spec>
struct HopperInstance {
    static constexpr CompiledHopper kernel{HopperKernel<Spec>::shape, gpu::handle_of<HopperKernel<Spec>>,
                                           gpu::handle_of<MergeKernel<Spec::type>>};
    static constexpr InstanceRecord record = make_record<Spec>(hopper_family, &kernel, 1000);
};

}  // namespace ck::detail::attention
