#pragma once

#include "ck/epilogue/functors.hpp"
#include "ck/tensor_operation/gpu/element/combined_operation.hpp"
#include "ck/tensor_operation/gpu/element/fused_operations.hpp"
#include "ck/tensor_operation/gpu/element/norm_operations.hpp"
#include "ck/tensor_operation/gpu/element/quantization_operation.hpp"
#include "ck/utility/type_convert.hpp"

namespace ck::tensor_operation::element_wise {

using namespace ck::epilogue;

}  // namespace ck::tensor_operation::element_wise
