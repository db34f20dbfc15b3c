// The gathering kernel, for NVIDIA GPUs. A block takes one tile, or one slice of its K, through a ring of stages that
// all its threads fill. Its host side is library/ops/conv/gpu/gather.cpp.
#pragma once

#include "ck/kernel/conv/gather/operand.hpp"
#include "ck/kernel/conv/gather/writer.hpp"

namespace ck::detail::gather {

template <class Spec>
struct GatherKernel {
    using Params = gather::Params;
    using Own = Fragments<Spec>;
    using Element = typename Spec::A::Element;
    static constexpr DataType type = Spec::A::compute;
    static constexpr Operator op = Spec::op;
    static constexpr int tile_m = Own::tile_m, tile_n = Own::tile_n, depth = Spec::config.tile.k;
    static constexpr int stages = Spec::config.stages, threads = Own::threads, blocks_per_unit = Spec::config.blocks;
    static constexpr bool is_available = true, sums_pixels = Spec::sums_pixels;

    template <bool KMajor>
    using ATile = OperandTile<type, tile_m, depth, threads, KMajor>;
    template <bool KMajor>
    using BTile = OperandTile<type, tile_n, depth, threads, KMajor>;

    /// Half of the threads work out places along K for A, and half for B, for this many steps at a time.
    static constexpr int batch = threads / 2, batch_steps = batch / depth;

    struct Tables {
        Place a_lines[tile_m], b_lines[tile_n], a_ks[2 * batch], b_ks[2 * batch];
        typename Writer<Spec>::Tables out;
    };
    static constexpr int a_bytes = round_up(ATile<false>::Tile::bytes, 128);
    static constexpr int stage_bytes = a_bytes + round_up(BTile < Spec::op == Operator::conv_fwd > ::Tile::bytes, 128);
    static constexpr int tables_offset = larger(stages * stage_bytes, Writer<Spec>::tile_bytes);
    static constexpr int shared_bytes = tables_offset + sizeof(Tables);

    static_assert(Spec::A::type == stored_as(type) && Spec::B::type == Spec::A::type && Spec::B::compute == type,
                  "types: A and B must be stored as they are multiplied");
    static_assert(stages >= 2 && batch_steps > 0, "tile: it needs two stages, and two threads for each value of K");

    /// Calls act(whether A is K-major, whether B is). A filter is always read along its input channels.
    template <class Act>
    static CK_DEVICE void with_majors(const Params& params, Act act) {
        with_flag(params.a_access.is_along_row,
                  [&](auto a) CK_INLINE_LAMBDA { with_b_major(params, [&](auto b) CK_INLINE_LAMBDA { act(a, b); }); });
    }

    template <class Act>
    static CK_DEVICE void with_b_major(const Params& params, Act act) {
        if constexpr (sums_pixels) {
            with_flag(params.b_access.is_along_row, act);
        } else {
            act(std::bool_constant<Spec::b_k_major>{});
        }
    }

    static CK_DEVICE void place_lines(const Params& params, const ConvEntry& entry, Extent origin, Tables& tables) {
        if (const int row = gpu::thread_index(); row < tile_m) {
            tables.a_lines[row] = place_of<op, sides_of_a(op).lines>(params, entry, params.a.strides, Side::first,
                                                                     origin.m + row, params.m);
        }
        if (const int column = threads - 1 - gpu::thread_index(); column < tile_n) {
            tables.b_lines[column] = place_of<op, sides_of_b(op).lines>(params, entry, params.b.strides, Side::first,
                                                                        origin.n + column, params.n);
        }
    }

    static CK_DEVICE void place_ks(const Params& params, const ConvEntry& entry, Range ks, int first, Tables& tables) {
        const unsigned own = first + unsigned(gpu::thread_index()) % batch;
        if (gpu::thread_index() < batch) {
            tables.a_ks[own % (2 * batch)] =
                place_of<op, sides_of_a(op).ks>(params, entry, params.a.strides, Side::second, ks.first + own, ks.end);
        } else {
            tables.b_ks[own % (2 * batch)] =
                place_of<op, sides_of_b(op).ks>(params, entry, params.b.strides, Side::second, ks.first + own, ks.end);
        }
    }

    template <bool AKMajor, bool BKMajor>
    static CK_DEVICE void multiply(typename Own::Sums& sums, const std::byte* stage) {
        const Extent origin = Own::origin_of_warp();
        CK_UNROLL
        for (int part = 0; part < depth * size_of(type) / 32; ++part) {
            std::uint32_t a[Own::down][4], b[Own::across / 2][4];
            CK_UNROLL
            for (int i = 0; i < Own::down; ++i)
                ATile<AKMajor>::template read<false>(a[i], stage, origin.m, 16 * i, part);
            CK_UNROLL
            for (int j = 0; j < Own::across / 2; ++j)
                BTile<BKMajor>::template read<true>(b[j], stage + a_bytes, origin.n, 16 * j, part);
            CK_UNROLL
            for (int number = 0; number < Own::count; ++number) {
                const int i = number / Own::across, j = number % Own::across;
                gpu::mma_sync<type>(sums[number], a[i], {b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]});
            }
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        Tables& tables = *reinterpret_cast<Tables*>(shared + tables_offset);
        const auto [after_column, column] = params.columns.divide(gpu::block_index());
        const auto [after_entry, entry_number] = params.entries.divide(after_column);
        const auto [slice, row] = params.rows.divide(after_entry);
        const ConvEntry entry = params.walk.entry<Spec::has_phases>(entry_number);
        const Extent origin{row * tile_m, column * tile_n};
        const int first_step = slice * params.slice_steps + smaller(slice, params.longer_slices);
        const int most_steps = params.slice_steps + (slice < params.longer_slices ? 1 : 0);
        const Range ks{first_step * depth,
                       smaller((first_step + most_steps) * depth,
                               Spec::has_phases ? entry.taps() * params.walk.channels.divisor() : params.k)};
        const int steps = ceil_div(ks.size(), depth);
        const Element* const a = gpu::as_global(params.a.at<Element>({entry.group, 0, {}, 0}));
        const Element* const b = gpu::as_global(params.b.at<Element>({entry.group, 0, {}, 0}));
        const Writer<Spec> writer(params, entry, origin, tables.out);
        place_lines(params, entry, origin, tables);
        place_ks(params, entry, ks, 0, tables);
        gpu::wait_for_previous_kernel();

        typename Own::Sums sums = {};
        int filled = 0;  // the offset of the stage that is filled next
        CK_NO_UNROLL
        for (int ahead = 0; ahead < steps + stages - 1; ++ahead) {
            gpu::wait_for_copies<stages - 2>();
            gpu::block_barrier();
            if (ahead < steps) {
                const unsigned first = unsigned(ahead * depth) % (2 * batch);
                with_flag(params.a_access.is_along_row, [&](auto k_major) CK_INLINE_LAMBDA {
                    ATile<k_major.value>::fetch(shared + filled, a, params.a_access, tables.a_lines,
                                                tables.a_ks + first);
                });
                with_b_major(params, [&](auto k_major) CK_INLINE_LAMBDA {
                    BTile<k_major.value>::fetch(shared + filled + a_bytes, b, params.b_access, tables.b_lines,
                                                tables.b_ks + first);
                });
                if (first % batch == 0 && ahead + batch_steps < steps)
                    place_ks(params, entry, ks, ahead * depth + batch, tables);
            }
            gpu::close_copy_group();
            filled = filled + stage_bytes == stages * stage_bytes ? 0 : filled + stage_bytes;
            if (ahead >= stages - 1) {
                with_majors(params, [&](auto a_k_major, auto b_k_major) CK_INLINE_LAMBDA {
                    multiply<a_k_major.value, b_k_major.value>(sums, shared + filled);
                });
            } else if (ahead == stages - 2 && params.slices == 1) {
                writer.prepare();
            }
        }

        if (params.slices > 1) {
            const int tile = (entry_number * params.columns.divisor() + column) * params.rows.divisor() + row;
            const std::int64_t slot = std::int64_t{tile} * params.slices + slice;
            return writer.write_to_slot(sums, gpu::as_global(params.slots) + slot * (tile_m * tile_n));
        }
        gpu::block_barrier();
        writer.write(sums, shared);
    }
};

template <class Spec>
struct GatherInstance {
    static constexpr CompiledGather kernel{Spec::config, gpu::handle_of<GatherKernel<Spec>>,
                                           gpu::handle_of<gpu::ConvReduceKernel<typename Spec::Output>>};
    static constexpr InstanceRecord record = make_record<Spec>(conv_family, &kernel, 400);
};

}  // namespace ck::detail::gather
