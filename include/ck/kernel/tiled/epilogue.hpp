// Passes a block's sums through LDS, a rectangle at a time, so that each thread gets neighbours in a row to store.
#pragma once

#include "ck/kernel/gpu/target.hpp"
#include "ck/kernel/pack.hpp"
#include "ck/kernel/tiled/config.hpp"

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

    /// Calls write(row, column, sums) for each vector that starts within `extent`, in the tile's own coordinates.
    template <class Write>
    static CK_DEVICE void run(const Loop& loop, Extent extent, Write write) {
        Sum* const staging = reinterpret_cast<Sum*>(loop.lds);
        // One copy of the writing code serves all passes, which keeps heavy functors quick to compile.
        CK_NO_UNROLL
        for (int pass = 0; pass < passes && pass / passes_across * rows < extent.m; ++pass) {
            gpu::block_barrier();
            deposit(loop, pass, staging, std::make_integer_sequence<int, passes>{});
            gpu::block_barrier();
            CK_NO_UNROLL
            for (int cell = gpu::thread_index() * Width; cell < rows * columns; cell += Loop::threads * Width) {
                const int row = pass / passes_across * rows + cell / columns;
                const int column = pass % passes_across * columns + cell % columns;
                if (row < extent.m && column < extent.n) {
                    write(row, column, Pack<Sum, Width>::load(staging + cell / columns * pitch + cell % columns));
                }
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
