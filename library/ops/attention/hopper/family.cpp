// The host side of attention on Hopper: what it accepts, what it costs, and its launch.
#include <algorithm>
#include <numeric>

#include "ck/kernel/attention/hopper/kernel.hpp"
#include "ops/attention/geometry.hpp"
#include "ops/attention/gpu/merge.hpp"
#include "ops/gemm/hopper/tensor_map.hpp"

namespace ck::detail::attention {
namespace {

constexpr int element_bytes = 2;

const CompiledHopper& hopper_kernel_of(const Request& request) {
    return *static_cast<const CompiledHopper*>(request.kernel);
}

struct Input {
    const char* name;
    const Heads& tensor;
    int columns, heads, rows, entries;
};

std::array<Input, 3> inputs_of(const AttentionShape& shape, const Params& params) {
    const auto kv_heads = static_cast<int>(shape.kv_heads);
    const bool is_paged = shape.page_size > 0;
    const int rows = is_paged ? params.page_size.divisor() : shape.kv_rows ? params.kv_rows : params.kv_len;
    const int entries = is_paged ? params.pages : shape.kv_rows ? 1 : params.batch;
    return {{{"q", params.q, params.head_dim, params.heads, shape.q_rows ? params.q_rows : params.q_len,
              shape.q_rows ? 1 : params.batch},
             {"k", params.k, params.head_dim, kv_heads, rows, entries},
             {"v", params.v, params.value_dim, kv_heads, rows, entries}}};
}

int piece_of(const AttentionShape& shape, int keys) { return static_cast<int>(std::gcd(shape.page_size, keys)); }

Support support_hopper(const Request& request) {
    constexpr const char* way_out = "; use a tiled instance";
    const Geometry& geometry = geometry_of(request);
    const HopperShape& shape = hopper_kernel_of(request).shape;
    if (Support support = require_head_sizes(geometry.params, shape.head, shape.values); !support) return support;
    if (geometry.params.kv_len == 0) return refuse("kv_len is 0", way_out);
    for (const auto& [name, tensor, columns, heads, rows, entries] : inputs_of(geometry.shape, geometry.params)) {
        if (!tensor.has_vectors)
            return refuse("the rows of ", name, " must be dense and start at multiples of 16 bytes", way_out);
        if ((entries > 1 && tensor.entry_stride == 0) || (heads > 1 && tensor.head_stride == 0) ||
            (rows > 1 && tensor.row_stride == 0))
            return refuse(name, " has a stride of 0", way_out);
        if (std::max({tensor.entry_stride, tensor.head_stride, tensor.row_stride}) >= std::int64_t{1} << 38)
            return refuse("a stride of ", name, " is too long for TMA", way_out);
    }
    if (!geometry.params.out.has_vectors)
        return refuse("the rows of out must be dense and start at multiples of 16 bytes", way_out);
    if (geometry.shape.page_size % 8 != 0)
        return refuse("page_size is ", geometry.shape.page_size, " but must be a multiple of 8", way_out);
    return {};
}

/// The constants come from the published rates of the matrix unit and of exponentials, and not from timings.
LaunchSetup set_up_hopper(const Request& request, const Knobs& knobs) {
    const HopperShape& shape = hopper_kernel_of(request).shape;
    const AttentionShape& sizes = geometry_of(request).shape;
    const double scores = shape.rows * shape.keys, clock = request.device.clock_hz / shape.config.blocks;
    const double product_cycles = scores * (shape.head + shape.values) / 2048, softmax_cycles = scores / 12;
    const double load_cycles = element_bytes * shape.keys * static_cast<double>(sizes.head_dim + sizes.value_dim) / 32 +
                               60.0 * (shape.head_slabs + shape.value_slabs) * shape.keys / piece_of(sizes, shape.keys);
    const double block_cycles =
        larger(larger(product_cycles, softmax_cycles) + smaller(product_cycles, softmax_cycles) / 2 + 200, load_cycles);
    return choose_grid(request,
                       {.rows = shape.rows,
                        .keys = shape.keys,
                        .workers = shape.config.blocks * request.device.compute_units,
                        .block_seconds = block_cycles / clock,
                        .work_seconds = (shape.q_stages == 1 ? 1500 : 700) / clock,
                        .launch_seconds = 2.5e-6},
                       knobs);
}

CUtensorMap map_of(const Input& input, DataType type, int box_heads, int box_rows) {
    // The stride of an axis of length 1 is never used, but must still be valid.
    const auto bytes = [&](std::int64_t stride, int length) -> std::uint64_t {
        return element_bytes * (length > 1 ? stride : input.columns);
    };
    const Heads& tensor = input.tensor;
    return hopper::swizzled_map<4>(input.name, tensor.data, type,
                                   {std::uint64_t(input.columns), std::uint64_t(input.heads), std::uint64_t(input.rows),
                                    std::uint64_t(input.entries)},
                                   {bytes(tensor.head_stride, input.heads), bytes(tensor.row_stride, input.rows),
                                    bytes(tensor.entry_stride, input.entries)},
                                   {slab_columns, std::uint32_t(box_heads), std::uint32_t(box_rows), 1});
}

void launch_hopper(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledHopper& kernel = hopper_kernel_of(request);
    const Geometry& geometry = geometry_of(request);
    const AttentionShape& shape = geometry.shape;
    const DataType type = geometry.signature.out.type;
    const Params all = bind(request, setup, arguments);
    const auto [q, k, v] = inputs_of(shape, all);
    const int piece = piece_of(shape, kernel.shape.keys), pack = all.grid.pack.divisor();
    // The rows of a tile past the box hold other data, whose results are dropped.
    const HopperParams params{.q = map_of(q, type, pack, all.grid.positions),
                              .k = map_of(k, type, 1, piece),
                              .v = map_of(v, type, 1, piece),
                              .all = all,
                              .q_box_bytes = pack * all.grid.positions * slab_row_bytes,
                              .piece = piece,
                              .clears_stale = geometry.has_device_lengths() || shape.page_size > 0 ||
                                              shape.window > 0 || (shape.is_causal && shape.q_len < shape.kv_len)};
    // Where the sizes of the works are not known, the hardware evens them out among more blocks than fit at once.
    const int blocks = geometry.has_device_lengths() ? smaller(all.grid.works(), 8 * setup.workers) : setup.workers;
    gpu::launch(kernel.attend, request.device, blocks, &params, stream);
    merge_splits(kernel.merge, request.device, all, stream);
}

}  // namespace

constinit KernelFamily hopper_family{"hopper", support_hopper, set_up_hopper, launch_hopper};

}  // namespace ck::detail::attention
