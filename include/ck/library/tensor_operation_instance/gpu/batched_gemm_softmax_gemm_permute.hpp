// DeviceBatchedGemmSoftmaxGemmPermute as a view of attention.
#pragma once

#include "ck/instances/detail/typed_attention.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_batched_gemm_softmax_gemm_permute.hpp"

namespace ck::detail {

namespace typed = tensor_operation::device;

template <index_t G, index_t M, index_t N, index_t K, index_t O, class A, class B0, class B1, class C, class Biases,
          class LateBiases, class AOp, class B0Op, class ScoreOp, class B1Op, class COp,
          typed::MaskingSpecialization Mask>
class Adapter<typed::DeviceBatchedGemmSoftmaxGemmPermute<G, M, N, K, O, A, B0, B1, C, Biases, LateBiases, AOp, B0Op,
                                                         ScoreOp, B1Op, COp, Mask>>
    final
    : public TypedOperator<typed::DeviceBatchedGemmSoftmaxGemmPermute<G, M, N, K, O, A, B0, B1, C, Biases, LateBiases,
                                                                      AOp, B0Op, ScoreOp, B1Op, COp, Mask>> {
    using List = std::vector<index_t>;
    using Plain = epilogue::PassThrough;

    static constexpr bool is_scaled = std::is_same_v<Tuple<ScoreOp, Biases>, Tuple<epilogue::Scale, Tuple<>>>;
    static constexpr bool is_biased = std::is_same_v<Tuple<ScoreOp, Biases>, Tuple<epilogue::ScaleAdd, Tuple<A>>>;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (G != 2 || M != 1 || N != 1 || K != 1 || O != 1 || !(is_scaled || is_biased) ||
            !std::is_same_v<Tuple<B0, B1, LateBiases, AOp, B0Op, B1Op, COp>,
                            Tuple<A, A, Tuple<>, Plain, Plain, Plain, Plain>>)
            return std::nullopt;
        return signature_between<A, C>(attention_signature);
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* a, const void* b0, const void* b1, void* c,
        [[maybe_unused]] std::array<void*, Biases::Size()> biases, std::array<void*, LateBiases::Size()>,
        const List& a_lengths, const List& a_strides, const List& b0_lengths, const List& b0_strides,
        const List& b1_lengths, const List& b1_strides, const List& c_lengths, const List& c_strides,
        [[maybe_unused]] std::array<List, Biases::Size()> bias_lengths,
        [[maybe_unused]] std::array<List, Biases::Size()> bias_strides, std::array<List, LateBiases::Size()>,
        std::array<List, LateBiases::Size()>, AOp, B0Op, [[maybe_unused]] ScoreOp score_op, B1Op, COp) override {
        TypedAttention call{{{a_lengths, a_strides}, a},
                            {{b0_lengths, b0_strides}, b0},
                            {{b1_lengths, b1_strides}, b1},
                            {{c_lengths, c_strides}, c},
                            std::nullopt,
                            Mask == typed::MaskingSpecialization::MaskOutUpperTriangle,
                            1};
        if constexpr (is_scaled || is_biased) call.scale = score_op.scale_;
        if constexpr (is_biased) call.bias = TypedAttention::Tensor{{bias_lengths[0], bias_strides[0]}, biases[0]};
        return make_attention_argument(signature().value(), call);
    }
};

}  // namespace ck::detail
