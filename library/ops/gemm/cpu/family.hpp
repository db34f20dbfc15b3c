// What the CPU's convolution takes from its GEMM.
#pragma once

#include <vector>
#include "ck/kernel/gemm/cpu/config.hpp"
#include "ops/gemm/tiling.hpp"

namespace ck::detail::cpu {

/// The blocks of all products of a launch, numbered in one sequence.
class BlockList {
public:
    explicit BlockList(const LaunchSetup& setup) : block_{setup.block.rows, setup.block.columns} {}

    void add(const GemmGeometry& gemm, const Product& product) {
        groups_.push_back({product, order_of(gemm, block_, 1), count_});
        count_ += groups_.back().order.count();
    }

    int count() const { return count_; }

    std::pair<const Product&, Block> operator[](int number) const {
        const Group& group = *std::prev(std::ranges::upper_bound(groups_, number, {}, &Group::first));
        const TileIndex index = group.order[number - group.first];
        const std::int64_t row = std::int64_t{index.row} * block_.m, column = std::int64_t{index.column} * block_.n;
        return {group.gemm,
                {.entry = index.entry,
                 .row = row,
                 .column = column,
                 .rows = static_cast<int>(smaller<std::int64_t>(block_.m, group.gemm.m - row)),
                 .columns = static_cast<int>(smaller<std::int64_t>(block_.n, group.gemm.n - column))}};
    }

private:
    struct Group {
        Product gemm;
        TileOrder order;
        int first;
    };

    Extent block_;
    std::vector<Group> groups_;
    int count_ = 0;
};

Support support_gemm(const Request& request);
LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs);
void compute_blocks(const Request& request, const LaunchSetup& setup, const BlockList& blocks, void* space);

}  // namespace ck::detail::cpu
