// The host side of pooling in shared memory: what it accepts, the size of a tile, what it should cost, and the launch.
#include <cmath>
#include "ck/kernel/arch/launch.hpp"
#include "ops/pool/gpu/staged_layout.hpp"

namespace ck::detail::staged {
namespace {

using pool::even_cut;
using pool::view_of;

const CompiledPool& kernel_of(const Request& request) { return *static_cast<const CompiledPool*>(request.kernel); }

double tiles_of(const View& view, const Axes<int>& sides) {
    double tiles = view.target().planes;
    for (int axis = 0; axis < 4; ++axis) tiles *= ceil_div(listed(view.target().lengths)[axis], listed(sides)[axis]);
    return tiles;
}

/// The constants were fitted to the times of many tiles on an H100.
double seconds_of(const Request& request, const View& view, const Layout& layout) {
    const Device& device = request.device;
    const Config& config = kernel_of(request).config;
    const AxisGeometry& depth = pool_of(request).axes[0];
    const double planes = depth.is_adaptive ? 2 : 1.0 * depth.window / depth.stride;
    const auto rounds = [&](std::int64_t items) { return double(ceil_div(items, config.threads)); };
    const Axes<int> lines = layout.lines(config.threads);
    const int rows = ceil_div(layout.source.sides.row, lines.row);
    const double walks = rounds(Layout::count_of(lines)), listing = walks * round_up(rows, in_flight),
                 adding = double(layout.colour_room()) / config.threads;
    const Boxes& target = layout.target;
    const double storing = (target.runs == 1 ? 23 : 76) * rounds(target.runs * target.slots) +
                           (target.is_ragged ? 41 * rounds(target.runs * run_vector_bytes / view.element_bytes) : 0);
    const int colours = layout.colours.size();
    // Of one thread.
    const double instructions = 148 + storing +
                                planes * (53.7 * walks + (target.runs == 1 ? 66.1 : 34.2) * listing +
                                          (colours > 1 ? colours * (11 + 6.23 * adding) : 0));
    const double waits = planes * (walks * ceil_div(rows, in_flight) + 0.0774 * colours * std::ceil(adding));
    const auto sectors = [](const Boxes& boxes) {
        return double(boxes.runs) * (double(boxes.run_bytes) + (boxes.is_ragged ? 80.3 : 35));
    };
    const double tiles = tiles_of(view, layout.target.sides), own_tiles = std::ceil(tiles / device.compute_units);
    // Each block also takes 1 KiB of the system's.
    const double fitting = std::floor(double(device.shared_memory_bytes + 1024) / double(layout.bytes() + 1024));
    const double resident = smaller<double>(config.blocks, fitting);
    const double issuing = own_tiles * instructions * config.threads / 128;
    const double waiting = larger(own_tiles / resident, 1.0) * (716 * waits + 6.53 * instructions);
    const double through_cache =
        own_tiles * (planes * sectors(layout.source) * (1 + 4.0 / view.element_bytes) + 1.3 * sectors(layout.target)) /
        17.4;
    const double streaming = 1.01 * pool_of(request).total_bytes() / device.memory_bytes_per_second * device.clock_hz;
    const auto squared = [](double value) { return value * value; };
    double total = 0;
    for (const double cycles : {issuing, waiting, through_cache, streaming}) total += squared(squared(cycles));
    return 2.1e-6 + std::sqrt(std::sqrt(total)) / device.clock_hz;
}

class TileSearch {
public:
    TileSearch(const Request& request, const View& view)
        : request_(request), view_(view), all_(view.target().lengths) {}

    /// The smallest tile.
    Axes<int> least() const { return {smaller(all_.channel, run_vector_bytes / view_.element_bytes), 1, 1, 1}; }

    bool fits(const Axes<int>& sides, std::int64_t room) const {
        if (Layout::count_of(sides) > room) return false;
        const Layout layout = layout_of(sides);
        // The indices of a box have offsets of 32 bits too.
        return layout.bytes() <= room && larger(layout.source.reach, layout.target.reach) < 1 << 30;
    }

    LaunchSetup best() const {
        LaunchSetup found{.estimated_seconds = INFINITY};
        const auto consider = [&](const Axes<int>& sides) {
            const double seconds =
                tiles_of(view_, sides) > INT_MAX ? INFINITY : seconds_of(request_, view_, layout_of(sides));
            if (seconds < found.estimated_seconds)
                found = {.estimated_seconds = seconds, .box = {sides.channel, sides.column, sides.row, sides.image}};
        };
        consider(least());
        const auto whole = static_cast<std::int64_t>(request_.device.shared_memory_bytes);
        for (const int blocks : {2, 3, 4, 6, 8, 24}) {
            const std::int64_t room = whole / blocks - 1024;
            for (int channels = least().channel;; channels *= 2) {
                const int own_channels = even_cut(all_.channel, channels, least().channel);
                if (!fits({own_channels, 1, 1, 1}, room)) break;
                for (int columns = 6;; columns *= 2) {
                    Axes<int> sides{own_channels, even_cut(all_.column, columns, 1), 1, 1};
                    if (!fits(sides, room)) break;
                    lengthen(sides, &Axes<int>::row, room);
                    if (sides.row == all_.row) lengthen(sides, &Axes<int>::image, room);
                    consider(sides);
                    if (columns >= all_.column) break;
                }
                if (channels >= all_.channel) break;
            }
        }
        return found;
    }

private:
    Layout layout_of(const Axes<int>& sides) const { return {pool_of(request_), view_, sides}; }

    /// By bisection.
    void lengthen(Axes<int>& sides, int Axes<int>::* axis, std::int64_t room) const {
        const int length = all_.*axis;
        int longest = 1;
        for (int too_long = static_cast<int>(smaller<std::int64_t>(length, room / Layout::count_of(sides))) + 1;
             longest + 1 < too_long;) {
            sides.*axis = (longest + too_long) / 2;
            (fits(sides, room) ? longest : too_long) = sides.*axis;
        }
        sides.*axis = even_cut(length, longest, 1);
    }

    const Request& request_;
    const View& view_;
    Axes<int> all_;
};

Support support_pool(const Request& request) {
    constexpr const char* way_out = "; use a direct instance";
    if (Support support = pool::require_view(pool_of(request), way_out); !support) return support;
    const View view = view_of(pool_of(request)).value_or(View{});
    if (larger(larger(view.h.stride, view.h.dilation), larger(view.w.stride, view.w.dilation)) > 1 << 20)
        return refuse("a stride or a dilation is more than 2^20", way_out);
    const TileSearch search(request, view);
    if (!search.fits(search.least(), static_cast<std::int64_t>(request.device.shared_memory_bytes)))
        return refuse("one window does not fit in shared memory", way_out);
    return tiles_of(view, search.least()) <= INT_MAX ? Support{} : refuse("there could be 2^31 tiles or more", way_out);
}

LaunchSetup set_up_pool(const Request& request, const Knobs&) {
    const View view = view_of(pool_of(request)).value_or(View{});
    return TileSearch(request, view).best();
}

StagedTensor staged_tensor(const void* data, const Volume& volume, const Boxes& boxes, int size) {
    const Axes<std::int64_t>& strides = volume.strides;
    const auto shared = [&](int axis) { return static_cast<int>(boxes.shared_strides[axis]); };
    return {.data = static_cast<std::byte*>(const_cast<void*>(data)),
            .strides = {size, strides.column * size, strides.row * size, strides.image * size},
            .plane_stride = volume.plane_stride * size,
            .shared_strides = {shared(0), shared(1), shared(2), shared(3)},
            .run_axes = boxes.run_axes,
            .runs = Numbering(
                {1, boxes.run_axes > 1 ? 1 : boxes.sides.column, boxes.run_axes > 2 ? 1 : boxes.sides.row, 1}),
            .slots = FastDivisor(static_cast<int>(boxes.slots)),
            .is_ragged = boxes.is_ragged};
}

void launch_pool(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const PoolGeometry& pool = pool_of(request);
    const View view = view_of(pool).value_or(View{});
    const Axes<int> sides{setup.box[0], setup.box[1], setup.box[2], setup.box[3]}, &all = view.target().lengths;
    const Layout layout(pool, view, sides);
    const Axes<int>& group = layout.windows_of_a_colour;
    const auto pitch = [](int length, std::int64_t stride) {
        return FastDivisor(length > 1 && stride < INT_MAX ? static_cast<int>(stride) : INT_MAX);
    };
    const Params params{
        .pool = {pool, arguments},
        .source = staged_tensor(arguments.a, view.y, layout.source, view.element_bytes),
        .target = staged_tensor(arguments.out, view.x, layout.target, view.element_bytes),
        .target_lengths = all,
        .target_sides = sides,
        .source_sides = layout.source.sides,
        .tiles = Numbering({ceil_div(all.channel, sides.channel), ceil_div(all.column, sides.column),
                            ceil_div(all.row, sides.row), 1}),
        .planes = FastDivisor(view.target().planes),
        .lines = Numbering(layout.lines(kernel_of(request).config.threads)),
        .colouring = {FastDivisor(layout.colours.m),
                      FastDivisor(layout.colours.n),
                      static_cast<int>(layout.colour_room()),
                      {1, group.channel, group.channel * group.column, group.channel * group.column * group.row}},
        .row_pitch = pitch(view.x.lengths.row, view.x.strides.row),
        .column_pitch = pitch(view.x.lengths.column, view.x.strides.column),
        .window_row_step = static_cast<std::uint32_t>(view.y.strides.row),
        .sum_row_step = static_cast<std::uint32_t>(layout.target.shared_strides[2] / view.element_bytes),
        .sum_column_step = static_cast<std::uint32_t>(layout.target.shared_strides[1] / view.element_bytes),
        .tile_is_one_run = layout.target.runs == 1,
        .gradients = static_cast<int>(layout.sum_bytes),
        .shared_bytes = static_cast<int>(layout.bytes())};
    gpu::KernelHandle kernel = kernel_of(request).kernel;
    kernel.shared_bytes = static_cast<int>(layout.bytes());
    gpu::launch(kernel, request.device, static_cast<int>(tiles_of(view, sides)), &params, stream);
}

}  // namespace

constinit KernelFamily pool_family{"staged", support_pool, set_up_pool, launch_pool};

}  // namespace ck::detail::staged
