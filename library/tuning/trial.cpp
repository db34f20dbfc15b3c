#include "tuning/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "ck/instances/detail/small_float.hpp"
#include "core/operator_info.hpp"
#include "core/pointers.hpp"

namespace ck::detail {
namespace {

using Bytes = std::vector<unsigned char>;

/// How the elements of one type are read, written and compared.
struct Codec {
    double (*read)(const unsigned char*);
    void (*write)(unsigned char*, int quarters);
    double relative_tolerance;
};

template <class Stored>
Stored load_element(const unsigned char* place) {
    Stored value;
    std::memcpy(&value, place, sizeof(value));
    return value;
}

template <class Stored>
void store_element(unsigned char* place, Stored value) {
    std::memcpy(place, &value, sizeof(value));
}

// Kernels may approximate an activation differently, and round the result the other way.
constexpr double activation_tolerance = 0x1p-9;

template <class Native>
constexpr Codec native_codec{
    [](const unsigned char* place) { return static_cast<double>(load_element<Native>(place)); },
    [](unsigned char* place, int quarters) {
        store_element(place, static_cast<Native>(std::is_integral_v<Native> ? quarters : quarters / 4.0));
    },
    std::is_integral_v<Native> ? 0 : activation_tolerance};

template <DataType Type, class Bits = std::conditional_t<Type == DataType::f16, std::uint16_t, std::uint8_t>>
constexpr Codec small_codec{
    [](const unsigned char* place) -> double { return SmallFloat<Type>::decode(load_element<Bits>(place)); },
    [](unsigned char* place, int quarters) { store_element(place, Bits(SmallFloat<Type>::encode(quarters / 4.0F))); },
    activation_tolerance + 1.0 / (1 << SmallFloat<Type>::mantissa_bits)};

constexpr Codec bf16_codec{
    [](const unsigned char* place) -> double { return bf16_to_float(load_element<std::uint16_t>(place)); },
    [](unsigned char* place, int quarters) { store_element(place, float_to_bf16(quarters / 4.0F)); },
    activation_tolerance + 0x1p-7};

Codec codec_of(DataType type) {
    using enum DataType;
    switch (type) {
        case f16: return small_codec<f16>;
        case bf16: return bf16_codec;
        case f64: return native_codec<double>;
        case i8: return native_codec<std::int8_t>;
        case u8:
        case i4:
        case u4: return native_codec<std::uint8_t>;
        case i32: return native_codec<std::int32_t>;
        case i64: return native_codec<std::int64_t>;
        case f8_ocp: return small_codec<f8_ocp>;
        case bf8_ocp: return small_codec<bf8_ocp>;
        case f8_fnuz: return small_codec<f8_fnuz>;
        case bf8_fnuz: return small_codec<bf8_fnuz>;
        default: return native_codec<float>;
    }
}

void fill_with_quarters(const DeviceBuffer& buffer, DataType type, unsigned seed) {
    // A prime, so that no stride falls in step with it.
    constexpr std::size_t period = 65521;
    const Codec codec = codec_of(type);
    std::minstd_rand random(seed);
    Bytes pattern(std::min(buffer.size(), period * size_of(type)));
    for (std::size_t i = 0; i < pattern.size(); i += size_of(type)) {
        codec.write(&pattern[i], static_cast<int>(random() % 9) - 4);
    }
    auto* data = static_cast<unsigned char*>(buffer.data());
    throw_on_failure(hipMemcpy(data, pattern.data(), pattern.size(), hipMemcpyHostToDevice), "filling a tensor");
    for (std::size_t done = pattern.size(); done < buffer.size(); done *= 2) {
        throw_on_failure(hipMemcpy(data + done, data, std::min(done, buffer.size() - done), hipMemcpyDeviceToDevice),
                         "filling a tensor");
    }
}

constexpr std::size_t piece_bytes = 1 << 22;

void download_piece(const DeviceBuffer& buffer, std::size_t start, Bytes& piece) {
    piece.resize(std::min(piece_bytes, buffer.size() - start));
    throw_on_failure(hipMemcpy(piece.data(), static_cast<const unsigned char*>(buffer.data()) + start, piece.size(),
                               hipMemcpyDeviceToHost),
                     "reading a result");
}

bool pieces_agree(const Bytes& first, const Bytes& second, DataType type, double spread) {
    if (first == second) return true;
    const Codec codec = codec_of(type);
    double slack = 0x1p-8;
    for (std::size_t i = 0; spread > 0 && i < second.size(); i += size_of(type)) {
        if (const double value = codec.read(&second[i]); std::isfinite(value))
            slack = std::max(slack, spread * std::abs(value));
    }
    for (std::size_t i = 0; i < first.size(); i += size_of(type)) {
        const double one = codec.read(&first[i]), other = codec.read(&second[i]);
        const double tolerance = codec.relative_tolerance * std::min(std::abs(one), std::abs(other)) + slack;
        if (one != other && !(std::abs(one - other) <= tolerance) && !(std::isnan(one) && std::isnan(other)))
            return false;
    }
    return true;
}

}  // namespace

Trial::Trial(const Problem& problem, const Arguments& callers, std::size_t workspace_bytes)
    : problem_(problem.data()), workspace_(workspace_bytes) {
    Arguments inputs = blank_arguments(problem_);
    inputs.epilogue = callers.epilogue;
    inputs.a_addend.scale = callers.a_addend.scale;
    inputs.b_addend.scale = callers.b_addend.scale;
    inputs.workspace = {workspace_.data(), workspace_.size()};
    for (const TensorExtent& tensor : problem_.tensors) {
        if (tensor.is_output() || !is_used(problem_, tensor)) continue;
        const bool is_callers = tensor.access == Access::read_structured;
        set_pointer(problem_, tensor, inputs, is_callers ? pointer_to(problem_, tensor, callers) : add_input(tensor));
    }
    first_ = make_side(inputs);
    second_ = make_side(inputs);
    throw_on_failure(hipDeviceSynchronize(), "preparing the tensors of a search");
}

const void* Trial::add_input(const TensorExtent& tensor) {
    const DeviceBuffer& buffer = inputs_.emplace_back(tensor.bytes);
    fill_with_quarters(buffer, tensor.type, inputs_.size());
    return buffer.data();
}

Trial::Side Trial::make_side(const Arguments& inputs) const {
    Side side{inputs, {}};
    for (const TensorExtent& tensor : problem_.tensors) {
        if (!tensor.is_output() || !is_used(problem_, tensor)) continue;
        // A large value would swallow what is added to it.
        const unsigned char poison = tensor.access == Access::added_to ? 0 : 0x55;
        side.outputs.push_back({DeviceBuffer(tensor.bytes), tensor.type, poison});
        set_pointer(problem_, tensor, side.arguments, side.outputs.back().buffer.data());
    }
    return side;
}

void Trial::run_on(const Side& side, const Plan& plan) const {
    for (const Output& output : side.outputs) {
        throw_on_failure(hipMemset(output.buffer.data(), output.poison, output.buffer.size()), "poisoning an output");
    }
    // What an earlier plan left there could stand in for work that this one skips.
    if (plan.workspace_bytes() > 0) {
        throw_on_failure(hipMemset(workspace_.data(), 0xff, plan.workspace_bytes()), "poisoning the workspace");
    }
    plan.launch(side.arguments);
    throw_on_failure(hipDeviceSynchronize(), "running it");
}

void Trial::run_candidate(const Plan& plan) { run_on(first_, plan); }

std::optional<bool> Trial::confirm_with(const Plan& witness) {
    run_on(second_, witness);
    bool agrees = true, has_written = false;
    Bytes first, second;
    for (std::size_t i = 0; i < first_.outputs.size(); ++i) {
        const Output& output = first_.outputs[i];
        for (std::size_t start = 0; start < output.buffer.size(); start += piece_bytes) {
            download_piece(output.buffer, start, first);
            download_piece(second_.outputs[i].buffer, start, second);
            agrees = agrees && pieces_agree(first, second, output.type, info_of(problem_.signature.op).spread);
            has_written =
                has_written || std::ranges::any_of(second, [&](unsigned char byte) { return byte != output.poison; });
        }
    }
    return has_written ? std::optional(agrees) : std::nullopt;
}

}  // namespace ck::detail
