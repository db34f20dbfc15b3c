// The kernels of a built convolution: one for each matrix unit or instruction set of the library's targets.
#pragma once

#include "ck/kernel/core/own_instance.hpp"
#include "ck_tile/builder/types.hpp"

#if CK_BACKEND_CPU
#include "ck/kernel/conv/cpu/instance.hpp"
#else
#include "ck/kernel/conv/tiled/instance.hpp"
#endif

namespace ck::detail::built {

using ck_tile::builder::ConvFwdSpecialization;

/// An algorithm as plain numbers. nvcc cannot name a kernel whose type holds a descriptor with an array in it.
template <int TileM, int TileN, int TileK, int WavesM, int WavesN, int Xdl, int ReadBytes, int VectorA, int VectorB,
          int VectorOut, int Prefetch, bool Interwave, int Filters, int Padding>
struct Algorithm {
    static constexpr Tile tile{TileM, TileN, TileK};
    static constexpr int xdl = Xdl;

    static std::string name() {
        return text("builder_", TileM, "x", TileN, "x", TileK, "_", WavesM, "x", WavesN, "_xdl", Xdl, "_", VectorA, "x",
                    VectorB, "x", VectorOut, "_read", ReadBytes, "_prefetch", Prefetch, Interwave ? "_interwave" : "",
                    "_filters", Filters, "_padding", Padding);
    }

#if !CK_BACKEND_CPU
    static constexpr tiled::Config config_for(tiled::Unit unit) {
        using enum tiled::Unit;
        Extent waves{WavesM, WavesN};
        // Waves of 32 lanes are twice as many.
        if (unit == fma || unit == mma || unit == wmma11 || unit == wmma12)
            (TileN / WavesN > 16 ? waves.n : waves.m) *= 2;
        return {.unit = unit,
                .tile = tile,
                .waves = waves,
                .vectors = {VectorA, VectorB, VectorOut},
                .pipeline = Interwave ? tiled::Pipeline::interwave : tiled::Pipeline::v1,
                .prefetch = Prefetch,
                .read = smaller(ReadBytes, unit == mma ? 8 : TileK / 2),
                .offsets = 64};
    }
#endif

    /// What the descriptor promised, which holds on every back end.
    static Support support(const Conv& conv) {
        constexpr auto filters = static_cast<ConvFwdSpecialization>(Filters);
        for (const AxisGeometry& axis : conv.axes) {
            const bool is_pointwise = axis.window == 1 && axis.left_pad == 0 && axis.right_pad == 0;
            const bool fits = filters == ConvFwdSpecialization::FILTER_3x3
                                  ? axis.window == 3 || (is_pointwise && axis.input == 1)
                              : filters == ConvFwdSpecialization::FILTER_1X1_PAD0
                                  ? is_pointwise
                                  : filters == ConvFwdSpecialization::DEFAULT || (is_pointwise && axis.stride == 1);
            if (!fits)
                return refuse("a filter of ", axis.window, " with stride ", axis.stride, " and pad ", axis.left_pad,
                              " is not what fwd_specialization allows; use DEFAULT");
        }
        constexpr std::string_view padded_sides[] = {"", "M", "N", "K", "MN", "MK", "NK", "MNK"};
        const GemmGeometry product = product_of(conv);
        for (const auto& [side, length, step] :
             {std::tuple{"M", product.m, TileM}, {"N", product.n, TileN}, {"K", product.k, TileK}}) {
            if (length % step != 0 && padded_sides[Padding % 8].find(side) == std::string_view::npos)
                return refuse("the product's ", side, " is ", length, " but gemm_specialization needs a multiple of ",
                              step, "; use MNKPadding");
        }
        Support support = require_channels(conv.a, larger(VectorA, VectorB));
        return support ? require_channels(conv.out, VectorOut) : support;
    }
};

template <class Spec>
struct Family {
#if CK_BACKEND_CPU
    using Plain = cpu::ConvInstance<Spec>;
#else
    using Plain = tiled::ConvInstance<Spec>;
#endif

    static Support support(const Request& request) {
        const Support promised = Spec::Built::support(static_cast<const ConvGeometry&>(request.problem).conv);
        return promised ? Plain::record.family->support(request) : promised;
    }

    static constexpr KernelFamily family{
        CK_BACKEND_CPU ? "cpu" : "tiled", support,
        [](const Request& request, const Knobs& knobs) { return Plain::record.family->set_up(request, knobs); },
        [](const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
            Plain::record.family->launch(request, setup, arguments, stream);
        }};

    static constexpr InstanceRecord record = [] {
        InstanceRecord own = Plain::record;
        own.family = &family;
        return own;
    }();
};

template <class Convolution, class BuiltAlgorithm, auto Choice>
struct Spec : Convolution {
    using Built = BuiltAlgorithm;
    static constexpr InstanceLabel label{"", ""};
#if CK_BACKEND_CPU
    static constexpr cpu::Config config{
        Choice, Choice == cpu::Isa::avx512 ? Tile{6, 64, 256} : Tile{4, Choice == cpu::Isa::avx2 ? 16 : 8, 256}};
#else
    static constexpr tiled::Config config = Built::config_for(Choice);
#endif
};

/// The quickest comes first.
template <class Convolution, class Built>
std::vector<Instance> instances() {
    std::vector<Instance> all;
#define CK_ADD(prefix, ...)                     \
    if constexpr (custom::is_built_for(prefix)) \
    all.push_back(custom::labelled<Family, Spec<Convolution, Built, (__VA_ARGS__)>>(prefix, Built::name(), prefix))
#if CK_BACKEND_CPU
    CK_ADD("avx512", cpu::Isa::avx512);
    CK_ADD("avx2", cpu::Isa::avx2);
    CK_ADD("portable", cpu::Isa::portable);
#else
    using Unit = tiled::Unit;
    constexpr bool is_f32 = Convolution::A::type == DataType::f32, is_i8 = Convolution::A::type == DataType::i8,
                   is_large = Built::xdl == 32;
    CK_ADD("sm_", is_f32 ? Unit::fma : Unit::mma);
    CK_ADD("gfx90a", is_large ? Unit::mfma32 : Unit::mfma16);
    CK_ADD("gfx942", is_i8 ? (is_large ? Unit::mfma32x16 : Unit::mfma16x32) : (is_large ? Unit::mfma32 : Unit::mfma16));
    CK_ADD("gfx950",
           is_f32 ? (is_large ? Unit::mfma32 : Unit::mfma16) : (is_large ? Unit::mfma32wide : Unit::mfma16wide));
    CK_ADD("gfx11", is_f32 ? Unit::fma : Unit::wmma11);
    CK_ADD("gfx12", is_f32 ? Unit::fma : Unit::wmma12);
#endif
#undef CK_ADD
    return all;
}

/// The first that the current device can run. Without a device or such an instance, the last, which then refuses.
inline Instance for_current_device(const std::vector<Instance>& all) {
    int devices = 0;
    if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) return all.back();
    const auto found = std::ranges::find_if(all, [](Instance one) {
        const std::vector<std::string> targets = one.targets();
        return std::ranges::find_first_of(targets, current_device().targets) != targets.end();
    });
    return found == all.end() ? all.back() : *found;
}

}  // namespace ck::detail::built
