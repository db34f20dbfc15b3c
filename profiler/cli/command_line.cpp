#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "cli/words.hpp"
#include "cli/workload.hpp"
#include "replay/programs.hpp"

namespace ck::profiler {
namespace {

constexpr const char* examples = R"(
Examples:
  ckProfiler gemm --m 4096 --n 4096 --k 4096 --dtype bf16 --peer
  ckProfiler run profiler/workloads/gemm.txt --json results.json
  ckProfiler run network.log --db tuned.jsonl
  ckProfiler hipblaslt-bench -m 4096 -n 16 -k 4096 --transA T --bias_vector --peer
  ckProfiler report results.json -o results.html
  ckProfiler selftest
  ckProfiler gemm 1 1 1 1 0 1 3840 4096 4096 4096 4096 4096

A line of MIOpenDriver, hipblaslt-bench or rocblas-bench takes the options of run, and may stand in its files.
The exit status is 0 only if every problem ran and every verified instance was right.)";

/// An empty name, as from a shell variable that is not set, must not pass for an option that was left out.
template <class Path>
CLI::Option* add_output_option(CLI::App& command, const char* flag, Path& path, const char* help) {
    const auto store = [&path, flag](const std::string& word) {
        if (word.empty()) invalid("{} is empty but must be a path", flag);
        path = word;
    };
    return command.add_option_function<std::string>(flag, store, help)->type_name("FILE");
}

void add_json_option(CLI::App& command, std::string& path) {
    add_output_option(command, "--json", path, "Write the results as JSON; - is standard output");
}

void add_instance_option(CLI::App& command, std::string& pattern) {
    command.add_option("--instance", pattern, "Only this instance, or those that match")->type_name("ID_OR_REGEX");
}

template <class Number, class Place>
void add_number_option(CLI::App& command, const char* flag, const char* value_name, Place& place, const char* help) {
    const auto store = [&place, flag](const std::string& word) {
        const auto value = parse_number<Number>(word, flag);
        if (value < 0) invalid("{} is {} but must not be negative", flag, word);
        place = value;
    };
    command.add_option_function<std::string>(flag, store, help)->type_name(value_name);
}

Shard parse_shard(std::string_view word) {
    const std::size_t slash = word.find('/');
    if (slash == std::string_view::npos) invalid("--shard is '{}' but must have the form I/N", word);
    const Shard shard{parse_number<std::size_t>(word.substr(0, slash), "I of --shard"),
                      parse_number<std::size_t>(word.substr(slash + 1), "N of --shard")};
    if (shard.count == 0 || shard.index > shard.count) invalid("--shard is {} but needs N above 0 and I up to N", word);
    return shard;
}

void add_shard_option(CLI::App& command, Shard& shard, const char* unit) {
    command
        .add_option_function<std::string>(
            "--shard", [&](const std::string& word) { shard = parse_shard(word); },
            fmt::format("Only every Nth {}; I may count from 0 or from 1", unit))
        ->type_name("I/N");
}

void add_load_option(CLI::App& command, ProcessSettings& settings) {
    add_output_option(command, "--load", settings.module_path, "Add the instances of a module that scripts/try built");
}

void add_device_option(CLI::App& command, ProcessSettings& settings) {
    add_number_option<int>(command, "--device", "N", settings.device, "The GPU to use [0]");
}

CLI::App& add_selftest_command(CLI::App& app, SelfTest& test, ProcessSettings& settings) {
    CLI::App& command = *app.add_subcommand("selftest", "Check every instance on seeded problems that it accepts");
    add_instance_option(command, test.instance);
    add_shard_option(command, test.shard, "signature");
    add_number_option<int>(command, "--rounds", "N", test.settings.rounds, "Problems for each instance [8]");
    add_number_option<std::int64_t>(command, "--seed", "N", test.settings.seed, "Other problems [1]");
    add_device_option(command, settings);
    add_load_option(command, settings);
    return command;
}

void add_profiling_options(CLI::App& command, Options& options, ProcessSettings& settings) {
    add_instance_option(command, options.instance);
    command.add_flag_callback(
        "--explain", [&] { options.explain = true; }, "Show each refusing instance with its reason");
    command.add_flag_callback("--no-verify", [&] { options.verify = false; }, "Do not compare with the reference");
    command.add_flag_callback("--no-time", [&] { options.time = false; }, "Do not time");
    command.add_flag_callback(
        "--back-to-back", [&] { options.timing = Timing::back_to_back; },
        "Time launches with no small kernel between them");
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
    add_number_option<double>(command, "--budget", "SECONDS", options.budget_seconds,
                              "Time only the promising instances, for about this long a problem [all]");
    add_device_option(command, settings);
    add_load_option(command, settings);
    add_json_option(command, settings.json_path);
    add_output_option(command, "--csv", settings.csv_path, "Write a row for each problem; - is standard output");
    add_output_option(command, "--db", settings.tuning_path, "Store the verified winners in this tuning file");
    add_output_option(command, "--save", options.save, "Write the winner's tensors there as .npy files")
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
        text += fmt::format("  {:<24} {}\n", command.name, command.help);
    }
    return text;
}

template <class Command>
const Command* find_command(const std::vector<Command>& commands, std::string_view name) {
    const auto found = std::ranges::find(commands, name, &Command::name);
    return found == commands.end() ? nullptr : &*found;
}

/// The operators' names, and their first words.
std::set<std::string> operator_words() {
    std::set<std::string> words;
    for (const Operator op : all_operators()) {
        const std::string name(to_string(op));
        words.insert({name, name.substr(0, name.find('_'))});
    }
    return words;
}

bool is_flag(std::string_view word) { return word.starts_with("--") || word == "-h"; }

bool is_general_command(std::string_view word) {
    return word == "run" || word == "list" || word == "db" || word == "report" || word == "compare" ||
           word == "selftest";
}

/// Moves the line of another program out of `words`, and leaves the options of `run`. Nothing if there is none.
std::vector<std::string> take_pasted_line(std::vector<std::string>& words, const CLI::App& run) {
    const auto has_program = [](const std::string& word) {
        return std::ranges::any_of(split_words(word), replay::names_program);
    };
    if (std::ranges::none_of(words, has_program)) return {};
    std::vector<std::string> own{"run"}, pasted;
    bool is_after_program = false;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        const CLI::Option* option = is_flag(word) ? run.get_option_no_throw(word) : nullptr;
        // MIOpenDriver has a --save of its own.
        if (is_after_program && word == "--save") option = nullptr;
        if (option != nullptr || (is_flag(word) && !is_after_program)) {
            own.push_back(word);
            if (option != nullptr && option->get_items_expected_min() > 0 && i + 1 < words.size())
                own.push_back(words[++i]);
        } else {
            // The line may be in quotes, as one with a log's prefix must be.
            std::ranges::copy(split_words(word), std::back_inserter(pasted));
            is_after_program |= has_program(word);
        }
    }
    if (!is_after_program) return {};
    words = own;
    return pasted;
}

/// The commands that work on saved files and need no device.
class FileCommands {
public:
    explicit FileCommands(CLI::App& app)
        : merge_(app.add_subcommand("db", "Work on tuning files")
                     ->require_subcommand(1)
                     ->add_subcommand("merge", "Add the winners of tuning files to another")),
          report_(app.add_subcommand("report", "Turn results into a web page")),
          compare_(app.add_subcommand("compare", "Fail if a problem got slower or stopped working")) {
        merge_->add_option("FILE", inputs_, "Tuning files, which are left as they are")->required();
        add_output_option(*merge_, "-o,--output", output_, "The tuning file to add to")->required();
        report_->add_option("RESULTS", inputs_, "Files written by --json")->required();
        add_output_option(*report_, "-o,--output", output_, "The page; if it ends in .svg, only the chart of speed-ups")
            ->required();
        report_->add_option("--note", note_, "Shown at the top of the page");
        compare_->add_option("OLD", comparison_.before, "A file written by --json")->required();
        compare_->add_option("NEW", comparison_.after, "Another")->required();
        add_number_option<double>(*compare_, "--tolerance", "PERCENT", comparison_.tolerance_percent,
                                  "How much slower is still no regression [5]");
    }

    std::optional<CommandLine> parsed() const {
        if (merge_->parsed()) return CommandLine{MergeTuningFiles{inputs_, output_}};
        if (report_->parsed()) return CommandLine{WriteReport{inputs_, output_, note_}};
        if (compare_->parsed()) return CommandLine{comparison_};
        return std::nullopt;
    }

private:
    CLI::App *merge_, *report_, *compare_;
    std::vector<std::string> inputs_;
    std::string note_;
    std::string output_;
    CompareResults comparison_{.before = {}, .after = {}, .tolerance_percent = 5};
};

CommandLine parse_named(std::vector<std::string> words, Options options) {
    CLI::App app("Checks, times and ranks the kernels of this library.", "ckProfiler");
    app.option_defaults()->ignore_case();
    app.set_version_flag("--version", "ckProfiler " CK_VERSION_STRING " (" CK_BACKEND_NAME ")");
    app.require_subcommand(1);

    ProcessSettings settings;
    FlagValues values;
    const NamedCommand* named = words.empty() ? nullptr : find_command(named_commands(), words[0]);
    for (const NamedCommand& command : named_commands()) {
        // A workload comes here for each line, and building the parsers takes longer than using one.
        if (named != nullptr && named != &command) continue;
        CLI::App& parser = *app.add_subcommand(command.name, command.help);
        add_problem_flags(parser, command, values);
        add_profiling_options(parser, options, settings);
    }
    std::vector<std::string> paths;
    CLI::App& run = *app.add_subcommand("run", "Profile the problems in files, one a line");
    CLI::Option& files_option =
        *run.add_option("FILE", paths, "# starts a comment; - is standard input; a line with --count N counts N times");
    add_profiling_options(run, options, settings);
    Shard shard;
    bool retune = false;
    add_shard_option(run, shard, "problem");
    run.add_flag("--retune", retune, "With --db, also profile the problems that it already has");
    std::string op;
    CLI::App& list = *app.add_subcommand("list", "Show the instances of this build; needs no device");
    list.add_option("OPERATOR", op, "Such as gemm, conv or conv_fwd")
        ->transform(CLI::IsMember(operator_words(), CLI::ignore_case).description(""));
    add_load_option(list, settings);
    add_instance_option(list, options.instance);
    add_json_option(list, settings.json_path);
    SelfTest test;
    const CLI::App& selftest = add_selftest_command(app, test, settings);
    FileCommands files(app);
    app.footer(positional_help() + examples);

    if (words.empty()) return {PrintText{app.help()}};
    const std::vector<std::string> pasted =
        named == nullptr && !is_general_command(words[0]) ? take_pasted_line(words, run) : std::vector<std::string>{};
    files_option.required(pasted.empty());
    if (named == nullptr && !is_flag(words[0]) && !is_general_command(words[0])) {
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
    if (std::optional<CommandLine> command = files.parsed()) return std::move(*command);
    if (settings.json_path == "-" && settings.csv_path == "-") invalid("only one of --json and --csv can be -");
    if (!settings.tuning_path.empty() && !(options.verify && options.time)) {
        invalid("--db stores only verified winners, so it cannot go with --no-verify or --no-time");
    }
    if (!settings.tuning_path.empty() && options.timing != default_timing)
        invalid("--db cannot go with --back-to-back");
    if (retune && settings.tuning_path.empty()) invalid("--retune needs --db");
    if (test.settings.rounds == 0) invalid("--rounds is 0, so nothing would be checked");
    if (selftest.parsed()) return {test, settings};
    if (list.parsed()) return {ListInstances{op, options.instance}, settings};
    if (run.parsed()) return {RunFiles{paths, options, shard, retune, pasted}, settings};
    return {Job{named->make_task(values), options}, settings};
}

}  // namespace

CommandLine parse_command_line(std::vector<std::string> words, const Options& inherited) {
    if (!words.empty()) {
        const std::string name = lower_case(words[0]);
        const bool is_named = is_general_command(name) || find_command(named_commands(), name) != nullptr;
        const PositionalCommand* positional = find_command(positional_commands(), name);
        const bool looks_named = is_named && words.size() > 1 && is_flag(words[1]);
        if (positional != nullptr &&
            (!looks_named || std::ranges::find_first_of(words, positional->own_flags) != words.end())) {
            return {positional->parse(std::span(words).subspan(1), inherited)};
        }
        if (is_named) words[0] = name;
    }
    return parse_named(std::move(words), inherited);
}

}  // namespace ck::profiler
