// The one place where a pooling problem is validated.
#include <algorithm>
#include <climits>
#include <numeric>

#include "ck/instances/pool_indices.hpp"
#include "core/sliding_window.hpp"
#include "core/strided_tensor.hpp"
#include "ops/pool/requests.hpp"

namespace ck {
namespace {

using detail::reject;
using detail::Slot;

bool is_pooling(const Signature& signature) {
    return signature.op == Operator::pool_fwd || signature.op == Operator::pool_bwd;
}

/// Each window needs a tap that meets the input: a maximum of nothing has no index, and a mean of nothing no value.
void require_data_in_each_window(const detail::AxisGeometry& axis) {
    const int reach = (axis.window - 1) * axis.dilation + 1, padded = axis.left_pad + axis.input + axis.right_pad;
    const int most = (padded - reach + axis.stride - 1) / axis.stride + 1;
    if (axis.output > most) reject("the output length is ", axis.output, " but there are at most ", most, " windows");
    const auto require_data = [&](int window) {
        const int start = window * axis.stride - axis.left_pad;
        const int first_tap = start < 0 ? (axis.dilation - 1 - start) / axis.dilation : 0;
        if (first_tap < axis.window && start + first_tap * axis.dilation < axis.input) return;
        reject("window ", window, " along an axis of length ", axis.input, " meets only padding; the pads are ",
               axis.left_pad, " and ", axis.right_pad, " and the dilation is ", axis.dilation);
    };
    require_data(0);
    require_data(axis.output - 1);
    // Those between can miss only if their taps straddle the input.
    for (int window = 1; axis.dilation > axis.input && window < std::min(axis.output, axis.input + 1); ++window) {
        require_data(window);
    }
}

void require_packed_x(const detail::PoolGeometry& pool) {
    const bool is_last = pool.x.c == 1;
    std::int64_t packed = is_last ? pool.channels : 1;
    const auto require = [&](std::int64_t length, std::int64_t stride) {
        if (length > 1 && stride != packed)
            reject("indices that number pixels need an x that is packed, channels-last or channels-first");
        packed *= length;
    };
    for (int axis = 2; axis >= 0; --axis) require(pool.axes[axis].input, pool.x.spatial[axis]);
    if (!is_last) require(pool.channels, pool.x.c);
    require(pool.n, pool.x.n);
}

/// Where the output divides the input, the windows are ordinary ones, which more kernels take.
void resolve_adaptive_windows(const PoolShape& shape, detail::WindowGeometry& geometry) {
    const Window& given = shape.window;
    if (!given.strides.empty() || !given.dilations.empty() || !given.left_pads.empty() || !given.right_pads.empty())
        reject("the window has no lengths, so pooling is adaptive and takes no stride, dilation or pad");
    const std::size_t rank = shape.input.size();
    if (shape.output.size() != rank)
        reject("the window has no lengths, so pooling is adaptive and needs an output length for each of the ", rank,
               " spatial axes, but there are ", shape.output.size());
    Window longest;
    for (std::size_t i = 0; i < rank; ++i) {
        const std::int64_t input = shape.input[i], output = shape.output[i];
        if (input < 1 || output < 1 || input > detail::max_window_position / output)
            reject("adaptive pooling from ", input, " to ", output,
                   " needs lengths of 1 or more, whose product is at most 2^30 - 64");
        // Windows start at multiples of the greatest common divisor, in units of 1 / output.
        longest.lengths.push_back((input + 2 * output - std::gcd(input, output) - 1) / output);
        longest.strides.push_back(input % output == 0 ? input / output : 1);
    }
    Sizes fitting;
    detail::resolve_window(shape.input, longest, fitting, geometry);
    for (std::size_t i = 0; i < rank; ++i) {
        detail::AxisGeometry& axis = geometry.axes[3 - rank + i];
        axis.output = static_cast<int>(shape.output[i]);
        axis.is_adaptive = axis.input % axis.output != 0;
    }
}

}  // namespace

Problem make_pool_problem(const Signature& signature, const PoolShape& shape) {
    if (!is_pooling(signature)) reject(to_string(signature), " is not a pooling");
    auto pool = std::make_shared<detail::PoolGeometry>();
    detail::set_signature(*pool, signature);
    PoolShape& settled = pool->shape = shape;
    if (shape.window.lengths.empty()) {
        resolve_adaptive_windows(shape, *pool);
    } else {
        detail::resolve_window(settled.input, settled.window, settled.output, *pool);
        for (const detail::AxisGeometry& axis : pool->axes) require_data_in_each_window(axis);
    }

    const bool forward = signature.op == Operator::pool_fwd;
    const DataType x_type = forward ? signature.a[0].type : signature.out.type;
    const DataType y_type = forward ? signature.out.type : signature.a[0].type;
    const auto x =
        detail::resolve_image({"x", x_type, {shape.n}, shape.c, settled.input, !forward}, settled.x, pool->x);
    const auto y =
        detail::resolve_image({"y", y_type, {shape.n}, shape.c, settled.output, forward}, settled.y, pool->y);
    add_tensor(*pool, Slot::a, Access::read, forward ? x : y);
    add_tensor(*pool, Slot::out, Access::written, forward ? y : x);
    pool->n = shape.n;
    pool->channels = x.bytes == 0 ? 0 : static_cast<int>(shape.c);
    if (!signature.b.empty()) {
        if (const std::size_t span = x.bytes / size_of(x_type); span > std::size_t{INT_MAX} + 1) {
            reject("x spans ", span, " elements but an index has only 31 bits; split the batch");
        }
        if (has_pixel_indices(signature) && x.bytes > 0) require_packed_x(*pool);
        const DataType sized = detail::index_type(signature);
        TensorStorage storage{settled.y.strides, std::max(y.alignment, size_of(sized))};
        detail::ImageStrides like_y;
        auto indices =
            detail::resolve_image({"the indices", sized, {shape.n}, shape.c, settled.output, forward}, storage, like_y);
        // Callers see a 64-bit index as two of 32 bits.
        indices.type = DataType::i32;
        add_tensor(*pool, Slot::indices, forward ? Access::written : Access::read_structured, indices);
    }
    return Problem(std::move(pool));
}

const PoolShape& pool_shape(const Problem& problem) {
    if (!is_pooling(problem.signature())) reject(to_string(problem.signature()), " is not a pooling");
    return static_cast<const detail::PoolGeometry&>(problem.data()).shape;
}

Problem make_scatter_problem(const Signature& signature, const ScatterShape& shape) {
    if (signature.op != Operator::pool_scatter) reject(to_string(signature), " is not a scatter");
    const auto flat = [](const char* name, DataType type, std::int64_t count) {
        if (count > INT_MAX) reject(name, " has ", count, " elements but the limit is 2^31 - 1");
        TensorStorage storage{.alignment = size_of(type)};
        return detail::resolve({name, type, {count}}, storage);
    };
    auto scatter = std::make_shared<detail::ScatterGeometry>();
    detail::set_signature(*scatter, signature);
    scatter->shape = shape;
    add_tensor(*scatter, Slot::a, Access::read, flat("y", signature.a[0].type, shape.y_count));
    add_tensor(*scatter, Slot::indices, Access::read_structured, flat("the indices", DataType::i32, shape.y_count));
    add_tensor(*scatter, Slot::out, Access::written, flat("x", signature.out.type, shape.x_count));
    return Problem(std::move(scatter));
}

}  // namespace ck
