#include "core/sliding_window.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "core/strided_tensor.hpp"

namespace ck::detail {
namespace {

void require_list(const Sizes& list, std::size_t rank, std::int64_t least, const char* name) {
    if (list.size() != rank)
        reject("the ", name, " has ", list.size(), " values but there are ", rank, " spatial axes");
    for (const std::int64_t value : list) {
        if (value < least || value > INT_MAX)
            reject("the ", name, " is ", value, " but must be from ", least, " to 2^31 - 1");
    }
}

void settle_list(Sizes& list, std::size_t rank, std::int64_t least, const char* name) {
    if (list.empty()) list.assign(rank, least);
    require_list(list, rank, least, name);
}

}  // namespace

void resolve_window(const Sizes& input, Window& window, Sizes& output, WindowGeometry& geometry, const char* name) {
    const std::size_t rank = input.size();
    if (rank < 1 || rank > 3) reject("the input has ", rank, " spatial axes but must have 1, 2 or 3");
    require_list(input, rank, 1, "input length");
    require_list(window.lengths, rank, 1, name);
    settle_list(window.strides, rank, 1, "stride");
    settle_list(window.dilations, rank, 1, "dilation");
    settle_list(window.left_pads, rank, 0, "left pad");
    if (window.right_pads.empty()) window.right_pads = window.left_pads;
    require_list(window.right_pads, rank, 0, "right pad");
    const bool has_output = !output.empty();
    if (has_output) require_list(output, rank, 1, "output length");

    std::int64_t taps = 1;
    for (std::size_t i = 0; i < rank; ++i) {
        const std::int64_t padded = input[i] + window.left_pads[i] + window.right_pads[i];
        const std::int64_t reach = (window.lengths[i] - 1) * window.dilations[i] + 1;
        if (reach > padded) {
            reject("the ", name, " is ", window.lengths[i], " with dilation ", window.dilations[i], ", so it spans ",
                   reach, ", which is larger than the padded input of ", padded);
        }
        if (!has_output) output.push_back((padded - reach) / window.strides[i] + 1);
        if (padded > max_window_position || (output[i] - 1) * window.strides[i] + reach > max_window_position) {
            reject("spatial axis ", i, " is too long: the padded input and the last window must end before 2^30 - 64");
        }
        taps *= window.lengths[i];
        if (taps > INT_MAX) reject("the ", name, " is ", join(window.lengths), ", which is 2^31 taps or more");
        // A stride or dilation that is never stepped may have any value.
        geometry.axes[3 - rank + i] = {.input = static_cast<int>(input[i]),
                                       .output = static_cast<int>(output[i]),
                                       .window = static_cast<int>(window.lengths[i]),
                                       .stride = static_cast<int>(std::min(window.strides[i], max_window_position)),
                                       .dilation = reach == 1 ? 1 : static_cast<int>(window.dilations[i]),
                                       .left_pad = static_cast<int>(window.left_pads[i]),
                                       .right_pad = static_cast<int>(window.right_pads[i])};
    }
}

void add_key_fields(KeyFields& key, const WindowGeometry& window, std::initializer_list<std::int64_t> counts) {
    key.add("counts", counts);
    for (const AxisGeometry& axis : window.axes)
        key.add("axis", {axis.input, axis.output, axis.is_adaptive ? 0 : axis.window, axis.stride, axis.dilation,
                         axis.left_pad, axis.right_pad});
}

void add_key_fields(KeyFields& key, const char* name, const ImageStrides& strides) {
    key.add(name, {strides.group, strides.n, strides.c, strides.spatial[0], strides.spatial[1], strides.spatial[2]});
}

TensorExtent resolve_image(const ImageTensor& image, TensorStorage& storage, ImageStrides& strides) {
    const std::size_t c_axis = image.batch.size();
    Sizes lengths = image.batch;
    lengths.push_back(image.channels);
    lengths.insert(lengths.end(), image.spatial.begin(), image.spatial.end());
    Sizes packing(lengths.size());
    std::iota(packing.begin(), packing.end(), 0);
    std::ranges::rotate(packing.begin() + std::ssize(image.batch), packing.begin() + std::ssize(image.batch) + 1,
                        packing.end());
    TensorExtent extent = resolve({image.name, image.type, lengths, packing, image.is_written}, storage);
    if (extent.bytes == 0) return extent;

    const auto stride = [&](std::size_t axis) { return lengths[axis] > 1 ? storage.strides[axis] : 0; };
    std::int64_t span = 1, count = 1;
    for (std::size_t axis = c_axis; axis < lengths.size(); ++axis) {
        span += (lengths[axis] - 1) * stride(axis);
        count *= lengths[axis];
    }
    if (std::max(span, count) > INT_MAX) {
        reject("one image of ", image.name, " spans ", std::max(span, count),
               " elements but the limit is 2^31 - 1; split it along C or a spatial axis");
    }
    strides = {.group = c_axis == 2 ? stride(0) : 0,
               .n = stride(c_axis - 1),
               .c = image.channels > 1 ? static_cast<int>(stride(c_axis)) : 1};
    for (std::size_t i = 0; i < image.spatial.size(); ++i) {
        strides.spatial[3 - image.spatial.size() + i] = static_cast<int>(stride(c_axis + 1 + i));
    }
    return extent;
}

}  // namespace ck::detail
