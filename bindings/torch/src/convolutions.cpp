// convolution, transposed or not, its backward pass, and ck::convolution.
#include <ATen/native/ConvUtils.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/sum.h>

#include <algorithm>
#include <numeric>

#include "planners.hpp"

namespace ck::pytorch {
namespace {

/// The operator's arguments, with a value for each axis in each list.
struct Geometry {
    Sizes strides, pads, dilations, output_pads;
    bool is_transposed;
    std::int64_t groups;
};

Sizes for_each_axis(const c10::IValue& list, const View& weight) {
    const Sizes given = list.toIntVector();
    require(weight.rank() >= 3 && weight.rank() <= 5 && (given.size() == 1 || std::ssize(given) == weight.rank() - 2),
            "a list has no value for each axis");
    return given.size() == 1 ? Sizes(weight.rank() - 2, given[0]) : given;
}

/// From the argument `stride` on.
Geometry geometry_of(const Call& call, std::size_t first, const View& weight) {
    const auto list = [&](std::size_t offset) { return for_each_axis(call[first + offset], weight); };
    return {list(0), list(1), list(2), list(4), call[first + 3].toBool(), call[first + 5].toInt()};
}

Sizes output_sizes(const View& input, const View& weight, const Geometry& geometry) {
    const auto& [strides, pads, dilations, output_pads, is_transposed, groups] = geometry;
    require(input.rank() == weight.rank() && input.type == weight.type && groups > 0 && weight.size(0) % groups == 0 &&
                input.size(1) == (is_transposed ? weight.size(0) : weight.size(1) * groups),
            "the input and the weight do not fit together");
    Sizes sizes{input.size(0), is_transposed ? weight.size(1) * groups : weight.size(0)};
    for (int i = 0; i < input.rank() - 2; ++i) {
        constexpr std::int64_t most = 1 << 24;
        require(std::min(strides[i], dilations[i]) > 0 && pads[i] >= 0 && output_pads[i] >= 0 &&
                    std::max({strides[i], dilations[i], pads[i]}) < most &&
                    output_pads[i] < (is_transposed ? std::max(strides[i], dilations[i]) : 1),
                "a stride, a dilation or a pad is out of range");
        const std::int64_t length = input.size(2 + i), beyond = (weight.size(2 + i) - 1) * dilations[i] - 2 * pads[i];
        sizes.push_back(is_transposed ? (length - 1) * strides[i] + beyond + output_pads[i] + 1
                                      : (length - beyond - 1 + strides[i]) / strides[i]);
        require(sizes.back() > 0, "the result would be empty");
    }
    return sizes;
}

/// That of the kernel which PyTorch would choose. The operators that follow may be slow on another.
at::MemoryFormat their_format(at::Tensor input, const at::Tensor& weight, const Geometry& geometry) {
    const auto symbolic = [](const Sizes& sizes) { return c10::fromIntArrayRefSlow(sizes); };
    const at::native::ConvBackend backend = at::native::select_conv_backend(
        input, weight, {}, symbolic(geometry.strides), symbolic(geometry.pads), symbolic(geometry.dilations),
        geometry.is_transposed, symbolic(geometry.output_pads), geometry.groups, {});
    if (input.dim() > 3) return at::native::_determine_backend_memory_format(input, weight, backend);
    // It makes the input of a 1-D convolution contiguous, and gives both tensors a height of 1.
    input = at::empty(input.sizes(), input.options()).unsqueeze(2);
    return at::native::_determine_backend_memory_format(input, weight.unsqueeze(2), backend);
}

/// A tensor that repeats elements, such as the gradient of a sum, would be read on the slowest kernel.
View without_repeats(Call& call, const View& view, at::MemoryFormat format) {
    for (int axis = 0; axis < view.rank(); ++axis) {
        if (view.size(axis) > 1 && view.stride(axis) == 0)
            return call.laid_out(view, packed_strides(view.sizes, format));
    }
    return view;
}

/// x is the larger image: the input, or if the convolution is transposed the output.
struct Layer {
    View x, w, y;
    View bias{}, residual{};
    std::string_view activation = "none";
};

void add_convolution(Call& call, Operator op, const Layer& layer, const Geometry& geometry) {
    const auto &x = layer.x, &w = layer.w, &y = layer.y;
    const std::int64_t groups = geometry.groups, k = y.size(1) / groups;
    const auto grouped = [&](const View& view, int axis) {
        TensorStorage storage{view.strides, view.alignment};
        storage.strides.insert(storage.strides.begin(), view.size(axis) / groups * view.stride(axis));
        return storage;
    };
    const auto spatial = [](const View& view) { return Sizes(view.sizes.begin() + 2, view.sizes.end()); };
    ConvShape shape{.groups = groups,
                    .n = x.size(0),
                    .c = w.size(1),
                    .k = k,
                    .input = spatial(x),
                    .filter = {spatial(w), geometry.strides, geometry.dilations, geometry.pads},
                    .output = spatial(y),
                    .x = grouped(x, 1),
                    .w = grouped(w, 0),
                    .y = grouped(y, 1)};
    const DataType type = x.data_type();
    const DataType compute = type == DataType::f32 && allows_tf32(at::Float32Op::CONV) ? DataType::tf32 : type;
    require(CK_BACKEND_CPU || compute != DataType::f32 || groups > 1 || std::ranges::max(shape.filter.lengths) == 1,
            "without tf32, PyTorch's Winograd and FFT kernels are faster");

    Signature signature = conv_signature(op, compute, compute, type);
    std::vector<Slot> ds;
    if (layer.bias.exists()) {
        shape.ds.push_back({bias_storage(shape).strides, layer.bias.alignment});
        ds.push_back(layer.bias.slot);
    }
    if (layer.residual.exists()) {
        shape.ds.push_back(grouped(layer.residual, 1));
        ds.push_back(layer.residual.slot);
    }
    const std::string fusion = fusion_name(layer.bias, layer.residual, layer.activation);
    if (!fusion.empty()) signature = with_fusion(signature, fusion);
    call.recipe.steps.push_back({.problem = make_conv_problem(signature, shape),
                                 .a = op == Operator::conv_fwd ? x.slot : y.slot,
                                 .b = op == Operator::conv_bwd_weight ? x.slot : w.slot,
                                 .out = op == Operator::conv_fwd        ? y.slot
                                        : op == Operator::conv_bwd_data ? x.slot
                                                                        : w.slot,
                                 .ds = ds});
}

View checked_bias(Call& call, const View& bias, const View& output) {
    if (!bias.exists()) return bias;
    require(bias.sizes == Sizes{output.size(1)} && bias.type == output.type, "the bias does not fit the output");
    return call.laid_out(bias, {1});
}

}  // namespace

void plan_convolution(Call& call) {
    const View weight = call.tensor(1);
    const Geometry geometry = geometry_of(call, 3, weight);
    const Sizes sizes = output_sizes(call.tensor(0), weight, geometry);
    const at::MemoryFormat format = their_format(call[0].toTensor(), call[1].toTensor(), geometry);
    const View input = without_repeats(call, call.tensor(0), format);
    // Some transposed layers run in PyTorch a group at a time, and the layout is that of their concatenation.
    const View output = geometry.is_transposed ? call.make_like_their_results()[0]
                                               : call.make(sizes, packed_strides(sizes, format), input.type);
    const View bias = checked_bias(call, call.tensor(2), output);
    call.recipe.results = {output.slot};
    if (!geometry.is_transposed)
        return add_convolution(call, Operator::conv_fwd, {input, weight, output, bias}, geometry);

    add_convolution(call, Operator::conv_bwd_data, {output, weight, input}, geometry);
    if (!bias.exists()) return;
    Sizes per_channel(sizes.size(), 1);
    per_channel[1] = sizes[1];
    call.recipe.finish = [=](Tensors& tensors) {
        at_slot(tensors, output.slot).add_(at_slot(tensors, bias.slot).view(per_channel));
    };
}

void plan_convolution_backward(Call& call) {
    const View weight = call.tensor(2);
    const Geometry geometry = geometry_of(call, 4, weight);
    require(
        call.tensor(0).sizes == output_sizes(call.tensor(1), weight, geometry) && call.tensor(0).type == weight.type,
        "the gradient does not fit the output");
    const at::MemoryFormat format = their_format(call[1].toTensor(), call[2].toTensor(), geometry);
    const View gradient = without_repeats(call, call.tensor(0), format),
               input = without_repeats(call, call.tensor(1), format);
    const std::vector<View> theirs = geometry.is_transposed ? call.make_like_their_results() : std::vector<View>{};
    const auto gradient_of = [&](const View& view, std::size_t result) {
        return geometry.is_transposed ? theirs[result]
                                      : call.make(view.sizes, packed_strides(view.sizes, format), view.type);
    };
    const c10::List<bool> wanted = call[10].toBoolList();
    call.recipe.results.assign(3, Slot::none);
    if (wanted[0]) {
        const View result = gradient_of(input, 0);
        if (geometry.is_transposed) add_convolution(call, Operator::conv_fwd, {gradient, weight, result}, geometry);
        if (!geometry.is_transposed)
            add_convolution(call, Operator::conv_bwd_data, {result, weight, gradient}, geometry);
        call.recipe.results[0] = result.slot;
    }
    if (wanted[1]) {
        const View result = gradient_of(weight, 1);
        add_convolution(call, Operator::conv_bwd_weight,
                        geometry.is_transposed ? Layer{gradient, result, input} : Layer{input, result, gradient},
                        geometry);
        call.recipe.results[1] = result.slot;
    }
    require(!call.recipe.steps.empty(), "only the bias has a gradient");
    if (!wanted[2]) return;
    Sizes axes(gradient.rank() - 1);
    std::iota(axes.begin(), axes.end(), 1);
    axes[0] = 0;
    call.recipe.results[2] = call.next_slot();
    call.recipe.finish = [=](Tensors& tensors) { tensors.push_back(at::sum(at_slot(tensors, gradient.slot), axes)); };
}

void plan_fused_convolution(Call& call) {
    const View weight = call.tensor(1), residual = call.tensor(3);
    const auto list = [&](std::size_t index) { return for_each_axis(call[index], weight); };
    const Sizes strides = list(5);
    const Geometry geometry{strides, list(6), list(7), Sizes(strides.size(), 0), false, call[8].toInt()};
    const Sizes sizes = output_sizes(call.tensor(0), weight, geometry);
    require(!residual.exists() || (residual.sizes == sizes && residual.type == weight.type),
            "the residual is broadcast");
    const at::MemoryFormat format = call[0].toTensor().suggest_memory_format();
    const View output = call.make(sizes, packed_strides(sizes, format), weight.type);
    add_convolution(
        call, Operator::conv_fwd,
        {without_repeats(call, call.tensor(0), format), weight, output, checked_bias(call, call.tensor(2), output),
         residual.exists() ? call.laid_out(residual, output.strides) : residual, call[4].toStringView()},
        geometry);
    call.recipe.results = {output.slot};
}

}  // namespace ck::pytorch
