// ckProfiler contraction --m ... --n ... --k ...
#include "cli/epilogue_flags.hpp"
#include "ops/contraction/contraction_commands.hpp"
#include "ops/contraction/contraction_task.hpp"
#include "ops/gemm/gemm_task.hpp"

namespace ck::profiler {
namespace {

std::unique_ptr<Task> contraction_task_of(const FlagValues& values) {
    const auto type = [&](std::string_view flag) { return read_flag(values, flag, parse_data_type); };
    const DataType a = type("dtype").value_or(DataType::f16), b = type("b-dtype").value_or(a);
    ContractionSettings settings{.a = a,
                                 .b = b,
                                 .out = type("out-dtype").value_or(default_output_type(a, b)),
                                 .shape = {.batch = read_sizes(values, "batch"),
                                           .m = read_sizes(values, "m"),
                                           .n = read_sizes(values, "n"),
                                           .k = read_sizes(values, "k"),
                                           .a = {read_sizes(values, "a-strides")},
                                           .b = {read_sizes(values, "b-strides")},
                                           .out = {read_sizes(values, "c-strides")}},
                                 .epilogue = &read_epilogue(values),
                                 .compute = type("compute-dtype"),
                                 .alpha = read_number<float>(values, "alpha").value_or(1),
                                 .beta = read_number<float>(values, "beta").value_or(1)};
    for (std::size_t i = 0; i < max_d_tensors; ++i) {
        const std::string flag = fmt::format("d{}-strides", i);
        if (i < settings.epilogue->ds.size()) {
            settings.shape.ds.push_back({read_sizes(values, flag)});
        } else if (values.contains(flag)) {
            invalid("--{} needs an --epilogue with that D", flag);
        }
    }
    return std::make_unique<ContractionTask>(settings);
}

}  // namespace

NamedCommand contraction_command() {
    return {"contraction",
            "Profile C[batch, m, n] = the sum over k of A[batch, m, k] B[batch, n, k], with any strides",
            {{"m", "N,...", "The lengths of the axes that A shares with C, up to 6 [none]"},
             {"n", "N,...", "Those that B shares with C"},
             {"k", "N,...", "Those that are summed over"},
             {"batch", "N,...", "Those that all three have"},
             {"a-strides", "N,...", "In the order batch, m, k [packed]"},
             {"b-strides", "N,...", "In the order batch, n, k [packed]"},
             {"c-strides", "N,...", "In the order batch, m, n [packed]"},
             {"d0-strides", "N,...", "The same for the first D [as the epilogue implies]"},
             {"d1-strides", "N,...", "The same for the second"},
             {"d2-strides", "N,...", "The same for the third"},
             {"d3-strides", "N,...", "The same for the fourth"},
             {"dtype", "TYPE", "As for gemm [f16]"},
             {"b-dtype", "TYPE", "The type of B, if it is not that of A"},
             {"out-dtype", "TYPE", "The type of C [as for gemm]"},
             {"compute-dtype", "TYPE", "Round A and B to this narrower type first"},
             {"epilogue", "NAME", "As for gemm, such as alpha, bilinear, add or bias [none]"},
             {"alpha", "X", "The factor of the sum in a fusion, bilinear and alpha [1]"},
             {"beta", "X", "The factor of a residual, or of bilinear's D [1]"}},
            contraction_task_of};
}

}  // namespace ck::profiler
