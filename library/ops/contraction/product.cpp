#include "ops/contraction/product.hpp"

#include <algorithm>

#include "ck/instances/conv.hpp"
#include "core/operator_info.hpp"

namespace ck::detail::contraction {
namespace {

/// The Ds lie like the output.
Signature as_gemm(Signature signature, Layout a, Layout b, Layout out) {
    if (scales_as_bilinear(signature)) {
        signature.epilogue = "bilinear";
        signature.ds = {signature.out};
    }
    signature.op = Operator::gemm;
    signature.a[0].layout = a;
    signature.b[0].layout = b;
    signature.out.layout = out;
    for (Operand& d : signature.ds) d.layout = out;
    return signature;
}

Signature as_convolution(Signature signature) {
    signature.op = Operator::conv_fwd;
    return signature;
}

Problem make_gemm(const Signature& contraction, const Fold& fold, std::span<const Matrices> matrices) {
    Signature signature = as_gemm(contraction, matrices[of_a].layout, matrices[of_b].layout, matrices[of_out].layout);
    GemmShape shape{.m = length_of(fold.m),
                    .n = length_of(fold.n),
                    .k = length_of(fold.k),
                    .batch = length_of(fold.batch),
                    .a = matrices[of_a].storage,
                    .b = matrices[of_b].storage,
                    .out = matrices[of_out].storage};
    for (const Matrices& d : matrices.subspan(first_d)) {
        signature.ds[shape.ds.size()].layout = d.layout;
        shape.ds.push_back(d.storage);
    }
    if (scales_as_bilinear(contraction)) shape.ds = {shape.out};
    return fold.groups.empty() ? make_problem(signature, shape)
                               : make_grouped_problem(signature, std::vector(length_of(fold.groups), shape));
}

/// Each row of the image's operand is an image with one window, and each of the other a filter.
Problem make_convolution(const Signature& contraction, const Fold& fold, std::span<const Matrices> matrices) {
    const Layout layout = matrices[of_out].layout;
    const bool is_swapped = layout == Layout::col;
    const auto with_channels = [](const MatrixStorage& lines) {
        return TensorStorage{{0, *lines.ld, 1, *lines.batch_stride}, lines.alignment};
    };
    ConvShape shape{.n = length_of(is_swapped ? fold.n : fold.m),
                    .c = length_of(fold.k),
                    .k = length_of(is_swapped ? fold.m : fold.n),
                    .input = {length_of(fold.batch)},
                    .filter = {.lengths = {length_of(fold.batch)}},
                    .x = with_channels(matrices[is_swapped ? of_b : of_a].storage),
                    .w = with_channels(matrices[is_swapped ? of_a : of_b].storage),
                    .y = with_channels(matrices[of_out].storage)};
    for (const Matrices& d : matrices.subspan(first_d)) {
        Sizes& strides = shape.ds.emplace_back(with_channels(d.storage)).strides;
        if (d.layout != layout) std::swap(strides[1], strides[2]);
    }
    return make_conv_problem(as_convolution(contraction), shape);
}

}  // namespace

bool scales_as_bilinear(const Signature& contraction) {
    return contraction.out.type == DataType::f64 && contraction.epilogue == "scale" && contraction.ds.empty();
}

bool may_be_convolution(const Signature& contraction) {
    const DataType type = contraction.a[0].type;
    return size_of(type) == 2 && contraction.b[0].type == type && contraction.a_compute == contraction.b_compute &&
           contraction.a_functor == contraction.b_functor;
}

std::vector<Signature> product_signatures(const Signature& contraction) {
    std::vector<Signature> signatures;
    for (const Layout out : {Layout::row, Layout::col}) {
        for (const Layout a : {Layout::row, Layout::col}) {
            for (const Layout b : {Layout::col, Layout::row}) {
                const Signature kernels = kernel_signature(as_gemm(contraction, a, b, out));
                if (std::ranges::count(signatures, kernels) == 0) signatures.push_back(kernels);
            }
        }
    }
    if (may_be_convolution(contraction)) signatures.push_back(as_convolution(contraction));
    return signatures;
}

Problem make_product(const Signature& contraction, const Fold& fold, std::span<const Matrices> matrices) {
    return (fold.is_convolution ? make_convolution : make_gemm)(contraction, fold, matrices);
}

}  // namespace ck::detail::contraction
