#include "ck/instances/detail/typed_attention.hpp"

#include "core/strided_tensor.hpp"

namespace ck::detail {
namespace {

Sizes four_lengths(const char* name, const TypedAttention::Tensor& tensor) {
    if (tensor.lengths.size() != 4 || tensor.strides.size() != 4)
        reject(name, " has ", tensor.lengths.size(), " lengths and ", tensor.strides.size(),
               " strides but needs 4 of each");
    return sizes_of(tensor.lengths);
}

TensorStorage matching_storage(const char* name, const TypedAttention::Tensor& tensor, const Sizes& lengths) {
    if (four_lengths(name, tensor) != lengths)
        reject("the lengths of ", name, " are ", join(sizes_of(tensor.lengths)), " but the other tensors need ",
               join(lengths));
    return {sizes_of(tensor.strides), alignment_of(tensor.data)};
}

AttentionShape shape_of(const TypedAttention& call) {
    const Sizes q = four_lengths("A", call.q);
    const std::int64_t batch = q[0], heads = q[1], keys = four_lengths("B0", call.k)[2],
                       columns = four_lengths("B1", call.v)[2];
    // Natively, 0 would stand for the size of the head.
    if (columns == 0) reject("O is 0 but must be a multiple of 8 from 8 to ", max_head_dim);
    AttentionShape shape{.batch = batch,
                         .heads = heads,
                         .q_len = q[2],
                         .kv_len = keys,
                         .head_dim = q[3],
                         .value_dim = columns,
                         .is_causal = call.is_causal,
                         .q = matching_storage("A", call.q, q),
                         .k = matching_storage("B0", call.k, {batch, heads, keys, q[3]}),
                         .v = matching_storage("B1", call.v, {batch, heads, columns, keys}),
                         .out = matching_storage("C", call.out, {batch, heads, q[2], columns})};
    std::swap(shape.v.strides[2], shape.v.strides[3]);
    if (call.bias) shape.bias = matching_storage("the bias", *call.bias, {batch, heads, q[2], keys});
    return shape;
}

}  // namespace

std::unique_ptr<BaseArgument> make_attention_argument(const Signature& signature, const TypedAttention& call) {
    Arguments arguments{.a = call.q.data,
                        .b = call.k.data,
                        .out = const_cast<void*>(call.out.data),
                        .epilogue = Constants{.scale = call.scale},
                        .others = {{"v", call.v.data}}};
    if (call.bias) arguments.others.push_back({"bias", call.bias->data});
    return make_argument([&] { return make_attention_problem(signature, shape_of(call)); }, arguments);
}

}  // namespace ck::detail
