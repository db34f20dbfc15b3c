// Runs the code blocks of docs/worked-examples.md, and supplies what they use besides the library.
#include <ck/instances.hpp>
#include <cmath>
#include <iostream>

#include "device_vector.hpp"

namespace {

using enum ck::DataType;

struct Tensor {
    ck::DataType type;
    ck::DeviceBuffer buffer;

    operator void*() const { return buffer.data(); }
};

Tensor floats(const std::vector<float>& values) { return {f32, upload(values)}; }
Tensor integers(const std::vector<std::int32_t>& values) { return {i32, upload(values)}; }
Tensor bytes(const std::vector<std::int8_t>& values) { return {i8, upload(values)}; }

Tensor halves(const std::vector<float>& values) {
    std::vector<ck::half_t> rounded(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) rounded[i] = ck::type_convert<ck::half_t>(values[i]);
    return {f16, upload(rounded)};
}

/// All its bits are set, which is NaN in a float.
Tensor room(ck::DataType type, std::size_t count) {
    return {type, upload(std::vector<std::uint8_t>(count * size_of(type), 0xff))};
}

template <class Element>
std::vector<float> read_as(const Tensor& tensor) {
    const std::vector<Element> elements = download<Element>(tensor.buffer);
    std::vector<float> values(elements.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = ck::type_convert<float>(elements[i]);
    return values;
}

int checked = 0, wrong = 0;

void expect(const Tensor& tensor, const std::vector<float>& expected, int line = __builtin_LINE()) {
    const std::vector<float> got = tensor.type == f32   ? read_as<float>(tensor)
                                   : tensor.type == f16 ? read_as<ck::half_t>(tensor)
                                   : tensor.type == i32 ? read_as<std::int32_t>(tensor)
                                                        : read_as<std::int8_t>(tensor);
    const auto is_near = [](float left, float right) { return std::abs(left - right) <= 1e-3 * (1 + std::abs(right)); };
    ++checked;
    if (std::equal(got.begin(), got.end(), expected.begin(), expected.end(), is_near)) return;
    ++wrong;
    std::cerr << "line " << line << " of the page gives";
    for (const float value : got) std::cerr << ' ' << value;
    std::cerr << '\n';
}

}  // namespace

int main() try {
#include "worked_blocks.inl"
    std::cout << wrong << " of " << checked << " results are wrong\n";
    return wrong == 0 && checked > 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
