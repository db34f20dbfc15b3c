// What each kind does to a row. V is a float, a double, or a CPU's vector of them, whose lanes are independent.
//
//   fold(run)          the Partial of a few values. `merge` joins two, and one by default is that of none.
//   before             what `fold` needs to know of the row
//   of_cell            makes the Partial of a cell a part of its row's
//   conclude           the Row that `map` needs, from the row's whole Partial. It may write the row's results.
//   with_parameters    the same with the parameters of a cell
//   each_input         calls Act{}(tensor, offset) for the small tensors that those steps read
//
// A run has each(act), first(i), second(i), position(i), count(), and or_else(i, value, what stands in if i is absent).
// Every member of a Partial or a Row is as wide as V.

template <class V>
using Position =
    std::conditional_t<std::is_floating_point_v<V>, std::conditional_t<sizeof(V) == 4, std::int32_t, std::int64_t>,
                       decltype(V{} < V{})>;

// Constants, since a constructor that the compiler writes is not for the enclosing instruction set.
inline constexpr float infinity = __builtin_huge_valf();
template <class V>
inline constexpr auto nowhere = largest_of<std::conditional_t<sizeof(V) == 4, std::int32_t, std::int64_t>>;
template <class V>
    requires(!std::is_floating_point_v<V>)
inline constexpr auto nowhere<V> = nowhere<std::remove_cvref_t<decltype(V{}[0])>>;

template <class V>
struct Total {
    V sum{};
};

/// For a kind that has nothing to do in these steps.
template <template <class> class RowOf>
struct PlainSteps {
    template <class V>
    using Row = RowOf<V>;

    template <class Real>
    static CK_DEVICE Row<Real> before(const Context&, const Offsets&) {
        return {};
    }
    template <class Act>
    static CK_DEVICE void each_input(const Context&, const Offsets&) {}
    template <class Partial>
    static CK_DEVICE Partial of_cell(Partial partial, const Context&, const Offsets&) {
        return partial;
    }
    template <class Real>
    static CK_DEVICE Row<Real> with_parameters(Row<Real> row, const Context&, const Offsets&) {
        return row;
    }
};

/// Where the result is a function of (x - shift) * scale + bias.
template <class V>
struct Line {
    V shift{}, scale{}, bias{};
};

template <Kind>
struct Steps;

template <>
struct Steps<Kind::normalise> : PlainSteps<Line> {
    /// The squares are those of the distances from the mean, so nothing cancels when that is large.
    template <class V>
    struct Partial {
        V count{}, mean{}, squares{};
    };

    template <class V, class Run>
    static CK_DEVICE Partial<V> fold(const Run& run, const Row<V>&, const Context& context) {
        const V origin = context.is_centred ? run.first(0) : V{}, count = run.count();
        V sum{}, squares{};
        run.each([&](int i) CK_INLINE_LAMBDA {
            const V distance = run.or_else(i, run.first(i) - origin, V{});
            sum += distance;
            squares += distance * distance;
        });
        if (!context.is_centred) return {count, V{}, squares};
        const V mean = sum * inverse(count > 0 ? count : V{} + 1);
        return {count, origin + mean, squares - sum * mean};
    }

    template <class V>
    static CK_DEVICE Partial<V> merge(const Partial<V>& left, const Partial<V>& right) {
        const V count = left.count + right.count, share = right.count * inverse(count > 0 ? count : V{} + 1);
        const V gap = right.mean - left.mean;
        return {count, left.count > 0 ? left.mean + gap * share : right.mean,
                left.squares + right.squares + gap * (left.count * share) * gap};
    }

    template <class Real>
    static CK_DEVICE Row<Real> row_of(Real mean, Real variance, const Context& context) {
        return {mean, inverse(std::sqrt(variance + context.constants.epsilon)), 0};
    }

    template <class Act>
    static CK_DEVICE void each_input(const Context& context, const Offsets& place) {
        Act{}(context.weight, place.of[in_parameters]);
        Act{}(context.bias, place.of[in_parameters]);
        Act{}(context.running_mean, place.of[in_statistics]);
        Act{}(context.running_variance, place.of[in_statistics]);
    }

    template <class Real>
    static CK_DEVICE Row<Real> before(const Context& context, const Offsets& place) {
        if (!context.uses_running) return {};
        const std::int64_t at = place.of[in_statistics];
        return row_of(context.running_mean.read_or<Real>(at, 0), context.running_variance.read_or<Real>(at, 0),
                      context);
    }

    template <class Real>
    static CK_DEVICE Row<Real> conclude(const Partial<Real>& total, const Row<Real>& running, const Context& context,
                                        const Offsets& place, bool writes) {
        const Real variance = at_least(total.squares, 0) * Real(context.inverse_length);
        const Row<Real> row = context.uses_running ? running : row_of(total.mean, variance, context);
        if (!writes) return row;
        const std::int64_t at = place.of[in_statistics];
        context.mean.write_float(at, row.shift);
        context.inverse_deviation.write_float(at, row.scale);
        if (!context.running_mean.exists || total.count == 0) return row;
        const Real momentum = context.constants.momentum;
        const Real old_mean = context.running_mean.read_or<Real>(at, 0),
                   old_variance = context.running_variance.read_or<Real>(at, 0);
        context.running_mean.write_float(at, (1 - momentum) * old_mean + momentum * total.mean);
        context.running_variance.write_float(
            at, (1 - momentum) * old_variance + momentum * variance * Real(context.unbiasing));
        return row;
    }

    template <class Real>
    static CK_DEVICE Row<Real> with_parameters(Row<Real> row, const Context& context, const Offsets& place) {
        if (context.weighing == Weighing::by_element) return row;
        row.bias = context.bias.read_or<Real>(place.of[in_parameters], 0);
        row.scale *= context.weight.read_or<Real>(place.of[in_parameters], 1);
        return row;
    }

    template <class V>
    static CK_DEVICE V map(V x, V, const Row<V>& row, const Context&) {
        return (x - row.shift) * row.scale + row.bias;
    }
};

/// The gradient of x is gain * that of y + slope * the normalised x + offset.
template <class V>
struct Plane {
    V mean{}, inverse_deviation{}, gain{}, slope{}, offset{};

    CK_DEVICE V normalised(V x) const { return (x - mean) * inverse_deviation; }
};

template <>
struct Steps<Kind::norm_gradient> : PlainSteps<Plane> {
    /// Of the gradients, and of their products with the normalised x.
    template <class V>
    struct Partial {
        V sum{}, products{};
    };

    template <class V, class Run>
    static CK_DEVICE Partial<V> fold(const Run& run, const Row<V>& row, const Context&) {
        Partial<V> partial;
        run.each([&](int i) CK_INLINE_LAMBDA {
            partial.sum += run.or_else(i, run.second(i), V{});
            partial.products =
                run.or_else(i, partial.products + run.second(i) * (run.first(i) - row.mean), partial.products);
        });
        partial.products *= row.inverse_deviation;
        return partial;
    }

    template <class V>
    static CK_DEVICE Partial<V> merge(const Partial<V>& left, const Partial<V>& right) {
        return {left.sum + right.sum, left.products + right.products};
    }

    template <class Act>
    static CK_DEVICE void each_input(const Context& context, const Offsets& place) {
        if (context.weighing != Weighing::by_element) Act{}(context.weight, place.of[in_parameters]);
        Act{}(context.mean, place.of[in_statistics]);
        Act{}(context.inverse_deviation, place.of[in_statistics]);
    }

    template <class Real>
    static CK_DEVICE Row<Real> before(const Context& context, const Offsets& place) {
        const std::int64_t at = place.of[in_statistics];
        const Real mean = context.mean.read_or<Real>(at, 0);
        return {context.is_centred ? mean : 0, context.inverse_deviation.read_or<Real>(at, 0)};
    }

    template <class Real>
    static CK_DEVICE Partial<Real> of_cell(Partial<Real> partial, const Context& context, const Offsets& place) {
        if (context.weighing != Weighing::by_cell) return partial;
        const Real weight = context.weight.read_or<Real>(place.of[in_parameters], 1);
        return {partial.sum * weight, partial.products * weight};
    }

    template <class Real>
    static CK_DEVICE void write_gradients(const Partial<Real>& total, const Context& context, const Offsets& place) {
        context.weight_gradient.write_float(place.of[in_parameters], total.products);
        context.bias_gradient.write_float(place.of[in_parameters], total.sum);
    }

    template <class Real>
    static CK_DEVICE Row<Real> conclude(const Partial<Real>& total, Row<Real> row, const Context& context,
                                        const Offsets& place, bool writes) {
        if (writes && context.rows_are_parameters) write_gradients(total, context, place);
        row.gain = row.inverse_deviation * Real(context.constants.alpha);
        const Real share = -row.gain * Real(context.inverse_length);
        row.slope = share * total.products;
        row.offset = context.is_centred ? share * total.sum : 0;
        return row;
    }

    template <class Real>
    static CK_DEVICE Row<Real> with_parameters(Row<Real> row, const Context& context, const Offsets& place) {
        if (context.weighing != Weighing::by_row && context.weighing != Weighing::by_cell) return row;
        const Real weight = context.weight.read_or<Real>(place.of[in_parameters], 1);
        const Real of_row = context.weighing == Weighing::by_row ? weight : 1;
        return {row.mean, row.inverse_deviation, row.gain * weight, row.slope * of_row, row.offset * of_row};
    }

    template <class V>
    static CK_DEVICE V map(V x, V gradient, const Row<V>& row, const Context&) {
        return row.gain * gradient + (row.slope * row.normalised(x) + row.offset);
    }
};

template <>
struct Steps<Kind::softmax> : PlainSteps<Line> {
    /// The sum is that of exp(x - largest).
    template <class V>
    struct Partial {
        V largest = V{} - infinity, sum{};
    };

    /// A part of a row may be masked whole.
    template <class V>
    static CK_DEVICE V shift_for(V largest) {
        return largest == V{} - infinity ? V{} : largest;
    }

    template <class V, class Run>
    static CK_DEVICE Partial<V> fold(const Run& run, const Row<V>&, const Context&) {
        Partial<V> partial;
        const auto value = [&](int i) CK_INLINE_LAMBDA { return run.or_else(i, run.first(i), V{} - infinity); };
        run.each([&](int i) CK_INLINE_LAMBDA { partial.largest = greatest(partial.largest, value(i)); });
        const V shift = shift_for(partial.largest);
        run.each([&](int i) CK_INLINE_LAMBDA { partial.sum += exponential(value(i) - shift); });
        return partial;
    }

    template <class V>
    static CK_DEVICE Partial<V> merge(const Partial<V>& left, const Partial<V>& right) {
        const V largest = greatest(left.largest, right.largest), shift = shift_for(largest);
        return {largest, left.sum * exponential(left.largest - shift) + right.sum * exponential(right.largest - shift)};
    }

    template <class Real>
    static CK_DEVICE Row<Real> conclude(const Partial<Real>& total, const Row<Real>&, const Context& context,
                                        const Offsets&, bool) {
        const auto alpha = Real(context.constants.alpha);
        if (context.is_log) return {total.largest, alpha, -alpha * std::log(total.sum)};
        return {total.largest, alpha * inverse(total.sum), 0};
    }

    template <class V>
    static CK_DEVICE V map(V x, V, const Row<V>& row, const Context& context) {
        const V distance = x - row.shift;
        return (context.is_log ? distance : exponential(distance)) * row.scale + row.bias;
    }
};

struct Adds {
    template <class V>
    using Partial = Total<V>;

    template <class V>
    static CK_DEVICE Total<V> merge(const Total<V>& left, const Total<V>& right) {
        return {left.sum + right.sum};
    }
};

template <>
struct Steps<Kind::softmax_gradient> : PlainSteps<Line>, Adds {
    template <class V, class Run>
    static CK_DEVICE Partial<V> fold(const Run& run, const Row<V>&, const Context& context) {
        V sum{};
        run.each([&](int i) CK_INLINE_LAMBDA {
            sum += run.or_else(i, context.is_log ? run.second(i) : run.second(i) * run.first(i), V{});
        });
        return {sum};
    }

    template <class Real>
    static CK_DEVICE Row<Real> conclude(const Partial<Real>& total, const Row<Real>&, const Context& context,
                                        const Offsets&, bool) {
        return {total.sum, Real(context.constants.alpha), 0};
    }

    template <class V>
    static CK_DEVICE V map(V y, V gradient, const Row<V>& row, const Context& context) {
        return (context.is_log ? gradient - exponential(y) * row.shift : y * (gradient - row.shift)) * row.scale;
    }
};

template <class Real>
CK_DEVICE void write_result(Real value, const Context& context, const Offsets& place) {
    const std::int64_t at = place.of[in_statistics];
    const auto beta = Real(context.constants.beta);
    value *= Real(context.constants.alpha);
    context.result.write(at, beta == 0 ? value : value + beta * context.result.read<Real>(at));
}

template <>
struct Steps<Kind::sum> : PlainSteps<Total>, Adds {
    template <class V, class Run>
    static CK_DEVICE Partial<V> fold(const Run& run, const Row<V>&, const Context& context) {
        V sum{};
        const auto add = [&](auto term) CK_INLINE_LAMBDA {
            run.each([&](int i) CK_INLINE_LAMBDA { sum += term(run.or_else(i, run.first(i), V{})); });
        };
        // clang-format off
        if (context.takes_squares) add([&](V x) CK_INLINE_LAMBDA { return x * x; });
        else if (context.takes_magnitudes) add([&](V x) CK_INLINE_LAMBDA { return magnitude(x); });
        else add([&](V x) CK_INLINE_LAMBDA { return x; });
        // clang-format on
        return {sum};
    }

    template <class Real>
    static CK_DEVICE Row<Real> conclude(const Partial<Real>& total, const Row<Real>&, const Context& context,
                                        const Offsets& place, bool writes) {
        if (!writes) return {};
        const Real sum = total.sum;
        write_result(context.takes_squares ? std::sqrt(sum)
                     : context.averages    ? sum / Real(context.length)
                                           : sum,
                     context, place);
        return {};
    }
};

// NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself, in a vector too.
/// The maximum. A minimum is that of the negated values.
template <>
struct Steps<Kind::extreme> : PlainSteps<Total> {
    template <class V>
    struct Partial {
        V largest = V{} - infinity;
        Position<V> position = Position<V>{} + nowhere<V>;
    };

    template <class V, class Run>
    static CK_DEVICE Partial<V> fold(const Run& run, const Row<V>&, const Context& context) {
        const V sign = V{} + (context.negates ? -1.0F : 1.0F);
        const auto key = [&](int i) CK_INLINE_LAMBDA {
            const V value = context.takes_magnitudes ? magnitude(run.first(i)) : run.first(i) * sign;
            return context.skips_nan ? value == value ? value : V{} - infinity : value;
        };
        Partial<V> partial;
        const auto take = [&](auto key_of) CK_INLINE_LAMBDA {
            run.each([&](int i) CK_INLINE_LAMBDA {
                partial.largest = run.or_else(i, greatest(partial.largest, key_of(i)), partial.largest);
            });
        };
        // clang-format off
        if (context.skips_nan) take(key);
        else if (context.takes_magnitudes) take([&](int i) CK_INLINE_LAMBDA { return magnitude(run.first(i)); });
        else take([&](int i) CK_INLINE_LAMBDA { return run.first(i) * sign; });
        // clang-format on
        if (!context.indices.exists) return partial;
        run.each([&](int i) CK_INLINE_LAMBDA {
            const Position<V> own = run.or_else(i, run.position(i), Position<V>{} + nowhere<V>);
            partial.position = key(i) < partial.largest || (key(i) == key(i) && partial.largest != partial.largest) ||
                                       own > partial.position
                                   ? partial.position
                                   : own;
        });
        return partial;
    }

    template <class V>
    static CK_DEVICE Partial<V> merge(const Partial<V>& left, const Partial<V>& right) {
        const auto is_left_nan = left.largest != left.largest, is_right_nan = right.largest != right.largest;
        const auto is_tie = left.largest == right.largest || (is_left_nan && is_right_nan);
        const auto takes_right = is_tie ? right.position < left.position : right.largest > left.largest || is_right_nan;
        return {takes_right ? right.largest : left.largest, takes_right ? right.position : left.position};
    }

    /// Positions step like parameters.
    template <class Real>
    static CK_DEVICE Partial<Real> of_cell(Partial<Real> partial, const Context& context, const Offsets& place) {
        if (context.indices.exists) partial.position += static_cast<Position<Real>>(place.of[in_parameters]);
        return partial;
    }

    template <class Real>
    static CK_DEVICE Row<Real> conclude(const Partial<Real>& total, const Row<Real>&, const Context& context,
                                        const Offsets& place, bool writes) {
        if (!writes) return {};
        write_result(context.negates ? -total.largest : total.largest, context, place);
        const Ref& indices = context.indices;
        if (!indices.exists) return {};
        if (indices.type == DataType::i32) {
            indices.at<DataType::i32>(place.of[in_statistics]) = static_cast<std::int32_t>(total.position);
        } else {
            indices.at<DataType::i64>(place.of[in_statistics]) = total.position;
        }
        return {};
    }
};

// NOLINTEND(misc-redundant-expression)

/// What follows the fold of one segment of a cell. It gives the Row to map with. Of those who call it, one `writes`.
template <Kind OwnKind, class Real, class Partial, class Row>
CK_DEVICE Row settle(const Params& params, const Partial& partial, Row row, const Offsets& place, std::int64_t cell,
                     int segment, bool writes) {
    using Own = Steps<OwnKind>;
    if (params.phase == Phase::fold) {
        if (writes) static_cast<Partial*>(params.partials)[segment * params.cells + cell] = partial;
        return row;
    }
    if (params.phase == Phase::whole || params.context.uses_running) {
        row = Own::conclude(partial, row, params.context, place, writes && segment == 0);
    } else {
        row = static_cast<const Row*>(params.rows)[place.of[in_rows]];
    }
    return Own::with_parameters(row, params.context, place);
}

/// One term of the finishing pass.
template <Kind OwnKind, class Partial>
CK_DEVICE Partial as_term(const FinishParams& params, const Partial& partial, const Offsets& place) {
    return params.is_for_parameters ? partial : Steps<OwnKind>::of_cell(partial, params.context, place);
}

template <Kind OwnKind, class Real, class Partial>
CK_DEVICE void finish_row(const FinishParams& params, const Partial& total, const Offsets& place) {
    using Own = Steps<OwnKind>;
    if constexpr (OwnKind == Kind::norm_gradient) {
        if (params.is_for_parameters) return Own::write_gradients(total, params.context, place);
    }
    const auto row =
        Own::conclude(total, Own::template before<Real>(params.context, place), params.context, place, true);
    if (params.rows != nullptr) static_cast<typename Own::template Row<Real>*>(params.rows)[place.of[in_rows]] = row;
}
