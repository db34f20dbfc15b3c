// The one place where a convolution problem is validated.
#include <algorithm>
#include <numeric>

#include "ck/instances/detail/conv_geometry.hpp"
#include "core/fusions.hpp"
#include "core/operator_info.hpp"
#include "core/sliding_window.hpp"
#include "core/strided_tensor.hpp"

namespace ck {
namespace {

using detail::ConvTensor;
using detail::reject;
using detail::Slot;

void require_convolution(const Signature& signature) {
    if (!is_convolution(signature.op)) reject(to_string(signature), " is not a convolution");
}

void require_count(std::int64_t value, std::int64_t least, const char* name) {
    if (value < least || value > detail::max_conv_count)
        reject(name, " is ", value, " but must be from ", least, " to 2^31 - 2^16");
}

void require_product(std::int64_t count, const Sizes& lengths, const char* name) {
    for (const std::int64_t length : lengths) require_count(count *= length, 0, name);
}

/// The lengths of x, w or y.
struct Form {
    const char* name;
    std::int64_t images, channels;
    const Sizes& spatial;
    TensorStorage& storage;
    bool is_filter = false;
};

/// NHWGC for images, and GKYXC for a filter.
Sizes packed_order(const Form& form) {
    Sizes order(form.spatial.size());
    std::iota(order.begin(), order.end(), 3);
    order.insert(order.begin(), 1);
    order.insert(form.is_filter ? order.begin() : order.end(), 0);
    order.push_back(2);
    return order;
}

/// Adds the tensor to the problem.
ConvTensor resolve(detail::ConvGeometry& problem, Slot slot, Access access, const Form& form, DataType type) {
    const std::int64_t groups = problem.shape.groups;
    const bool is_written = access == Access::written;
    Sizes lengths{groups, form.images, form.channels};
    lengths.insert(lengths.end(), form.spatial.begin(), form.spatial.end());
    detail::resolve({form.name, type, lengths, packed_order(form)}, form.storage);
    ConvTensor tensor{.name = form.name,
                      .type = type,
                      .is_filter = form.is_filter,
                      .images = static_cast<int>(form.images),
                      .channels = static_cast<int>(form.channels),
                      .lengths = {1, 1, 1},
                      .alignment = form.storage.alignment};
    std::ranges::copy(form.spatial, std::end(tensor.lengths) - form.spatial.size());
    add_tensor(problem, slot, access,
               detail::resolve_image({form.name, type, {groups, form.images}, form.channels, form.spatial, is_written},
                                     form.storage, tensor.strides));
    return tensor;
}

/// The default strides of a fusion's tensor. None, if it is packed like the result.
Sizes strides_of(const detail::FusionTensor& tensor, const ConvShape& shape) {
    if (tensor.has_columns) return tensor.has_rows ? Sizes{} : bias_storage(shape).strides;
    Sizes strides(3 + shape.output.size());
    strides[1] = 1;
    for (std::size_t axis = shape.output.size(); axis-- > 0;) {
        strides[3 + axis] = strides[1];
        strides[1] *= shape.output[axis];
    }
    return strides;
}

void require_counts(const ConvShape& shape) {
    require_product(shape.groups, {shape.c}, "the number of channels in all groups of x");
    require_product(shape.groups, {shape.k}, "the number of channels in all groups of y");
    require_product(std::max(shape.c, shape.k), shape.filter.lengths, "the number of taps times C or K");
    const std::int64_t images = std::max<std::int64_t>(shape.n, 1);
    require_product(images, shape.input, "the number of pixels in all images of x");
    require_product(images, shape.output, "the number of pixels in all images of y");
}

/// Backward for data, an input meets only every few taps.
std::int64_t longest_sum(const detail::Conv& conv, const ConvShape& shape) {
    const bool is_forward = conv.op == Operator::conv_fwd;
    std::int64_t products = conv.sums_pixels() ? shape.n : is_forward ? shape.c : shape.k;
    for (const detail::AxisGeometry& axis : conv.axes) {
        const int period = is_forward ? 1 : axis.stride / std::gcd(axis.stride, axis.dilation);
        products *= conv.sums_pixels() ? axis.output : (axis.window - 1) / period + 1;
    }
    return products;
}

}  // namespace

Problem make_conv_problem(const Signature& signature, const ConvShape& shape) {
    require_convolution(signature);
    require_count(shape.groups, 1, "the number of groups");
    require_count(shape.n, 0, "N");
    require_count(shape.c, 1, "C");
    require_count(shape.k, 1, "K");
    if (!shape.ds.empty() && shape.ds.size() != signature.ds.size())
        reject("the shape describes ", shape.ds.size(), " D tensors but the signature has ", signature.ds.size());

    auto geometry = std::make_shared<detail::ConvGeometry>();
    detail::set_signature(*geometry, signature);
    ConvShape& settled = geometry->shape = shape;
    settled.ds.resize(signature.ds.size());
    detail::resolve_window(settled.input, settled.filter, settled.output, *geometry, "filter");
    require_counts(settled);

    detail::Conv& conv = geometry->conv;
    conv.op = signature.op;
    conv.groups = static_cast<int>(shape.groups);
    std::ranges::copy(geometry->axes, conv.axes);
    const bool is_forward = conv.op == Operator::conv_fwd, is_for_data = conv.op == Operator::conv_bwd_data;
    for (detail::AxisGeometry& axis : conv.axes) {
        // A stride that is never stepped may be any. Backward, a long one spares each input the taps that miss it.
        if (axis.output == 1) axis.stride = is_for_data ? std::min(axis.input, detail::max_backward_stride) : 1;
        if (is_for_data && axis.stride > detail::max_backward_stride)
            reject("the stride is ", axis.stride, " but backward data takes at most 2^15");
    }

    if (detail::multiplies_integers(signature)) geometry->integer_depth = longest_sum(conv, settled);

    const Form x{"x", shape.n, shape.c, settled.input, settled.x}, y{"y", shape.n, shape.k, settled.output, settled.y},
        w{"w", shape.k, shape.c, settled.filter.lengths, settled.w, true};
    const Form& result = is_forward ? y : is_for_data ? x : w;
    conv.a = resolve(*geometry, Slot::a, Access::read, is_forward ? x : y, signature.a[0].type);
    conv.b = resolve(*geometry, Slot::b, Access::read, conv.sums_pixels() ? x : w, signature.b[0].type);
    conv.out = resolve(*geometry, Slot::out, Access::written, result, signature.out.type);
    if (signature.a.size() > 1) add_tensor(*geometry, Slot::a_addend, Access::read, geometry->tensor(Slot::a));
    if (signature.b.size() > 1) add_tensor(*geometry, Slot::b_addend, Access::read, geometry->tensor(Slot::b));
    const auto parts = detail::fusion_named(signature.epilogue).value_or(detail::Fusion{}).tensors;
    for (std::size_t i = 0; i < signature.ds.size(); ++i) {
        static constexpr const char* names[max_d_tensors] = {"D0", "D1", "D2", "D3"};
        if (i < parts.size() && settled.ds[i].strides.empty()) settled.ds[i].strides = strides_of(*parts[i], settled);
        const Form d{names[i], result.images, result.channels, result.spatial, settled.ds[i], result.is_filter};
        conv.ds.push_back(resolve(*geometry, detail::d_slot(i), Access::read_in_place, d, signature.ds[i].type));
    }
    return Problem(std::move(geometry));
}

const ConvShape& conv_shape(const Problem& problem) {
    require_convolution(problem.signature());
    return static_cast<const detail::ConvGeometry&>(problem.data()).shape;
}

}  // namespace ck
