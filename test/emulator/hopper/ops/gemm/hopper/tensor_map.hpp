// Stands in for the header of this name, as far as attention uses it.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

template <int Rank>
CUtensorMap swizzled_map(const char*, void* data, DataType, const std::uint64_t (&sizes)[Rank],
                         const std::uint64_t (&stride_bytes)[Rank - 1], const std::uint32_t (&box)[Rank]) {
    const CUtensorMap map{
        data, std::to_array(sizes), {2, stride_bytes[0], stride_bytes[1], stride_bytes[2]}, std::to_array(box)};
    model::check_map(map);
    return map;
}

}  // namespace ck::detail::hopper
