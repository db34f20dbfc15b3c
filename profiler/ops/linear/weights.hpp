// Seeded weights of every kind. Their values follow from their places, so the reference reads no packed tensor.
#pragma once

#include <span>

#include "ck/instances.hpp"
#include "core/tensor.hpp"

namespace ck::profiler {

enum class WeightFormat : std::uint8_t { plain, gptq, gptq_v2, awq, compressed_tensors };
inline constexpr std::string_view weight_formats[] = {"plain", "gptq", "gptq_v2", "awq", "compressed_tensors"};

struct SeededWeights {
    DataType type = DataType::f16;
    /// What they are multiplied by.
    DataType x_type = DataType::f16;
    DataType scale_type = DataType::f32;
    WeightFormat format = WeightFormat::plain;
    PackShape shape{};
    /// No weight is larger.
    double bound = 1;

    CK_HOST_DEVICE bool is_packed() const { return type != x_type; }
    CK_HOST_DEVICE bool has_block_scales() const { return x_type == DataType::f8_ocp || x_type == DataType::f8_fnuz; }
    CK_HOST_DEVICE std::int64_t matrices() const { return shape.experts > 0 ? shape.experts : 1; }
    CK_HOST_DEVICE std::int64_t groups() const { return shape.group_size > 0 ? shape.k / shape.group_size : 1; }
};

// weights_reference.cpp

/// The tensors of a pack problem in its order, each by the rule of the format.
void write_checkpoint(const SeededWeights& weights, std::span<const TensorView> tensors);
/// Weights that are not packed, as [matrices, n, k], and their block scales if `scales` is not null.
void write_plain(const SeededWeights& weights, const TensorView& values, void* scales);
/// One matrix as doubles [n, k].
DeviceBuffer exact_matrix(const SeededWeights& weights, std::int64_t matrix);
/// Each byte that packing must give.
void write_packed_bytes(const SeededWeights& weights, std::int64_t count, double* expected);

// weights.cpp

Problem pack_problem(const SeededWeights& weights);
/// Each as a vector, in the problem's order.
std::vector<TensorSpec> flat_tensors(const Problem& problem, bool outputs);
/// By their names, which are the roles.
Arguments bind_by_name(const Problem& problem, const std::vector<TensorSpec>& specs, std::span<const TensorView> inputs,
                       std::span<const TensorView> outputs);
/// Packs them with the library if they need it.
void write_weights(const SeededWeights& weights, const TensorView& values, void* scales);
/// Of one matrix in a checkpoint that has 16-bit scales and packed zero points.
double stored_bytes(const SeededWeights& weights);
/// The flags for their types and format, with a space before each.
std::string weight_flags(const SeededWeights& weights, DataType out);

}  // namespace ck::profiler
