#include "report/tensor_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ck/utility/data_type.hpp"
#include "report/output_file.hpp"

namespace ck::profiler {
namespace {

constexpr FileKind npy_file{"a NumPy array", "\x93NUMPY"};

template <class Element>
void write_npy(const std::filesystem::path& path, const Tensor& tensor, std::string_view descriptor) {
    const TensorSpec& spec = tensor.spec();
    std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", descriptor,
                                     fmt::join(spec.saved_lengths.empty() ? spec.lengths : spec.saved_lengths, ", "));
    // The data starts at a multiple of 64 bytes, after ten bytes of magic, version and length.
    header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
    const std::vector<double> values = tensor.to_host();
    std::vector<Element> elements(values.size());
    std::ranges::transform(values, elements.begin(), [](double value) { return static_cast<Element>(value); });

    std::string contents = fmt::format("{}\x01{}{}{}{}", npy_file.mark, '\0', static_cast<char>(header.size() % 256),
                                       static_cast<char>(header.size() / 256), header);
    contents.append(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element));
    OutputFile(path, npy_file).write(contents);
}

void save(const Tensor& tensor, const std::filesystem::path& folder) {
    const std::filesystem::path path = folder / (tensor.spec().name + ".npy");
    switch (tensor.spec().type) {
        case DataType::f16: return write_npy<half_t>(path, tensor, "<f2");
        case DataType::f64: return write_npy<double>(path, tensor, "<f8");
        case DataType::i8: return write_npy<std::int8_t>(path, tensor, "|i1");
        case DataType::u8: return write_npy<std::uint8_t>(path, tensor, "|u1");
        case DataType::i32: return write_npy<std::int32_t>(path, tensor, "<i4");
        case DataType::i64: return write_npy<std::int64_t>(path, tensor, "<i8");
        default: return write_npy<float>(path, tensor, "<f4");
    }
}

void print(std::string_view name, const std::vector<double>& values) {
    fmt::print("{}: {:g}\n", name, fmt::join(values, ","));
}

}  // namespace

void save_tensors(const Bench& bench, const std::filesystem::path& folder) {
    std::filesystem::create_directories(folder);
    for (const Tensor& input : bench.inputs()) save(input, folder);
    for (const Tensor& output : bench.outputs()) save(output, folder);
}

void print_tensors(const Bench& bench) {
    for (const Tensor& input : bench.inputs()) print(input.spec().name, input.to_host());
    for (std::size_t i = 0; i < bench.outputs().size(); ++i) {
        print(bench.outputs()[i].spec().name + "_host", bench.expected(i));
        print(bench.outputs()[i].spec().name + "_device", bench.outputs()[i].to_host());
    }
}

}  // namespace ck::profiler
