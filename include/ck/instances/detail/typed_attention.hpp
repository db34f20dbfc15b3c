// From the call parameters of the typed attention to a Problem.
#pragma once

#include "ck/instances/attention.hpp"
#include "ck/instances/detail/typed_strided.hpp"

namespace ck::detail {

struct TypedAttention {
    struct Tensor : TypedTensor {
        const void* data;
    };

    /// Each has four axes. The last two of v are its columns and then its rows.
    Tensor q, k, v, out;
    std::optional<Tensor> bias;
    bool is_causal;
    float scale;
};

CK_API std::unique_ptr<BaseArgument> make_attention_argument(const Signature& signature, const TypedAttention& call);

}  // namespace ck::detail
