// tile_example_permute: Composable Kernel's stand-alone permute program, with its flags, output and exit statuses.
#include <nlohmann/json.hpp>
#include <random>

#include "ck/instances/search.hpp"
#include "cli/flag_values.hpp"
#include "core/bench.hpp"
#include "ops/permute/permute_task.hpp"
#include "report/output_file.hpp"

namespace ck::profiler {
namespace {

enum ExitStatus : std::uint8_t { success = 0, unknown_precision = 253, failed = 254, bad_flag = 255 };

constexpr const char* usage = R"(usage: tile_example_permute [-name=value]...
  -shape=2,3,4   the lengths of the input, up to 8
  -perm=2,1,0    axis i of the output is axis perm[i] of the input
  -prec=fp16     fp8, fp16, bf16 or fp32
  -v=1           check the result
  -warmup=5, -repeat=20
  -seed=11939    0 takes a new one each time
  -kname=0       print the kernel's name
  -json=0, -jsonfile=permute.json
)";

struct Settings {
    std::string precision;
    PermuteShape shape;
    bool verifies, names_kernel;
    int warm_up, repeats;
    unsigned seed;
    std::string json_path;
};

Settings read_settings(std::span<char*> words) {
    FlagValues flags{
        {"v", "1"},       {"prec", "fp16"},  {"shape", "2,3,4"}, {"perm", "2,1,0"}, {"warmup", "5"},
        {"repeat", "20"}, {"seed", "11939"}, {"kname", "0"},     {"json", "0"},     {"jsonfile", "permute.json"}};
    for (const std::string_view word : words) {
        const std::size_t equals = word.find('=');
        const auto flag =
            word.starts_with('-') && equals != word.npos ? flags.find(word.substr(1, equals - 1)) : flags.end();
        if (flag == flags.end())
            invalid("{}", word == "-?" ? "Permutes a tensor." : fmt::format("unknown flag '{}'", word));
        flag->second = word.substr(equals + 1);
    }
    const auto count = [&](const char* name, int least = 0) {
        const int value = parse_number<int>(flags[name], name);
        if (value < least || value > 100000) invalid("{} is {} but must be from {} to 100000", name, value, least);
        return value;
    };
    if (count("json") != 0 && flags["jsonfile"].empty()) invalid("jsonfile is empty but must name a file");
    return {
        .precision = lower_case(flags["prec"]),
        .shape = {parse_list<std::int64_t>(flags["shape"], "shape"), parse_list<std::int64_t>(flags["perm"], "perm")},
        .verifies = count("v") != 0,
        .names_kernel = count("kname") != 0,
        .warm_up = count("warmup"),
        .repeats = count("repeat", 1),
        .seed = parse_number<unsigned>(flags["seed"], "seed"),
        .json_path = count("json") != 0 ? flags["jsonfile"] : ""};
}

ExitStatus run(const Settings& settings) {
    const OutputFile json(settings.json_path, {"the result of this program", R"({"kernel":)"});
    const PermuteTask task({parse_data_type(settings.precision), settings.shape});
    Bench bench(task,
                {.seed = settings.seed != 0 ? settings.seed : std::random_device{}(), .verify = settings.verifies});
    const Contender contender = make_contender(pick_default(task.problem()));
    bench.run(contender);
    const std::string fault = settings.verifies ? bench.find_fault(contender) : "";
    if (settings.warm_up > 0) bench.make_timer(contender, settings.warm_up).measure();
    const double milliseconds = bench.make_timer(contender, settings.repeats).measure() * 1e3;

    const Sizes out_lengths = task.outputs()[0].lengths;
    if (settings.names_kernel) fmt::print("{}\n", contender.name);
    fmt::print("[{}] shape:{}->{}, permute:{}, time:{:g}ms{}\n", settings.precision, settings.shape.lengths,
               out_lengths, settings.shape.order, milliseconds,
               !settings.verifies ? ""
               : fault.empty()    ? ", valid:y"
                                  : ", valid:n");
    if (json.wanted()) {
        nlohmann::json result{{"prec", settings.precision},   {"shape", settings.shape.lengths},
                              {"perm", settings.shape.order}, {"out_shape", out_lengths},
                              {"kernel", contender.name},     {"time_ms", milliseconds}};
        if (settings.verifies) result["valid"] = fault.empty();
        json.write(result.dump() + '\n');
    }
    flush_standard_output();
    if (!fault.empty()) invalid("{}", fault);
    return success;
}

}  // namespace
}  // namespace ck::profiler

int main(int count, char** words) {
    using namespace ck::profiler;
    ExitStatus on_error = bad_flag;
    try {
        const Settings settings = read_settings({words + 1, words + count});
        on_error = unknown_precision;
        if (std::ranges::count(std::vector{"fp8", "fp16", "bf16", "fp32"}, settings.precision) == 0) {
            invalid("prec is '{}' but must be fp8, fp16, bf16 or fp32", settings.precision);
        }
        on_error = failed;
        return run(settings);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n%s", error.what(), on_error == bad_flag ? usage : "");
        return on_error;
    }
}
