// From the call parameters of the typed norms, softmax and reductions to a Problem.
#pragma once

#include "ck/instances/detail/typed_strided.hpp"
#include "ck/instances/norm.hpp"
#include "ck/instances/reduce.hpp"
#include "ck/instances/softmax.hpp"

namespace ck::detail {

/// It does not exist if its pointer is null. Its strides are for all axes, or for as many as a small tensor has.
struct TypedNormTensor {
    const char* role;
    const void* data;
    DataType type;
    Sizes strides;
};

template <class Scalar, class List>
TypedNormTensor norm_tensor(const char* role, const void* data, const List& strides) {
    if constexpr (has_data_type<Scalar>) {
        return {role, data, data_type_of_v<Scalar>, sizes_of(strides)};
    } else {
        return {};
    }
}

struct TypedNorm {
    Sizes lengths, reduced;
    std::vector<TypedNormTensor> tensors;
    Constants constants{};
    /// The parameters vary along the axes that are not `reduced`.
    bool sums_parameters = false;
    bool uses_running = false;
};

/// Alignments come from the pointers. A list of the wrong size throws.
CK_API std::unique_ptr<BaseArgument> make_norm_argument(const Signature& signature, std::size_t rank,
                                                        const TypedNorm& norm);
/// For inference, with the mean of squares in the place of `running_variance`.
CK_API std::unique_ptr<BaseArgument> make_mean_square_norm_argument(const Signature& signature, TypedNorm norm);
CK_API std::unique_ptr<BaseArgument> make_softmax_argument(const Signature& signature, std::size_t rank,
                                                           std::size_t reduced, SoftmaxShape shape,
                                                           const Arguments& arguments);
CK_API std::unique_ptr<BaseArgument> make_reduce_argument(const Signature& signature, ReduceShape shape,
                                                          const Arguments& arguments);

/// Nothing if no instance can have one of the types.
template <class X, class Out, class... Small>
std::optional<Signature> typed_norm_signature([[maybe_unused]] Direction direction) {
    if constexpr (has_data_type<X> && has_data_type<Out> && (has_data_type<Small> && ...)) {
        constexpr DataType x = data_type_of_v<X>, out = data_type_of_v<Out>;
        if (((data_type_of_v<Small> != x && (data_type_of_v<Small> != DataType::f32 || size_of(x) != 2)) || ...))
            return std::nullopt;
        return direction == Direction::forward ? norm_signature(NormKind::centred, x, out)
                                               : norm_backward_signature(NormKind::centred, x, out);
    } else {
        return std::nullopt;
    }
}

}  // namespace ck::detail
