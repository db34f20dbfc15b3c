// What pooling in shared memory tells the library of each kernel. Its host side is library/ops/pool/gpu/staged.cpp.
#pragma once

#include "ck/kernel/pool/staged/max_backward.hpp"
#include "ck/kernel/pool/staged/separable.hpp"

namespace ck::detail::staged {

template <class Spec>
struct PoolKernel : gpu::PlainKernel {
    using Params = staged::Params;
    static constexpr int threads = Spec::config.threads, blocks_per_unit = Spec::config.blocks,
                         shared_bytes = usual_shared_bytes;

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const Box target = params.target_box(gpu::block_index()), source = params.source_box<Spec::is_forward>(target);
        if constexpr (Spec::is_max && !Spec::is_forward) {
            MaxBackward<Spec>{params, shared, target, source}.run();
        } else {
            if constexpr (Spec::is_max && !is_integer<Spec::type>) {
                if (params.pool.propagates_nan) return Separable<Spec, true>{params, shared, target, source}.run();
            }
            Separable<Spec, false>{params, shared, target, source}.run();
        }
    }
};

struct CompiledPool {
    Config config;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily pool_family;

template <class Spec>
struct PoolInstance {
    static_assert(Spec::type == Spec::out_type && std::is_same_v<typename Spec::Real, float>,
                  "it is not for integer averages");
    static constexpr CompiledPool kernel{Spec::config, gpu::handle_of<PoolKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(pool_family, &kernel, 2);
};

}  // namespace ck::detail::staged
