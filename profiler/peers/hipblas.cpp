// hipBLAS's own choice for plain products, with sums in f32 or wider.
#define HIPBLAS_V2
#include <hipblas/hipblas.h>

#include "peers/peers.hpp"
#include "peers/plain_product.hpp"

namespace ck::profiler {
namespace {

void check(hipblasStatus_t status) {
    if (status != HIPBLAS_STATUS_SUCCESS)
        throw Error(ErrorCode::runtime, std::string("hipBLAS failed: ") + hipblasStatusToString(status));
}

hipblasHandle_t library() {
    static const hipblasHandle_t handle = [] {
        hipblasHandle_t created = nullptr;
        check(hipblasCreate(&created));
        return created;
    }();
    return handle;
}

/// It is column-major, so it computes a row-major C as C' = B'A'.
template <class Sum>
Contender blas_contender(const Problem& problem, hipDataType type) {
    const auto launch = [problem, type](const Arguments& arguments, hipStream_t stream) {
        const Signature& signature = problem.signature();
        const GemmShape& shape = gemm_shape(problem);
        struct Side {
            const void* data;
            hipblasOperation_t operation;
            int lines, ld;
            hipblasStride batch_stride;
        };
        const auto side = [&](const void* data, Operand operand, std::int64_t lines, const MatrixStorage& storage) {
            return Side{data, operand.layout == signature.out.layout ? HIPBLAS_OP_N : HIPBLAS_OP_T,
                        static_cast<int>(lines), static_cast<int>(storage.ld.value_or(0)),
                        storage.batch_stride.value_or(0)};
        };
        Side first = side(arguments.a, signature.a[0], shape.m, shape.a),
             second = side(arguments.b, signature.b[0], shape.n, shape.b);
        if (signature.out.layout == Layout::row) std::swap(first, second);
        const Sum alpha = 1, beta = 0;
        check(hipblasSetStream(library(), stream));
        check(hipblasGemmStridedBatchedEx(
            library(), first.operation, second.operation, first.lines, second.lines, static_cast<int>(shape.k), &alpha,
            first.data, type, first.ld, first.batch_stride, second.data, type, second.ld, second.batch_stride, &beta,
            arguments.out, type, static_cast<int>(shape.out.ld.value_or(0)), shape.out.batch_stride.value_or(0),
            static_cast<int>(shape.batch), sizeof(Sum) == 8 ? HIPBLAS_COMPUTE_64F : HIPBLAS_COMPUTE_32F,
            HIPBLAS_GEMM_DEFAULT));
    };
    return {.name = detail::text("hipBLAS ", hipblasVersionMajor, ".", hipblasVersionMinor), .launch = launch};
}

}  // namespace

void ck_add_gemm_peers(const Problem& problem, const Arguments&, std::vector<Contender>& peers) {
    if (!is_plain_product(problem)) return;
    const DataType type = problem.signature().out.type;
    if (type == DataType::f16) peers.push_back(blas_contender<float>(problem, HIP_R_16F));
    if (type == DataType::bf16) peers.push_back(blas_contender<float>(problem, HIP_R_16BF));
    if (type == DataType::f32) peers.push_back(blas_contender<float>(problem, HIP_R_32F));
    if (type == DataType::f64) peers.push_back(blas_contender<double>(problem, HIP_R_64F));
}

}  // namespace ck::profiler
