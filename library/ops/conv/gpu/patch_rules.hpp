// What differs between the host sides of the patch kernels.
#pragma once

#include "ck/kernel/conv/patch/instance.hpp"

namespace ck::detail::patch {

/// How a kernel would work on one problem.
struct Method {
    Chunk chunk;
    int source_pitch, target_pitch;  // bytes of a pixel in shared memory
    int strip;                       // the columns of a patch are a multiple of this
    int cells_at_once;               // in a block
    double cycles;                   // that those keep a compute unit busy
    int source_strip = 1;            // the columns of its source are rounded up to a multiple of this
    int band = 1;                    // rows that are computed together
};

/// `config` is CompiledPatch::config. The method needs the kernel to support the problem.
struct PatchRules {
    Support (*support)(const void* config, const Conv&);
    Method (*method)(const void* config, const Conv&);
};

extern PatchRules depthwise_rules, narrow_rules, narrow_weights_rules;

/// The most taps that a phase has along H and W.
inline Extent window_of(const Conv& conv) {
    const ConvWalk walk(conv);
    return {walk.h.sweep(0).taps, walk.w.sweep(0).taps};
}

}  // namespace ck::detail::patch
