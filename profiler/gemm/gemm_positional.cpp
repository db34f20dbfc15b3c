// Composable Kernel's positional GEMM line.
#include "cli/words.hpp"
#include "gemm/gemm_commands.hpp"
#include "gemm/gemm_task.hpp"

namespace ck::profiler {
namespace {

constexpr const char* usage =
    R"(usage: ckProfiler gemm dtype layout verify init log time M N K StrideA StrideB StrideC [warmup iterations]
  dtype    0 f32, 1 f16, 2 bf16, 3 int8, 4 fp8
  layout   0 A[m,k] B[k,n], 1 A[m,k] B[n,k], 2 A[k,m] B[k,n], 3 A[k,m] B[n,k]; C is [m,n]
  verify   0 no, 1 yes
  init     0 ones, 1 small integers, 2 decimals
  log      0 no, 1 print the tensors
  time     0 no, 1 yes
  strides  -1 means packed
For named flags, see ckProfiler gemm --help)";

struct TypeCode {
    DataType type;
    const char* name;
};
constexpr TypeCode type_codes[] = {{DataType::f32, "f32"},
                                   {DataType::f16, "f16"},
                                   {DataType::bf16, "bf16"},
                                   {DataType::i8, "int8"},
                                   {DataType::f8, "fp8"}};

// A graph holds every measured launch.
constexpr std::int64_t max_runs = 100000;

const char* layout_name(Operand operand) { return operand.layout == Layout::row ? "RowMajor" : "ColumnMajor"; }

Job parse_gemm(std::span<const std::string> words, Options options) {
    if (words.size() != 12 && words.size() != 14)
        invalid("gemm takes 12 or 14 arguments, not {}\n{}", words.size(), usage);
    auto read = [&, position = 0](std::string_view name) mutable {
        return parse_number<std::int64_t>(words[position++], name);
    };
    const auto read_stride = [&](std::string_view name) {
        const std::int64_t stride = read(name);
        return stride < 0 ? MatrixStorage{} : MatrixStorage{.ld = stride};
    };
    const auto read_runs = [&](std::string_view name, std::int64_t least) {
        const std::int64_t runs = read(name);
        if (runs < least || runs > max_runs) invalid("{} is {} but must be from {} to {}", name, runs, least, max_runs);
        return static_cast<int>(runs);
    };

    const std::int64_t dtype = read("dtype");
    const std::int64_t layout = read("layout");
    if (dtype < 0 || dtype >= std::ssize(type_codes) || layout < 0 || layout > 3) {
        invalid("dtype {}, layout {}: this data_type & layout is not implemented", dtype, layout);
    }
    options.verify &= read("verify") != 0;
    const std::int64_t init = read("init");
    options.fill = init == 0 ? Fill::ones : init == 1 ? Fill::small_integers : Fill::uniform;
    options.print_tensors = read("log") != 0;
    options.time &= read("time") != 0;

    const DataType type = type_codes[dtype].type;
    const GemmSettings settings{.a = {type, layout < 2 ? Layout::row : Layout::col},
                                .b = {type, layout % 2 == 0 ? Layout::row : Layout::col},
                                .out = {type, Layout::row},
                                .shape = {.m = read("M"),
                                          .n = read("N"),
                                          .k = read("K"),
                                          .a = read_stride("StrideA"),
                                          .b = read_stride("StrideB"),
                                          .out = read_stride("StrideC")}};
    if (words.size() == 14) options.runs = {.warm_up = read_runs("warmup", 0), .measured = read_runs("iterations", 1)};

    auto task = std::make_unique<GemmTask>(settings);
    const GemmShape& shape = gemm_shape(task->problem());
    std::string prefix = fmt::format(
        "Best Perf for datatype = {} ALayout =  {} BLayout =  {} M = {} N = {} K = {} StrideA = {} StrideB = {} "
        "StrideC = {} : ",
        type_codes[dtype].name, layout_name(settings.a), layout_name(settings.b), shape.m, shape.n, shape.k,
        shape.a.ld.value_or(0), shape.b.ld.value_or(0), shape.out.ld.value_or(0));
    return {std::move(task), options, UpstreamSummary{std::move(prefix)}};
}

}  // namespace

std::vector<PositionalCommand> positional_gemm_commands() {
    return {
        {"gemm", "dtype layout verify init log time M N K StrideA StrideB StrideC [warmup iterations]", parse_gemm}};
}

}  // namespace ck::profiler
