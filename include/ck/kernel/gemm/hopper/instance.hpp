// What the Hopper GEMM tells the library of each kernel. Its host side is in library/ops/gemm/hopper.
#pragma once

#include "ck/kernel/gemm/hopper/kernel.hpp"
#include "ck/kernel/gemm/hopper/reduce_groups.hpp"
#include "ck/kernel/gemm/repack.hpp"

namespace ck::detail::hopper {

struct CompiledOperand {
    Box box;
    bool k_major;  // as the kernel reads it
    bool converts, transposes;
    gpu::KernelHandle repack;
};

struct CompiledGemm {
    Shape shape;
    CompiledOperand a, b;
    gpu::KernelHandle multiply, reduce;
    bool has_own_functor;
    gpu::KernelHandle reduce_groups{};

    Extent tile() const { return {shape.cluster_tile().m, shape.cluster_tile().n}; }
};

CK_API extern KernelFamily gemm_family;

template <class Spec, class Kernel = GemmKernel<Spec>>
struct GemmInstance {
    template <class Format>
    static constexpr CompiledOperand operand(Box box, bool stored_k_major, bool k_major) {
        return {.box = box,
                .k_major = k_major,
                .converts = Format::type != stored_as(Kernel::type),
                .transposes = stored_k_major != k_major,
                .repack = gpu::handle_of<gpu::RepackKernel<Format::type, Format::compute, Kernel::type>>};
    }

    static constexpr CompiledGemm kernel{
        .shape = Kernel::shape,
        .a = operand<typename Spec::A>(Kernel::ATile::box, Spec::a_k_major, Kernel::a_k_major),
        .b = operand<typename Spec::B>(Kernel::BTile::box, Spec::b_k_major, Kernel::b_k_major),
        .multiply = gpu::handle_of<Kernel>,
        .reduce = gpu::handle_of<gpu::ReduceKernel<typename Spec::Output>>,
        .has_own_functor = !Spec::Output::is_plain && !Spec::Output::runs_fusions,
        .reduce_groups = gpu::handle_of<GroupReduceKernel<typename Spec::Output>>};
    static constexpr InstanceRecord record = make_record<Spec>(gemm_family, &kernel, 1000);
};

}  // namespace ck::detail::hopper
