// Pooling on every GPU. Backward, each input gathers from its windows, so nothing is added out of order.
#pragma once

#include "ck/kernel/core/pixel_grid.hpp"
#include "ck/kernel/pool/direct/slide.hpp"
#include "ck/kernel/pool/direct/values.hpp"

namespace ck::detail::direct {

struct PoolParams {
    BoundPool pool;
    PixelGrid grid;
    int strip_rows;
};

template <class Spec>
CK_DEVICE const typename Spec::Element* first_input(const BoundPool& pool, const Item& item) {
    return gpu::as_global(static_cast<const typename Spec::Element*>(pool.from) +
                          place_in(pool.x, item.image, {}, item.vector * Spec::config.vector));
}

/// Forward, with any window. Each slice takes a stretch of the taps that meet the input.
template <class Spec, bool PropagatesNan>
CK_DEVICE WindowValue<Spec, PropagatesNan> pool_any_window(const BoundPool& pool, const Item& item, int slice) {
    using Value = WindowValue<Spec, PropagatesNan>;
    constexpr int slices = Spec::config.slices, in_flight = Spec::config.in_flight;
    const WindowWalk& walk = pool.walk;
    const Range ds = walk.d.taps(item.at.d), hs = walk.h.taps(item.at.h), ws = walk.w.taps(item.at.w);
    const auto pixel_of = [&](Spatial tap) {
        return offset_of(pool.x, Spatial{walk.d.position(item.at.d, tap.d), walk.h.position(item.at.h, tap.h),
                                         walk.w.position(item.at.w, tap.w)});
    };
    Value value;
    Spatial tap{ds.first, hs.first, ws.first};
    value.start(pixel_of(tap));
    int left = ds.size() * hs.size() * ws.size();
    if constexpr (slices > 1) {
        const int share = (left - 1) / slices + 1,
                  first = static_cast<int>(smaller<std::int64_t>(std::int64_t{slice} * share, left));
        tap = {ds.first + first / ws.size() / hs.size(), hs.first + first / ws.size() % hs.size(),
               ws.first + first % ws.size()};
        left = smaller(share, left - first);
    }
    const auto* const input = first_input<Spec>(pool, item);
    CK_NO_UNROLL
    for (; left > 0; left -= in_flight) {
        typename Value::Values taps[in_flight];
        int pixels[in_flight] = {};
        CK_UNROLL
        for (int i = 0; i < in_flight; ++i) {
            taps[i] = Value::padding();
            if (i < left) taps[i] = Value::Values::load(input + (pixels[i] = pixel_of(tap)));
            if (++tap.w == ws.end) tap = {tap.d, tap.h + 1, ws.first};
            if (tap.h == hs.end) tap = {tap.d + 1, hs.first, ws.first};
        }
        CK_UNROLL
        for (int i = 0; i < in_flight; ++i) value.take(taps[i], pixels[i]);
    }
    return value;
}

/// Forward, with a known window. An item is a strip of outputs down H.
template <class Spec, bool PropagatesNan>
CK_DEVICE void pool_strip(const BoundPool& pool, const Item& item) {
    using Value = WindowValue<Spec, PropagatesNan>;
    constexpr int window = Spec::config.window, stride = Spec::config.stride, rows = Spec::config.rows;
    constexpr int input_rows = (rows - 1) * stride + window;
    const WindowWalk& walk = pool.walk;
    const int top = item.at.h * rows * stride - walk.h.left_pad, left = item.at.w * stride - walk.w.left_pad;
    const Range ds = walk.d.taps(item.at.d);
    Value values[rows];
    CK_UNROLL
    for (int row = 0; row < rows; ++row) {
        const int h = nearest(top + row * stride, walk.h.input);
        values[row].start(offset_of(pool.x, Spatial{walk.d.position(item.at.d, ds.first), h, larger(left, 0)}));
    }
    const auto* const input = first_input<Spec>(pool, item);
    CK_NO_UNROLL
    for (int z = ds.first; z < ds.end; ++z) {
        const auto pixel_of = [&](int tap) {
            return offset_of(pool.x, Spatial{walk.d.position(item.at.d, z), nearest(top + tap / window, walk.h.input),
                                             nearest(left + tap % window, walk.w.input)});
        };
        typename Value::Values taps[input_rows * window];
        CK_UNROLL
        for (int tap = 0; tap < input_rows * window; ++tap) {
            taps[tap] = Value::Values::load(input + unsigned(pixel_of(tap)));
            if constexpr (!Spec::is_max)
                taps[tap] = taps[tap].or_zeros(walk.h.holds(top + tap / window) && walk.w.holds(left + tap % window));
        }
        // Each input row is reduced once, and then serves all the windows that meet it.
        CK_UNROLL
        for (int y = 0; y < input_rows; ++y) {
            Value line;
            line.start(0);
            CK_UNROLL
            for (int tap = y * window; tap < (y + 1) * window; ++tap) line.take(taps[tap], pixel_of(tap));
            CK_UNROLL
            for (int row = 0; row < rows; ++row) {
                if (y >= row * stride && y < row * stride + window) values[row].take(line);
            }
        }
    }
    CK_UNROLL
    for (int row = 0; row < rows; ++row) {
        const Spatial out{item.at.d, item.at.h * rows + row, item.at.w};
        if (out.h < walk.h.output) values[row].write(pool, item.image, out, item.vector * Value::width);
    }
}

/// The index that names an input, which lies at `place` in x. It may also be one in the padding, and is then not used.
template <class Spec>
CK_DEVICE std::uint32_t index_at(const BoundPool& pool, Spatial at, std::int64_t place) {
    if constexpr (sizeof(typename Spec::Index) == sizeof(int)) return static_cast<std::uint32_t>(place);
    return (unsigned(at.d) * pool.walk.h.input + at.h) * pool.walk.w.input + at.w;
}

/// Backward, with any window. An item is one input.
template <class Spec>
CK_DEVICE void gather_any_window(const BoundPool& pool, const Item& item) {
    const int channel = item.vector * Spec::config.vector;
    const std::int64_t place = place_in(pool.x, item.image, item.at, channel);
    InputGradient<Spec> gradient;
    pool.walk.for_each_window(item.at, [&](Spatial out, int) {
        WindowGradient<Spec> window;
        window.load(pool, place_in(pool.y, item.image, {}, channel), offset_of(pool.y, out));
        if constexpr (Spec::is_max) {
            gradient.take_if_chosen(window, index_at<Spec>(pool, item.at, place));
        } else {
            gradient.take(window, pool.weight<typename Spec::Real>(out));
        }
    });
    gradient.write(pool, place);
}

/// Backward, with a known window. An item is a strip of cells down H. A cell is the square of padded inputs from the
/// start of one window to that of the next, so which windows meet each of its inputs is known when compiling.
template <class Spec>
CK_DEVICE void gather_strip(const BoundPool& pool, const Item& item) {
    constexpr int window = Spec::config.window, stride = Spec::config.stride, rows = Spec::config.rows;
    using Real = typename Spec::Real;
    constexpr int earlier = (window - 1) / stride, across = earlier + 1, inputs = rows * stride * stride;
    const WindowWalk& walk = pool.walk;
    const int channel = item.vector * Spec::config.vector;
    const int top = item.at.h * rows * stride - walk.h.left_pad, left = item.at.w * stride - walk.w.left_pad;
    const auto place_of = [&](int input) {
        return item.image * pool.x.n + (item.at.d * pool.x.spatial[0] + channel * pool.x.c) +
               std::int64_t{top + input / stride} * pool.x.spatial[1] +
               std::int64_t{left + input % stride} * pool.x.spatial[2];
    };
    const Spatial first{0, item.at.h * rows - earlier, item.at.w - earlier};
    InputGradient<Spec> gradients[inputs];
    const Range ds = walk.d.windows_over(item.at.d);
    CK_NO_UNROLL
    for (int d = ds.first; d < ds.end; ++d) {
        if (walk.d.tap_at(d, item.at.d) < 0) continue;
        Real down[rows + earlier] = {}, along[across] = {};
        if constexpr (!Spec::is_max) {
            CK_UNROLL
            for (int j = 0; j < rows + earlier; ++j) down[j] = pool.weight<Real>(walk.h, first.h + j);
            CK_UNROLL
            for (int k = 0; k < across; ++k)
                along[k] = pool.weight<Real>(walk.w, first.w + k) * pool.weight<Real>(walk.d, d);
        }
        WindowGradient<Spec> windows[rows + earlier][across];
        CK_UNROLL
        for (int i = 0; i < (rows + earlier) * across; ++i) {
            const Spatial out{d, first.h + i / across, first.w + i % across};
            const Spatial held{d, nearest(out.h, walk.h.output), nearest(out.w, walk.w.output)};
            WindowGradient<Spec>& own = windows[i / across][i % across];
            own.load(pool, place_in(pool.y, item.image, {}, channel), offset_of(pool.y, held));
            own.values = own.values.or_zeros(held.h == out.h && held.w == out.w);
        }
        CK_UNROLL
        for (int i = 0; i < (rows + earlier) * stride; ++i) {
            // Row j of the windows, as it meets column x of the cells. An average sums it once for all its inputs.
            const int j = i / stride, x = i % stride, first_y = (j - earlier) * stride;
            const auto meets = [&](int k) { return x + (earlier - k) * stride < window; };
            InputGradient<Spec> line;
            CK_UNROLL
            for (int k = 0; k < across; ++k) {
                if (!Spec::is_max && meets(k)) line.take(windows[j][k], along[k]);
            }
            CK_UNROLL
            for (int y = first_y; y < first_y + window; ++y) {
                if (y < 0 || y >= rows * stride) continue;
                const int input = y * stride + x;
                if constexpr (Spec::is_max) {
                    const std::uint32_t index = index_at<Spec>(pool, {item.at.d, top + y, left + x}, place_of(input));
                    CK_UNROLL
                    for (int k = 0; k < across; ++k) {
                        if (meets(k)) gradients[input].take_if_chosen(windows[j][k], index);
                    }
                } else {
                    gradients[input].take(line, down[j]);
                }
            }
        }
    }
    CK_UNROLL
    for (int input = 0; input < inputs; ++input) {
        if (walk.h.holds(top + input / stride) && walk.w.holds(left + input % stride))
            gradients[input].write(pool, place_of(input));
    }
}

template <class Spec>
struct PoolKernel : gpu::PlainKernel {
    using Params = PoolParams;
    static constexpr int threads = Spec::config.threads, slices = Spec::config.slices, lanes = threads / slices;
    static constexpr int blocks_per_unit = Spec::config.blocks;
    static constexpr bool has_known_window = Spec::config.window > 0;
    static constexpr int shared_bytes = slices > 1 ? threads * sizeof(WindowValue<Spec, false>) : 0;

    static_assert(has_known_window == (Spec::config.stride > 0), "window and stride must be given together");
    static_assert(has_known_window || Spec::config.rows == 1, "rows needs a known window");
    static_assert(slices == 1 || (Spec::is_forward && !has_known_window), "slices is for any window, forward");
    static_assert(Spec::config.slide == 0 || (!Spec::is_max && Spec::config.stride == 1),
                  "slide is for an average with stride 1");
    static_assert(lanes * slices == threads, "slices must divide the threads of a block");

    template <bool PropagatesNan>
    static CK_DEVICE void pool_slice(const Params& params, int number, std::byte* shared) {
        const int slice = gpu::thread_index() / lanes;
        const Item item = params.grid[smaller(number, params.grid.count() - 1)];
        auto value = pool_any_window<Spec, PropagatesNan>(params.pool, item, slice);
        auto* const own = reinterpret_cast<decltype(value)*>(shared) + (slices > 1 ? gpu::thread_index() : 0);
        // Neighbours are merged, and then neighbouring pairs, which keeps the order of the taps.
        for (int step = 1; step < slices; step *= 2) {
            if (slice % (2 * step) == step) *own = value;
            gpu::block_barrier();
            if (slice % (2 * step) == 0 && slice + step < slices) value.take(own[step * lanes]);
        }
        if (slice == 0 && number < params.grid.count())
            value.write(params.pool, item.image, item.at, item.vector * value.width);
        if (slices > 1 && Spec::config.turns > 1) gpu::block_barrier();
    }

    template <bool PropagatesNan>
    static CK_DEVICE void take_turns(const Params& params, std::byte* shared) {
        CK_NO_UNROLL
        for (int turn = 0; turn < Spec::config.turns; ++turn) {
            const int number = (gpu::block_index() * Spec::config.turns + turn) * lanes + gpu::thread_index() % lanes;
            if (slices == 1 && number >= params.grid.count()) return;
            if constexpr (Spec::config.slide > 0) {
                slide_down<Spec>(params.pool, params.grid[number], params.strip_rows);
            } else if constexpr (Spec::is_forward && has_known_window) {
                pool_strip<Spec, PropagatesNan>(params.pool, params.grid[number]);
            } else if constexpr (Spec::is_forward) {
                pool_slice<PropagatesNan>(params, number, shared);
            } else if constexpr (has_known_window) {
                gather_strip<Spec>(params.pool, params.grid[number]);
            } else {
                gather_any_window<Spec>(params.pool, params.grid[number]);
            }
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        if constexpr (Spec::is_forward && Spec::is_max && !is_integer<Spec::type>) {
            if (params.pool.propagates_nan) return take_turns<true>(params, shared);
        }
        take_turns<false>(params, shared);
    }
};

}  // namespace ck::detail::direct
