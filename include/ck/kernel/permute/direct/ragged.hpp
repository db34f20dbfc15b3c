// The permute for runs that start and end anywhere, on every GPU. A box arrives in aligned vectors, is reordered
// element by element from one part of shared memory to another, and leaves in aligned vectors.
#pragma once

#include "ck/kernel/core/runs.hpp"
#include "ck/kernel/permute/direct/tile_grid.hpp"

namespace ck::detail::direct {

struct RaggedConfig {
    /// The most elements in a tile.
    int tile;
    int threads = 256;
    /// Blocks that must fit on one NVIDIA multiprocessor.
    int blocks = 3;
};

/// What a tile may take, with the gaps between its runs.
struct RaggedRoom {
    int loads;  // of vectors, by each thread
    int buffer_bytes;
    static constexpr int runs = 512;

    constexpr RaggedRoom(const RaggedConfig& config, int element_bytes)
        : loads(ceil_div(config.tile * element_bytes * 5 / 4, run_vector_bytes * config.threads)),
          buffer_bytes(config.tile * element_bytes * 11 / 8) {}
};

struct RaggedParams {
    /// Strides are in bytes.
    struct BoxAxis {
        FastDivisor side;
        std::uint32_t stride;
        int shared_stride;
        int sorted_stride;  // in the part of shared memory that is laid out like the output
    };
    /// The box in the order of one tensor, the fastest axis first.
    struct Side {
        BoxAxis axes[max_permute_rank];
        int run_axes;
        int runs, run_bytes;
        FastDivisor slots;
        bool is_ragged;
    };

    TensorBounds in;
    std::byte* out;
    std::uint32_t in_reach;  // the bytes from a box's first to its last
    int volume, box_rank;
    FastDivisor run_elements, runs;  // of the input
    /// Neighbouring threads take elements that are this many runs apart, which spreads them over the banks.
    int slant;
    Side reading, writing;
    TileGrid grid;
};

template <class Spec>
struct RaggedKernel : gpu::PlainKernel {
    using Params = RaggedParams;
    using Element = typename Spec::In;
    static constexpr RaggedRoom room{Spec::config, sizeof(Element)};
    static constexpr int threads = Spec::config.threads, blocks_per_unit = Spec::config.blocks;
    static constexpr unsigned size = sizeof(Element);
    static constexpr int moves = Spec::config.tile / threads, loads = room.loads, buffer_bytes = room.buffer_bytes;
    static_assert(Spec::copies, "it has no functor");
    static_assert(moves * threads == Spec::config.tile, "tile: must be a multiple of the threads");

    struct Shared {
        alignas(run_vector_bytes) std::byte arrived[buffer_bytes];
        alignas(run_vector_bytes) std::byte sorted[buffer_bytes];
        RunPlace read[RaggedRoom::runs], written[RaggedRoom::runs];
    };
    static constexpr int shared_bytes = sizeof(Shared);
    static_assert(buffer_bytes / size < 1 << 16, "tile: an offset in shared memory must fit in 16 bits");

    /// The sum of positions times one of the strides, for this number over the axes from `first` up to `end`.
    template <class Stride>
    static CK_DEVICE Stride offset_of(const Params::Side& side, int first, int end, int number,
                                      Stride Params::BoxAxis::* stride) {
        Stride offset = 0;
        CK_NO_UNROLL
        for (int level = first; level < end; ++level) {
            const Params::BoxAxis axis = side.axes[level];
            const auto [outer, position] = axis.side.divide(number);
            offset += position * (axis.*stride);
            number = outer;
        }
        return offset;
    }

    static CK_DEVICE void list_runs(const Params::Side& side, int rank, RunPlace* places) {
        CK_NO_UNROLL
        for (int run = gpu::thread_index(); run < side.runs; run += threads) {
            places[run] = {offset_of(side, side.run_axes, rank, run, &Params::BoxAxis::stride),
                           offset_of(side, side.run_axes, rank, run, &Params::BoxAxis::shared_stride)};
        }
    }

    static CK_DEVICE auto runs_of(const Params::Side& side, const std::byte* corner, const RunPlace* places) {
        const auto locate = [places](int run) { return places[run]; };
        return Runs<Element, threads, decltype(locate)>{gpu::as_global(const_cast<std::byte*>(corner)),
                                                        side.runs,
                                                        side.run_bytes,
                                                        side.slots,
                                                        side.is_ragged,
                                                        locate};
    }

    /// Each is an element's number in `arrived`, with that in `sorted` above it. Threads with too few repeat the last
    /// one.
    static CK_DEVICE void plan_moves(const Params& params, Shared& shared, std::uint32_t (&planned)[moves]) {
        const Params::Side& side = params.reading;
        const int length = params.run_elements.divisor();
        auto* const of_runs = reinterpret_cast<std::uint16_t*>(shared.sorted);
        auto* const of_elements = reinterpret_cast<std::uint16_t*>(shared.arrived);
        CK_NO_UNROLL
        for (int i = gpu::thread_index(); i < larger(length, side.runs); i += threads) {
            constexpr auto stride = &Params::BoxAxis::sorted_stride;
            if (i < length) of_elements[i] = offset_of(side, 0, side.run_axes, i, stride) / size;
            if (i < side.runs) of_runs[i] = offset_of(side, side.run_axes, params.box_rank, i, stride) / size;
        }
        gpu::block_barrier();
        CK_UNROLL
        for (int i = 0; i < moves; ++i) {
            const auto [row, along] =
                params.run_elements.divide(smaller(i * threads + gpu::thread_index(), params.volume - 1));
            const int run = params.runs.divide(row + along * params.slant).remainder;
            planned[i] =
                shared.read[run].in_shared / size + along + (std::uint32_t(of_runs[run] + of_elements[along]) << 16);
        }
        gpu::block_barrier();
    }

    static CK_DEVICE void run(const Params& params, std::byte* memory) {
        gpu::release_next_kernel();
        Shared& shared = *reinterpret_cast<Shared*>(memory);
        list_runs(params.reading, params.box_rank, shared.read);
        list_runs(params.writing, params.box_rank, shared.written);
        gpu::block_barrier();

        ArrivingVectors<threads, loads> arriving;
        const auto overreads = [&](const Corner& corner) {
            return params.in.hold_vectors_of(corner.in, params.in_reach);
        };
        const auto fetch = [&](int tile) CK_INLINE_LAMBDA {
            const Corner corner = params.grid.corner_of({params.in.begin, params.out}, tile);
            arriving.fetch(runs_of(params.reading, corner.in, shared.read), 0, overreads(corner));
            return corner;
        };
        gpu::wait_for_previous_kernel();
        Corner next = fetch(gpu::block_index());
        std::uint32_t planned[moves];
        plan_moves(params, shared, planned);

        CK_NO_UNROLL
        for (int tile = gpu::block_index(); tile < params.grid.tiles; tile += gpu::block_count()) {
            const Corner corner = next;
            arriving.put(shared.arrived);
            if (!overreads(corner))
                runs_of(params.reading, corner.in, shared.read).load_ragged_elements(shared.arrived);
            if (tile + gpu::block_count() < params.grid.tiles) next = fetch(tile + gpu::block_count());
            gpu::block_barrier();
            // Added before the halves are parted, or the compiler parts them once and keeps twice the registers.
            const std::uint32_t skews = skew_of(corner.in) / size + (skew_of(corner.out) / size << 16);
            constexpr int batch = smaller(moves, 8);
            CK_UNROLL
            for (int first = 0; first < moves; first += batch) {
                if (first * threads >= params.volume) break;
                Element values[batch];
                CK_UNROLL
                for (int i = 0; i < batch; ++i)
                    values[i] = reinterpret_cast<const Element*>(shared.arrived)[(planned[first + i] + skews) & 0xffff];
                CK_UNROLL
                for (int i = 0; i < batch; ++i)
                    reinterpret_cast<Element*>(shared.sorted)[(planned[first + i] + skews) >> 16] = values[i];
            }
            gpu::block_barrier();
            runs_of(params.writing, corner.out, shared.written).store(shared.sorted);
        }
    }
};

struct CompiledRagged {
    RaggedConfig config;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily ragged_family;

template <class Spec>
struct RaggedInstance {
    static constexpr CompiledRagged kernel{Spec::config, gpu::handle_of<RaggedKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(ragged_family, &kernel, 2);
};

}  // namespace ck::detail::direct
