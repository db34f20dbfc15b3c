#include "workload_line.hpp"

#include <c10/util/StringUtil.h>

namespace ck::pytorch {
namespace {

template <class Value>
std::string flag(const char* name, const Value& value) {
    return c10::str(" --", name, " ", value);
}

std::string flag(const char* name, const Sizes& list) { return list.empty() ? "" : flag(name, c10::Join(",", list)); }

std::string window_flags(const char* name, const Sizes& input, const Window& window, const Sizes& output) {
    return flag("input", input) + flag(name, window.lengths) + flag("stride", window.strides) +
           flag("pad", window.left_pads) + flag("dilation", window.dilations) + flag("output", output);
}

std::string gemm_line(const Signature& signature, const GemmShape& shape) {
    const std::string layout{to_string(signature.a[0].layout)[0], to_string(signature.b[0].layout)[0],
                             to_string(signature.out.layout)[0]};
    std::string line = "gemm" + flag("layout", layout) + flag("m", shape.m) + flag("n", shape.n) + flag("k", shape.k);
    for (const auto& [name, matrix] : {std::pair{"a", shape.a}, {"b", shape.b}, {"c", shape.out}}) {
        line += c10::str(" --ld", name, " ", matrix.ld.value_or(0));
        if (shape.batch > 1) line += c10::str(" --stride-", name, " ", matrix.batch_stride.value_or(0));
    }
    for (std::size_t i = 0; i < shape.ds.size(); ++i) line += c10::str(" --ldd", i, " ", shape.ds[i].ld.value_or(0));
    if (size_of(signature.a_compute) == 1) line += flag("out-dtype", to_string(signature.out.type));
    return shape.batch > 1 ? line + flag("batch", shape.batch) : line;
}

std::string conv_line(Operator op, const ConvShape& shape) {
    return "conv" + flag("dir", to_string(op).substr(std::size("conv"))) + flag("n", shape.n) +
           flag("c", shape.c * shape.groups) + flag("k", shape.k * shape.groups) + flag("groups", shape.groups) +
           window_flags("filter", shape.input, shape.filter, shape.output) + flag("x-strides", shape.x.strides) +
           flag("w-strides", shape.w.strides) + flag("y-strides", shape.y.strides);
}

std::string pool_line(const Signature& signature, const PoolShape& shape) {
    return "pool" + flag("dir", signature.op == Operator::pool_fwd ? "fwd" : "bwd") +
           (has_pixel_indices(signature) ? " --mode max --pixel-indices" : " --mode avg") + flag("n", shape.n) +
           flag("c", shape.c) + window_flags("window", shape.input, shape.window, shape.output) +
           flag("x-strides", shape.x.strides) + flag("y-strides", shape.y.strides) +
           (shape.count_include_pad ? "" : " --exclude-pad");
}

std::string permute_line(const PermuteShape& shape) {
    return "permute" + flag("shape", shape.lengths) + flag("perm", shape.order) + flag("x-strides", shape.in.strides) +
           flag("y-strides", shape.out.strides);
}

std::string norm_line(const Signature& signature, const NormShape& shape) {
    std::vector<std::string> small;
    for (const auto& [name, type] : {std::pair{"weight", shape.weight},
                                     {"bias", shape.bias},
                                     {"mean", shape.mean},
                                     {"inverse_deviation", shape.inverse_deviation},
                                     {"running", shape.running},
                                     {"weight_gradient", shape.weight_gradient},
                                     {"bias_gradient", shape.bias_gradient}}) {
        if (type) small.push_back(c10::str(name, ":", to_string(*type)));
    }
    return "norm" + flag("kind", signature.a_functor == "rms" ? "rms" : "layer") +
           flag("dir", signature.op == Operator::norm_fwd ? "fwd" : "bwd") + flag("shape", shape.lengths) +
           flag("axes", shape.axes) + flag("parameter-axes", shape.parameter_axes) +
           flag("with", small.empty() ? "none" : c10::Join(",", small)) + flag("x-strides", shape.x.strides) +
           flag("y-strides", shape.y.strides) + flag("dx-strides", shape.dx.strides) +
           (shape.uses_running ? " --inference" : "") + (shape.has_output ? "" : " --no-output") +
           (shape.residual ? " --residual" : "") + (shape.has_sum ? " --sum" : "");
}

std::string softmax_line(const Signature& signature, const SoftmaxShape& shape) {
    return "softmax" + flag("dir", signature.op == Operator::softmax_fwd ? "fwd" : "bwd") +
           (signature.a_functor == "log" ? " --log" : "") + flag("shape", shape.lengths) + flag("axes", shape.axes) +
           flag("a-strides", shape.a.strides) + flag("b-strides", shape.b.strides) +
           flag("out-strides", shape.out.strides);
}

std::string reduce_line(const Signature& signature, const ReduceShape& shape) {
    return "reduce" + flag("op", signature.a_functor.view()) + flag("shape", shape.lengths) + flag("axes", shape.axes) +
           flag("a-strides", shape.in.strides) + flag("out-strides", shape.out.strides) +
           flag("out-dtype", to_string(signature.out.type)) + (shape.indices ? " --wide-indices" : "");
}

std::string elementwise_line(const Signature& signature, const ElementwiseShape& shape) {
    return "elementwise" + flag("op", signature.a_functor.view()) + flag("shape", shape.lengths) +
           flag("a-strides", shape.a.strides) + flag("b-strides", shape.b.strides) +
           flag("out-strides", shape.out.strides);
}

std::string weight_flags(const Signature& signature, std::int64_t group_size) {
    std::string gate = signature.epilogue == FunctorName{} ? "" : flag("gated", signature.epilogue.view());
    if (signature.a_compute == DataType::f8_ocp)
        return " --block-scales" + flag("out-dtype", to_string(signature.out.type)) + gate;
    if (signature.b[0].type == signature.a_compute) return gate;
    return flag("b-dtype", to_string(signature.b[0].type)) + flag("group-size", group_size) + gate;
}

std::string linear_line(const Signature& signature, const LinearShape& shape) {
    const bool scales_by_row = signature.a_compute == DataType::f8_ocp && shape.a_scales.strides[0] != 1;
    return "gemm" + flag("m", shape.m) + flag("n", shape.n) + flag("k", shape.k) + flag("lda", shape.a.strides[0]) +
           flag("experts", shape.experts) + weight_flags(signature, shape.group_size) +
           (shape.is_reordered ? " --act-order" : "") + (shape.has_bias ? " --epilogue bias" : "") +
           (scales_by_row ? " --scales-by-row" : "");
}

std::string moe_line(const Signature& signature, const MoeShape& shape) {
    return "moe" + flag("tokens", shape.tokens) + flag("experts", shape.experts) + flag("topk", shape.topk) +
           flag("hidden", shape.hidden) + flag("inner", shape.inner) + flag("lda", shape.a.strides[0]) +
           weight_flags(signature, shape.group_size);
}

std::string quantise_line(const Signature& signature, const QuantiseShape& shape) {
    return "quantise" + flag("m", shape.m) + flag("k", shape.k) + flag("group-size", shape.group_size) +
           flag("lda", shape.a.strides[0]) + flag("out-dtype", to_string(signature.out.type)) +
           (shape.scales.strides[0] != 1 ? " --scales-by-row" : "");
}

std::string pack_line(const Signature& signature, const PackShape& shape) {
    return "pack" + flag("n", shape.n) + flag("k", shape.k) + flag("experts", shape.experts) +
           flag("group-size", shape.group_size) + flag("weight-format", signature.a_functor.view()) +
           flag("b-dtype", to_string(signature.a[0].type)) + flag("scale-dtype", to_string(signature.b[0].type)) +
           (shape.has_zero_points ? " --zero-points" : "") + (shape.is_reordered ? " --act-order" : "") +
           (shape.is_gated ? " --gated silu" : "");
}

std::string attention_line(const AttentionShape& shape) {
    const auto when = [](bool holds, const char* text) { return holds ? text : ""; };
    return "attention" + flag("batch", shape.batch) + flag("heads", shape.heads) + flag("kv-heads", shape.kv_heads) +
           flag("q-len", shape.q_len) + flag("kv-len", shape.kv_len) + flag("head-dim", shape.head_dim) +
           flag("value-dim", shape.value_dim) + when(shape.is_causal, " --causal") +
           when(shape.corner == Corner::bottom_right, " --corner bottom-right") + flag("window", shape.window) +
           when(shape.lse.has_value(), " --lse") + when(shape.q_rows.has_value(), " --q-starts") +
           when(shape.kv_rows.has_value(), " --kv-starts") + when(shape.has_kv_lengths, " --kv-lengths") +
           flag("page-size", shape.page_size) + flag("q-strides", shape.q.strides) +
           flag("k-strides", shape.k.strides) + flag("v-strides", shape.v.strides) +
           flag("out-strides", shape.out.strides) + flag("bias-strides", shape.bias.value_or(TensorStorage{}).strides);
}

std::string line_without_type(const Problem& problem) {
    const Signature& signature = problem.signature();
    if (is_convolution(signature.op)) return conv_line(signature.op, conv_shape(problem));
    switch (signature.op) {
        case Operator::gemm: return gemm_line(signature, gemm_shape(problem));
        case Operator::permute: return permute_line(permute_shape(problem));
        case Operator::norm_fwd:
        case Operator::norm_bwd: return norm_line(signature, norm_shape(problem));
        case Operator::softmax_fwd:
        case Operator::softmax_bwd: return softmax_line(signature, softmax_shape(problem));
        case Operator::reduce: return reduce_line(signature, reduce_shape(problem));
        case Operator::elementwise: return elementwise_line(signature, elementwise_shape(problem));
        case Operator::linear: return linear_line(signature, linear_shape(problem));
        case Operator::moe: return moe_line(signature, moe_shape(problem));
        case Operator::quantise: return quantise_line(signature, quantise_shape(problem));
        case Operator::pack: return pack_line(signature, pack_shape(problem));
        case Operator::attention: return attention_line(attention_shape(problem));
        default: return pool_line(signature, pool_shape(problem));
    }
}

}  // namespace

std::string workload_line(const Problem& problem) {
    const Signature& signature = problem.signature();
    const DataType type = signature.op == Operator::pack ? signature.out.type : signature.a_compute;
    const bool has_gate = signature.op == Operator::linear || signature.op == Operator::moe;
    return line_without_type(problem) + flag("dtype", to_string(type)) +
           (signature.epilogue == FunctorName{} || has_gate ? "" : flag("epilogue", signature.epilogue.view()));
}

}  // namespace ck::pytorch
