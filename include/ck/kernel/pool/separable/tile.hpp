// How separable pooling is cut up. A block keeps one stretch of the channels and columns, and works out once what each
// thread does there. It then takes a few bands: four rows of the target, in several images.
//
// Forward the source is x and the target y, and backward it is the other way round. In a channels-first tensor, each
// channel counts as an image.
#pragma once

#include "ck/kernel/pool/direct/values.hpp"

namespace ck::detail::separable {

struct Config {
    struct {
        /// Neighbours in a row of the source, which may belong to several pixels.
        int load;
        /// Channels of the target.
        int store;
    } vectors;
    /// With 2, a thread takes two neighbouring columns of the target, and reduces the taps that they share once. If it
    /// stores one channel, those columns are a vector.
    int columns = 1;

    /// Of a row of the source, for each thread. Narrow vectors come several at a time.
    constexpr int elements() const { return larger(vectors.load, 4); }
};

inline constexpr int max_threads = 256, band_rows = 4, max_bands = 32;
/// Rows of the source that are loaded before any is used.
inline constexpr int rows_in_flight = 8;

/// In elements.
struct Strides {
    int column, row, plane;
    std::int64_t image;
};

/// Every `tap_step`-th cell from the first, and before the end.
struct Cells {
    std::uint32_t bits = 0;

    CK_DEVICE unsigned first() const { return bits & 0xffff; }
    CK_DEVICE unsigned end() const { return bits >> 16; }
};

/// Vectors of the target, in each row of a band.
template <int Columns>
struct alignas(8 * Columns) Item {
    /// As an offset, or as the cells of the second column.
    static constexpr std::uint32_t past_the_edge = ~0U;

    std::uint32_t offset;
    /// The taps of each column alone, and last those of both.
    Cells taps[2 * Columns - 1];
};

struct alignas(16) Band {
    std::int64_t source, target;  // where its first rows start
    int images, rows;
    int source_rows, planes;
    /// Of its first rows in the source, a word for each `rows_in_flight` and in that a byte for each row of the band.
    std::uint8_t first_masks[2][band_rows];
    std::uint32_t last_offset;  // in the source, beyond which images do not exist
    int top, first_plane;       // in the source
    Range taps[band_rows];      // the rows of the source that each row takes, counted from `top`
    int counted[band_rows];
};

struct Params {
    BoundPool pool;
    Strides source, target;
    int channels, images;
    /// The sides of a tile, in the target.
    FastDivisor tile_channels;
    int tile_columns, tile_images;
    FastDivisor column_groups;
    /// The cells of one image of a tile. There is one for each channel and column of the source.
    FastDivisor line;
    /// A tile's first column in the source is a multiple of this power of two, which aligns its vectors.
    int column_quantum;
    /// A block's number counts its tile of channels, that of columns, and its first band. The next is `band_step` on.
    FastDivisor channel_tiles, column_tiles;
    FastDivisor bands_in_plane, planes;
    int bands, band_step;
    int threads;
    int items_per_image;
    /// Shared memory holds the bands, the weights of some rows, and the items. Then comes each item's factor of its
    /// divisor, if they differ, and the cells.
    int factors_offset, cells_offset;
    std::uint32_t tap_step;  // in cells
    direct::Divisor<float> divisor;
    std::uint32_t tap_bits;  // one at each multiple of the dilation down H
};

/// Bit i says whether row `first` + i of the source is one of those taps.
CK_DEVICE std::uint32_t mask_of(const Params& params, Range taps, int first) {
    const auto bits_below = [&](int end) { return (1U << smaller(larger(end - first, 0), rows_in_flight)) - 1; };
    const AxisWalk& axis = params.pool.walk.h;
    const int ahead = taps.first - first;
    const int next = ahead >= 0 ? ahead : axis.dilation - 1 - axis.by_dilation.divide(-ahead - 1).remainder;
    return bits_below(taps.end) & params.tap_bits << smaller(next, rows_in_flight);
}

/// The sources along an axis that a target depends on: `count` of them, a dilation apart.
struct Sources {
    int first, count;

    CK_DEVICE int end(const AxisWalk& axis) const {
        return count > 0 ? first + (count - 1) * axis.dilation + 1 : first;
    }
};

template <bool IsForward>
CK_DEVICE Sources sources_of(const AxisWalk& axis, int target) {
    const Range range = IsForward ? axis.taps(target) : axis.windows_over(target);
    return {IsForward ? axis.position(target, range.first) : smaller(range.first, axis.output - 1),
            larger(range.size(), 0)};
}

template <bool IsForward>
CK_DEVICE int target_length(const AxisWalk& axis) {
    return IsForward ? axis.output : axis.input;
}

/// A block's channels and columns.
template <bool IsForward>
struct Tile {
    Range channels, columns, source_columns;
    int first_band;

    explicit CK_DEVICE Tile(const Params& params) {
        const AxisWalk& axis = params.pool.walk.w;
        const auto [rest, channel_tile] = params.channel_tiles.divide(gpu::block_index());
        const auto [band, column_tile] = params.column_tiles.divide(rest);
        const auto part = [](int number, int side, int length) {
            return Range{number * side, number * side + smaller(side, length - number * side)};
        };
        channels = part(channel_tile, params.tile_channels.divisor(), params.channels);
        columns = part(column_tile, params.tile_columns, target_length<IsForward>(axis));
        source_columns = axis.sources_within<IsForward>(columns);
        source_columns.first &= -params.column_quantum;
        first_band = band;
    }

    /// Fills in one row of a band, and with the first row all else.
    CK_DEVICE void describe(const Params& params, int number, int row, Band& band) const {
        const BoundPool& pool = params.pool;
        const AxisWalk& h = pool.walk.h;
        const auto [rest, in_plane] = params.bands_in_plane.divide(number);
        const auto [image_tile, plane] = params.planes.divide(rest);
        const int first_image = image_tile * params.tile_images, first_row = in_plane * band_rows;
        const int rows = smaller(band_rows, target_length<IsForward>(h) - first_row),
                  own = first_row + smaller(row, rows - 1);
        const Range reach = h.sources_within<IsForward>({first_row, first_row + rows});
        const Sources sources = sources_of<IsForward>(h, own);
        const Range taps{sources.first - reach.first, row < rows ? sources.end(h) - reach.first : 0};
        band.taps[row] = taps;
        band.first_masks[0][row] = mask_of(params, taps, 0);
        band.first_masks[1][row] = mask_of(params, taps, rows_in_flight);
        if (IsForward && !pool.divisor_is_constant)
            band.counted[row] = pool.counted_taps(h, own) * pool.counted_taps(pool.walk.d, plane);
        if (row > 0) return;

        const Sources planes = sources_of<IsForward>(pool.walk.d, plane);
        band.images = smaller(params.tile_images, params.images - first_image);
        band.last_offset =
            band.images == params.tile_images ? ~0U : static_cast<std::uint32_t>(band.images * params.source.image - 1);
        band.rows = rows;
        band.source_rows = reach.size();
        band.planes = planes.count;
        band.top = reach.first;
        band.first_plane = planes.first;
        const auto corner = [&](const Strides& strides, int own_plane, int top, int column) {
            return first_image * strides.image +
                   (own_plane * strides.plane + top * strides.row + column * strides.column + channels.first);
        };
        band.source = corner(params.source, planes.first, reach.first, source_columns.first);
        band.target = corner(params.target, plane, first_row, columns.first);
    }

    /// `element` counts the channels, the groups of columns and the images of the tile.
    template <int Columns>
    CK_DEVICE void describe(const Params& params, int element, Item<Columns>& item, int* factors) const {
        const AxisWalk& axis = params.pool.walk.w;
        const auto [pixel, channel] = params.tile_channels.divide(element);
        const auto [image, group] = params.column_groups.divide(pixel);
        const int column = group * Columns;
        item = {item.past_the_edge, {}};
        if (channel >= channels.size() || column >= columns.size()) return;
        item.offset = static_cast<std::uint32_t>(image * params.target.image + column * params.target.column + channel);
        const auto cells_of = [&](Sources taps) {
            const std::uint32_t first = image * params.line.divisor() +
                                        (taps.first - source_columns.first) * params.tile_channels.divisor() + channel;
            return Cells{taps.count > 0 ? first | (first + (taps.count - 1) * params.tap_step + 1) << 16 : 0};
        };
        const auto taps_of = [&](int i) {
            const int own = smaller(columns.first + column + i, columns.end - 1);
            if (IsForward && params.cells_offset > params.factors_offset)
                factors[i] = params.pool.counted_taps(axis, own);
            return sources_of<IsForward>(axis, own);
        };
        const Sources left = taps_of(0);
        if constexpr (Columns == 1) {
            item.taps[0] = cells_of(left);
        } else {
            const Sources right = taps_of(1);
            const int shared =
                axis.dilation > 1 ? 0 : larger(smaller(left.first + left.count - right.first, right.count), 0);
            item.taps[0] = cells_of({left.first, left.count - shared});
            item.taps[1] = column + 1 < columns.size() ? cells_of({right.first + shared, right.count - shared})
                                                       : Cells{item.past_the_edge};
            item.taps[2] = cells_of({right.first, shared});
        }
    }
};

}  // namespace ck::detail::separable
