// The functors that have no name of their own in the library, and so go by that of a fusion.
#pragma once

#include "ck/epilogue/functors.hpp"

namespace ck::tensor_operation::element_wise {

// clang-format off
struct MultiplyFastGelu : ck::detail::Formula<MultiplyFastGelu> {
    static constexpr const char* name = "column_scale+fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return epilogue::activation::FastGelu::of(c * d); }
};

struct MultiplyAddFastGelu : ck::detail::Formula<MultiplyAddFastGelu> {
    static constexpr const char* name = "column_scale+bias+fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return epilogue::activation::FastGelu::of(c * d0 + d1); }
};
// clang-format on

}  // namespace ck::tensor_operation::element_wise
