#pragma once

#include <cstddef>
#include <initializer_list>

#include "ck/instances/detail/text.hpp"

namespace ck {

/// A list with its storage inline, so that signatures are constants and arguments are cheap to make.
template <class T, std::size_t Capacity>
class SmallList {
public:
    constexpr SmallList() = default;
    constexpr SmallList(std::initializer_list<T> items) {
        for (const T& item : items) push_back(item);
    }

    constexpr void push_back(const T& item) {
        if (size_ == Capacity) detail::reject("too many tensors in one list: the limit is ", Capacity);
        items_[size_++] = item;
    }

    constexpr std::size_t size() const { return size_; }
    constexpr bool empty() const { return size_ == 0; }
    constexpr T& operator[](std::size_t index) { return items_[index]; }
    constexpr const T& operator[](std::size_t index) const { return items_[index]; }
    constexpr T* begin() { return items_; }
    constexpr T* end() { return items_ + size_; }
    constexpr const T* begin() const { return items_; }
    constexpr const T* end() const { return items_ + size_; }

    friend constexpr bool operator==(const SmallList& left, const SmallList& right) {
        if (left.size_ != right.size_) return false;
        for (std::size_t i = 0; i < left.size_; ++i) {
            if (!(left[i] == right[i])) return false;
        }
        return true;
    }

private:
    T items_[Capacity]{};
    std::size_t size_ = 0;
};

}  // namespace ck
