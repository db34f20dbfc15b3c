// Composable Kernel's lines contraction_scale and contraction_bilinear.
#include "cli/controls.hpp"
#include "cli/flag_values.hpp"
#include "ops/contraction/contraction_commands.hpp"
#include "ops/contraction/contraction_task.hpp"

namespace ck::profiler {
namespace {

struct PositionalContraction {
    const char* name;
    const char* epilogue;
    bool has_d;

    std::string arguments() const {
        return fmt::format(
            "dtype compute rank layout verify init log time alpha {}M N K [StridesA StridesB StridesE{}]",
            has_d ? "beta " : "", has_d ? " [StridesD]" : "");
    }
};

constexpr PositionalContraction positional_contractions[] = {{"contraction_scale", "alpha", false},
                                                             {"contraction_bilinear", "bilinear", true}};

std::vector<NumberedType> contraction_types() {
    return {{0, DataType::f32}, {1, DataType::f64}, {2, DataType::f16}, {3, DataType::bf16}};
}

/// Of the narrower compute types only bf16 has instances. The others permit a rounding that is then left out.
std::optional<DataType> rounding_of(DataType type, DataType compute) {
    using enum DataType;
    if (type == f32 ? compute == f64 : compute != f32 && (type != f64 || compute != f64))
        invalid("{} computed in {}: this data_type & layout is not implemented", to_string(type), to_string(compute));
    return compute == bf16 ? std::optional(bf16) : std::nullopt;
}

/// Of an operand that is packed with K as its fastest side, or as its slowest.
Sizes operand_strides(const Sizes& side, const Sizes& k, bool is_k_fastest) {
    Sizes order = numbers_from(0, side.size() + k.size());
    if (!is_k_fastest) std::ranges::rotate(order, order.begin() + std::ssize(side));
    return strides_in_order(lengths_with({}, side, k), order);
}

UpstreamSummary contraction_summary(DataType type, int layout, const ContractionShape& shape) {
    const auto major = [](bool is_k_fastest) { return is_k_fastest ? "RowMajor" : "ColumnMajor"; };
    const auto list = [](const Sizes& sizes) { return fmt::format("{} ", fmt::join(sizes, " ")); };
    return {
        fmt::format("Best Perf for datatype = {} ALayout =  {} BLayout =  {} CDELayout =  RowMajor M = {} N = {} "
                    "K = {} StridesA = {} StridesB = {} StridesE = {} : {{measurement}}",
                    to_string(type), major(layout < 2), major(layout % 2 == 0), list(shape.m), list(shape.n),
                    list(shape.k), list(shape.a.strides), list(shape.b.strides), list(shape.out.strides))};
}

Job parse_contraction(const PositionalContraction& op, std::span<const std::string> words, const Options& inherited) {
    const std::size_t leading = op.has_d ? 10 : 9;
    const std::size_t rank = words.size() > leading ? parse_number<unsigned>(words[2], "rank") : 0;
    const auto has_strides_for = [&](std::size_t tensors) {
        return words.size() == leading + rank * (3 + 2 * tensors);
    };
    const bool has_d_strides = op.has_d && has_strides_for(4), has_strides = has_d_strides || has_strides_for(3);
    if (rank < 1 || rank > max_contraction_rank || !(has_strides || has_strides_for(0))) {
        invalid(
            "{} takes {} + 3 R arguments with a rank R from 1 to 6, and perhaps strides, not {}\nusage: ckProfiler {} "
            "{}\n{}; compute has the same codes\n"
            "  layout   0 A[m,k] B[n,k], 1 A[m,k] B[k,n], 2 A[k,m] B[n,k], 3 A[k,m] B[k,n]\n{}\n"
            "M, N and K are R lengths each, and each list of strides has 2 R",
            op.name, leading, words.size(), op.name, op.arguments(), type_help(contraction_types()), controls_help);
    }
    const DataType type = type_of(contraction_types(), words[0]);
    const int layout = parse_number<int>(words[3], "layout");
    if (layout < 0 || layout > 3) invalid("layout {}: this data_type & layout is not implemented", layout);

    const auto lengths = [&](std::size_t side) {
        return numbers_of(words.subspan(leading + side * rank, rank), "a length");
    };
    const auto strides = [&](std::size_t tensor) {
        return numbers_of(words.subspan(leading + rank * (3 + 2 * tensor), 2 * rank), "a stride");
    };
    ContractionShape shape{.m = lengths(0), .n = lengths(1), .k = lengths(2)};
    shape.a.strides = has_strides ? strides(0) : operand_strides(shape.m, shape.k, layout < 2);
    shape.b.strides = has_strides ? strides(1) : operand_strides(shape.n, shape.k, layout % 2 == 0);
    if (has_strides) shape.out.strides = strides(2);
    if (op.has_d) shape.ds.push_back({has_d_strides ? strides(3) : shape.out.strides});

    auto task = std::make_unique<ContractionTask>(
        ContractionSettings{.a = type,
                            .b = type,
                            .out = type,
                            .shape = shape,
                            .epilogue = &find_epilogue(op.epilogue),
                            .compute = rounding_of(type, type_of(contraction_types(), words[1])),
                            .alpha = parse_number<float>(words[8], "alpha"),
                            .beta = op.has_d ? parse_number<float>(words[9], "beta") : 1});
    UpstreamSummary summary = contraction_summary(type, layout, task->shape());
    return {std::move(task), with_controls(inherited, words.subspan(4)), std::move(summary)};
}

}  // namespace

std::vector<PositionalCommand> positional_contraction_commands() {
    std::vector<PositionalCommand> commands;
    for (const PositionalContraction& op : positional_contractions) {
        commands.push_back({op.name, op.arguments(), [&op](std::span<const std::string> words, const Options& options) {
                                return parse_contraction(op, words, options);
                            }});
    }
    return commands;
}

}  // namespace ck::profiler
