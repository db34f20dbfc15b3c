// Norms, softmax and reductions on every GPU.
//
// A thread folds its share of a cell a batch at a time, and the threads of a team merge what they have. It then maps
// its batches from the last to the first. So the last never leaves its registers, and those before it are still in a
// cache if any are.
#pragma once

#include "ck/kernel/norm/gpu/batch.hpp"

namespace ck::detail::norm {

/// Threads merge in sets of this many without shared memory.
inline constexpr int merged_lanes = 32;

CK_HOST_DEVICE constexpr int most_threads(const Config& config) {
    return config.lanes == Orientation::across ? 256 : config.blocks == 3 ? 384 : 512;
}

template <class Spec>
struct RowKernel : gpu::PlainKernel {
    using Params = norm::Params;
    using Own = Batch<Spec>;
    using Real = typename Own::Real;
    using Index = typename Own::Index;
    using Formula = Steps<Spec::kind>;
    using Partial = typename Formula::template Partial<Real>;
    using Row = typename Formula::template Row<Real>;
    static constexpr Kind kind = Spec::kind;
    static constexpr bool looks_ahead = Spec::config.ahead != 0;
    static constexpr int width = Own::width, depth = Own::depth, cells = Own::cells, elements = Own::elements;
    static constexpr int threads = most_threads(Spec::config), blocks_per_unit = Spec::config.blocks * 256 / threads;
    /// Across, a slot for each cell of each thread. The odd one spreads the cells of a vector over the banks.
    static constexpr int slot_bytes = sizeof(Partial) > sizeof(Row) ? sizeof(Partial) : sizeof(Row), slots = threads +
                                                                                                             1;
    static constexpr int shared_bytes =
        (Own::is_across || Own::sums_gradients ? width * slots : threads / merged_lanes) *
        (Own::is_across ? slot_bytes : int{sizeof(Partial)});

    static_assert(!Own::is_across || Spec::config.rows != Packing::dense, "rows: dense ones need lanes=along");
    static_assert(!Spec::config.spreads() || ((kind == Kind::normalise && !Own::fuses) || kind == Kind::norm_gradient),
                  "rows: across, only norms without fusions are ragged");

    struct Thread {
        int lane, team, segment;
        Index begin, end;
        std::byte* shared;

        template <class T>
        CK_DEVICE T& slot(int cell, int thread) const {
            return *reinterpret_cast<T*>(shared + (cell * slots + thread) * slot_bytes);
        }
    };

    /// A thread meets the same elements of each cell that it takes, and so adds up the gradients of their parameters.
    using Sums = Partial[depth][elements];

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const auto [worker, segment] = params.segments.divide(gpu::block_index());
        const auto [slow, fast] = params.fastest.divide(gpu::thread_index());
        const Index begin = segment * static_cast<Index>(params.segment_length);
        const Thread thread{Own::is_across ? slow : fast,
                            Own::is_across ? fast : slow,
                            segment,
                            begin,
                            static_cast<Index>(smaller(begin + params.segment_length, params.length)),
                            shared};
        const int batches = segment + 1 < params.segments.divisor() ? params.batches : params.last_batches;
        Sums sums{};
        for (Index group = worker; group < static_cast<Index>(params.groups); group += params.workers_per_segment)
            run_group(params, thread, group, batches, sums);
        if constexpr (Own::sums_gradients) {
            if (params.sums != nullptr) store_sums(params, thread, worker, sums);
        }
    }

    static CK_DEVICE void run_group(const Params& params, const Thread& thread, Index group, int batches, Sums& sums) {
        const Context& context = params.context;
        const Index cell = (group * params.teams + thread.team) * cells,
                    last = static_cast<Index>(params.cells) - cells;
        const Offsets place = params.kept.offsets_of(smaller(cell, last));
        Own batch(params, place, {thread.begin + thread.lane, thread.end, params.lanes, 0, head_at(place.of[in_x])},
                  cell <= last);
        const int first = params.phase == Phase::map ? batches - 1 : 0;
        // The cache is coherent, so it may be asked while the kernel before this one still runs.
        if (looks_ahead) batch.prefetch(first, params.cells_ahead <= last - cell ? params.cells_ahead : 0);
        if (Own::is_across && thread.lane == 0) Formula::template each_input<Prefetch>(context, place);
        gpu::wait_for_previous_kernel();
        // In decoding, the layer before has swept the weights out of the cache, and no other row hides the wait.
        if constexpr (kind == Kind::normalise && Own::is_packed && looks_ahead) {
            if (group == 0) batch.prefetch_weights();
        }

        Row rows[cells];
        if constexpr (!Own::is_across) {
            rows[0] = Formula::template before<Real>(context, place);
        } else if (kind == Kind::norm_gradient && params.phase != Phase::map) {
            through_owners(params, thread, group, rows, [&](const Offsets& own, Index, int) CK_INLINE_LAMBDA {
                return Formula::template before<Real>(context, own);
            });
        }

        Partial partials[cells];
        CK_NO_UNROLL
        for (int number = first; number < batches; ++number) {
            batch.load(number);
            if (params.phase == Phase::map) break;
            if (looks_ahead && number + 1 < batches) batch.prefetch(number + 1);
            for_each_of<cells, 1>([&](int i, int) CK_INLINE_LAMBDA {
                partials[i] = Formula::merge(partials[i], Formula::fold(typename Own::Run{batch, i}, rows[i], context));
            });
            if constexpr (Own::sums_gradients) {
                if (params.sums != nullptr) add_to_sums(batch, rows, sums);
            }
        }

        if constexpr (Own::is_across) {
            settle_across(params, thread, group, partials, rows);
        } else {
            if (params.phase != Phase::map) partials[0] = merge_lanes<Formula>(params, thread, partials[0]);
            rows[0] = settle<kind, Real>(params, partials[0], rows[0], place, cell, thread.segment,
                                         batch.is_real() && thread.lane == 0);
        }
        if constexpr (!is_reduction(kind)) {
            if (params.phase != Phase::fold && context.out.exists) map(params, thread, place, batch, batches, rows);
        }
    }

    /// The elements from this one to the next aligned vector.
    static CK_DEVICE int head_at(std::int64_t offset) {
        return Own::is_ragged ? static_cast<int>(-offset & (width - 1)) : 0;
    }

    static CK_DEVICE void add_to_sums(const Own& batch, const Row (&rows)[cells], Sums& sums) {
        for_each_of<depth, width>([&](int i, int j) CK_INLINE_LAMBDA {
            // A vector past the end of the cell is never stored.
            if (!batch.is_real()) return;
            sums[i][j % elements].sum += batch.unweighted(i, j);
            sums[i][j % elements].products += batch.unweighted(i, j) * rows[j % cells].normalised(batch.first(i, j));
        });
    }

    /// Adds those of the teams, in order.
    static CK_DEVICE void store_sums(const Params& params, const Thread& thread, int worker, const Sums& sums) {
        auto* const staged = reinterpret_cast<Partial*>(thread.shared);
        Partial* const own = static_cast<Partial*>(params.sums) + worker * params.length * elements;
        const int count = params.lanes * elements;
        for_each_of<depth, 1>([&](int i, int) CK_INLINE_LAMBDA {
            gpu::block_barrier();
            for_each_of<1, elements>([&](int, int j) CK_INLINE_LAMBDA {
                staged[thread.team * count + thread.lane * elements + j] = sums[i][j];
            });
            gpu::block_barrier();
            const std::int64_t first = std::int64_t{thread.begin + i * params.lanes} * elements;
            CK_NO_UNROLL
            for (int item = gpu::thread_index(); item < count && first + item < std::int64_t{thread.end} * elements;
                 item += params.lanes * params.teams) {
                Partial total;
                for (int team = 0; team < params.teams; ++team)
                    total = Formula::merge(total, staged[team * count + item]);
                own[first + item] = total;
            }
        });
    }

    /// Along: gives every lane of a team what all of them have.
    template <class Merging, class Part>
    static CK_DEVICE Part merge_lanes(const Params& params, const Thread& thread, Part own) {
        const auto exchange = [&](int lanes) CK_INLINE_LAMBDA {
            struct Words {
                std::uint32_t of[sizeof(Part) / 4];
            };
            CK_NO_UNROLL
            for (int distance = 1; distance < lanes; distance *= 2) {
                auto words = bit_cast<Words>(own);
                CK_UNROLL
                for (std::uint32_t& word : words.of) word = gpu::exchange_lanes(word, distance);
                Part other;
                __builtin_memcpy(static_cast<void*>(&other), &words, sizeof(Part));
                own = Merging::merge(own, other);
            }
        };
        exchange(smaller(params.lanes, int{merged_lanes}));
        if (params.lanes <= merged_lanes) return own;

        const int sets = params.lanes / merged_lanes, span = sets > 8 ? 16 : sets > 4 ? 8 : sets > 2 ? 4 : 2;
        Part* const of_team = reinterpret_cast<Part*>(thread.shared) + thread.team * sets;
        if (thread.lane % merged_lanes == 0) of_team[thread.lane / merged_lanes] = own;
        gpu::block_barrier();
        const int set = thread.lane & (span - 1);
        own = of_team[smaller(set, sets - 1)];
        if (set >= sets) own = {};
        gpu::block_barrier();
        exchange(span);
        return own;
    }

    /// Across: one thread works out row_of(its place, the cell, its number in the block) for all that share a cell.
    template <class RowOf>
    static CK_DEVICE void through_owners(const Params& params, const Thread& thread, Index group, Row (&rows)[cells],
                                         RowOf row_of) {
        CK_NO_UNROLL
        for (int own = gpu::thread_index(); own < params.teams * cells; own += params.lanes * params.teams) {
            Index cell = group * params.teams * cells + own;
            if (cell >= params.cells) continue;
            if constexpr (Own::is_ragged) {
                // Vectors start `head` cells into a line, so the last one ends in the next line.
                const int head = head_at(params.kept.offsets_of(cell).of[in_x] - own % cells);
                const int line = params.line.divisor();
                cell += params.line.divide(cell).remainder + head < line ? head : head - line;
            }
            thread.template slot<Row>(own % cells, own / cells) = row_of(params.kept.offsets_of(cell), cell, own);
        }
        gpu::block_barrier();
        if (is_reduction(kind)) return;
        for_each_of<cells, 1>([&](int i, int)
                                  CK_INLINE_LAMBDA { rows[i] = thread.template slot<Row>(i, thread.team); });
        gpu::block_barrier();
    }

    static CK_DEVICE void settle_across(const Params& params, const Thread& thread, Index group,
                                        const Partial (&partials)[cells], Row (&rows)[cells]) {
        const int lanes = params.phase == Phase::map ? 0 : params.lanes;
        if (lanes > 0) {
            for_each_of<cells, 1>([&](int i, int) CK_INLINE_LAMBDA {
                thread.template slot<Partial>(i, gpu::thread_index()) = partials[i];
            });
            gpu::block_barrier();
        }
        through_owners(params, thread, group, rows, [&](const Offsets& place, Index cell, int own) CK_INLINE_LAMBDA {
            Partial total;
            for (int lane = 0; lane < lanes; ++lane)
                total = Formula::merge(total,
                                       thread.template slot<Partial>(own % cells, lane * params.teams + own / cells));
            const bool has_ends = Own::is_ragged && thread.segment == 0;
            const bool needs_before = params.phase == Phase::whole || params.context.uses_running || has_ends;
            const Row before = needs_before ? Formula::template before<Real>(params.context, place) : Row{};
            if constexpr (Own::is_ragged) {
                if (has_ends) return settle_with_ends(params, total, before, place, cell);
            }
            return settle<kind, Real>(params, total, before, place, cell, thread.segment, true);
        });
    }

    /// The owner of a ragged cell folds and maps what no vector holds: two elements at most.
    static CK_DEVICE Row settle_with_ends(const Params& params, Partial total, const Row& before, const Offsets& place,
                                          Index cell) {
        using Ends = Batch<EndsOf<Spec>>;
        const int column = params.line.divide(cell).remainder, lines = static_cast<int>(params.length);
        const int first = column < head_at(place.of[in_x] - column) ? 0 : lines;
        const int end = lines + int{column < params.tail} + int{column + params.line.divisor() < params.tail};
        Ends ends(params, place, {first, end, lines + 1 - first}, true);
        ends.load(0);
        if (params.phase == Phase::fold)
            total = Formula::merge(total, Formula::fold(typename Ends::Run{ends, 0}, before, params.context));
        const Row rows[1] = {settle<kind, Real>(params, total, before, place, cell, 0, true)};
        if (params.phase == Phase::map) RowKernel<EndsOf<Spec>>::map(params, {}, place, ends, 1, rows);
        return rows[0];
    }

    struct Largest {
        static CK_DEVICE Total<Real> merge(Total<Real> left, Total<Real> right) {
            return {greatest(left.sum, right.sum)};
        }
    };

    static CK_DEVICE void map(const Params& params, const Thread& thread, const Offsets& place, Own& batch, int batches,
                              const Row (&rows)[cells]) {
        const Context& context = params.context;
        // A row that is quantised is mapped twice, first for its scale.
        bool is_measuring = Own::fuses && !Own::is_across && context.scales.exists;
        Real largest = 0, factor = kind == Kind::normalise ? Real(context.constants.alpha) : 1;
        CK_NO_UNROLL
        for (int number = batches - 1; number >= 0; --number) {
            if (!Own::is_packed && number != batch.number()) batch.load(number);
            if (!Own::is_packed && looks_ahead && number > 0) batch.prefetch(number - 1);
            typename Own::Values values;
            compute(context, batch, rows, values);
            if (factor != 1) for_each_of<depth, width>([&](int i, int j) CK_INLINE_LAMBDA { values[i][j] *= factor; });
            if (!is_measuring) {
                batch.store(values);
                if (Own::fuses && context.sum.exists) batch.store_sum();
                continue;
            }
            for_each_of<depth, width>([&](int i, int j)
                                          CK_INLINE_LAMBDA { largest = greatest(largest, magnitude(values[i][j])); });
            if (number > 0) continue;
            const Real scale =
                scale_for(merge_lanes<Largest>(params, thread, Total<Real>{largest}).sum, context.out.type);
            if (batch.is_real() && thread.lane == 0) context.scales.write_float(place.of[in_statistics], scale);
            factor /= scale;
            is_measuring = false;
            number = batches;
        }
    }

    static CK_DEVICE void compute(const Context& context, const Own& batch, const Row (&rows)[cells],
                                  typename Own::Values& values) {
        for_each_of<depth, width>([&](int i, int j) CK_INLINE_LAMBDA {
            values[i][j] = Formula::map(batch.first(i, j), batch.second(i, j), rows[j % cells], context);
        });
        if (kind == Kind::softmax && context.constants.beta != 0)
            batch.add_old_output(values, Real(context.constants.beta));
        if (kind == Kind::normalise && context.weighing == Weighing::by_element) {
            if (context.weight.exists)
                batch.each_parameter(context.weight,
                                     [&](int i, int j, Real weight) CK_INLINE_LAMBDA { values[i][j] *= weight; });
            if (context.bias.exists)
                batch.each_parameter(context.bias,
                                     [&](int i, int j, Real bias) CK_INLINE_LAMBDA { values[i][j] += bias; });
        }
        if constexpr (Own::fuses) {
            const auto activate = [&](auto activation) CK_INLINE_LAMBDA {
                for_each_of<depth, width>([&](int i, int j) CK_INLINE_LAMBDA {
                    values[i][j] = activation.of(values[i][j] * context.constants.gain, {});
                });
            };
            with_activation(context.activation, activate, epilogue::activation::All{});
        }
    }
};

}  // namespace ck::detail::norm
