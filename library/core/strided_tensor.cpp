#include "core/strided_tensor.hpp"

#include <algorithm>
#include <bit>

namespace ck::detail {
namespace {

Sizes packed_strides(const StridedTensor& tensor) {
    Sizes strides(tensor.lengths.size());
    std::int64_t stride = 1;
    for (std::size_t place = strides.size(); place-- > 0;) {
        const std::size_t axis = tensor.packing.empty() ? place : tensor.packing[place];
        strides[axis] = stride;
        stride = multiply_add(tensor.lengths[axis], stride, 0, tensor.name);
    }
    return strides;
}

}  // namespace

std::int64_t multiply_add(std::int64_t count, std::int64_t step, std::int64_t rest, const char* name) {
    std::int64_t result = 0;
    if (__builtin_mul_overflow(count, step, &result) || __builtin_add_overflow(result, rest, &result) ||
        result > max_tensor_bytes) {
        reject(name, " is too large: its sizes and strides span more than 2^60 bytes");
    }
    return result;
}

void require_alignment(int alignment, int element_bytes, const char* name) {
    if (alignment >= element_bytes && std::has_single_bit(static_cast<unsigned>(alignment))) return;
    reject("the alignment of ", name, " is ", alignment, " but must be a power of two no smaller than one element (",
           element_bytes, " bytes)");
}

std::string join(const Sizes& sizes) {
    std::string list;
    for (const std::int64_t size : sizes) list += text(list.empty() ? "" : ",", size);
    return list;
}

TensorExtent resolve(const StridedTensor& tensor, TensorStorage& storage) {
    const auto is_negative = [](std::int64_t value) { return value < 0; };
    if (std::ranges::any_of(tensor.lengths, is_negative)) {
        reject("the lengths of ", tensor.name, " are ", join(tensor.lengths), " but none may be negative");
    }
    if (storage.strides.empty()) storage.strides = packed_strides(tensor);
    if (storage.strides.size() != tensor.lengths.size() || std::ranges::any_of(storage.strides, is_negative)) {
        reject("the strides of ", tensor.name, " are ", join(storage.strides), " but must be ", tensor.lengths.size(),
               " numbers, none of them negative");
    }
    require_alignment(storage.alignment, size_of(tensor.type), tensor.name);
    TensorExtent extent{{.type = tensor.type, .alignment = storage.alignment}, tensor.name};
    if (std::ranges::count(tensor.lengths, 0) > 0) return extent;

    std::vector<std::pair<std::int64_t, std::int64_t>> axes;
    axes.reserve(tensor.lengths.size());
    for (std::size_t i = 0; i < tensor.lengths.size(); ++i) axes.emplace_back(storage.strides[i], tensor.lengths[i]);
    std::ranges::sort(axes);
    std::int64_t span = 1, count = 1;
    for (const auto& [stride, length] : axes) {
        if (tensor.is_written && length > 1 && stride < span) {
            reject(tensor.name, " has the lengths ", join(tensor.lengths), " and the strides ", join(storage.strides),
                   ", so its elements overlap; each stride must step over all faster axes");
        }
        span = multiply_add(length - 1, stride, span, tensor.name);
        count = multiply_add(length, count, 0, tensor.name);
    }
    const int element_bytes = size_of(tensor.type);
    if (const int per_byte = 8 / bits_of(tensor.type); per_byte > 1) {
        extent.bytes = (span + per_byte - 1) / per_byte;
        return extent;
    }
    extent.bytes = multiply_add(span, element_bytes, 0, tensor.name);
    extent.axes.reserve(axes.size() + 1);
    for (std::size_t i = 0; i < axes.size(); ++i)
        extent.axes.push_back(byte_axis(tensor.lengths[i], storage.strides[i], element_bytes));
    extent.axes.push_back({element_bytes, 1});
    return extent;
}

}  // namespace ck::detail
