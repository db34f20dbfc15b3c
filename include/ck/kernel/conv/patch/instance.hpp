// What the patch kernels tell the library of themselves. Their host side is library/ops/conv/gpu/patch.cpp.
#pragma once

#include "ck/kernel/conv/patch/config.hpp"
#include "ck/kernel/conv/patch/patch.hpp"

namespace ck::detail::patch {

enum class Kind : std::uint8_t { depthwise, narrow, narrow_weights };

struct CompiledPatch {
    Kind kind;
    const void* config;  // of that kind
    gpu::KernelHandle compute, reduce;
    int blocks;  // on one compute unit
    int stages;
    bool reads_pixels;  // of the source, in any layout

    int stage_bytes() const { return compute.shared_bytes / stages; }
};

CK_API extern KernelFamily depthwise_family;
CK_API extern KernelFamily narrow_family;

/// `Kernel` also has `kind` and `reads_pixels`.
template <class Spec, class Kernel>
struct PatchInstance {
    static constexpr gpu::KernelHandle reduce = [] {
        if constexpr (Spec::sums_pixels) return gpu::handle_of<gpu::ConvReduceKernel<typename Spec::Output>>;
        return gpu::KernelHandle{};
    }();
    static constexpr CompiledPatch kernel{
        Kernel::kind,        &Spec::config,       gpu::handle_of<Kernel>, reduce, Kernel::blocks_per_unit,
        Spec::config.stages, Kernel::reads_pixels};
    static constexpr InstanceRecord record =
        make_record<Spec>(Kernel::kind == Kind::depthwise ? depthwise_family : narrow_family, &kernel, 500);
};

}  // namespace ck::detail::patch
