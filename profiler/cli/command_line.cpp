#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "cli/words.hpp"

namespace ck::profiler {
namespace {

constexpr const char* examples = R"(
Examples:
  ckProfiler gemm --m 4096 --n 4096 --k 4096 --dtype bf16 --peer
  ckProfiler run profiler/workloads/gemm.txt --json results.json
  ckProfiler gemm 1 1 1 1 0 1 3840 4096 4096 4096 4096 4096

The exit status is 0 only if every problem ran and every verified instance was right.)";

void add_json_option(CLI::App& command, std::string& path) {
    command.add_option("--json", path, "Write the results as JSON; - is standard output")->type_name("FILE");
}

void add_instance_option(CLI::App& command, std::string& pattern) {
    command.add_option("--instance", pattern, "Only this instance, or those that match")->type_name("ID_OR_REGEX");
}

void add_profiling_options(CLI::App& command, Options& options, std::string& json_path) {
    add_instance_option(command, options.instance);
    command.add_flag_callback(
        "--explain", [&] { options.explain = true; }, "Show each refusing instance with its reason");
    command.add_flag_callback("--no-verify", [&] { options.verify = false; }, "Do not compare with the reference");
    command.add_flag_callback("--no-time", [&] { options.time = false; }, "Do not time");
    command.add_flag_callback(
        "--peer", [&] { options.peer = true; }, "Also time the vendor library, and print the speed-up");
    const auto add_split_option = [&](const char* flag, std::optional<int> Knobs::* knob, const char* help) {
        const auto store = [&options, flag, knob](const std::string& value) {
            options.knobs.resize(1);
            options.knobs[0].*knob = parse_number<int>(value, flag);
            options.insists_on_split = true;
        };
        command.add_option_function<std::string>(flag, store, help)->type_name("N");
    };
    add_split_option("--split-k", &Knobs::split_k, "Cut K into N slices [the likely counts are tried]");
    add_split_option("--stream-k", &Knobs::stream_k_blocks, "Share the last wave among N blocks; -1 is all, 0 none");
    add_json_option(command, json_path);
    command
        .add_option_function<std::string>(
            "--save", [&](const std::string& folder) { options.save = folder; },
            "Write the winner's tensors there as .npy files")
        ->type_name("DIR");
}

void add_problem_flags(CLI::App& parser, const NamedCommand& command, FlagValues& values) {
    for (const Flag& flag : command.flags) {
        const auto store = [&](const std::string& value) { values[flag.name] = value; };
        if (flag.value_name == nullptr) {
            parser.add_flag_callback(fmt::format("--{}", flag.name), [=] { store(""); }, flag.help)->group("Problem");
            continue;
        }
        parser.add_option_function<std::string>(fmt::format("--{}", flag.name), store, flag.help)
            ->type_name(flag.value_name)
            ->required(flag.required)
            ->group("Problem");
    }
}

std::string positional_help() {
    std::string text = "Composable Kernel's positional lines:\n";
    for (const PositionalCommand& command : positional_commands()) {
        text += fmt::format("  {:<24}{}\n", command.name, command.help);
    }
    return text;
}

template <class Command>
const Command* find_command(const std::vector<Command>& commands, std::string_view name) {
    const auto found = std::ranges::find(commands, name, &Command::name);
    return found == commands.end() ? nullptr : &*found;
}

bool is_flag(std::string_view word) { return word.starts_with("--") || word == "-h"; }

CommandLine parse_named(std::vector<std::string> words, Options options) {
    CLI::App app("Checks, times and ranks the kernels of this library.", "ckProfiler");
    app.option_defaults()->ignore_case();
    app.set_version_flag("--version", "ckProfiler " CK_VERSION_STRING " (" CK_BACKEND_NAME ")");
    app.require_subcommand(1);

    std::string json_path;
    FlagValues values;
    for (const NamedCommand& command : named_commands()) {
        CLI::App& parser = *app.add_subcommand(command.name, command.help);
        add_problem_flags(parser, command, values);
        add_profiling_options(parser, options, json_path);
    }
    std::vector<std::string> paths;
    CLI::App& run = *app.add_subcommand("run", "Profile the problems in files, one a line");
    run.add_option("FILE", paths, "# starts a comment; - is standard input")->required();
    add_profiling_options(run, options, json_path);
    std::string op;
    CLI::App& list = *app.add_subcommand("list", "Show the instances of this build; needs no device");
    list.add_option("OPERATOR", op, "gemm, conv, pool, permute, im2col or col2im")
        ->transform(
            CLI::IsMember({"gemm", "conv", "pool", "permute", "im2col", "col2im"}, CLI::ignore_case).description(""));
    add_instance_option(list, options.instance);
    add_json_option(list, json_path);
    app.footer(positional_help() + examples);

    if (words.empty()) return {PrintText{app.help()}};
    const NamedCommand* named = find_command(named_commands(), words[0]);
    if (named == nullptr && !is_flag(words[0]) && words[0] != "run" && words[0] != "list") {
        invalid("cannot find operation: {}", words[0]);
    }
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        return {PrintText{app.help()}};
    } catch (const CLI::CallForVersion& version) {
        return {PrintText{fmt::format("{}\n", version.what())}};
    } catch (const CLI::ParseError& error) {
        // A misspelt flag is the likely reason why a required one is missing.
        std::vector<std::string> unknown = app.remaining(true);
        if (!unknown.empty()) invalid("unknown argument '{}' (see --help)", unknown.front());
        invalid("{} (see --help)", error.what());
    }
    if (list.parsed()) return {ListInstances{op, options.instance}, json_path};
    if (run.parsed()) return {RunFiles{paths, options}, json_path};
    return {Job{named->make_task(values), options}, json_path};
}

}  // namespace

CommandLine parse_command_line(std::vector<std::string> words, const Options& inherited) {
    if (!words.empty()) {
        const std::string name = lower_case(words[0]);
        const bool is_named = name == "run" || name == "list" || find_command(named_commands(), name) != nullptr;
        const PositionalCommand* positional = find_command(positional_commands(), name);
        if (positional != nullptr && !(is_named && words.size() > 1 && is_flag(words[1]))) {
            return {positional->parse(std::span(words).subspan(1), inherited)};
        }
        if (is_named) words[0] = name;
    }
    return parse_named(std::move(words), inherited);
}

}  // namespace ck::profiler
