// Seeded problems of a signature. Every one is valid, and together they reach every instance.
#pragma once

#include <memory>

#include "gemm/gemm_task.hpp"
#include "permute/permute_task.hpp"
#include "selftest/dice.hpp"
#include "window/window_tasks.hpp"

namespace ck::profiler {

enum class Magnitude : std::uint8_t {
    tiny,
    small,
    large,  // more tiles than a GPU has compute units, so that each block takes several
};

inline std::int64_t by_magnitude(Magnitude magnitude, std::int64_t tiny, std::int64_t small, std::int64_t large) {
    return magnitude == Magnitude::tiny ? tiny : magnitude == Magnitude::small ? small : large;
}

std::unique_ptr<Task> random_gemm(const Signature& signature, Dice& dice, Magnitude magnitude);
std::unique_ptr<Task> random_conv(const Signature& signature, Dice& dice, Magnitude magnitude);
std::unique_ptr<Task> random_pool(const Signature& signature, Dice& dice, Magnitude magnitude);
std::unique_ptr<Task> random_unfold(const Signature& signature, Dice& dice, Magnitude magnitude);
std::unique_ptr<Task> random_permute(const Signature& signature, Dice& dice, Magnitude magnitude);

/// The settings under which the profiler runs a signature.
GemmSettings settings_for(const Signature& signature, const GemmShape& shape);
PoolSettings settings_for(const Signature& signature, const PoolShape& shape);
PermuteSettings settings_for(const Signature& signature, const PermuteShape& shape);

}  // namespace ck::profiler
