#pragma once

#include "ck/ck.hpp"
#include "ck/instances/detail/typed_operator.hpp"
#include "ck/instances/registry.hpp"
#include "ck/tensor_operation/gpu/device/tensor_layout.hpp"
#include "ck/tensor_operation/gpu/element/element_wise_operation.hpp"
#include "ck/utility/data_type.hpp"
#include "ck/utility/tuple.hpp"
#include "ck/utility/type.hpp"

namespace ck::tensor_operation::device::instance {

using F64 = double;
using F32 = float;
using TF32 = tf32_t;
using F16 = half_t;
using BF16 = bhalf_t;
using I8 = std::int8_t;
using I32 = std::int32_t;
using I4 = pk_i4_t;
using F8 = f8_t;
using BF8 = bf8_t;

using Row = tensor_layout::gemm::RowMajor;
using Col = tensor_layout::gemm::ColumnMajor;

using Empty_Tuple = Tuple<>;
using Row_Tuple = Tuple<Row>;
using Row_Row_Tuple = Tuple<Row, Row>;
using F16_Tuple = Tuple<F16>;
using F16_F16_Tuple = Tuple<F16, F16>;
using BF16_Tuple = Tuple<BF16>;
using F32_Tuple = Tuple<F32>;
using I8_Tuple = Tuple<I8>;
using I32_Tuple = Tuple<I32>;

// Layout tags and functors are known here by their own names.
using namespace tensor_layout::convolution;
using namespace element_wise;

template <class Operation, class Tag = void>
struct DeviceOperationInstanceFactory {
    using DeviceOp = Operation;

    /// The library's pick, and then the instances with the most general first. A signature that this build lacks gives
    /// an empty list.
    static std::vector<std::unique_ptr<DeviceOp>> GetInstances() { return ck::detail::make_operators<DeviceOp>(); }
};

}  // namespace ck::tensor_operation::device::instance
