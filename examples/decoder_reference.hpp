// The sizes and seeded weights of decoder_layer.cpp, and its layer in plain loops over doubles.
#pragma once

#include <ck/utility/type_convert.hpp>
#include <cmath>
#include <random>
#include <vector>

namespace decoder {

inline constexpr std::int64_t tokens = 96, prompts = 3, hidden = 256, inner = 352, heads = 4, kv_heads = 2,
                              head_dim = 64;
inline constexpr std::int64_t qkv_columns = (heads + 2 * kv_heads) * head_dim;

using Halves = std::vector<ck::half_t>;
using Matrix = std::vector<double>;  // a row for each token

/// Sums of `depth` products with these are about 1.
inline Halves seeded(std::int64_t rows, std::int64_t depth, unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<float> normal(0, 1 / std::sqrt(static_cast<float>(depth)));
    Halves values(rows * depth);
    for (ck::half_t& value : values) value = ck::type_convert<ck::half_t>(normal(random));
    return values;
}

struct Weights {
    Halves first_norm = seeded(hidden, 1, 1), qkv = seeded(qkv_columns, hidden, 2),
           out = seeded(hidden, heads* head_dim, 3);
    Halves second_norm = seeded(hidden, 1, 4), up = seeded(2 * inner, hidden, 5), down = seeded(hidden, inner, 6);
};

struct Input {
    Halves x, cosines, sines;
    /// For each token, the first of its prompt.
    std::vector<int> firsts;

    explicit Input(const std::vector<int>& starts) : x(seeded(tokens * hidden, 1, starts[1])) {
        for (int prompt = 0; prompt < prompts; ++prompt) firsts.resize(starts[prompt + 1], starts[prompt]);
        for (int token = 0; token < tokens; ++token) {
            for (int pair = 0; pair < head_dim / 2; ++pair) {
                const double angle = (token - firsts[token]) * std::pow(10000.0, -2.0 * pair / head_dim);
                cosines.push_back(ck::type_convert<ck::half_t>(static_cast<float>(std::cos(angle))));
                sines.push_back(ck::type_convert<ck::half_t>(static_cast<float>(std::sin(angle))));
            }
        }
    }
};

inline Matrix widened(const Halves& halves) {
    Matrix values;
    for (const ck::half_t value : halves) values.push_back(ck::type_convert<float>(value));
    return values;
}

inline double inner_product(const double* left, const double* right, std::int64_t count) {
    double sum = 0;
    for (std::int64_t i = 0; i < count; ++i) sum += left[i] * right[i];
    return sum;
}

inline Matrix normed(Matrix x, const Halves& weight) {
    for (double* row = x.data(); row < x.data() + x.size(); row += hidden) {
        const double deviation = std::sqrt(inner_product(row, row, hidden) / hidden + 1e-5);
        for (int i = 0; i < hidden; ++i) row[i] *= ck::type_convert<float>(weight[i]) / deviation;
    }
    return x;
}

inline Matrix multiplied(const Matrix& x, const Halves& weights) {
    const Matrix wide = widened(weights);
    const auto depth = static_cast<std::int64_t>(x.size()) / tokens;
    Matrix results;
    for (int token = 0; token < tokens; ++token) {
        for (std::size_t first = 0; first < wide.size(); first += depth)
            results.push_back(inner_product(&x[token * depth], &wide[first], depth));
    }
    return results;
}

inline void rotate(Matrix& qkv, const Input& input) {
    constexpr std::int64_t pairs = head_dim / 2;
    const Matrix cosines = widened(input.cosines), sines = widened(input.sines);
    for (int angle = 0; angle < tokens * pairs; ++angle) {
        for (int head = 0; head < heads + kv_heads; ++head) {
            double* const pair = &qkv[angle / pairs * qkv_columns + head * head_dim + angle % pairs];
            const double first = pair[0], second = pair[pairs];
            pair[0] = first * cosines[angle] - second * sines[angle];
            pair[pairs] = second * cosines[angle] + first * sines[angle];
        }
    }
}

inline Matrix attended(const Matrix& qkv, const Input& input) {
    const auto row = [&](std::int64_t token, std::int64_t head) { return &qkv[token * qkv_columns + head * head_dim]; };
    Matrix results;
    for (int query = 0; query < tokens * heads; ++query) {
        const std::int64_t token = query / heads, head = query % heads, shared = heads + head * kv_heads / heads;
        double total = 0, sums[head_dim] = {};
        for (int key = input.firsts[token]; key <= token; ++key) {
            const double weight =
                std::exp(inner_product(row(token, head), row(key, shared), head_dim) / std::sqrt(head_dim));
            total += weight;
            for (int i = 0; i < head_dim; ++i) sums[i] += weight * row(key, shared + kv_heads)[i];
        }
        for (const double sum : sums) results.push_back(sum / total);
    }
    return results;
}

inline Matrix reference_layer(const Weights& weights, const Input& input) {
    Matrix x = widened(input.x);
    const auto add_to_x = [&](const Matrix& addend) {
        for (std::size_t i = 0; i < x.size(); ++i) x[i] += addend[i];
    };
    Matrix qkv = multiplied(normed(x, weights.first_norm), weights.qkv);
    rotate(qkv, input);
    add_to_x(multiplied(attended(qkv, input), weights.out));
    const Matrix up = multiplied(normed(x, weights.second_norm), weights.up);
    Matrix gated;
    for (int i = 0; i < tokens * inner; ++i) {
        const double* const gate = &up[i / inner * 2 * inner + i % inner];
        gated.push_back(gate[0] / (1 + std::exp(-gate[0])) * gate[inner]);
    }
    add_to_x(multiplied(gated, weights.down));
    return x;
}

}  // namespace decoder
