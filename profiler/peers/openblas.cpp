// OpenBLAS, for plain f32 and f64 products.
#include <cblas.h>

#include "peers/peers.hpp"
#include "peers/plain_product.hpp"

namespace ck::profiler {
namespace {

template <class Real, class Gemm>
Contender blas_contender(const Problem& problem, Gemm gemm) {
    const auto launch = [problem, gemm](const Arguments& arguments, hipStream_t) {
        const Signature& signature = problem.signature();
        const GemmShape& shape = gemm_shape(problem);
        const auto transposed = [&](Operand operand) {
            return operand.layout == signature.out.layout ? CblasNoTrans : CblasTrans;
        };
        const auto ld = [](const MatrixStorage& storage) { return static_cast<int>(storage.ld.value_or(0)); };
        for (std::int64_t entry = 0; entry < shape.batch; ++entry) {
            const auto offset = [&](const MatrixStorage& storage) { return entry * storage.batch_stride.value_or(0); };
            gemm(signature.out.layout == Layout::row ? CblasRowMajor : CblasColMajor, transposed(signature.a[0]),
                 transposed(signature.b[0]), static_cast<int>(shape.m), static_cast<int>(shape.n),
                 static_cast<int>(shape.k), 1, static_cast<const Real*>(arguments.a) + offset(shape.a), ld(shape.a),
                 static_cast<const Real*>(arguments.b) + offset(shape.b), ld(shape.b), 0,
                 static_cast<Real*>(arguments.out) + offset(shape.out), ld(shape.out));
        }
    };
    return {.name = detail::text("OpenBLAS, ", openblas_get_corename()), .launch = launch};
}

}  // namespace

void ck_add_gemm_peers(const Problem& problem, const Arguments&, std::vector<Contender>& peers) {
    if (!is_plain_product(problem)) return;
    const DataType type = problem.signature().out.type;
    if (type == DataType::f32) peers.push_back(blas_contender<float>(problem, cblas_sgemm));
    if (type == DataType::f64) peers.push_back(blas_contender<double>(problem, cblas_dgemm));
}

}  // namespace ck::profiler
