// The contraction operators. The lists of A name its G, M and K axes, those of B its G, N and K axes, and those of
// the Ds and E their G, M and N axes. Strides count elements, and 0 repeats one in an input.
#pragma once

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::detail {

template <class Ds, class AOp, class BOp, class CDEOp>
struct ContractionOperator : tensor_operation::device::BaseOperator {
    static constexpr index_t NumDTensor = Ds::Size();

    virtual std::unique_ptr<tensor_operation::device::BaseArgument> MakeArgumentPointer(
        const void* p_a, const void* p_b, std::array<const void*, NumDTensor> p_ds, void* p_e,
        const std::vector<index_t>& a_lengths, const std::vector<index_t>& a_strides,
        const std::vector<index_t>& b_lengths, const std::vector<index_t>& b_strides,
        const std::array<std::vector<index_t>, NumDTensor>& ds_lengths,
        const std::array<std::vector<index_t>, NumDTensor>& ds_strides, const std::vector<index_t>& e_lengths,
        const std::vector<index_t>& e_strides, AOp, BOp, CDEOp) = 0;
    virtual std::unique_ptr<tensor_operation::device::BaseInvoker> MakeInvokerPointer() = 0;
};

}  // namespace ck::detail

namespace ck::tensor_operation::device {

/// It has no G axes.
template <index_t NumDimM, index_t NumDimN, index_t NumDimK, class A, class B, class Ds, class E, class AOp, class BOp,
          class CDEOp, class Compute = A>
struct DeviceContractionMultipleD : detail::ContractionOperator<Ds, AOp, BOp, CDEOp> {};

template <index_t NumDimG, index_t NumDimM, index_t NumDimN, index_t NumDimK, class A, class B, class Ds, class E,
          class AOp, class BOp, class CDEOp>
struct DeviceBatchedContractionMultipleD : detail::ContractionOperator<Ds, AOp, BOp, CDEOp> {};

}  // namespace ck::tensor_operation::device
