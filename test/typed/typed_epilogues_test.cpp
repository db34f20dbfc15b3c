// The clients that differ from another only in their functor or rank, and the one that stores a winner. It is C++17.
#include <gtest/gtest.h>

#include "ck/library/tensor_operation_instance/gpu/gemm_add_add_fastgelu.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_gemm_fastgelu.hpp"
#include "ck/library/tensor_operation_instance/gpu/groupnorm_bwd_gamma_beta.hpp"
#include "support/typed_client.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

class TypedEpilogues : public TypedClient {
protected:
    static constexpr index_t m = 8, n = 16, k = 32;

    static float fast_gelu(float x) { return x / 2 * (1 + std::tanh(0.7978846F * (x + 0.044715F * x * x * x))); }

    /// formula(the sum, its place) for a row-major A and a column-major B.
    template <class Formula>
    static Floats results(const Floats& a, const Floats& b, Formula formula) {
        Floats values(std::size_t{m} * n);
        for (index_t i = 0; i < m * n; ++i) values[i] = formula(dot(a, i / n, b, i % n, k), i);
        return values;
    }

    /// The first D is a bias.
    template <class Functor, class Formula>
    static void expect_gemm(Formula formula) {
        const Mirrored<F16> a(m * k, 1), b(n * k, 2), bias(n, 3), d(m * n, 4), e(m * n, 5);
        using Op = DeviceGemmMultipleD<Row, Col, Row_Row_Tuple, Row, F16, F16, F16_F16_Tuple, F16, P, P, Functor>;
        const Floats expected =
            results(a.values, b.values, [&](float c, index_t i) { return formula(c, bias[i % n], d[i]); });
        const auto make = [&](Op& op) {
            e.spoil();
            return op.MakeArgumentPointer(a.data(), b.data(), {bias.data(), d.data()}, e.data(), m, n, k, k, k, {0, n},
                                          n, {}, {}, {});
        };
        run_each(entries_of<Op>(), make, [&] { EXPECT_TRUE(e.holds(expected, 1e-3F)); });
    }

    /// A 1 x 1 x 1 filter over a line of pixels, into fp8.
    template <class A, class B, class Ds, class DsLayout, class Functor, class Formula>
    static void expect_conv(Functor functor, Formula formula) {
        using Axes = std::array<index_t, 6>;
        const Mirrored<A> x(m * k, 1);
        const Mirrored<B> w(n * k, 2);
        const Mirrored<F32> d(m * n, 3);
        const Mirrored<F8> y(m * n, 4),
            expected(results(x.values, w.values, [&](float c, index_t i) { return formula(c, d[i]); }));
        const Axes lengths{1, 1, n, 1, 1, m}, strides{n, m * n, 1, m * n, m * n, n};
        std::array<const void*, Ds::Size()> ds{};
        std::array<Axes, Ds::Size()> ds_lengths{}, ds_strides{};
        ds.fill(d.data());
        ds_lengths.fill(lengths);
        ds_strides.fill(strides);
        const auto make = [&](auto& op) {
            y.spoil();
            return op.MakeArgumentPointer(x.data(), w.data(), ds, y.data(), Axes{1, 1, k, 1, 1, m},
                                          {k, m * k, 1, m * k, m * k, k}, {1, n, k, 1, 1, 1}, {n * k, k, 1, k, k, k},
                                          ds_lengths, ds_strides, lengths, strides, {1, 1, 1}, {1, 1, 1}, {0, 0, 0},
                                          {0, 0, 0}, {}, {}, functor);
        };
        run_each(entries_of<Forward<A, B, F8, Functor, Ds, DsLayout, A, B>>(), make,
                 [&] { EXPECT_TRUE(y.holds(expected.values)); });
    }
};

TEST_F(TypedEpilogues, AGemmTakesABiasAndAMatrix) {
    expect_gemm<AddAddFastGelu>([](float c, float bias, float d) { return fast_gelu(c + bias + d); });
    expect_gemm<AddMultiply>([](float c, float bias, float d) { return (c + bias) * d; });
}

TEST_F(TypedEpilogues, EachGroupEndsInGelu) {
    using Op = DeviceGroupedGemm<Row, Col, Empty_Tuple, Row, F16, F16, Empty_Tuple, F16, P, P, FastGelu>;
    const Mirrored<F16> a(m * k, 1), b(n * k, 2), e(m * n, 3);
    std::vector<const void*> as{a.data(), a.data() + 3 * k}, bs(2, b.data());
    std::vector<void*> es{e.data(), e.data() + 3 * n};
    std::vector<std::array<const void*, 0>> no_ds;
    std::vector<GemmDesc> groups{{3, n, k, k, k, n, {}}, {m - 3, n, k, k, k, n, {}}};
    const auto make = [&](Op& op) {
        e.spoil();
        return op.MakeArgumentPointer(as, bs, no_ds, es, groups, {}, {}, {});
    };
    const Floats expected = results(a.values, b.values, [](float c, index_t) { return fast_gelu(c); });
    run_each(entries_of<Op>(), make, [&] { EXPECT_TRUE(e.holds(expected, 1e-3F)); });
}

TEST_F(TypedEpilogues, AnFp8ConvolutionTakesItsThreeScales) {
    using None = Tuple<>;
    expect_conv<F8, F8, None, None>(P{}, [](float c, float) { return c; });
    expect_conv<BF8, F8, None, None>(ConvScale(2, -4, 0.25F), [](float c, float) { return -2 * c; });
    expect_conv<F8, F8, None, None>(ConvInvscale(2, -4, 0.25F), [](float c, float) { return c / -2; });
    expect_conv<F8, F8, None, None>(ConvScaleRelu(2, -4, -0.25F),
                                    [](float c, float) { return std::max(-8 * c, 0.F) / -4; });
    expect_conv<F8, F8, F32_Tuple, Tuple<NDHWGK>>(ConvScaleAdd(2, -4, 0.25F),
                                                  [](float c, float d) { return (d - 8 * c) / 4; });
}

// Two pixels of two groups of two channels. In each group, x lies one deviation below the mean and then one above.
TEST_F(TypedEpilogues, TheGradientsOfAGroupNorm) {
    const Mirrored<F32> x({0, 0, 9, 9, 4, 4, 11, 11}), dy({1, 0, 4, 0, 0, 2, 0, 0}), gamma({4, 1, 1, 1}),
        mean(Floats{2, 10}), inverse(Floats{0.5, 1});
    const Mirrored<F32> dx(8, 1), dgamma(4, 2), dbeta(4, 3);
    const std::vector<index_t> lengths{1, 1, 2, 2, 2}, large{8, 8, 4, 2, 1}, statistics{2, 0, 0, 1, 0};
    const auto for_data = [&](auto& op) {
        dx.spoil();
        return op.MakeArgumentPointer(lengths, large, large, {0, 0, 0, 2, 1}, statistics, statistics, large, {1, 2, 4},
                                      dy.data(), x.data(), gamma.data(), mean.data(), inverse.data(), dx.data());
    };
    run_each(entries_of<DeviceNormalizationBwdData<F32, F32, F32, F32, F32, 5, 3>>(), for_data,
             [&] { EXPECT_TRUE(dx.holds({1, -1, 2, -2, -0.5, 0.5, 0, 0}, 1e-5F)); });
    const auto for_parameters = [&](auto& op) {
        dgamma.spoil();
        dbeta.spoil();
        return op.MakeArgumentPointer(lengths, large, large, statistics, statistics, {2, 2}, {2, 1}, {2, 1}, {0, 1, 2},
                                      dy.data(), x.data(), mean.data(), inverse.data(), dgamma.data(), dbeta.data());
    };
    run_each(entries_of<DeviceNormalizationBwdGammaBeta<F32, F32, F32, F32, F32, 5, 3>>(), for_parameters, [&] {
        EXPECT_TRUE(dgamma.holds({-1, 2, -4, 0}, 1e-5F));
        EXPECT_TRUE(dbeta.holds({1, 2, 4, 0}, 1e-5F));
    });
}

TEST_F(TypedEpilogues, AStoredHashNamesTheSameEntryInANewList) {
    using Op = DeviceNormalizationBwdData<F32, F32, F32, F32, F32, 2, 1>;
    const auto first = entries_of<Op>(), second = entries_of<Op>();
    ASSERT_GT(first.size(), 1);
    for (std::size_t i = 0; i < first.size(); ++i) {
        for (std::size_t j = 0; j < first.size(); ++j)
            EXPECT_EQ(first[i]->GetTypeIdHashCode() == second.at(j)->GetTypeIdHashCode(), i == j);
    }
}

}  // namespace
}  // namespace ck::test
