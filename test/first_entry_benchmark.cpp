// What a client gets that does not tune: for each f16 2-D convolution of some workloads, the time of the first typed
// entry that accepts it over that of ck::run. Both are timed in alternation, by ckProfiler's method.
//
// usage: ck_first_entry_benchmark WORKLOAD...
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ck/instances.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_forward.hpp"
#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "core/bench.hpp"

namespace ck::test {
namespace {

using namespace tensor_operation::device;
using namespace tensor_operation::device::instance;
using profiler::Contender;

template <std::size_t Count>
std::array<index_t, Count> narrowed(const Sizes& sizes) {
    std::array<index_t, Count> result{};
    std::ranges::copy(sizes, result.begin());
    return result;
}

/// make(op, arguments) gives the typed argument.
template <class Op, class Make>
Contender first_that_accepts(const Arguments& sample, Make make) {
    for (auto& entry : DeviceOperationInstanceFactory<Op>::GetInstances()) {
        const auto probe = make(*entry, sample);
        if (!entry->IsSupportedArgument(probe.get())) continue;
        const std::shared_ptr<Op> op = std::move(entry);
        return {op->GetTypeString(), op->GetWorkSpaceSize(probe.get()),
                [=](const Arguments& given, hipStream_t stream) {
                    const auto argument = make(*op, given);
                    op->SetWorkSpacePointer(argument.get(), given.workspace.data);
                    op->MakeInvokerPointer()->Run(argument.get(), StreamConfig{stream});
                }};
    }
    throw std::invalid_argument("no typed entry accepts the problem");
}

Contender typed_contender(const Problem& problem, const Arguments& sample) {
    const Operator direction = problem.signature().op;
    if (problem.signature() != conv_signature(direction, DataType::f16, DataType::f16, DataType::f16) ||
        !is_convolution(direction) || conv_shape(problem).input.size() != 2)
        throw std::invalid_argument("each line must be a plain 2-D convolution in f16");
    const ConvShape& shape = conv_shape(problem);
    const auto lengths = [&](std::int64_t outer, std::int64_t inner, const Sizes& spatial) {
        return narrowed<5>({shape.groups, outer, inner, spatial[0], spatial[1]});
    };
    const auto x = lengths(shape.n, shape.c, shape.input), w = lengths(shape.k, shape.c, shape.filter.lengths),
               y = lengths(shape.n, shape.k, shape.output);
    const auto x_strides = narrowed<5>(shape.x.strides), w_strides = narrowed<5>(shape.w.strides),
               y_strides = narrowed<5>(shape.y.strides);
    const auto steps = narrowed<2>(shape.filter.strides), dilations = narrowed<2>(shape.filter.dilations),
               left = narrowed<2>(shape.filter.left_pads), right = narrowed<2>(shape.filter.right_pads);
    using None = Tuple<>;
    using Same = PassThrough;
    if (direction == Operator::conv_fwd) {
        using Op = DeviceGroupedConvFwdMultipleABD<2, NHWGC, GKYXC, None, NHWGK, F16, F16, None, F16, Same, Same, Same>;
        return first_that_accepts<Op>(sample, [=](Op& op, const Arguments& given) {
            return op.MakeArgumentPointer(given.a, given.b, {}, given.out, x, x_strides, w, w_strides, {}, {}, y,
                                          y_strides, steps, dilations, left, right, {}, {}, {});
        });
    }
    if (direction == Operator::conv_bwd_data) {
        using Op =
            DeviceGroupedConvBwdDataMultipleD<2, NHWGK, GKYXC, None, NHWGC, F16, F16, None, F16, Same, Same, Same>;
        return first_that_accepts<Op>(sample, [=](Op& op, const Arguments& given) {
            return op.MakeArgumentPointer(given.a, given.b, {}, given.out, y, y_strides, w, w_strides, {}, {}, x,
                                          x_strides, steps, dilations, left, right, {}, {}, {});
        });
    }
    using Op = DeviceGroupedConvBwdWeight<2, NHWGC, GKYXC, NHWGK, F16, F16, F16, Same, Same, Same>;
    return first_that_accepts<Op>(sample, [=](Op& op, const Arguments& given) {
        return op.MakeArgumentPointer(given.b, given.out, given.a, x, x_strides, w, w_strides, y, y_strides, steps,
                                      dilations, left, right, {}, {}, {}, 1);
    });
}

/// A median over rounds.
double typed_over_native(const profiler::Task& task) {
    const Problem& problem = task.problem();
    profiler::Bench bench(task, {.verify = false, .time = true});
    const Contender typed = typed_contender(problem, bench.arguments());
    const Contender native{"run", pick(problem).workspace_bytes(),
                           [&](const Arguments& given, hipStream_t stream) { run(problem, given, stream); }};
    bench.run(typed);
    bench.run(native);
    const auto launches = static_cast<int>(std::ceil(1e-3 / bench.time_once(native)));
    LaunchTimer timers[] = {bench.make_timer(typed, launches), bench.make_timer(native, launches)};
    std::vector<double> ratios(15);
    for (std::size_t round = 0; round < ratios.size(); ++round) {
        double seconds[2];
        for (const std::size_t side : {round % 2, 1 - round % 2}) seconds[side] = timers[side].measure();
        ratios[round] = seconds[0] / seconds[1];
    }
    std::ranges::sort(ratios);
    return ratios[ratios.size() / 2];
}

void compare_workload(const std::string& path) {
    double log_sum = 0, worst = 0;
    int count = 0;
    for (const profiler::WorkloadLine& line : profiler::read_workload_file(path)) {
        const auto task = std::move(std::get<profiler::Job>(profiler::parse_command_line(line.words).action).task);
        const double ratio = typed_over_native(*task);
        fmt::print("{:.3f} {}\n", ratio, task->line());
        log_sum += std::log(ratio);
        worst = std::max(worst, ratio);
        ++count;
    }
    fmt::print("{}, {} lines: {:.3f} as a geometric mean, and at most {:.3f}\n", path, count,
               std::exp(log_sum / std::max(count, 1)), worst);
}

}  // namespace
}  // namespace ck::test

int main(int count, char** words) {
    try {
        if (count < 2) throw std::invalid_argument("usage: ck_first_entry_benchmark WORKLOAD...");
        for (int i = 1; i < count; ++i) ck::test::compare_workload(words[i]);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
