// The operations of MIOpenDriver, whose lines MIOpen logs under MIOPEN_ENABLE_LOGGING_CMD=1.
#pragma once

#include "ck/instances/data_type.hpp"
#include "ck/instances/tensor_storage.hpp"
#include "replay/foreign_line.hpp"

namespace ck::profiler::replay {

// Each gets the words after the operation's name, and the type that this name ends in.

// miopen_windows.cpp
NamedLines translate_conv(Words words, DataType type);
NamedLines translate_fusion(Words words, DataType type);
NamedLines translate_pool(Words words, DataType type);

// miopen_norms.cpp
NamedLines translate_batch_norm(Words words, DataType type);
/// For the names that end in two types. The weight and the bias have the first, and the gradients are f32.
NamedLines translate_mixed_batch_norm(Words words, DataType type);
NamedLines translate_softmax(Words words, DataType type);
NamedLines translate_reduce(Words words, DataType type);

struct BatchNorm {
    DataType type = DataType::f32, parameters = DataType::f32, gradients = DataType::f32;
    Sizes lengths{};  // N, C, spatial
    bool is_channels_last = false;
    /// If not, each pixel of a channel has statistics of its own.
    bool is_spatial = true;
    enum class Pass : std::uint8_t { training, inference, backward } pass = Pass::training;
    bool saves = false, keeps_running = false;
    std::string_view activation{};
};

std::string named_line(const BatchNorm& norm);

// miopen.cpp

bool is_channels_last(const ForeignLine& line, std::string_view name);

/// --forw as a bit for each direction, where 0 stands for `all`.
int read_directions(const ForeignLine& line, int all);

/// The names of the flags that describe an activation.
struct ActivationFlags {
    std::string_view mode, alpha, beta;
};

/// Our name for it, or nothing. `slope` is that with which the profiler runs the operator's leaky ReLU.
std::string_view read_activation(const ForeignLine& line, const ActivationFlags& flags, float slope);

}  // namespace ck::profiler::replay
