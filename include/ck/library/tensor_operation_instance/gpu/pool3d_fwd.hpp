// The pooling operators as views of the pooling problem. Memory is addressed by the strides, whatever the layout tag.
#pragma once

#include "ck/instances/detail/typed_strided.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_pool_fwd.hpp"

namespace ck::detail {

namespace typed = tensor_operation::device;

template <index_t Rank, index_t WindowRank, class In, class Out, class Index, class InLayout, class OutLayout,
          ReduceTensorOp Op, bool HasIndices>
class Adapter<typed::DevicePoolFwd<Rank, WindowRank, In, Out, Index, InLayout, OutLayout, Op, HasIndices>>
    : public TypedOperator<
          typed::DevicePoolFwd<Rank, WindowRank, In, Out, Index, InLayout, OutLayout, Op, HasIndices>> {
public:
    using Adapter::TypedOperator::TypedOperator;
    static constexpr PoolMode mode = Op == ReduceTensorOp::AVG ? PoolMode::average
                                     : HasIndices              ? PoolMode::max_with_indices
                                                               : PoolMode::max;
    static constexpr bool is_known = Rank == WindowRank + 2 &&
                                     (Op == ReduceTensorOp::MAX || (Op == ReduceTensorOp::AVG && !HasIndices)) &&
                                     (!HasIndices || std::is_same_v<Index, std::int32_t>);

    static std::optional<Signature> signature() {
        return is_known ? signature_between<In, Out>([](DataType type) { return pool_signature(type, mode); })
                        : std::nullopt;
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* in, void* out, void* indices, std::vector<index_t> in_lengths, std::vector<index_t> window_lengths,
        std::vector<index_t> out_lengths, std::vector<index_t> in_strides, std::vector<index_t> out_strides,
        std::vector<index_t> index_strides, std::vector<index_t> window_strides, std::vector<index_t> dilations,
        std::vector<index_t> left_pads, std::vector<index_t> right_pads, std::vector<index_t> pooling_dims) override {
        std::vector<index_t> spatial_axes;
        for (index_t axis = 2; axis < Rank; ++axis) spatial_axes.push_back(axis);
        if (pooling_dims != spatial_axes) reject("the pooling dims must be the spatial axes, from 2 to ", Rank - 1);
        if (index_strides != out_strides) reject("the indices must have the strides of the output");
        return make_pool_argument(signature().value(), WindowRank, {in_lengths, in_strides}, {out_lengths, out_strides},
                                  window_of(window_lengths, window_strides, dilations, left_pads, right_pads),
                                  pointers_of(in, out, HasIndices ? indices : nullptr));
    }
};

template <class DOut, class Index, class DIn>
class Adapter<typed::DeviceMaxPoolBwd<DOut, Index, DIn>> final
    : public TypedOperator<typed::DeviceMaxPoolBwd<DOut, Index, DIn>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return std::is_same_v<Index, std::int32_t> ? signature_between<DOut, DIn>(scatter_signature) : std::nullopt;
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* dout, const void* indices, void* din,
                                                      index_t dout_length, index_t din_length,
                                                      std::vector<index_t> window_lengths,
                                                      std::vector<index_t> window_strides,
                                                      std::vector<index_t> dilations) override {
        return make_scatter_argument(signature().value(), {dout_length, din_length},
                                     window_of(window_lengths, window_strides, dilations, {}, {}),
                                     pointers_of(dout, din, indices));
    }
};

template <index_t Rank, class DOut, class DIn, class DOutLayout, class DInLayout>
class Adapter<typed::DeviceAvgPoolBwd<Rank, DOut, DIn, DOutLayout, DInLayout>> final
    : public TypedOperator<typed::DeviceAvgPoolBwd<Rank, DOut, DIn, DOutLayout, DInLayout>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return signature_between<DOut, DIn>(
            [](DataType type) { return pool_signature(type, PoolMode::average, Direction::backward); });
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* dout, void* din, std::vector<index_t> dout_lengths, std::vector<index_t> din_lengths,
        std::vector<index_t> dout_strides, std::vector<index_t> din_strides, std::vector<index_t> window_lengths,
        std::vector<index_t> window_strides, std::vector<index_t> dilations, std::vector<index_t> left_pads,
        std::vector<index_t> right_pads) override {
        return make_pool_argument(signature().value(), Rank, {din_lengths, din_strides}, {dout_lengths, dout_strides},
                                  window_of(window_lengths, window_strides, dilations, left_pads, right_pads),
                                  pointers_of(dout, din));
    }
};

}  // namespace ck::detail
