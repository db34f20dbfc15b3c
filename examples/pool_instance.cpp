// Compiles a max pooling instance of its own choosing, runs it and checks the result.
#include <ck/tensor_operation/gpu/device/impl/device_pool2d_fwd_nhwc_nhwc.hpp>
#include <iostream>

#include "device_vector.hpp"

int main() try {
    ck::tensor_operation::device::DevicePool2dFwd_NHWC_NHWC<float, float, std::int32_t, float, ck::ReduceTensorOp::MAX,
                                                            true, 192, 64, 3, 8, 2, 4>
        pool;
    constexpr int c = 12, side = 30, half = side / 2;
    constexpr std::size_t outputs = std::size_t{half} * half * c;
    const auto x = small_integers<float>(4 * outputs, 1);
    const ck::DeviceBuffer device_x = upload(x), device_y(outputs * sizeof(float)),
                           device_indices(outputs * sizeof(int));

    const std::vector<ck::index_t> y_strides{half * half * c, 1, half * c, c};
    const auto argument = pool.MakeArgumentPointer(
        device_x.data(), device_y.data(), device_indices.data(), {1, c, side, side}, {2, 2}, {1, c, half, half},
        {side * side * c, 1, side * c, c}, y_strides, y_strides, {2, 2}, {1, 1}, {0, 0}, {0, 0}, {2, 3});
    if (!pool.IsSupportedArgument(argument.get())) throw std::runtime_error(pool.GetRefusalReason(argument.get()));
    pool.MakeInvokerPointer()->Run(argument.get());

    const auto y = download<float>(device_y);
    const auto indices = download<int>(device_indices);
    int wrong = 0;
    for (int i = 0; i < half * half * c; ++i) {
        int best = (i / c / half * 2 * side + i / c % half * 2) * c + i % c;
        for (const int other : {best + c, best + side * c, best + side * c + c})
            best = x[other] > x[best] ? other : best;
        wrong += y[i] != x[best] || indices[i] != best;
    }
    std::cout << pool.GetTypeString() << ": " << wrong << " of " << outputs << " elements are wrong\n";
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
