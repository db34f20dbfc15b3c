// The typed operators, used as MIOpen uses them: it asks with null pointers, stores a type string, and finds that
// again.
#include <numeric>
#include <set>

#include "ck/library/tensor_operation_instance/gpu/batchnorm_backward.hpp"
#include "ck/library/tensor_operation_instance/gpu/batchnorm_infer.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_backward_data.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_backward_weight.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_forward_bias_clamp.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_forward_clamp.hpp"
#include "ck/tensor_operation/gpu/device/device_conv_fwd_bias_activation.hpp"
#include "ck/utility/numeric_limits.hpp"
#include "support/typed_client.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

/// A 3 x 2 filter that keeps the height of the image, and takes 1 from its width.
template <class Index>
struct Layer {
    using Axes = std::array<Index, 5>;
    static constexpr Index n = 2, c = 4, k = 8, height = 9, width = 7;

    Index groups;
    Axes x{groups, n, c, height, width}, w{groups, k, c, 3, 2}, y{groups, n, k, height, width - 1};
    Axes x_strides{c, height* width* groups* c, 1, width* groups* c, groups* c},
        w_strides{k * 6 * c, 6 * c, 1, 2 * c, c},
        y_strides{k, height*(width - 1) * groups* k, 1, (width - 1) * groups* k, groups* k};
    std::array<Index, 2> ones{1, 1}, pads{1, 0};

    static std::size_t count(const Axes& lengths) {
        return lengths[0] * lengths[1] * lengths[2] * lengths[3] * lengths[4];
    }

    /// NGCHW, GKCYX and NGKHW.
    Layer channels_first() const {
        const auto planar = [&](const Axes& lengths) {
            const Index plane = lengths[3] * lengths[4];
            return Axes{lengths[2] * plane, groups * lengths[2] * plane, plane, lengths[4], 1};
        };
        return {groups, x, w, y, planar(x), {k * c * 6, c * 6, 6, 2, 1}, planar(y)};
    }

    /// Calls visit(place in x, place in w, place in y) for each product.
    template <class Visit>
    void for_each_product(Visit visit) const {
        const auto place = [](const Axes& strides, const Axes& at) {
            return std::inner_product(at.begin(), at.end(), strides.begin(), Index{0});
        };
        for (Index i = 0; i < static_cast<Index>(count(y)) * c * 6; ++i) {
            Index rest = i;
            const auto next = [&](Index length) { return std::exchange(rest, rest / length) % length; };
            const Index g = next(groups), image = next(n), in = next(c), out = next(k), row = next(height),
                        column = next(width - 1), tap_row = next(3), tap_column = next(2);
            if (row + tap_row < 1 || row + tap_row > height) continue;
            visit(place(x_strides, {g, image, in, row + tap_row - 1, column + tap_column}),
                  place(w_strides, {g, out, in, tap_row, tap_column}), place(y_strides, {g, image, out, row, column}));
        }
    }

    Floats forward(const Floats& image, const Floats& weights) const {
        Floats sums(count(y));
        for_each_product([&](Index in, Index tap, Index out) { sums[out] += image[in] * weights[tap]; });
        return sums;
    }
};

class TypedAsMiopen : public TypedClient {
protected:
    /// The entries that support ask(entry). Their type strings must tell them apart.
    template <class Op, class Ask>
    static std::vector<std::unique_ptr<Op>> applicable(Ask ask) {
        std::set<std::string> names;
        std::vector<std::unique_ptr<Op>> found;
        for (auto& op : entries_of<Op>()) {
            // MIOpen appends + and the split to a name.
            EXPECT_EQ(op->GetTypeString().find('+'), std::string::npos);
            EXPECT_TRUE(names.insert(op->GetTypeString()).second) << op->GetTypeIdName();
            const auto argument = ask(*op);
            std::size_t bytes = op->GetWorkSpaceSize(argument.get());
            if (bytes != 0) op->SetWorkSpacePointer(argument.get(), &bytes);
            if (op->IsSupportedArgument(argument.get())) found.push_back(std::move(op));
        }
        return found;
    }

    template <class T, class Compute>
    void expect_relu_after_bias(float bias_scale) {
        using Op = DeviceGroupedConvFwdMultipleABD<2, NHWGC, GKYXC, Tuple<NHWGK>, NHWGK, T, T, Tuple<T>, T, P, P,
                                                   AddClamp, Compute, Compute>;
        const Layer<index_t> layer{2};
        Floats biases = small_integers<float>(layer.groups * layer.k, 3);
        for (float& bias : biases) bias *= bias_scale;
        const Mirrored<T> x(layer.count(layer.x), 1), w(layer.count(layer.w), 2), y(layer.count(layer.y), 0),
            bias(biases);
        Floats expected = layer.forward(x.values, w.values);
        for (std::size_t i = 0; i < expected.size(); ++i)
            expected[i] = std::max(expected[i] + bias[i % biases.size()], 0.0F);
        const auto make = [&](Op& op, const void* in, const void* weights, const void* d, void* out) {
            const std::array<index_t, 5> bias_strides{layer.k, 0, 1, 0, 0};
            y.spoil();
            return op.MakeArgumentPointer(in, weights, {d}, out, layer.x, layer.x_strides, layer.w, layer.w_strides,
                                          {layer.y}, {bias_strides}, layer.y, layer.y_strides, layer.ones, layer.ones,
                                          layer.pads, layer.pads, {}, {}, AddClamp{0, NumericLimits<T>::Max()});
        };
        run_each(
            applicable<Op>([&](Op& op) { return make(op, nullptr, nullptr, nullptr, nullptr); }),
            [&](Op& op) { return make(op, x.data(), w.data(), bias.data(), y.data()); },
            [&] { EXPECT_TRUE(y.holds(Mirrored<T>(expected).values)); });
    }

    template <class In, class Weights, class Out, class Index>
    void expect_gradients(const Layer<Index>& layer) {
        using ToData =
            DeviceGroupedConvBwdDataMultipleD<2, Out, Weights, Tuple<>, In, F32, F32, Tuple<>, F32, P, P, P, tf32_t>;
        using ToWeights = DeviceGroupedConvBwdWeight<2, In, Weights, Out, F32, F32, F32, P, P, P>;
        const Mirrored<F32> x(layer.count(layer.x), 1), w(layer.count(layer.w), 2), dy(layer.count(layer.y), 3),
            dx(x.values), dw(w.values);
        Floats for_x(x.values.size()), for_w(w.values.size());
        layer.for_each_product([&](Index in, Index tap, Index out) {
            for_x[in] += dy[out] * w[tap];
            for_w[tap] += dy[out] * x[in];
        });
        // -1 leaves the split to the library.
        for (const index_t split : {-1, 4}) {
            const auto to_data = [&](ToData& op) {
                dx.spoil();
                return op.MakeArgumentPointer(dy.data(), w.data(), {}, dx.data(), layer.y, layer.y_strides, layer.w,
                                              layer.w_strides, {}, {}, layer.x, layer.x_strides, layer.ones, layer.ones,
                                              layer.pads, layer.pads, {}, {}, {}, split);
            };
            run_each(applicable<ToData>(to_data), to_data, [&] { EXPECT_TRUE(dx.holds(for_x)); });
            const auto to_weights = [&](ToWeights& op) {
                dw.spoil();
                return op.MakeArgumentPointer(x.data(), dw.data(), dy.data(), layer.x, layer.x_strides, layer.w,
                                              layer.w_strides, layer.y, layer.y_strides, layer.ones, layer.ones,
                                              layer.pads, layer.pads, {}, {}, {}, split);
            };
            run_each(applicable<ToWeights>(to_weights), to_weights, [&] { EXPECT_TRUE(dw.holds(for_w)); });
        }
    }
};

TEST_F(TypedAsMiopen, ABiasIsTaggedLikeTheOutput) {
    expect_relu_after_bias<F16, F16>(1);
    expect_relu_after_bias<F32, tf32_t>(1);
}

TEST_F(TypedAsMiopen, TheBoundOfAReluInBf16IsAValueAndNotItsBits) { expect_relu_after_bias<BF16, BF16>(1e6F); }

TEST_F(TypedAsMiopen, AClampTakesChannelsFirst) {
    using Op = DeviceGroupedConvFwdMultipleABD<2, NGCHW, GKCYX, Tuple<>, NGKHW, F16, F16, Tuple<>, F16, P, P, Clamp>;
    const auto layer = Layer<long_index_t>{3}.channels_first();
    const Mirrored<F16> x(layer.count(layer.x), 1), w(layer.count(layer.w), 2), y(layer.count(layer.y), 0);
    Floats expected = layer.forward(x.values, w.values);
    for (float& value : expected) value = std::clamp(value, -3.0F, 5.0F);
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            y.spoil();
            return op.MakeArgumentPointer(x.data(), w.data(), {}, y.data(), layer.x, layer.x_strides, layer.w,
                                          layer.w_strides, {}, {}, layer.y, layer.y_strides, layer.ones, layer.ones,
                                          layer.pads, layer.pads, {}, {}, Clamp{-3, 5});
        },
        [&] { EXPECT_TRUE(y.holds(expected)); });
}

TEST_F(TypedAsMiopen, GradientsTakeASplitAndEitherIndex) {
    expect_gradients<NHWGC, GKYXC, NHWGK>(Layer<long_index_t>{2});
    expect_gradients<NGCHW, GKCYX, NGKHW>(Layer<index_t>{2}.channels_first());
}

TEST_F(TypedAsMiopen, AGradientWithADTakesLongIndicesOrBareBraces) {
    using Op = DeviceGroupedConvBwdWeightMultipleD<1, NWGC, GKXC, NWGK, Tuple<GKXC>, F32, F32, F32, Tuple<F32>, P,
                                                   Bilinear, P>;
    using Long = std::array<long_index_t, 4>;
    const Mirrored<F32> x({1, 2, 3, 4}), dy({1, 10, 100}), d(Floats{5, 7}), dw(Floats(2));
    const auto check = [&] {
        EXPECT_TRUE(dw.holds({2 * 321 - 5, 2 * 432 - 7}));
        dw.spoil();
    };
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            const Long step{0, long_index_t{1} << 33, 1, 1}, taps{1, 1, 1, 2};
            return op.MakeArgumentPointer(x.data(), dw.data(), dy.data(), {d.data()}, {1, 1, 1, 4}, step, taps, step,
                                          {1, 1, 1, 3}, step, {taps}, {step}, {1}, {1}, {0}, {0}, {}, {2, -1}, {}, 1);
        },
        check);
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            return op.MakeArgumentPointer(x.data(), dw.data(), dy.data(), {d.data()}, {1, 1, 1, 4}, {0, 0, 1, 1},
                                          {1, 1, 1, 2}, {0, 0, 1, 1}, {1, 1, 1, 3}, {0, 0, 1, 1}, {{{1, 1, 1, 2}}},
                                          {{{0, 0, 1, 1}}}, {1}, {1}, {0}, {0}, {}, {2, -1}, {}, 1);
        },
        check);
}

TEST_F(TypedAsMiopen, ATensorPast2GiBFindsAnEntryByItsName) {
    const auto op = std::move(entries_of<Forward<F16, F16, F16>>().at(0));
    EXPECT_NE(op->GetTypeString().find("Large_Tensor"), std::string::npos);
    const std::array<long_index_t, 6> image{1, 256, 64, 64, 64, 64}, strides{64, 1 << 24, 1, 1 << 18, 1 << 12, 64};
    const auto argument = op->MakeArgumentPointer(nullptr, nullptr, {}, nullptr, image, strides, {1, 64, 64, 1, 1, 1},
                                                  {4096, 64, 1, 64, 64, 64}, {}, {}, image, strides, {1, 1, 1},
                                                  {1, 1, 1}, {0, 0, 0}, {0, 0, 0}, {}, {}, {});
    EXPECT_TRUE(op->IsSupportedArgument(argument.get())) << op->GetRefusalReason(argument.get());
    EXPECT_THROW(op->MakeInvokerPointer()->Run(argument.get()), Error);
}

TEST_F(TypedAsMiopen, BiasAndReluComeFromAFunctionOfTheLibrary) {
    std::vector<DeviceConvFwdBiasActivationPtr<P, P, AddRelu>> entries;
    add_device_conv2d_fwd_xdl_c_shuffle_bias_relu_nhwc_kyxc_nhwk_f16_instances(entries);
    const Layer<index_t> layer{1};
    const Mirrored<F16> x(layer.count(layer.x), 1), w(layer.count(layer.w), 2), y(layer.count(layer.y), 0),
        bias(layer.k, 3);
    Floats expected = layer.forward(x.values, w.values);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = std::max(expected[i] + bias[i % layer.k], 0.0F);
    run_each(
        entries,
        [&](auto& op) {
            y.spoil();
            return op.MakeArgumentPointer(x.data(), w.data(), y.data(), bias.data(), layer.n, layer.k, layer.c, {9, 7},
                                          {3, 2}, {9, 6}, {1, 1}, {1, 1}, {1, 0}, {1, 0}, {}, {}, {});
        },
        [&] { EXPECT_TRUE(y.holds(expected)); });
}

TEST_F(TypedAsMiopen, NormsAnswerWithoutTensors) {
    using Forward = DeviceNormalizationFwd<F16, F16, F16, F16, F32, P, 2, 1>;
    const auto layer_norm = [](Forward& op) {
        return op.MakeArgumentPointer({64, 256}, {256, 1}, {0, 1}, {0, 1}, {256, 1}, {1}, {1}, {1}, 1e-5, nullptr,
                                      nullptr, nullptr, nullptr, nullptr, nullptr, {});
    };
    const auto found = applicable<Forward>(layer_norm);
    ASSERT_GT(found.size(), 1);
    EXPECT_THROW(found[0]->MakeInvokerPointer()->Run(layer_norm(*found[0]).get()), Error);

    const std::array<index_t, 4> lengths{2, 4, 4, 8}, strides{128, 32, 8, 1}, small{0, 0, 0, 1};
    using Training = DeviceBatchNormFwd<F16, F16, F32, F16, F16, F32, P, 4, 3>;
    const auto training = [&](Training& op) {
        return op.MakeArgumentPointer(lengths, strides, strides, {0, 1, 2}, {8}, {1}, {1}, {1}, nullptr, nullptr,
                                      nullptr, 0, {}, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    };
    EXPECT_GT(applicable<Training>(training).size(), 1);
    using Backward = DeviceBatchNormBwd<F16, F32, F32, F32, F16, F32, F32, P, 4, 3>;
    const auto backward = [&](Backward& op) {
        return op.MakeArgumentPointer(lengths, strides, strides, strides, {0, 1, 2}, {8}, {1}, {1}, {1}, nullptr,
                                      nullptr, nullptr, nullptr, nullptr, 0, {}, nullptr, nullptr, nullptr);
    };
    EXPECT_GT(applicable<Backward>(backward).size(), 1);
    using Inference = DeviceElementwise<Tuple<F16, F32, F32, F16, F16>, Tuple<F16>, NormalizeInInfer, 4>;
    const auto inference = [&](Inference& op) {
        return op.MakeArgumentPointer(lengths, {strides, small, small, small, small}, {strides}, {}, {}, {});
    };
    EXPECT_GT(applicable<Inference>(inference).size(), 1);
}

}  // namespace
}  // namespace ck::test
