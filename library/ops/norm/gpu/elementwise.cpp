// The host side of the elementwise operators on a GPU.
#include "ck/kernel/norm/gpu/elementwise.hpp"
#include "ck/kernel/arch/launch.hpp"
#include "ops/norm/geometry.hpp"

namespace ck::detail::norm {
namespace {

const CompiledElementwise& compiled_elementwise(const Request& request) {
    return *static_cast<const CompiledElementwise*>(request.kernel);
}

Support support_elementwise(const Request& request) {
    const auto [width, depth, inputs] = compiled_elementwise(request).config;
    const ElementwiseGeometry& geometry = elementwise_of(request);
    const Axes& axes = geometry.params.axes;
    if (inputs == 0) return {};
    if (geometry.inputs > inputs) return refuse("it reads only ", inputs, " inputs; use an instance for more");
    if (geometry.params.count / width > 1 << 29)
        return refuse("it counts only up to 2^29 loads; use the general instance");
    for (std::size_t i = 0; i < geometry.tensors.size(); ++i) {
        const TensorExtent& tensor = geometry.tensors[i];
        if (tensor.type != geometry.tensors[0].type)
            return refuse("the tensors differ in type; use the general instance");
        const std::size_t number = tensor.is_output() ? ElementwiseParams::of_outputs : i;
        const std::int64_t step = axes.items[0].step.of[number];
        if (width == 1 || (step == 0 && !tensor.is_output())) continue;
        std::int64_t all = axes.items[0].length | geometry.to_input_partner | geometry.to_output_partner;
        for (int axis = 1; axis < axes.rank; ++axis) all |= axes.items[axis].step.of[number];
        if (step != 1 || all % width != 0 || tensor.alignment < width * size_of(tensor.type))
            return refuse(tensor.name, " does not lie in aligned runs of ", width,
                          "; use an instance with narrower vectors");
    }
    return {};
}

LaunchSetup set_up_elementwise(const Request& request, const Knobs&) {
    const auto [width, depth, inputs] = compiled_elementwise(request).config;
    const ElementwiseParams& params = elementwise_of(request).params;
    const double per_vector =
        inputs == 0 ? 150 + 60 * params.axes.rank : (inputs + 1) * (4 + 3 * params.axes.rank + width);
    const double issuing =
        double(params.count) / width * per_vector / (80 * request.device.compute_units * request.device.clock_hz);
    const double moving = request.problem.total_bytes() / (0.9 * request.device.memory_bytes_per_second);
    return {.estimated_seconds = 2e-6 + larger(moving, issuing) + 0.1 * issuing,
            .caveat = inputs == 0 ? "it is a slow, generic fallback: its kernel takes any types" : ""};
}

void launch_elementwise(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const CompiledElementwise& kernel = compiled_elementwise(request);
    const int width = kernel.config.vector;
    ElementwiseParams params = bind(elementwise_of(request), arguments);
    if (width > 1) {
        Axis& fastest = params.axes.items[0];
        params.count /= width;
        fastest.length /= width;
        fastest.divisor = FastDivisor(static_cast<int>(fastest.length));
        fastest.step.advance(params.element_step, width - 1);
    }
    const auto blocks =
        smaller<std::int64_t>(ceil_div(params.count, elementwise_threads * kernel.config.depth), 1 << 22);
    gpu::launch(kernel.kernel, request.device, static_cast<int>(blocks), &params, stream);
}

}  // namespace

constinit KernelFamily elementwise_family{"direct", support_elementwise, set_up_elementwise, launch_elementwise};

}  // namespace ck::detail::norm
