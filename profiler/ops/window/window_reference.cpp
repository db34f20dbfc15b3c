#include "ops/window/window_reference.hpp"

#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"

namespace ck::profiler {
namespace {

using Number = std::int64_t;

/// A value for each spatial axis. Those that a problem lacks come last.
struct Triple {
    Number at[3];
};

CK_HOST_DEVICE Number product(const Triple& lengths) { return lengths.at[0] * lengths.at[1] * lengths.at[2]; }

CK_HOST_DEVICE Triple unflatten(Number number, const Triple& lengths) {
    return {{number / lengths.at[2] / lengths.at[1], number / lengths.at[2] % lengths.at[1], number % lengths.at[2]}};
}

CK_HOST_DEVICE Number flatten(const Triple& place, const Triple& lengths) {
    return (place.at[0] * lengths.at[1] + place.at[1]) * lengths.at[2] + place.at[2];
}

Triple triple_of(const Sizes& sizes, Number missing) {
    Triple triple{{missing, missing, missing}};
    std::copy(sizes.begin(), sizes.end(), triple.at);
    return triple;
}

struct Slide {
    Triple input, output, window, stride, dilation, left, right;
    bool is_adaptive;

    template <class Shape>
    explicit Slide(const Shape& shape)
        : input(triple_of(shape.input, 1)),
          output(triple_of(shape.output, 1)),
          window(triple_of(shape.window.lengths, 1)),
          stride(triple_of(shape.window.strides, 1)),
          dilation(triple_of(shape.window.dilations, 1)),
          left(triple_of(shape.window.left_pads, 0)),
          right(triple_of(shape.window.right_pads, 0)),
          is_adaptive(shape.window.lengths.empty()) {
        // As many taps as any window has, or as there are windows over any input.
        for (int i = 0; is_adaptive && i < 3; ++i)
            window.at[i] = std::max(input.at[i] / output.at[i], output.at[i] / input.at[i]) +
                           (input.at[i] == output.at[i] ? 0 : 2);
    }

    /// Of an adaptive window along one axis.
    CK_HOST_DEVICE Number first_input(int axis, Number out) const { return out * input.at[axis] / output.at[axis]; }
    CK_HOST_DEVICE bool covers(int axis, Number out, Number in) const {
        return out < output.at[axis] && in >= first_input(axis, out) &&
               in * output.at[axis] < (out + 1) * input.at[axis];
    }

    /// The number of the input that a tap of a window meets. -1 for padding, and -2 beyond it.
    CK_HOST_DEVICE Number input_of(Number out, Number tap) const {
        const Triple p = unflatten(out, output), t = unflatten(tap, window);
        Triple place{};
        bool is_padding = false;
        for (int i = 0; i < 3; ++i) {
            place.at[i] = (is_adaptive ? first_input(i, p.at[i]) : p.at[i] * stride.at[i]) + t.at[i] * dilation.at[i] -
                          left.at[i];
            if (is_adaptive && !covers(i, p.at[i], place.at[i])) return -2;
            if (place.at[i] >= input.at[i] + right.at[i]) return -2;
            is_padding |= place.at[i] < 0 || place.at[i] >= input.at[i];
        }
        return is_padding ? -1 : flatten(place, input);
    }

    /// The number of the window whose tap meets an input, or -1.
    CK_HOST_DEVICE Number window_of(Number in, Number tap) const {
        const Triple q = unflatten(in, input), t = unflatten(tap, window);
        Triple place{};
        for (int i = 0; is_adaptive && i < 3; ++i) {
            place.at[i] = q.at[i] * output.at[i] / input.at[i] + t.at[i];
            if (!covers(i, place.at[i], q.at[i])) return -1;
        }
        for (int i = 0; !is_adaptive && i < 3; ++i) {
            const Number start = q.at[i] + left.at[i] - t.at[i] * dilation.at[i];
            place.at[i] = start / stride.at[i];
            if (start < 0 || start % stride.at[i] != 0 || place.at[i] >= output.at[i]) return -1;
        }
        return flatten(place, output);
    }

    CK_HOST_DEVICE double divisor(Number out, bool counts_padding) const {
        const Triple p = unflatten(out, output);
        double all = 1;
        for (int i = 0; i < 3; ++i) {
            const Number low = counts_padding ? -left.at[i] : 0,
                         high = input.at[i] + (counts_padding ? right.at[i] : 0);
            int count = 0;
            for (Number tap = 0; tap < window.at[i]; ++tap) {
                const Number place = p.at[i] * stride.at[i] + tap * dilation.at[i] - left.at[i];
                count +=
                    (is_adaptive ? covers(i, p.at[i], first_input(i, p.at[i]) + tap) : place >= low && place < high)
                        ? 1
                        : 0;
            }
            all *= count;
        }
        return all;
    }
};

/// The strides of x, to work out an index by.
TensorView layout_of_x(const PoolShape& shape) {
    TensorView x{.rank = static_cast<int>(shape.x.strides.size()), .lengths = {shape.n, shape.c}};
    std::copy(shape.input.begin(), shape.input.end(), x.lengths + 2);
    std::copy(shape.x.strides.begin(), shape.x.strides.end(), x.strides);
    return x;
}

CK_HOST_DEVICE double value_of(const TensorView& tensor, Number index) {
    return read_element(tensor.data, tensor.type, tensor.offset(index));
}

/// What is stored for a winner. An index that numbers pixels has two halves.
struct IndexForm {
    TensorView x;
    bool numbers_pixels;

    CK_HOST_DEVICE Number words() const { return numbers_pixels ? 2 : 1; }
    /// `element` counts those of x in C order.
    CK_HOST_DEVICE double of(Number element, const Slide& slide) const {
        return static_cast<double>(numbers_pixels ? element % product(slide.input) : x.offset(element));
    }
};

struct PoolForward {
    Slide slide;
    TensorView x;
    IndexForm form;
    bool is_max, propagates_nan, counts_padding;
    double *values, *indices;

    CK_HOST_DEVICE void operator()(Number index) const {
        const Number out = index % product(slide.output), first = index / product(slide.output) * product(slide.input);
        const bool has_infinity = size_of(x.type) > 1;
        double sum = 0, best = is_integer(x.type) ? lowest_integer(x.type)
                               : has_infinity     ? -HUGE_VAL
                                                  : -float_format(x.type).largest;
        Number winner = -1;
        for (Number tap = 0; tap < product(slide.window); ++tap) {
            const Number in = slide.input_of(out, tap);
            if (in < 0) continue;
            const double value = value_of(x, first + in);
            const bool wins = value > best || (propagates_nan && std::isnan(value));
            if (wins || winner < 0) winner = first + in;
            if (wins) best = value;
            sum += value;
        }
        values[index] = is_max ? best : sum / slide.divisor(out, counts_padding);
        for (Number word = 0; indices != nullptr && word < form.words(); ++word)
            indices[index * form.words() + word] = word == 0 ? form.of(winner, slide) : 0;
    }
};

struct PoolBackward {
    Slide slide;
    IndexForm form;
    TensorView y, indices;
    bool is_max, counts_padding;
    double* values;

    CK_HOST_DEVICE void operator()(Number index) const {
        const Number in = index % product(slide.input), first = index / product(slide.input) * product(slide.output);
        double sum = 0;
        for (Number tap = 0; tap < product(slide.window); ++tap) {
            const Number out = slide.window_of(in, tap);
            if (out < 0) continue;
            if (!is_max) sum += value_of(y, first + out) / slide.divisor(out, counts_padding);
            if (is_max && value_of(indices, (first + out) * form.words()) == form.of(index, slide))
                sum += value_of(y, first + out);
        }
        // Thirds that make a whole number must not fall just short of it.
        values[index] = is_integer(y.type) ? ldexp(rint(ldexp(sum, 36)), -36) : sum;
    }
};

struct ChooseIndex {
    Slide slide;
    IndexForm form;
    TensorView indices;

    CK_HOST_DEVICE void operator()(Number index) const {
        const Number out = index % product(slide.output), first = index / product(slide.output) * product(slide.input);
        Number in = -1;
        for (auto tap = static_cast<Number>(mix(index) >> 2); in < 0; ++tap)
            in = slide.input_of(out, tap % product(slide.window));
        for (Number word = 0; word < form.words(); ++word)
            write_element(indices.data, indices.type, indices.offset(index * form.words() + word),
                          word == 0 ? form.of(first + in, slide) : 0);
    }
};

struct Im2Col {
    Slide slide;
    TensorView image;
    double* values;

    CK_HOST_DEVICE void operator()(Number index) const {
        const Number channels = image.lengths[2], columns = product(slide.window) * channels, row = index / columns;
        const Number in = slide.input_of(row % product(slide.output), index % columns / channels);
        const Number plane = row / product(slide.output) * channels + index % channels;
        values[index] = in < 0 ? 0 : value_of(image, plane * product(slide.input) + in);
    }
};

struct Col2Im {
    Slide slide;
    TensorView matrix, image;
    double* values;

    CK_HOST_DEVICE void operator()(Number index) const {
        const Number channels = image.lengths[2], plane = index / product(slide.input);
        double sum = value_of(image, index);
        for (Number tap = 0; tap < product(slide.window); ++tap) {
            const Number out = slide.window_of(index % product(slide.input), tap);
            const Number row = plane / channels * product(slide.output) + out;
            if (out >= 0) sum += value_of(matrix, (row * product(slide.window) + tap) * channels + plane % channels);
        }
        values[index] = sum;
    }
};

}  // namespace

void compute_pool_forward(const PoolShape& shape, PoolMode mode, bool numbers_pixels, const TensorView& x,
                          double* expected) {
    const Slide slide(shape);
    const Number count = shape.n * shape.c * product(slide.output);
    for_each(count, PoolForward{slide,
                                x,
                                {x, numbers_pixels},
                                mode != PoolMode::average,
                                shape.propagate_nan,
                                shape.count_include_pad,
                                expected,
                                mode == PoolMode::max_with_indices ? expected + count : nullptr});
}

void compute_pool_backward(const PoolShape& shape, PoolMode mode, bool numbers_pixels, const TensorView& y,
                           const TensorView& indices, double* expected) {
    const Slide slide(shape);
    for_each(shape.n * shape.c * product(slide.input), PoolBackward{slide,
                                                                    {layout_of_x(shape), numbers_pixels},
                                                                    y,
                                                                    indices,
                                                                    mode != PoolMode::average,
                                                                    shape.count_include_pad,
                                                                    expected});
}

void compute_im2col(const UnfoldShape& shape, const TensorView& image, double* expected) {
    const Slide slide(shape);
    for_each(shape.groups * shape.n * product(slide.output) * product(slide.window) * shape.c,
             Im2Col{slide, image, expected});
}

void compute_col2im(const UnfoldShape& shape, const TensorView& matrix, const TensorView& image, double* expected) {
    for_each(image.count, Col2Im{Slide(shape), matrix, image, expected});
}

void choose_indices(const PoolShape& shape, bool numbers_pixels, const TensorView& indices) {
    const IndexForm form{layout_of_x(shape), numbers_pixels};
    for_each(indices.count / form.words(), ChooseIndex{Slide(shape), form, indices});
}

}  // namespace ck::profiler
