// Composable Kernel's positional GEMM lines. Each begins: [dtype] layout [tile] verify init log time M N K.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"

namespace ck::profiler {

/// What a value of `dtype` means.
struct TypeCode {
    /// The code of a line that has no `dtype`.
    static constexpr int implied = -1;

    int code;
    DataType a, b, out;
    int layouts = 4;  // the codes below this are implemented
    int first_layout = 0;
    std::optional<DataType> compute{};
    std::optional<DataType> ds{};
};

enum class SummaryForm : std::uint8_t {
    sizes,            // Best Perf for datatype = ...
    sizes_and_split,  // the same with KBatch
    sizes_and_grid,   // with the blocks of stream-K
    batch_and_split,  // with the batch and KBatch
    brief,            // Best Perf: ...
    brief_and_split,
    brief_without_flop,
};

/// What is computed from the rows of the product.
enum class Sequel : std::uint8_t { none, layer_norm, means };

struct PositionalGemm {
    const char* name;
    /// The arguments after K. Those in one pair of brackets come together or not at all.
    std::string_view arguments;
    std::vector<TypeCode> types;
    SummaryForm summary = SummaryForm::brief;
    const char* epilogue = "none";
    /// What a KBatch of 0 or less tries.
    std::vector<int> sweep{};
    /// The arguments of an earlier release. Their counts differ from today's.
    std::string_view older_arguments{};
    /// If there are any, it is a linear problem with these named flags, and the line has a `tile`. That is 1, or with
    /// block scales also 0, where 128 rows of A share a scale.
    FlagValues linear_flags{};
    Sequel sequel = Sequel::none;
};

inline const std::vector<PositionalGemm>& positional_gemms() {
    using enum DataType;
    using enum SummaryForm;
    const auto all = [](int code, DataType type, int layout_count = 4) {
        return TypeCode{code, type, type, type, layout_count};
    };
    const std::vector<TypeCode> int8_weights{{0, f16, i8, f16, 1}, {1, bf16, i8, bf16, 1}};
    const std::vector<int> universal_sweep{1, 2, 4, 8, 16, 19, 32, 38};
    const std::vector<int> grouped_sweep{1, 2, 4, 8, 12, 16, 20, 24, 32, 48, 64};
    const std::vector<TypeCode> universal_types{
        all(1, f16, 2), all(2, bf16), {4, f8, f16, f16, 2}, {5, f16, f8, f16, 2}, {7, f8, f8, bf16, 2}};
    // clang-format off
    static const std::vector<PositionalGemm> table{
        {"gemm", "StrideA StrideB StrideC [warmup iterations]",
         {all(0, f32), all(1, f16), all(2, bf16), all(3, i8), all(4, f8)}, sizes},
        {"gemm_splitk", "StrideA StrideB StrideC KBatch [warmup iterations]",
         {all(0, f32), all(1, f16), {4, f8, f16, f16}, {5, f16, f8, f16}, {6, f16, f16, f16, 4, 0, f8}},
         sizes_and_split, "none", {1, 2, 4, 8, 12, 16, 19, 20, 32, 38}},
        {"gemm_universal", "StrideA StrideB StrideC KBatch [warmup iterations rotatingMiB]",
         universal_types, sizes_and_split, "none", universal_sweep},
        {"gemm_universal_streamk", "StrideA StrideB StrideC strategy gridSize [warmup iterations rotatingMiB]",
         universal_types, sizes_and_grid},
        {"gemm_universal_reduce", "StrideA StrideB StrideC KBatch [warmup iterations rotatingMiB]",
         {all(1, f16, 1), all(2, bf16, 1), {5, bf16, i8, bf16, 1}}, sizes_and_split, "none", universal_sweep},
        {"gemm_universal_batched",
         "StrideA StrideB StrideC BatchStrideA BatchStrideB BatchStrideC Batch KBatch [warmup iterations rotatingMiB]",
         {{0, bf16, bf16, bf16, 2, 1}, {1, f8, f8, bf16, 2, 1}}, batch_and_split, "none", universal_sweep,
         "StrideA StrideB StrideC BatchStrideA BatchStrideB BatchStrideC Batch [warmup iterations rotatingMiB]"},
        {"gemm_streamk", "StrideA StrideB StrideC [skBlocks]", {all(0, f32), all(1, f16)}, sizes},
        {"batched_gemm", "StrideA StrideB StrideC BatchStrideA BatchStrideB BatchStrideC Batch",
         {all(0, f32), all(1, f16), all(2, bf16), all(3, i8)}},
        {"batched_gemm_multi_d", "StrideA StrideB StrideC BatchStrideA BatchStrideB BatchStrideC Batch",
         {all(0, f16), all(1, i8)}},
        {"grouped_gemm", "StrideA StrideB StrideC [KBatch [warmup iterations]]",
         {all(1, f16), all(2, bf16), {4, f8, f16, f16, 1}, {5, f16, f8, f16, 1}}, brief_and_split, "none", grouped_sweep},
        {"grouped_gemm_fixed_nk", "StrideA StrideB StrideC [KBatch [warmup iterations]]",
         {{0, bf16, i8, bf16, 2}, all(1, f16, 2), {2, f16, f8, f16, 2}, {3, f16, i8, f16, 2}, all(4, bf16, 2)},
         brief_and_split, "none", grouped_sweep},
        {"grouped_gemm_tile_loop", "StrideA StrideB StrideC [warmup iterations]", {all(0, f16, 2)}},
        {"grouped_gemm_multiply_tile_loop", "StrideA StrideB StrideC [warmup iterations]",
         {{0, bf16, i8, bf16, 1}}, brief, "scale"},
        {"grouped_gemm_fastgelu", "StrideA StrideB StrideC", {all(1, f16)}, brief, "fastgelu"},
        {"gemm_bilinear", "StrideA StrideB StrideD0 StrideE alpha beta", {all(1, f16), all(3, i8)}, brief, "bilinear"},
        {"gemm_add", "StrideA StrideB StrideD0 StrideE", int8_weights, brief, "add"},
        {"gemm_add_relu", "StrideA StrideB StrideD0 StrideE", int8_weights, brief, "add_relu"},
        {"gemm_add_silu", "StrideA StrideB StrideD0 StrideE", int8_weights, brief, "add_silu"},
        {"gemm_fastgelu", "StrideA StrideB StrideE", {all(1, f16)}, brief, "fastgelu"},
        {"gemm_add_fastgelu", "StrideA StrideB StrideD0 StrideE",
         {all(1, f16), {4, f16, i8, f16, 1}, {5, bf16, i8, bf16, 1}}, brief, "add_fastgelu"},
        {"gemm_add_add_fastgelu", "StrideA StrideB StrideD0 StrideD1 StrideE", {all(1, f16)}, brief, "add_add_fastgelu"},
        {"gemm_add_multiply", "StrideA StrideB StrideD0 StrideD1 StrideE", {all(1, f16)}, brief, "add_multiply"},
        {"gemm_multiply_add", "StrideA StrideB StrideD0 StrideD1 StrideE",
         {all(0, f16, 2), {1, f16, f8, f16, 2, 0, {}, f32}}, brief, "multiply_add"},
        {"gemm_multiply_multiply", "StrideA StrideB StrideD0 StrideD1 StrideE [KBatch warmup iterations rotatingMiB]",
         {{7, f8, f8, bf16, 2, 1}, {8, i8, i8, bf16, 2, 1}, {10, f8, f8, f16, 2, 1}},
         sizes_and_split, "multiply_multiply", universal_sweep},
        {"gemm_quantization", "StrideA StrideB StrideE alpha", {all(TypeCode::implied, i8)}, brief, "truncate"},
        {.name = "gemm_add_relu_add_layernorm", .arguments = "StrideA StrideB StrideD0 StrideD1 StrideH",
         .types = {all(1, f16)}, .summary = brief_without_flop, .epilogue = "add_relu", .sequel = Sequel::layer_norm},
        {.name = "gemm_bias_add_reduce", .arguments = "StrideA StrideB StrideC StrideD0",
         .types = {all(1, f16)}, .epilogue = "bias+residual", .sequel = Sequel::means},
        {"gemm_ab_scale", "StrideA StrideB StrideE KBatch [warmup iterations rotatingMiB]",
         {{7, f8, f8, bf16, 2, 1}}, sizes, "none", universal_sweep,
         "StrideA StrideB StrideE [warmup iterations rotatingMiB]", {{"block-scales", ""}, {"scales-by-row", ""}}},
        {"gemm_b_scale", "StrideA StrideB StrideC KBatch [warmup iterations rotatingMiB]",
         {{8, f16, i4, f16, 2, 1}}, sizes_and_split, "none", universal_sweep,
         "", {{"group-size", "128"}, {"scale-dtype", "f16"}}},
    };
    // clang-format on
    return table;
}

}  // namespace ck::profiler
