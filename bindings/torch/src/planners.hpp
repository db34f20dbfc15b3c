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
