// ckProfiler gemm --m ... --n ... --k ..., and grouped_gemm: from flags to settings and back.
#include <fmt/ranges.h>

#include "cli/epilogue_flags.hpp"
#include "ops/gemm/gemm_commands.hpp"
#include "ops/gemm/grouped_gemm_task.hpp"
#include "ops/linear/tasks.hpp"

namespace ck::profiler {
namespace {

using Size = std::optional<std::int64_t>;

/// A flag whose value may differ between groups.
struct SizeFlag {
    const char* name;
    const char* help;
    Size (*get)(const GemmShape&);
    void (*set)(GemmShape&, std::int64_t);
};

template <std::int64_t GemmShape::* Member>
constexpr SizeFlag extent_flag(const char* name, const char* help) {
    return {name, help, [](const GemmShape& shape) { return Size(shape.*Member); },
            [](GemmShape& shape, std::int64_t value) { shape.*Member = value; }};
}

template <MatrixStorage GemmShape::* Matrix, Size MatrixStorage::* Stride>
constexpr SizeFlag stride_flag(const char* name, const char* help) {
    return {name, help, [](const GemmShape& shape) { return shape.*Matrix.*Stride; },
            [](GemmShape& shape, std::int64_t value) { shape.*Matrix.*Stride = value; }};
}

template <std::size_t Index, Size MatrixStorage::* Stride = &MatrixStorage::ld>
constexpr SizeFlag d_flag(const char* name, const char* help) {
    return {name, help,
            [](const GemmShape& shape) { return Index < shape.ds.size() ? shape.ds[Index].*Stride : Size{}; },
            [](GemmShape& shape, std::int64_t value) {
                if (Index >= shape.ds.size())
                    invalid("--{}{} needs an --epilogue with that D", Stride == &MatrixStorage::ld ? "ldd" : "stride-d",
                            Index);
                shape.ds[Index].*Stride = value;
            }};
}

constexpr std::size_t required_sizes = 3;
constexpr SizeFlag size_flags[] = {
    extent_flag<&GemmShape::m>("m", "Rows of A and C"),
    extent_flag<&GemmShape::n>("n", "Columns of B and C"),
    extent_flag<&GemmShape::k>("k", "Columns of A, rows of B"),
    extent_flag<&GemmShape::batch>("batch", "Independent products [1]"),
    stride_flag<&GemmShape::a, &MatrixStorage::ld>("lda", "Leading dimension of A [packed]"),
    stride_flag<&GemmShape::b, &MatrixStorage::ld>("ldb", "Leading dimension of B [packed]"),
    stride_flag<&GemmShape::out, &MatrixStorage::ld>("ldc", "Leading dimension of C [packed]"),
    d_flag<0>("ldd0", "Leading dimension of the first D; 0 repeats one vector [as the epilogue implies]"),
    d_flag<1>("ldd1", "The same for the second D"),
    d_flag<2>("ldd2", "The same for the third"),
    d_flag<3>("ldd3", "The same for the fourth"),
    stride_flag<&GemmShape::a, &MatrixStorage::batch_stride>("stride-a",
                                                             "From one batch entry of A to the next [packed]"),
    stride_flag<&GemmShape::b, &MatrixStorage::batch_stride>("stride-b", "The same for B"),
    stride_flag<&GemmShape::out, &MatrixStorage::batch_stride>("stride-c", "The same for C"),
    d_flag<0, &MatrixStorage::batch_stride>("stride-d0", "The same for the first D"),
    d_flag<1, &MatrixStorage::batch_stride>("stride-d1", "The same for the second"),
    d_flag<2, &MatrixStorage::batch_stride>("stride-d2", "The same for the third"),
    d_flag<3, &MatrixStorage::batch_stride>("stride-d3", "The same for the fourth"),
};

GemmShape default_shape(const Epilogue& epilogue) {
    GemmShape shape;
    for (const Spread spread : epilogue.ds) shape.ds.push_back(default_storage(spread));
    return shape;
}

/// Everything but the sizes.
GemmSettings read_common_flags(const FlagValues& values) {
    const auto type = [&](std::string_view flag) { return read_flag(values, flag, parse_data_type); };
    const auto factor = [&](std::string_view flag) { return read_number<float>(values, flag); };
    const std::string layout = read_flag(values, "layout", lower_case).value_or("rcr");
    if (layout.size() != 3 || layout.find_first_not_of("rc") != std::string::npos) {
        invalid("--layout is '{}' but must be three letters, r or c, for A, B and C", layout);
    }
    const auto order = [&](int position) { return layout[position] == 'r' ? Layout::row : Layout::col; };
    const DataType a_type = type("dtype").value_or(DataType::f16), b_type = type("b-dtype").value_or(a_type);
    const Epilogue& epilogue = read_epilogue(values);
    if (type("d-dtype") && epilogue.ds.empty()) invalid("--d-dtype needs an --epilogue with a D");
    return {.a = {a_type, order(0)},
            .b = {b_type, order(1)},
            .out = {type("out-dtype").value_or(default_output_type(a_type, b_type)), order(2)},
            .shape = default_shape(epilogue),
            .epilogue = &epilogue,
            .d_type = type("d-dtype"),
            .compute = type("compute-dtype"),
            .alpha = factor("alpha").value_or(1),
            .beta = factor("beta").value_or(1)};
}

std::unique_ptr<Task> make_gemm_task(const FlagValues& values) {
    if (std::unique_ptr<Task> linear = linear_task_of(values)) return linear;
    GemmSettings settings = read_common_flags(values);
    for (const SizeFlag& flag : size_flags) {
        if (const auto found = values.find(flag.name); found != values.end()) {
            flag.set(settings.shape, parse_number<std::int64_t>(found->second, fmt::format("--{}", flag.name)));
        }
    }
    return std::make_unique<GemmTask>(settings);
}

std::unique_ptr<Task> make_grouped_task(const FlagValues& values) {
    std::vector<GemmSettings> groups{read_common_flags(values)};
    for (const SizeFlag& flag : size_flags) {
        const auto found = values.find(flag.name);
        if (found == values.end()) continue;
        const auto sizes = parse_list<std::int64_t>(found->second, fmt::format("--{}", flag.name));
        if (groups.size() == 1) groups.resize(sizes.size(), GemmSettings(groups[0]));
        if (sizes.size() != 1 && sizes.size() != groups.size()) {
            invalid("--{} has {} values but there are {} groups", flag.name, sizes.size(), groups.size());
        }
        for (std::size_t i = 0; i < groups.size(); ++i) flag.set(groups[i].shape, sizes[i % sizes.size()]);
    }
    return std::make_unique<GroupedGemmTask>(groups);
}

std::vector<Flag> gemm_flags(const char* size_name) {
    std::vector<Flag> flags{
        {"dtype", "TYPE", "f16 bf16 f32 tf32 f64 i8 f8 bf8 [f16]"},
        {"b-dtype", "TYPE", "The type of B, if it is not that of A"},
        {"out-dtype", "TYPE", "The type of C [i32 for i8, bf16 for fp8, else that of the wider input]"},
        {"d-dtype", "TYPE", "The type of the Ds [that of C; f32 for multiply_multiply]"},
        {"compute-dtype", "TYPE", "Round A and B to this narrower type first"},
        {"layout", "XXX", "r (row-major) or c for each of A, B and C [rcr]"},
        {"epilogue", "NAME", epilogue_help() + " [none]"},
        {"alpha", "X", "The factor of A * B in a fusion, bilinear, alpha and truncate* [1]"},
        {"beta", "X", "The factor of a residual, or of bilinear's D [1]"}};
    for (std::size_t i = 0; i < std::size(size_flags); ++i) {
        const bool required = i < required_sizes;
        flags.insert(required ? flags.begin() + std::ptrdiff_t(i) : flags.end(),
                     {size_flags[i].name, size_name, size_flags[i].help, required});
    }
    return flags;
}

}  // namespace

std::string gemm_flags_of(std::span<const GemmSettings> groups) {
    const GemmSettings& first = groups[0];
    std::string text = fmt::format("--dtype {} --layout {:.1}{:.1}{:.1}", flag_value(first.a.type),
                                   to_string(first.a.layout), to_string(first.b.layout), to_string(first.out.layout));
    const auto add = [&](std::string_view flag, const auto& value) { text += fmt::format(" --{} {}", flag, value); };
    for (const SizeFlag& flag : size_flags) {
        bool is_needed = &flag < size_flags + required_sizes;
        std::vector<std::int64_t> sizes;
        for (const GemmSettings& group : groups) {
            is_needed |= flag.get(group.shape) != flag.get(default_shape(*first.epilogue));
            sizes.push_back(flag.get(gemm_shape(make_problem(gemm_signature(group.a, group.b, group.out, {}, group.ds),
                                                             group.shape)))
                                .value_or(0));
        }
        if (&flag != size_flags && std::ranges::count(sizes, sizes[0]) == std::ssize(sizes)) sizes.resize(1);
        if (is_needed) add(flag.name, fmt::to_string(fmt::join(sizes, ",")));
    }
    if (first.b.type != first.a.type) add("b-dtype", flag_value(first.b.type));
    if (stored_as(first.out.type) != default_output_type(first.a.type, first.b.type))
        add("out-dtype", flag_value(first.out.type));
    if (first.d_type) add("d-dtype", flag_value(*first.d_type));
    if (first.compute) add("compute-dtype", flag_value(*first.compute));
    if (first.epilogue->name != "none") add("epilogue", first.epilogue->name);
    if (first.epilogue->combination == Combination::bilinear || (takes_alpha(*first.epilogue) && first.alpha != 1))
        add("alpha", first.alpha);
    if (first.epilogue->name == "bilinear" || (first.epilogue->has_residual() && first.beta != 1))
        add("beta", first.beta);
    return text;
}

NamedCommand gemm_command() {
    std::vector<Flag> flags = gemm_flags("N");
    std::ranges::copy(linear_flags(), std::back_inserter(flags));
    return {"gemm", "Profile C = A * B, where A is M x K and B is K x N", flags, make_gemm_task};
}

NamedCommand grouped_gemm_command() {
    return {"grouped_gemm", "Profile products of different sizes in one launch. Give one value, or one for each group",
            gemm_flags("N,..."), make_grouped_task};
}

}  // namespace ck::profiler
