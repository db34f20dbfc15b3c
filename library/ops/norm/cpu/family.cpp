// The host side of norms, softmax, reductions and elementwise operators on the CPU: hands their parts to OpenMP
// threads.
#include <numeric>

#include "ck/kernel/norm/cpu/instance.hpp"
#include "ops/norm/passes.hpp"
#include "ops/pixel_runs.hpp"

namespace ck::detail::cpu {
namespace {

/// What a kernel's lines lie along, and how many it takes.
struct RowLines {
    bool is_across;
    norm::Walk walk;

    explicit RowLines(const norm::RowGeometry& geometry)
        : is_across(prefers_across(geometry)), walk(geometry, is_across) {}

    std::int64_t groups() const {
        if (!is_across || walk.run_length == 0) return walk.kept.count();
        return walk.kept.count() / walk.run_length * ceil_div(walk.run_length, tile_cells);
    }

    std::int64_t length() const {
        const std::int64_t fastest = walk.folded.items[0].length;
        if (is_across || fastest == 0) return walk.folded.count();
        return walk.folded.count() / fastest * ceil_div(fastest, staged_length);
    }

    int batch() const { return is_across ? staged_lines : 1; }
    std::int64_t batches() const { return ceil_div(length(), batch()); }

private:
    static bool prefers_across(const norm::RowGeometry& geometry) {
        if (geometry.context.scales.exists) return false;
        const norm::Walk along(geometry, false), across(geometry, true);
        const auto dense_length = [](const norm::Axis& axis, std::int64_t length) {
            return axis.step.of[norm::in_x] == 1 ? length : 1;
        };
        const std::int64_t own = dense_length(along.folded.items[0], along.folded.items[0].length);
        // Each cell is set up on its own, which only a few lines repay.
        constexpr std::int64_t long_enough = 64;
        if (own > 1 && across.folded.count() < long_enough) return false;
        return own < long_enough && dense_length(across.kept.items[0], across.run_length) > own;
    }
};

const CompiledRows& compiled_rows(const Request& request) { return *static_cast<const CompiledRows*>(request.kernel); }

double lanes_of(Isa isa) { return isa == Isa::portable ? 4 : isa == Isa::avx2 ? 8 : 16; }

Support support_rows(const Request& request) {
    const norm::RowGeometry& geometry = norm::rows_of(request);
    if (compiled_rows(request).has_doubles || !geometry.context.indices.exists || geometry.length <= 1 << 30) return {};
    return refuse("it counts only up to 2^30 indices; use the portable instance");
}

LaunchSetup set_up_rows(const Request& request, const Knobs& knobs) {
    const norm::RowGeometry& geometry = norm::rows_of(request);
    const CompiledRows& kernel = compiled_rows(request);
    const RowLines lines(geometry);
    const std::int64_t threads = is_worth_threads(geometry) ? request.device.compute_units : 1;
    const std::int64_t groups = larger<std::int64_t>(lines.groups(), 1);
    // A split reads a row twice from memory, so it is only for threads that would have too little else.
    const std::int64_t wanted =
        groups % threads == 0 || groups >= 4 * threads ? 1 : threads / std::gcd(groups, threads);
    const int segments = norm::settled_segments(geometry, lines.batches(), knobs.split_k.value_or(wanted));
    const std::int64_t turns = lines.walk.gradients == norm::GradientSource::workers ? 1 : 4;
    const auto workers = static_cast<int>(smaller(groups, threads * turns));
    return {
        .workspace_bytes = norm::Passes(geometry, lines.walk, kernel.has_doubles, segments, workers).workspace_bytes(),
        .estimated_seconds =
            estimate_seconds(request, 4 * double(geometry.rows) * double(geometry.length) / lanes_of(kernel.isa)),
        .workers = workers,
        .knobs = {0, segments, 0}};
}

template <norm::Kind OwnKind, class Real>
void finish_rows(const norm::FinishParams& params) {
    using Formula = norm::Steps<OwnKind>;
    using Partial = typename Formula::template Partial<Real>;
#pragma omp parallel for if (params.count * params.term_count > 1 << 12)
    for (std::int64_t result = 0; result < params.count; ++result) {
        const norm::Offsets place = params.kept.offsets_of(result);
        Partial total;
        for (std::int64_t first = 0; first < params.term_count; first += norm::longest_chain) {
            Partial part;
            for (std::int64_t term = first; term < smaller(first + norm::longest_chain, params.term_count); ++term) {
                const norm::Offsets own = params.terms.offsets_of(term, place);
                part = Formula::merge(
                    part, norm::as_term<OwnKind>(
                              params, static_cast<const Partial*>(params.partials)[own.of[norm::in_x]], own));
            }
            total = Formula::merge(total, part);
        }
        norm::finish_row<OwnKind, Real>(params, total, place);
    }
}

void launch_rows(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t) {
    const norm::RowGeometry& geometry = norm::rows_of(request);
    const CompiledRows& kernel = compiled_rows(request);
    const RowLines lines(geometry);
    const int segments = setup.knobs.split_k.value_or(1);
    const norm::Passes passes(geometry, lines.walk, kernel.has_doubles, segments, setup.workers);
    norm::Params params = passes.bind(arguments);
    params.groups = lines.groups();
    params.length = lines.length();
    params.segment_length = ceil_div(lines.batches(), segments) * lines.batch();
    params.element_step = (lines.is_across ? params.kept : params.folded).items[0].step;

    const auto run_cells = [&](const norm::Params& own) {
#pragma omp parallel for schedule(dynamic) if (is_worth_threads(geometry))
        for (std::int64_t task = 0; task < std::int64_t{segments} * setup.workers; ++task)
            kernel.run(own, lines.is_across, static_cast<int>(task / segments), static_cast<int>(task % segments));
    };
    passes.launch(params, run_cells, [&](const norm::FinishParams& own) {
        norm::with_formula(geometry.kind, kernel.has_doubles,
                           [&]<class Real>(auto kind, Real) { finish_rows<decltype(kind)::value, Real>(own); });
    });
}

const CompiledElementwise& compiled_elementwise(const Request& request) {
    return *static_cast<const CompiledElementwise*>(request.kernel);
}

LaunchSetup set_up_elementwise(const Request& request, const Knobs&) {
    const double count = double(norm::elementwise_of(request).params.count);
    return {.estimated_seconds = estimate_seconds(request, 4 * count / lanes_of(compiled_elementwise(request).isa))};
}

void launch_elementwise(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    const norm::ElementwiseParams params = bind(norm::elementwise_of(request), arguments);
    const std::int64_t length = params.axes.items[0].length, pieces = ceil_div(length, tile_cells);
#pragma omp parallel for schedule(guided) if (is_worth_threads(request.problem))
    for (std::int64_t piece = 0; piece < params.count / length * pieces; ++piece) {
        const std::int64_t start = piece % pieces * tile_cells;
        compiled_elementwise(request).run(params, params.axes.offsets_of(piece / pieces * length + start),
                                          static_cast<int>(smaller<std::int64_t>(tile_cells, length - start)));
    }
}

}  // namespace

constinit KernelFamily rows_family{"cpu", support_rows, set_up_rows, launch_rows};
constinit KernelFamily elementwise_family{"cpu", accept_all, set_up_elementwise, launch_elementwise};

}  // namespace ck::detail::cpu
