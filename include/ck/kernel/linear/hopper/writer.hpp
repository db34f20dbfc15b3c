// The epilogue of the Hopper linear kernel: bias, gate, rounding and store.
#pragma once

#include "ck/kernel/arch/hopper/copies.hpp"
#include "ck/kernel/gemm/hopper/pieces.hpp"
#include "ck/kernel/linear/gpu/runs.hpp"
#include "ck/kernel/linear/hopper/main_loop.hpp"

namespace ck::detail::linear {

template <class Spec>
struct Writer {
    using Sums = typename MainLoop<Spec>::Sums;
    using Element = element_t<Spec::out_type>;
    static constexpr HopperShape shape = MainLoop<Spec>::shape;
    static constexpr bool weights_lead = shape.weights_lead;
    /// A piece is made of squares of 8 x 8, of which a thread has one pair of sums each.
    static constexpr int squares = shape.piece_tokens / 4, pieces_across = shape.width / 2 / (2 * squares);
    static constexpr int line_bytes = panel_rows * sizeof(Element), runs_across = panel_rows / run_length;

    /// Within a tile or a piece.
    struct Place {
        int token, row;
    };

    const HopperParams& params;
    std::byte* shared;
    TokenTile tile;
    int first_row, group;
    /// The thread within its warpgroup. Read anew, so that nothing is worked out before the main loop and held through
    /// it.
    int member =
        gpu::computed_once(gpu::thread_index() / hopper::warp_size * hopper::warp_size + hopper::fresh_lane_index()) &
        (hopper::group_size - 1);
    const Product& product = params.product;

    /// A warpgroup turns its pieces into whole lines of the output, through its buffer.
    CK_DEVICE void write(const Sums& sums) const {
        CK_NO_UNROLL
        for (int piece = 0; piece < shape.pieces; ++piece) {
            const int lead = (group * shape.slabs + piece / pieces_across) * hopper::wgmma_rows,
                      across = piece % pieces_across * shape.piece_tokens;
            const Place corner = weights_lead ? Place{across, first_row + lead} : Place{lead, first_row + across};
            if (corner.token >= tile.count) continue;
            float values[squares][2];
            hopper::with_constant<shape.pieces>(piece, [&](int own) CK_INLINE_LAMBDA {
                CK_UNROLL
                for (int i = 0; i < 2 * squares; ++i)
                    values[i / 2][i % 2] = sums[own / pieces_across][own % pieces_across * 2 * squares + i];
            });
            if (product.bias != nullptr) add_bias(values, corner.row);
            with_activation(
                product.gate,
                [&](auto gate) CK_INLINE_LAMBDA {
                    CK_UNROLL
                    for (int i = 0; i < 2 * squares; ++i) {
                        if (!is_partner(i / 2))
                            values[i / 2][i % 2] = gate.of(values[i / 2][i % 2]) * values[i / 2 + to_partner][i % 2];
                    }
                },
                Gates{});
            std::byte* const buffer =
                shared + HopperShape::barrier_bytes +
                ((params.buffers_tile ? piece * shape.config.groups : 0) + group) * shape.piece_bytes;
            if (piece == 0 || !params.buffers_tile) {
                hopper::wait_for_stores<0>();
                sync_group();
            }
            deposit(buffer, values);
            // The rows after an expert's are another's, and TMA would not leave them out.
            if (params.buffers_tile && corner.token + shape.piece_tokens <= tile.count) {
                send(buffer, corner);
            } else {
                sync_group();
                store(buffer, corner);
            }
        }
    }

    static CK_DEVICE Barrier inbox_barrier(std::byte* shared) {
        return {address_of(shared + HopperShape::barrier_bytes - Barrier::bytes)};
    }

    /// One thread calls it before the cluster meets.
    static CK_DEVICE void open_inbox(std::byte* shared, FastDivisor slices) {
        const int own = slices.divide(shape.parcels - hopper::rank_in_cluster() + slices.divisor() - 1).quotient;
        inbox_barrier(shared).initialize(1);
        inbox_barrier(shared).arrive_expecting(own * slices.divisor() * HopperShape::parcel_bytes);
    }

    /// Each block sends its parcels to their owners, which add them in order. That needs no barrier of the cluster,
    /// whose fence would take a microsecond.
    CK_DEVICE void write_slices(const Sums& sums, FastDivisor by_slices) const {
        using Quad = Pack<float, 4>;
        constexpr int quads = shape.width / 8, warps = shape.consumers / hopper::warp_size;
        const int warp = group * hopper::warps_per_group + member / hopper::warp_size,
                  lane = member % hopper::warp_size;
        const int slices = by_slices.divisor(), rank = hopper::rank_in_cluster();
        const Quad* const inbox = reinterpret_cast<const Quad*>(shared + shape.inbox_offset) + lane;
        CK_UNROLL
        for (int i = 0; i < shape.slabs * quads; ++i) {
            const auto [slot, owner] = by_slices.divide(i * warps + warp);
            hopper::send_to_block(owner, address_of(inbox + (slot * slices + rank) * hopper::warp_size),
                                  sums[i / quads] + i % quads * 4, inbox_barrier(shared));
        }
        inbox_barrier(shared).wait(0);
        CK_NO_UNROLL
        for (int first = warp * slices; first + rank < shape.parcels; first += warps * slices) {
            const int i = (first + rank) / warps, sender = (first + rank) % warps, token = i % quads * 8 + lane % 4 * 2;
            if (token >= tile.count) continue;
            Quad total{};
            CK_UNROLL
            for (int slice = 0; slice < max_slices; ++slice) {
                const Quad part = slice < slices ? inbox[(first + slice) * hopper::warp_size] : Quad{};
                total = Quad::of([&](int j) { return total[j] + part[j]; });
            }
            const int slab = sender / hopper::warps_per_group * shape.slabs + i / quads;
            const int row = first_row + slab * panel_rows + sender % hopper::warps_per_group * 16 + lane / 4;
            CK_NO_UNROLL
            for (int j = 0; j < smaller(2, tile.count - token); ++j) {
                const float lower = j == 0 ? total[0] : total[1], upper = j == 0 ? total[2] : total[3];
                CK_UNROLL
                for (int half = 0; half < 2; ++half)
                    product.write<Spec::out_type>(tile.expert, tile.first + token + j, row + half * 8,
                                                  [&](int own) { return own == row ? lower : upper; });
            }
        }
    }

private:
    static constexpr int to_partner = weights_lead ? 1 : 2;
    static CK_DEVICE bool is_partner(int square) { return (square & to_partner) != 0; }

    static CK_DEVICE SharedAddress address_of(const void* place) {
        return static_cast<SharedAddress>(__cvta_generic_to_shared(place));
    }

    CK_DEVICE Place corner_of(int square) const {
        const int lead = member / hopper::warp_size * 16 + square % 2 * 8, across = square / 2 * 8;
        return weights_lead ? Place{across, lead} : Place{lead, across};
    }

    /// Runs are swizzled, so that those of eight tokens lie in different banks.
    static CK_DEVICE std::byte* run_at(std::byte* buffer, int token, int run) {
        return buffer + token * line_bytes + (run ^ token % 8) * sizeof(Run<Element>);
    }

    CK_DEVICE void sync_group() const { hopper::sync_threads_at<hopper::group_size>(1 + group); }

    CK_DEVICE void add_bias(float (&values)[squares][2], int piece_row) const {
        const int lane = member % hopper::warp_size;
        const int first = piece_row + corner_of(0).row + (weights_lead ? lane / 4 : lane % 4 * 2);
        constexpr int rows = weights_lead ? 2 : squares;
        float biases[rows];
        CK_UNROLL
        for (int i = 0; i < rows; ++i)
            biases[i] =
                product.bias_of<Spec::out_type>(tile.expert, first + (weights_lead ? 8 * i : i / 2 * 8 + i % 2));
        CK_UNROLL
        for (int i = 0; i < 2 * squares; ++i)
            values[i / 2][i % 2] += biases[weights_lead ? i / 2 % 2 : i / 4 * 2 + i % 2];
    }

    CK_DEVICE void deposit(std::byte* buffer, const float (&values)[squares][2]) const {
        const int line = hopper::fresh_lane_index() % 8;
        const bool is_gated = product.rows.is_gated;
        CK_UNROLL
        for (int square = 0; square < squares; ++square) {
            const Place corner = corner_of(square);
            if (is_partner(square) && is_gated) continue;
            hopper::store_matrix<weights_lead>(
                address_of(run_at(buffer, corner.token + line, corner.row >> (is_gated ? 4 : 3))),
                narrow_pair<Spec::out_type>(values[square][0], values[square][1]));
        }
    }

    CK_DEVICE void send(std::byte* buffer, Place corner) const {
        hopper::publish_shared_writes();
        sync_group();
        if (member == 0) {
            hopper::tma_store(params.out, {corner.row, tile.first + corner.token, 0}, address_of(buffer));
            hopper::close_store_group();
        }
        __syncwarp();
    }

    CK_DEVICE void store(std::byte* buffer, Place corner) const {
        constexpr int tokens_at_once = hopper::group_size / runs_across;
        const int run = member % runs_across, first = product.rows.output_of(corner.row) + run * run_length;
        if (product.rows.is_gated && run >= runs_across / 2) return;
        const int end = smaller(tile.count - corner.token, shape.piece_tokens),
                  length = smaller(product.rows.outputs() - first, run_length);
        Element* const to = product.out.row<Element>(tile.first + corner.token) + first;
        if (product.out.is_aligned && length == run_length) {
            CK_UNROLL
            for (int i = 0; i < shape.piece_tokens; i += tokens_at_once) {
                const int token = i + member / runs_across;
                if (token < end) Run<Element>::load(run_at(buffer, token, run)).store(to + token * product.out.ld);
            }
            return;
        }
        CK_NO_UNROLL
        for (int token = member / runs_across; token < end; token += tokens_at_once) {
            CK_NO_UNROLL
            for (int i = 0; i < length; ++i)
                to[token * product.out.ld + i] = reinterpret_cast<const Element*>(run_at(buffer, token, run))[i];
        }
    }
};

}  // namespace ck::detail::linear
