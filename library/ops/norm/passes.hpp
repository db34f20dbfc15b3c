// The passes of a norm, a softmax or a reduction, and their workspace, on any back end.
#pragma once

#include "ops/norm/walk.hpp"

namespace ck::detail::norm {

/// Calls act(the kind as an integral_constant, a float or a double).
template <int Number = 0, class Act>
auto with_formula(Kind kind, bool has_doubles, Act act) {
    constexpr std::integral_constant<Kind, static_cast<Kind>(Number)> own;
    if constexpr (own != Kind::extreme) {
        if (kind != own) return with_formula<Number + 1>(kind, has_doubles, act);
    }
    if constexpr (own != Kind::softmax && own != Kind::softmax_gradient) {
        if (has_doubles) return act(own, double{});
    }
    return act(own, float{});
}

/// No more batches are merged one after another, which keeps long sums accurate.
inline constexpr std::int64_t longest_chain = 4096;

/// The nearest to `wanted` that leaves no segment empty.
inline int settled_segments(const RowGeometry& geometry, std::int64_t batches, std::int64_t wanted) {
    if (geometry.context.scales.exists || batches == 0) return 1;
    constexpr std::int64_t most = 1 << 30;
    const std::int64_t each = ceil_div(batches, smaller(larger(wanted, ceil_div(batches, longest_chain)), most));
    return static_cast<int>(ceil_div(batches, each));
}

class Passes {
public:
    Passes(const RowGeometry& geometry, const Walk& walk, bool has_doubles, int segments, int workers_per_segment)
        : geometry_(geometry), walk_(walk), segments_(segments), workers_(workers_per_segment) {
        const auto [partial, row] = with_formula(geometry.kind, has_doubles, []<class Real>(auto kind, Real) {
            using Formula = Steps<decltype(kind)::value>;
            return std::pair(sizeof(typename Formula::template Partial<Real>),
                             sizeof(typename Formula::template Row<Real>));
        });
        if (!has_elements()) return;
        if (is_split()) partial_bytes_ = round_up(std::size_t(walk.kept.count()) * segments * partial, 16);
        if (is_split() && maps()) row_bytes_ = round_up(std::size_t(geometry.rows) * row, 16);
        if (walk.gradients == GradientSource::workers) sum_bytes_ = std::size_t(geometry.length) * workers_ * partial;
    }

    bool has_elements() const { return geometry_.rows > 0 && geometry_.length > 0; }
    bool maps() const { return geometry_.context.out.exists; }
    /// Whether rows are finished in a pass of their own.
    bool is_split() const {
        return !geometry_.context.uses_running &&
               (segments_ > 1 || walk_.has_left_over || walk_.gradients == GradientSource::cells);
    }
    bool sums_gradients() const {
        return walk_.gradients == GradientSource::workers || walk_.gradients == GradientSource::cells;
    }
    std::size_t workspace_bytes() const { return partial_bytes_ + row_bytes_ + sum_bytes_; }

    /// All but how the kernel cuts up its work.
    Params bind(const Arguments& arguments) const {
        auto* const workspace = static_cast<std::byte*>(arguments.workspace.data);
        Params params{.context = norm::bind(geometry_, arguments),
                      .segments = FastDivisor(segments_),
                      .workers_per_segment = workers_,
                      .fastest = {},
                      .cells = walk_.kept.count(),
                      .element_step = {},
                      .run_length = walk_.run_length,
                      .partials = workspace,
                      .rows = row_bytes_ == 0 ? nullptr : workspace + partial_bytes_,
                      .sums = sum_bytes_ == 0 ? nullptr : workspace + partial_bytes_ + row_bytes_,
                      .kept = walk_.kept,
                      .folded = walk_.folded};
        params.context.weighing = walk_.weighing;
        params.context.rows_are_parameters = walk_.gradients == GradientSource::rows;
        return params;
    }

    template <class RunCells, class RunFinish>
    void launch(Params params, RunCells run_cells, RunFinish run_finish) const {
        if (has_elements()) {
            params.phase = params.context.uses_running ? Phase::map : is_split() ? Phase::fold : Phase::whole;
            run_cells(params);
        }
        const bool needs_rows = geometry_.rows > 0 && (maps() || !sums_gradients());
        if (needs_rows && (is_split() || !has_elements())) run_finish(finishing(params, false));
        const FinishParams gradients = sums_gradients() ? finishing(params, true) : FinishParams{};
        if (has_elements() && is_split() && maps()) {
            params.phase = Phase::map;
            params.sums = nullptr;
            run_cells(params);
        }
        if (sums_gradients()) run_finish(gradients);
    }

private:
    FinishParams finishing(const Params& params, bool is_for_parameters) const {
        const bool takes_sums = is_for_parameters && walk_.gradients == GradientSource::workers;
        FinishParams finish;
        finish.context = params.context;
        finish.is_for_parameters = is_for_parameters;
        finish.partials = takes_sums ? params.sums : params.partials;
        finish.rows = params.rows;
        const Axes& axes = takes_sums ? walk_.folded : walk_.kept;
        std::int64_t partials = 1;
        for (int i = 0; i < axes.rank; ++i) {
            Axis axis = axes.items[i];
            axis.step.of[in_x] = std::exchange(partials, partials * axis.length);
            const bool is_term = is_for_parameters ? !Walk::varies(axis.step) : walk_.is_left_over[i];
            (is_term ? finish.terms : finish.kept).push(axis.length, axis.step);
        }
        finish.terms.push(takes_sums ? workers_ : segments_, {{partials}});
        finish.count = finish.kept.count();
        finish.term_count = has_elements() ? finish.terms.count() : 0;
        return finish;
    }

    const RowGeometry& geometry_;
    const Walk& walk_;
    int segments_, workers_;
    std::size_t partial_bytes_ = 0, row_bytes_ = 0, sum_bytes_ = 0;
};

}  // namespace ck::detail::norm
