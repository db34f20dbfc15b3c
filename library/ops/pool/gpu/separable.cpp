// The host side of separable pooling: what it accepts, the size of a tile, what it should cost, and the launch.
#include <cmath>
#include <numeric>
#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/pool/separable/kernel.hpp"
#include "ops/pixel_grids.hpp"
#include "ops/pool/view.hpp"

namespace ck::detail::separable {
namespace {

using pool::Axes;
using pool::View;
using pool::Volume;

const CompiledPool& kernel_of(const Request& request) { return *static_cast<const CompiledPool*>(request.kernel); }

constexpr int max_items = 1024;

/// With one spatial axis, images serve as the rows of a band.
View view_of(const PoolGeometry& pool) {
    View view = pool::view_of(pool).value_or(View{});
    const int images = view.x.lengths.image;
    if (view.h.input > 1 || view.h.output > 1 || view.h.window > 1 || view.x.planes > 1 || view.y.planes > 1)
        return view;
    // If one image fills a block, a band needs no others.
    const bool is_long = std::int64_t{view.x.lengths.channel} * view.x.lengths.column >= max_threads;
    const int rows = is_long && images % band_rows != 0 ? images : std::gcd(images, band_rows);
    if (larger(view.x.strides.image, view.y.strides.image) > max_window_position / rows) return view;
    view.h = {.input = rows, .output = rows};
    for (Volume* own : {&view.x, &view.y}) {
        own->lengths.row = rows;
        own->lengths.image = images / rows;
        own->strides.row = own->strides.image;
        own->strides.image *= rows;
    }
    return view;
}

/// A tile with these sides in the target.
struct Cut {
    int channels, columns, images = 1;
    int column_quantum, line, items_per_image;

    Cut(const Config& config, const View& view, int tile_channels, int tile_columns)
        : channels(tile_channels), columns(tile_columns) {
        const int load = config.vectors.load;
        column_quantum = load / std::gcd(load, view.source().lengths.channel);
        const std::int64_t sources =
            smaller(sources_of(view, view.w, columns) + column_quantum - 1, view.source().lengths.column);
        line = static_cast<int>(
            smaller<std::int64_t>(round_up(sources * channels, larger(load, config.vectors.store)), 1 << 30));
        items_per_image = static_cast<int>(smaller<std::int64_t>(
            std::int64_t{ceil_div(columns, config.columns)} * channels / config.vectors.store, 1 << 30));
    }

    int images_that_fit(int cells) const { return smaller(cells / line, max_items / items_per_image); }
    int threads(const Config& config) const { return round_up(ceil_div(images * line, config.elements()), 64); }
};

/// Vectors that take in several pixels need all their channels.
int least_channels(const Config& config, const View& view) {
    const int all = view.x.lengths.channel, step = larger(config.vectors.load, config.vectors.store);
    return all % step == 0 ? step : all;
}

Support require_row_vectors(const TensorExtent& tensor, const Volume& volume, int width, int element_bytes) {
    constexpr const char* way_out = "; use an instance with narrower vectors";
    const auto& [lengths, strides, plane_stride, planes] = volume;
    const bool is_dense = lengths.column == 1 || strides.column == lengths.channel;
    const std::int64_t run =
        is_dense ? std::int64_t{lengths.channel} * lengths.column : lengths.channel | strides.column;
    if (width > 1 && (run | strides.row | plane_stride | strides.image) % width != 0)
        return refuse("the rows of ", tensor.name, " must consist of whole, aligned vectors of ", width, way_out);
    if (const int needed = width * element_bytes; tensor.alignment < needed)
        return refuse(tensor.name, " is aligned to ", tensor.alignment, " bytes but must be to ", needed, way_out);
    return {};
}

struct Grid {
    int channel_tiles, column_tiles, bands_in_plane;
    double bands;

    Grid(const View& view, const Cut& cut) {
        const Axes<int>& all = view.target().lengths;
        channel_tiles = ceil_div(all.channel, cut.channels);
        column_tiles = ceil_div(all.column, cut.columns);
        bands_in_plane = ceil_div(all.row, band_rows);
        bands = 1.0 * bands_in_plane * view.target().planes * ceil_div(all.image, cut.images);
    }

    double tiles() const { return 1.0 * channel_tiles * column_tiles; }
};

Support support_pool(const Request& request) {
    constexpr const char* way_out = "; use a direct instance";
    const Config& config = kernel_of(request).config;
    const PoolGeometry& pool = pool_of(request);
    if (Support support = pool::require_view(pool, way_out); !support) return support;
    const View view = view_of(pool);
    for (const AxisGeometry& axis : pool.axes) {
        if (!view.is_forward && axis.dilation > 1)
            return refuse("a dilation is ", axis.dilation, " but must be 1", way_out);
    }
    if (constexpr int most = 64; view.h.dilation > most || view.h.stride - view.h.window > most)
        return refuse("down H, taps or windows lie more than ", most, " rows apart", way_out);
    Support support = require_row_vectors(pool.tensor(Slot::a), view.source(), config.vectors.load, view.element_bytes);
    const auto require_stores = [&](Slot slot, int bytes) {
        return direct::require_channel_vectors(pool.tensor(slot), view.is_forward ? pool.y : pool.x,
                                               view.x.lengths.channel, config.vectors.store, bytes);
    };
    if (support) support = require_stores(Slot::out, view.element_bytes);
    if (support && view.has_indices) support = require_stores(Slot::indices, index_bytes(pool));
    if (support && config.columns > 1 && config.vectors.store == 1) {
        if (view.target().lengths.channel > 1 || view.target().strides.column != 1)
            return refuse("the columns of the output must be neighbours; use an instance with columns=1");
        support = require_row_vectors(pool.tensor(Slot::out), view.target(), config.columns, view.element_bytes);
    }
    if (!support) return support;
    const Cut least(config, view, least_channels(config, view), smaller(config.columns, view.target().lengths.column));
    if (least.images_that_fit(max_threads * config.elements()) == 0)
        return refuse("one window is wider than a block", way_out);
    const Grid grid(view, least);
    return grid.tiles() * grid.bands < 0x1p30 ? Support{} : refuse("there could be 2^30 tiles or more", way_out);
}

int factors_offset(const Config& config, const Cut& cut) {
    const int item_bytes = config.columns == 1 ? sizeof(Item<1>) : sizeof(Item<2>);
    return round_up(static_cast<int>(max_bands * sizeof(Band) + rows_in_flight * sizeof(float)) +
                        cut.images * cut.items_per_image * item_bytes,
                    16);
}

int cells_offset(const Config& config, const View& view, const Cut& cut) {
    const int factors = view.is_forward && view.divisors_differ ? cut.images * cut.items_per_image * config.columns : 0;
    return factors_offset(config, cut) + round_up(factors * int{sizeof(int)}, 16);
}

int shared_bytes(const Request& request, const View& view, const Cut& cut) {
    const CompiledPool& kernel = kernel_of(request);
    const int cells = cut.threads(kernel.config) * kernel.config.elements();
    return cells_offset(kernel.config, view, cut) + cells * kernel.cell_bytes +
           cells / larger(128 / kernel.cell_bytes, 4) * kernel.cell_bytes;
}

/// The widest tile with these channels that has no more than `cells`.
std::optional<Cut> widest_cut(const Request& request, const View& view, int channels, int cells) {
    const Config& config = kernel_of(request).config;
    const Axes<int>& all = view.target().lengths;
    const auto fits = [&](int groups) {
        return Cut(config, view, channels, smaller(groups * config.columns, all.column)).images_that_fit(cells) > 0;
    };
    const int most = smaller(ceil_div(all.column, config.columns), max_items);
    int groups = fits(most) ? most : 0;
    for (int too_many = most; groups + 1 < too_many;) {
        const int middle = (groups + too_many) / 2;
        (fits(middle) ? groups : too_many) = middle;
    }
    if (groups == 0) return std::nullopt;
    Cut cut(config, view, channels, pool::even_cut(all.column, groups * config.columns, config.columns));
    // Offsets within a tile have 32 bits, and a small problem should still reach every compute unit.
    const std::int64_t by_offsets =
        1 + (1 << 30) / larger<std::int64_t>(larger(view.x.strides.image, view.y.strides.image), 1);
    const Grid grid(view, cut);
    const double by_units = std::ceil(grid.tiles() * grid.bands / (2 * request.device.compute_units));
    cut.images = pool::even_cut(
        all.image,
        static_cast<int>(smaller(by_units, double(smaller<std::int64_t>(cut.images_that_fit(cells), by_offsets)))), 1);
    return cut;
}

/// The constants were fitted to the times of many tiles on an H100.
double seconds_of(const Request& request, const View& view, const Cut& cut, int resident, double blocks) {
    const CompiledPool& kernel = kernel_of(request);
    const Config& config = kernel.config;
    const Device& device = request.device;
    const Grid grid(view, cut);
    const AxisGeometry& depth = pool_of(request).axes[0];
    const double planes = sources_of(view, depth, 1),
                 rows = sources_of(view, view.h, smaller(band_rows, view.target().lengths.row));
    const double chunks = planes * std::ceil(rows / rows_in_flight);
    const double overlap = 1.0 * view.w.window * view.w.output / view.w.input;
    const double taps =
        (view.is_forward ? view.w.window : overlap) +
        (config.columns - 1) * smaller<double>(view.is_forward ? view.w.window : overlap,
                                               1.0 * view.source().lengths.column / view.target().lengths.column);
    const int threads = cut.threads(config), cell_words = kernel.cell_bytes / 4,
              vectors = config.elements() / config.vectors.load;
    const double warps = threads / 32.0, item_warps = std::ceil(cut.images * cut.items_per_image / 32.0);
    const int stores = config.vectors.store == 1 ? 1 : config.columns;

    // For one band. Instructions are counted by the warp.
    const double down = 207 + 58.4 * chunks * vectors + planes * rows * (6.18 + 0.576 * config.elements() * cell_words);
    const double across = 15.2 + 18.9 * (config.columns - 1) + stores * 32.3 +
                          4.49 * config.columns * config.vectors.store +
                          taps * (2.78 + 0.338 * config.vectors.store * cell_words) +
                          (view.is_forward && view.divisors_differ ? 59.3 * config.columns : 0);
    const double instructions = warps * down + item_warps * across;
    const double source_bytes = planes * rows * cut.images * cut.line * view.element_bytes;
    const double through_shared =
        1.83 * (warps * config.elements() + item_warps * taps * config.vectors.store) * cell_words +
        1.29 * source_bytes / 128 + 1.03 * warps * planes * rows * vectors;
    const double waiting = 1480 * chunks + 1.87 * down + std::ceil(item_warps / warps) * (11.9 * across + 27.7 * taps);

    const double bands = grid.tiles() * grid.bands / device.compute_units;
    const double issuing =
        (bands * instructions + blocks / device.compute_units * (457 * warps + 134 * item_warps)) / 3.11;
    const double run_bytes = cut.channels * view.element_bytes;
    const double short_runs =
        cut.channels == view.x.lengths.channel
            ? 0
            : (view.x.lengths.channel * view.element_bytes % 32 == 0 && std::fmod(run_bytes, 32) == 0 ? 10 : 27.3) /
                  run_bytes;
    const double streaming =
        (1.22 + short_runs) * pool_of(request).total_bytes() / device.memory_bytes_per_second * device.clock_hz;
    const double turns =
        std::ceil(blocks / device.compute_units / resident) * std::ceil(grid.tiles() * grid.bands / blocks);
    double total = 0;
    for (const double cycles : {issuing, bands * through_shared, turns * waiting, streaming})
        total += cycles * cycles * cycles * cycles;
    return 2.06 * 1e-6 + std::sqrt(std::sqrt(total)) / device.clock_hz;
}

/// As many blocks as run at once, unless each would then have too many bands.
LaunchSetup setup_of(const Request& request, const View& view, const Cut& cut) {
    const CompiledPool& kernel = kernel_of(request);
    const Device& device = request.device;
    const Grid grid(view, cut);
    // Each block also takes 1 KiB of the system's.
    const int fitting = static_cast<int>(device.shared_memory_bytes + 1024) / (shared_bytes(request, view, cut) + 1024);
    if (fitting == 0) return {.estimated_seconds = INFINITY};
    const int resident = smaller(kernel.blocks * max_threads / cut.threads(kernel.config), fitting);
    const double at_once = larger(std::floor(resident * device.compute_units / grid.tiles()), 1.0);
    const double turns = std::ceil(grid.bands / at_once / max_bands);
    const double band_step = std::ceil(grid.bands / std::ceil(grid.bands / (at_once * turns)));
    return {.estimated_seconds = seconds_of(request, view, cut, resident, band_step * grid.tiles()),
            .workers = static_cast<int>(band_step),
            .box = {cut.channels, cut.columns, cut.images}};
}

LaunchSetup set_up_pool(const Request& request, const Knobs&) {
    const Config& config = kernel_of(request).config;
    const View view = view_of(pool_of(request));
    const int least = least_channels(config, view), all = view.x.lengths.channel, per_sector = 32 / view.element_bytes;
    LaunchSetup best{.estimated_seconds = INFINITY};
    for (const int threads : {max_threads / 2, max_threads}) {
        const int cells = threads * config.elements();
        const int step = all % per_sector == 0 && least <= per_sector ? per_sector : least;
        int tried = 0;
        // All the channels, as many as go with whole rows, or some for a few sectors.
        for (const int most : {all, cells / view.source().lengths.column / step * step, 8 * per_sector, 4 * per_sector,
                               2 * per_sector, per_sector, 0}) {
            const int channels = most < step || least == all ? least : pool::even_cut(all, most / step * step, step);
            if (std::exchange(tried, channels) == channels || (most == 0 && best.workers > 0)) continue;
            const std::optional<Cut> cut = widest_cut(request, view, channels, cells);
            if (!cut) continue;
            const LaunchSetup setup = setup_of(request, view, *cut);
            if (setup.estimated_seconds < best.estimated_seconds) best = setup;
        }
    }
    return best;
}

void launch_pool(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledPool& kernel = kernel_of(request);
    const View view = view_of(pool_of(request));
    Cut cut(kernel.config, view, setup.box[0], setup.box[1]);
    cut.images = setup.box[2];
    const Grid grid(view, cut);
    const auto strides_of = [](const Volume& volume) {
        return Strides{static_cast<int>(volume.strides.column), static_cast<int>(volume.strides.row),
                       static_cast<int>(volume.plane_stride), volume.strides.image};
    };
    const BoundPool bound(pool_of(request), arguments);
    Params params{.pool = bound,
                  .source = strides_of(view.source()),
                  .target = strides_of(view.target()),
                  .channels = view.x.lengths.channel,
                  .images = view.x.lengths.image,
                  .tile_channels = FastDivisor(cut.channels),
                  .tile_columns = cut.columns,
                  .tile_images = cut.images,
                  .column_groups = FastDivisor(ceil_div(cut.columns, kernel.config.columns)),
                  .line = FastDivisor(cut.line),
                  .column_quantum = cut.column_quantum,
                  .channel_tiles = FastDivisor(grid.channel_tiles),
                  .column_tiles = FastDivisor(grid.column_tiles),
                  .bands_in_plane = FastDivisor(grid.bands_in_plane),
                  .planes = FastDivisor(view.target().planes),
                  .bands = static_cast<int>(grid.bands),
                  .band_step = setup.workers,
                  .threads = cut.threads(kernel.config),
                  .items_per_image = cut.items_per_image,
                  .factors_offset = factors_offset(kernel.config, cut),
                  .cells_offset = cells_offset(kernel.config, view, cut),
                  .tap_step = static_cast<std::uint32_t>(
                      smaller<std::int64_t>(std::int64_t{cut.channels} * view.w.dilation, 1 << 16)),
                  .divisor = direct::Divisor<float>(bound.final_divisor()),
                  .tap_bits = 0};
    for (int row = 0; row < rows_in_flight; row += view.h.dilation) params.tap_bits |= 1U << row;
    params.pool.walk.h = AxisWalk(view.h);
    const gpu::KernelHandle handle{kernel.kernel.entry, params.threads, shared_bytes(request, view, cut)};
    gpu::launch(handle, request.device, static_cast<int>(grid.tiles()) * setup.workers, &params, stream);
}

}  // namespace

constinit KernelFamily pool_family{"separable", support_pool, set_up_pool, launch_pool};

}  // namespace ck::detail::separable
