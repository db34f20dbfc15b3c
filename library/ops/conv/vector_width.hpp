// How wide the accesses to a convolution's tensor can be, for kernels that choose at run time.
#pragma once

#include <array>
#include <cstdlib>

#include "ck/kernel/conv/spec.hpp"

namespace ck::detail {

/// One digit of a number that runs through a tensor, such as the column of a pixel.
struct Digit {
    std::int64_t length = 1, stride = 0;
    /// If not 0, it starts at some multiple of this or passes an edge, so no vector may span it.
    std::int64_t ragged = 0;
};

/// From the lowest.
using Digits = std::array<Digit, 4>;

struct Contiguity {
    int width;           // elements of a vector
    std::int64_t run;    // elements that lie together
    std::int64_t pitch;  // of the lowest digit

    /// Wider vectors, or failing that nearer neighbours.
    bool beats(const Contiguity& other) const {
        return std::tuple(width, run, -pitch) > std::tuple(other.width, other.run, -other.pitch);
    }
};

/// Of vectors along one number, whatever the other is. `more` is any further stride.
inline Contiguity contiguity_of(const ConvTensor& tensor, const Digits& along, const Digits& other,
                                std::int64_t more = 0) {
    const int element_bytes = size_of(tensor.type);
    std::int64_t multiples = more | larger(smaller(tensor.alignment, 16) / element_bytes, 1);
    for (const Digit& digit : other) multiples |= digit.ragged | (digit.length > 1 ? digit.stride : 0);
    Contiguity found{.width = 1, .run = 1, .pitch = INT64_MAX};
    bool goes_on = true;
    for (const Digit& digit : along) {
        multiples |= digit.ragged;
        if (digit.length <= 1) continue;
        if (found.pitch == INT64_MAX) found.pitch = std::abs(digit.stride);
        goes_on = goes_on && digit.ragged == 0 && digit.stride == found.run;
        if (goes_on) {
            found.run *= digit.length;
        } else {
            multiples |= digit.stride;
        }
    }
    multiples |= found.run;
    found.width = static_cast<int>(multiples & -multiples);
    return found;
}

inline Digits pixel_digits(const ConvTensor& tensor) {
    const auto axis = [&](int i) { return Digit{tensor.lengths[i], tensor.strides.spatial[i]}; };
    return {axis(2), axis(1), axis(0), Digit{tensor.images, tensor.strides.n}};
}

}  // namespace ck::detail
