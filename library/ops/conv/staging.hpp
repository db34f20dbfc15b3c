// What the host sides of all convolution kernels share. A tensor that a kernel cannot address is staged: it gets a
// packed, channels-last copy in the workspace, and the kernel sees only that. An operand with an addend is staged too.
#pragma once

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
};

enum class Role : std::uint8_t { a, b, result };

struct ConvFamily {
    /// True if the kernel can use the tensor where it lies.
    bool (*takes)(const ConvRequest&, const ConvTensor&, Role);
    /// The channels of a staged pixel are padded to a multiple of this.
    int staged_bytes;
    Support (*support)(const ConvRequest&);
    LaunchSetup (*set_up)(const ConvRequest&, const Knobs&);
    void (*launch)(const ConvRequest&, const LaunchSetup&, std::byte* workspace, hipStream_t);
    void (*copy_layout)(const LayoutCopy&, const Device&, hipStream_t);
};

class Staging {
public:
    static constexpr std::size_t alignment = 256;

    /// Without arguments, it has everything but the pointers.
    Staging(const ConvFamily& family, const Request& request, const Arguments* arguments = nullptr)
        : conv(static_cast<const ConvGeometry&>(request.problem).conv), staged_bytes_(family.staged_bytes) {
        conv.steps = request.steps;
        if (arguments != nullptr) bind(*arguments);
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
        for (LayoutCopy& copy : after) std::swap(copy.from, copy.to);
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
        LayoutCopy copy{tensor, tensor, conv.groups, addend};
        const ImageStrides& given = copy.from.strides;
        // A bias stays one pixel.
        if (&tensor != &conv.a && &tensor != &conv.b &&
            (given.n | given.spatial[0] | given.spatial[1] | given.spatial[2]) == 0 && !tensor.is_filter) {
            copy.to.images = copy.to.lengths[0] = copy.to.lengths[1] = copy.to.lengths[2] = 1;
        }
        const int element_bytes = size_of(tensor.type);
        std::int64_t span = round_up(std::int64_t{tensor.channels}, larger(staged_bytes_ / element_bytes, 1));
        const auto step = [&](int length) { return length > 1 ? std::exchange(span, span * length) : 0; };
        ImageStrides packed;
        if (!tensor.is_filter) packed.group = step(conv.groups);
        if (double(span) * copy.to.pixels() > INT_MAX) {
            support = refuse(tensor.name,
                             " must be copied for this instance, and one image would span 2^31 elements or more; use "
                             "the general instance");
            return;
        }
        for (int axis = 2; axis >= 0; --axis) packed.spatial[axis] = static_cast<int>(step(copy.to.lengths[axis]));
        packed.n = step(copy.to.images);
        if (tensor.is_filter) packed.group = step(conv.groups);

        tensor.strides = copy.to.strides = packed;
        tensor.alignment = 16;
        tensor.data = copy.to.data = workspace_ == nullptr ? nullptr : rest();
        bytes += round_up(static_cast<std::size_t>(span) * element_bytes, alignment);
        copies.push_back(copy);
    }

    int staged_bytes_;
    std::byte* workspace_ = nullptr;
};

inline Support support_staged(const ConvFamily& family, const Request& request) {
    const Staging staging(family, request);
    return staging.support ? family.support({request.kernel, staging.conv, request.device}) : staging.support;
}

inline LaunchSetup set_up_staged(const ConvFamily& family, const Request& request, const Knobs& knobs) {
    const Staging staging(family, request);
    LaunchSetup setup = family.set_up({request.kernel, staging.conv, request.device}, knobs_for(staging.conv, knobs));
    setup.workspace_bytes += staging.bytes;
    if (setup.workspace_bytes > 0) setup.workspace_bytes += Staging::alignment;
    constexpr double launch_seconds = 2e-6, passes = 4;
    setup.estimated_seconds += launch_seconds * double(staging.before.size() + staging.after.size()) +
                               passes * double(staging.bytes) / request.device.memory_bytes_per_second;
    return setup;
}

inline void launch_staged(const ConvFamily& family, const Request& request, const LaunchSetup& setup,
                          const Arguments& arguments, hipStream_t stream) {
    const Staging staging(family, request, &arguments);
    for (const LayoutCopy& copy : staging.before) family.copy_layout(copy, request.device, stream);
    family.launch({request.kernel, staging.conv, request.device}, setup, staging.rest(), stream);
    for (const LayoutCopy& copy : staging.after) family.copy_layout(copy, request.device, stream);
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
