// From the template arguments and call parameters of the typed convolution operators to a Problem.
#pragma once

#include "ck/instances/conv.hpp"
#include "ck/instances/detail/typed_gemm.hpp"
#include "ck/instances/detail/typed_strided.hpp"
#include "ck/tensor_operation/gpu/element/element_wise_operation.hpp"

namespace ck::detail {

struct TypedConvTensor {
    Sizes lengths, strides;

    template <class Axes>
    TypedConvTensor(const Axes& own_lengths, const Axes& own_strides)
        : lengths(sizes_of(own_lengths)), strides(sizes_of(own_strides)) {}
};

struct TypedConv {
    TypedConvTensor x, w, y;
    Window filter;  // without its lengths
    std::vector<TypedConvTensor> ds{};
};

template <class Axes>
Window walk_of(const Axes& strides, const Axes& dilations, const Axes& left, const Axes& right) {
    return {{}, sizes_of(strides), sizes_of(dilations), sizes_of(left), sizes_of(right)};
}

template <class Lists>
std::vector<TypedConvTensor> d_tensors(const Lists& lengths, const Lists& strides) {
    std::vector<TypedConvTensor> tensors;
    tensors.reserve(lengths.size());
    for (std::size_t i = 0; i < lengths.size(); ++i) tensors.emplace_back(lengths[i], strides[i]);
    return tensors;
}

/// Takes alignments from the pointers. A `split_k` under 2 leaves the choice to the library.
CK_API std::unique_ptr<BaseArgument> make_conv_argument(const Signature& signature, const TypedConv& conv,
                                                        const Arguments& arguments, int split_k = 0);

/// The same for packed tensors with `rank` spatial axes.
CK_API std::unique_ptr<BaseArgument> make_packed_conv_argument(const Signature& signature, std::size_t rank,
                                                               ConvShape shape, const Arguments& arguments);

/// False if no instance can have one of these types.
template <class List, class... Scalars>
bool add_operands([[maybe_unused]] List& list, std::size_t capacity, Tuple<Scalars...>*) {
    if constexpr ((has_data_type<Scalars> && ...)) {
        if (const std::size_t count = sizeof...(Scalars) + list.size(); count > capacity) return false;
        (list.push_back({data_type_of_v<Scalars>, Layout::strided}), ...);
        return true;
    }
    return false;
}

/// `As`, `Bs` and `Ds` are Tuples. Nothing if a type or functor is one that no instance can have.
template <Operator Op, class As, class Bs, class Ds, class Out, class AOp, class BOp, class Epilogue, class ACompute,
          class BCompute>
std::optional<Signature> typed_conv_signature() {
    if constexpr (has_name<AOp> && has_name<BOp> && has_name<Epilogue> && takes_ds<Epilogue, Ds> &&
                  has_data_type<Out> && has_data_type<ACompute> && has_data_type<BCompute>) {
        Signature signature;
        if (!add_operands(signature.a, max_operand_tensors, static_cast<As*>(nullptr)) ||
            !add_operands(signature.b, max_operand_tensors, static_cast<Bs*>(nullptr)) ||
            !add_operands(signature.ds, max_d_tensors, static_cast<Ds*>(nullptr))) {
            return std::nullopt;
        }
        // A wider compute type changes no value, so it is the same signature.
        const auto narrower = [](DataType compute, Operand stored) {
            return size_of(compute) <= size_of(stored.type) ? compute : stored.type;
        };
        signature.op = Op;
        signature.out = {data_type_of_v<Out>, Layout::strided};
        signature.a_compute = narrower(data_type_of_v<ACompute>, signature.a[0]);
        signature.b_compute = narrower(data_type_of_v<BCompute>, signature.b[0]);
        signature.a_functor = AOp::name;
        signature.b_functor = BOp::name;
        signature.epilogue = Epilogue::name;
        return signature;
    }
    return std::nullopt;
}

/// Returns the first tensor of an operand, and puts a second one into `addend`.
template <class Pointers, class Functor>
const void* first_tensor(const Pointers& pointers, [[maybe_unused]] const Functor& functor,
                         [[maybe_unused]] Addend& addend) {
    if constexpr (std::is_pointer_v<Pointers>) {
        return pointers;
    } else {
        if constexpr (std::is_same_v<Functor, tensor_operation::element_wise::ScaleAdd>)
            addend = {pointers.back(), functor.scale_};
        return pointers.front();
    }
}

}  // namespace ck::detail
