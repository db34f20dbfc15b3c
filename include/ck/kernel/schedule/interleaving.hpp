// Mixes the groups of a grouped problem within each wave of tiles.
#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail::hopper {

/// A group of few rows waits for memory, and one of many for the matrix unit. So the workers form a few teams, each of
/// which walks its own stretch of the tiles, and both kinds run at once.
class Interleaving {
public:
    Interleaving() = default;
    Interleaving(int tiles, int workers) : whole_waves_(tiles / workers), workers_(workers) {
        // Smaller teams would share too little of their operands in L2.
        constexpr int least_team = 22;
        int size = smaller(least_team, workers);
        while (workers % size != 0) ++size;
        team_size_ = FastDivisor(size);
    }

    CK_HOST_DEVICE int operator[](int number) const {
        const auto [wave, worker] = workers_.divide(number);
        const auto [team, member] = team_size_.divide(worker);
        return wave < whole_waves_ ? (team * whole_waves_ + wave) * team_size_.divisor() + member : number;
    }

private:
    int whole_waves_ = 0;
    FastDivisor workers_, team_size_;
};

}  // namespace ck::detail::hopper
