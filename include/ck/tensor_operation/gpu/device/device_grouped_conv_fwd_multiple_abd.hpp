// The convolution operators. Lengths and strides come in the order G, N, C, spatial for images and G, K, C, filter for
// weights. Memory is addressed by those strides, whatever the layout tags say. The result is always overwritten.
#pragma once

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::detail {

/// An operand is one scalar type, or a Tuple of them that its functor merges.
template <class Scalar>
struct ConvOperand {
    using First = Scalar;
    using All = Tuple<Scalar>;
    using Pointers = const void*;
};

template <class Scalar, class... Others>
struct ConvOperand<Tuple<Scalar, Others...>> {
    using First = Scalar;
    using All = Tuple<Scalar, Others...>;
    using Pointers = std::array<const void*, 1 + sizeof...(Others)>&;
};

template <index_t Rank, class DsLayout, class Ds>
struct ConvOperator : tensor_operation::device::BaseOperator {
    static_assert(Rank >= 1 && Rank <= 3, "NDimSpatial must be 1, 2 or 3");
    static_assert(DsLayout::Size() == Ds::Size(), "DsLayout and DsDataType must have the same size");
    static constexpr index_t NumDTensor = Ds::Size();

    virtual std::unique_ptr<tensor_operation::device::BaseInvoker> MakeInvokerPointer() = 0;
};

/// The lengths or strides of one tensor, and of each D. Then a value for each spatial axis.
template <index_t Rank, class Index = index_t>
using TensorAxes = const std::array<Index, Rank + 3>&;
template <index_t Rank, class Ds, class Index = index_t>
using DsAxes = const std::array<std::array<Index, Rank + 3>, Ds::Size()>&;
template <index_t Rank, class Index = index_t>
using SpatialAxes = const std::array<Index, Rank>&;
template <class Ds>
using DsPointers = const std::array<const void*, Ds::Size()>&;

}  // namespace ck::detail

// The parameters that describe one tensor, the Ds, and the filter's walk.
#define CK_CONV_TENSOR(name, Index) \
    detail::TensorAxes<Rank, Index> name##_lengths, detail::TensorAxes<Rank, Index> name##_strides
#define CK_CONV_DS(Index) detail::DsAxes<Rank, Ds, Index> ds_lengths, detail::DsAxes<Rank, Ds, Index> ds_strides
#define CK_CONV_WALK(Index)                                                                      \
    detail::SpatialAxes<Rank, Index> filter_strides, detail::SpatialAxes<Rank, Index> dilations, \
        detail::SpatialAxes<Rank, Index> left_pads, detail::SpatialAxes<Rank, Index> right_pads

// The parameters of each backward operator after its pointers.
#define CK_CONV_FOR_DATA(Index)                                                                                    \
    CK_CONV_TENSOR(output, Index), CK_CONV_TENSOR(weight, Index), CK_CONV_DS(Index), CK_CONV_TENSOR(input, Index), \
        CK_CONV_WALK(Index)
#define CK_CONV_FOR_WEIGHTS(Index) \
    CK_CONV_TENSOR(input, Index), CK_CONV_TENSOR(weight, Index), CK_CONV_TENSOR(output, Index)

namespace ck::tensor_operation::device {

/// A is the input, B the weights and E the output.
template <index_t Rank, class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds,
          class E, class AOp, class BOp, class EOp, class ACompute = typename detail::ConvOperand<A>::First,
          class BCompute = ACompute>
struct DeviceGroupedConvFwdMultipleABD : detail::ConvOperator<Rank, DsLayout, Ds> {
    using APointers = typename detail::ConvOperand<A>::Pointers;
    using BPointers = typename detail::ConvOperand<B>::Pointers;
    static constexpr index_t NumATensor = detail::ConvOperand<A>::All::Size(),
                             NumBTensor = detail::ConvOperand<B>::All::Size();

    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(APointers p_a, BPointers p_b, detail::DsPointers<Ds> p_ds,
                                                              void* p_e, CK_CONV_TENSOR(input, index_t),
                                                              CK_CONV_TENSOR(weight, index_t), CK_CONV_DS(index_t),
                                                              CK_CONV_TENSOR(output, index_t), CK_CONV_WALK(index_t),
                                                              const AOp& a_op, const BOp& b_op, const EOp& e_op) = 0;
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        APointers p_a, BPointers p_b, detail::DsPointers<Ds> p_ds, void* p_e, CK_CONV_TENSOR(input, long_index_t),
        CK_CONV_TENSOR(weight, long_index_t), CK_CONV_DS(long_index_t), CK_CONV_TENSOR(output, long_index_t),
        CK_CONV_WALK(long_index_t), const AOp& a_op, const BOp& b_op, const EOp& e_op) = 0;
};

template <index_t Rank, class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds,
          class E, class AOp, class BOp, class EOp, class Compute = typename detail::ConvOperand<A>::First>
using DeviceGroupedConvFwdMultipleD =
    DeviceGroupedConvFwdMultipleABD<Rank, ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, AOp, BOp, EOp, Compute>;

// Backward, each 64-bit overload is a template. A call whose lists are all in braces fits both, and then takes the
// other.

/// A is the output's gradient, B the weights and E the input's gradient.
template <index_t Rank, class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds,
          class E, class AOp, class BOp, class EOp, class ACompute = A, class BCompute = ACompute>
struct DeviceGroupedConvBwdDataMultipleD : detail::ConvOperator<Rank, DsLayout, Ds> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b,
                                                              detail::DsPointers<Ds> p_ds, void* p_e,
                                                              CK_CONV_FOR_DATA(index_t), const AOp& a_op,
                                                              const BOp& b_op, const EOp& e_op,
                                                              index_t split_k = 1) = 0;

    template <class = void>
    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, detail::DsPointers<Ds> p_ds,
                                                      void* p_e, CK_CONV_FOR_DATA(long_index_t), const AOp&, const BOp&,
                                                      const EOp& e_op, index_t split_k = 1) {
        return make_long_argument(p_a, p_b, p_ds, p_e, output_lengths, output_strides, weight_lengths, weight_strides,
                                  ds_lengths, ds_strides, input_lengths, input_strides, filter_strides, dilations,
                                  left_pads, right_pads, e_op, split_k);
    }

private:
    virtual std::unique_ptr<BaseArgument> make_long_argument(const void* p_a, const void* p_b,
                                                             detail::DsPointers<Ds> p_ds, void* p_e,
                                                             CK_CONV_FOR_DATA(long_index_t), const EOp& e_op,
                                                             index_t split_k) = 0;
};

/// The epilogue is the weights' functor. The output's gradient is rounded to ComputeA, and the input to ComputeB.
template <index_t Rank, class InLayout, class WeiLayout, class OutLayout, class In, class Wei, class Out, class InOp,
          class WeiOp, class OutOp, class ComputeA = In, class ComputeB = ComputeA>
struct DeviceGroupedConvBwdWeight : detail::ConvOperator<Rank, Tuple<>, Tuple<>> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_in, void* p_wei, const void* p_out,
                                                              CK_CONV_FOR_WEIGHTS(index_t), CK_CONV_WALK(index_t),
                                                              InOp in_op, WeiOp wei_op, OutOp out_op,
                                                              index_t split_k) = 0;

    template <class = void>
    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_in, void* p_wei, const void* p_out,
                                                      CK_CONV_FOR_WEIGHTS(long_index_t), CK_CONV_WALK(long_index_t),
                                                      InOp, WeiOp wei_op, OutOp, index_t split_k) {
        return make_long_argument(p_in, p_wei, p_out, input_lengths, input_strides, weight_lengths, weight_strides,
                                  output_lengths, output_strides, filter_strides, dilations, left_pads, right_pads,
                                  wei_op, split_k);
    }

private:
    virtual std::unique_ptr<BaseArgument> make_long_argument(const void* p_in, void* p_wei, const void* p_out,
                                                             CK_CONV_FOR_WEIGHTS(long_index_t),
                                                             CK_CONV_WALK(long_index_t), WeiOp wei_op,
                                                             index_t split_k) = 0;
};

template <index_t Rank, class InLayout, class WeiLayout, class OutLayout, class DsLayout, class In, class Wei,
          class Out, class Ds, class InOp, class WeiOp, class OutOp, class ComputeA = In, class ComputeB = ComputeA>
struct DeviceGroupedConvBwdWeightMultipleD : detail::ConvOperator<Rank, DsLayout, Ds> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_in, void* p_wei, const void* p_out,
                                                              detail::DsPointers<Ds> p_ds, CK_CONV_FOR_WEIGHTS(index_t),
                                                              CK_CONV_DS(index_t), CK_CONV_WALK(index_t), InOp in_op,
                                                              WeiOp wei_op, OutOp out_op, index_t split_k) = 0;

    template <class = void>
    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_in, void* p_wei, const void* p_out,
                                                      detail::DsPointers<Ds> p_ds, CK_CONV_FOR_WEIGHTS(long_index_t),
                                                      CK_CONV_DS(long_index_t), CK_CONV_WALK(long_index_t), InOp,
                                                      WeiOp wei_op, OutOp, index_t split_k) {
        return make_long_argument(p_in, p_wei, p_out, p_ds, input_lengths, input_strides, weight_lengths,
                                  weight_strides, output_lengths, output_strides, ds_lengths, ds_strides,
                                  filter_strides, dilations, left_pads, right_pads, wei_op, split_k);
    }

private:
    virtual std::unique_ptr<BaseArgument> make_long_argument(const void* p_in, void* p_wei, const void* p_out,
                                                             detail::DsPointers<Ds> p_ds,
                                                             CK_CONV_FOR_WEIGHTS(long_index_t),
                                                             CK_CONV_DS(long_index_t), CK_CONV_WALK(long_index_t),
                                                             WeiOp wei_op, index_t split_k) = 0;
};

}  // namespace ck::tensor_operation::device
