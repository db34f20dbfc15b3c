// The GEMM operators with scales or with statistics, used as Composable Kernel's clients use them.
#include "ck/library/tensor_operation_instance/gpu/device_elementwise_instance.hpp"
#include "ck/library/tensor_operation_instance/gpu/device_gemm_mean_squaremean_instance.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_ab_scale.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_add_relu_add_layernorm.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_b_scale.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_multi_abd.hpp"
#include "support/typed_client.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

/// A is row-major and B column-major. Each side ends in a part of a block of scales.
class TypedComposed : public TypedClient {
protected:
    static constexpr index_t m = 130, n = 144, k = 256, lda = k + 16, lde = n + 8;

    /// element(row, column) for each element of the output, and NaN between its rows.
    template <class Element>
    static Floats matrix_of(Element element) {
        Floats values(m * lde, NAN);
        for (index_t i = 0; i < m * n; ++i) values[i / n * lde + i % n] = element(i / n, i % n);
        return values;
    }

    /// Each product is multiplied by scale(row, column, step).
    template <class Scale>
    static Floats product_of(const Floats& a, const Floats& b, Scale scale) {
        return matrix_of([&](index_t row, index_t column) {
            float sum = 0;
            for (index_t step = 0; step < k; ++step)
                sum += a[row * lda + step] * b[column * k + step] * scale(row, column, step);
            return sum;
        });
    }
    static Floats product_of(const Floats& a, const Floats& b) {
        return product_of(a, b, [](index_t, index_t, index_t) { return 1.0F; });
    }

    static float mean_of(const Floats& matrix, index_t row, int power) {
        double sum = 0;
        for (index_t column = 0; column < n; ++column) sum += std::pow(matrix[row * lde + column], power);
        return static_cast<float>(sum / n);
    }

    static Floats layer_norm_of(const Floats& x, const Floats& gamma, const Floats& beta, float epsilon) {
        Floats means(m), variances(m);
        for (index_t row = 0; row < m; ++row) {
            means[row] = mean_of(x, row, 1);
            variances[row] = mean_of(x, row, 2) - means[row] * means[row];
        }
        return matrix_of([&](index_t row, index_t column) {
            return (x[row * lde + column] - means[row]) / std::sqrt(variances[row] + epsilon) * gamma[column] +
                   beta[column];
        });
    }

    template <class ScalesLayout>
    void expect_scales_in_b() {
        using Op = DeviceGemmMultipleABD<Row_Tuple, Tuple<Col, ScalesLayout>, Row_Tuple, Row, BF16_Tuple,
                                         Tuple<I8, BF16>, BF16_Tuple, BF16, P, Multiply, Add>;
        constexpr bool is_for_columns = std::is_same_v<ScalesLayout, Row>;
        const Mirrored<BF16> a(m * lda, 1), scales(is_for_columns ? n : k, 3), d(m * lde, 4), e(m * lde, 0);
        const Mirrored<I8> b(n * k, 2);
        Floats expected = product_of(a.values, b.values, [&](index_t, index_t column, index_t step) {
            return scales[is_for_columns ? column : step];
        });
        for (std::size_t i = 0; i < expected.size(); ++i) expected[i] += d[i];
        const auto make = [&](Op& op, index_t scales_stride = 0) {
            e.spoil();
            return op.MakeArgumentPointer({a.data()}, {b.data(), scales.data()}, {d.data()}, e.data(), m, n, k, {lda},
                                          {k, scales_stride}, {lde}, lde, {}, {}, {});
        };
        const auto entries = entries_of<Op>();
        run_each(entries, make, [&] { EXPECT_TRUE(e.holds(expected, 0x1p-8F)); });
        EXPECT_TRUE(refuses(*entries.at(0), make(*entries.at(0), k), "a stride of 0"));
    }

    template <index_t Rows, class Fp8 = f8_t>
    void expect_block_scales() {
        using Op = DeviceGemmMultipleD_ABScale<Row, Col, Empty_Tuple, Row, Fp8, F32, Fp8, F32, Empty_Tuple, BF16, Rows,
                                               128, 128, P, P, P>;
        const Mirrored<Fp8> a(m * lda, 1), b(n * k, 2);
        Floats factors((m + Rows - 1) / Rows * 2);
        for (std::size_t i = 0; i < factors.size(); ++i) factors[i] = static_cast<float>(1 + i % 7);
        const Mirrored<F32> a_scales(factors), b_scales({1, -2, 0.5, 4});
        const Mirrored<BF16> e(m * lde, 0);
        const Floats expected = product_of(a.values, b.values, [&](index_t row, index_t column, index_t step) {
            return a_scales[row / Rows * 2 + step / 128] * b_scales[column / 128 * 2 + step / 128];
        });
        run_each(
            entries_of<Op>(),
            [&](Op& op) {
                e.spoil();
                auto argument = op.MakeArgumentPointer(a.data(), b.data(), {}, e.data(), m, n, k, lda, k, {}, lde,
                                                       a_scales.data(), b_scales.data(), {}, {}, {});
                op.SetKBatch(argument.get(), 2);
                return argument;
            },
            [&] { EXPECT_TRUE(e.holds(expected, 0x1p-8F)); });
    }
};

TEST_F(TypedComposed, RowMajorScalesOfBHaveAValueForEachColumn) { expect_scales_in_b<Row>(); }
TEST_F(TypedComposed, ColumnMajorScalesOfBHaveAValueForEachStep) { expect_scales_in_b<Col>(); }

TEST_F(TypedComposed, ASingleBMayHaveItsScalesInADOfAnyStride) {
    using Op = DeviceGemmMultipleABD<Row_Tuple, Tuple<Col>, Row_Tuple, Row, BF16_Tuple, I8_Tuple, BF16_Tuple, BF16, P,
                                     P, MultiplyFastGelu>;
    const Mirrored<BF16> a(m * lda, 1), d(m * lde, 3), e(m * lde, 0);
    const Mirrored<I8> b(n * k, 2);
    Floats expected = product_of(a.values, b.values);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const float x = expected[i] * d[i];
        expected[i] = x / 2 * (1 + std::tanh(0.797885F * x + 0.035677F * x * x * x));
    }
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            e.spoil();
            return op.MakeArgumentPointer({a.data()}, {b.data()}, {d.data()}, e.data(), m, n, k, {lda}, {k}, {lde}, lde,
                                          {}, {}, {});
        },
        [&] { EXPECT_TRUE(e.holds(expected, 0x1p-8F)); });
}

TEST_F(TypedComposed, ABlockOfAHasOneRowOr128) {
    expect_block_scales<1, f8_ocp_t>();
    expect_block_scales<128>();
    if (CK_BACKEND_CPU) expect_block_scales<128, f8_fnuz_t>();
}

TEST_F(TypedComposed, Int4WeightsComeWithTheirEvenStepsFirst) {
    using Op = DeviceGemmV2BScale<Row, Col, Row, F16, I4, F16, F16, 1, 128, P, P, P>;
    std::mt19937 random(1);
    Floats weights(n * k);
    std::vector<std::uint32_t> words(n * k / 8);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        constexpr int step_of_nibble[] = {0, 2, 4, 6, 1, 3, 5, 7};
        const std::uint32_t nibble = random() % 16;
        words[i / 8] |= nibble << (i % 8 * 4);
        weights[i / 8 * 8 + step_of_nibble[i % 8]] = static_cast<float>(nibble) - 8;
    }
    const DeviceBuffer b = upload(words);
    const Mirrored<F16> a(m * lda, 1), scales(n * 2, 2), c(m * lde, 0);
    const Floats expected = product_of(
        a.values, weights, [&](index_t, index_t column, index_t step) { return scales[column * 2 + step / 128]; });
    const auto make = [&](Op& op, index_t ldb = k) {
        EXPECT_FALSE(op.GetPermuteB());
        c.spoil();
        return op.MakeArgumentPointer(a.data(), b.data(), c.data(), m, n, k, lda, ldb, lde, 2, scales.data(), 1, {}, {},
                                      {});
    };
    const auto entries = entries_of<Op>();
    run_each(entries, make, [&] { EXPECT_TRUE(c.holds(expected, 0x1p-11F)); });
    EXPECT_TRUE(refuses(*entries.at(0), make(*entries.at(0), k + 8), "no gaps"));
}

TEST_F(TypedComposed, ALayerNormMayOverwriteItsResidual) {
    using Op = DeviceGemmMultipleDLayernorm<Row, Col, Row_Row_Tuple, Row, F16, F16, F16_F16_Tuple, F16, F16, F16, P, P,
                                            AddReluAdd, P>;
    const Mirrored<F16> a(m * lda, 1), b(n * k, 2), bias(n, 3), residual(m * lde, 4), gamma(n, 5), beta(n, 6),
        h(m * lde, 0);
    Floats e = product_of(a.values, b.values);
    for (std::size_t i = 0; i < e.size(); ++i) e[i] = std::max(e[i] + bias[i % lde % n], 0.0F) + residual[i];
    const Floats expected = layer_norm_of(e, gamma.values, beta.values, 50);
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            throw_on_failure(hipMemcpy(h.data(), residual.data(), h.buffer.size(), hipMemcpyDeviceToDevice), "copying");
            return op.MakeArgumentPointer(a.data(), b.data(), {bias.data(), h.data()}, gamma.data(), beta.data(),
                                          h.data(), m, n, k, lda, k, {0, lde}, lde, 50, {}, {}, {}, {});
        },
        [&] { EXPECT_TRUE(h.holds(expected, 1e-3F)); });
}

TEST_F(TypedComposed, TheMeansOfAProductNormaliseIt) {
    const Mirrored<F16> a(m * lda, 1), b(n * k, 2), bias(n, 3), d(m * lde, 4), gamma(n, 5), beta(n, 6), c(m * lde, 0),
        y(m * lde, 0);
    const Mirrored<F32> mean(m, 0), mean_square(m, 0);
    Floats sums = product_of(a.values, b.values), means(m), mean_squares(m);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += bias[i % lde % n] + d[i];
    for (index_t row = 0; row < m; ++row) {
        means[row] = mean_of(sums, row, 1);
        mean_squares[row] = mean_of(sums, row, 2);
    }
    const auto make = [&](auto& op, index_t batch = 1) {
        // The functors are gone before Run.
        P same;
        UnarySquare square;
        UnaryDivide divide{n};
        c.spoil();
        mean.spoil();
        mean_square.spoil();
        return op.MakeArgumentPointer(a.data(), b.data(), bias.data(), {d.data()}, c.data(),
                                      {mean.data(), mean_square.data()}, m, n, k, lda, k, lde, {lde},
                                      {&same, &same, &same}, {&same}, {&same, &square}, {&divide, &divide}, batch);
    };
    const auto products = get_device_gemm_add_add_mean_squaremean_instances<F16, F16, F16, Row, Col, Row>();
    EXPECT_TRUE(refuses(*products.at(0), make(*products.at(0), 2), "BatchCount is 2"));
    run_each(products, make, [&] {
        EXPECT_TRUE(c.holds(sums));
        EXPECT_TRUE(mean.holds(means, 1e-6F));
        EXPECT_TRUE(mean_square.holds(mean_squares, 1e-6F));
    });

    const Mirrored<F16> x(sums);
    const Mirrored<F32> first(means), second(mean_squares);
    const Floats expected = layer_norm_of(sums, gamma.values, beta.values, 50);
    run_each(
        get_device_normalize_from_mean_meansquare_instances<F16, F32, F32, F16, F16, F16>(),
        [&](auto& op) {
            const std::array<index_t, 2> strides{lde, 1};
            y.spoil();
            return op.MakeArgumentPointer({m, n}, {strides, {1, 0}, {1, 0}, {0, 1}, {0, 1}}, {strides},
                                          {x.data(), first.data(), second.data(), gamma.data(), beta.data()},
                                          {y.data()}, Normalize{50});
        },
        [&] { EXPECT_TRUE(y.holds(expected, 1e-3F)); });
}

}  // namespace
}  // namespace ck::test
