#pragma once

#include <algorithm>
#include <iterator>

namespace ck::ranges {

template <class Range, class Iterator>
Iterator copy(const Range& range, Iterator to) {
    return std::copy(std::begin(range), std::end(range), to);
}

}  // namespace ck::ranges
