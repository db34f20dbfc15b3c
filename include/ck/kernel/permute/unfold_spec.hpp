// The compile-time description of an im2col or col2im instance, and the run-time one that its kernel receives.
#pragma once

#include "ck/epilogue/pass_through.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/core/element.hpp"
#include "ck/kernel/core/window_walk.hpp"

namespace ck::detail {

template <DataType Type, Operator Op>
struct UnfoldSpec {
    static constexpr DataType type = Type;
    static constexpr bool writes_matrix = Op == Operator::im2col;
    using Element = element_t<Type>;
    using Epilogue = epilogue::PassThrough;
    static constexpr Signature signature = strided_signature(Op, Type, Type);
};

/// An im2col or col2im problem with the pointers of one launch. Images are numbered through all groups.
struct BoundUnfold {
    const void* from;
    void* to;
    WindowWalk walk;
    ImageStrides image;
    std::int64_t group_stride, row_stride, column_stride;  // of the matrix
    int channels;
    FastDivisor per_group;

    BoundUnfold(const UnfoldGeometry& unfold, const Arguments& arguments)
        : from(arguments.a),
          to(arguments.out),
          walk(unfold),
          image(unfold.x),
          group_stride(unfold.shape.matrix.strides[0]),
          row_stride(unfold.shape.matrix.strides[1]),
          column_stride(unfold.shape.matrix.strides[2]),
          channels(unfold.channels),
          per_group(static_cast<int>(unfold.n)) {}

    CK_HOST_DEVICE std::int64_t image_offset(int number, int channel) const {
        const auto [group, n] = per_group.divide(number);
        return group * image.group + n * image.n + channel * image.c;
    }

    CK_HOST_DEVICE std::int64_t matrix_offset(int number, Spatial out, int tap, int channel) const {
        const auto [group, n] = per_group.divide(number);
        const std::int64_t row =
            ((std::int64_t{n} * walk.d.output + out.d) * walk.h.output + out.h) * walk.w.output + out.w;
        return group * group_stride + row * row_stride + (std::int64_t{tap} * channels + channel) * column_stride;
    }
};

}  // namespace ck::detail
