// What the Hopper convolution tells the library of each kernel. Its host side is in library/ops/conv/hopper.
#pragma once

#include "ck/kernel/conv/hopper/feed.hpp"
#include "ck/kernel/conv/spec.hpp"
#include "ck/kernel/gemm/hopper/instance.hpp"

namespace ck::detail::hopper {

CK_API extern KernelFamily conv_family;

template <class Spec>
struct ConvInstance {
    static constexpr int taps = Spec::config.taps;
    using WeightFeed = std::conditional_t<taps == 1, PixelFeed<Spec>, RowFeed<Spec>>;
    using Kernel = GemmKernel<Spec, std::conditional_t<Spec::sums_pixels, WeightFeed, WindowFeed<Spec>>>;
    static_assert(taps == 1 ||
                      (taps <= halo_lines + 1 && Kernel::cluster_n == 1 &&
                       Spec::config.schedule != Schedule::deferred && (!Spec::sums_pixels || Kernel::cluster_m == 1)),
                  "taps: at most 9, with no multicast of pixels, and not deferred");
    static_assert(Spec::A::type == stored_as(Kernel::type) && Spec::B::type == Spec::A::type,
                  "types: A and B must be stored as they are multiplied");
    static_assert(!Spec::sums_pixels || size_of(Kernel::type) == 2, "directions: backward weight needs 16-bit types");

    static constexpr CompiledGemm kernel{.shape = Kernel::shape,
                                         .a = {Kernel::ATile::box, Kernel::a_k_major, false, false, {}},
                                         .b = {Kernel::BTile::box, Kernel::b_k_major, false, false, {}},
                                         .multiply = gpu::handle_of<Kernel>,
                                         .reduce = gpu::handle_of<gpu::ReduceKernel<typename Spec::Output>>,
                                         .has_own_functor = !Spec::Output::is_plain && !Spec::Output::runs_fusions};
    static constexpr InstanceRecord record = make_record<Spec>(conv_family, &kernel, 1000);
};

}  // namespace ck::detail::hopper
