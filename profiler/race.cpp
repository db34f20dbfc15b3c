#include "race.hpp"

#include <algorithm>
#include <cmath>

namespace ck::profiler {
namespace {

// A CPU needs longer bursts to average out the operating system.
constexpr double burst_scale = CK_BACKEND_CPU ? 5 : 1;
constexpr double search_burst_seconds = 1e-3 * burst_scale;
constexpr double final_burst_seconds = 4e-3 * burst_scale;
constexpr double max_launches = 2000;

constexpr std::size_t playoff_size = 5;
constexpr double playoff_margin = CK_BACKEND_CPU ? 1.25 : 1.08;
constexpr int playoff_rounds = 5;
constexpr int final_rounds = 15;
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

std::vector<double> alternate(const Bench& bench, std::span<const Entrant> entrants, int max_rounds) {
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
    std::vector<double> medians(entrants.size());
    std::ranges::transform(samples, medians.begin(), median);
    return medians;
}

}  // namespace

double time_roughly(const Bench& bench, const Contender& contender, double guess_seconds) {
    return bench.make_timer(contender, launches_in(search_burst_seconds, guess_seconds)).measure();
}

Entrant hold_playoff(const Bench& bench, std::span<Entrant> entrants) {
    std::ranges::stable_sort(entrants, {}, &Entrant::seconds);
    std::size_t close = 1;
    while (close < std::min(entrants.size(), playoff_size) &&
           entrants[close].seconds < entrants[0].seconds * playoff_margin) {
        ++close;
    }
    if (close > 1) {
        const std::vector<double> medians = alternate(bench, entrants.first(close), playoff_rounds);
        for (std::size_t i = 0; i < close; ++i) entrants[i].seconds = medians[i];
    }
    return std::ranges::min(entrants.first(close), {}, &Entrant::seconds);
}

std::vector<double> time_finalists(const Bench& bench, std::span<const Entrant> finalists) {
    return alternate(bench, finalists, final_rounds);
}

}  // namespace ck::profiler
