// A small 2-D convolution and its check, which the convolution examples share.
#pragma once

#include <iostream>

#include "device_vector.hpp"

/// One group, channels-last, with a 3 x 3 filter and a padding of 1.
struct SmallConv {
    static constexpr int n = 2, c = 16, k = 32, height = 12, width = 10;

    std::vector<ck::half_t> x = small_integers<ck::half_t>(std::size_t{n} * height * width * c, 1);
    std::vector<ck::half_t> w = small_integers<ck::half_t>(std::size_t{k} * 9 * c, 2);
    ck::DeviceBuffer device_x = upload(x), device_w = upload(w), device_y{sizeof(ck::half_t) * n * height * width * k};

    float expected(int pixel, int filter) const {
        float sum = 0;
        for (int tap = 0; tap < 9; ++tap) {
            const int row = pixel / width % height + tap / 3 - 1, column = pixel % width + tap % 3 - 1;
            if (row < 0 || row >= height || column < 0 || column >= width) continue;
            sum += dot(x, (pixel / width / height * height + row) * width + column, w, filter * 9 + tap, c);
        }
        return sum;
    }

    /// The program's exit status.
    int check() const {
        const auto y = download<ck::half_t>(device_y);
        int wrong = 0;
        for (int i = 0; i < n * height * width * k; ++i)
            wrong += ck::type_convert<float>(y[i]) != expected(i / k, i % k);
        std::cout << wrong << " of " << y.size() << " elements are wrong\n";
        return wrong == 0 ? 0 : 1;
    }
};
