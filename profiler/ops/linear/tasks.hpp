// The problems of this folder as a user states them, and their commands.
#pragma once

#include "cli/commands.hpp"
#include "core/activations.hpp"
#include "ops/linear/weights.hpp"

namespace ck::profiler {

/// How seeded rows choose their experts.
enum class Routing : std::uint8_t {
    even,
    skewed,  // most experts get few rows or none
    single,  // all choose one
    stray,   // some ids or ends are out of range or out of order
};
inline constexpr std::string_view routings[] = {"even", "skewed", "single", "stray"};

/// `topk` for each token. Only an even routing never repeats one.
std::vector<int> seeded_ids(Routing routing, std::int64_t tokens, std::int64_t topk, std::int64_t experts);

struct LayerSettings {
    /// Their sizes follow from the shape.
    SeededWeights weights;
    DataType out = DataType::f16;
    Activation gate = Activation::none;
    Routing routing = Routing::even;

    FunctorName gate_name() const {
        return gate == Activation::none ? FunctorName{} : reference_activations[static_cast<int>(gate)];
    }
    std::string routing_flag() const {
        return routing == Routing::even ? "" : " --routing " + std::string(routings[static_cast<int>(routing)]);
    }
};

// Each throws an Error if the problem is invalid.
std::unique_ptr<Task> make_linear_task(const LayerSettings& settings, LinearShape shape);
std::unique_ptr<Task> make_moe_task(const LayerSettings& settings, MoeShape shape);
std::unique_ptr<Task> make_pack_task(const SeededWeights& weights);
std::unique_ptr<Task> make_quantise_task(const Signature& signature, const QuantiseShape& shape);

/// Those that make a linear problem of `ckProfiler gemm`.
std::vector<Flag> linear_flags();
/// Null if none of them is given.
std::unique_ptr<Task> linear_task_of(const FlagValues& values);

std::vector<NamedCommand> linear_commands();
std::unique_ptr<Task> random_linear(const Signature& signature, Dice& dice, Magnitude magnitude);

}  // namespace ck::profiler
