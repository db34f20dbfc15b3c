#include "ops/gemm/gemm_reference.hpp"

#include "ck/instances/device_buffer.hpp"
#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"

namespace ck::profiler {
namespace {

// Each index computes a square of this side, from copies of A and B that are laid out for it. That is all it takes to
// check 8192^3 in a second on a GPU.
constexpr int side = 4;

CK_HOST_DEVICE std::int64_t squares(std::int64_t length) { return (length + side - 1) / side; }

CK_HOST_DEVICE double element(const MatrixView& matrix, std::int64_t entry, std::int64_t row, std::int64_t column) {
    const double value =
        read_element(matrix.data, matrix.type,
                     entry * matrix.entry_stride + row * matrix.row_stride + column * matrix.column_stride);
    return rounded_to(matrix.rounded_to, value);
}

/// Writes strips[entry][row / side][k][row % side], with zeros past the last row.
struct WidenStrips {
    MatrixView matrix;
    std::int64_t rows, depth;
    double* strips;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t strip = index / side / depth;
        const std::int64_t row = strip % squares(rows) * side + index % side;
        strips[index] = row < rows ? element(matrix, strip / squares(rows), row, index / side % depth) : 0;
    }
};

struct MultiplySquare {
    ReferenceGemm gemm;
    const double* a_strips;
    const double* b_strips;
    double* expected;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t a_strip = index / squares(gemm.n);
        const std::int64_t entry = a_strip / squares(gemm.m);
        const double* a = a_strips + a_strip * gemm.k * side;
        const double* b = b_strips + (entry * squares(gemm.n) + index % squares(gemm.n)) * gemm.k * side;
        double sums[side][side] = {};
        for (std::int64_t k = 0; k < gemm.k; ++k, a += side, b += side) {
            for (int i = 0; i < side; ++i) {
                for (int j = 0; j < side; ++j) sums[i][j] += a[i] * b[j];
            }
        }
        for (int i = 0; i < side; ++i) {
            for (int j = 0; j < side; ++j) {
                write(entry, a_strip % squares(gemm.m) * side + i, index % squares(gemm.n) * side + j, sums[i][j]);
            }
        }
    }

    CK_HOST_DEVICE void write(std::int64_t entry, std::int64_t row, std::int64_t column, double sum) const {
        if (row < gemm.m && column < gemm.n) expected[(entry * gemm.m + row) * gemm.n + column] = sum;
    }
};

struct ApplyFormula {
    ReferenceGemm gemm;
    double* expected;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t entry = index / gemm.n / gemm.m, row = index / gemm.n % gemm.m, column = index % gemm.n;
        expected[index] = gemm.formula(expected[index], [&](int d) { return element(gemm.ds[d], entry, row, column); });
    }
};

DeviceBuffer widen_rows(const MatrixView& matrix, std::int64_t batch, std::int64_t rows, std::int64_t depth) {
    const std::int64_t count = batch * squares(rows) * side * depth;
    DeviceBuffer strips(count * sizeof(double));
    for_each(count, WidenStrips{matrix, rows, depth, static_cast<double*>(strips.data())});
    return strips;
}

}  // namespace

void compute_reference(const ReferenceGemm& gemm, double* expected) {
    if (gemm.batch == 0 || gemm.m == 0 || gemm.n == 0) return;
    MatrixView b_transposed = gemm.b;
    std::swap(b_transposed.row_stride, b_transposed.column_stride);
    const DeviceBuffer a = widen_rows(gemm.a, gemm.batch, gemm.m, gemm.k);
    const DeviceBuffer b = widen_rows(b_transposed, gemm.batch, gemm.n, gemm.k);
    for_each(
        gemm.batch * squares(gemm.m) * squares(gemm.n),
        MultiplySquare{gemm, static_cast<const double*>(a.data()), static_cast<const double*>(b.data()), expected});
    for_each(gemm.batch * gemm.m * gemm.n, ApplyFormula{gemm, expected});
    throw_on_failure(hipDeviceSynchronize(), "computing the reference");
}

}  // namespace ck::profiler
