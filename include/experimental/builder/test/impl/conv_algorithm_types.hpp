// How a convolution is computed, in terms of 64-lane waves. docs/convolution.md says what becomes of each field.
#pragma once

#include <array>

#include "ck_tile/builder/types.hpp"

namespace ck_tile::builder::test {

struct MNK {
    std::size_t m, n, k;
};

struct ThreadBlock {
    std::size_t block_size;
    MNK tile_size;
};

struct GridwiseXdlGemm {
    std::size_t ak1, bk1;
    std::size_t m_per_xdl, n_per_xdl;
    std::size_t m_xdl_per_wave, n_xdl_per_wave;
};

struct BlockTransfer {
    std::size_t k0, m_n, k1;
};

struct ThreadCluster {
    std::size_t m_block, m_wave_per_xdl, n_block, n_wave_per_xdl;
};

struct LdsTransfer {
    std::size_t src_vector_dim, src_scalar_per_vector, lds_dst_scalar_per_vector;
    bool is_direct_load, lds_padding;
};

struct Epilogue {
    std::size_t m_per_wave_per_shuffle, n_per_wave_per_shuffle, scalar_per_vector;
};

struct AccessOrder {
    std::array<std::size_t, 3> order;
};

struct BlockTransferABC {
    BlockTransfer block_transfer_a, block_transfer_b;
    ThreadCluster thread_cluster_dims_c;
    LdsTransfer lds_transfer_a, lds_transfer_b;
    Epilogue epilogue_c;
    AccessOrder block_transfer_access_order_a, block_transfer_access_order_b;
    AccessOrder src_access_order_a, src_access_order_b;
};

struct ConvAlgorithm_DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle {
    ThreadBlock thread_block;
    GridwiseXdlGemm gridwise_gemm;
    BlockTransferABC block_transfer;
    ConvFwdSpecialization fwd_specialization;
    GemmSpecialization gemm_specialization;
    std::size_t num_gemm_k_prefetch_stages;
    std::size_t num_groups_to_merge;
    LoopScheduler loop_scheduler;
};

}  // namespace ck_tile::builder::test
