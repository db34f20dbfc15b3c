#include "core/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "ck/instances/registry.hpp"
#include "ck/instances/search.hpp"
#include "core/progress.hpp"
#include "core/race.hpp"
#include "core/selection.hpp"
#include "report/table.hpp"
#include "report/tensor_files.hpp"

namespace ck::profiler {
namespace {

class Profile {
public:
    Profile(const Task& task, const Options& options, Result& result, std::vector<Plan> plans)
        : task_(task),
          options_(options),
          result_(result),
          plans_(std::move(plans)),
          timed_(options.time && !task.problem().empty()),
          progress_(plans_.size() + 3),
          bench_((progress_.begin_step("reference"), task),
                 {.fill = options.fill, .verify = options.verify, .time = timed_, .timing = options.timing}) {}

    void run() {
        std::vector<Entrant> ours;
        for (const Plan& plan : plans_) try_plan(plan, ours);
        // An instance that is wrong with any knobs may not win with others.
        std::erase_if(ours, [&](const Entrant& entrant) { return !entry_of(entrant.contender->name).fault.empty(); });
        if (ours.empty()) return;
        if (timed_) time_each(ours);

        // Without timing, the best guess stands in for the winner.
        const Entrant winner = timed_ ? hold_playoff(bench_, ours) : std::ranges::min(ours, {}, &Entrant::seconds);
        const Plan default_pick = pick_default(task_.problem());
        result_.best = {.name = winner.contender->name, .knobs = winner.contender->knobs};
        result_.default_pick = {.name = std::string(default_pick.instance().id()), .knobs = default_pick.knobs()};
        result_.caveat = plan_of(*winner.contender).caveat();
        record_best_knobs(ours);
        if (timed_) hold_final(winner, ours);
        Progress::erase();
        if (options_.print_tensors || !options_.save.empty()) bench_.run(*winner.contender);
        if (options_.print_tensors && options_.verify) print_tensors(bench_);
        if (!options_.save.empty()) save_tensors(bench_, options_.save);
    }

private:
    InstanceResult& entry_of(std::string_view id) {
        return *std::ranges::find(result_.instances, id, &InstanceResult::id);
    }

    const Plan& plan_of(const Contender& ours) const {
        return *std::ranges::find_if(
            plans_, [&](const Plan& plan) { return plan.instance().id() == ours.name && plan.knobs() == ours.knobs; });
    }

    void record_best_knobs(std::vector<Entrant> entrants) {
        std::ranges::stable_sort(entrants, std::greater{}, &Entrant::seconds);
        for (const Entrant& entrant : entrants) {
            InstanceResult& entry = entry_of(entrant.contender->name);
            entry.knobs = entrant.contender->knobs;
            entry.estimated_seconds = plan_of(*entrant.contender).estimated_seconds();
            if (timed_) entry.seconds = entrant.seconds;
        }
    }

    /// Runs it once, and returns its fault if verification is on.
    std::string first_run(const Contender& contender) {
        if (options_.verify && !contender.is_yardstick) return bench_.find_fault(contender);
        bench_.run(contender);
        return {};
    }

    double search_time(const Contender& contender, double guess_seconds) const {
        if (!options_.runs) return time_roughly(bench_, contender, guess_seconds);
        if (options_.runs->warm_up > 0) bench_.make_timer(contender, options_.runs->warm_up).measure();
        return bench_.make_timer(contender, options_.runs->measured).measure();
    }

    /// Replaces guesses with rough times. The likely winners run back to back, in one state of the device.
    void time_each(std::vector<Entrant>& entrants) const {
        std::ranges::stable_sort(entrants, {}, &Entrant::seconds);
        for (Entrant& entrant : entrants) entrant.seconds = search_time(*entrant.contender, entrant.seconds);
    }

    void try_plan(const Plan& plan, std::vector<Entrant>& correct) {
        progress_.begin_step(plan.instance().name());
        const Contender& contender = contenders_.emplace_back(task_.contender_of(plan));
        InstanceResult& entry = entry_of(contender.name);
        const std::string fault = first_run(contender);
        entry.checked = options_.verify;
        if (fault.empty()) return correct.push_back({&contender, plan.estimated_seconds()});
        entry.fault = fault + describe_split(plan.knobs());
        if (result_.status == Status::ok) {
            result_.status = Status::failed;
            result_.error = fmt::format("{} is wrong: {}", contender.name, entry.fault);
        }
    }

    std::optional<Entrant> fastest_peer() {
        std::vector<Entrant> correct;
        result_.peer_note = "no vendor library in this build computes this problem";
        for (Contender& offered : task_.peers(bench_.arguments())) {
            const Contender& contender = contenders_.emplace_back(std::move(offered));
            if (const std::string fault = first_run(contender); !fault.empty()) {
                result_.peer_note = fmt::format("{} is wrong: {}", contender.name, fault);
            } else {
                // Some are a thousand times slower than others, so no guess could size their bursts.
                correct.push_back({&contender, bench_.time_once(contender)});
            }
        }
        if (correct.empty()) return std::nullopt;
        result_.peer_note.clear();
        const double far_behind = 4 * std::ranges::min(correct, {}, &Entrant::seconds).seconds;
        std::erase_if(correct, [&](const Entrant& entrant) { return entrant.seconds > far_behind; });
        time_each(correct);
        return hold_playoff(bench_, correct);
    }

    void hold_final(const Entrant& winner, const std::vector<Entrant>& ours) {
        std::vector<Entrant> finalists{winner};
        // The default is timed only if it was selected and is right.
        const auto default_pick = std::ranges::find_if(ours, [&](const Entrant& entrant) {
            return entrant.contender->name == result_.default_pick->name &&
                   entrant.contender->knobs == result_.default_pick->knobs;
        });
        const bool default_runs_too = default_pick != ours.end() && default_pick->contender != winner.contender;
        if (default_runs_too) finalists.push_back(*default_pick);
        progress_.begin_step("peer");
        const std::optional<Entrant> peer = options_.peer ? fastest_peer() : std::nullopt;
        if (peer) finalists.push_back(*peer);

        progress_.begin_step("final round");
        const std::vector<double> seconds = time_finalists(bench_, finalists);
        result_.best->seconds = seconds[0];
        if (default_pick != ours.end()) result_.default_pick->seconds = seconds[default_runs_too ? 1 : 0];
        if (peer) result_.peer = {peer->contender->name, seconds.back()};
    }

    const Task& task_;
    const Options& options_;
    Result& result_;
    std::vector<Plan> plans_;
    bool timed_;
    Progress progress_;
    Bench bench_;
    std::deque<Contender> contenders_;  // entrants point into it
};

/// Knobs that settle to the same values give one plan.
void add_plans(Instance instance, const Problem& problem, const std::vector<Knobs>& requests,
               std::vector<Plan>& plans) {
    std::vector<Knobs> settled;
    for (const Knobs& knobs : requests.empty() ? std::vector{Knobs{}} : requests) {
        const Plan plan(instance, problem, knobs);
        if (std::ranges::count(settled, plan.knobs()) > 0) continue;
        settled.push_back(plan.knobs());
        plans.push_back(plan);
    }
}

std::string why_unsupported(const Task& task, const Options& options, const Result& result) {
    const Signature& signature = task.problem().signature();
    if (find_instances(signature).empty()) return why_no_instance(signature);
    if (result.instances.empty()) {
        return fmt::format("no instance of {} matches '{}'; see ckProfiler list", to_string(signature),
                           options.instance);
    }
    const InstanceResult& first = result.instances.front();
    return fmt::format("no instance accepts this problem; {} refuses: {}", first.id, first.refusal);
}

}  // namespace

Result profile(const Task& task, const Options& options) {
    Result result{.problem = task.line(), .flop = task.flop(), .bytes = task.bytes(), .timing = options.timing};
    const Device& device = current_device();
    std::vector<Plan> plans;
    for (const Instance instance : select_instances(find_instances(task.problem().signature()), options.instance)) {
        InstanceResult& entry = result.instances.emplace_back(InstanceResult{
            .id = std::string(instance.id()), .refusal = instance.supports(task.problem(), device).reason()});
        if (!entry.refusal.empty()) continue;
        add_plans(instance, task.problem(), options.knobs, plans);
        if (options.insists_on_split && splits_k(options.knobs[0]) && !splits_k(plans.back().knobs())) {
            plans.pop_back();
            entry.refusal =
                "it cannot split K as asked: K is too short, the last wave is full, or the problem is grouped";
        }
    }
    if (plans.empty()) {
        result.status = Status::unsupported;
        result.error = why_unsupported(task, options, result);
        return result;
    }
    if (options.knobs.empty()) plans = with_other_splits(std::move(plans));
    if (options.budget_seconds) plans = worth_timing(std::move(plans), *options.budget_seconds);
    Profile(task, options, result, std::move(plans)).run();
    return result;
}

}  // namespace ck::profiler
