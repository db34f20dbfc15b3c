// The feeds of a convolution on Hopper. TMA gathers one tap of consecutive windows at a time, and fills in the padding.
// Each tap's channels take whole steps, or whole slabs backward for weights, and TMA gives zeros past the last channel.
//
// With few channels L2 cannot deliver the source anew for each tap, so one load serves several taps along W: the next
// tap of a window is the first tap of the next window. For that each row of windows gets extra ones. They are
// multiplied too, and their results are dropped or their gradients are zeros.
#pragma once

#include "ck/kernel/conv/walk.hpp"
#include "ck/kernel/gemm/hopper/matrix_feed.hpp"

namespace ck::detail::hopper {

/// In place of a table of groups.
struct OneProduct {
    static constexpr int count = 0;
    GemmGroup only;

    template <class Read>
    CK_DEVICE auto with_group_of(int, Read read) const {
        return read(only);
    }
};

enum class SourceMap : std::uint8_t { matrix, planes, volumes };

/// How RowFeed cuts a row of windows. Each step takes a left piece at the start of its stage and a right piece at the
/// end.
///
/// So the extra windows lie between the two, and read only pixels that their tap meets in some real window as well.
/// Past an end of the row they would bring a NaN to taps that never meet it.
struct RowPieces {
    static constexpr int step_windows = 64;

    int steps;
    int windows;  // of a piece
    int pitch;    // from the pieces of one step to those of the next
    /// The gradients of the left pieces end at `left_end`, and those of the right ones begin at `right_begin`. The
    /// first right piece may start before that, and gets zeros there.
    int left_end, right_begin, first_right;

    RowPieces() = default;
    RowPieces(int width, int taps) {
        if (width % step_windows == 0) {
            // No window is extra, and the pieces of a step are neighbours.
            steps = width / step_windows;
            windows = first_right = step_windows / 2;
            pitch = step_windows;
            left_end = width;
            right_begin = 0;
        } else {
            // The last pixels of the left piece must end before the right piece starts.
            steps = ceil_div(width, (step_windows - (taps - 1)) / 2 * 2);
            windows = pitch = ceil_div(width, 2 * steps);
            left_end = right_begin = steps * windows;
            first_right = width - steps * windows;
        }
    }
};

struct ConvParams {
    OneProduct groups;
    WorkSplit split;
    void* slots;
    SourceMap source_map;
    /// The filter is a matrix too. Small layers wait for every instruction of the feed, so it then has a short way.
    bool is_pointwise;
    /// From one group to the next: channels in the maps of the images, and rows in that of the filter.
    int source_group, target_group, filter_group;
    /// Backward for weights: a tile holds one tap, since the last channels of several would not be neighbours.
    bool taps_are_entries;
    FastDivisor parts;     // steps or slabs in the channels of one tap
    Spatial corner;        // of the first window, which is the same for all phases
    Spatial filter_pitch;  // in taps
    ConvWalk walk;
    TensorRef target;  // only if the rows of the result are scattered
};

struct RowParams : ConvParams {
    CUtensorMap right_gradients;
    RowPieces pieces;
};

CK_DEVICE WindowStart window_start(const ConvParams& params, int channel, int cell_number) {
    const ConvWalk& walk = params.walk;
    const auto [image, cell] = walk.cell(cell_number);
    return {channel, params.corner.w + cell.w * walk.w.source_step, params.corner.h + cell.h * walk.h.source_step,
            params.corner.d + cell.d * walk.d.source_step, image};
}

/// Forward and backward for data. K runs over the channels of one tap after another.
template <class Spec>
class WindowFeed {
    using Own = Tiles<Spec>;
    using ATile = typename Own::ATile;
    static constexpr int depth = ATile::depth, taps = Spec::config.taps;

public:
    using Params = ConvParams;
    static constexpr bool may_be_grouped = false, has_phases = Spec::has_phases;

    static CK_DEVICE bool is_scattered(const Params& params) { return params.target.data != nullptr; }

    static CK_DEVICE int steps_of(const Params& params, int entry) {
        if (params.is_pointwise || !is_scattered(params)) return params.groups.only.steps;
        return params.walk.entry(entry).taps() / taps * params.parts.divisor();
    }

    static CK_DEVICE auto rows_of(const Params& params, TileOrigin origin) {
        return [&params, origin](int row) -> void* {
            const TensorIndex element = params.walk.result(Spec::op, params.walk.entry<has_phases>(origin.entry),
                                                           origin.row + row, origin.column);
            const bool exists = origin.row + row < params.groups.only.m && params.walk.target_holds(element.at);
            return exists ? params.target.at<typename Spec::Output::Out::Element>(element) : nullptr;
        };
    }

    CK_DEVICE WindowFeed(const Params& params, const Work& work, int first_step)
        : params_(params), origin_(work.origin), group_(work.origin.entry), part_(first_step) {
        if (is_pointwise()) return;
        const ConvEntry entry = params.walk.entry<has_phases>(work.origin.entry);
        const auto [tap, part] = params.parts.divide(first_step);
        group_ = entry.group;
        part_ = part;
        tap_ = ConvWalk::tap_at(entry, tap);
        rows_ = entry.h.taps;
        columns_ = entry.w.taps;
        first_reach_ = {entry.d.first_source - params.corner.d, entry.h.first_source - params.corner.h,
                        entry.w.first_source - params.corner.w};
        first_in_filter_ = number_of(params.walk.in_filter(entry, {}));
        start_ = window_start(params, 0, work.origin.row + Own::cluster_column() * ATile::slice_rows);
    }

    CK_DEVICE void load(SharedAddress stage, int, Barrier loaded) {
        const SharedAddress filter = stage + Own::shape.a_bytes;
        if (is_pointwise()) {
            load_matrix(stage, loaded);
            load_filter(filter, 0, loaded);
            ++part_;
            return;
        }
        load_source(stage, loaded);
        CK_UNROLL
        for (int i = 0; i < taps; ++i) {
            const int tap = first_in_filter_ + number_of(params_.walk.in_filter({}, tap_ + Spatial{0, 0, i}));
            load_filter(filter + i * Own::shape.b_bytes, tap, loaded);
        }
        if (++part_ < params_.parts.divisor()) return;
        part_ = 0;
        if ((tap_.w += taps) == columns_) tap_ = {tap_.d, tap_.h + 1, 0};
        if (tap_.h == rows_) tap_ = {tap_.d + 1, 0, 0};
    }

private:
    CK_DEVICE int number_of(Spatial tap) const {
        return tap.d * params_.filter_pitch.d + tap.h * params_.filter_pitch.h + tap.w;
    }

    CK_DEVICE bool is_pointwise() const { return taps == 1 && params_.is_pointwise; }
    CK_DEVICE int channel() const { return group_ * params_.source_group + part_ * depth; }

    CK_DEVICE void load_filter(SharedAddress tile, int tap, Barrier loaded) const {
        const int first_row = group_ * params_.filter_group;
        Own::BTile::load(tile, params_.groups.only.b,
                         Own::b_source(origin_.column + (Own::b_k_major ? first_row : 0), tap),
                         part_ + (Own::b_k_major ? 0 : unsigned(first_row) / depth), loaded);
    }

    CK_DEVICE void load_matrix(SharedAddress tile, Barrier loaded) const {
        ATile::load(tile, params_.groups.only.a, Own::a_source(origin_.row, 0), unsigned(channel()) / depth, loaded);
    }

    CK_DEVICE void load_source(SharedAddress tile, Barrier loaded) {
        if (params_.source_map == SourceMap::matrix) return load_matrix(tile, loaded);
        const auto source = Own::a_source(origin_.row, 0);
        start_.channel = channel();
        const Spatial reach = first_reach_ + params_.walk.reach(tap_);
        tma_gather<(Own::cluster_n > 1)>(
            ATile::slice_of(tile, source, 0), params_.groups.only.a, params_.source_map == SourceMap::volumes, start_,
            {std::uint16_t(reach.w), std::uint16_t(reach.h), std::uint16_t(reach.d)}, loaded, source.receivers);
    }

    const Params& params_;
    TileOrigin origin_;
    int group_, part_;
    WindowStart start_{};
    Spatial tap_{}, first_reach_{};
    int rows_ = 0, columns_ = 0, first_in_filter_ = 0;
};

/// Backward for weights. K runs over the windows, and each slab of B is 64 channels of one tap.
template <class Spec>
class PixelFeed {
    using Own = Tiles<Spec>;
    using BTile = typename Own::BTile;

public:
    using Params = ConvParams;
    static constexpr bool may_be_grouped = false, has_phases = false;

    CK_DEVICE PixelFeed(const Params& params, const Work& work, int) : params_(params) {
        const ConvEntry entry = params.walk.entry<false>(params.taps_are_entries ? 0 : work.origin.entry);
        first_row_ = entry.group * params.target_group + work.origin.row;
        first_column_ = entry.group * params.source_group + work.origin.column;
        if (params.source_map == SourceMap::matrix) return;
        CK_UNROLL
        for (int slab = 0; slab < BTile::boxes; ++slab) {
            const int number = work.origin.column / BTile::slab_lines + slab;
            const auto [tap, part] =
                params.taps_are_entries ? FastDivisor::Result{work.origin.entry, number} : params.parts.divide(number);
            const Spatial reach = params.walk.reach(ConvWalk::tap_at(entry, smaller(tap, entry.taps() - 1)));
            slabs_[slab] = {entry.group * params.source_group + part * BTile::slab_lines,
                            reach.w | reach.h << 8 | reach.d << 16};
        }
    }

    CK_DEVICE void load(SharedAddress stage, int step, Barrier loaded) const {
        const GemmGroup& maps = params_.groups.only;
        Own::ATile::load(stage, maps.a, Own::a_source(first_row_, 0), step, loaded);
        const SharedAddress tile = stage + Own::shape.a_bytes;
        const auto source = Own::b_source(first_column_, 0);
        if (params_.source_map == SourceMap::matrix) return BTile::load(tile, maps.b, source, step, loaded);
        WindowStart start = window_start(params_, 0, step * BTile::depth + source.slice * BTile::slice_rows);
        CK_UNROLL
        for (int slab = 0; slab < BTile::boxes; ++slab) {
            const auto byte = [&](int index) {
                return static_cast<std::uint16_t>(slabs_[slab].reach >> 8 * index & 0xff);
            };
            start.channel = slabs_[slab].channel;
            tma_gather<(Own::cluster_m > 1)>(BTile::slice_of(tile, source, slab), maps.b,
                                             params_.source_map == SourceMap::volumes, start,
                                             {byte(0), byte(1), byte(2)}, loaded, source.receivers);
        }
    }

private:
    struct Slab {
        int channel;
        int reach;  // a byte each for W, H and D
    };

    const Params& params_;
    int first_row_, first_column_;
    Slab slabs_[BTile::boxes]{};
};

/// Backward for weights, where a tile is one row of taps of 64 channels. A step is two pieces of one row, so
/// nothing needs to be gathered. The rest of its stage keeps the zeros that it starts with, since TMA is slow to fill.
template <class Spec>
class RowFeed {
    using Own = Tiles<Spec>;
    using ATile = typename Own::ATile;

public:
    using Params = RowParams;
    static constexpr bool may_be_grouped = false, has_phases = false;
    static_assert(ATile::depth == RowPieces::step_windows);
    static_assert(Own::tile_n == Spec::config.taps * ATile::slab_lines, "tile: N must be 64 for each tap");

    CK_DEVICE RowFeed(const Params& params, const Work& work, int)
        : params_(params),
          first_row_(work.origin.entry * params.target_group + work.origin.row),
          channel_(work.origin.entry * params.source_group),
          reach_(params.walk.reach(
              ConvWalk::tap_at(params.walk.entry<false>(0), work.origin.column / ATile::slab_lines))) {}

    CK_DEVICE void load(SharedAddress stage, int step, Barrier loaded) const {
        const GemmGroup& maps = params_.groups.only;
        const RowPieces& pieces = params_.pieces;
        const auto [image, cell] = params_.walk.cell(step * ATile::depth);
        const Spatial first = params_.walk.corner(params_.walk.entry<false>(0), {cell.d, cell.h, 0}) + reach_;
        const int left = cell.w / ATile::depth * pieces.pitch, right = left + pieces.first_right;
        const int right_offset = (ATile::depth - pieces.windows) * step_bytes;
        CK_UNROLL
        for (int slab = 0; slab < ATile::boxes; ++slab) {
            const SharedAddress gradients = stage + slab * ATile::slab_bytes;
            const int channel = first_row_ + slab * ATile::slab_lines;
            tma_load_row(gradients, maps.a, {channel, left, cell.h, cell.d, image}, loaded);
            tma_load_row(gradients + right_offset, params_.right_gradients,
                         {channel, right - pieces.right_begin, cell.h, cell.d, image}, loaded);
        }
        const SharedAddress values = stage + Own::shape.a_bytes;
        tma_load_row(values, maps.b, {channel_, first.w + left, first.h, first.d, image}, loaded);
        tma_load_row(values + right_offset, maps.b, {channel_, first.w + right, first.h, first.d, image}, loaded);
    }

private:
    const Params& params_;
    int first_row_, channel_;
    Spatial reach_;
};

}  // namespace ck::detail::hopper
