// What the generated batches of builder instances are made of: a line of a table, filled out to whole descriptors.
#pragma once

#include "ck_tile/builder/conv_builder.hpp"
#include "experimental/builder/test/impl/conv_algorithm_types.hpp"
#include "experimental/builder/test/impl/conv_signature_types.hpp"

namespace ck_tile::builder::detail {

using ck::detail::InstanceLabel;

template <test::ConvSignature Signature>
struct TabledSignature {
    static constexpr test::ConvSignature signature = Signature;
};

struct TabledConfig {
    test::MNK tile;
    std::size_t block;
    std::size_t xdl;
    struct {
        std::size_t m, n;
    } per_wave;
    std::size_t vector;
};

constexpr test::ConvAlgorithm_DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle algorithm_of(const TabledConfig& config) {
    const std::size_t vector = config.vector, k0 = config.tile.k / vector;
    const test::BlockTransfer cluster{k0, config.block / k0, 1};
    const test::LdsTransfer lds{2, vector, vector, false, true};
    const test::AccessOrder order{{1, 0, 2}};
    return {.thread_block = {config.block, config.tile},
            .gridwise_gemm = {vector, vector, config.xdl, config.xdl, config.per_wave.m, config.per_wave.n},
            .block_transfer =
                {cluster, cluster, {1, config.block / 8, 1, 8}, lds, lds, {1, 1, vector}, order, order, order, order},
            .fwd_specialization = ConvFwdSpecialization::DEFAULT,
            .gemm_specialization = GemmSpecialization::MNKPadding,
            .num_gemm_k_prefetch_stages = 1,
            .num_groups_to_merge = 1,
            .loop_scheduler = LoopScheduler::DEFAULT};
}

template <class Line>
using TabledInstance = typename ConvBuilder<Line::signature, algorithm_of(Line::config)>::Instance;

}  // namespace ck_tile::builder::detail
