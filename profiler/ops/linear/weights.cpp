#include "ops/linear/weights.hpp"

#include "cli/flag_values.hpp"

namespace ck::profiler {

Problem pack_problem(const SeededWeights& weights) {
    return make_pack_problem(pack_signature(weight_formats[static_cast<int>(weights.format)], weights.type,
                                            weights.scale_type, weights.x_type),
                             weights.shape);
}

std::vector<TensorSpec> flat_tensors(const Problem& problem, bool outputs) {
    std::vector<TensorSpec> specs;
    for (const TensorInfo& tensor : problem.tensors()) {
        const auto length = static_cast<std::int64_t>(tensor.bytes / size_of(tensor.type));
        if (tensor.is_output() == outputs) specs.push_back({tensor.role, tensor.type, {length}, {1}, tensor.alignment});
    }
    return specs;
}

Arguments bind_by_name(const Problem& problem, const std::vector<TensorSpec>& specs, std::span<const TensorView> inputs,
                       std::span<const TensorView> outputs) {
    std::vector<RolePointer> pointers;
    pointers.reserve(inputs.size() + outputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) pointers.push_back({specs[i].name, inputs[i].data});
    pointers.push_back({"out", outputs[0].data});
    if (outputs.size() > 1) pointers.push_back({"scales", outputs[1].data});
    return arguments_by_role(problem, pointers);
}

void write_weights(const SeededWeights& weights, const TensorView& values, void* scales) {
    if (!weights.is_packed()) return write_plain(weights, values, scales);
    const Problem problem = pack_problem(weights);
    const std::vector<TensorSpec> specs = flat_tensors(problem, false);
    std::vector<Tensor> checkpoint;
    std::vector<TensorView> views;
    views.reserve(specs.size());
    for (const TensorSpec& spec : specs) views.push_back(checkpoint.emplace_back(spec, 1).view());
    write_checkpoint(weights, views);
    pick_default(problem).launch(bind_by_name(problem, specs, views, {&values, 1}));
    throw_on_failure(hipDeviceSynchronize(), "packing the weights");
}

double stored_bytes(const SeededWeights& weights) {
    const double element = bits_of(weights.type) / 8.0, rows = double(weights.shape.n);
    const double per_group = weights.is_packed() ? 2 + (weights.shape.has_zero_points ? element : 0) : 0;
    return rows * double(weights.shape.k) * element + rows * double(weights.groups()) * per_group;
}

std::string weight_flags(const SeededWeights& weights, DataType out) {
    if (weights.has_block_scales())
        return fmt::format(" --dtype {} --block-scales{}", weights.x_type == DataType::f8_ocp ? "f8" : "f8_fnuz",
                           out == DataType::bf16 ? "" : " --out-dtype f16");
    std::string flags = fmt::format(" --dtype {}", to_string(weights.x_type));
    if (!weights.is_packed()) return flags;
    flags += fmt::format(" --b-dtype {} --group-size {}", flag_value(weights.type), weights.shape.group_size);
    if (weights.shape.has_zero_points) flags += " --zero-points";
    if (weights.shape.is_reordered) flags += " --act-order";
    if (weights.format != WeightFormat::plain)
        flags += fmt::format(" --weight-format {}", weight_formats[static_cast<int>(weights.format)]);
    if (weights.scale_type != DataType::f32) flags += fmt::format(" --scale-dtype {}", to_string(weights.scale_type));
    return flags;
}

}  // namespace ck::profiler
