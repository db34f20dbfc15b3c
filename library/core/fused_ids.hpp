// An id such as gemm_f16_rcr_add_relu_hopper_64x128 names a fusion and a tile. One kernel runs all fusions on that
// tile, and the id stands for it.
#pragma once

#include <string>
#include <string_view>

namespace ck::detail {

/// The id without its fusion. Empty if it names none.
std::string id_without_fusion(std::string_view id);

/// For such an id whose tile was only ever built for fusions: that of the nearest tile. Otherwise empty.
std::string id_of_successor(std::string_view unfused_id);

}  // namespace ck::detail
