#include "ops/attention/attention_reference.hpp"

#include <cmath>

#include "ck/instances/attention.hpp"
#include "ck/instances/device_buffer.hpp"
#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"

namespace ck::profiler {
namespace {

template <class Item>
DeviceBuffer list_on_device(const std::vector<Item>& items) {
    DeviceBuffer buffer(items.size() * sizeof(Item));
    if (!items.empty())
        throw_on_failure(hipMemcpy(buffer.data(), items.data(), buffer.size(), hipMemcpyHostToDevice),
                         "writing a list");
    return buffer;
}

/// A tensor of four axes as doubles in C order.
struct WideHeads {
    const double* values;
    std::int64_t heads, rows, columns;

    CK_HOST_DEVICE std::int64_t number(RowPlace place, std::int64_t head) const {
        return (place.entry * heads + head) * rows + place.row;
    }
    CK_HOST_DEVICE double at(RowPlace place, std::int64_t head, std::int64_t column) const {
        return place.entry < 0 ? 0 : values[number(place, head) * columns + column];
    }
};

WideHeads widened_heads(const TensorView& tensor, std::vector<DeviceBuffer>& buffers) {
    auto* const values = static_cast<double*>(buffers.emplace_back(tensor.count * sizeof(double)).data());
    widen_tensor(tensor, values);
    return {values, tensor.lengths[1], tensor.lengths[2], tensor.lengths[3]};
}

struct AttendQuery {
    const ListedQuery* queries;
    std::int64_t query_count;
    const RowPlace* keys;
    WideHeads q, k, v;
    TensorView bias;
    double scale;
    double *out, *lse;

    CK_HOST_DEVICE double score(const ListedQuery& query, std::int64_t head, std::int64_t key) const {
        double sum = 0;
        for (std::int64_t column = 0; column < q.columns; ++column)
            sum +=
                q.at(query.place, head, column) * k.at(keys[query.list_start + key], head * k.heads / q.heads, column);
        if (bias.data == nullptr) return scale * sum;
        const std::int64_t* const strides = bias.strides;
        return scale * sum + read_element(bias.data, bias.type,
                                          query.sequence * strides[0] + head * strides[1] +
                                              query.position * strides[2] + key * strides[3]);
    }

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const ListedQuery& query = queries[index % query_count];
        const std::int64_t head = index / query_count, row = q.number(query.place, head);
        double largest = -HUGE_VAL, total = 0, sums[max_head_dim] = {};
        for (std::int64_t key = query.first_key; key < query.end_key; ++key)
            largest = fmax(largest, score(query, head, key));
        if (largest == -HUGE_VAL) largest = 0;
        for (std::int64_t key = query.first_key; key < query.end_key; ++key) {
            const double weight = exp(score(query, head, key) - largest);
            total += weight;
            for (std::int64_t column = 0; column < v.columns; ++column)
                sums[column] += weight * v.at(keys[query.list_start + key], head * k.heads / q.heads, column);
        }
        for (std::int64_t column = 0; column < v.columns; ++column)
            out[row * v.columns + column] = total == 0 ? 0 : sums[column] / total;
        if (lse != nullptr) lse[row] = largest + log(total);
    }
};

struct PoisonUnseen {
    TensorView tensor;
    const char* is_seen;  // [entry, row]

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t line = index / tensor.lengths[3], rows = tensor.lengths[2];
        if (is_seen[line / rows / tensor.lengths[1] * rows + line % rows] != 0) return;
        auto* const element = static_cast<std::uint8_t*>(tensor.data) + tensor.offset(index) * size_of(tensor.type);
        for (int i = 0; i < size_of(tensor.type); ++i) element[i] = poison_byte(tensor.type);
    }
};

}  // namespace

void attend_exactly(const ListedAttention& lists, const AttentionTensors& tensors, double scale, double* out,
                    double* lse) {
    const DeviceBuffer queries = list_on_device(lists.queries), keys = list_on_device(lists.keys);
    std::vector<DeviceBuffer> buffers;
    const auto count = static_cast<std::int64_t>(lists.queries.size());
    for_each(
        count * tensors.q.lengths[1],
        AttendQuery{static_cast<const ListedQuery*>(queries.data()), count, static_cast<const RowPlace*>(keys.data()),
                    widened_heads(tensors.q, buffers), widened_heads(tensors.k, buffers),
                    widened_heads(tensors.v, buffers), tensors.bias, scale, out, lse});
    throw_on_failure(hipDeviceSynchronize(), "computing the reference");
}

void poison_unseen_rows(const ListedAttention& lists, const TensorView& tensor) {
    // Rows that share their place cannot differ.
    if ((tensor.lengths[0] > 1 && tensor.strides[0] == 0) || (tensor.lengths[2] > 1 && tensor.strides[2] == 0)) return;
    std::vector<char> is_seen(tensor.lengths[0] * tensor.lengths[2]);
    // The reach of the listed queries only ever moves on.
    std::int64_t marked = 0;
    for (const ListedQuery& query : lists.queries) {
        if (query.first_key >= query.end_key) continue;
        for (marked = std::max(marked, query.list_start + query.first_key); marked < query.list_start + query.end_key;
             ++marked) {
            const RowPlace place = lists.keys[marked];
            if (place.entry >= 0) is_seen[place.entry * tensor.lengths[2] + place.row] = 1;
        }
    }
    const DeviceBuffer flags = list_on_device(is_seen);
    for_each(tensor.count, PoisonUnseen{tensor, static_cast<const char*>(flags.data())});
    throw_on_failure(hipDeviceSynchronize(), "poisoning the stale rows");
}

}  // namespace ck::profiler
