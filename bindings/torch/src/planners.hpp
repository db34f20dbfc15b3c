// A planner for each of the operators. The arguments of a call are those of its schema.
#pragma once

#include "recipe.hpp"

namespace ck::pytorch {

/// mm and bmm, whose tensors have a rank of 2 and 3, with or without `out`.
void plan_product(Call& call, int rank);
/// addmm and baddbmm, likewise.
void plan_added_product(Call& call, int rank);
void plan_fused_linear(Call& call);

void plan_convolution(Call& call);
void plan_convolution_backward(Call& call);
void plan_fused_convolution(Call& call);

struct PoolKind {
    int rank;
    bool is_max, is_adaptive;
    Direction direction;
};
void plan_pooling(Call& call, PoolKind kind);

/// The forms for cuDNN and MIOpen have their backward arguments in another order.
void plan_batch_norm(Call& call);
void plan_batch_norm_backward(Call& call, bool is_vendors);
void plan_layer_norm(Call& call, NormKind kind);
void plan_layer_norm_backward(Call& call, NormKind kind);
void plan_group_norm(Call& call);
void plan_group_norm_backward(Call& call);

/// The operator into which scaled_dot_product_attention decomposes on the CPU.
void plan_cpu_attention(Call& call);
void plan_flash_attention(Call& call);
/// That of cuDNN, or the memory-efficient one.
void plan_biased_attention(Call& call, bool is_cudnns);

void plan_softmax(Call& call, SoftmaxKind kind, Direction direction);
/// Its second argument is an axis, a list of them, or None.
void plan_reduction(Call& call, FunctorName reduction);
void plan_vector_norm(Call& call);

/// Below this, the time of a copy or a sum of two tensors is that of starting a kernel, and ours take longer to start.
inline constexpr std::int64_t least_moved_bytes = 1 << 21;

void plan_broadcast(Call& call, FunctorName function);
/// Like why_not_copy.
const char* why_not_broadcast(c10::ArrayRef<c10::IValue> arguments);

void plan_copy(Call& call);
/// A quick test, for the many copies that are not worth a recipe. Null if it is one.
const char* why_not_copy(c10::ArrayRef<c10::IValue> arguments);

/// The library's name for a fusion of these parts. Empty if there are none.
inline std::string fusion_name(const View& bias, const View& residual, std::string_view activation) {
    std::string name = std::string(bias.exists() ? "+bias" : "") + (residual.exists() ? "+residual" : "");
    if (activation != "none") (name += "+") += activation;
    return name.empty() ? name : name.substr(1);
}

}  // namespace ck::pytorch
