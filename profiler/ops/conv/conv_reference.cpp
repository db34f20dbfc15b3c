#include "ops/conv/conv_reference.hpp"

#include "ck/instances/device_buffer.hpp"
#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"

namespace ck::profiler {
namespace {

using Index = std::int64_t;

struct Axis {
    int input = 1, output = 1, taps = 1, stride = 1, dilation = 1, pad = 0;

    /// The input that a tap of an output meets, or -1.
    CK_HOST_DEVICE int input_of(int out, int tap) const {
        const Index place = Index{out} * stride + Index{tap} * dilation - pad;
        return place >= 0 && place < input ? static_cast<int>(place) : -1;
    }
    /// The output that meets an input with this tap, or -1.
    CK_HOST_DEVICE int output_of(int in, int tap) const {
        const int distance = in + pad - tap * dilation;
        return distance >= 0 && distance % stride == 0 && distance / stride < output ? distance / stride : -1;
    }
};

/// The operands are copied to doubles with their axes in an order that lets neighbouring indices read neighbours:
/// x[n][pixel][g][c], y[n][pixel][g][k], and w[tap][the summed channel][g][the other channel].
struct Operands {
    Index groups, n, c, k;
    Axis d, h, w;
    const double* a;
    const double* b;

    CK_HOST_DEVICE Index inputs() const { return Index{d.input} * h.input * w.input; }
    CK_HOST_DEVICE Index outputs() const { return Index{d.output} * h.output * w.output; }
    CK_HOST_DEVICE Index taps() const { return Index{d.taps} * h.taps * w.taps; }
};

/// Forward, an index is an element of y. Backward for data, it is one of x.
struct SumWindow : Operands {
    bool is_forward;
    double* expected;

    CK_HOST_DEVICE int across(const Axis& axis, int own, int tap) const {
        return is_forward ? axis.input_of(own, tap) : axis.output_of(own, tap);
    }
    CK_HOST_DEVICE int own_length(const Axis& axis) const { return is_forward ? axis.output : axis.input; }
    CK_HOST_DEVICE int other_length(const Axis& axis) const { return is_forward ? axis.input : axis.output; }

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index own_channels = groups * (is_forward ? k : c), summed = is_forward ? c : k,
                    pixels = is_forward ? outputs() : inputs();
        const Index channel = index % own_channels, group = channel / (is_forward ? k : c),
                    image = index / own_channels / pixels;
        const auto pixel = static_cast<int>(index / own_channels % pixels);
        const double* weights = b + channel;
        double sum = 0;
        for (int tap = 0; tap < taps(); ++tap, weights += summed * own_channels) {
            const int z = across(d, pixel / own_length(w) / own_length(h), tap / w.taps / h.taps),
                      y = across(h, pixel / own_length(w) % own_length(h), tap / w.taps % h.taps),
                      x = across(w, pixel % own_length(w), tap % w.taps);
            if (z < 0 || y < 0 || x < 0) continue;
            const double* values =
                a + ((((image * other_length(d) + z) * other_length(h) + y) * other_length(w) + x) * groups + group) *
                        summed;
            for (Index i = 0; i < summed; ++i) sum += values[i] * weights[i * own_channels];
        }
        expected[(image * own_channels + channel) * pixels + pixel] = sum;
    }
};

/// An index is an element of w and one of `parts` shares of the rows of y.
struct SumPixels : Operands {
    Index parts;
    double* sums;

    CK_HOST_DEVICE void operator()(Index index) const {
        const Index channel = index % (groups * c), group = channel / c, filter = group * k + index / (groups * c) % k;
        const auto tap = static_cast<int>(index / (groups * c * k) % taps());
        const Index part = index / (groups * c * k * taps());
        double sum = 0;
        for (Index row = part; row < n * d.output * h.output; row += parts) {
            const int z = d.input_of(static_cast<int>(row / h.output % d.output), tap / w.taps / h.taps),
                      y = h.input_of(static_cast<int>(row % h.output), tap / w.taps % h.taps);
            const Index input_row = (row / h.output / d.output * d.input + z) * h.input + y;
            for (int out = 0; z >= 0 && y >= 0 && out < w.output; ++out) {
                const int x = w.input_of(out, tap % w.taps);
                if (x >= 0)
                    sum += a[(row * w.output + out) * groups * k + filter] *
                           b[(input_row * w.input + x) * groups * c + channel];
            }
        }
        sums[((filter * c + channel % c) * taps() + tap) * parts + part] = sum;
    }
};

/// Adds the parts of each sum, and applies the formula.
struct Finish {
    const double* sums;
    Index parts;
    Formula formula;
    TensorView ds[max_d_tensors];
    double* expected;

    CK_HOST_DEVICE void operator()(Index index) const {
        double sum = 0;
        for (Index part = 0; part < parts; ++part) sum += sums[index * parts + part];
        expected[index] =
            formula(sum, [&](int d) { return read_element(ds[d].data, ds[d].type, ds[d].offset(index)); });
    }
};

struct Round {
    double* values;
    DataType type;
    CK_HOST_DEVICE void operator()(Index index) const { values[index] = rounded_to(type, values[index]); }
};

/// `before` and `after` are the tensor's first three axes, as they are to come around the spatial ones.
DeviceBuffer widened(const TensorView& tensor, DataType compute, Sizes before, const Sizes& after) {
    for (int axis = 3; axis < tensor.rank; ++axis) before.push_back(axis);
    before.insert(before.end(), after.begin(), after.end());
    TensorView reordered = tensor;
    for (int axis = 0; axis < tensor.rank; ++axis) {
        reordered.lengths[axis] = tensor.lengths[before[axis]];
        reordered.strides[axis] = tensor.strides[before[axis]];
    }
    DeviceBuffer values(tensor.count * sizeof(double));
    widen_tensor(reordered, static_cast<double*>(values.data()));
    if (size_of(compute) < size_of(tensor.type))
        for_each(tensor.count, Round{static_cast<double*>(values.data()), compute});
    return values;
}

}  // namespace

void compute_reference(const Problem& problem, const Formula& formula, std::span<const TensorView> inputs,
                       double* expected) {
    const Signature& signature = problem.signature();
    const ConvShape& shape = conv_shape(problem);
    const bool is_forward = signature.op == Operator::conv_fwd, sums_pixels = signature.op == Operator::conv_bwd_weight;
    const DeviceBuffer a = widened(inputs[0], signature.a_compute, {0}, {1, 2});
    const DeviceBuffer b =
        sums_pixels ? widened(inputs[1], signature.b_compute, {0}, {1, 2})
                    : widened(inputs[1], signature.b_compute, {}, is_forward ? Sizes{2, 0, 1} : Sizes{1, 0, 2});
    Axis axes[3];
    for (std::size_t i = 0; i < shape.input.size(); ++i) {
        const auto at = [i](const Sizes& values) { return static_cast<int>(values[i]); };
        axes[3 - shape.input.size() + i] = {
            at(shape.input),          at(shape.output),           at(shape.filter.lengths),
            at(shape.filter.strides), at(shape.filter.dilations), at(shape.filter.left_pads)};
    }
    const Operands sizes{shape.groups,
                         shape.n,
                         shape.c,
                         shape.k,
                         axes[0],
                         axes[1],
                         axes[2],
                         static_cast<const double*>(a.data()),
                         static_cast<const double*>(b.data())};
    Finish finish{.sums = expected, .parts = 1, .formula = formula, .ds = {}, .expected = expected};
    std::ranges::copy(inputs.subspan(2, formula.d_count), finish.ds);

    const Index count =
        shape.groups * (sums_pixels ? shape.k * shape.c * sizes.taps()
                                    : shape.n * (is_forward ? shape.k * sizes.outputs() : shape.c * sizes.inputs()));
    DeviceBuffer partial_sums;
    if (sums_pixels) {
        // Enough indices to fill a GPU.
        finish.parts = CK_BACKEND_CPU ? 1 : std::clamp<Index>((1 << 20) / count, 1, 1024);
        if (finish.parts > 1) partial_sums = DeviceBuffer(count * finish.parts * sizeof(double));
        double* const sums = finish.parts > 1 ? static_cast<double*>(partial_sums.data()) : expected;
        finish.sums = sums;
        for_each(count * finish.parts, SumPixels{sizes, finish.parts, sums});
    } else {
        for_each(count, SumWindow{sizes, is_forward, expected});
    }
    for_each(count, finish);
    throw_on_failure(hipDeviceSynchronize(), "computing the reference");
}

}  // namespace ck::profiler
