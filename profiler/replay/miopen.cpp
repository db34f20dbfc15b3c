#include "replay/miopen.hpp"

#include "core/activations.hpp"
#include "replay/blas_product.hpp"
#include "replay/programs.hpp"

namespace ck::profiler::replay {
namespace {

constexpr ForeignFlag driver_gemm_flags[] = {{'m', "a_h", "256"},       {'n', "b_w", "256"},      {'k', "a_w", "256"},
                                             {'b', "batch_count", "1"}, {'C', "isColMajor", "0"}, {'u', "transA", "0"},
                                             {'v', "transB", "0"},      {'A', "alpha", "1"},      {'B', "beta", "0"},
                                             {'F', "forw", "1"}};

NamedLines translate_gemm(Words words, DataType type) {
    const ForeignLine line({"MIOpenDriver", driver_gemm_flags, "-i --iter -V --verify -t --time -p --parallel"}, words);
    // It has no other direction.
    read_directions(line, 1);
    BlasProduct product{.m = read_size(line, "a_h"),
                        .n = read_size(line, "b_w"),
                        .k = read_size(line, "a_w"),
                        .batch = read_size(line, "batch_count"),
                        .a = {type, line.is_on("transA")},
                        .b = {type, line.is_on("transB")},
                        .c = {type},
                        .d = {type},
                        .alpha = line.number_as<float>("alpha"),
                        .beta = line.number_as<float>("beta")};
    if (!line.is_on("isColMajor")) {
        std::swap(product.m, product.n);
        std::swap(product.a, product.b);
    }
    return {named_line(product, line)};
}

struct DriverOperation {
    std::string_view stem;
    NamedLines (*translate)(Words, DataType);
    std::string_view ending{};  // after the type
};

constexpr DriverOperation driver_operations[] = {{"conv", translate_conv},
                                                 {"cbainfer", translate_fusion},
                                                 {"pool", translate_pool},
                                                 {"bnorm", translate_batch_norm},
                                                 {"bnorm", translate_mixed_batch_norm, "fp32"},
                                                 {"softmax", translate_softmax},
                                                 {"reduce", translate_reduce},
                                                 {"gemm", translate_gemm}};

constexpr std::pair<std::string_view, DataType> driver_types[] = {
    {"", DataType::f32},    {"fp16", DataType::f16}, {"bfp16", DataType::bf16}, {"fp64", DataType::f64},
    {"int8", DataType::i8}, {"fp8", DataType::f8},   {"bfp8", DataType::bf8}};

}  // namespace

NamedLines translate_miopen(Words words) {
    const std::string name = words.empty() ? "" : words[0];
    for (const DriverOperation& operation : driver_operations) {
        for (const auto& [suffix, type] : driver_types) {
            if (lower_case(name) == fmt::format("{}{}{}", operation.stem, suffix, operation.ending))
                return operation.translate(words.subspan(1), type);
        }
    }
    invalid("MIOpenDriver's operation '{}' is not one of: conv CBAInfer pool bnorm softmax reduce gemm", name);
}

bool is_channels_last(const ForeignLine& line, std::string_view name) {
    return line.choice(name, {"nchw", "ncdhw", "nhwc", "ndhwc"}) > 1;
}

int read_directions(const ForeignLine& line, int all) {
    const int bits = line.code("forw", all);
    return bits == 0 ? all : bits;
}

std::string_view read_activation(const ForeignLine& line, const ActivationFlags& flags, float slope) {
    const auto require = [&](std::string_view name, float value) {
        if (line.number_as<float>(name) != value)
            line.refuse(name, fmt::format("this activation is only run with {}", value));
    };
    switch (line.number(flags.mode)) {
        case 0: return {};
        case 1: return "sigmoid";
        case 2:
            require(flags.alpha, 1);
            require(flags.beta, 1);
            return "tanh";
        case 3: return "relu";
        case 7: require(flags.alpha, clamp_ceiling); return "clamp";
        case 8: require(flags.alpha, slope); return "leaky_relu";
        case 10:
            require(flags.alpha, clamp_floor);
            require(flags.beta, clamp_ceiling);
            return "clamp";
        default:
            line.refuse(flags.mode,
                        "must be 0 (none), 1 (logistic), 2 (tanh), 3 (ReLU), 7 (clipped), 8 (leaky) or 10 (clamp)");
    }
}

}  // namespace ck::profiler::replay
