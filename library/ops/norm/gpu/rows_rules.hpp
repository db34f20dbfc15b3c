// Which norms, softmaxes and reductions a GPU instance takes.
#pragma once

#include "ck/kernel/norm/gpu/instance.hpp"
#include "ops/norm/walk.hpp"

namespace ck::detail::norm {

inline constexpr const char* use_general = "; use the general instance";

/// It is `strided_count` for a small tensor.
inline Strided strides_of_large(Ref Context::* member) {
    if (member == &Context::second || member == &Context::sum) return in_second;
    return member == &Context::x ? in_x : member == &Context::out ? in_out : strided_count;
}

inline Support support_types(const Config& config, const RowGeometry& geometry) {
    const Context& context = geometry.context;
    const bool converts = (context.out.exists && context.out.type != context.x.type) ||
                          (context.second.exists && context.second.type != context.x.type);
    const bool is_fusion =
        geometry.kind == Kind::normalise && (converts || context.second.exists || context.activation != 0);
    if (is_fusion && config.fused == 0)
        return refuse("it has no residual, activation or other output type; use a fused instance");
    if (converts && !is_fusion) return refuse("the large tensors differ in type", use_general);
    if (context.scales.exists && config.lanes == Orientation::across) return refuse("it writes no scales", use_general);
    return {};
}

inline Support support_sizes(const Config& config, const RowGeometry& geometry, const Walk& walk) {
    const Context& context = geometry.context;
    if (walk.folded.rank > config.axes)
        return refuse("a row has ", walk.folded.rank, " axes that cannot be merged, but may have ", config.axes,
                      use_general);
    constexpr std::int64_t most = 1 << 30;
    const std::int64_t vectors = walk.folded.count() / (config.lanes == Orientation::along ? config.vector : 1);
    if (walk.kept.count() > most || vectors > most || (context.indices.exists && geometry.length > most))
        return refuse("it counts only up to 2^30 rows, loads or indices", use_general);
    for (const Axis& axis : walk.folded) {
        const std::int64_t step = axis.step.of[in_x];
        if ((context.second.exists && axis.step.of[in_second] != step) ||
            (context.out.exists && axis.step.of[in_out] != step))
            return refuse("the large tensors differ in the strides of the reduced axes", use_general);
        const int widest = larger(size_of(context.x.type), 4);
        if (larger(step, axis.step.of[in_parameters]) * widest >= 4 * most)
            return refuse("a stride is 2^30 or more", use_general);
    }
    return {};
}

inline Support support_packing(const Config& config, const RowGeometry& geometry, const Walk& walk) {
    constexpr const char* use_another = "; use an instance for any rows";
    const Offsets& step = walk.folded.items[0].step;
    if (walk.folded.rank != 1 || step.of[in_x] != 1 || step.of[in_parameters] > 1 || walk.kept.rank > 1)
        return refuse("the rows are not dense and evenly spaced", use_another);
    if (geometry.context.uses_running || walk.has_left_over || walk.gradients == GradientSource::cells)
        return refuse("it takes neither running statistics nor groups of parameters", use_another);
    const std::int64_t vectors = geometry.length / config.vector, most = most_threads(config) * config.depth;
    const int least = config.rows == Packing::ragged ? 2 : 1;
    if (vectors < least || vectors > most)
        return refuse("a row has ", vectors, " vectors but must have from ", least, " to ", most, use_another);
    if (geometry.rows * (vectors + merged_lanes) > 1 << 30) return refuse("it has too many threads", use_another);
    return {};
}

inline Support support_spreading(const Config& config, const RowGeometry& geometry, const Walk& walk) {
    constexpr const char* use_another = "; use an instance for any rows";
    if (walk.folded.rank != 1 || walk.folded.items[0].step.of[in_x] != walk.run_length)
        return refuse("the pixels do not follow one another without a gap", use_another);
    if (walk.weighing == Weighing::by_element || walk.gradients == GradientSource::workers)
        return refuse("the parameters vary from pixel to pixel", use_another);
    if (walk.folded.count() < 2 * config.vector)
        return refuse("there are ", walk.folded.count(), " pixels but must be ", 2 * config.vector, " or more",
                      use_another);
    if (walk.kept.count() * config.vector * size_of(geometry.context.x.type) > 1 << 30)
        return refuse("it has too many channels", use_another);
    return {};
}

/// Each row of each large tensor must start at the same place in a vector as that of x.
inline Support support_ragged(const Config& config, const RowGeometry& geometry, const Walk& walk) {
    const auto lies_like_x = [&](Strided strided) {
        return std::ranges::all_of(walk.kept,
                                   [&](const Axis& axis) {
                                       return (axis.step.of[strided] - axis.step.of[in_x]) % config.vector == 0;
                                   }) &&
               (!config.spreads() || walk.kept.items[0].step.of[strided] == 1);
    };
    for (std::size_t i = 0; i < geometry.tensors.size(); ++i) {
        const TensorExtent& tensor = geometry.tensors[i];
        const Strided strided = strides_of_large(geometry.members[i]);
        if (strided != strided_count &&
            (!lies_like_x(strided) || tensor.alignment < config.vector * size_of(tensor.type)))
            return refuse(tensor.name, " does not lie like an aligned x; use an instance with narrower vectors");
    }
    return {};
}

inline Support support_vectors(const Config& config, const RowGeometry& geometry, const Walk& walk) {
    const int width = config.vector;
    const bool is_across = config.lanes == Orientation::across;
    const Axes &own = is_across ? walk.kept : walk.folded, &other = is_across ? walk.folded : walk.kept;
    const std::int64_t length = is_across ? walk.run_length : own.items[0].length;
    if (length % width != 0)
        return refuse("the fastest axis is ", length, " long, which is no multiple of ", width,
                      "; use an instance with narrower vectors");
    if (is_across && walk.weighing == Weighing::by_element && Walk::varies_along(walk.kept))
        return refuse("the parameters vary both within rows and between them; use an instance with narrower vectors");

    for (std::size_t i = 0; i < geometry.tensors.size(); ++i) {
        const TensorExtent& tensor = geometry.tensors[i];
        const auto member = geometry.members[i];
        const bool is_parameter = member == &Context::weight || member == &Context::bias;
        const bool is_vector = is_parameter && walk.weighing == Weighing::by_element && Walk::varies(own.items[0].step);
        const Strided strided = is_vector ? in_parameters : strides_of_large(member);
        if (strided == strided_count) continue;
        std::int64_t others = 0;
        for (const Axis& axis : other) others |= axis.step.of[strided];
        for (int axis = is_across ? walk.run_rank : 1; axis < own.rank; ++axis)
            others |= own.items[axis].step.of[strided];
        if (own.items[0].step.of[strided] != 1 || others % width != 0 ||
            tensor.alignment < smaller(16, width * size_of(tensor.type)))
            return refuse(tensor.name, " does not lie in aligned runs of ", width,
                          "; use an instance with narrower vectors");
    }
    return {};
}

inline Support support_rows(const Config& config, const RowGeometry& geometry) {
    if (config.axes == 0) return {};
    const Walk walk(geometry, config.lanes == Orientation::across);
    if (Support support = support_types(config, geometry); !support) return support;
    if (config.lanes == Orientation::across &&
        (walk.kept.rank == 0 || (walk.folded.rank > 0 && walk.folded.items[0].step.of[in_x] == 1)))
        return refuse("neighbouring elements are not in neighbouring rows; use an instance whose lanes lie along");
    if (Support support = support_sizes(config, geometry, walk); !support) return support;
    if (geometry.kind == Kind::norm_gradient && !config.weighs_elements() &&
        (walk.weighing == Weighing::by_element || walk.gradients == GradientSource::workers))
        return refuse("the parameters vary within a row; use an instance with narrower vectors");
    if (config.rows != Packing::any) {
        if (Support support = (config.spreads() ? support_spreading : support_packing)(config, geometry, walk);
            !support)
            return support;
    }
    if (config.rows == Packing::ragged) return support_ragged(config, geometry, walk);
    return config.vector == 1 ? Support{} : support_vectors(config, geometry, walk);
}

}  // namespace ck::detail::norm
