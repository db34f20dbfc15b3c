#include "core/race.hpp"

#include <algorithm>
#include <cmath>

namespace ck::profiler {
namespace {

// A CPU needs longer bursts to average out the operating system.
constexpr double burst_scale = CK_BACKEND_CPU ? 5 : 1;
constexpr double search_burst_seconds = 1e-3 * burst_scale;
constexpr double final_burst_seconds = CK_BACKEND_CPU ? 20e-3 : 1e-3;
constexpr double max_launches = 2000;

constexpr std::size_t heat_size = 8;
constexpr std::size_t max_heats = 4;
constexpr double heat_margin = 1.2;
constexpr int heat_rounds = 3;
constexpr std::size_t last_heat_size = 5;
constexpr int last_heat_rounds = CK_BACKEND_CPU ? 3 : 15;
constexpr int final_rounds = CK_BACKEND_CPU ? 15 : 45;
// Problems that take seconds are steady enough with three rounds.
constexpr int min_rounds = 3;
constexpr double rounds_budget_seconds = 5;

int launches_in(double burst_seconds, double launch_seconds) {
    return static_cast<int>(std::clamp(std::round(burst_seconds / std::max(launch_seconds, 1e-9)), 1.0, max_launches));
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// For each entrant, its time in each round.
std::vector<std::vector<double>> alternate(const Bench& bench, std::span<const Entrant> entrants, int max_rounds) {
    std::vector<LaunchTimer> timers;
    double round_seconds = 0;
    for (const Entrant& entrant : entrants) {
        timers.push_back(bench.make_timer(*entrant.contender, launches_in(final_burst_seconds, entrant.seconds)));
        round_seconds += entrant.seconds;
    }
    const int rounds =
        static_cast<int>(std::clamp<double>(rounds_budget_seconds / round_seconds, min_rounds, max_rounds));
    std::vector<std::vector<double>> samples(entrants.size());
    for (int round = 0; round < rounds; ++round) {
        // Each round starts with another contender, so that none always follows the same one.
        for (std::size_t turn = 0; turn < entrants.size(); ++turn) {
            const std::size_t index = (turn + round) % entrants.size();
            samples[index].push_back(timers[index].measure());
        }
    }
    return samples;
}

/// A GPU's clock wanders by 15% at its power limit, so only times of the same round compare. The times of the others
/// become multiples of the first one's.
void hold_heat(const Bench& bench, std::span<Entrant> field, int rounds) {
    std::vector<std::vector<double>> samples = alternate(bench, field, rounds);
    for (std::size_t i = 1; i < field.size(); ++i) {
        std::ranges::transform(samples[i], samples[0], samples[i].begin(), std::divides{});
        field[i].seconds = field[0].seconds * median(samples[i]);
    }
}

}  // namespace

double time_roughly(const Bench& bench, const Contender& contender, double guess_seconds) {
    return bench.make_timer(contender, launches_in(search_burst_seconds, guess_seconds)).measure();
}

Entrant hold_playoff(const Bench& bench, std::span<Entrant> entrants) {
    std::ranges::stable_sort(entrants, {}, &Entrant::seconds);
    const double limit = entrants[0].seconds * heat_margin;
    const auto is_near = [&](const Entrant& entrant) { return entrant.seconds < limit; };
    const auto near = entrants.first(
        std::clamp<std::size_t>(std::ranges::count_if(entrants, is_near), 1, 1 + max_heats * (heat_size - 1)));
    // The leader moves along, and meets the next few in each heat.
    for (std::size_t first = 0; first + 1 < near.size(); first += heat_size - 1) {
        const auto field = near.subspan(first, std::min(heat_size, near.size() - first));
        hold_heat(bench, field, heat_rounds);
        std::swap(*std::ranges::min_element(field, {}, &Entrant::seconds), field.back());
    }
    // By now the clock has fallen to where the final will run, which can change the order.
    std::ranges::stable_sort(near, {}, &Entrant::seconds);
    const auto best_few = near.first(std::min(near.size(), last_heat_size));
    if (best_few.size() > 1) hold_heat(bench, best_few, last_heat_rounds);
    return std::ranges::min(best_few, {}, &Entrant::seconds);
}

std::vector<double> time_finalists(const Bench& bench, std::span<const Entrant> finalists) {
    std::vector<double> medians(finalists.size());
    std::ranges::transform(alternate(bench, finalists, final_rounds), medians.begin(), median);
    return medians;
}

}  // namespace ck::profiler
