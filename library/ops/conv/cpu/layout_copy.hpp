// Copies a convolution's tensors into or out of the workspace, in any layout.
#pragma once

#include "ops/conv/staging.hpp"

namespace ck::detail::cpu {

void copy_layouts(std::span<const LayoutCopy> copies, const Device& device, hipStream_t stream);

}  // namespace ck::detail::cpu
