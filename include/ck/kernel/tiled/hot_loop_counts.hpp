// The instructions that one wave issues in one K step of the tiled kernel.
#pragma once

#include <cstdio>

#include "ck/config.hpp"
#include "ck/utility/number.hpp"

namespace ck::detail {

/// Widths count elements. The member names are Composable Kernel's.
template <index_t Lanes, index_t BlockSize, index_t MPerBlock, index_t NPerBlock, index_t KPerBlock,
          index_t ABufferLoadWidth, index_t BBufferLoadWidth, index_t ALDSWriteWidth, index_t BLDSWriteWidth,
          index_t ALDSReadWidth, index_t BLDSReadWidth, index_t MRepeat, index_t NRepeat, index_t MPerInstruction,
          index_t NPerInstruction, index_t KPerInstruction>
struct HotLoopCounts {
    static constexpr index_t WaveSize = Lanes;
    static constexpr index_t WaveNumM = MPerBlock / (MRepeat * MPerInstruction);
    static constexpr index_t WaveNumN = NPerBlock / (NRepeat * NPerInstruction);
    static constexpr index_t A_LDS_Read_Width = ALDSReadWidth;
    static constexpr index_t B_LDS_Read_Width = BLDSReadWidth;

    static constexpr index_t A_Buffer_Load_Inst_Num = MPerBlock * KPerBlock / (BlockSize * ABufferLoadWidth);
    static constexpr index_t B_Buffer_Load_Inst_Num = NPerBlock * KPerBlock / (BlockSize * BBufferLoadWidth);
    static constexpr index_t A_LDS_Write_Inst_Num = MPerBlock * KPerBlock / (BlockSize * ALDSWriteWidth);
    static constexpr index_t B_LDS_Write_Inst_Num = NPerBlock * KPerBlock / (BlockSize * BLDSWriteWidth);
    // Each wave beside another reads the same rows of A again, and each wave below another the same columns of B.
    static constexpr index_t A_LDS_Read_Inst_Num = WaveNumN * MPerBlock * KPerBlock / (BlockSize * ALDSReadWidth);
    static constexpr index_t B_LDS_Read_Inst_Num = WaveNumM * NPerBlock * KPerBlock / (BlockSize * BLDSReadWidth);

    static constexpr index_t global_loads = A_Buffer_Load_Inst_Num + B_Buffer_Load_Inst_Num;
    static constexpr index_t lds_writes = A_LDS_Write_Inst_Num + B_LDS_Write_Inst_Num;
    static constexpr index_t lds_reads = A_LDS_Read_Inst_Num + B_LDS_Read_Inst_Num;
    static constexpr index_t multiplications =
        MPerBlock * NPerBlock * KPerBlock / (BlockSize / Lanes) / (MPerInstruction * NPerInstruction * KPerInstruction);

    static CK_HOST_DEVICE void Print() {
        printf(
            "%d x %d waves of %d lanes; for A and B, each K step has %d and %d global loads, %d and %d LDS writes, "
            "and %d and %d LDS reads; it has %d matrix instructions\n",
            WaveNumM, WaveNumN, WaveSize, A_Buffer_Load_Inst_Num, B_Buffer_Load_Inst_Num, A_LDS_Write_Inst_Num,
            B_LDS_Write_Inst_Num, A_LDS_Read_Inst_Num, B_LDS_Read_Inst_Num, multiplications);
    }
};

}  // namespace ck::detail
