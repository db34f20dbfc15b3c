// im2col and col2im of a run of pixels, for the enclosing instruction set. See instruction_sets.hpp.

template <class Spec>
struct UnfoldRun {
    using Element = typename Spec::Element;
    using Sum = sum_t<Spec::type>;
    static constexpr int width = lanes<float>;

    /// Writes the columns of one window that belong to one row of its taps.
    static void copy_taps(const BoundUnfold& unfold, int number, Spatial out, int z, int y) {
        const WindowWalk& walk = unfold.walk;
        const Spatial start{walk.d.position(out.d, z), walk.h.position(out.h, y), 0};
        const Range taps = walk.d.holds(start.d) && walk.h.holds(start.h) ? walk.w.taps(out.w) : Range{0, 0};
        const std::int64_t channels = unfold.channels, stride = unfold.column_stride;
        Element* const to = static_cast<Element*>(unfold.to) +
                            unfold.matrix_offset(number, out, (z * walk.h.window + y) * walk.w.window, 0);
        for (std::int64_t i = 0; i < taps.first * channels; ++i) to[i * stride] = {};
        for (std::int64_t i = taps.end * channels; i < walk.w.window * channels; ++i) to[i * stride] = {};
        // Where the taps follow one another in the image, they are one copy.
        const bool is_dense = unfold.image.c == 1 && stride == 1;
        const int together =
            is_dense && std::int64_t{walk.w.dilation} * unfold.image.spatial[2] == channels ? taps.size() : 1;
        for (int x = taps.first; x < taps.end; x += together) {
            const Element* from = static_cast<const Element*>(unfold.from) + unfold.image_offset(number, 0) +
                                  offset_of(unfold.image, Spatial{start.d, start.h, walk.w.position(out.w, x)});
            if (is_dense) std::memcpy(to + x * channels, from, together * channels * sizeof(Element));
            for (std::int64_t c = 0; !is_dense && c < channels; ++c)
                to[(x * channels + c) * stride] = from[c * unfold.image.c];
        }
    }

    template <bool IsWhole>
    struct Gathering {
        const BoundUnfold& unfold;
        int number, channel;
        Channels<IsWhole> channels;
        Sum* sums;

        void operator()(Spatial out, int tap) const {
            const Element* from =
                static_cast<const Element*>(unfold.from) + unfold.matrix_offset(number, out, tap, channel);
            store(sums, load<Vec<Sum>>(sums) + channels.template read<Sum>(from, unfold.column_stride));
        }
    };

    template <bool IsWhole>
    static void gather(const BoundUnfold& unfold, int number, Spatial in, int channel, Channels<IsWhole> channels) {
        Element* const pixel =
            static_cast<Element*>(unfold.to) + unfold.image_offset(number, channel) + offset_of(unfold.image, in);
        Sum sums[width];
        store(sums, channels.template read<Sum>(pixel, unfold.image.c));
        unfold.walk.for_each_window(in, Gathering<IsWhole>{unfold, number, channel, channels, sums});
        channels.write(pixel, unfold.image.c, load<Vec<Sum>>(sums));
    }

    [[gnu::flatten]] static void run(const BoundUnfold& unfold, const PixelRun& pixels) {
        const auto number = static_cast<int>(pixels.image);
        for (Spatial at{pixels.d, pixels.h, pixels.w.first}; at.w < pixels.w.end; ++at.w) {
            if constexpr (Spec::writes_matrix) {
                for (int z = 0; z < unfold.walk.d.window; ++z) {
                    for (int y = 0; y < unfold.walk.h.window; ++y) copy_taps(unfold, number, at, z, y);
                }
            } else {
                const int count = unfold.channels, whole = unfold.image.c == 1 && unfold.column_stride == 1 ? count : 0;
                int channel = 0;
                for (; whole - channel >= width; channel += width)
                    gather(unfold, number, at, channel, Channels<true>{});
                for (; channel < count; channel += smaller(count - channel, width)) {
                    gather(unfold, number, at, channel, Channels<false>{smaller(count - channel, width)});
                }
            }
        }
    }
};

struct UnfoldKernels {
    template <class Spec>
    using Kernel = UnfoldRun<Spec>;
};
