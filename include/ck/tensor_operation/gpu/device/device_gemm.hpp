#pragma once

#include "ck/tensor_operation/gpu/device/device_base.hpp"

namespace ck::tensor_operation::device {

/// C = A * B, where A is M x K and B is K x N. Strides are leading dimensions, in elements.
template <class ALayout, class BLayout, class CLayout, class ADataType, class BDataType, class CDataType,
          class AElementwiseOperation, class BElementwiseOperation, class CElementwiseOperation>
struct DeviceGemm : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, void* p_c, index_t M,
                                                              index_t N, index_t K, index_t StrideA, index_t StrideB,
                                                              index_t StrideC, AElementwiseOperation a_element_op,
                                                              BElementwiseOperation b_element_op,
                                                              CElementwiseOperation c_element_op) = 0;

    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

}  // namespace ck::tensor_operation::device
