#pragma once

#include <algorithm>
#include <optional>
#include <random>
#include <utility>

#include "ck/instances/tensor_storage.hpp"

namespace ck::profiler {

enum class Magnitude : std::uint8_t {
    tiny,
    small,
    large,  // more tiles than a GPU has compute units, so that each block takes several
};

inline std::int64_t by_magnitude(Magnitude magnitude, std::int64_t tiny, std::int64_t small, std::int64_t large) {
    return magnitude == Magnitude::tiny ? tiny : magnitude == Magnitude::small ? small : large;
}

/// Seeded choices. Some are dials: turned up, they make a problem harder to support and leave the rest of it alone.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : seed_(seed), random_(seed) {}

    std::int64_t up_to(std::int64_t limit) { return 1 + static_cast<std::int64_t>((random_() >> 33) % limit); }
    /// The small ones are the likelier, since most edges lie there.
    std::int64_t small(std::int64_t limit) { return up_to(up_to(limit)); }
    bool one_in(std::int64_t count) { return up_to(count) == 1; }

    /// `drawn`, unless this dial has been turned. It goes no higher than `limit`.
    std::int64_t dial(std::int64_t drawn, std::int64_t limit) {
        if (dials_read_ == dials_.size()) dials_.push_back({drawn, limit});
        return std::min(dials_[dials_read_++].value, limit);
    }

    /// A dial from 16 down to 1. `is_easy` starts it at 16.
    std::int64_t unit(bool is_easy) { return 32 >> dial(is_easy ? 1 : up_to(5), 5); }

    /// At least `size`. Twice the unit does not divide it, unless that is 32.
    std::int64_t multiple_of_unit(std::int64_t size, bool is_easy) {
        const std::int64_t step = unit(is_easy);
        return step == 16 ? (size + 15) / 16 * 16 : ((size + step - 1) / step | 1) * step;
    }

    /// For a pointer, in bytes.
    int alignment(int element_bytes, bool is_easy) { return std::max(static_cast<int>(unit(is_easy)), element_bytes); }

    std::size_t dials() const { return dials_.size(); }

    /// The same dice from their start, with one dial a step higher. Nothing if it is at its limit.
    std::optional<Dice> turned(std::size_t dial) const {
        if (dials_[dial].value >= dials_[dial].limit) return std::nullopt;
        Dice again(seed_);
        again.dials_ = dials_;
        ++again.dials_[dial].value;
        return again;
    }

    Sizes order(std::size_t rank) {
        Sizes axes;
        for (std::int64_t axis = 0; std::cmp_less(axis, rank); ++axis)
            axes.insert(axes.begin() + (up_to(axis + 1) - 1), axis);
        return axes;
    }

    /// The axes lie in `packing` from the slowest to the fastest, now and then with a gap of some `gap_unit`s.
    Sizes strides(const Sizes& lengths, const Sizes& packing, std::int64_t gap_unit) {
        Sizes result(lengths.size());
        std::int64_t stride = one_in(6) && gap_unit == 1 ? 2 : 1;
        for (std::size_t place = packing.size(); place-- > 0;) {
            result[packing[place]] = stride;
            stride = stride * lengths[packing[place]] + (one_in(3) ? gap_unit * up_to(2) : 0);
        }
        return result;
    }

private:
    struct Dial {
        std::int64_t value, limit;
    };

    std::uint64_t seed_;
    // Quick to seed, and the same in every standard library. Its low bits are poor.
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0> random_;
    std::vector<Dial> dials_;
    std::size_t dials_read_ = 0;
};

}  // namespace ck::profiler
