#include "core/selftest.hpp"

#include <fmt/format.h>

#include <map>

#include "cli/commands.hpp"
#include "core/bench.hpp"
#include "core/device/number_format.hpp"
#include "core/epilogue.hpp"
#include "core/progress.hpp"
#include "report/table.hpp"

namespace ck::profiler {
namespace {

// The rarest rule takes about one draw in a thousand.
constexpr int max_draws = 100000;
// An instance need not accept any problem of another operator, so the search for one is short.
constexpr int composite_draws_per_round = 40;

/// A fusion of `plain`, or a functor that runs as one.
Signature random_fusion(Signature plain, Dice& dice) {
    if (dice.one_in(4)) {
        constexpr const char* functors[] = {"add", "bilinear", "alpha", "bias_add_relu", "bias_clamp", "multiply_add"};
        const Epilogue& functor = find_epilogue(functors[dice.up_to(std::size(functors)) - 1]);
        plain.epilogue = functor.functor;
        while (plain.ds.size() < functor.ds.size()) plain.ds.push_back(plain.out);
        return plain;
    }
    std::string name = dice.one_in(4) ? "row_scale+" : "";
    name += dice.one_in(4) ? "column_scale+" : "";
    name += dice.one_in(4) ? "" : "bias+";
    name += dice.one_in(4) ? "residual+" : "";
    const std::vector<std::string_view> activations = activation_names();
    name += dice.one_in(4) ? "relu" : dice.one_in(8) ? "" : activations[dice.up_to(std::ssize(activations)) - 1];
    return with_fusion(plain, name);
}

Knobs random_knobs(Dice& dice) {
    Knobs knobs{.tile_band = static_cast<int>(dice.up_to(4)) - 1};
    if (dice.one_in(2)) {
        std::optional<int>& knob = dice.one_in(2) ? knobs.split_k : knobs.stream_k_blocks;
        knob = static_cast<int>(dice.up_to(9));
    }
    return knobs;
}

/// A line does not tell how its pointers are aligned.
std::string key_of(const Task& task) {
    std::string key = task.line();
    for (const std::vector<TensorSpec>& side : {task.inputs(), task.outputs()}) {
        for (const TensorSpec& tensor : side) key += fmt::format(" {}", tensor.alignment);
    }
    return key;
}

/// The instances of one signature.
class SignatureTest {
public:
    /// With `fuses`, each problem has a fusion of it.
    SignatureTest(const Signature& signature, const std::vector<Candidate>& candidates, bool fuses,
                  const SelfTestSettings& settings, SelfTestResult& result)
        : own_signature_(signature), fuses_(fuses), settings_(settings), result_(result) {
        for (const Candidate& candidate : candidates) entries_.push_back({candidate});
    }

    void run() {
        const bool has_large = settings_.magnitude == Magnitude::large;
        run_until(settings_.rounds - (has_large && settings_.rounds > 1 ? 1 : 0),
                  std::min(settings_.magnitude, Magnitude::small));
        if (has_large) run_until(settings_.rounds, Magnitude::large);
        for (const Entry& entry : entries_) {
            if (entry.rounds > 0) continue;
            result_.failures.push_back(fmt::format("{} never ran: it refused {} problems, the last because {}",
                                                   entry.instance.id(), max_draws, entry.refusal));
        }
    }

    /// The signature is that of an operator which runs on these instances. Their own problems have reached their edges,
    /// and those that failed there are left out.
    void run_composite() {
        std::erase_if(entries_, [&](const Entry& entry) {
            const std::string start = fmt::format("{} ", entry.instance.id());
            return std::ranges::any_of(result_.failures,
                                       [&](const std::string& line) { return line.starts_with(start); });
        });
        const int rounds = settings_.composite_rounds;
        draws_ = composite_draws_per_round * rounds;
        edge_rounds_ = 0;
        run_until(rounds, std::min(settings_.magnitude, Magnitude::small));
    }

private:
    struct Entry : Candidate {
        int rounds = 0;
        bool is_wrong = false;
        std::string refusal{};

        bool accepts(const Task& task) {
            refusal = instance.supports(task.problem(), *device).reason();
            return refusal.empty();
        }
    };

    /// A problem and the instances that will run it.
    struct Trial {
        std::shared_ptr<Task> task;
        std::vector<Entry*> entries;
    };

    void run_until(int rounds, Magnitude magnitude) {
        // Each signature has its own dice, so that a shard or a filter meets the same problems as the whole.
        const std::string name =
            fmt::format("{} {} {} {}", settings_.seed, to_string(own_signature_), fuses_, fmt::underlying(magnitude));
        std::seed_seq seed(name.begin(), name.end());
        std::mt19937_64 seeds(seed);
        const bool has_floats = !is_integer(own_signature_.a[0].type);
        const auto is_waiting = [&](const Entry& entry) { return entry.rounds < rounds && !entry.is_wrong; };
        for (int draw = 0; draw < draws_ && std::ranges::any_of(entries_, is_waiting); ++draw) {
            Dice dice(seeds()), other_dice(seeds());
            signature_ = fuses_ ? random_fusion(own_signature_, other_dice) : own_signature_;
            const std::shared_ptr<Task> task = random_task(signature_, dice, magnitude);
            std::map<std::string, Trial> trials;
            const auto enter = [&](Entry& entry, const std::shared_ptr<Task>& own) {
                std::vector<Entry*>& entries = trials.try_emplace(key_of(*own), Trial{own, {}}).first->second.entries;
                if (entries.empty() || entries.back() != &entry) entries.push_back(&entry);
            };
            Turns turns;
            for (Entry& entry : entries_) {
                if (!is_waiting(entry) || !entry.accepts(*task)) continue;
                enter(entry, task);
                if (entry.rounds++ < edge_rounds_ && magnitude != Magnitude::large)
                    enter(entry, push_to_edge(entry, {dice, task}, other_dice, magnitude, turns));
            }
            const Knobs knobs = random_knobs(other_dice);
            // Small integers tie often in pooling, and give exact products.
            const Fill fill = other_dice.one_in(4) ? Fill::small_integers : Fill::uniform;
            for (const auto& [key, trial] : trials) {
                hold(trial, knobs, {.fill = fill});
                if (has_floats && magnitude != Magnitude::large && other_dice.one_in(2))
                    hold(trial, knobs, {.fill = fill, .seed = static_cast<std::uint64_t>(draw), .has_nans = true});
            }
        }
    }

    struct Draw {
        Dice dice;
        std::shared_ptr<Task> task;
    };
    /// What the dials that were turned so far lead to. Most instances take the same path.
    using Turns = std::map<Sizes, Draw>;

    /// Turns dials up for as long as the instance still accepts the problem.
    std::shared_ptr<Task> push_to_edge(Entry& entry, Draw draw, Dice chooser, Magnitude magnitude, Turns& known) {
        Sizes path;
        bool met_a_rule = false;
        for (const std::int64_t dial : chooser.order(draw.dice.dials())) {
            // A dial that meets no rule is put back. All at their limits would leave a window a single output.
            Draw harder = draw;
            Sizes longer = path;
            while (std::optional<Dice> dice = harder.dice.turned(dial)) {
                longer.push_back(dial);
                if (!known.contains(longer)) {
                    std::shared_ptr<Task> task = random_task(signature_, *dice, magnitude);
                    known.emplace(longer, Draw{*dice, std::move(task)});
                }
                if (!entry.accepts(*known.at(longer).task)) {
                    longer.pop_back();
                    draw = harder;
                    path = longer;
                    met_a_rule = true;
                    break;
                }
                harder = known.at(longer);
            }
        }
        result_.runs_at_an_edge += met_a_rule ? 1 : 0;
        return draw.task;
    }

    void hold(const Trial& trial, const Knobs& knobs, const BenchSettings& data) {
        Bench bench(*trial.task, data);
        for (Entry* entry : trial.entries) {
            const Plan plan(entry->instance, trial.task->problem(), knobs, *entry->device);
            const auto describe = [&](std::string_view fault) {
                return fmt::format("{} is wrong{}{}: {}\n  in {}", plan.instance().id(), describe_split(plan.knobs()),
                                   data.has_nans ? " with NaNs in its input" : "", fault, trial.task->line());
            };
            std::string fault;
            try {
                fault = bench.find_fault(make_contender(plan));
            } catch (const Error& error) {
                throw Error(error.code(), describe(error.what()));
            }
            ++result_.runs;
            if (!fault.empty() && !std::exchange(entry->is_wrong, true)) result_.failures.push_back(describe(fault));
        }
    }

    Signature own_signature_, signature_;  // the second is that of the present draw
    bool fuses_;
    const SelfTestSettings& settings_;
    SelfTestResult& result_;
    std::vector<Entry> entries_;
    int draws_ = max_draws;
    int edge_rounds_ = fuses_ ? 1 : settings_.edge_rounds;
};

}  // namespace

std::vector<Candidate> native_candidates(const std::vector<Instance>& instances) {
    const Device& device = current_device();
    std::vector<Candidate> found;
    for (const Instance instance : instances) {
        const std::vector<std::string> targets = instance.targets();
        if (std::ranges::find_first_of(targets, device.targets) != targets.end()) found.push_back({instance, &device});
    }
    return found;
}

SelfTestResult self_test(std::span<const Candidate> candidates, const SelfTestSettings& settings) {
    std::map<std::string, std::vector<Candidate>> by_signature;
    for (const Candidate& candidate : candidates)
        by_signature[to_string(candidate.instance.signature())].push_back(candidate);
    SelfTestResult result;
    Progress progress(by_signature.size());
    for (auto& [name, own] : by_signature) {
        progress.begin_step(name);
        const Signature signature = own[0].instance.signature();
        for (const bool fuses : {false, true}) {
            if (fuses)
                std::erase_if(own, [](const Candidate& candidate) { return !candidate.instance.runs_fusions(); });
            SignatureTest(signature, own, fuses, settings, result).run();
            for (const Signature& composite : composites_on(signature))
                SignatureTest(composite, own, fuses, settings, result).run_composite();
        }
    }
    return result;
}

}  // namespace ck::profiler
