// The typed norms, softmax and reductions, used as Composable Kernel's clients use them. It is C++17.
#include <gtest/gtest.h>

#include "../../examples/device_vector.hpp"
#include "ck/library/tensor_operation_instance/gpu/batchnorm_backward.hpp"
#include "ck/library/tensor_operation_instance/gpu/batchnorm_forward.hpp"
#include "ck/library/tensor_operation_instance/gpu/batchnorm_infer.hpp"
#include "ck/library/tensor_operation_instance/gpu/elementwise_normalization.hpp"
#include "ck/library/tensor_operation_instance/gpu/layernorm_bwd_data.hpp"
#include "ck/library/tensor_operation_instance/gpu/layernorm_bwd_gamma_beta.hpp"
#include "ck/library/tensor_operation_instance/gpu/normalization_fwd_swish.hpp"
#include "ck/library/tensor_operation_instance/gpu/reduce/reduce.hpp"
#include "ck/library/tensor_operation_instance/gpu/softmax.hpp"
#include "ck/tensor_operation/gpu/device/reduction_operator_mapping.hpp"
#include "support/device_test.hpp"

namespace ck::test {
namespace {

using namespace tensor_operation::device;
namespace functors = tensor_operation::element_wise;

class TypedNorm : public DeviceTest {
protected:
    using Same = functors::PassThrough;
    struct Output {
        std::vector<float> before, after;
    };

    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    const void* in(const std::vector<float>& values) { return inputs_.emplace_back(upload(values)).data(); }

    /// make(op, the outputs' pointers) gives the argument. No workspace is given.
    template <class Op, class Make>
    static void expect_all(const std::vector<Output>& outputs, Make make) {
        int ran = 0;
        for (const auto& op : instance::DeviceOperationInstanceFactory<Op>::GetInstances()) {
            std::vector<DeviceBuffer> buffers;
            std::vector<void*> pointers(outputs.size());
            for (std::size_t i = 0; i < outputs.size(); ++i)
                pointers[i] = buffers.emplace_back(upload(outputs[i].before)).data();
            const auto argument = make(*op, pointers);
            if (!op->IsSupportedArgument(argument.get())) continue;
            op->MakeInvokerPointer()->Run(argument.get());
            for (std::size_t i = 0; i < outputs.size(); ++i) {
                const std::vector<float> got = download<float>(buffers[i]);
                for (std::size_t j = 0; j < got.size(); ++j)
                    EXPECT_NEAR(got[j], outputs[i].after[j], 1e-4) << op->GetTypeIdName() << ", output " << i;
            }
            ++ran;
        }
        EXPECT_GT(ran, 0);
    }

    static Output written(const std::vector<float>& values) { return {std::vector<float>(values.size(), -77), values}; }

private:
    std::vector<DeviceBuffer> inputs_;
};

TEST_F(TypedNorm, ALayerNormSavesTheInverseDeviationWithoutTheMean) {
    using Op = DeviceNormalizationFwd<float, float, float, float, float, Same, 2, 1>;
    const auto make = [&](Op& op, const auto& out, std::vector<index_t> x_strides = {2, 1}) {
        return op.MakeArgumentPointer({2, 2}, std::move(x_strides), {0, 1}, {0, 1}, {2, 1}, {1}, {1}, {1}, 0,
                                      in({1, 5, -3, -4}), in({2, 3}), in({10, 20}), out[0], nullptr, out[1], {});
    };
    expect_all<Op>({written({8, 23, 12, 17}), written({0.5, 2})}, make);
    EXPECT_THROW(
        make(*instance::DeviceOperationInstanceFactory<Op>::GetInstances()[0], std::vector<void*>(2), {1, 1, 1}),
        std::runtime_error);
}

TEST_F(TypedNorm, AGroupNormEndsInSwish) {
    using Op = DeviceNormalizationFwd<float, float, float, float, float, functors::Swish, 5, 3>;
    const auto swish = [](float x) { return x / (1 + std::exp(-2 * x)); };
    expect_all<Op>({written({swish(-1), swish(2), swish(1), swish(-2)})}, [&](Op& op, const auto& out) {
        return op.MakeArgumentPointer({1, 2, 1, 2, 1}, {4, 2, 2, 1, 1}, {0, 0, 0, 1, 1}, {0, 0, 0, 1, 1},
                                      {4, 2, 2, 1, 1}, {2, 1}, {2, 1}, {1, 2, 4}, 0, in({1, 9, 3, 5}), in({1, 2}),
                                      in({0, 0}), out[0], nullptr, nullptr, functors::Swish(2));
    });
}

TEST_F(TypedNorm, TwoInputsAreAddedFirst) {
    using Op =
        DeviceElementwiseNormalization<Tuple<float, float>, float, float, float, float, functors::Add, Same, 2, 1>;
    expect_all<Op>({written({12, 17})}, [&](Op& op, const auto& out) {
        return op.MakeArgumentPointer({1, 2}, {std::vector<index_t>{2, 1}, {2, 1}}, {0, 1}, {0, 1}, {2, 1}, {1}, 0,
                                      {in({1, 5}), in({8, 0})}, in({2, 3}), in({10, 20}), out[0], {}, {});
    });
}

TEST_F(TypedNorm, TheGradientsOfALayerNorm) {
    const void *x = in({0, 0, 4, 4}), *dy = in({1, 0, 0, 2}), *mean = in({2}), *inverse = in({0.5});
    using Data = DeviceNormalizationBwdData<float, float, float, float, float, 2, 1>;
    expect_all<Data>({written({1, -1, -0.5, 0.5})}, [&](Data& op, const auto& out) {
        return op.MakeArgumentPointer({1, 4}, {4, 1}, {4, 1}, {0, 1}, {1, 0}, {1, 0}, {4, 1}, {1}, dy, x,
                                      in({4, 1, 1, 1}), mean, inverse, out[0]);
    });
    using Parameters = DeviceNormalizationBwdGammaBeta<float, float, float, float, float, 2, 1>;
    expect_all<Parameters>({written({-1, 0, 0, 2}), written({1, 0, 0, 2})}, [&](Parameters& op, const auto& out) {
        return op.MakeArgumentPointer({1, 4}, {4, 1}, {4, 1}, {1, 0}, {1, 0}, {4}, {1}, {1}, {0}, dy, x, mean, inverse,
                                      out[0], out[1]);
    });
}

TEST_F(TypedNorm, ABatchNormKeepsTheBiasedVariance) {
    constexpr std::array<index_t, 4> lengths{4, 1, 1, 1}, strides{1, 1, 1, 1}, repeated{0, 0, 0, 1};
    const void *x = in({0, 0, 4, 4}), *scale = in({3}), *bias = in({10});
    using Forward = DeviceBatchNormFwd<float, float, float, float, float, float, Same, 4, 3>;
    expect_all<Forward>(
        {written({7, 7, 13, 13}), {{6}, {5}}, {{8}, {7}}, {{-77}, {-77}}}, [&](Forward& op, const auto& out) {
            return op.MakeArgumentPointer(lengths, strides, strides, {0, 1, 2}, {1}, {1}, {1}, {1}, x, scale, bias, 0,
                                          {}, out[0], out[3], nullptr, 0.25, out[1], out[2]);
        });
    // Without saved statistics.
    using Backward = DeviceBatchNormBwd<float, float, float, float, float, float, float, Same, 4, 3>;
    expect_all<Backward>(
        {written({3, -3, -1.5, 1.5}), written({-2}), written({6})}, [&](Backward& op, const auto& out) {
            return op.MakeArgumentPointer(lengths, strides, strides, strides, {0, 1, 2}, {1}, {1}, {1}, {1}, x,
                                          in({4, 0, 0, 2}), scale, nullptr, nullptr, 0, {}, out[0], out[1], out[2]);
        });
    using Infer =
        DeviceElementwise<Tuple<float, float, float, float, float>, Tuple<float>, functors::NormalizeInInfer, 4>;
    expect_all<Infer>({written({9, 9, 13, 13})}, [&](Infer& op, const auto& out) {
        return op.MakeArgumentPointer(lengths, {strides, repeated, repeated, repeated, repeated}, {strides},
                                      {x, in({1}), in({8}), scale, bias}, {out[0]}, functors::NormalizeInInfer(1));
    });
}

TEST_F(TypedNorm, ASoftmaxBlendsWithItsOutput) {
    using Op = DeviceSoftmax<float, float, float, Same, Same, 3, 1>;
    expect_all<Op>({{{1, 2}, {4, 7}}}, [&](Op& op, const auto& out) {
        return op.MakeArgumentPointer({1, 1, 2}, {2, 2, 1}, {2}, 2, 3, in({5, 5}), out[0], {}, {});
    });
}

template <ReduceTensorOp Name, index_t Reduced, bool HasIndices>
using ReductionOf =
    DeviceReduce<float, float, float, 2, Reduced, typename reduce_binary_operator<Name>::opType,
                 typename reduce_unary_operator<Name, true, true>::InElementwiseOperation,
                 typename reduce_unary_operator<Name, true, true>::AccElementwiseOperation, false, HasIndices>;

TEST_F(TypedNorm, ReductionsComeFromTheirFunctors) {
    const void* x = in({1, -8, 7, 4});
    using Average = ReductionOf<ReduceTensorOp::AVG, 2, false>;
    expect_all<Average>({written({1})}, [&](Average& op, const auto& out) {
        const auto [first, last] = reduce_unary_operator<ReduceTensorOp::AVG, true, true>::GetElementwiseOperator(4);
        return op.MakeArgumentPointer({2, 2}, {2, 1}, {1}, {1}, {0, 1}, 1, 0, x, nullptr, out[0], nullptr, first, last);
    });
    using Largest = ReductionOf<ReduceTensorOp::AMAX, 1, true>;
    const DeviceBuffer indices(2 * sizeof(int));
    expect_all<Largest>({written({8, 7})}, [&](Largest& op, const auto& out) {
        return op.MakeArgumentPointer({2, 2}, {2, 1}, {2}, {1}, {1}, 1, 0, x, nullptr, out[0], indices.data(), {}, {});
    });
    EXPECT_EQ(download<int>(indices), (std::vector<int>{1, 0}));
}

}  // namespace
}  // namespace ck::test
