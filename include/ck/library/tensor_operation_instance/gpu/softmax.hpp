// DeviceSoftmax and DeviceReduce as views of the library's problems.
#pragma once

#include "ck/instances/detail/typed_norm.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_reduce.hpp"

namespace ck::detail {

namespace typed = tensor_operation::device;

inline Arguments blending(const void* in, void* out, void* indices, double alpha, double beta) {
    Arguments arguments = pointers_of(in, out, indices);
    arguments.epilogue = Constants{alpha, beta};
    return arguments;
}

template <class In, class Acc, class Out, class InOp, class AccOp, index_t Rank, index_t Reduced>
class Adapter<typed::DeviceSoftmax<In, Acc, Out, InOp, AccOp, Rank, Reduced>> final
    : public TypedOperator<typed::DeviceSoftmax<In, Acc, Out, InOp, AccOp, Rank, Reduced>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (!std::is_same_v<InOp, epilogue::PassThrough> || !std::is_same_v<AccOp, epilogue::PassThrough>)
            return std::nullopt;
        return signature_between<In, Out>([](DataType type) { return softmax_signature(SoftmaxKind::plain, type); });
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(std::vector<index_t> lengths, std::vector<index_t> strides,
                                                      std::vector<int> reduced, double alpha, double beta,
                                                      const void* in, void* out, InOp, AccOp) override {
        return make_softmax_argument(signature().value(), Rank, Reduced,
                                     {sizes_of(lengths), sizes_of(reduced), {sizes_of(strides)}},
                                     blending(in, out, nullptr, alpha, beta));
    }
};

template <class In, class Acc, class Out, index_t Rank, index_t Reduced, class Fold, class InOp, class AccOp,
          bool PropagatesNan, bool HasIndices>
class Adapter<typed::DeviceReduce<In, Acc, Out, Rank, Reduced, Fold, InOp, AccOp, PropagatesNan, HasIndices>> final
    : public TypedOperator<
          typed::DeviceReduce<In, Acc, Out, Rank, Reduced, Fold, InOp, AccOp, PropagatesNan, HasIndices>> {
    using Large = std::array<index_t, Rank>;
    using Small = std::array<index_t, (Rank > Reduced ? Rank - Reduced : 1)>;

    template <class OwnFold, class OwnIn = epilogue::PassThrough, class OwnAcc = epilogue::PassThrough>
    static constexpr bool is = std::is_same_v<Tuple<Fold, InOp, AccOp>, Tuple<OwnFold, OwnIn, OwnAcc>>;

    static const char* name() {
        using namespace tensor_operation::element_wise;
        if (is<reduce::Add>) return "sum";
        if (is<reduce::Add, PassThrough, UnaryDivide>) return "mean";
        if (is<reduce::Add, UnaryAbs>) return "norm1";
        if (is<reduce::Add, UnarySquare, UnarySqrt>) return "norm2";
        if (is<reduce::Min>) return "min";
        if (is<reduce::Max>) return "max";
        // Without UnaryAbs, it is the second pass over magnitudes.
        return is<reduce::AMax, UnaryAbs> || is<reduce::AMax> ? "amax" : "unknown";
    }

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (HasIndices && std::is_same_v<Fold, reduce::Add>) return std::nullopt;
        return signature_between<In, Out>([](DataType type) {
            Signature own = reduce_signature(name(), type, type);
            if (std::is_same_v<Acc, double> && std::is_same_v<Fold, reduce::Add>) own.a_compute = DataType::f64;
            return own;
        });
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(Large lengths, Large strides, Small, Small out_strides,
                                                      std::array<int, Reduced> reduced, double alpha, double beta,
                                                      const void* in, const void*, void* out, void* indices, InOp,
                                                      [[maybe_unused]] AccOp last) override {
        ReduceShape shape{sizes_of(lengths), sizes_of(reduced), {sizes_of(strides)}, {sizes_of(out_strides)}};
        shape.propagate_nan = PropagatesNan;
        if (HasIndices) shape.indices = DataType::i32;
        if constexpr (std::is_same_v<AccOp, tensor_operation::element_wise::UnaryDivide>) {
            double length = 1;
            for (const int axis : reduced) length *= axis >= 0 && axis < Rank ? lengths[axis] : 1;
            alpha *= length / last.divider_;
        }
        return make_reduce_argument(signature().value(), shape, blending(in, out, indices, alpha, beta));
    }
};

}  // namespace ck::detail
