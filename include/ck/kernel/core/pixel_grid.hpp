// Deals the pixels and channels of a batch of images out to GPU threads.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/window_walk.hpp"

namespace ck::detail::direct {

/// One thread's work.
struct Item {
    std::int64_t image;
    Spatial at;
    int vector;
};

/// The items of one image, and the threads that share each.
struct GridShape {
    Spatial cells;
    std::int64_t vectors;
    int threads_per_item = 1;

    double items() const { return double(vectors) * cells.d * cells.h * cells.w; }
};

/// Neighbouring threads take neighbouring channels.
class PixelGrid {
public:
    PixelGrid(const GridShape& shape, std::int64_t first_image, int images)
        : first_image_(first_image),
          count_(static_cast<int>(shape.items()) * images),
          vectors_(static_cast<int>(shape.vectors)),
          w_(shape.cells.w),
          h_(shape.cells.h),
          d_(shape.cells.d) {}

    CK_HOST_DEVICE int count() const { return count_; }

    CK_DEVICE Item operator[](int number) const {
        const auto [pixel, vector] = vectors_.divide(number);
        const auto [row, w] = w_.divide(pixel);
        const auto [plane, h] = h_.divide(row);
        const auto [image, d] = d_.divide(plane);
        return {first_image_ + image, {d, h, w}, vector};
    }

private:
    std::int64_t first_image_;
    int count_;
    FastDivisor vectors_, w_, h_, d_;
};

}  // namespace ck::detail::direct
