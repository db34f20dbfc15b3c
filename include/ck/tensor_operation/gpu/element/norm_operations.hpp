// The functors that only the norms and the reductions take.
#pragma once

#include "ck/epilogue/functors.hpp"

namespace ck::tensor_operation::element_wise {

// clang-format off
struct Swish : ck::detail::Formula<Swish> {
    CK_HOST_DEVICE constexpr Swish(float beta = 1) : beta_(beta) {}
    template <class T> CK_HOST_DEVICE T formula(T x) const { return x * epilogue::activation::Sigmoid::of(beta_ * x); }
    float beta_;
};

struct UnarySquare : ck::detail::Formula<UnarySquare> {
    template <class T> CK_HOST_DEVICE T formula(T x) const { return x * x; }
};

struct UnarySqrt : ck::detail::Formula<UnarySqrt> {
    template <class T> CK_HOST_DEVICE T formula(T x) const { return std::sqrt(x); }
};

struct UnaryAbs : ck::detail::Formula<UnaryAbs> {
    template <class T> CK_HOST_DEVICE T formula(T x) const { return std::fabs(x); }
};

struct UnaryDivide : ck::detail::Formula<UnaryDivide> {
    CK_HOST_DEVICE constexpr UnaryDivide(std::int32_t divider = 1) : divider_(divider) {}
    template <class T> CK_HOST_DEVICE T formula(T x) const { return x / static_cast<T>(divider_); }
    std::int32_t divider_;
};

struct NormalizeInInfer : ck::detail::Formula<NormalizeInInfer> {
    CK_HOST_DEVICE constexpr NormalizeInInfer(double epsilon = 1e-4) : epsilon_(epsilon) {}
    template <class T> CK_HOST_DEVICE T formula(T x, T mean, T variance, T gamma, T beta) const {
        return (x - mean) / std::sqrt(variance + static_cast<T>(epsilon_)) * gamma + beta;
    }
    double epsilon_;
};

struct Normalize : ck::detail::Formula<Normalize> {
    CK_HOST_DEVICE constexpr Normalize(double epsilon = 1e-4) : epsilon_(epsilon) {}
    template <class T> CK_HOST_DEVICE T formula(T x, T mean, T mean_square, T gamma, T beta) const {
        return NormalizeInInfer(epsilon_).formula(x, mean, mean_square - mean * mean, gamma, beta);
    }
    double epsilon_;
};
// clang-format on

}  // namespace ck::tensor_operation::element_wise
