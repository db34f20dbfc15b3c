// What GPU pooling tells the library of each kernel. Its host side is library/ops/pool/gpu/direct.cpp.
#pragma once

#include "ck/kernel/pool/direct/kernels.hpp"

namespace ck::detail::direct {

struct CompiledPool {
    PoolConfig config;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily pool_family;

template <class Spec>
struct PoolInstance {
    static constexpr CompiledPool kernel{Spec::config, gpu::handle_of<PoolKernel<Spec>>};
    static constexpr InstanceRecord record =
        make_record<Spec>(pool_family, &kernel, Spec::config.vector + Spec::config.window + Spec::config.slices);
};

}  // namespace ck::detail::direct
