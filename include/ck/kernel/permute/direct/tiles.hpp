// The permute that passes tiles through shared memory, on every GPU. A block reads a box in the order of the input and
// writes it in the order of the output. Each thread works out its places in the box once, and uses them for many tiles.
#pragma once

#include <bit>

#include "ck/kernel/permute/direct/tile_grid.hpp"

namespace ck::detail::direct {

struct TilesConfig {
    /// The most elements in a tile.
    int tile;
    /// Elements in one access to the input and to the output.
    struct {
        int in, out;
    } vectors;
    /// Elements that are neighbours in both tensors, and so leave shared memory together.
    int grain = 1;
};

struct TilesParams {
    /// Strides are in bytes.
    struct BoxAxis {
        FastDivisor side;
        std::uint32_t stride, shared_stride;
    };
    /// The fastest axis comes first.
    struct BoxWalk {
        BoxAxis axes[max_permute_rank];
    };

    const std::byte* in;
    std::byte* out;
    FunctorBytes functor;
    int volume, box_rank;
    BoxWalk reading, writing;
    TileGrid grid;
};

template <class Spec>
struct TilesKernel : gpu::PlainKernel {
    using Params = TilesParams;
    using In = typename Spec::In;
    static constexpr int threads = permute_threads, shared_bytes = Spec::config.tile * sizeof(In);
    static constexpr int in_width = Spec::config.vectors.in, out_width = Spec::config.vectors.out,
                         grain = Spec::config.grain;
    static constexpr int loads = Spec::config.tile / (threads * in_width),
                         stores = Spec::config.tile / (threads * out_width);
    static constexpr int grains = out_width / grain;
    static_assert(std::has_single_bit(unsigned(Spec::config.tile)) && loads >= 1 && stores >= 1,
                  "tile: must be a power of two, with a vector for each thread");
    static_assert(grain == 1 || (grain == out_width && grain == in_width), "grain: must be 1, or both vectors");

    /// Folds the number of a 128-byte line into the place within it. Any stride that is a power of two then spreads
    /// over all banks.
    static CK_DEVICE std::uint32_t swizzled(std::uint32_t byte) {
        constexpr std::uint32_t unit = larger<std::uint32_t>(in_width * sizeof(In), 4), units = 128 / unit;
        const std::uint32_t line = byte / 128;
        return byte ^ (line ^ line / units ^ line / units / units) % units * unit;
    }

    static CK_DEVICE int element_of(int slot, int width) { return (slot * threads + gpu::thread_index()) * width; }

    /// For each i, the offset of the box's element number element(i), by one of its strides.
    template <int Count, class Element>
    static CK_DEVICE void locate(std::uint32_t (&offsets)[Count], const Params::BoxWalk& walk, int rank, bool in_shared,
                                 Element element) {
        int rest[Count];
        CK_UNROLL
        for (int i = 0; i < Count; ++i) {
            rest[i] = element(i);
            offsets[i] = 0;
        }
        CK_NO_UNROLL
        for (int level = 0; level < rank; ++level) {
            const Params::BoxAxis axis = walk.axes[level];
            CK_UNROLL
            for (int i = 0; i < Count; ++i) {
                const auto [outer, position] = axis.side.divide(rest[i]);
                rest[i] = outer;
                offsets[i] += position * (in_shared ? axis.shared_stride : axis.stride);
            }
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        std::uint32_t from[loads], to[stores], held[stores * grains];
        locate(from, params.reading, params.box_rank, false, [](int slot) { return element_of(slot, in_width); });
        locate(to, params.writing, params.box_rank, false, [](int slot) { return element_of(slot, out_width); });
        locate(held, params.writing, params.box_rank, true,
               [](int i) { return element_of(i / grains, out_width) + i % grains * grain; });
        CK_UNROLL
        for (std::uint32_t& offset : held) offset = swizzled(offset);

        Pack<In, in_width> arriving[loads] = {};
        const auto fetch = [&](int tile) CK_INLINE_LAMBDA {
            const Corner corner = params.grid.corner_of({params.in, params.out}, tile);
            CK_UNROLL
            for (int slot = 0; slot < loads; ++slot) {
                if (element_of(slot, in_width) < params.volume)
                    arriving[slot] = Pack<In, in_width>::load(gpu::as_global(corner.in) + from[slot]);
            }
            return corner.out;
        };
        gpu::wait_for_previous_kernel();
        std::byte* next_out = fetch(gpu::block_index());
        CK_NO_UNROLL
        for (int tile = gpu::block_index(); tile < params.grid.tiles; tile += gpu::block_count()) {
            CK_UNROLL
            for (int slot = 0; slot < loads; ++slot)
                arriving[slot].store(shared + swizzled(element_of(slot, in_width) * sizeof(In)));
            std::byte* const out = gpu::as_global(next_out);
            if (tile + gpu::block_count() < params.grid.tiles) next_out = fetch(tile + gpu::block_count());
            gpu::block_barrier();
            CK_UNROLL
            for (int slot = 0; slot < stores; ++slot) {
                Pack<In, out_width> values;
                if constexpr (grain > 1) {
                    values = values.load(shared + held[slot]);
                } else {
                    values = values.of(
                        [&](int i) { return *reinterpret_cast<const In*>(shared + held[slot * grains + i]); });
                }
                if (element_of(slot, out_width) < params.volume)
                    transformed<Spec>(values, params.functor).store(out + to[slot]);
            }
            gpu::block_barrier();
        }
    }
};

struct CompiledTiles {
    TilesConfig config;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily tiles_family;

template <class Spec>
struct TilesInstance {
    static constexpr CompiledTiles kernel{Spec::config, gpu::handle_of<TilesKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(
        tiles_family, &kernel, Spec::config.vectors.in + Spec::config.vectors.out + Spec::config.grain);
};

}  // namespace ck::detail::direct
