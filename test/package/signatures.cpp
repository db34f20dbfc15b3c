// Fails unless every signature that Composable Kernel ships for our operators has an instance. It needs no device.
#include <iostream>
#include <set>
#include <typeinfo>

#include "../support/typed_convs.hpp"
#include "ck/library/tensor_operation_instance/gpu/batched_gemm_softmax_gemm_permute.hpp"
#include "ck/library/tensor_operation_instance/gpu/conv_tensor_rearrange.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_ab_scale.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_add_relu_add_layernorm.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_multi_abd.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_gemm_fixed_nk.hpp"
#include "ck/library/tensor_operation_instance/gpu/normalization_fwd.hpp"
#include "ck/library/tensor_operation_instance/gpu/permute_scale.hpp"
#include "ck/library/tensor_operation_instance/gpu/pool3d_fwd.hpp"
#include "ck/library/tensor_operation_instance/gpu/softmax.hpp"
#include "ck/tensor_operation/gpu/device/device_conv_fwd_bias_activation.hpp"

namespace ck::test {
namespace {

int found = 0, missing = 0;

/// Programs store a type string, so it must name one entry of its list.
template <class Entries>
void count(const Entries& entries, const char* name) {
    std::set<std::string> names;
    for (const auto& entry : entries) names.insert(entry->GetTypeString());
    const bool is_missing = entries.empty() || names.size() < entries.size();
    ++(is_missing ? missing : found);
    if (is_missing) std::cerr << (entries.empty() ? "no instance of " : "a type string twice in ") << name << '\n';
}

template <class... Ops>
void expect_instances() {
    (count(DeviceOperationInstanceFactory<Ops>::GetInstances(), typeid(Ops).name()), ...);
}

// ---- GEMM

/// The layouts of A and B, each set holding the one before.
enum Layouts : std::uint8_t { rr, rr_and_rc, all };

template <template <class, class> class Op, Layouts Shipped>
void expect_layouts() {
    expect_instances<Op<Row, Row>>();
    if constexpr (Shipped >= rr_and_rc) expect_instances<Op<Row, Col>>();
    if constexpr (Shipped == all) expect_instances<Op<Col, Row>, Op<Col, Col>>();
}

template <Layouts Shipped, template <class...> class Op, class A, class B = A, class C = A, class... Compute>
struct Plain {
    template <class ALayout, class BLayout>
    using With = Op<ALayout, BLayout, Row, A, B, C, P, P, P, Compute...>;
    static void expect() { expect_layouts<With, Shipped>(); }
};

template <class>
using RowFor = Row;

template <Layouts Shipped, template <class...> class Op, class Functor, class A, class B, class E, class... Ds>
struct Fused {
    template <class ALayout, class BLayout>
    using With = Op<ALayout, BLayout, Tuple<RowFor<Ds>...>, Row, A, B, Tuple<Ds...>, E, P, P, Functor>;
    static void expect() { expect_layouts<With, Shipped>(); }
};

void expect_gemm_instances() {
    Plain<all, DeviceGemm, F32>::expect();
    Plain<all, DeviceGemm, F16>::expect();
    Plain<all, DeviceGemm, BF16>::expect();
    Plain<all, DeviceGemm, I8>::expect();
    Plain<all, DeviceGemm, F8>::expect();
    Plain<rr_and_rc, DeviceGemm, F16, F8>::expect();
    Plain<all, DeviceGemmSplitK, F32>::expect();
    Plain<all, DeviceGemmSplitK, F16>::expect();
    Plain<all, DeviceGemmSplitK, F8, F16, F16>::expect();
    Plain<all, DeviceGemmSplitK, F16, F8>::expect();
    Plain<all, DeviceGemmSplitK, F16, F16, F16, F8>::expect();
    Plain<all, DeviceGemmV2, BF16>::expect();
    Plain<rr_and_rc, DeviceGemmV2, F8, F16, F16>::expect();
    Plain<rr_and_rc, DeviceGemmV2, F8, F8, BF16>::expect();
    Plain<rr, DeviceGemmStreamK, F16>::expect();
    Plain<all, DeviceBatchedGemm, I8>::expect();
    Fused<all, DeviceGroupedGemm, P, F16, F16, F16>::expect();
    Fused<rr_and_rc, DeviceGroupedGemm, P, BF16, I8, BF16>::expect();
    Fused<rr, DeviceGroupedGemm, P, F8, F16, F16>::expect();
    Fused<all, DeviceGroupedGemm, FastGelu, F16, F16, F16>::expect();
    Fused<all, DeviceGemmMultipleD, Bilinear, F16, F16, F16, F16>::expect();
    Fused<all, DeviceGemmMultipleD, Bilinear, I8, I8, I8, I8>::expect();
    Fused<all, DeviceGemmMultipleD, Activation_Mul_Clamp<P>, I8, I8, I8>::expect();
    Fused<rr, DeviceGemmMultipleD, Add, F16, I8, F16, F16>::expect();
    Fused<rr, DeviceGemmMultipleD, Add, BF16, I8, BF16, BF16>::expect();
    Fused<rr, DeviceGemmMultipleD, AddRelu, F16, I8, F16, F16>::expect();
    Fused<rr, DeviceGemmMultipleD, AddRelu, BF16, I8, BF16, BF16>::expect();
    Fused<rr, DeviceGemmMultipleD, AddSilu, F16, I8, F16, F16>::expect();
    Fused<rr, DeviceGemmMultipleD, AddSilu, BF16, I8, BF16, BF16>::expect();
    Fused<all, DeviceGemmMultipleD, FastGelu, F16, F16, F16>::expect();
    Fused<all, DeviceGemmMultipleD, AddFastGelu, F16, F16, F16, F16>::expect();
    Fused<rr, DeviceGemmMultipleD, AddFastGelu, F16, I8, F16, F16>::expect();
    Fused<rr, DeviceGemmMultipleD, AddFastGelu, BF16, I8, BF16, BF16>::expect();
    Fused<all, DeviceGemmMultipleD, AddAddFastGelu, F16, F16, F16, F16, F16>::expect();
    Fused<all, DeviceGemmMultipleD, AddMultiply, F16, F16, F16, F16, F16>::expect();
    Fused<rr_and_rc, DeviceGemmMultipleD, MultiplyAdd, F16, F16, F16, F16, F16>::expect();
    Fused<rr_and_rc, DeviceGemmMultipleD, MultiplyAdd, F16, F8, F16, F32, F32>::expect();
    expect_instances<DeviceGemmMultipleDSplitK<Row, Col, Tuple<Row, Col>, Row, F8, F8, Tuple<F32, F32>, BF16, P, P,
                                               MultiplyMultiply>>();
}

template <template <class...> class Op, class ALayout, class BLayout, class Functor, class... Ds>
using WithScalesInB = Op<Tuple<ALayout>, Tuple<BLayout, BLayout>, Tuple<RowFor<Ds>...>, Row, Tuple<BF16>,
                         Tuple<I8, BF16>, Tuple<Ds...>, BF16, P, Multiply, Functor>;

template <class Functor, class... Ds>
void expect_scales_in_b() {
    expect_instances<WithScalesInB<DeviceGemmMultipleABD, Row, Row, Functor, Ds...>,
                     WithScalesInB<DeviceGemmMultipleABD, Row, Col, Functor, Ds...>,
                     WithScalesInB<DeviceGroupedGemmMultiABDFixedNK, Row, Row, Functor, Ds...>,
                     WithScalesInB<DeviceGroupedGemmMultiABDFixedNK, Col, Row, Functor, Ds...>>();
}

template <class Functor, class... Ds>
void expect_scales_in_d() {
    Fused<rr, DeviceGroupedGemmTileLoop, Functor, BF16, I8, BF16, Ds...>::expect();
    expect_instances<DeviceGemmMultipleABD<Row_Tuple, Row_Tuple, Tuple<RowFor<Ds>...>, Row, BF16_Tuple, I8_Tuple,
                                           Tuple<Ds...>, BF16, P, P, Functor>>();
}

template <class ALayout, class BLayout>
using WithLayerNorm = DeviceGemmMultipleDLayernorm<ALayout, BLayout, Row_Row_Tuple, Row, F16, F16, F16_F16_Tuple, F16,
                                                   F16, F16, P, P, AddReluAdd, P>;

void expect_composed_gemm_instances() {
    Fused<rr_and_rc, DeviceGroupedGemmFixedNK, P, F16, F8, F16>::expect();
    Fused<rr_and_rc, DeviceGroupedGemmFixedNK, P, F16, I8, F16>::expect();
    Fused<rr_and_rc, DeviceGroupedGemmFixedNK, P, BF16, I8, BF16>::expect();
    Fused<rr_and_rc, DeviceGroupedGemmFixedNK, Add, F16, F16, F16, F32>::expect();
    Fused<rr_and_rc, DeviceGroupedGemmFixedNK, Add, F16, F16, F32, F32>::expect();
    Fused<rr_and_rc, DeviceGroupedGemmTileLoop, P, F16, F16, F16>::expect();
    expect_scales_in_b<P>();
    expect_scales_in_b<FastGelu>();
    expect_scales_in_b<Add, BF16>();
    expect_scales_in_b<AddFastGelu, BF16>();
    expect_scales_in_d<Multiply, BF16>();
    expect_scales_in_d<MultiplyFastGelu, BF16>();
    expect_scales_in_d<MultiplyAdd, BF16, BF16>();
    expect_scales_in_d<MultiplyAddFastGelu, BF16, BF16>();
    expect_layouts<WithLayerNorm, all>();
    expect_instances<DeviceGemmMultipleD_ABScale<Row, Col, Tuple<>, Row, f8_ocp_t, F32, f8_ocp_t, F32, Tuple<>, BF16, 1,
                                                 128, 128, P, P, P>,
                     DeviceGemmV2BScale<Row, Col, Row, F16, I4, F16, F16, 1, 128, P, P, P>>();
}

// ---- Convolution. One kernel signature serves every rank and layout.

template <class T, class D>
void expect_forward_instances() {
    expect_instances<Forward<T, T, T>, Forward<T, T, T, Scale>, Forward<T, T, T, Bilinear, Tuple<T>, Tuple<NDHWGK>>,
                     Merging<T>, Forward<T, T, T, ScaleAddScaleAddRelu, Tuple<D, D>, Tuple<NDHWGK, G_K>>, ForData<T>,
                     ForWeights<T, T>>();
}

template <class T, class Wei, class... Computes>
void expect_weight_instances() {
    expect_instances<ForWeights<T, Wei, P, Tuple<>, Tuple<>, Computes...>,
                     ForWeights<T, Wei, Scale, Tuple<>, Tuple<>, Computes...>,
                     ForWeights<T, Wei, Bilinear, Tuple<Wei>, Tuple<GKZYXC>, Computes...>>();
}

template <class... T>
void expect_data_instances() {
    expect_instances<ForData<T, Scale>..., ForData<T, Bilinear, Tuple<T>, Tuple<NDHWGC>>...>();
}

template <class A, class B>
void expect_fp8_instances() {
    expect_instances<Forward<A, B, F8, P, Tuple<>, Tuple<>, A, B>,
                     Forward<A, B, F8, ConvScale, Tuple<>, Tuple<>, A, B>>();
}

template <class T, class Compute>
void expect_miopen_instances() {
    expect_instances<Forward<T, T, T, Clamp, Tuple<>, Tuple<>, Compute>,
                     Forward<T, T, T, AddClamp, Tuple<T>, Tuple<NDHWGK>, Compute>,
                     Forward<T, T, T, Bilinear, Tuple<T>, Tuple<NDHWGK>, Compute>,
                     ForData<T, Scale, Tuple<>, Tuple<>, Compute>,
                     ForData<T, Bilinear, Tuple<T>, Tuple<NDHWGC>, Compute>>();
    expect_weight_instances<T, T, Compute>();
}

void expect_conv_instances() {
    std::vector<DeviceConvFwdBiasActivationPtr<P, P, AddRelu>> with_bias;
    add_device_conv2d_fwd_xdl_c_shuffle_bias_relu_nhwc_kyxc_nhwk_f16_instances(with_bias);
    count(with_bias, "DeviceConvFwdBiasActivation");
    expect_miopen_instances<F16, F16>();
    expect_miopen_instances<BF16, BF16>();
    expect_miopen_instances<F32, F32>();
    expect_miopen_instances<F32, TF32>();
    expect_forward_instances<F32, F32>();
    expect_forward_instances<F16, F16>();
    expect_forward_instances<BF16, BF16>();
    expect_forward_instances<I8, F32>();
    expect_fp8_instances<F8, F8>();
    expect_fp8_instances<F8, BF8>();
    expect_fp8_instances<BF8, F8>();
    expect_fp8_instances<BF8, BF8>();
    expect_instances<Forward<F16, F16, F16, P, Tuple<>, Tuple<>, F8>, Forward<F8, F8, F8, ConvInvscale>,
                     Forward<F8, F8, F8, ConvScaleRelu>, Forward<F8, F8, F8, ConvScaleAdd, Tuple<F32>, Tuple<NDHWGK>>,
                     ForData<F16, P, Tuple<>, Tuple<>, BF8, F8>>();
    expect_instances<Forward<F8, F8, F32, ScaleScalePass>, Forward<F8, F8, F32, ScaleScaleRelu>,
                     Forward<I8, I8, I8, Activation_Mul_Clamp<Relu>>,
                     Forward<I8, I8, I8, Activation_Mul2_Clamp<P>, Tuple<F32>, Tuple<G_K>>,
                     Forward<I8, I8, I8, Add_Mul_Activation_Mul_Clamp<TanH>, Tuple<I32>, Tuple<G_K>>,
                     Forward<I8, I8, I8, Add_Activation_Mul2_Clamp<Relu>, Tuple<I32, F32>, Tuple<G_K, G_K>>>();
    expect_data_instances<F32, F16, BF16>();
    expect_weight_instances<F32, F32>();
    expect_weight_instances<F16, F16>();
    expect_weight_instances<BF16, F32>();
    expect_weight_instances<F16, F16, BF8, F8>();
}

// ---- Pooling, permute and im2col

template <class T, index_t Rank, class Layout>
void expect_pool_instances_of() {
    expect_instances<DevicePoolFwd<Rank + 2, Rank, T, T, I32, Layout, Layout, ReduceTensorOp::MAX, true>,
                     DevicePoolFwd<Rank + 2, Rank, T, T, I32, Layout, Layout, ReduceTensorOp::MAX, false>,
                     DevicePoolFwd<Rank + 2, Rank, T, T, I32, Layout, Layout, ReduceTensorOp::AVG, false>,
                     DeviceAvgPoolBwd<Rank, T, T, Layout, Layout>>();
}

template <class... T>
void expect_pool_instances() {
    (expect_pool_instances_of<T, 2, NHWC>(), ...);
    (expect_pool_instances_of<T, 3, NDHWC>(), ...);
    expect_instances<DeviceMaxPoolBwd<T, I32, T>...>();
}

template <class T, index_t... Rank>
void expect_permute_instances() {
    expect_instances<DeviceElementwise<Tuple<T>, Tuple<T>, P, 5>,
                     DeviceElementwise<Tuple<T>, Tuple<T>, Scale, Rank>...>();
}

template <index_t Rank, class Layout, class... T>
void expect_rearrange_instances() {
    expect_instances<DeviceConvTensorRearrange<Rank, Layout, T, T, conv_tensor_rearrange_op::ImageToColumn>...,
                     DeviceConvTensorRearrange<Rank, Layout, T, T, conv_tensor_rearrange_op::ColumnToImage>...>();
}

// ---- Norms, softmax and reductions

template <class T>
void expect_layer_norm_instances() {
    expect_instances<DeviceNormalizationFwd<T, T, T, T, T, P, 2, 1>,
                     DeviceNormalizationFwd<T, F32, F32, T, F32, tensor_operation::element_wise::Swish, 5, 3>,
                     DeviceNormalizationBwdData<T, T, T, T, T, 2, 1>,
                     DeviceNormalizationBwdGammaBeta<T, T, T, T, T, 5, 3>,
                     DeviceElementwiseNormalization<Tuple<T, T>, T, T, F32, T, epilogue::Add, P, 2, 1>,
                     DeviceSoftmax<T, F32, T, P, P, 4, 2>>();
}

template <class T, class Sum, ReduceTensorOp... Op>
void expect_reduce_instances() {
    expect_instances<DeviceReduce<T, Sum, T, 4, 3, typename reduce_binary_operator<Op>::opType,
                                  typename reduce_unary_operator<Op, true, true>::InElementwiseOperation,
                                  typename reduce_unary_operator<Op, true, true>::AccElementwiseOperation, false,
                                  reduce_binary_operator<Op>::indexable>...>();
}

template <class T, class Wide>
void expect_batch_norm_instances() {
    expect_instances<
        DeviceBatchNormFwd<T, T, Wide, T, T, Wide, P, 4, 3>,
        DeviceBatchNormBwd<T, Wide, Wide, Wide, T, Wide, Wide, P, 4, 3>,
        DeviceElementwise<Tuple<T, Wide, Wide, T, T>, Tuple<T>, tensor_operation::element_wise::NormalizeInInfer, 4>>();
    expect_reduce_instances<T, Wide, ReduceTensorOp::ADD, ReduceTensorOp::AVG, ReduceTensorOp::NORM2,
                            ReduceTensorOp::MIN, ReduceTensorOp::MAX, ReduceTensorOp::AMAX>();
}

template <class T>
void expect_attention_instances() {
    using Mask = MaskingSpecialization;
    expect_instances<DeviceBatchedGemmSoftmaxGemmPermute<2, 1, 1, 1, 1, T, T, T, T, Tuple<>, Tuple<>, P, P, Scale, P, P,
                                                         Mask::MaskDisabled>,
                     DeviceBatchedGemmSoftmaxGemmPermute<2, 1, 1, 1, 1, T, T, T, T, Tuple<T>, Tuple<>, P, P, ScaleAdd,
                                                         P, P, Mask::MaskOutUpperTriangle>>();
}

void expect_norm_instances() {
    expect_layer_norm_instances<F16>();
    expect_layer_norm_instances<F32>();
    expect_batch_norm_instances<F16, F32>();
    expect_batch_norm_instances<BF16, F32>();
    expect_batch_norm_instances<F32, F32>();
    expect_batch_norm_instances<double, double>();
    expect_reduce_instances<F32, double, ReduceTensorOp::ADD, ReduceTensorOp::NORM2>();
    expect_reduce_instances<I8, I32, ReduceTensorOp::ADD, ReduceTensorOp::AVG>();
    expect_reduce_instances<I8, I8, ReduceTensorOp::MIN, ReduceTensorOp::AMAX>();
    expect_instances<DeviceReduce<F16, F32, F32, 2, 1, reduce::Add, P, P, false, false>,
                     DeviceReduce<F32, F32, F32, 3, 3, reduce::AMax, P, P, true, false>>();
}

}  // namespace
}  // namespace ck::test

int main() {
    using namespace ck::test;
    expect_gemm_instances();
    expect_composed_gemm_instances();
    expect_conv_instances();
    expect_norm_instances();
    expect_attention_instances<F16>();
    expect_attention_instances<BF16>();
    expect_pool_instances<F32, F16, BF16, I8, F8>();
    expect_permute_instances<F16, 1, 2, 3, 4, 5, 6>();
    expect_permute_instances<F32, 1, 2, 3, 4, 5, 6>();
    expect_instances<DeviceElementwise<ck::Tuple<F32>, ck::Tuple<F8>, Scale, 6>>();
    expect_rearrange_instances<1, GNWC, F32>();
    expect_rearrange_instances<2, NHWGC, F32, F16, BF16, I8>();
    expect_rearrange_instances<3, GNDHWC, F16>();
    std::cout << found << " signatures have instances, and " << missing << " have none\n";
    return missing == 0 ? 0 : 1;
}
