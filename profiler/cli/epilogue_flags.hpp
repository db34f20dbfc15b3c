// The flag --epilogue, which GEMM and convolution share.
#pragma once

#include "cli/flag_values.hpp"
#include "core/epilogue.hpp"

namespace ck::profiler {

inline bool takes_alpha(const Epilogue& epilogue) {
    return epilogue.combination == Combination::bilinear || epilogue.truncates() || epilogue.is_fusion();
}

inline bool takes_beta(const Epilogue& epilogue) {
    return (epilogue.combination == Combination::bilinear && !epilogue.ds.empty()) || epilogue.has_residual();
}

/// Throws an Error if --alpha or --beta would have no effect on it.
inline const Epilogue& read_epilogue(const FlagValues& values) {
    const std::string name = read_flag(values, "epilogue", lower_case).value_or("none");
    // The functors of these names have no factor, but the fusions do.
    const bool needs_fusion = values.contains("alpha") && (name == "bias" || name == "clamp");
    const Epilogue& epilogue = needs_fusion ? find_fusion(name) : find_epilogue(name);
    if (values.contains("beta") && !takes_beta(epilogue))
        invalid("--beta needs --epilogue bilinear, or a fusion with a residual");
    if (values.contains("alpha") && !takes_alpha(epilogue))
        invalid("--alpha needs --epilogue bilinear or alpha, or a fusion, or a form of truncate");
    return epilogue;
}

}  // namespace ck::profiler
