// What the host sides of all convolution kernels share. A tensor that a kernel cannot address is staged: it gets a
// packed, channels-last copy in the workspace, and the kernel sees only that. An operand with an addend is staged too.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "ops/conv/rules.hpp"

namespace ck::detail {

struct ConvRequest {
    const void* kernel;
    const Conv& conv;
    const Device& device;
};

/// Copies a tensor to one of the same lengths.
struct LayoutCopy {
    ConvTensor from, to;
    int groups;
    Addend addend;
    /// Elements after the channels of each pixel that are the workspace's own, and may hold anything.
    int from_padding = 0, to_padding = 0;
};

enum class Role : std::uint8_t { a, b, result };

/// What lies together in a staged pixel.
enum class Innermost : std::uint8_t { channels, groups };

struct ConvFamily {
    /// True if the kernel can use the tensor where it lies.
    bool (*takes)(const ConvRequest&, const ConvTensor&, Role);
    /// The channels of a staged pixel are padded to a multiple of this.
    int staged_bytes;
    Support (*support)(const ConvRequest&);
    LaunchSetup (*set_up)(const ConvRequest&, const Knobs&);
    void (*launch)(const ConvRequest&, const LaunchSetup&, std::byte* workspace, hipStream_t);
    void (*copy_layouts)(std::span<const LayoutCopy>, const Device&, hipStream_t);
    /// Optional. True if the kernel reads the filter along K backward for data. It then sees K and C exchanged.
    bool (*transposes_filter)(const ConvRequest&) = nullptr;
    Innermost innermost = Innermost::channels;
};

/// The tensor as it would be staged, with a multiple of this many channels. Nothing if an image would be too large.
inline std::optional<ConvTensor> packed_like(ConvTensor tensor, int groups, int multiple,
                                             Innermost innermost = Innermost::channels) {
    std::int64_t span = round_up(std::int64_t{tensor.channels}, multiple);
    const auto step = [&](int length) { return length > 1 ? std::exchange(span, span * length) : 0; };
    ImageStrides& packed = tensor.strides = {};
    if (!tensor.is_filter) packed.group = step(groups);
    if (!tensor.is_filter && innermost == Innermost::groups && groups > 1)
        packed = {.group = 1, .c = tensor.channels > 1 ? groups : 1};
    if (double(span) * tensor.pixels() > INT_MAX) return std::nullopt;
    for (int axis = 2; axis >= 0; --axis) packed.spatial[axis] = static_cast<int>(step(tensor.lengths[axis]));
    packed.n = step(tensor.images);
    if (tensor.is_filter) packed.group = step(groups);
    tensor.alignment = 16;
    return tensor;
}

class Staging {
public:
    static constexpr std::size_t alignment = 256;

    /// Without arguments, it has everything but the pointers.
    Staging(const ConvFamily& family, const Request& request, const Arguments* arguments = nullptr)
        : conv(static_cast<const ConvGeometry&>(request.problem).conv), family_(family) {
        conv.steps = request.steps;
        if (arguments != nullptr) bind(*arguments);
        if (family.transposes_filter != nullptr && family.transposes_filter({request.kernel, conv, request.device})) {
            if (conv.b.strides.n > INT_MAX)
                support = refuse("the filters of w are 2^31 elements apart or more; use the general instance");
            std::swap(conv.b.images, conv.b.channels);
            conv.b.strides.c = static_cast<int>(std::exchange(conv.b.strides.n, conv.b.strides.c));
        }
        const Conv given = conv;
        const auto takes = [&](const ConvTensor& tensor, Role role) {
            return family.takes({request.kernel, given, request.device}, tensor, role);
        };
        const Signature& signature = request.problem.signature;
        const auto stage_operand = [&](ConvTensor& tensor, Role role, bool has_addend, Addend Arguments::* addend) {
            if (!has_addend && takes(tensor, role)) return;
            stage(tensor, before, has_addend && arguments != nullptr ? arguments->*addend : Addend{});
        };
        stage_operand(conv.a, Role::a, signature.a.size() > 1, &Arguments::a_addend);
        stage_operand(conv.b, Role::b, signature.b.size() > 1, &Arguments::b_addend);
        for (ConvTensor& d : conv.ds) {
            if (!takes(d, Role::result)) stage(d, before);
        }
        if (!takes(conv.out, Role::result)) stage(conv.out, after);
        for (LayoutCopy& copy : after) {
            std::swap(copy.from, copy.to);
            std::swap(copy.from_padding, copy.to_padding);
        }
    }

    /// What is left of the workspace.
    std::byte* rest() const { return workspace_ + bytes; }

    Conv conv;
    std::vector<LayoutCopy> before, after;
    std::size_t bytes = 0;
    Support support;

private:
    void bind(const Arguments& arguments) {
        conv.a.data = arguments.a;
        conv.b.data = arguments.b;
        conv.out.data = arguments.out;
        for (std::size_t i = 0; i < conv.ds.size(); ++i) conv.ds[i].data = arguments.ds[i];
        conv.epilogue = conv.steps ? FunctorBytes::of(*conv.steps) : arguments.epilogue.bytes();
        workspace_ = static_cast<std::byte*>(arguments.workspace.data);
        if (workspace_ != nullptr) workspace_ += -reinterpret_cast<std::uintptr_t>(workspace_) % alignment;
    }

    void stage(ConvTensor& tensor, std::vector<LayoutCopy>& copies, Addend addend = {}) {
        if (tensor.images == 0) return;
        ConvTensor wanted = tensor;
        const ImageStrides& given = tensor.strides;
        // A bias stays one pixel.
        if (&tensor != &conv.a && &tensor != &conv.b &&
            (given.n | given.spatial[0] | given.spatial[1] | given.spatial[2]) == 0 && !tensor.is_filter) {
            wanted.images = wanted.lengths[0] = wanted.lengths[1] = wanted.lengths[2] = 1;
        }
        const int multiple = larger(family_.staged_bytes / size_of(tensor.type), 1);
        std::optional<ConvTensor> packed = packed_like(wanted, conv.groups, multiple, family_.innermost);
        if (!packed) {
            support = refuse(tensor.name,
                             " must be copied for this instance, and one image would span 2^31 elements or more; use "
                             "the general instance");
            return;
        }
        const int padded = round_up(tensor.channels, multiple);
        packed->data = workspace_ == nullptr ? nullptr : rest();
        copies.push_back({tensor, *packed, conv.groups, addend, 0, conv.groups == 1 ? padded - tensor.channels : 0});
        tensor.strides = packed->strides;
        tensor.alignment = packed->alignment;
        tensor.data = packed->data;
        bytes += round_up(std::size_t(padded) * conv.groups * wanted.images * wanted.pixels() * size_of(tensor.type),
                          alignment);
    }

    const ConvFamily& family_;
    std::byte* workspace_ = nullptr;
};

inline double bytes_of(const ConvTensor& tensor, int groups) {
    return double(tensor.images) * tensor.pixels() * groups * tensor.channels * size_of(tensor.type);
}

/// A copy that fits in the cache is cheaper, since one end of it never meets memory.
inline double copy_seconds(double bytes, const Device& device) {
    const double uncached = bytes / (bytes + 0.38 * double(device.cache_bytes) + 1);
    return 1.7e-6 + (2 + 0.61 * uncached) * bytes / device.memory_bytes_per_second;
}

inline Support support_staged(const ConvFamily& family, const Request& request) {
    const Staging staging(family, request);
    return staging.support ? family.support({request.kernel, staging.conv, request.device}) : staging.support;
}

inline LaunchSetup set_up_staged(const ConvFamily& family, const Request& request, const Knobs& knobs) {
    const Staging staging(family, request);
    LaunchSetup setup = family.set_up({request.kernel, staging.conv, request.device}, knobs_for(staging.conv, knobs));
    setup.workspace_bytes += staging.bytes;
    if (setup.workspace_bytes > 0) setup.workspace_bytes += Staging::alignment;
    for (const std::vector<LayoutCopy>* copies : {&staging.before, &staging.after}) {
        double bytes = 0;
        for (const LayoutCopy& copy : *copies) bytes += bytes_of(copy.to, copy.groups);
        if (!copies->empty()) setup.estimated_seconds += copy_seconds(bytes, request.device);
    }
    return setup;
}

inline void launch_staged(const ConvFamily& family, const Request& request, const LaunchSetup& setup,
                          const Arguments& arguments, hipStream_t stream) {
    const Staging staging(family, request, &arguments);
    family.copy_layouts(staging.before, request.device, stream);
    family.launch({request.kernel, staging.conv, request.device}, setup, staging.rest(), stream);
    family.copy_layouts(staging.after, request.device, stream);
}

template <const ConvFamily& Family>
constexpr KernelFamily with_staging(const char* name) {
    return {name, [](const Request& request) { return support_staged(Family, request); },
            [](const Request& request, const Knobs& knobs) { return set_up_staged(Family, request, knobs); },
            [](const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
                launch_staged(Family, request, setup, arguments, stream);
            }};
}

/// Calls act(type as an integral_constant). Types that cannot have an addend are copied as one of their size.
template <class Act>
void with_copied_type(DataType type, Act act) {
    using enum DataType;
    if (type == bf16) return act(std::integral_constant<DataType, bf16>{});
    if (size_of(type) == 1) return act(std::integral_constant<DataType, i8>{});
    if (size_of(type) == 2) return act(std::integral_constant<DataType, f16>{});
    act(std::integral_constant<DataType, f32>{});
}

}  // namespace ck::detail
