// The lines of hipblaslt-bench, which hipBLASLt logs under HIPBLASLT_LOG_MASK=32.
#include "core/activations.hpp"
#include "replay/blas_product.hpp"
#include "replay/programs.hpp"

namespace ck::profiler::replay {
namespace {

constexpr ForeignFlag hipblaslt_flags[] = {{'r', "precision", "f16_r"},
                                           {'m', "sizem", "128"},
                                           {'n', "sizen", "128"},
                                           {'k', "sizek", "128"},
                                           {0, "batch_count", "1"},
                                           {0, "batch_mode", "0"},
                                           {0, "transA", "n"},
                                           {0, "transB", "n"},
                                           {0, "a_type"},
                                           {0, "b_type"},
                                           {0, "c_type"},
                                           {0, "d_type"},
                                           {0, "compute_type", "f32_r"},
                                           {0, "compute_input_typeA"},
                                           {0, "compute_input_typeB"},
                                           {0, "lda", "0"},
                                           {0, "ldb", "0"},
                                           {0, "ldc", "0"},
                                           {0, "ldd", "0"},
                                           {0, "stride_a"},
                                           {0, "stride_b"},
                                           {0, "stride_c"},
                                           {0, "stride_d"},
                                           {0, "any_stride", "0", FlagKind::toggle},
                                           {0, "alpha", "1"},
                                           {0, "beta", "0"},
                                           {0, "scaleA", "0", FlagKind::toggle},
                                           {0, "scaleB", "0", FlagKind::toggle},
                                           {0, "scaleAlpha_vector", "0", FlagKind::toggle},
                                           {0, "bias_vector", "0", FlagKind::toggle},
                                           {0, "bias_type", "default"},
                                           {0, "bias_source", "d"},
                                           {0, "bias_stride", "0"},
                                           {0, "activation_type", "none"},
                                           {0, "activation_arg1", "0"},
                                           {0, "activation_arg2", "inf"},
                                           {'f', "function", "matmul", FlagKind::fixed},
                                           {0, "alphai", "0", FlagKind::fixed},
                                           {0, "betai", "0", FlagKind::fixed},
                                           {0, "scaleC", "0", FlagKind::fixed},
                                           {0, "scaleD", "0", FlagKind::fixed},
                                           {0, "amaxScaleA", "0", FlagKind::fixed},
                                           {0, "amaxScaleB", "0", FlagKind::fixed},
                                           {0, "amaxD", "0", FlagKind::fixed},
                                           {0, "swizzleA", "0", FlagKind::fixed},
                                           {0, "swizzleB", "0", FlagKind::fixed},
                                           {0, "use_e", "0", FlagKind::fixed},
                                           {0, "gradient", "0", FlagKind::fixed},
                                           {0, "grouped_gemm", "0", FlagKind::fixed}};

// Those of E have no effect without --use_e, and --scale_type is only how alpha and beta are passed.
constexpr FlagTable hipblaslt_table{
    "hipblaslt-bench", hipblaslt_flags,
    "--lde --stride_e --aux_type --scale_type -i --iters -j --cold_iters -v --verify --ulp --initialization "
    "--api_method --algo_method --solution_index --requested_solution --splitk --wgm --skip_slow_solution_ratio "
    "--streamk_tile_scheduling --hybrid_assignment_policy --uniform_summation_order --workspace --rotating --flush "
    "--use_gpu_timer --use_user_args --c_equal_d --c_noalias_d --device --hmm --print_kernel_info --log_function_name "
    "--dump_matrix --adaptive --adaptive_warmup_time --adaptive_sample_time --adaptive_measure_time "
    "--adaptive_max_measure_time --adaptive_min_iters --adaptive_max_iters --adaptive_noise_threshold "
    "--adaptive_stability_threshold --adaptive_stability_window --adaptive_stability_interval"};

enum class Scaling : std::uint8_t { none, scalar, vector };

/// Releases have spelt it as a switch, a letter and a number.
Scaling read_scaling(const ForeignLine& line, std::string_view name) {
    const std::string& word = line.word(name);
    if (word == "0") return Scaling::none;
    if (word == "1" || word == "s") return Scaling::scalar;
    if (word == "2" || word == "v") return Scaling::vector;
    line.refuse(name, "only 0 (none), 1 (a scalar) and 2 (a vector) are supported");
}

void read_blas_scales(const ForeignLine& line, BlasProduct& product) {
    const Scaling a = read_scaling(line, "scaleA"), b = read_scaling(line, "scaleB");
    const bool has_alphas = line.is_on("scaleAlpha_vector");
    if (has_alphas && a == Scaling::vector) line.refuse("scaleA", "a vector cannot go with --scaleAlpha_vector");
    product.has_scalar_scale = a == Scaling::scalar || b == Scaling::scalar;
    product.has_row_scales = a == Scaling::vector || has_alphas;
    product.has_column_scales = b == Scaling::vector;
}

std::optional<DataType> read_bias(const ForeignLine& line, const BlasProduct& product) {
    // A log describes the bias even if there is none.
    if (!line.is_on("bias_vector")) return std::nullopt;
    if (line.word("bias_source") != "d") line.refuse("bias_source", "only d is supported");
    if (product.batch > 1 && read_size(line, "bias_stride") != 0)
        line.refuse("bias_stride", "only one bias for the whole batch is supported");
    return line.word("bias_type") == "default" ? product.d.type : read_blas_type(line, "bias_type");
}

std::string_view read_blas_activation(const ForeignLine& line) {
    // Its GELU is the tanh form.
    constexpr std::string_view ours[] = {"", "relu", "fast_gelu", "silu", "sigmoid", "clamp"};
    const std::string_view name =
        ours[line.choice("activation_type", {"none", "relu", "gelu", "swish", "sigmoid", "clamp"})];
    if (name != "clamp") return name;
    if (line.number_as<float>("activation_arg1") != clamp_floor)
        line.refuse("activation_arg1", "a clamp must start at 0");
    if (line.word("activation_arg2") == "inf") return "relu";
    if (line.number_as<float>("activation_arg2") != clamp_ceiling)
        line.refuse("activation_arg2", "a clamp must end at 6");
    return name;
}

void read_compute_inputs(const ForeignLine& line, BlasProduct& product) {
    const auto type = [&](std::string_view name, const BlasMatrix& matrix) {
        return line.has(name) ? read_blas_type(line, name) : stored_as(matrix.type);
    };
    const DataType a = type("compute_input_typeA", product.a), b = type("compute_input_typeB", product.b);
    if (a == stored_as(product.a.type) && b == stored_as(product.b.type)) return;
    if (a != b)
        invalid("{}: A and B must be rounded to one type", line.quoted({"compute_input_typeA", "compute_input_typeB"}));
    product.compute = a;
}

}  // namespace

NamedLines translate_hipblaslt(Words words) {
    const ForeignLine line(hipblaslt_table, words);
    BlasProduct product = read_blas_flags(line, "transA", "transB");
    // An array of pointers has no strides.
    if (line.is_on("batch_mode")) {
        for (BlasMatrix* matrix : {&product.a, &product.b, &product.c, &product.d}) matrix->batch_stride.reset();
    }
    read_compute_type(line, product);
    read_compute_inputs(line, product);
    read_blas_scales(line, product);
    product.bias = read_bias(line, product);
    product.activation = read_blas_activation(line);
    return {named_line(product, line)};
}

}  // namespace ck::profiler::replay
