// Reads the lines of gemm_positional_table.hpp.
#include <fmt/ranges.h>

#include <sstream>

#include "cli/controls.hpp"
#include "ops/gemm/gemm_commands.hpp"
#include "ops/gemm/gemm_positional_table.hpp"
#include "ops/gemm/grouped_gemm_task.hpp"

namespace ck::profiler {
namespace {

constexpr std::string_view common_arguments = "dtype layout verify init log time M N K";
// A graph holds every measured launch.
constexpr int max_runs = 100000;

std::string usage(const PositionalGemm& op) {
    std::string types;
    for (const TypeCode& type : op.types) {
        types += fmt::format("{}{} {}", types.empty() ? "" : ", ", type.code, to_string(type.a));
        if (type.b != type.a || type.out != type.a)
            types += fmt::format(" x {} to {}", to_string(type.b), to_string(type.out));
        if (type.compute) types += fmt::format(" computed in {}", to_string(*type.compute));
    }
    return fmt::format(R"(usage: ckProfiler {} {} {}
  dtype    {}
  layout   0 A[m,k] B[k,n], 1 A[m,k] B[n,k], 2 A[k,m] B[k,n], 3 A[k,m] B[n,k]; the output is [m,n]
{}
  strides  -1 means packed
For named flags, see ckProfiler gemm --help)",
                       op.name, common_arguments, op.arguments, types, controls_help);
}

/// The words of a line by the names of their positions.
FlagValues name_words(const PositionalGemm& op, std::span<const std::string> words) {
    FlagValues named;
    std::vector<std::size_t> counts;
    std::istringstream names(fmt::format("{} {}", common_arguments, op.arguments));
    std::size_t position = 0;
    for (std::string name; names >> name; ++position) {
        if (name.starts_with('[')) counts.push_back(position);
        std::erase_if(name, [](char letter) { return letter == '[' || letter == ']'; });
        if (position < words.size()) named[name] = words[position];
    }
    counts.push_back(position);
    const bool ignores_more = named.contains("skBlocks");
    if (std::ranges::count(counts, words.size()) == 0 && !ignores_more) {
        invalid("{} takes {} arguments, not {}\n{}", op.name, fmt::join(counts, " or "), words.size(), usage(op));
    }
    return named;
}

class Line {
public:
    Line(const PositionalGemm& op, std::span<const std::string> words) : op_(op), words_(name_words(op, words)) {}

    Job job(const Options& inherited) const {
        Job job{.task = nullptr, .options = options(inherited)};
        std::vector<GemmSettings> groups(is_grouped() ? list("M").size() : 1, types_and_epilogue());
        for (std::size_t i = 0; i < groups.size(); ++i) groups[i].shape = shape(i, groups.size());
        if (is_grouped()) {
            job.task = std::make_unique<GroupedGemmTask>(groups);
        } else {
            job.task = std::make_unique<GemmTask>(groups[0]);
        }
        job.upstream = {.format = summary_format(job.task->problem()),
                        .split_label = op_.sweep.empty() ? "" : "KBatch",
                        .needs_timing = op_.summary == SummaryForm::brief_and_split,
                        .time_width = has("Batch") ? 1 : 10};
        return job;
    }

private:
    bool is_grouped() const { return std::string_view(op_.name).starts_with("grouped"); }
    bool has(std::string_view name) const { return words_.contains(name); }
    std::vector<std::int64_t> list(const std::string& name) const {
        return parse_list<std::int64_t>(words_.at(name), name);
    }

    template <class Number = int>
    Number number(const std::string& name) const {
        return parse_number<Number>(words_.at(name), name);
    }

    int runs(const std::string& name, int least) const {
        const int count = number(name);
        if (count < least || count > max_runs)
            invalid("{} is {} but must be from {} to {}", name, count, least, max_runs);
        return count;
    }

    Options options(Options options) const {
        options = with_controls(
            options, std::vector{words_.at("verify"), words_.at("init"), words_.at("log"), words_.at("time")});
        if (has("warmup")) options.runs = {.warm_up = runs("warmup", 0), .measured = runs("iterations", 1)};
        // Buffers always rotate through more than the cache, so the amount is only checked.
        if (has("rotatingMiB")) number("rotatingMiB");
        if (has("skBlocks")) {
            options.knobs = {{.stream_k_blocks = number("skBlocks")}};
            options.insists_on_split = false;
        } else if (!op_.sweep.empty()) {
            const int slices = has("KBatch") ? number("KBatch") : 1;
            options.knobs.clear();
            options.insists_on_split = false;
            for (const int count : slices > 0 ? std::vector{slices} : op_.sweep)
                options.knobs.push_back({.split_k = count});
        }
        return options;
    }

    GemmSettings types_and_epilogue() const {
        const int dtype = number("dtype"), layout = number("layout");
        const auto type = std::ranges::find(op_.types, dtype, &TypeCode::code);
        if (type == op_.types.end() || layout < type->first_layout || layout >= type->layouts) {
            invalid("dtype {}, layout {}: this data_type & layout is not implemented", dtype, layout);
        }
        return {.a = {type->a, layout < 2 ? Layout::row : Layout::col},
                .b = {type->b, layout % 2 == 0 ? Layout::row : Layout::col},
                .out = {type->out, Layout::row},
                .shape = {},
                .epilogue = &find_epilogue(op_.epilogue),
                .d_type = type->ds,
                .compute = type->compute,
                .alpha = has("alpha") ? number<float>("alpha") : 1,
                .beta = has("beta") ? number<float>("beta") : 1};
    }

    GemmShape shape(std::size_t group, std::size_t groups) const {
        const auto size = [&](const std::string& name) {
            if (!is_grouped()) return number<std::int64_t>(name);
            const std::vector<std::int64_t> sizes = list(name);
            if (sizes.size() != groups) invalid("{} has {} values but M has {}", name, sizes.size(), groups);
            return sizes[group];
        };
        const std::int64_t least_stride = op_.arguments.ends_with("[skBlocks]") ? 1 : 0;
        const auto stride = [&](const std::string& name) {
            return has(name) && size(name) >= least_stride ? std::optional(size(name)) : std::nullopt;
        };
        const auto storage = [&](const std::string& matrix) {
            return MatrixStorage{.ld = stride("Stride" + matrix), .batch_stride = stride("BatchStride" + matrix)};
        };
        GemmShape shape{.m = size("M"),
                        .n = size("N"),
                        .k = size("K"),
                        .batch = has("Batch") ? size("Batch") : 1,
                        .a = storage("A"),
                        .b = storage("B"),
                        .out = storage(has("StrideE") ? "E" : "C")};
        for (const std::string d : {"D0", "D1"}) {
            if (has("Stride" + d)) shape.ds.push_back(storage(d));
        }
        return shape;
    }

    std::string summary_format(const Problem& problem) const {
        if (op_.summary == SummaryForm::brief) return "Best Perf: {measurement}";
        if (op_.summary == SummaryForm::brief_and_split) return "Best Perf: {measurement}, KBatch = {split}";
        const Signature& signature = problem.signature();
        const GemmShape& shape = gemm_shape(problem);
        const DataType out = signature.out.type;
        const auto layout = [](Operand operand) { return operand.layout == Layout::row ? "RowMajor" : "ColumnMajor"; };
        return fmt::format(
            "Best Perf for datatype = {} ALayout =  {} BLayout =  {} M = {} N = {} K = {} StrideA = {} StrideB = {} "
            "Stride{} = {}{} : {{measurement}}",
            out == DataType::i8   ? "int8"
            : out == DataType::f8 ? "fp8"
                                  : to_string(out),
            layout(signature.a[0]), layout(signature.b[0]), shape.m, shape.n, shape.k, shape.a.ld.value_or(0),
            shape.b.ld.value_or(0), has("StrideE") ? "E" : "C", shape.out.ld.value_or(0),
            op_.summary == SummaryForm::sizes_and_split ? " KBatch = {split}" : "");
    }

    const PositionalGemm& op_;
    FlagValues words_;
};

}  // namespace

std::vector<PositionalCommand> positional_gemm_commands() {
    std::vector<PositionalCommand> commands;
    for (const PositionalGemm& op : positional_gemms()) {
        commands.push_back({op.name, fmt::format("{} {}", common_arguments, op.arguments),
                            [&op](std::span<const std::string> words, const Options& options) {
                                return Line(op, words).job(options);
                            }});
    }
    return commands;
}

}  // namespace ck::profiler
