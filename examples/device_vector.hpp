// Moves vectors to and from the device.
#pragma once

#include <ck/instances.hpp>
#include <ck/utility/type_convert.hpp>
#include <random>
#include <vector>

template <class T>
ck::DeviceBuffer upload(const std::vector<T>& values) {
    ck::DeviceBuffer buffer(values.size() * sizeof(T));
    ck::throw_on_failure(hipMemcpy(buffer.data(), values.data(), buffer.size(), hipMemcpyHostToDevice), "uploading");
    return buffer;
}

template <class T>
std::vector<T> download(const ck::DeviceBuffer& buffer) {
    std::vector<T> values(buffer.size() / sizeof(T));
    ck::throw_on_failure(hipMemcpy(values.data(), buffer.data(), buffer.size(), hipMemcpyDeviceToHost), "downloading");
    return values;
}

/// Whole numbers from -2 to 2. Their sums are exact, so results can be compared with ==.
template <class T>
std::vector<T> small_integers(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) value = ck::type_convert<T>(static_cast<float>(random() % 5) - 2);
    return values;
}

/// The dot product of row `i` of `a` and row `j` of `b`, which each hold `k` elements.
template <class T>
float dot(const std::vector<T>& a, std::size_t i, const std::vector<T>& b, std::size_t j, std::size_t k) {
    float sum = 0;
    for (std::size_t step = 0; step < k; ++step) {
        sum += ck::type_convert<float>(a[i * k + step]) * ck::type_convert<float>(b[j * k + step]);
    }
    return sum;
}
