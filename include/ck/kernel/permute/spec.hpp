// The compile-time description of a permute instance.
#pragma once

#include "ck/epilogue/pass_through.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/instances/detail/permute_geometry.hpp"
#include "ck/kernel/core/element.hpp"

namespace ck::detail {

/// A side for each axis of the problem.
using Box = decltype(LaunchSetup::box);

template <DataType InType, DataType OutType = InType, class Functor = epilogue::PassThrough>
struct PermuteSpec {
    static constexpr DataType out_type = OutType;
    using In = element_t<InType>;
    using Out = element_t<OutType>;
    using Epilogue = Functor;
    static constexpr bool copies = InType == OutType && std::is_same_v<Functor, epilogue::PassThrough>;
    static constexpr Signature signature = permute_signature(InType, OutType, Functor::name);
};

}  // namespace ck::detail
