// Attention as a user states it, and its command.
#pragma once

#include "ck/instances.hpp"
#include "cli/commands.hpp"

namespace ck::profiler {

/// What the seeded lengths and page tables on the device are like.
enum class Lengths : std::uint8_t {
    full,
    uneven,  // from 0 to the most
    stray,   // some are also out of range
};
inline constexpr std::string_view length_kinds[] = {"full", "uneven", "stray"};

struct AttentionSettings {
    DataType type = DataType::f16;
    /// The task fills in q_rows and kv_rows if they are set, and the pages.
    AttentionShape shape;
    Constants constants{};
    Lengths lengths = Lengths::full;
};

/// Throws an Error if the problem is invalid.
std::unique_ptr<Task> make_attention_task(AttentionSettings settings);

NamedCommand attention_command();
std::unique_ptr<Task> random_attention(const Signature& signature, Dice& dice, Magnitude magnitude);

}  // namespace ck::profiler
