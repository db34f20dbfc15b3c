// Every convolution operator as a view of the one convolution problem. Each adapter only puts its parameters in order.
#pragma once

#include "ck/instances/detail/typed_conv.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_grouped_conv_fwd_multiple_abd.hpp"

// The members of a TypedConv, from the parameters that the operators' macros name.
#define CK_CONV_MEMBERS                                                                                 \
    {input_lengths, input_strides}, {weight_lengths, weight_strides}, {output_lengths, output_strides}, \
        walk_of(filter_strides, dilations, left_pads, right_pads)

namespace ck::detail {

namespace typed = tensor_operation::device;

template <index_t Rank, class L0, class L1, class L2, class L3, class A, class B, class Ds, class E, class AOp,
          class BOp, class EOp, class... Computes>
class Adapter<typed::DeviceGroupedConvFwdMultipleABD<Rank, L0, L1, L2, L3, A, B, Ds, E, AOp, BOp, EOp, Computes...>>
    : public TypedOperator<
          typed::DeviceGroupedConvFwdMultipleABD<Rank, L0, L1, L2, L3, A, B, Ds, E, AOp, BOp, EOp, Computes...>> {
    using APointers = typename ConvOperand<A>::Pointers;
    using BPointers = typename ConvOperand<B>::Pointers;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return typed_conv_signature<Operator::conv_fwd, typename ConvOperand<A>::All, typename ConvOperand<B>::All, Ds,
                                    E, AOp, BOp, EOp, Computes...>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(APointers a, BPointers b, DsPointers<Ds> ds, void* e,
                                                      CK_CONV_TENSOR(input, index_t), CK_CONV_TENSOR(weight, index_t),
                                                      CK_CONV_DS(index_t), CK_CONV_TENSOR(output, index_t),
                                                      CK_CONV_WALK(index_t), const AOp& a_op, const BOp& b_op,
                                                      const EOp& e_op) override {
        return argument(a, b, {nullptr, nullptr, d_pointers(ds), e, functor_value(e_op)}, a_op, b_op,
                        {CK_CONV_MEMBERS, d_tensors(ds_lengths, ds_strides)});
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(APointers a, BPointers b, DsPointers<Ds> ds, void* e,
                                                      CK_CONV_TENSOR(input, long_index_t),
                                                      CK_CONV_TENSOR(weight, long_index_t), CK_CONV_DS(long_index_t),
                                                      CK_CONV_TENSOR(output, long_index_t), CK_CONV_WALK(long_index_t),
                                                      const AOp& a_op, const BOp& b_op, const EOp& e_op) override {
        return argument(a, b, {nullptr, nullptr, d_pointers(ds), e, functor_value(e_op)}, a_op, b_op,
                        {CK_CONV_MEMBERS, d_tensors(ds_lengths, ds_strides)});
    }

private:
    static std::unique_ptr<BaseArgument> argument(APointers a, BPointers b, Arguments arguments, const AOp& a_op,
                                                  const BOp& b_op, const TypedConv& conv) {
        arguments.a = first_tensor(a, a_op, arguments.a_addend);
        arguments.b = first_tensor(b, b_op, arguments.b_addend);
        return make_conv_argument(signature().value(), conv, arguments);
    }
};

template <index_t Rank, class L0, class L1, class L2, class L3, class A, class B, class Ds, class E, class AOp,
          class BOp, class EOp, class... Computes>
class Adapter<typed::DeviceGroupedConvBwdDataMultipleD<Rank, L0, L1, L2, L3, A, B, Ds, E, AOp, BOp, EOp, Computes...>>
    final
    : public TypedOperator<
          typed::DeviceGroupedConvBwdDataMultipleD<Rank, L0, L1, L2, L3, A, B, Ds, E, AOp, BOp, EOp, Computes...>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return typed_conv_signature<Operator::conv_bwd_data, Tuple<A>, Tuple<B>, Ds, E, AOp, BOp, EOp, Computes...>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, DsPointers<Ds> ds, void* e,
                                                      CK_CONV_FOR_DATA(index_t), const AOp&, const BOp&,
                                                      const EOp& e_op, index_t split_k) override {
        return make_conv_argument(signature().value(), {CK_CONV_MEMBERS, d_tensors(ds_lengths, ds_strides)},
                                  {a, b, d_pointers(ds), e, functor_value(e_op)}, split_k);
    }

private:
    std::unique_ptr<BaseArgument> make_long_argument(const void* a, const void* b, DsPointers<Ds> ds, void* e,
                                                     CK_CONV_FOR_DATA(long_index_t), const EOp& e_op,
                                                     index_t split_k) override {
        return make_conv_argument(signature().value(), {CK_CONV_MEMBERS, d_tensors(ds_lengths, ds_strides)},
                                  {a, b, d_pointers(ds), e, functor_value(e_op)}, split_k);
    }
};

template <index_t Rank, class L0, class L1, class L2, class In, class Wei, class Out, class InOp, class WeiOp,
          class OutOp, class... Computes>
class Adapter<typed::DeviceGroupedConvBwdWeight<Rank, L0, L1, L2, In, Wei, Out, InOp, WeiOp, OutOp, Computes...>> final
    : public TypedOperator<
          typed::DeviceGroupedConvBwdWeight<Rank, L0, L1, L2, In, Wei, Out, InOp, WeiOp, OutOp, Computes...>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return typed_conv_signature<Operator::conv_bwd_weight, Tuple<Out>, Tuple<In>, Tuple<>, Wei, OutOp, InOp, WeiOp,
                                    Computes...>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* in, void* wei, const void* out,
                                                      CK_CONV_FOR_WEIGHTS(index_t), CK_CONV_WALK(index_t), InOp,
                                                      WeiOp wei_op, OutOp, index_t split_k) override {
        return make_conv_argument(signature().value(), {CK_CONV_MEMBERS}, {out, in, {}, wei, functor_value(wei_op)},
                                  split_k);
    }

private:
    std::unique_ptr<BaseArgument> make_long_argument(const void* in, void* wei, const void* out,
                                                     CK_CONV_FOR_WEIGHTS(long_index_t), CK_CONV_WALK(long_index_t),
                                                     WeiOp wei_op, index_t split_k) override {
        return make_conv_argument(signature().value(), {CK_CONV_MEMBERS}, {out, in, {}, wei, functor_value(wei_op)},
                                  split_k);
    }
};

template <index_t Rank, class L0, class L1, class L2, class L3, class In, class Wei, class Out, class Ds, class InOp,
          class WeiOp, class OutOp, class... Computes>
class Adapter<
    typed::DeviceGroupedConvBwdWeightMultipleD<Rank, L0, L1, L2, L3, In, Wei, Out, Ds, InOp, WeiOp, OutOp, Computes...>>
    final : public TypedOperator<typed::DeviceGroupedConvBwdWeightMultipleD<Rank, L0, L1, L2, L3, In, Wei, Out, Ds,
                                                                            InOp, WeiOp, OutOp, Computes...>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return typed_conv_signature<Operator::conv_bwd_weight, Tuple<Out>, Tuple<In>, Ds, Wei, OutOp, InOp, WeiOp,
                                    Computes...>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* in, void* wei, const void* out, DsPointers<Ds> ds,
                                                      CK_CONV_FOR_WEIGHTS(index_t), CK_CONV_DS(index_t),
                                                      CK_CONV_WALK(index_t), InOp, WeiOp wei_op, OutOp,
                                                      index_t split_k) override {
        return make_conv_argument(signature().value(), {CK_CONV_MEMBERS, d_tensors(ds_lengths, ds_strides)},
                                  {out, in, d_pointers(ds), wei, functor_value(wei_op)}, split_k);
    }

private:
    std::unique_ptr<BaseArgument> make_long_argument(const void* in, void* wei, const void* out, DsPointers<Ds> ds,
                                                     CK_CONV_FOR_WEIGHTS(long_index_t), CK_CONV_DS(long_index_t),
                                                     CK_CONV_WALK(long_index_t), WeiOp wei_op,
                                                     index_t split_k) override {
        return make_conv_argument(signature().value(), {CK_CONV_MEMBERS, d_tensors(ds_lengths, ds_strides)},
                                  {out, in, d_pointers(ds), wei, functor_value(wei_op)}, split_k);
    }
};

}  // namespace ck::detail

#undef CK_CONV_MEMBERS
