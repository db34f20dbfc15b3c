// The typed attention, used as Composable Kernel's clients use it. It is C++17.
#include <gtest/gtest.h>

#include <cmath>

#include "../../examples/device_vector.hpp"
#include "ck/library/tensor_operation_instance/gpu/batched_gemm_bias_softmax_gemm_permute.hpp"
#include "ck/tensor_operation/gpu/device/masking_specialization.hpp"
#include "support/device_test.hpp"

namespace ck::test {
namespace {

using namespace tensor_operation::device;

class TypedAttention : public DeviceTest {
protected:
    static constexpr index_t g0 = 2, g1 = 3, m = 5, n = 7, k = 16, o = 8;

    template <class Biases, class ScoreOp, MaskingSpecialization Mask, class Plain = instance::PassThrough>
    using Op = DeviceBatchedGemmSoftmaxGemmPermute<2, 1, 1, 1, 1, half_t, half_t, half_t, half_t, Biases, Tuple<>,
                                                   Plain, Plain, ScoreOp, Plain, Plain, Mask>;

    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    /// Every tensor lies as [G0][sequence][G1][last].
    static std::vector<index_t> strides(index_t rows, index_t last) { return {rows * g1 * last, last, g1 * last, 1}; }
    static float at(const std::vector<half_t>& tensor, index_t rows, index_t last, index_t g, index_t row,
                    index_t column) {
        return type_convert<float>(tensor[((g / g1 * rows + row) * g1 + g % g1) * last + column]);
    }

    double exact(index_t g, index_t row, index_t column, bool is_biased, bool is_masked) const {
        double total = 0, sum = 0;
        for (index_t key = 0; key < (is_masked ? row + 1 : n); ++key) {
            double score = is_biased ? at(bias_, m, n, g, row, key) : 0;
            for (index_t i = 0; i < k; ++i) score += 0.125 * at(a_, m, k, g, row, i) * at(b0_, n, k, g, key, i);
            total += std::exp(score);
            sum += std::exp(score) * at(b1_, n, o, g, key, column);
        }
        return sum / total;
    }

    template <class Biases, class ScoreOp, MaskingSpecialization Mask>
    void expect_all() const {
        constexpr std::size_t biases = Op<Biases, ScoreOp, Mask>::NumAcc0Bias;
        const DeviceBuffer a = upload(a_), b0 = upload(b0_), b1 = upload(b1_), bias = upload(bias_);
        std::array<void*, biases> pointers{};
        std::array<std::vector<index_t>, biases> bias_lengths{}, bias_strides{};
        pointers.fill(bias.data());
        bias_lengths.fill({g0, g1, m, n});
        bias_strides.fill(strides(m, n));
        int ran = 0;
        for (const auto& op : instance::DeviceOperationInstanceFactory<Op<Biases, ScoreOp, Mask>>::GetInstances()) {
            const DeviceBuffer c = upload(std::vector(std::size_t{g0} * g1 * m * o, type_convert<half_t>(NAN)));
            const auto make = [&](const std::vector<index_t>& b1_lengths) {
                return op->MakeArgumentPointer(a.data(), b0.data(), b1.data(), c.data(), pointers, {}, {g0, g1, m, k},
                                               strides(m, k), {g0, g1, n, k}, strides(n, k), b1_lengths,
                                               {n * g1 * o, o, 1, g1 * o}, {g0, g1, m, o}, strides(m, o), bias_lengths,
                                               bias_strides, {}, {}, {}, {}, ScoreOp{0.125F}, {}, {});
            };
            EXPECT_NE(op->GetRefusalReason(make({g0, g1, n, o}).get()).find("lengths of B1"), std::string::npos);
            const auto argument = make({g0, g1, o, n});
            if (!op->IsSupportedArgument(argument.get())) continue;
            op->MakeInvokerPointer()->Run(argument.get());
            const auto got = download<half_t>(c);
            for (index_t i = 0; i < g0 * g1 * m * o; ++i) {
                ASSERT_NEAR(at(got, m, o, i / o / m, i / o % m, i % o),
                            exact(i / o / m, i / o % m, i % o, biases > 0, Mask != MaskingSpecialization::MaskDisabled),
                            3e-3)
                    << op->GetTypeIdName();
            }
            ++ran;
        }
        EXPECT_GT(ran, 0);
    }

private:
    static std::vector<half_t> seeded(std::size_t rows, std::size_t last, unsigned seed) {
        return small_integers<half_t>(rows * last * g0 * g1, seed);
    }

    std::vector<half_t> a_ = seeded(m, k, 1), b0_ = seeded(n, k, 2), b1_ = seeded(n, o, 3), bias_ = seeded(m, n, 4);
};

TEST_F(TypedAttention, MasksFromTheTopLeft) {
    expect_all<Tuple<>, instance::Scale, MaskingSpecialization::MaskOutUpperTriangle>();
}

TEST_F(TypedAttention, AddsItsBiasAfterTheScale) {
    expect_all<Tuple<half_t>, instance::ScaleAdd, MaskingSpecialization::MaskDisabled>();
}

TEST_F(TypedAttention, HasNoInstancesForABiasThatItsFunctorWouldDrop) {
    using Dropping = Op<Tuple<half_t>, instance::Scale, MaskingSpecialization::MaskDisabled>;
    EXPECT_TRUE(instance::DeviceOperationInstanceFactory<Dropping>::GetInstances().empty());
}

}  // namespace
}  // namespace ck::test
