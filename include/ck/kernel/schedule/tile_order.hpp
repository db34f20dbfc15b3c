// The order in which GPU kernels visit output tiles.
#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail {

struct TileIndex {
    int entry, row, column;
};

/// Tiles are numbered down the columns of a band of a few tile rows, so the tiles in flight at one time form a
/// near-square patch whose operands fit in L2. Odd bands run backwards, to start on the columns that are still cached.
class TileOrder {
public:
    TileOrder() = default;
    TileOrder(Extent tiles, int entries, int band)
        : count_(tiles.size() * entries),
          columns_(tiles.n),
          whole_bands_(tiles.m / band),
          per_entry_(tiles.size()),
          per_band_(band * tiles.n),
          band_(band),
          last_band_(larger(tiles.m % band, 1)) {}

    CK_HOST_DEVICE int count() const { return count_; }

    CK_HOST_DEVICE TileIndex operator[](int number) const {
        const auto [entry, in_entry] = per_entry_.divide(number);
        const auto [band, in_band] = per_band_.divide(in_entry);
        const auto [column, row] = band < whole_bands_ ? band_.divide(in_band) : last_band_.divide(in_band);
        return {entry, band * band_.divisor() + row, band % 2 == 0 ? column : columns_ - 1 - column};
    }

private:
    int count_ = 0;
    int columns_ = 0;
    int whole_bands_ = 0;
    FastDivisor per_entry_, per_band_, band_, last_band_;
};

}  // namespace ck::detail
