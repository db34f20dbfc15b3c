// From the call parameters of the typed pooling, permute and im2col operators to a Problem.
#pragma once

#include "ck/instances/detail/typed_operator.hpp"
#include "ck/instances/permute.hpp"
#include "ck/instances/pool.hpp"
#include "ck/instances/unfold.hpp"

namespace ck::detail {

template <class List>
Sizes sizes_of(const List& list) {
    return {list.begin(), list.end()};
}

template <class List>
Window window_of(const List& lengths, const List& strides, const List& dilations, const List& left, const List& right) {
    return {sizes_of(lengths), sizes_of(strides), sizes_of(dilations), sizes_of(left), sizes_of(right)};
}

/// Programs run 2-D problems on 3-D operators, and pass 0 for what the unused axis never steps by.
void allow_unused_zeros(Window& window, const Sizes& output);

/// The lengths and the strides of a tensor, in the order N, C, spatial.
struct TypedTensor {
    std::vector<index_t> lengths, strides;
};

/// These take alignments from the pointers. A list of the wrong size throws only where Composable Kernel's does.
CK_API std::unique_ptr<BaseArgument> make_pool_argument(const Signature& signature, std::size_t rank,
                                                        const TypedTensor& x, const TypedTensor& y, Window window,
                                                        const Arguments& arguments);
CK_API std::unique_ptr<BaseArgument> make_scatter_argument(const Signature& signature, ScatterShape shape,
                                                           const Window& window, const Arguments& arguments);
CK_API std::unique_ptr<BaseArgument> make_permute_argument(const Signature& signature, PermuteShape shape,
                                                           const Arguments& arguments);
CK_API std::unique_ptr<BaseArgument> make_unfold_argument(const Signature& signature, UnfoldShape shape,
                                                          const Arguments& arguments);

inline Arguments pointers_of(const void* from, void* to, const void* indices = nullptr) {
    Arguments arguments;
    arguments.a = from;
    arguments.out = to;
    arguments.indices = const_cast<void*>(indices);
    return arguments;
}

/// The signature of an operator from `In` to `Out`. Nothing if no instance can have one of them.
template <class In, class Out, class Make>
std::optional<Signature> signature_between([[maybe_unused]] Make make) {
    if constexpr (has_data_type<In> && has_data_type<Out>) {
        Signature signature = make(data_type_of_v<In>);
        signature.out.type = data_type_of_v<Out>;
        return signature;
    } else {
        return std::nullopt;
    }
}

}  // namespace ck::detail
