// The tiled kernel's hot-loop counts, under Composable Kernel's names.
#pragma once

#include <cstdio>
#include "ck/config.hpp"
#include "ck/kernel/gemm/tiled/hot_loop_counts.hpp"
#include "ck/utility/number.hpp"

namespace ck::detail {

template <index_t... Parameters>
struct HotLoopCounts {
    using Own = tiled::HotLoopCounts<Parameters...>;
    static constexpr index_t WaveSize = Own::lanes;
    static constexpr index_t WaveNumM = Own::waves_m;
    static constexpr index_t WaveNumN = Own::waves_n;
    static constexpr index_t A_LDS_Read_Width = Own::a_read_width;
    static constexpr index_t B_LDS_Read_Width = Own::b_read_width;
    static constexpr index_t A_Buffer_Load_Inst_Num = Own::a_loads;
    static constexpr index_t B_Buffer_Load_Inst_Num = Own::b_loads;
    static constexpr index_t A_LDS_Write_Inst_Num = Own::a_writes;
    static constexpr index_t B_LDS_Write_Inst_Num = Own::b_writes;
    static constexpr index_t A_LDS_Read_Inst_Num = Own::a_reads;
    static constexpr index_t B_LDS_Read_Inst_Num = Own::b_reads;
    static constexpr index_t multiplications = Own::multiplications;

    static CK_HOST_DEVICE void Print() {
        printf(
            "%d x %d waves of %d lanes; for A and B, each K step has %d and %d global loads, %d and %d LDS writes, "
            "and %d and %d LDS reads; it has %d matrix instructions\n",
            WaveNumM, WaveNumN, WaveSize, A_Buffer_Load_Inst_Num, B_Buffer_Load_Inst_Num, A_LDS_Write_Inst_Num,
            B_LDS_Write_Inst_Num, A_LDS_Read_Inst_Num, B_LDS_Read_Inst_Num, multiplications);
    }
};

}  // namespace ck::detail
