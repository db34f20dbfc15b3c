// Norms, softmax and reductions for the enclosing instruction set. See instruction_sets.hpp.
//
// Lines are converted into buffers in L1, and the formulas run on their vectors. Along a cell, the lanes fold apart and
// are merged at its end. Across, each lane is a cell.

template <Kind OwnKind, class Real>
class RowWorker {
public:
    RowWorker(const Params& params, const Moves<Real>& moves, int worker, int segment)
        : params_(params),
          context_(params.context),
          moves_(moves),
          segment_(segment),
          begin_(segment * params.segment_length),
          end_(smaller(begin_ + params.segment_length, params.length)),
          sums_(params.sums == nullptr ? nullptr
                                       : static_cast<Partial<Real>*>(params.sums) + worker * params.folded.count()) {}

    void run_along(std::int64_t cell, bool is_first) {
        const Offsets place = params_.kept.offsets_of(cell);
        Row<Real> row = Formula::template before<Real>(context_, place);
        Partial<V> partial;
        Stage stage{};
        for (std::int64_t piece = begin_; piece < end_ && params_.phase != Phase::map; ++piece) {
            stage = stage_piece(place, piece);
            const Row<V> rows = in_all_lanes<Row<V>>(row);
            const Position<Real> position = stage.place.of[in_parameters] - place.of[in_parameters];
            partial = Formula::merge(partial, Formula::fold(Along{*this, stage.count, position}, rows, context_));
            if constexpr (OwnKind == Kind::norm_gradient) {
                if (sums_ != nullptr) add_along(stage, row, is_first);
            }
        }
        if (params_.phase != Phase::map) merge_lanes(partial, std::make_integer_sequence<int, width>{});
        row = settle<OwnKind, Real>(params_, lane_of<Partial<Real>>(partial, 0), row, place, cell, segment_, true);
        if constexpr (!is_reduction(OwnKind)) {
            if (params_.phase != Phase::fold && context_.out.exists) map_along(place, stage, in_all_lanes<Row<V>>(row));
        }
    }

    void run_across(std::int64_t tile, bool is_first) {
        const std::int64_t tiles = ceil_div(params_.run_length, tile_cells), start = tile % tiles * tile_cells;
        const std::int64_t first_cell = tile / tiles * params_.run_length + start;
        const auto count = static_cast<int>(smaller<std::int64_t>(tile_cells, params_.run_length - start));
        const Offsets place = params_.kept.offsets_of(first_cell);
        Row<V> rows[tile_cells / width];
        Partial<V> partials[tile_cells / width];
        for (int i = 0; i < count; ++i)
            set_lane(rows[i / width], i % width,
                     Formula::template before<Real>(context_, params_.kept.offsets_of(first_cell + i)));

        for (std::int64_t first = begin_; first < end_ && params_.phase != Phase::map; first += staged_lines) {
            Across run{*this, static_cast<int>(smaller<std::int64_t>(staged_lines, end_ - first))};
            for (int line = 0; line < run.lines; ++line) {
                const Stage stage =
                    stage_line({params_.folded.offsets_of(first + line, place), count}, line * tile_cells);
                run.positions[line] = stage.place.of[in_parameters] - place.of[in_parameters];
                if constexpr (OwnKind == Kind::norm_gradient) {
                    if (sums_ != nullptr) add_across(first + line, line * tile_cells, count, rows, is_first);
                }
            }
            for (run.column = 0; run.column < count; run.column += width) {
                Partial<V>& partial = partials[run.column / width];
                partial = Formula::merge(partial, Formula::fold(run, rows[run.column / width], context_));
            }
        }
        for (int i = 0; i < count; ++i) {
            set_lane(rows[i / width], i % width,
                     settle<OwnKind, Real>(params_, lane_of<Partial<Real>>(partials[i / width], i % width),
                                           lane_of<Row<Real>>(rows[i / width], i % width),
                                           params_.kept.offsets_of(first_cell + i), first_cell + i, segment_, true));
        }
        if constexpr (!is_reduction(OwnKind)) {
            for (std::int64_t line = begin_; line < end_ && params_.phase != Phase::fold && context_.out.exists;
                 ++line) {
                const Stage stage = stage_line({params_.folded.offsets_of(line, place), count}, 0);
                compute(
                    stage, [&](int i) -> const Row<V>& { return rows[unsigned(i) / width]; },
                    static_cast<Real>(context_.constants.alpha));
                write(stage);
            }
        }
    }

private:
    using Formula = Steps<OwnKind>;
    using V = Vec<Real>;
    template <class T>
    using Partial = typename Formula::template Partial<T>;
    template <class T>
    using Row = typename Formula::template Row<T>;
    static constexpr int width = lanes<Real>;

    struct Stage {
        Offsets place;
        int count;
        std::int64_t index = -1;  // in its cell
    };

    /// Member i of the one is lane `lane` of member i of the other.
    template <class Single, class Many>
    static Single lane_of(const Many& many, int lane) {
        Single single;
        for (std::size_t i = 0; i < sizeof(Single) / sizeof(Real); ++i)
            std::memcpy(reinterpret_cast<std::byte*>(&single) + i * sizeof(Real),
                        reinterpret_cast<const std::byte*>(&many) + (i * width + lane) * sizeof(Real), sizeof(Real));
        return single;
    }

    template <class Many, class Single>
    static void set_lane(Many& many, int lane, const Single& single) {
        for (std::size_t i = 0; i < sizeof(Single) / sizeof(Real); ++i)
            std::memcpy(reinterpret_cast<std::byte*>(&many) + (i * width + lane) * sizeof(Real),
                        reinterpret_cast<const std::byte*>(&single) + i * sizeof(Real), sizeof(Real));
    }

    template <class Many, class Single>
    static Many in_all_lanes(const Single& single) {
        Many many;
        for (std::size_t i = 0; i < sizeof(Single) / sizeof(Real); ++i)
            store(reinterpret_cast<V*>(&many) + i, broadcast(load<Real>(reinterpret_cast<const Real*>(&single) + i)));
        return many;
    }

    template <int Distance = 1, int... Lane>
    static void merge_lanes(Partial<V>& partial, std::integer_sequence<int, Lane...> all) {
        if constexpr (Distance < width) {
            Partial<V> other;
            for (std::size_t i = 0; i < sizeof(partial) / sizeof(V); ++i) {
                const V member = load<V>(reinterpret_cast<const V*>(&partial) + i);
                store(reinterpret_cast<V*>(&other) + i, __builtin_shufflevector(member, member, (Lane ^ Distance)...));
            }
            partial = Formula::merge(partial, other);
            merge_lanes<2 * Distance>(partial, all);
        }
    }

    V first(int i) const { return load<V>(first_ + i); }
    V second(int i, bool weighs) const {
        if (!is_gradient(OwnKind)) return V{};
        return weighs ? load<V>(second_ + i) * load<V>(weights_ + i) : load<V>(second_ + i);
    }
    V second(int i) const { return second(i, context_.weighing == Weighing::by_element); }

    struct Along {
        const RowWorker& worker;
        int length;
        Position<Real> start;

        template <class Act>
        void each(Act act) const {
            // Apart, so that whole vectors need no test in or_else.
            int i = 0;
#pragma GCC unroll 2
            for (; i + width <= length; i += width) act(i);
            if (i < length) act(i);
        }
        V first(int i) const { return worker.first(i); }
        V second(int i) const { return worker.second(i); }
        static Position<V> lane_numbers() {
            Position<V> numbers{};
            for (int i = 0; i < width; ++i) numbers[i] = i;
            return numbers;
        }
        template <class T>
        T or_else(int i, T value, T otherwise) const {
            if (i + width <= length) [[likely]]
                return value;
            return lane_numbers() < length - i ? value : otherwise;
        }
        V count() const {
            const int whole = length / width;
            return or_else(whole * width, broadcast<Real>(whole + 1), broadcast<Real>(whole));
        }
        Position<V> position(int i) const {
            // A lane past the end could overflow.
            const Position<V> index = or_else(i, lane_numbers() + i, Position<V>{});
            return index * static_cast<Position<Real>>(worker.params_.element_step.of[in_parameters]) + start;
        }
    };

    struct Across {
        const RowWorker& worker;
        int lines, column = 0;
        Position<Real> positions[staged_lines] = {};

        template <class Act>
        void each(Act act) const {
            for (int line = 0; line < lines; ++line) act(line);
        }
        V first(int line) const { return worker.first(line * tile_cells + column); }
        V second(int line) const { return worker.second(line * tile_cells + column); }
        template <class T>
        T or_else(int, T value, T) const {
            return value;
        }
        V count() const { return broadcast<Real>(lines); }
        Position<V> position(int line) const { return Position<V>{} + positions[line]; }
    };

    Stretch stretch(const Stage& stage, Strided tensor) const {
        return {stage.place.of[tensor], params_.element_step.of[tensor], stage.count};
    }

    /// Most rows have the parameters of the one before.
    void stage_parameters(const Ref& tensor, const Stage& stage, Real* to, Stretch& held) {
        const Stretch wanted = stretch(stage, in_parameters);
        if (held.offset != wanted.offset || held.count != wanted.count) moves_.read(tensor, held = wanted, to);
    }

    Stage stage_line(const Stage& stage, int start) {
        moves_.read(context_.x, stretch(stage, in_x), first_ + start);
        if (context_.second.exists) moves_.read(context_.second, stretch(stage, in_second), second_ + start);
        if (OwnKind == Kind::normalise && context_.second.exists)
            change_each(first_ + start, stage.count, [&](V x, int i) { return x + load<V>(second_ + start + i); });
        if (OwnKind == Kind::norm_gradient && context_.weighing == Weighing::by_element)
            stage_parameters(context_.weight, stage, weights_ + start, held_weights_[start / tile_cells]);
        return stage;
    }

    /// Along, the first folded axis counts pieces of a line.
    Stage stage_piece(const Offsets& place, std::int64_t piece) {
        const std::int64_t length = params_.folded.items[0].length, pieces = ceil_div(length, staged_length);
        const std::int64_t line = pieces == 1 ? piece : piece / pieces, start = (piece - line * pieces) * staged_length;
        const std::int64_t index = line * length + start;
        return stage_line({params_.folded.offsets_of(index, place),
                           static_cast<int>(smaller<std::int64_t>(staged_length, length - start)), index},
                          0);
    }

    void add_along(const Stage& stage, const Row<Real>& row, bool is_first) {
        Partial<Real>* __restrict const sums = sums_ + stage.index;
        const int count = stage.count;
        if (is_first) std::fill_n(sums, count, Partial<Real>{});
        const Row<Real> own = row;
        for (int i = 0; i < count; ++i) {
            sums[i].sum += second_[i];
            sums[i].products += second_[i] * own.normalised(first_[i]);
        }
    }

    void add_across(std::int64_t index, int start, int count, const Row<V>* rows, bool is_first) {
        Partial<V> partial;
        for (int i = 0; i < count; i += width) {
            const V gradient = load<V>(second_ + start + i);
            partial = Formula::merge(partial, {gradient, gradient * rows[i / width].normalised(first(start + i))});
        }
        merge_lanes(partial, std::make_integer_sequence<int, width>{});
        sums_[index] = Formula::merge(is_first ? Partial<Real>{} : sums_[index], lane_of<Partial<Real>>(partial, 0));
    }

    void map_along(const Offsets& place, Stage stage, const Row<V>& row) {
        const auto factor = static_cast<Real>(context_.constants.alpha);
        const bool is_staged = stage.index >= 0 && end_ - begin_ == 1;
        const auto same_row = [row](int) { return row; };
        Real scale = 1;
        if (context_.scales.exists) {
            Real largest = 0;
            for (std::int64_t piece = begin_; piece < end_; ++piece) {
                if (!is_staged) stage = stage_piece(place, piece);
                compute(stage, same_row, factor);
                for (int i = 0; i < stage.count; ++i) largest = greatest(largest, magnitude(results_[i]));
            }
            scale = norm::scale_for(largest, context_.out.type);
            context_.scales.write(place.of[in_statistics], scale);
        }
        for (std::int64_t piece = begin_; piece < end_; ++piece) {
            if (!is_staged) stage = stage_piece(place, piece);
            compute(stage, same_row, factor / scale);
            write(stage);
        }
    }

    /// row_at(i) gives the row of the vector that starts at element i. Only a norm takes the factor.
    template <class RowAt>
    void compute(const Stage& stage, RowAt row_at, Real factor) {
        // Copies, since the compiler must assume that a store changes what the references name.
        const int count = stage.count;
        const Context& context = context_;
        const bool weighs = context.weighing == Weighing::by_element;
        const bool multiplies = OwnKind == Kind::normalise && weighs && context.weight.exists;
        const bool adds = OwnKind == Kind::normalise && weighs && context.bias.exists;
        if (multiplies) stage_parameters(context_.weight, stage, weights_, held_weights_[0]);
        if (adds) stage_parameters(context_.bias, stage, biases_, held_biases_);
        const auto map = [&](auto finish) {
            for (int i = 0; i < count; i += width)
                store(results_ + i, finish(Formula::map(first(i), second(i, weighs), row_at(i), context), i));
        };
        if (multiplies && adds) {
            map([&](V y, int i) { return y * load<V>(weights_ + i) + load<V>(biases_ + i); });
        } else {
            map([&](V y, int) { return y; });
            if (multiplies) change_each(results_, count, [&](V y, int i) { return y * load<V>(weights_ + i); });
            if (adds) change_each(results_, count, [&](V y, int i) { return y + load<V>(biases_ + i); });
        }
        if (const auto beta = static_cast<Real>(context.constants.beta); OwnKind == Kind::softmax && beta != 0) {
            moves_.read(context_.out, stretch(stage, in_out), second_);
            change_each(results_, count, [&](V y, int i) { return y + beta * load<V>(second_ + i); });
        }
        if (OwnKind != Kind::normalise) return;
        if (context_.activation != 0) activate_line(context_.activation, context_.constants.gain, results_, count);
        if (factor != 1) change_each(results_, count, [&](V y, int) { return y * factor; });
    }

    void write(const Stage& stage) const {
        moves_.write(context_.out, stretch(stage, in_out), results_);
        if (context_.sum.exists) moves_.write(context_.sum, stretch(stage, in_second), first_);
    }

    const Params& params_;
    const Context& context_;
    const Moves<Real>& moves_;
    int segment_;
    std::int64_t begin_, end_;
    Partial<Real>* sums_;
    Stretch held_weights_[staged_lines] = {}, held_biases_{};
    alignas(cache_line_bytes) Real first_[staged_length], second_[staged_length], weights_[staged_length],
        biases_[staged_length], results_[staged_length];
};

/// Flat, since a call for each row to a function that lacks these instructions can cost a hundred cycles.
template <Kind OwnKind, class Real>
[[gnu::noinline, gnu::flatten]] void run_groups(const Params& params, const Moves<Real>& moves, bool is_across,
                                                int worker, int segment) {
    RowWorker<OwnKind, Real> own(params, moves, worker, segment);
    const std::int64_t share = params.groups / params.workers_per_segment,
                       more = params.groups % params.workers_per_segment;
    const std::int64_t begin = worker * share + smaller<std::int64_t>(worker, more),
                       end = begin + share + (worker < more ? 1 : 0);
    for (std::int64_t group = begin; group < end; ++group)
        is_across ? own.run_across(group, group == begin) : own.run_along(group, group == begin);
}
