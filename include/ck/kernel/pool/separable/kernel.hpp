// Pooling with any window, channel count and layout, on every GPU: all but the backward pass of a maximum.
//
// Down H, the pass is the same for every element of a row, whatever the layout. So it reads wide vectors straight from
// memory, each of them once for the four rows of a band. It leaves a cell in shared memory for each element, which has
// those four rows side by side. The pass along W then takes a tap of all four with one load.
#pragma once

#include "ck/kernel/pool/direct/values.hpp"
#include "ck/kernel/pool/separable/partials.hpp"
#include "ck/kernel/pool/separable/tile.hpp"

namespace ck::detail::separable {

template <class Spec>
class Passes {
    using Element = typename Spec::Element;
    static constexpr bool is_forward = Spec::is_forward;
    static constexpr int load = Spec::config.vectors.load, store = Spec::config.vectors.store;
    static constexpr int elements = Spec::config.elements(), vectors = elements / load;
    static constexpr int columns = Spec::config.columns;
    using Item = separable::Item<columns>;

public:
    CK_DEVICE Passes(const Params& params, std::byte* shared) : params_(params), shared_(shared), tile_(params) {
        plan();
    }

    template <bool PropagatesNan>
    CK_DEVICE void run() const {
        using Row = Partials<Spec, PropagatesNan, elements>;
        using Cell = Partials<Spec, PropagatesNan, band_rows>;
        const Band* band = bands();
        CK_NO_UNROLL
        for (int number = tile_.first_band; number < params_.bands; number += params_.band_step, ++band) {
            Row rows[band_rows];
            reduce_down(*band, rows);
            // This late, so that the loads above overlap the other threads' pass along W.
            gpu::block_barrier();
            deposit<Cell>(rows);
            gpu::block_barrier();
            if (Spec::is_max || !is_forward || params_.pool.divisor_is_constant) {
                reduce_across<Cell>(*band, [&](int, int) { return params_.divisor; });
            } else {
                reduce_across<Cell>(*band, [&](int column, int row) {
                    return direct::Divisor<float>(band->counted[row] * factors()[column]);
                });
            }
        }
    }

private:
    CK_DEVICE Band* bands() const { return reinterpret_cast<Band*>(shared_); }
    CK_DEVICE float* weights() const { return reinterpret_cast<float*>(bands() + max_bands); }
    CK_DEVICE Item* items() const { return reinterpret_cast<Item*>(weights() + rows_in_flight); }
    CK_DEVICE int* factors() const { return reinterpret_cast<int*>(shared_ + params_.factors_offset); }

    /// A gap after each 128 bytes keeps threads whose cells are a vector apart in different banks.
    template <class Cell>
    CK_DEVICE Cell* cell(unsigned number) const {
        return reinterpret_cast<Cell*>(shared_ + params_.cells_offset) +
               (number + number / larger<unsigned>(128 / sizeof(Cell), 4));
    }

    CK_DEVICE int first_cell_of(int vector) const { return (vector * params_.threads + gpu::thread_index()) * load; }

    CK_DEVICE void plan() {
        const int thread = gpu::thread_index();
        CK_NO_UNROLL
        for (int i = thread; i < max_bands * band_rows; i += params_.threads) {
            const std::int64_t number = tile_.first_band + std::int64_t{i / band_rows} * params_.band_step;
            if (number < params_.bands)
                tile_.describe(params_, static_cast<int>(number), i % band_rows, bands()[i / band_rows]);
        }
        CK_NO_UNROLL
        for (int i = params_.threads - 1 - thread; i < params_.tile_images * params_.items_per_image;
             i += params_.threads)
            tile_.describe(params_, i * store, items()[i], factors() + i * columns);
        CK_UNROLL
        for (int i = 0; i < vectors; ++i) {
            const auto [image, in_line] = params_.line.divide(first_cell_of(i));
            const auto [column, channel] = params_.tile_channels.divide(in_line);
            const bool exists =
                image < params_.tile_images && column < tile_.source_columns.size() && channel < tile_.channels.size();
            offsets_[i] =
                exists ? static_cast<unsigned>(image * params_.source.image + column * params_.source.column + channel)
                       : 0;
        }
    }

    /// Bit i of byte t says whether row t of the band takes row `first` + i of its source.
    CK_DEVICE std::uint32_t masks_of(const Band& band, int first) const {
        if (first < 2 * rows_in_flight)
            return Pack<std::uint32_t, 1>::load(band.first_masks[unsigned(first) / rows_in_flight])[0];
        std::uint32_t masks = 0;
        CK_NO_UNROLL
        for (int row = 0; row < band_rows; ++row)
            masks |= mask_of(params_, band.taps[row], first) << row * rows_in_flight;
        return masks;
    }

    /// Backward, the share of a window that each of its inputs gets is the product of one for each axis.
    CK_DEVICE void list_weights(const Band& band, int plane, int first) const {
        const BoundPool& pool = params_.pool;
        gpu::block_barrier();
        if (const int i = gpu::thread_index(); i < smaller(rows_in_flight, band.source_rows - first))
            weights()[i] = pool.weight<float>(pool.walk.h, band.top + first + i) *
                           pool.weight<float>(pool.walk.d, band.first_plane + plane);
        gpu::block_barrier();
    }

    template <class Row>
    CK_DEVICE void reduce_down(const Band& band, Row (&rows)[band_rows]) const {
        const BoundPool& pool = params_.pool;
        const Strides& strides = params_.source;
        const std::int64_t corner = band.source;
        // A thread with nothing to load reads the band's first vector, since a condition would cost more.
        unsigned offsets[vectors];
        const Element* firsts[vectors];
        CK_UNROLL
        for (int i = 0; i < vectors; ++i) {
            const bool exists = offsets_[i] <= band.last_offset;
            offsets[i] = exists ? offsets_[i] : 0;
            firsts[i] = gpu::as_global(static_cast<const Element*>(pool.from) + corner + offsets[i]);
        }
        if constexpr (Spec::has_indices) {
            CK_UNROLL
            for (int i = 0; i < band_rows * elements; ++i)
                rows[i / elements].lanes[i % elements].index = band.taps[i / elements].first * strides.row;
        }
        const int source_rows = band.source_rows, planes = band.planes;
        CK_NO_UNROLL
        for (int plane = 0; plane < planes; ++plane) {
            CK_NO_UNROLL
            for (int first = 0; first < source_rows; first += rows_in_flight) {
                if (!is_forward && !pool.divisor_is_constant) list_weights(band, plane, first);
                const std::uint32_t masks = masks_of(band, first);
                const unsigned top = plane * pool.walk.d.dilation * strides.plane + first * strides.row;
                constexpr std::uint32_t any_row = 0x01010101;
                Pack<Element, load> taps[rows_in_flight][vectors];
                CK_UNROLL
                for (int i = 0; i < rows_in_flight * vectors; ++i) {
                    auto& tap = taps[i / vectors][i % vectors];
                    if ((masks & any_row << i / vectors) != 0)
                        tap = tap.load(firsts[i % vectors] + (top + i / vectors * unsigned(strides.row)));
                }
                CK_UNROLL
                for (int i = 0; i < rows_in_flight; ++i) {
                    if ((masks & any_row << i) == 0) continue;
                    Row tap = Row::of_taps([&](int lane) { return taps[i][lane / load][lane % load]; },
                                           static_cast<int>(top + i * unsigned(strides.row)));
                    if constexpr (!is_forward) {
                        if (!pool.divisor_is_constant) tap.scale(weights()[i]);
                    }
                    CK_UNROLL
                    for (int row = 0; row < band_rows; ++row) {
                        if ((masks >> (row * rows_in_flight + i) & 1) != 0) rows[row].take_later(tap);
                    }
                }
            }
        }
        if constexpr (Spec::has_indices) {
            CK_UNROLL
            for (int i = 0; i < band_rows * elements; ++i) {
                int& index = rows[i / elements].lanes[i % elements].index;
                index =
                    static_cast<int>(index + static_cast<unsigned>(corner) + offsets[i % elements / load] + i % load);
            }
        }
    }

    template <class Cell, class Row>
    CK_DEVICE void deposit(const Row (&rows)[band_rows]) const {
        CK_UNROLL
        for (int i = 0; i < elements; ++i) cell<Cell>(first_cell_of(i / load))[i % load] = Cell::across(rows, i);
        if constexpr (!is_forward) {
            CK_NO_UNROLL
            for (int i = 0; !params_.pool.divisor_is_constant && i < elements; ++i) {
                const int number = first_cell_of(i / load) + i % load;
                const int column = params_.tile_channels.divide(params_.line.divide(number).remainder).quotient;
                cell<Cell>(number)->scale(params_.pool.template weight<float>(
                    params_.pool.walk.w, smaller(tile_.source_columns.first + column, params_.pool.walk.w.output - 1)));
            }
        }
    }

    /// divisor_of(column of an item, row) gives that of an average.
    template <class Cell, class DivisorOf>
    CK_DEVICE void reduce_across(const Band& band, DivisorOf divisor_of) const {
        const int count = band.images * params_.items_per_image, rows = band.rows;
        Element* const values = gpu::as_global(static_cast<Element*>(params_.pool.to) + band.target);
        using Index = typename Spec::Index;
        [[maybe_unused]] Index* const indices =
            Spec::has_indices ? gpu::as_global(static_cast<Index*>(params_.pool.indices) + band.target) : nullptr;
        const unsigned step = params_.tap_step, down = params_.target.row;
        CK_NO_UNROLL
        for (int number = gpu::thread_index(); number < count; number += params_.threads) {
            const Item item = items()[number];
            const auto reduce = [&](Cell* into, Cells taps) CK_INLINE_LAMBDA {
                CK_NO_UNROLL
                for (unsigned tap = taps.first(); tap < taps.end(); tap += step) {
                    CK_UNROLL
                    for (int i = 0; i < store; ++i) into[i].take(Cell(cell<Cell>(tap)[i]));
                }
            };
            Cell results[columns * store];
            if constexpr (columns == 2) {
                reduce(results, item.taps[2]);
                CK_UNROLL
                for (int i = 0; i < store; ++i) results[store + i] = results[i];
                reduce(results + store, item.taps[1]);
            }
            reduce(results, item.taps[0]);
            if (item.offset == Item::past_the_edge) continue;

            constexpr int width = store == 1 ? columns : store;
            CK_UNROLL
            for (int first = 0; first < columns * store; first += width) {
                if (first > 0 && item.taps[columns - 1].bits == Item::past_the_edge) break;
                const unsigned offset = item.offset + (first > 0 ? params_.target.column : 0);
                CK_UNROLL
                for (int row = 0; row < band_rows; ++row) {
                    const auto own = rounded<width>(results + first, row, [&](int i) {
                        return divisor_of(number * columns + (first + i) / store, row);
                    });
                    if (row > 0 && row >= rows) continue;
                    own.store(values + (offset + row * down));
                    if constexpr (Spec::has_indices)
                        Pack<Index, width>::of([&](int i) {
                            return params_.pool.template index_of<Index>(results[first + i].lanes[row].index);
                        }).store(indices + (offset + row * down));
                }
            }
        }
    }

    template <int Width, class Cell, class DivisorOf>
    static CK_DEVICE Pack<Element, Width> rounded(const Cell* results, int row, DivisorOf divisor_of) {
        if constexpr (keeps_pairs<Spec>) {
            return Pack<Element, Width>::of([&](int i) { return results[i].lanes[row]; });
        } else if constexpr (Spec::is_max) {
            return round_to_pack<Spec::type, Width>(
                [&](int i) { return static_cast<sum_t<Spec::type>>(results[i].lanes[row].value); });
        } else {
            const direct::Divisor<float> first = divisor_of(0), last = store == 1 && Width > 1 ? divisor_of(1) : first;
            return round_to_pack<Spec::type, Width>([&](int i) {
                return (i == 0 ? first : last).template quotient<Spec::type>(results[i].lanes[row].value);
            });
        }
    }

    const Params& params_;
    std::byte* shared_;
    Tile<is_forward> tile_;
    unsigned offsets_[vectors];  // of this thread's vectors, from the corner of a band
};

template <class Spec>
struct PoolKernel : gpu::PlainKernel {
    using Params = separable::Params;
    static constexpr int threads = max_threads, shared_bytes = 48 << 10;
    /// As many as the registers of a thread's taps and results allow.
    static constexpr int blocks_per_unit = [] {
        constexpr int elements = Spec::config.elements(), load = Spec::config.vectors.load;
        constexpr int taps = rows_in_flight * elements / load * ceil_div(load * size_of(Spec::type), 4);
        constexpr int registers = taps + larger(elements, Spec::config.columns * Spec::config.vectors.store) *
                                             sizeof(Partials<Spec, false, band_rows>) / 4;
        return registers <= 32 ? 4 : registers <= 48 ? 3 : 2;
    }();
    static_assert(Spec::is_forward || !Spec::is_max, "operations: max_bwd is not separable");
    static_assert(Spec::type == Spec::out_type && std::is_same_v<typename Spec::Real, float>,
                  "types: it is not for integer averages");

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const Passes<Spec> passes(params, shared);
        gpu::block_barrier();
        gpu::wait_for_previous_kernel();
        if constexpr (Spec::is_max && !is_integer<Spec::type>) {
            if (params.pool.propagates_nan) return passes.template run<true>();
        }
        passes.template run<false>();
    }
};

struct CompiledPool {
    Config config;
    int cell_bytes, blocks;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily pool_family;

template <class Spec>
struct PoolInstance {
    using Kernel = PoolKernel<Spec>;
    static constexpr CompiledPool kernel{Spec::config, sizeof(Partials<Spec, false, band_rows>),
                                         Kernel::blocks_per_unit, gpu::handle_of<Kernel>};
    static constexpr InstanceRecord record = make_record<Spec>(
        pool_family, &kernel, Spec::config.vectors.load + Spec::config.vectors.store + Spec::config.columns);
};

}  // namespace ck::detail::separable
