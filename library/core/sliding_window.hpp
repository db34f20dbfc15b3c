// The checks that the operators with a sliding window share.
#pragma once

#include "ck/instances/detail/window_geometry.hpp"
#include "core/operator_info.hpp"

namespace ck::detail {

/// Checks the window, fills in its lists and `output` if they are empty, and sets the axes of `geometry`.
void resolve_window(const Sizes& input, Window& window, Sizes& output, WindowGeometry& geometry,
                    const char* name = "window");

void add_key_fields(KeyFields& key, const WindowGeometry& window, std::initializer_list<std::int64_t> counts);
void add_key_fields(KeyFields& key, const char* name, const ImageStrides& strides);

/// Its axes are those of the batch, then C, then the spatial ones.
struct ImageTensor {
    const char* name;
    DataType type;
    Sizes batch;  // N, or G and N
    std::int64_t channels;
    Sizes spatial;
    bool is_written;
};

/// Checks `storage` and the limit on one image, fills in channels-last strides if there are none, and sets `strides`.
TensorExtent resolve_image(const ImageTensor& image, TensorStorage& storage, ImageStrides& strides);

}  // namespace ck::detail
