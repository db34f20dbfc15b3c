// The compile-time description of a permute instance.
#pragma once

#include "ck/instances/detail/instance_record.hpp"
#include "ck/instances/detail/permute_geometry.hpp"
#include "ck/kernel/element.hpp"
#include "ck/tensor_operation/gpu/element/element_wise_operation.hpp"

namespace ck::detail {

template <DataType InType, DataType OutType = InType, class Functor = tensor_operation::element_wise::PassThrough>
struct PermuteSpec {
    static constexpr DataType out_type = OutType;
    using In = element_t<InType>;
    using Out = element_t<OutType>;
    using Epilogue = Functor;
    static constexpr bool copies =
        InType == OutType && std::is_same_v<Functor, tensor_operation::element_wise::PassThrough>;
    static constexpr Signature signature = permute_signature(InType, OutType, Functor::name);
};

inline const PermuteGeometry& permute_of(const Request& request) {
    return static_cast<const PermuteGeometry&>(request.problem);
}

inline double bytes_moved(const PermuteGeometry& permute) {
    return permute.count * (size_of(permute.signature.a[0].type) + size_of(permute.signature.out.type));
}

}  // namespace ck::detail
