// Passes a block's sums through LDS, a rectangle at a time, so that each thread gets neighbours in a row to store.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/gemm/tiled/config.hpp"

namespace ck::detail::tiled {

template <class Loop, class Sum, int Width>
struct Shuffle {
    using Multiplier = typename Loop::Multiplier;
    static constexpr int rows = Loop::waves_m * Multiplier::m;
    static constexpr int repeat_columns = Loop::waves_n * Multiplier::n;
    static constexpr int padding = 8;

    /// The repeats along N of one pass: as many as fit where the operands were.
    static constexpr int repeats = [] {
        int count = Loop::repeats_n;
        while (count > 1 &&
               rows * (count * repeat_columns + padding) * int{sizeof(Sum)} > larger(Loop::lds_bytes, 18 << 10))
            count /= 2;
        return count;
    }();
    static constexpr int columns = repeats * repeat_columns;
    static constexpr int pitch = columns + padding;
    static constexpr int lds_bytes = rows * pitch * sizeof(Sum);
    static constexpr int passes_across = Loop::repeats_n / repeats;
    static constexpr int passes = Loop::repeats_m * passes_across;

    static constexpr int threads_across = smaller(columns / Width, Loop::threads);
    static_assert(Loop::threads % threads_across == 0, "waves: the threads must share out the rows of a tile evenly");

    /// For each vector that starts within `extent`, in the tile's own coordinates, it calls writer_of(column)(row,
    /// sums).
    template <class WriterOf>
    static CK_DEVICE void run(const Loop& loop, Extent extent, WriterOf writer_of) {
        Sum* const staging = reinterpret_cast<Sum*>(loop.lds);
        // One copy of the writing code serves all passes, which keeps heavy functors quick to compile.
        CK_NO_UNROLL
        for (int pass = 0; pass < passes && pass / passes_across * rows < extent.m; ++pass) {
            gpu::block_barrier();
            deposit(loop, pass, staging, std::make_integer_sequence<int, passes>{});
            gpu::block_barrier();
            const Extent first{pass / passes_across * rows, pass % passes_across * columns};
            const Extent own{smaller(rows, extent.m - first.m), smaller(columns, extent.n - first.n)};
            CK_NO_UNROLL
            for (int column = gpu::thread_index() % threads_across * Width; column < own.n;
                 column += threads_across * Width) {
                const auto write = writer_of(first.n + column);
                CK_NO_UNROLL
                for (int row = gpu::thread_index() / threads_across; row < own.m; row += Loop::threads / threads_across)
                    write(first.m + row, Pack<Sum, Width>::load(staging + row * pitch + column));
            }
        }
    }

private:
    template <int... Pass>
    static CK_DEVICE void deposit(const Loop& loop, int pass, Sum* staging, std::integer_sequence<int, Pass...>) {
        ((pass == Pass ? deposit_pass<Pass>(loop, staging) : void()), ...);
    }

    template <int Pass>
    static CK_DEVICE void deposit_pass(const Loop& loop, Sum* staging) {
        constexpr int sum_count = Multiplier::m * Multiplier::n / Multiplier::wave;
        Sum* const own = staging + Loop::wave_row() * Multiplier::m * pitch + Loop::wave_column() * Multiplier::n;
        CK_UNROLL
        for (int index = 0; index < repeats * sum_count; ++index) {
            const int j = index / sum_count, sum = index % sum_count;
            Sum value = loop.sums[Pass / passes_across][Pass % passes_across * repeats + j][sum];
            // Stored as they are, sums would be tied to the registers of a vector store, in the banks of their factors.
            if constexpr (Loop::unit == Unit::fma) value += Sum{0};
            own[Multiplier::row(Loop::lane(), sum) * pitch + j * repeat_columns +
                Multiplier::column(Loop::lane(), sum)] = value;
        }
        gpu::keep_apart<Pass>();
    }
};

}  // namespace ck::detail::tiled
