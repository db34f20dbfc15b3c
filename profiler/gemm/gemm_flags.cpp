// ckProfiler gemm --m ... --n ... --k ...
#include "cli/words.hpp"
#include "gemm/gemm_commands.hpp"
#include "gemm/gemm_task.hpp"

namespace ck::profiler {
namespace {

std::string text_or(const FlagValues& values, std::string_view flag, const std::string& otherwise) {
    const auto found = values.find(flag);
    return found == values.end() ? otherwise : found->second;
}

template <class Number>
std::optional<Number> number(const FlagValues& values, std::string_view flag) {
    const auto found = values.find(flag);
    if (found == values.end()) return std::nullopt;
    return parse_number<Number>(found->second, fmt::format("--{}", flag));
}

std::unique_ptr<Task> make_gemm_task(const FlagValues& values) {
    const std::string layout = lower_case(text_or(values, "layout", "rcr"));
    if (layout.size() != 3 || layout.find_first_not_of("rc") != std::string::npos) {
        invalid("--layout is '{}' but must be three letters, r or c, for A, B and C", layout);
    }
    const auto operand = [&](int position, std::string_view flag, DataType otherwise) {
        return Operand{parse_data_type(text_or(values, flag, std::string(to_string(otherwise)))),
                       layout[position] == 'r' ? Layout::row : Layout::col};
    };
    const auto size = [&](std::string_view flag) { return number<std::int64_t>(values, flag); };
    const Operand a = operand(0, "dtype", DataType::f16);
    const GemmSettings settings{.a = a,
                                .b = operand(1, "b-dtype", a.type),
                                .out = operand(2, "out-dtype", default_output_type(a.type)),
                                .shape = {.m = size("m").value_or(0),
                                          .n = size("n").value_or(0),
                                          .k = size("k").value_or(0),
                                          .batch = size("batch").value_or(1),
                                          .a = {.ld = size("lda")},
                                          .b = {.ld = size("ldb")},
                                          .out = {.ld = size("ldc")}},
                                .epilogue = &find_epilogue(text_or(values, "epilogue", "none")),
                                .alpha = number<float>(values, "alpha").value_or(1),
                                .beta = number<float>(values, "beta").value_or(1)};
    if ((values.contains("alpha") || values.contains("beta")) &&
        settings.epilogue->combination != Combination::bilinear) {
        invalid("--alpha and --beta need --epilogue bilinear");
    }
    return std::make_unique<GemmTask>(settings);
}

}  // namespace

NamedCommand gemm_command() {
    return {"gemm",
            "Profile C = A * B, where A is M x K and B is K x N",
            {{"m", "N", "Rows of A and C", true},
             {"n", "N", "Columns of B and C", true},
             {"k", "N", "Columns of A, rows of B", true},
             {"dtype", "TYPE", "f16 bf16 f32 tf32 f64 i8 f8 bf8 [f16]"},
             {"b-dtype", "TYPE", "The type of B, if it is not that of A"},
             {"out-dtype", "TYPE", "The type of C [i32 for i8, bf16 for fp8, else that of A]"},
             {"layout", "XXX", "r (row-major) or c for each of A, B and C [rcr]"},
             {"batch", "N", "Independent products [1]"},
             {"lda", "N", "Leading dimension of A [packed]"},
             {"ldb", "N", "Leading dimension of B [packed]"},
             {"ldc", "N", "Leading dimension of C [packed]"},
             {"epilogue", "NAME", epilogue_names() + " [none]"},
             {"alpha", "X", "bilinear gives alpha * A * B + beta * D [1]"},
             {"beta", "X", "[1]"}},
            make_gemm_task};
}

}  // namespace ck::profiler
