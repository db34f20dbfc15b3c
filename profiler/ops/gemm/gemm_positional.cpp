// Reads the lines of gemm_positional_table.hpp.
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "cli/controls.hpp"
#include "cli/flag_values.hpp"
#include "ops/gemm/composed_tasks.hpp"
#include "ops/gemm/gemm_commands.hpp"
#include "ops/gemm/gemm_positional_table.hpp"
#include "ops/gemm/grouped_gemm_task.hpp"
#include "ops/linear/tasks.hpp"

namespace ck::profiler {
namespace {

// A graph holds every measured launch.
constexpr int max_runs = 100000;

std::string all_arguments(const PositionalGemm& op, std::string_view after_k) {
    return fmt::format("{}layout {}verify init log time M N K {}",
                       op.types[0].code == TypeCode::implied ? "" : "dtype ", op.linear_flags.empty() ? "" : "tile ",
                       after_k);
}

std::string usage(const PositionalGemm& op) {
    std::string types;
    for (const TypeCode& type : op.types) {
        types += fmt::format("{}{} {}", types.empty() ? "" : ", ",
                             type.code == TypeCode::implied ? "always" : fmt::to_string(type.code), to_string(type.a));
        if (type.b != type.a || type.out != type.a)
            types += fmt::format(" x {} to {}", to_string(type.b), to_string(type.out));
        if (type.compute) types += fmt::format(" computed in {}", to_string(*type.compute));
    }
    return fmt::format(R"(usage: ckProfiler {} {}
  dtype    {}
  layout   0 A[m,k] B[k,n], 1 A[m,k] B[n,k], 2 A[k,m] B[k,n], 3 A[k,m] B[n,k]; the output is [m,n]
{}
  strides  -1 means packed
For named flags, see ckProfiler gemm --help)",
                       op.name, all_arguments(op, op.arguments), types, controls_help);
}

/// The words of a line by the names of their positions.
FlagValues name_words(const PositionalGemm& op, std::span<const std::string> words) {
    std::set<std::size_t> counts;
    for (const std::string_view arguments : {op.arguments, op.older_arguments}) {
        if (arguments.empty()) continue;
        FlagValues named;
        std::istringstream names(all_arguments(op, arguments));
        std::size_t position = 0;
        for (std::string name; names >> name; ++position) {
            if (name.starts_with('[')) counts.insert(position);
            std::erase_if(name, [](char letter) { return letter == '[' || letter == ']'; });
            if (position < words.size()) named[name] = words[position];
        }
        counts.insert(position);
        const bool ignores_more = named.contains("skBlocks");
        if (counts.contains(words.size()) || ignores_more) return named;
    }
    invalid("{} takes {} arguments, not {}\n{}", op.name, fmt::join(counts, " or "), words.size(), usage(op));
}

class Line {
public:
    Line(const PositionalGemm& op, std::span<const std::string> words)
        : op_(op), words_(name_words(op, words)), text_(fmt::format("{} {}", op.name, fmt::join(words, " "))) {}

    Job job(const Options& inherited) const {
        Job job{.task = nullptr, .options = options(inherited)};
        std::vector<GemmSettings> groups(is_grouped() ? list("M").size() : 1, types_and_epilogue());
        for (std::size_t i = 0; i < groups.size(); ++i) groups[i].shape = shape(i, groups.size());
        if (is_grouped()) {
            job.task = std::make_unique<GroupedGemmTask>(groups);
        } else if (has("tile")) {
            job.task = linear_task(groups[0]);
        } else {
            job.task = product_task(groups[0]);
        }
        const bool has_flop = op_.summary != SummaryForm::brief_without_flop;
        job.upstream = {.format = summary_format(groups[0]),
                        .split_label = op_.sweep.empty() ? "" : "KBatch",
                        .needs_timing = op_.summary == SummaryForm::brief_and_split || !has_flop,
                        .time_width = has("Batch") ? 1 : 10,
                        .has_flop = has_flop};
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
        } else if (has("strategy")) {
            options.knobs = stream_k_knobs();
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

    /// The strategies above 0 differ in how many waves they share out. Ours always shares the last.
    std::vector<Knobs> stream_k_knobs() const {
        const int strategy = number("strategy"), grid = number("gridSize");
        if (strategy < -1 || strategy > 4)
            invalid("strategy is {} but must be 0 (off), 1 to 4 (on) or -1 (both)", strategy);
        const Knobs off{.stream_k_blocks = 0}, on{.stream_k_blocks = grid > 0 ? grid : Knobs::all_blocks};
        return strategy < 0 ? std::vector{off, on} : std::vector{strategy == 0 ? off : on};
    }

    std::unique_ptr<Task> product_task(GemmSettings settings) const {
        if (op_.sequel == Sequel::none) return std::make_unique<GemmTask>(settings);
        if (settings.shape.n == 0) invalid("N is 0, but a row must have an element to have a mean");
        const auto ds = settings.shape.ds;
        if (op_.sequel == Sequel::layer_norm) {
            settings.shape.ds = {ds[0]};
            return make_gemm_norm_task(text_, settings, ds[1]);
        }
        settings.shape.ds = {default_storage(Spread::per_column), ds[0]};
        return make_gemm_means_task(text_, settings);
    }

    std::unique_ptr<Task> linear_task(const GemmSettings& settings) const {
        const bool shares_scales = number("tile") == 0 && op_.linear_flags.contains("block-scales");
        if (number("tile") != 1 && !shares_scales)
            invalid("tile {}: this data_type & layout is not implemented", number("tile"));
        const GemmShape& sizes = settings.shape;
        FlagValues flags = op_.linear_flags;
        const auto add = [&](const char* flag, const auto& value) { flags[flag] = fmt::to_string(value); };
        add("dtype", flag_value(settings.a.type));
        add("b-dtype", flag_value(settings.b.type));
        add("m", sizes.m);
        add("n", sizes.n);
        add("k", sizes.k);
        if (sizes.a.ld) add("lda", *sizes.a.ld);
        if (sizes.b.ld.value_or(sizes.k) != sizes.k) add("ldb", *sizes.b.ld);
        if (sizes.out.ld) add("ldc", *sizes.out.ld);
        return shares_scales ? make_shared_scales_task(text_, linear_task_of(flags)) : linear_task_of(flags);
    }

    GemmSettings types_and_epilogue() const {
        const int dtype = has("dtype") ? number("dtype") : TypeCode::implied, layout = number("layout");
        const auto type = std::ranges::find(op_.types, dtype, &TypeCode::code);
        if (type == op_.types.end() || layout < type->first_layout || layout >= type->layouts) {
            invalid("{}layout {}: this data_type & layout is not implemented",
                    has("dtype") ? fmt::format("dtype {}, ", dtype) : "", layout);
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
                        .out = storage(has("StrideE")   ? "E"
                                       : has("StrideH") ? "H"
                                                        : "C")};
        for (const std::string d : {"D0", "D1"}) {
            if (has("Stride" + d)) shape.ds.push_back(storage(d));
        }
        // Where the line has no stride for its D, that lies like the output.
        if (shape.ds.empty() && !find_epilogue(op_.epilogue).ds.empty())
            shape.ds.push_back({.ld = shape.out.ld.value_or(shape.n)});
        return shape;
    }

    std::string summary_format(const GemmSettings& settings) const {
        if (op_.summary == SummaryForm::brief || op_.summary == SummaryForm::brief_without_flop)
            return "Best Perf: {measurement}";
        if (op_.summary == SummaryForm::brief_and_split) return "Best Perf: {measurement}, KBatch = {split}";
        const GemmShape& shape = settings.shape;
        const DataType out = settings.out.type;
        const bool has_batch = op_.summary == SummaryForm::batch_and_split;
        const char* const ending = has_batch                                     ? " KBatch = {split}:"
                                   : op_.summary == SummaryForm::sizes_and_split ? " KBatch = {split} :"
                                   : op_.summary == SummaryForm::sizes_and_grid
                                       ? " Grid_size = {blocks} Stream-K selection strategy = {strategy} :"
                                       : " :";
        const auto layout = [](Operand operand) { return operand.layout == Layout::row ? "RowMajor" : "ColumnMajor"; };
        return fmt::format(
            "Best Perf for datatype = {} ALayout =  {} BLayout =  {}{} M = {} N = {} K = {} StrideA = {} StrideB = {} "
            "Stride{} = {}{} {{measurement}}",
            out == DataType::i8   ? "int8"
            : out == DataType::f8 ? "fp8"
                                  : to_string(out),
            layout(settings.a), layout(settings.b), has_batch ? fmt::format(" B = {}", shape.batch) : "", shape.m,
            shape.n, shape.k, shape.a.ld.value_or(settings.a.layout == Layout::row ? shape.k : shape.m),
            shape.b.ld.value_or(settings.b.layout == Layout::row ? shape.n : shape.k), has("StrideE") ? "E" : "C",
            shape.out.ld.value_or(shape.n), ending);
    }

    const PositionalGemm& op_;
    FlagValues words_;
    std::string text_;
};

}  // namespace

std::vector<PositionalCommand> positional_gemm_commands() {
    std::vector<PositionalCommand> commands;
    for (const PositionalGemm& op : positional_gemms()) {
        commands.push_back({op.name, all_arguments(op, op.arguments),
                            [&op](std::span<const std::string> words, const Options& options) {
                                return Line(op, words).job(options);
                            }});
    }
    return commands;
}

}  // namespace ck::profiler
