// How the kernels of norms, softmax, reductions and elementwise operators find their elements.
#pragma once

#include "ck/kernel/core/element.hpp"

namespace ck::detail::norm {

/// The tensors that have strides of their own. `in_rows` numbers the rows.
enum Strided : std::uint8_t { in_x, in_second, in_out, in_parameters, in_statistics, in_rows, strided_count };

struct Offsets {
    std::int64_t of[strided_count] = {};

    template <class Index>
    CK_HOST_DEVICE void advance(const Offsets& step, Index count) {
        for (int i = 0; i < strided_count; ++i) of[i] += count * step.of[i];
    }
};

struct Axis {
    std::int64_t length = 1;
    Offsets step{};
    FastDivisor divisor{};  // if the length is under 2^31
};

/// From the fastest to the slowest. Those past the rank have a length of 1.
struct Axes {
    static constexpr int capacity = 9;

    int rank = 0;
    Axis items[capacity]{};

    void push(std::int64_t length, const Offsets& step) {
        items[rank++] = {length, step, FastDivisor(length > 0 && length < 1LL << 31 ? static_cast<int>(length) : 1)};
    }

    const Axis* begin() const { return items; }
    const Axis* end() const { return items + rank; }

    std::int64_t count() const {
        std::int64_t product = 1;
        for (const Axis& axis : *this) product *= axis.length;
        return product;
    }

    template <class Index>
    CK_DEVICE Offsets offsets_of(Index index, Offsets offsets = {}) const {
        int i = 0;
        CK_NO_UNROLL
        for (; i < rank - 1; ++i) {
            const Axis& axis = items[i];
            const bool is_small = sizeof(Index) == 4 || (index | axis.length) >> 31 == 0;
            const auto outer = static_cast<Index>(is_small ? axis.divisor.divide(static_cast<int>(index)).quotient
                                                           : index / axis.length);
            offsets.advance(axis.step, static_cast<Index>(index - outer * static_cast<Index>(axis.length)));
            index = outer;
        }
        offsets.advance(items[i].step, index);
        return offsets;
    }
};

/// A tensor whose type is known only at run time.
struct Ref {
    void* data = nullptr;
    DataType type = DataType::f32;
    bool exists = false;

    template <DataType Type>
    CK_DEVICE element_t<Type>& at(std::int64_t offset) const {
        return static_cast<element_t<Type>*>(data)[offset];
    }

    template <class Real>
    CK_DEVICE Real read(std::int64_t offset) const {
        using enum DataType;
        if (type == f32) return at<f32>(offset);
        if (type == bf16) return widen(at<bf16>(offset));
        if (type == f16) return widen(at<f16>(offset));
        if (type == i8) return at<i8>(offset);
        if constexpr (sizeof(Real) == 8) return type == f64 ? at<f64>(offset) : at<i32>(offset);
        return static_cast<Real>(at<i32>(offset));
    }

    /// For floats no wider than Real. No branch waits for the load, so several can be in flight.
    template <class Real>
    CK_DEVICE Real read_or(std::int64_t offset, Real otherwise) const {
        using enum DataType;
        if constexpr (sizeof(Real) == 8) {
            return exists ? read<Real>(offset) : otherwise;
        } else {
            const bool is_half = exists && type != f32;
            const float single = exists && type == f32 ? at<f32>(offset) : otherwise;
            const std::uint16_t bits = is_half ? static_cast<const std::uint16_t*>(data)[offset] : std::uint16_t{0};
            const float half =
                type == bf16 ? widen(bit_cast<element_t<bf16>>(bits)) : widen(bit_cast<element_t<f16>>(bits));
            return is_half ? half : single;
        }
    }

    /// Likewise. It does nothing if the tensor does not exist.
    template <class Real>
    CK_DEVICE void write_float(std::int64_t offset, Real value) const {
        using enum DataType;
        if (!exists) return;
        const auto single = static_cast<float>(value);
        // clang-format off
        if (type == f32) at<f32>(offset) = single;
        else if (sizeof(Real) == 8 && type == f64) at<f64>(offset) = value;
        else if (type == bf16) at<bf16>(offset) = narrow<bf16>(single);
        else at<f16>(offset) = narrow<f16>(single);
        // clang-format on
    }

    template <class Real>
    CK_DEVICE void write(std::int64_t offset, Real value) const {
        using enum DataType;
        if (!exists) return;
        // clang-format off
        if (type == i8) at<i8>(offset) = narrow<i8>(value);
        else if (type == i32) at<i32>(offset) = narrow<i32>(value);
        else if (type == f64) at<f64>(offset) = value;
        else write_float(offset, static_cast<float>(value));
        // clang-format on
    }
};

}  // namespace ck::detail::norm
