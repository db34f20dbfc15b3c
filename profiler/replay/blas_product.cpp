#include "replay/blas_product.hpp"

#include <fmt/ranges.h>

#include "ck/instances/registry.hpp"
#include "ops/gemm/gemm_task.hpp"

namespace ck::profiler::replay {
namespace {

struct BlasType {
    std::string_view name;
    DataType type;
};

// The meaning of f8_r depends on the release and the GPU, so it is this build's.
constexpr BlasType blas_types[] = {{"f16_r", DataType::f16},
                                   {"bf16_r", DataType::bf16},
                                   {"f32_r", DataType::f32},
                                   {"f64_r", DataType::f64},
                                   {"i8_r", DataType::i8},
                                   {"i32_r", DataType::i32},
                                   {"f8_r", DataType::f8},
                                   {"bf8_r", DataType::bf8},
                                   {"f8_fnuz_r", DataType::f8_fnuz},
                                   {"bf8_fnuz_r", DataType::bf8_fnuz},
                                   {"h", DataType::f16},
                                   {"s", DataType::f32},
                                   {"d", DataType::f64}};

/// Of a matrix that is `rows` x `columns` after its transposition. What is packed stays unset.
MatrixStorage blas_storage(const BlasMatrix& matrix, std::int64_t rows, std::int64_t columns, std::int64_t batch) {
    if (matrix.is_transposed) std::swap(rows, columns);
    const std::int64_t ld = std::max(matrix.ld, rows);
    std::int64_t packed = 0;
    if (__builtin_mul_overflow(ld, columns, &packed)) invalid("a matrix is too large");
    const std::int64_t stride = std::max(matrix.batch_stride.value_or(packed), matrix.may_overlap ? 0 : packed);
    return {.ld = ld == rows ? std::nullopt : std::optional(ld),
            .batch_stride = batch <= 1 || stride == packed ? std::nullopt : std::optional(stride)};
}

/// The rows of BLAS are our columns.
const Epilogue& blas_epilogue(const BlasProduct& product) {
    std::vector<std::string_view> parts;
    if (product.has_column_scales) parts.emplace_back("row_scale");
    if (product.has_row_scales) parts.emplace_back("column_scale");
    const std::size_t scales = parts.size();
    if (product.bias) parts.emplace_back("bias");
    if (product.beta != 0) parts.emplace_back("residual");
    if (!product.activation.empty()) parts.push_back(product.activation);

    // These functors also have instances for the types that run no fusions.
    if (scales == 2 && parts.size() == 2 && product.alpha == 1) return find_epilogue("multiply_multiply");
    if (parts.size() == 1 && product.beta != 0) return find_epilogue("bilinear");
    if (!parts.empty()) return find_fusion(fmt::to_string(fmt::join(parts, "+")));
    if (product.alpha == 1 && !product.has_scalar_scale) return find_epilogue("none");
    const bool lacks_alpha = product.d.type == DataType::f64 || product.d.type == DataType::i8;
    return find_epilogue(lacks_alpha ? "bilinear" : "alpha");
}

/// The named flags have one type for all Ds, unless each has its usual one.
std::optional<DataType> common_d_type(const BlasProduct& product, const ForeignLine& line) {
    const DataType out = product.d.type, bias = product.bias.value_or(out),
                   c = product.beta != 0 ? product.c.type : out;
    if (bias == out && c == out) return std::nullopt;
    if ((product.bias && bias != DataType::f32) || (product.beta != 0 && c != DataType::f32)) {
        invalid("{}: the bias and C must both have the type of D, or both be f32_r",
                line.quoted({"bias_type", "c_type", "d_type", "beta"}));
    }
    return DataType::f32;
}

void require_instances(const Signature& signature, const ForeignLine& line) {
    if (!find_instances(signature).empty()) return;
    Signature plain = signature;
    plain.ds = {};
    plain.epilogue = {};
    const std::string cause =
        find_instances(plain).empty()
            ? line.quoted(
                  {"precision", "a_type", "b_type", "d_type", "compute_type", "compute_input_typeA", "math_mode"})
            : line.quoted({"alpha", "beta", "scaleA", "scaleB", "scaleAlpha_vector", "bias_vector", "activation_type"});
    invalid("{}{}{}", cause, cause.empty() ? "" : ": ", why_no_instance(signature));
}

}  // namespace

std::int64_t read_size(const ForeignLine& line, std::string_view name) {
    const auto size = line.number_as<std::int64_t>(name);
    if (size < 0) line.refuse(name, "must not be negative");
    return size;
}

DataType read_blas_type(const ForeignLine& line, std::string_view name) {
    if (!line.has(name)) name = "precision";
    const auto* const found = std::ranges::find(blas_types, line.word(name), &BlasType::name);
    if (found != std::end(blas_types)) return found->type;
    std::string rule = "must be one of:";
    for (const BlasType& known : blas_types) rule += fmt::format(" {}", known.name);
    line.refuse(name, rule);
}

BlasProduct read_blas_flags(const ForeignLine& line, std::string_view transpose_a, std::string_view transpose_b) {
    const auto matrix = [&](char letter) {
        const std::string stride = fmt::format("stride_{}", letter);
        return BlasMatrix{
            .type = read_blas_type(line, fmt::format("{}_type", letter)),
            .ld = read_size(line, fmt::format("ld{}", letter)),
            .batch_stride = line.word(stride).empty() ? std::nullopt : std::optional(read_size(line, stride)),
            .may_overlap = line.is_on("any_stride")};
    };
    BlasProduct product{.m = read_size(line, "sizem"),
                        .n = read_size(line, "sizen"),
                        .k = read_size(line, "sizek"),
                        .batch = read_size(line, "batch_count"),
                        .a = matrix('a'),
                        .b = matrix('b'),
                        .c = matrix('c'),
                        .d = matrix('d'),
                        .alpha = line.number_as<float>("alpha"),
                        .beta = line.number_as<float>("beta")};
    // To conjugate real numbers changes nothing.
    product.a.is_transposed = line.choice(transpose_a, {"n", "t", "c"}) > 0;
    product.b.is_transposed = line.choice(transpose_b, {"n", "t", "c"}) > 0;
    return product;
}

void read_compute_type(const ForeignLine& line, BlasProduct& product) {
    if (!line.has("compute_type")) return;
    const std::string& name = line.word("compute_type");
    const DataType a = product.a.type, b = product.b.type;
    if (name == "xf32_r" || name == "x") {
        if (a != DataType::f32 || b != DataType::f32) line.refuse("compute_type", "that needs A and B of f32_r");
        product.a.type = product.b.type = DataType::tf32;
    } else if (name == "f32_f16_r" || name == "f32_bf16_r") {
        const DataType narrow = name == "f32_f16_r" ? DataType::f16 : DataType::bf16;
        if (a != narrow || b != narrow) product.compute = narrow;
    } else {
        const bool is_integer = a == DataType::i8 && b == DataType::i8;
        const DataType own = is_integer ? DataType::i32 : a == DataType::f64 ? a : DataType::f32;
        const DataType asked = read_blas_type(line, "compute_type");
        // Sums that are wider than asked for serve too.
        if (asked != own && (own != DataType::f32 || asked != DataType::f16))
            line.refuse("compute_type", fmt::format("the library adds these types in {}_r", to_string(own)));
    }
}

std::string named_line(const BlasProduct& product, const ForeignLine& line) {
    const auto operand = [](const BlasMatrix& matrix) {
        return Operand{matrix.type, matrix.is_transposed ? Layout::col : Layout::row};
    };
    const std::int64_t m = product.m, n = product.n, k = product.k, batch = product.batch;
    GemmSettings settings{.a = operand(product.b),
                          .b = operand(product.a),
                          .out = operand(product.d),
                          .shape = {.m = n,
                                    .n = m,
                                    .k = k,
                                    .batch = batch,
                                    .a = blas_storage(product.b, k, n, batch),
                                    .b = blas_storage(product.a, m, k, batch),
                                    .out = blas_storage(product.d, m, n, batch)},
                          .epilogue = &blas_epilogue(product),
                          .d_type = common_d_type(product, line),
                          .compute = product.compute,
                          .alpha = product.alpha,
                          .beta = product.beta};
    for (const Spread spread : settings.epilogue->ds) settings.shape.ds.push_back(default_storage(spread));
    if (product.beta != 0) settings.shape.ds[settings.shape.ds.size() - 1] = blas_storage(product.c, m, n, batch);
    const GemmTask task(settings);
    require_instances(task.problem().signature(), line);
    return task.line();
}

}  // namespace ck::profiler::replay
