// The host sides of the small kernels on a GPU: routing, quantising and packing.
#include "ops/linear/gpu/steps.hpp"

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/linear/gpu/pack.hpp"
#include "ck/kernel/linear/gpu/quantise.hpp"
#include "ck/kernel/linear/gpu/routing.hpp"

namespace ck::detail::linear {
namespace {

template <class Kernel, class OtherKernel>
void launch_either(bool takes_first, const typename Kernel::Params& params, const Device& device, hipStream_t stream) {
    gpu::launch(takes_first ? gpu::handle_of<Kernel> : gpu::handle_of<OtherKernel>, device,
                ItemKernel::blocks_for(Kernel::items_of(params)), &params, stream);
}

void launch_routing(const Routing& routing, const Device& device, hipStream_t stream) {
    gpu::launch(gpu::handle_of<RoutingKernel>, device, 1, &routing, stream);
}

void launch_row_copy(const RowCopy& copy, const Device& device, hipStream_t stream) {
    launch_either<RowCopyKernel<std::uint8_t>, RowCopyKernel<std::uint16_t>>(copy.element_bytes == 1, copy, device,
                                                                             stream);
}

void quantise_blocks(const Quantisation& all, DataType type, const Device& device, hipStream_t stream) {
    launch_either<QuantiseKernel<DataType::f16, DataType::f8_ocp, Span::block>,
                  QuantiseKernel<DataType::bf16, DataType::f8_ocp, Span::block>>(type == DataType::f16, all, device,
                                                                                 stream);
}

void launch_combination(const Combination& all, DataType type, const Device& device, hipStream_t stream) {
    launch_either<CombinationKernel<DataType::f16>, CombinationKernel<DataType::bf16>>(type == DataType::f16, all,
                                                                                       device, stream);
}

Support support_quantise(const Request& request) {
    const bool by_blocks = static_cast<const QuantiseGeometry&>(request.problem).quantisation.by_blocks;
    if (by_blocks == (static_cast<const CompiledQuantise*>(request.kernel)->span == Span::block)) return {};
    return refuse("it is for the other group size; use the instance for a ", by_blocks ? "block" : "row");
}

Support support_packing(const Request&) { return {}; }

LaunchSetup set_up_one_pass(const Request& request, const Knobs&) {
    return {.estimated_seconds = 2e-6 + request.problem.total_bytes() / request.device.memory_bytes_per_second};
}

void launch_quantise(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const auto& compiled = *static_cast<const CompiledQuantise*>(request.kernel);
    const Quantisation all = bind_quantisation(request, arguments);
    gpu::launch(compiled.kernel, request.device, ItemKernel::blocks_for(compiled.items_of(all)), &all, stream);
}

void launch_packing(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const auto& compiled = *static_cast<const CompiledPack*>(request.kernel);
    const Packing packing = bind_packing(request, arguments);
    if (packing.groups != nullptr)
        gpu::launch(compiled.list_columns, request.device, ItemKernel::blocks_for(packing.group_count()), &packing,
                    stream);
    if (packing.words() > 0)
        gpu::launch(compiled.write_words, request.device, ItemKernel::blocks_for(packing.words()), &packing, stream);
}

}  // namespace

Steps gpu_steps() { return {launch_routing, launch_row_copy, quantise_blocks, launch_combination}; }

constinit KernelFamily quantise_family{"direct", support_quantise, set_up_one_pass, launch_quantise};
constinit KernelFamily pack_family{"direct", support_packing, set_up_one_pass, launch_packing};

}  // namespace ck::detail::linear
