// cuBLASLt's eight best heuristic results, with sums in f32 or wider.
#include <cublasLt.h>

#include <memory>
#include <optional>

#include "ck/epilogue/functors.hpp"
#include "ck/instances/gemm.hpp"
#include "peers/peers.hpp"

namespace ck::profiler {
namespace {

constexpr int heuristic_results = 8;
constexpr std::uint64_t workspace_limit = std::uint64_t{64} << 20;

void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw Error(ErrorCode::runtime, std::string("cuBLASLt failed: ") + cublasLtGetStatusString(status));
    }
}

cublasLtHandle_t library() {
    static const cublasLtHandle_t handle = [] {
        cublasLtHandle_t created = nullptr;
        check(cublasLtCreate(&created));
        return created;
    }();
    return handle;
}

std::optional<cudaDataType> cuda_type(DataType type) {
    switch (type) {
        case DataType::f16: return CUDA_R_16F;
        case DataType::bf16: return CUDA_R_16BF;
        case DataType::f32: return CUDA_R_32F;
        case DataType::f64: return CUDA_R_64F;
        case DataType::i8: return CUDA_R_8I;
        case DataType::i32: return CUDA_R_32I;
        case DataType::f8_ocp: return CUDA_R_8F_E4M3;
        case DataType::bf8_ocp: return CUDA_R_8F_E5M2;
        default: return std::nullopt;
    }
}

/// Nothing if cuBLASLt has no such epilogue. Its bias runs along the output's contiguous axis.
std::optional<cublasLtEpilogue_t> fused_epilogue(const Signature& signature, const GemmShape& shape) {
    const std::string_view name = signature.epilogue.view();
    if (name == "pass_through") return CUBLASLT_EPILOGUE_DEFAULT;
    if (name == "fast_gelu") return CUBLASLT_EPILOGUE_GELU;
    if (signature.ds.size() != 1 || !(signature.ds[0] == signature.out)) return std::nullopt;
    if (shape.ds[0].ld != 0) {
        return name == "bilinear" || name == "add" ? std::optional(CUBLASLT_EPILOGUE_DEFAULT) : std::nullopt;
    }
    if (name == "add") return CUBLASLT_EPILOGUE_BIAS;
    if (name == "add_relu" || name == "bias+relu") return CUBLASLT_EPILOGUE_RELU_BIAS;
    if (name == "add_fast_gelu" || name == "bias+fast_gelu") return CUBLASLT_EPILOGUE_GELU_BIAS;
    return std::nullopt;
}

/// cuBLASLt is column-major, so it computes a row-major C as C' = B'A'.
class Matmul {
public:
    Matmul(const Problem& problem, const Arguments& sample, cublasLtEpilogue_t epilogue) {
        const Signature& signature = problem.signature();
        const GemmShape& shape = gemm_shape(problem);
        exchanged_ = signature.out.layout == Layout::row;
        has_bias_ = !shape.ds.empty() && shape.ds[0].ld == 0;
        has_addend_ = !shape.ds.empty() && !has_bias_;
        output_holds_sums_ = size_of(signature.out.type) >= 4;
        set_arithmetic(signature, sample);
        set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
        if (has_bias_) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, sample.ds[0]);

        const Operand first = exchanged_ ? signature.b[0] : signature.a[0];
        const Operand second = exchanged_ ? signature.a[0] : signature.b[0];
        set(CUBLASLT_MATMUL_DESC_TRANSA, first.layout == signature.out.layout ? CUBLAS_OP_N : CUBLAS_OP_T);
        set(CUBLASLT_MATMUL_DESC_TRANSB, second.layout == signature.out.layout ? CUBLAS_OP_N : CUBLAS_OP_T);
        describe(exchanged_ ? second_ : first_, signature.a[0], shape.a, shape.batch, shape.m, shape.k);
        describe(exchanged_ ? first_ : second_, signature.b[0], shape.b, shape.batch, shape.k, shape.n);
        describe(addend_, signature.out, has_addend_ ? shape.ds[0] : shape.out, shape.batch, shape.m, shape.n);
        describe(out_, signature.out, shape.out, shape.batch, shape.m, shape.n);
    }

    std::vector<cublasLtMatmulHeuristicResult_t> algorithms() {
        cublasLtMatmulPreferenceOpaque_t preference;
        check(cublasLtMatmulPreferenceInit(&preference));
        check(cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                   &workspace_limit, sizeof(workspace_limit)));
        // The other schemes, in place among them, round partial sums to the output type.
        const std::uint32_t reduction =
            output_holds_sums_ ? CUBLASLT_REDUCTION_SCHEME_MASK : CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
        check(cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &reduction,
                                                   sizeof(reduction)));
        std::vector<cublasLtMatmulHeuristicResult_t> results(heuristic_results);
        int count = 0;
        const cublasStatus_t status =
            cublasLtMatmulAlgoGetHeuristic(library(), &operation_, &first_, &second_, &addend_, &out_, &preference,
                                           heuristic_results, results.data(), &count);
        results.resize(status == CUBLAS_STATUS_SUCCESS ? count : 0);
        return results;
    }

    void launch(const cublasLtMatmulAlgo_t& algorithm, const Arguments& arguments, hipStream_t stream) {
        if (has_bias_) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, arguments.ds[0]);
        check(cublasLtMatmul(library(), &operation_, &alpha_, exchanged_ ? arguments.b : arguments.a, &first_,
                             exchanged_ ? arguments.a : arguments.b, &second_, &beta_,
                             has_addend_ ? arguments.ds[0] : arguments.out, &addend_, arguments.out, &out_, &algorithm,
                             arguments.workspace.data, arguments.workspace.bytes, stream));
    }

private:
    union Scalar {
        float f32;
        double f64;
        std::int32_t i32;
    };

    void set_arithmetic(const Signature& signature, const Arguments& sample) {
        using epilogue::Bilinear;
        const Bilinear factors = signature.epilogue == Bilinear::name ? sample.epilogue.bytes().as<Bilinear>()
                                                                      : Bilinear(1, has_addend_ ? 1 : 0);
        if (signature.a_compute == DataType::f64) {
            check(cublasLtMatmulDescInit(&operation_, CUBLAS_COMPUTE_64F, CUDA_R_64F));
            alpha_.f64 = factors.alpha_;
            beta_.f64 = factors.beta_;
        } else if (signature.out.type == DataType::i32) {
            check(cublasLtMatmulDescInit(&operation_, CUBLAS_COMPUTE_32I, CUDA_R_32I));
            alpha_.i32 = static_cast<std::int32_t>(factors.alpha_);
            beta_.i32 = static_cast<std::int32_t>(factors.beta_);
        } else {
            const bool tf32 = signature.a_compute == DataType::tf32;
            check(cublasLtMatmulDescInit(&operation_, tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                                         CUDA_R_32F));
            alpha_.f32 = factors.alpha_;
            beta_.f32 = factors.beta_;
        }
    }

    template <class Value>
    void set(cublasLtMatmulDescAttributes_t attribute, Value value) {
        check(cublasLtMatmulDescSetAttribute(&operation_, attribute, &value, sizeof(value)));
    }

    static void describe(cublasLtMatrixLayoutOpaque_t& layout, Operand operand, const MatrixStorage& storage,
                         std::int64_t batch, std::int64_t rows, std::int64_t columns) {
        if (operand.layout == Layout::row) std::swap(rows, columns);
        check(cublasLtMatrixLayoutInit(&layout, cuda_type(operand.type).value(), rows, columns, storage.ld.value()));
        if (batch == 1) return;
        const auto count = static_cast<std::int32_t>(batch);
        const std::int64_t stride = storage.batch_stride.value();
        check(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof(count)));
        check(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                               sizeof(stride)));
    }

    cublasLtMatmulDescOpaque_t operation_{};
    cublasLtMatrixLayoutOpaque_t first_{}, second_{}, addend_{}, out_{};
    Scalar alpha_{}, beta_{};
    bool exchanged_, has_bias_, has_addend_, output_holds_sums_;
};

}  // namespace

void ck_add_gemm_peers(const Problem& problem, const Arguments& sample, std::vector<Contender>& peers) {
    const Signature& signature = problem.signature();
    if (sample.epilogue.name() == FusionValues::name && sample.epilogue.bytes().as<FusionValues>().alpha != 1) return;
    const std::optional<cublasLtEpilogue_t> epilogue = fused_epilogue(signature, gemm_shape(problem));
    if (!epilogue || gemm_shape(problem).k == 0) return;
    if (!cuda_type(signature.a[0].type) || !cuda_type(signature.b[0].type) || !cuda_type(signature.out.type)) return;
    const auto matmul = std::make_shared<Matmul>(problem, sample, *epilogue);
    int rank = 0;
    for (const cublasLtMatmulHeuristicResult_t& result : matmul->algorithms()) {
        peers.push_back({.name = detail::text("cuBLASLt ", cublasLtGetVersion(), ", heuristic ", ++rank),
                         .workspace_bytes = result.workspaceSize,
                         .launch = [matmul, algorithm = result.algo](const Arguments& arguments, hipStream_t stream) {
                             matmul->launch(algorithm, arguments, stream);
                         }});
    }
}

}  // namespace ck::profiler
