// The instructions that one wave issues in one K step of the tiled kernel.
#pragma once

namespace ck::detail::tiled {

/// Widths count elements.
template <int Lanes, int Threads, int M, int N, int K, int ALoadWidth, int BLoadWidth, int AWriteWidth, int BWriteWidth,
          int AReadWidth, int BReadWidth, int RepeatsM, int RepeatsN, int InstructionM, int InstructionN,
          int InstructionK>
struct HotLoopCounts {
    static constexpr int lanes = Lanes, a_read_width = AReadWidth, b_read_width = BReadWidth;
    static constexpr int waves_m = M / (RepeatsM * InstructionM), waves_n = N / (RepeatsN * InstructionN);

    static constexpr int a_loads = M * K / (Threads * ALoadWidth), b_loads = N * K / (Threads * BLoadWidth);
    static constexpr int a_writes = M * K / (Threads * AWriteWidth), b_writes = N * K / (Threads * BWriteWidth);
    // Each wave beside another reads the same rows of A again, and each wave below another the same columns of B.
    static constexpr int a_reads = waves_n * M * K / (Threads * AReadWidth),
                         b_reads = waves_m * N * K / (Threads * BReadWidth);

    static constexpr int global_loads = a_loads + b_loads, lds_writes = a_writes + b_writes,
                         lds_reads = a_reads + b_reads;
    static constexpr int multiplications = M * N * K / (Threads / Lanes) / (InstructionM * InstructionN * InstructionK);
};

}  // namespace ck::detail::tiled
