// Small things that every kernel family uses.
#pragma once

#include <cstdint>
#include <utility>

#include "ck/config.hpp"

#if defined(__CUDACC__) || defined(__HIP__)
#define CK_DEVICE __device__ __attribute__((always_inline)) inline
#define CK_UNROLL _Pragma("unroll")
#define CK_UNROLL_BY_4 _Pragma("unroll 4")
#define CK_NO_UNROLL _Pragma("unroll 1")
#define CK_INLINE_LAMBDA __attribute__((always_inline))
#else
#define CK_DEVICE inline
#define CK_UNROLL
#define CK_UNROLL_BY_4
#define CK_NO_UNROLL
#define CK_INLINE_LAMBDA
#endif

namespace ck::detail {

struct Tile {
    int m, n, k;
};

struct Extent {
    int m, n;
    CK_HOST_DEVICE constexpr int size() const { return m * n; }
};

template <class Left, class Right>
CK_HOST_DEVICE constexpr auto ceil_div(Left value, Right divisor) {
    return (value + divisor - 1) / divisor;
}

template <class Left, class Right>
CK_HOST_DEVICE constexpr auto round_up(Left value, Right multiple) {
    return ceil_div(value, multiple) * multiple;
}

// std::min and std::max are host functions to nvcc.
template <class T>
CK_HOST_DEVICE constexpr T smaller(T left, T right) {
    return right < left ? right : left;
}

template <class T>
CK_HOST_DEVICE constexpr T larger(T left, T right) {
    return left < right ? right : left;
}

/// Divides numbers below 2^31 by a divisor that the host knows, with a multiplication and a shift.
class FastDivisor {
public:
    struct Result {
        int quotient, remainder;
    };

    FastDivisor() = default;
    explicit constexpr FastDivisor(int divisor) : divisor_(divisor) {
        while ((std::int64_t{1} << (shift_ - 31)) < divisor) ++shift_;
        multiplier_ = static_cast<std::uint32_t>(ceil_div(std::uint64_t{1} << shift_, std::uint64_t(divisor)));
    }

    CK_HOST_DEVICE constexpr int divisor() const { return divisor_; }

    CK_HOST_DEVICE constexpr Result divide(int value) const {
        const int quotient = static_cast<int>(std::uint64_t{static_cast<std::uint32_t>(value)} * multiplier_ >> shift_);
        return {quotient, value - quotient * divisor_};
    }

    /// By masks: with a conditional, clang chooses between two addresses and keeps both in scratch memory.
    CK_HOST_DEVICE constexpr FastDivisor or_else(bool keeps_this, FastDivisor other) const {
        const int mask = -static_cast<int>(keeps_this);
        other.divisor_ ^= (other.divisor_ ^ divisor_) & mask;
        other.shift_ ^= (other.shift_ ^ shift_) & mask;
        other.multiplier_ ^= (other.multiplier_ ^ multiplier_) & mask;
        return other;
    }

private:
    int divisor_ = 1;
    int shift_ = 31;
    std::uint32_t multiplier_ = 1U << 31;
};

}  // namespace ck::detail
