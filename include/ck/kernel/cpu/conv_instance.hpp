// Convolution on the CPU: the GEMM's kernels, which pack their operands from the tensors as they lie.
#pragma once

#include "ck/kernel/cpu/conv_matrices.hpp"
#include "ck/kernel/cpu/conv_relay.hpp"
#include "ck/kernel/cpu/gemm_instance.hpp"

namespace ck::detail::cpu {

inline bool takes_any_tensor(const ConvRequest&, const ConvTensor&, Role) { return true; }

inline Support support_conv(const ConvRequest& request) {
    return support_gemm({request.kernel, product_of(request.conv), request.device});
}

inline LaunchSetup set_up_conv(const ConvRequest& request, const Knobs& knobs) {
    LaunchSetup setup = set_up_gemm({request.kernel, product_of(request.conv), request.device}, knobs);
    // Gathering a group's windows costs about as much as multiplying them by this many channels.
    setup.caveat = caveat_for_tile(request.conv, 16);
    // Each run of channels is a call, which the model of a GEMM leaves out.
    setup.estimated_seconds *= 1 + 8.0 / request.conv.source().channels / ceil_div(request.conv.target().channels, 16);
    return setup;
}

inline void launch_conv(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t) {
    const GemmGeometry sizes = product_of(request.conv);
    const ConvMatrices matrices(request.conv);
    BlockList blocks(setup);
    blocks.add(sizes, matrices.product(sizes));
    compute_blocks({request.kernel, sizes, request.device}, setup, blocks, workspace);
}

inline constexpr ConvFamily conv_family{"cpu", takes_any_tensor, 1, support_conv, set_up_conv, launch_conv, relay};

template <class Spec>
struct ConvInstance {
    static_assert(Spec::config.method == Method::packed, "method: a convolution is always packed");
    static constexpr InstanceRecord record =
        make_record<Spec>(with_staging<conv_family>, &GemmInstance<Spec>::kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
