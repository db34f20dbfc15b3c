// The host side of attention on Hopper: what it accepts, what it costs, and its launch.
#include <algorithm>
#include <numeric>

#include "ck/kernel/attention/hopper/kernel.hpp"
#include "ops/attention/geometry.hpp"
#include "ops/attention/gpu/merge.hpp"
#include "ops/gemm/hopper/tensor_map.hpp"
#include "ops/gemm/hopper/tma_limits.hpp"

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

/// Null if TMA can reach all its rows.
const char* fault_of_strides(const Input& input) {
    const Heads& tensor = input.tensor;
    if ((input.entries > 1 && tensor.entry_stride == 0) || (input.heads > 1 && tensor.head_stride == 0) ||
        (input.rows > 1 && tensor.row_stride == 0))
        return " has a stride of 0";
    const std::int64_t longest = std::max({tensor.entry_stride, tensor.head_stride, tensor.row_stride});
    return hopper::tma_can_step(longest, element_bytes) ? nullptr : " has a stride that is too long for TMA";
}

Support support_hopper(const Request& request) {
    constexpr const char* way_out = "; use a tiled instance";
    const Geometry& geometry = geometry_of(request);
    const HopperShape& shape = hopper_kernel_of(request).shape;
    if (Support support = require_head_sizes(geometry.params, shape.head, shape.values); !support) return support;
    if (geometry.params.kv_len == 0) return refuse("kv_len is 0", way_out);
    for (const Input& input : inputs_of(geometry.shape, geometry.params)) {
        if (!input.tensor.has_vectors)
            return refuse("the rows of ", input.name, " must be dense and start at multiples of 16 bytes", way_out);
        if (const char* fault = fault_of_strides(input)) return refuse(input.name, fault, way_out);
    }
    if (!geometry.params.out.has_vectors)
        return refuse("the rows of out must be dense and start at multiples of 16 bytes", way_out);
    if (geometry.shape.page_size % 8 != 0)
        return refuse("page_size is ", geometry.shape.page_size, " but must be a multiple of 8", way_out);
    return {};
}

/// No other tile needs the same, so they come from memory and not from L2.
bool streams_keys(const HopperShape& shape, const AttentionShape& sizes) {
    return sizes.q_len * (sizes.heads / sizes.kv_heads) <= shape.rows;
}

struct Cycles {
    double block, work;
};

/// With so many blocks on a multiprocessor. The factors are fitted to timings of every tile.
Cycles cycles_of(const HopperShape& shape, const AttentionShape& sizes, int neighbours) {
    const double groups = neighbours * shape.groups, keys = shape.keys;
    const double products = keys * (shape.head + shape.values) / 32;
    // The matrix unit and the exponentials serve all warpgroups, each of which also waits for its own steps.
    const double busy = std::cbrt(std::pow(groups * products, 3) + std::pow(5.9 * groups * keys, 3) +
                                  std::pow(1.66 * products + 2.7 * keys + 760, 3));
    const double biasing = sizes.bias ? 9.8 * keys * (groups + 1) : 0;
    const int slabs = shape.head_slabs + shape.value_slabs;
    const double empty_slabs =
        slabs - static_cast<double>(ceil_div(sizes.head_dim, slab_columns) + ceil_div(sizes.value_dim, slab_columns));
    const double bytes_per_cycle = streams_keys(shape, sizes) ? 23 : 37;
    // TMA is slow to fill in zeros.
    const double loading =
        keys * (element_bytes * static_cast<double>(sizes.head_dim + sizes.value_dim) / bytes_per_cycle + empty_slabs) +
        40.0 * slabs * keys / piece_of(sizes, shape.keys);
    const bool is_masked = sizes.is_causal || sizes.window > 0 || sizes.kv_len % shape.keys != 0;
    return {larger(busy + biasing, neighbours * loading),
            120 + 20 * groups * shape.values + (is_masked ? 6 * keys : 0)};
}

LaunchSetup set_up_hopper(const Request& request, const Knobs& knobs) {
    const HopperShape& shape = hopper_kernel_of(request).shape;
    const AttentionShape& sizes = geometry_of(request).shape;
    const Cycles cycles = cycles_of(shape, sizes, shape.config.blocks);
    // A block then has few works, and nothing hides its start.
    const double start_cycles = geometry_of(request).has_device_lengths() ? 4000 : 0;
    return choose_grid(request,
                       {.rows = shape.rows,
                        .keys = shape.keys,
                        .workers = shape.config.blocks * request.device.compute_units,
                        .block_seconds = cycles.block / request.device.clock_hz,
                        .work_seconds = (cycles.work + start_cycles) / request.device.clock_hz,
                        .launch_seconds = 2.2e-6,
                        .lone_share = cycles_of(shape, sizes, 1).block / cycles.block},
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
    const Input out{"out", all.out, all.value_dim, q.heads, q.rows, q.entries};
    // TMA would not stop at the end of a sequence that another follows.
    const bool stages_results = kernel.shape.can_stage_results && !shape.q_rows && fault_of_strides(out) == nullptr;
    // The rows of a tile past the box hold other data, whose results are dropped.
    const HopperParams params{.q = map_of(q, type, pack, all.grid.positions),
                              .k = map_of(k, type, 1, piece),
                              .v = map_of(v, type, 1, piece),
                              .out = stages_results ? map_of(out, type, pack, all.grid.positions) : CUtensorMap{},
                              .all = all,
                              .q_box_bytes = pack * all.grid.positions * slab_row_bytes,
                              .piece = piece,
                              .clears_stale = geometry.has_device_lengths() || shape.page_size > 0 ||
                                              shape.window > 0 || (shape.is_causal && shape.q_len < shape.kv_len),
                              .stages_results = stages_results};
    // Where the sizes of the works are not known, the hardware evens them out among more blocks than fit at once.
    const int blocks = geometry.has_device_lengths() ? smaller(all.grid.works(), 8 * setup.workers) : setup.workers;
    gpu::launch(kernel.attend, request.device, blocks, &params, stream);
    merge_splits(kernel.merge, request.device, all, stream);
}

}  // namespace

constinit KernelFamily hopper_family{"hopper", support_hopper, set_up_hopper, launch_hopper};

}  // namespace ck::detail::attention
