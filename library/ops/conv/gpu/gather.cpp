// The host side of the gathering kernel: what it stages and accepts, what it should cost, and its launch.
#include <cmath>
#include "ops/conv/gpu/gather_access.hpp"
#include "ops/conv/gpu/launches.hpp"

namespace ck::detail::gather {
namespace {

/// A filter of up to this size is read through L1, where other blocks find it.
constexpr int cached_filter_bytes = 64 << 10;

const CompiledGather& kernel_of(const ConvRequest& request) {
    return *static_cast<const CompiledGather*>(request.kernel);
}

struct Work {
    GemmGeometry product;
    std::int64_t rows, columns;  // of tiles
    int steps;                   // of the deepest phase
    double tiles, mean_steps;

    Work(const ConvRequest& request, const ConvWalk& walk) : product(product_of(request.conv)) {
        const Tile tile = kernel_of(request).config.tile;
        rows = ceil_div(product.m, tile.m);
        columns = ceil_div(product.n, tile.n);
        const std::int64_t deepest =
            request.conv.sums_pixels() ? product.k : walk.entry(0).taps() * walk.channels.divisor();
        steps = static_cast<int>(ceil_div(deepest, tile.k));
        tiles = double(rows) * double(columns) * double(product.batch);
        mean_steps = double(ceil_div(product.k, tile.k));
    }
};

/// Moving one tile between a tensor and shared memory.
struct Traffic {
    double accesses;  // of a warp
    double lines;     // of the cache, that they touch
    double bytes;     // in whole sectors
    double waits;     // of a thread, for loads that pass through its registers

    Traffic(const ConvRequest& request, const ConvTensor& tensor, const Route& route, Extent tile, Extent whole) {
        const double size = size_of(tensor.type), vector = route.width * size;
        const double run = size * double(smaller<std::int64_t>(route.run, route.is_along_row ? tile.n : tile.m));
        const double apart = route.run > 1 ? 128 : smaller(double(route.pitch) * size, 128.0);
        const double used = smaller(1.0, 1.0 * whole.m / tile.m) * smaller(1.0, 1.0 * whole.n / tile.n);
        accesses = tile.size() / (32.0 * route.width);
        lines = used * tile.size() * size / run * (apart + run - vector) / 128;
        bytes = used * tile.size() * size / run * (smaller(apart, 32.0) + run - vector);
        waits = vector < 4 ? std::ceil(tile.size() / (16.0 * kernel_of(request).multiply.threads)) : 0;
    }

    double cycles() const { return 4 * accesses + 0.44 * lines; }
};

Traffic traffic_of(const ConvRequest& request, const Routes& routes, const Work& work, const ConvTensor& tensor,
                   Role role) {
    const Tile tile = kernel_of(request).config.tile;
    const auto mean = [](std::int64_t length, int side) {
        return int(ceil_div(length, ceil_div(larger<std::int64_t>(length, 1), side)));
    };
    const int m = mean(work.product.m, tile.m), n = mean(work.product.n, tile.n), k = mean(work.product.k, tile.k);
    const Route route = routes.of(tensor, role);
    if (role == Role::a) return {request, tensor, route, {tile.m, tile.k}, {m, k}};
    if (role == Role::b) return {request, tensor, route, {tile.n, tile.k}, {n, k}};
    return {request, tensor, route, {tile.m, tile.n}, {m, n}};
}

/// A tensor is staged only if its wider vectors then save more time than the copy takes.
bool takes_tensor(const ConvRequest& request, const ConvTensor& tensor, Role role) {
    if (role == Role::result && !tensor.is_filter) return true;
    const Routes routes(request.conv);
    if (routes.of(tensor, role).width * size_of(tensor.type) == 16) return true;
    const std::optional<ConvTensor> copy = packed_like(tensor, request.conv.groups, 1);
    if (!copy) return true;
    const Work work(request, routes.walk);
    const int blocks = kernel_of(request).config.blocks, units = request.device.compute_units;
    const auto seconds = [&](const ConvTensor& read) {
        const Traffic traffic = traffic_of(request, routes, work, read, role);
        if (role == Role::result) return work.tiles * traffic.bytes / (0.5 * request.device.memory_bytes_per_second);
        const double steps = work.mean_steps * work.tiles / units;
        return (steps * traffic.cycles() +
                larger(steps / blocks, smaller(work.mean_steps, 8.0)) * traffic.waits * 600) /
               request.device.clock_hz;
    };
    return seconds(tensor) - seconds(*copy) < copy_seconds(bytes_of(tensor, request.conv.groups), request.device);
}

Support support_conv(const ConvRequest& request) {
    const Conv& conv = request.conv;
    if (Support room = gpu::require_shared_memory(kernel_of(request).multiply, request.device); !room) return room;
    if (conv.source().images == 0) return refuse("N is 0; use a tiled instance");
    for (const ConvTensor* tensor : {&conv.a, &conv.b, &conv.out}) {
        if (double(tensor->images - 1) * double(tensor->strides.n) >= 0x1p31)
            return refuse("the images of ", tensor->name, " span 2^31 elements or more; use another family");
    }
    const Routes routes(conv);
    int taps = 0;
    for (int i = 0; i < 3; ++i) taps += routes.edges[i].are_passed ? smaller(routes.axis(i).sweep(0).taps, 1 << 20) : 0;
    if (taps > max_edge_bits)
        return refuse("the padded axes have ", taps, " taps in all but it takes ", max_edge_bits,
                      "; use another family");
    if (Work(request, routes.walk).tiles > max_units)
        return refuse("there are more than 2^28 tiles; use another family");
    return {};
}

/// The constants were fitted to the times of every instance on the layers of real models, on an H100.
class Costs {
public:
    Costs(const ConvRequest& request, const Routes& routes, const Work& work) : request_(request), work_(work) {
        const Conv& conv = request.conv;
        const Config& config = kernel_of(request).config;
        const Tile tile = config.tile;
        const Traffic a = traffic_of(request, routes, work, conv.a, Role::a),
                      b = traffic_of(request, routes, work, conv.b, Role::b),
                      out = traffic_of(request, routes, work, conv.out, Role::result);
        const double depth_bytes = tile.k * size_of(conv.a.type), warps = config.waves.size();
        const double reading = (tile.m * config.waves.n + tile.n * config.waves.m) * depth_bytes / 128;
        const double multiplying = tile.m * tile.n * depth_bytes / 4096;
        const bool rounds = conv.a.type == DataType::f32;
        const double placing = (conv.sums_pixels() ? 1.6 : 1.7) * tile.k + 16 * warps;
        const double busy =
            (1.02 + (rounds ? 0.38 : 0)) * reading + 0.56 * multiplying + a.cycles() + b.cycles() + placing;
        const double l2_bytes_per_cycle = conv.sums_pixels() ? 40 : 48;
        step_ = blend(busy, (a.bytes + b.bytes) / l2_bytes_per_cycle, 4);
        step_latency_ = 91 + 1.27 * busy * 4 / warps + 540.0 / (config.stages - 1) + 380 * (a.waits + b.waits);
        // Where the phases of a stride interleave, each of them writes a part of every sector.
        out_bytes_ = out.bytes * (count_phases(conv) > 1 ? 1.9 : 1);
        const bool is_fused = conv.steps && conv.steps->form != FusedSteps::Form::plain;
        const double fusing =
            !is_fused
                ? 0
                : tile.m * tile.n *
                      (3 + activation_cost(conv.steps->activation) + 8.0 * larger(conv.steps->terms - 1, 0)) / 128;
        const double storing = 0.055 * tile.m * tile.n + 2.2 * out.accesses + 2.5 * out.lines;
        tile_ = 35 * warps + storing + fusing;
    }

    double seconds(int slices) const {
        const Device& device = request_.device;
        const Config& config = kernel_of(request_).config;
        const double blocks = std::ceil(work_.tiles * slices / device.compute_units),
                     steps = std::ceil(work_.mean_steps / slices);
        const double waves = larger(blocks / config.blocks, 1.0), whole_waves = std::ceil(waves);
        const double working = blocks * (steps * step_ + tile_);
        const double waiting = (waves + 1.02 * (whole_waves - waves)) * (540 + steps * step_latency_ + 3.1 * tile_);
        const double slot_bytes = slices == 1 ? 0
                                              : 4.0 * slices * double(work_.product.m) * double(work_.product.n) *
                                                    double(work_.product.batch);
        const double moving =
            (0.78 * bytes_moved(work_.product) + 0.5 * work_.tiles * out_bytes_) / device.memory_bytes_per_second;
        return 1.7e-6 + blend(blend(working, waiting, 3.1) / device.clock_hz, moving, 3.7) +
               (slices == 1 ? 0 : 0.68e-6 + 2.1 * slot_bytes / device.memory_bytes_per_second);
    }

private:
    const ConvRequest& request_;
    const Work& work_;
    /// In cycles: what a step and the rest of a tile take of a multiprocessor, and how long a block waits for a step.
    double step_, tile_, step_latency_;
    double out_bytes_;  // of a tile, in whole sectors
};

LaunchSetup set_up_conv(const ConvRequest& request, const Knobs& knobs) {
    const CompiledGather& kernel = kernel_of(request);
    const Routes routes(request.conv);
    const Work work(request, routes.walk);
    const Costs costs(request, routes, work);
    const auto allowed = [&](double slices) {
        return int(std::clamp(slices, 1.0, larger(smaller(double(work.steps), max_units / work.tiles), 1.0)));
    };
    int slices = allowed(knobs.split_k.value_or(1));
    double seconds = costs.seconds(slices);
    for (int blocks = 1; !knobs.split_k && blocks <= 2 * kernel.config.blocks; ++blocks) {
        const int other = allowed(blocks * request.device.compute_units / work.tiles);
        if (const double time = other == slices ? seconds : costs.seconds(other); time < 0.98 * seconds) {
            slices = other;
            seconds = time;
        }
    }
    const Tile tile = kernel.config.tile;
    return {.workspace_bytes = slices == 1 ? 0 : std::size_t(work.tiles) * slices * tile.m * tile.n * sizeof(float),
            .estimated_seconds = seconds,
            .workers = int(work.tiles) * slices,
            .knobs = {0, slices, 0},
            .caveat = caveat_for_tile(request.conv, request.conv.sums_pixels() ? tile.m : tile.n)};
}

void launch_conv(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t stream) {
    const CompiledGather& kernel = kernel_of(request);
    const Conv& conv = request.conv;
    const Routes routes(conv);
    const Work work(request, routes.walk);
    const auto access = [&](const ConvTensor& tensor, Role role) {
        const Route route = routes.of(tensor, role);
        return Access{route.is_along_row, route.width * size_of(tensor.type),
                      tensor.is_filter && bytes_of(tensor, 1) <= cached_filter_bytes};
    };
    const int slices = setup.knobs.split_k.value_or(1), entries = int(work.product.batch), rows = int(work.rows),
              columns = int(work.columns);
    Params params{.m = int(work.product.m),
                  .n = int(work.product.n),
                  .k = int(work.product.k),
                  .a_access = access(conv.a, Role::a),
                  .b_access = access(conv.b, Role::b),
                  .out_access = access(conv.out, Role::result),
                  .columns = FastDivisor(columns),
                  .entries = FastDivisor(entries),
                  .rows = FastDivisor(rows),
                  .slices = slices,
                  .slice_steps = work.steps / slices,
                  .longer_slices = work.steps % slices,
                  .slots = reinterpret_cast<float*>(workspace),
                  .edges = {},
                  .a = conv.a,
                  .b = conv.b,
                  .walk = routes.walk,
                  .output = gpu::output_of(conv)};
    for (int i = 0, shift = 0; i < 3; ++i) {
        const int taps = routes.edges[i].are_passed ? routes.axis(i).sweep(0).taps : 0;
        params.edges[i] = {shift, ((1U << taps) - 1) << shift, FastDivisor(routes.axis(i).tap_step)};
        shift += taps;
    }
    gpu::launch(kernel.multiply, request.device, setup.workers, &params, stream);
    const int tiles = rows * columns * entries;
    gpu::launch_reduction(kernel.reduce, conv, request.device,
                          {workspace,
                           {kernel.config.tile.m, kernel.config.tile.n},
                           TileOrder({rows, columns}, entries, rows),
                           WorkSplit::from(setup.knobs, tiles, work.steps)},
                          stream);
}

constexpr ConvFamily conv_rules{takes_tensor, 1, support_conv, set_up_conv, launch_conv, gpu::copy_layouts};

}  // namespace

constinit KernelFamily conv_family = with_staging<conv_rules>("gather");

}  // namespace ck::detail::gather
