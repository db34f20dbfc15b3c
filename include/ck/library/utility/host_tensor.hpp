#pragma once

#include <initializer_list>
#include <iterator>
#include <vector>

#include "ck/instances/detail/text.hpp"
#include "ck/library/utility/algorithm.hpp"
#include "ck/library/utility/numeric.hpp"

namespace ck {

/// The lengths of a tensor, and its strides in elements.
class HostTensorDescriptor {
    using List = std::vector<std::size_t>;

public:
    HostTensorDescriptor() = default;

    /// Packed, with the last axis the fastest.
    template <class Lengths = List, class = decltype(std::begin(std::declval<const Lengths&>()))>
    HostTensorDescriptor(const Lengths& lengths)
        : lengths_(std::begin(lengths), std::end(lengths)), strides_(lengths_.size(), 1) {
        for (std::size_t axis = lengths_.size(); axis > 1; --axis)
            strides_[axis - 2] = strides_[axis - 1] * lengths_[axis - 1];
    }

    template <class Length, std::enable_if_t<std::is_integral_v<Length>, int> = 0>
    HostTensorDescriptor(std::initializer_list<Length> lengths)
        : HostTensorDescriptor(List(lengths.begin(), lengths.end())) {}

    template <class Lengths = List, class Strides = List, class = decltype(std::begin(std::declval<const Lengths&>()))>
    HostTensorDescriptor(const Lengths& lengths, const Strides& strides)
        : lengths_(std::begin(lengths), std::end(lengths)), strides_(std::begin(strides), std::end(strides)) {
        if (lengths_.size() != strides_.size())
            detail::reject("there are ", lengths_.size(), " lengths but ", strides_.size(), " strides");
    }

    std::size_t GetNumOfDimension() const { return lengths_.size(); }
    const List& GetLengths() const { return lengths_; }
    const List& GetStrides() const { return strides_; }

    std::size_t GetElementSize() const {
        std::size_t count = 1;
        for (const std::size_t length : lengths_) count *= length;
        return count;
    }

    /// From the first element to just past the last.
    std::size_t GetElementSpaceSize() const {
        if (GetElementSize() == 0) return 0;
        std::size_t span = 1;
        for (std::size_t axis = 0; axis < lengths_.size(); ++axis) span += (lengths_[axis] - 1) * strides_[axis];
        return span;
    }

private:
    List lengths_, strides_;
};

}  // namespace ck

// Older programs know it without the namespace.
using ck::HostTensorDescriptor;
