#include "ops/linear/layer_reference.hpp"

#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"
#include "ops/gemm/gemm_reference.hpp"

namespace ck::profiler {
namespace {

using Index = std::int64_t;

CK_HOST_DEVICE double value_at(const TensorView& tensor, Index index) {
    return read_element(tensor.data, tensor.type, tensor.offset(index));
}

DeviceBuffer on_device(const std::vector<Index>& list) {
    DeviceBuffer buffer(list.size() * sizeof(Index));
    throw_on_failure(hipMemcpy(buffer.data(), list.data(), buffer.size(), hipMemcpyHostToDevice),
                     "copying a list of rows");
    return buffer;
}

/// A NaN wins.
template <class ValueAt>
CK_HOST_DEVICE double largest_or_floor(Index first, Index end, ValueAt value) {
    double largest = 1e-4F;
    for (Index i = first; i < end; ++i)
        largest = std::isnan(value(i)) || fabs(value(i)) > largest ? fabs(value(i)) : largest;
    return largest;
}

struct ChooseRows {
    TensorView matrix, scales;
    const Index* rows;
    double* to;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index length = matrix.lengths[1], row = rows[index / length], column = index % length;
        to[index] = value_at(matrix, row * length + column) *
                    (scales.data == nullptr ? 1 : value_at(scales, row * scales.lengths[1] + column / 128));
    }
};

struct FinishSums {
    const double* sums;
    TensorView bias;
    Index n, matrix;
    Activation gate;
    double* to;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index length = gate == Activation::none ? n : n / 2, row = index / length, column = index % length;
        const auto biased = [&](Index own) {
            return sums[row * n + own] + (bias.data == nullptr ? 0 : value_at(bias, matrix * n + own));
        };
        to[index] =
            gate == Activation::none ? biased(column) : activated(gate, biased(column)) * biased(length + column);
    }
};

struct RoundBlock {
    double* values;
    Index length;
    DataType type;
    bool quantises;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index blocks = (length + 127) / 128, first = index % blocks * 128,
                    end = first + 128 < length ? first + 128 : length;
        double* const row = values + index / blocks * length;
        for (Index i = first; i < end; ++i) row[i] = rounded_to(type, row[i]);
        if (!quantises) return;
        // In float, so that ties fall as they do in a kernel.
        const float scale = static_cast<float>(largest_or_floor(first, end, [&](Index i) { return row[i]; })) / 448,
                    factor = 1 / scale;
        for (Index i = first; i < end; ++i)
            row[i] = rounded_to(DataType::f8_ocp, static_cast<float>(row[i]) * factor) * scale;
    }
};

struct ScatterRows {
    const double* from;
    const Index* places;
    Index length;
    double* to;

    CK_HOST_DEVICE void operator()(Index index) const {
        to[places[index / length] * length + index % length] = from[index];
    }
};

struct CombineRows {
    const double* choices;
    TensorView factors;
    Index length;
    double* expected;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index topk = factors.lengths[1], token = index / length;
        expected[index] = 0;
        for (Index choice = token * topk; choice < (token + 1) * topk; ++choice)
            expected[index] += value_at(factors, choice) * choices[choice * length + index % length];
    }
};

struct QuantiseGroup {
    TensorView x;
    Index span, groups;
    DataType to;
    double* expected;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index row_end = (index / groups + 1) * x.lengths[1],
                    first = row_end - x.lengths[1] + index % groups * span;
        const Index end = first + span < row_end ? first + span : row_end;
        const double scale =
            largest_or_floor(first, end, [&](Index i) { return value_at(x, i); }) / (to == DataType::i8 ? 127 : 448);
        expected[x.count + index] = scale;
        for (Index i = first; i < end; ++i) {
            const double quotient = value_at(x, i) / scale;
            expected[i] = to != DataType::i8 ? quotient : std::isnan(quotient) ? 0 : before_truncation(quotient);
        }
    }
};

}  // namespace

ExactRows chosen_rows(const TensorView& matrix, const std::vector<std::int64_t>& rows, const TensorView& scales) {
    ExactRows result{std::ssize(rows), matrix.lengths[1]};
    const DeviceBuffer list = on_device(rows);
    for_each(result.rows * result.length,
             ChooseRows{matrix, scales, static_cast<const Index*>(list.data()), result.data()});
    return result;
}

ExactRows multiplied(const ExactRows& x, const SeededWeights& weights, std::int64_t matrix, Activation gate,
                     const TensorView& bias) {
    const Index n = weights.shape.n, k = weights.shape.k;
    const DeviceBuffer values = exact_matrix(weights, matrix);
    const ExactRows sums{x.rows, n};
    compute_reference(
        {1, x.rows, n, k, {x.data(), DataType::f64, 0, k, 1}, {values.data(), DataType::f64, 0, 1, k}, {}, {}},
        sums.data());
    ExactRows result{x.rows, gate == Activation::none ? n : n / 2};
    for_each(result.rows * result.length, FinishSums{sums.data(), bias, n, matrix, gate, result.data()});
    return result;
}

void round_rows(const ExactRows& rows, DataType type, bool quantises) {
    for_each(rows.rows * ((rows.length + 127) / 128), RoundBlock{rows.data(), rows.length, type, quantises});
}

void scatter_rows(const ExactRows& rows, const std::vector<std::int64_t>& places, double* to) {
    const DeviceBuffer list = on_device(places);
    for_each(rows.rows * rows.length,
             ScatterRows{rows.data(), static_cast<const Index*>(list.data()), rows.length, to});
}

void combine_rows(const ExactRows& choices, const TensorView& factors, double* expected) {
    for_each(factors.lengths[0] * choices.length, CombineRows{choices.data(), factors, choices.length, expected});
}

void quantise_exactly(const TensorView& x, std::int64_t group_size, DataType to, double* expected) {
    const Index span = group_size > 0 ? group_size : x.lengths[1], groups = (x.lengths[1] + span - 1) / span;
    for_each(x.lengths[0] * groups, QuantiseGroup{x, span, groups, to, expected});
}

}  // namespace ck::profiler
