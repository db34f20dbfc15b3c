// Norms, softmax and reductions are one computation. Each row is folded into a few numbers, and then most map its
// elements with those.
//
// A kernel folds `cells`. A cell is a whole row, unless some reduced axes are left for the finishing pass. A long cell
// is cut into `segments`.
#pragma once

#include "ck/epilogue/pass_through.hpp"
#include "ck/instances/constants.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/norm/tensors.hpp"

namespace ck::detail::norm {

enum class Kind : std::uint8_t { normalise, norm_gradient, softmax, softmax_gradient, sum, extreme };

CK_HOST_DEVICE constexpr bool is_gradient(Kind kind) {
    return kind == Kind::norm_gradient || kind == Kind::softmax_gradient;
}
CK_HOST_DEVICE constexpr bool is_reduction(Kind kind) { return kind == Kind::sum || kind == Kind::extreme; }

/// What the weight and the bias are constant over.
enum class Weighing : std::uint8_t { none, by_row, by_cell, by_element };

/// All that a formula may use.
struct Context {
    /// The second is a gradient, or a residual.
    Ref x, second, out, sum;
    Ref weight, bias, weight_gradient, bias_gradient;
    Ref mean, inverse_deviation, running_mean, running_variance, scales, result, indices;
    Constants constants;
    double length = 0, inverse_length = 0;  // of a row
    /// From a row's variance to what the running one takes.
    double unbiasing = 1;
    Weighing weighing = Weighing::none;
    std::uint8_t activation = 0;  // see with_activation
    bool is_centred = true, uses_running = false, is_log = false;
    /// Each row has parameters of its own, so its sums are their gradients.
    bool rows_are_parameters = false;
    bool takes_magnitudes = false, takes_squares = false, negates = false, averages = false, skips_nan = false;
};

enum class Phase : std::uint8_t {
    whole,
    fold,  // into `partials`
    map,   // with `rows`, or with the running statistics
};

struct Params {
    Context context;
    Phase phase = Phase::whole;
    /// A worker takes one segment, of one group of cells after another.
    FastDivisor segments;
    int workers_per_segment = 1;
    /// On a GPU: the threads of a block that share a cell, the sets of them, and whichever runs fastest.
    int lanes = 1, teams = 1;
    FastDivisor fastest;
    /// A cell's length counts whatever the kernel loads at once.
    std::int64_t cells = 0, groups = 0, length = 0, segment_length = 0;
    /// Of a segment, and of the last one.
    int batches = 1, last_batches = 1;
    /// How far ahead the cache is asked, in evenly spaced cells.
    int cells_ahead = 0;
    /// From one element of such a load to the next.
    Offsets element_step;
    /// Across: so many cells follow one another evenly.
    std::int64_t run_length = 1;
    /// Across ragged cells: the length of a line, and what an image has beyond `length` lines.
    FastDivisor line{};
    int tail = 0;
    void* partials = nullptr;  // for each segment and cell
    void* rows = nullptr;
    /// For each worker of a segment and each element of a cell: its share of the parameters' gradients.
    void* sums = nullptr;
    Axes kept, folded;
};

/// Merges partial results into those of rows, or into the gradients of parameters. `in_x` steps through the partials.
struct FinishParams {
    Context context;
    bool is_for_parameters = false;
    int teams = 1;
    std::int64_t count = 0, term_count = 0;
    const void* partials = nullptr;
    void* rows = nullptr;
    Axes kept, terms;
};

/// Instances differ in the type of x alone. All else is settled at run time.
constexpr Signature kernels_for(Operator op, FunctorName functor, DataType type, DataType compute) {
    Signature signature = strided_signature(op, type, type);
    if (op == Operator::norm_bwd || op == Operator::softmax_bwd) {
        signature.b.push_back({type, Layout::strided});
        signature.b_compute = type;
    }
    signature.a_compute = compute;
    signature.a_functor = functor;
    signature.epilogue = Constants::name;
    return signature;
}

constexpr Signature kernels_for(Kind kind, DataType type, DataType compute) {
    constexpr Operator operators[] = {Operator::norm_fwd,    Operator::norm_bwd, Operator::softmax_fwd,
                                      Operator::softmax_bwd, Operator::reduce,   Operator::reduce};
    const FunctorName functor = kind == Kind::sum ? "sum" : kind == Kind::extreme ? "max" : FunctorName{};
    return kernels_for(operators[static_cast<int>(kind)], functor, type, compute);
}

template <Kind OwnKind, DataType Type, DataType Compute = Type>
struct RowSpec {
    static constexpr Kind kind = OwnKind;
    static constexpr DataType type = Type;
    using Epilogue = epilogue::PassThrough;
    static constexpr Signature signature = kernels_for(kind, Type, Compute);

    /// Integers add exactly in a double. An index is as wide as its value, and the general instance takes any.
    template <bool IsGeneral>
    using Real = std::conditional_t<Compute == DataType::f64 || (kind == Kind::sum && is_integer<Type>) ||
                                        (kind == Kind::extreme && IsGeneral),
                                    double, float>;
};

}  // namespace ck::detail::norm
