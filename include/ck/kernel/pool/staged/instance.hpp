// What pooling in shared memory tells the library of each kernel. Its host side is library/ops/pool/gpu/staged.cpp.
#pragma once

#include "ck/kernel/pool/staged/max_backward.hpp"

namespace ck::detail::staged {

template <class Spec>
struct PoolKernel : gpu::PlainKernel {
    using Params = staged::Params;
    static constexpr int threads = Spec::config.threads, blocks_per_unit = Spec::config.blocks,
                         shared_bytes = usual_shared_bytes;

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const Box target = params.target_box(gpu::block_index());
        MaxBackward<Spec>{params, shared, target, params.source_box(target)}.run();
    }
};

struct CompiledPool {
    Config config;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily pool_family;

template <class Spec>
struct PoolInstance {
    static_assert(Spec::is_max && !Spec::is_forward, "operations: it takes only max_bwd");
    static constexpr CompiledPool kernel{Spec::config, gpu::handle_of<PoolKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(pool_family, &kernel, 2);
};

}  // namespace ck::detail::staged
