// What a fusion costs: each GEMM and forward convolution of some workloads, plain and fused, in alternation. Each runs
// on the library's pick for it, by ckProfiler's method.
//
// usage: ck_fusion_benchmark FUSION[,FUSION...] WORKLOAD...
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <sstream>

#include "ck/instances.hpp"
#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "core/bench.hpp"

namespace {

using namespace ck::profiler;

/// A line of a workload under another epilogue.
struct Variant {
    Variant(std::vector<std::string> words, const std::string& epilogue) {
        if (const auto own = std::ranges::find(words, "--epilogue"); words.end() - own >= 2) words.erase(own, own + 2);
        words.insert(words.end(), {"--epilogue", epilogue});
        task = std::move(std::get<Job>(parse_command_line(words).action).task);
        pick = make_contender(ck::pick_default(task->problem()));
        bench = std::make_unique<Bench>(*task, BenchSettings{.verify = false, .time = true});
        bench->run(pick);
    }

    std::unique_ptr<Task> task;
    Contender pick;
    std::unique_ptr<Bench> bench;
};

/// The time of each over that of the first, as a median over rounds.
std::vector<double> time_ratios(const std::list<Variant>& variants, double& first_seconds) {
    constexpr std::size_t rounds = 15;
    constexpr double burst_seconds = 1e-3;
    const double guess = variants.front().bench->time_once(variants.front().pick);
    std::vector<ck::LaunchTimer> timers;
    timers.reserve(variants.size());
    for (const Variant& one : variants)
        timers.push_back(one.bench->make_timer(one.pick, static_cast<int>(std::ceil(burst_seconds / guess))));
    std::vector<std::vector<double>> ratios(timers.size());
    std::vector<double> seconds(timers.size()), medians;
    for (std::size_t round = 0; round < rounds; ++round) {
        for (std::size_t turn = round; turn < round + timers.size(); ++turn)
            seconds[turn % timers.size()] = timers[turn % timers.size()].measure();
        for (std::size_t i = 0; i < timers.size(); ++i) ratios[i].push_back(seconds[i] / seconds[0]);
    }
    for (std::vector<double>& own : ratios) {
        std::ranges::sort(own);
        medians.push_back(own[rounds / 2]);
    }
    first_seconds = seconds[0];
    return medians;
}

void measure_workload(const std::string& path, const std::vector<std::string>& epilogues) {
    std::vector<double> log_sums(epilogues.size()), worst(epilogues.size());
    int count = 0;
    for (const WorkloadLine& line : read_workload_file(path)) {
        const ck::Operator op = std::get<Job>(parse_command_line(line.words).action).task->problem().signature().op;
        if (op != ck::Operator::gemm && op != ck::Operator::conv_fwd) continue;
        std::list<Variant> variants;
        for (const std::string& epilogue : epilogues) variants.emplace_back(line.words, epilogue);
        double plain_seconds = 0;
        const std::vector<double> ratios = time_ratios(variants, plain_seconds);
        fmt::print("{}\n  plain: {:.1f} us\n", variants.front().task->line(), plain_seconds * 1e6);
        std::size_t i = 0;
        for (const Variant& variant : variants) {
            fmt::print("  {:.3f} {} on {}\n", ratios[i], epilogues[i], variant.pick.name);
            log_sums[i] += std::log(ratios[i]);
            worst[i] = std::max(worst[i], ratios[i]);
            ++i;
        }
        ++count;
    }
    for (std::size_t i = 1; i < epilogues.size() && count > 0; ++i) {
        fmt::print("{}, {} lines: {} takes {:.3f} of the plain time as a geometric mean, and at most {:.3f}\n", path,
                   count, epilogues[i], std::exp(log_sums[i] / count), worst[i]);
    }
}

}  // namespace

int main(int count, char** words) {
    try {
        if (count < 3) throw std::invalid_argument("usage: ck_fusion_benchmark FUSION[,FUSION...] WORKLOAD...");
        std::vector<std::string> epilogues{"none"};
        std::istringstream list(words[1]);
        for (std::string one; std::getline(list, one, ',');) epilogues.push_back(one);
        for (int i = 2; i < count; ++i) measure_workload(words[i], epilogues);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
