// TMA descriptors of matrices, and the rules that a matrix must meet to have one.
#pragma once

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/gemm/hopper/operand.hpp"
#include "ops/gemm/hopper/tma_limits.hpp"
#include "ops/gemm/products.hpp"

namespace ck::detail::hopper {

inline bool tma_can_address(const MatrixGeometry& matrix) {
    return has_aligned_lines(matrix, tma_alignment) &&
           tma_can_step(larger(matrix.ld, matrix.batch_stride), matrix.element_bytes);
}

/// A store that is clipped at the end of a line still writes the whole of its last 16 bytes.
inline bool tma_can_store(const MatrixGeometry& matrix) {
    return tma_can_address(matrix) && matrix.line_length * matrix.element_bytes % tma_alignment == 0;
}

/// Looked up at run time, so that the library loads on a machine without a driver.
template <class Function>
Function driver_function(const char* name) {
    void* function = nullptr;
    gpu::check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault),
               "finding a function of the driver");
    if (function == nullptr) throw Error(ErrorCode::runtime, text("the driver has no ", name));
    return reinterpret_cast<Function>(function);
}

inline CUtensorMapDataType tma_type(DataType values) {
    // TMA rounds f32 to tf32 as it loads. Left to wgmma, the low bits would be cut off.
    if (values == DataType::tf32) return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
    const int bytes = size_of(values);
    return bytes == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
           : bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                        : CU_TENSOR_MAP_DATA_TYPE_UINT32;
}

/// Has the driver describe a tensor that spans this many bytes, through encode(address of the map).
template <class Encode>
CUtensorMap encode_map(const char* name, std::int64_t span, Encode encode) {
    CUtensorMap map;
    CUresult status = encode(&map);
    // A thread has no context until it has used the runtime, and the driver does not give it one.
    if (int ordinal = 0; status == CUDA_ERROR_INVALID_CONTEXT) {
        gpu::check(cudaGetDevice(&ordinal), "finding the current device");
        gpu::check(cudaSetDevice(ordinal), "opening the device");
        status = encode(&map);
    }
    if (status != CUDA_SUCCESS) {
        throw Error(ErrorCode::runtime, text("describing ", name, " to TMA failed with driver error ", int{status}));
    }
    static const int version = [] {
        int found = 0;
        gpu::check(cudaDriverGetVersion(&found), "reading the driver's version");
        return found;
    }();
    // Drivers up to 13.1 set a bit that is wrong for tensors under 128 KiB.
    if (version <= 13010 && span < (128 << 10)) map.opaque[1] &= ~(cuuint64_t{1} << 21);
    return map;
}

/// The swizzle is as wide as the innermost side of the box.
template <int Rank>
CUtensorMap swizzled_map(const char* name, const void* data, DataType type, const cuuint64_t (&sizes)[Rank],
                         const cuuint64_t (&stride_bytes)[Rank - 1], const cuuint32_t (&box)[Rank]) {
    static const auto encode = driver_function<PFN_cuTensorMapEncodeTiled_v12000>("cuTensorMapEncodeTiled");
    const cuuint32_t unit_steps[] = {1, 1, 1, 1, 1};
    const cuuint32_t box_bytes = box[0] * size_of(type);
    const auto swizzle = box_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                         : box_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                           : CU_TENSOR_MAP_SWIZZLE_32B;
    cuuint64_t span = sizes[0] * size_of(type);
    for (int axis = 1; axis < Rank; ++axis) span += (sizes[axis] - 1) * stride_bytes[axis - 1];
    return encode_map(name, static_cast<std::int64_t>(span), [&](CUtensorMap* map) {
        return encode(map, tma_type(type), Rank, const_cast<void*>(data), sizes, stride_bytes, box, unit_steps,
                      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    });
}

/// The batch is an axis of its own, so that a ragged tile gets zeros and not the next entry.
inline CUtensorMap make_tensor_map(const void* data, const MatrixGeometry& matrix, DataType values, std::int64_t batch,
                                   Box box) {
    const cuuint64_t entries = matrix.batch_stride == 0 ? 1 : batch;
    // The stride of an axis of length 1 is never used, but must still be valid.
    const cuuint64_t line_bytes = round_up(matrix.ld * matrix.element_bytes, tma_alignment);
    const cuuint64_t entry_bytes = entries == 1 ? line_bytes : matrix.batch_stride * matrix.element_bytes;
    return swizzled_map<3>(matrix.name, data, values,
                           {cuuint64_t(matrix.line_length), cuuint64_t(matrix.lines), entries},
                           {line_bytes, entry_bytes}, {cuuint32_t(box.inner), cuuint32_t(box.outer), 1});
}

}  // namespace ck::detail::hopper
