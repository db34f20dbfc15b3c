// How the threads of a sliding kernel share out groups and strips, and how they read a strip.
#pragma once

#include "ck/kernel/conv/sliding/params.hpp"

namespace ck::detail::sliding {

template <int Width>
struct ThreadShare {
    int vector, worker;
    int first_group;  // of the chunk
    int channel;      // of the target
    int rest;         // the higher digits of the block's number

    explicit CK_DEVICE ThreadShare(const Params& params) {
        const auto [high, low] = params.low_threads.divide(gpu::thread_index());
        vector = params.vectors_are_low ? low : high;
        worker = params.vectors_are_low ? high : low;
        const auto [after_chunk, chunk] = params.chunks.divide(gpu::block_index());
        const auto [after_channel, own_channel] = params.targets.divide(after_chunk);
        first_group = chunk * params.chunk_groups;
        channel = own_channel;
        rest = after_channel;
    }

    CK_DEVICE int group() const { return first_group + vector * Width; }

    /// The numbers of its strips begin here, and are `workers` apart.
    CK_DEVICE Range strips(const Params& params, int slice) const {
        const bool has_work =
            worker < params.workers && vector * Width < params.chunk_groups && group() < params.groups;
        const int first = slice * params.block_strips;
        return {first + worker, has_work ? first + smaller(params.block_strips, params.strips - first) : 0};
    }
};

struct Strip {
    int image;
    Spatial first;  // in the target
    int pixels;     // that the target holds
};

template <int Length>
CK_DEVICE Strip strip_of(const Params& params, int number) {
    const auto [after_first, first] = params.first_strips.divide(number);
    const auto [plane, second] = params.second_strips.divide(after_first);
    const auto [image, d] = params.planes.divide(plane);
    const int spacing = params.target_spacing.divisor();
    const auto [run, residue] = params.target_spacing.divide(params.w_is_first ? first : second);
    const int w = run * Length * spacing + residue;
    const int left = params.target_spacing.divide(larger(params.walk.w.target_length - w + spacing - 1, 0)).quotient;
    return {image, {d, params.w_is_first ? second : first, w}, smaller(left, Length)};
}

template <class Element>
CK_DEVICE std::byte* address_of(const TensorRef& tensor, const TensorIndex& element) {
    return gpu::as_global(reinterpret_cast<std::byte*>(tensor.at<Element>(element)));
}

/// Hides the sum from the compiler, which would turn a chain of them into 64-bit products.
template <class Byte>
CK_DEVICE Byte* moved(Byte* address, std::int64_t step) {
    return gpu::as_global(address + step);
}

/// Of `count` positions `step` apart from `first` on, those that an axis of this length holds.
CK_DEVICE Range held_by(int length, int first, const FastDivisor& step, int count) {
    const auto before = [&](int limit) {
        return smaller(step.divide(larger(limit - first, 0) + step.divisor() - 1).quotient, count);
    };
    return {before(0), before(length)};
}

/// The values along W that one pass meets, for one row after another.
template <class Element, int Width, int Count>
class Line {
public:
    /// Only those in `held` are read. The others stay zeros.
    CK_DEVICE void aim(Range held) {
        mask_ = gpu::computed_once((1 << held.end) - (1 << held.first));
        CK_UNROLL
        for (Pack<Element, Width>& value : values_) value = {};
    }

    CK_DEVICE void read(const std::byte* from, std::int64_t step) {
        CK_UNROLL
        for (int i = 0; i < Count; ++i, from = moved(from, step)) {
            if ((mask_ >> i & 1) != 0) values_[i] = Pack<Element, Width>::load(from);
        }
    }

    CK_DEVICE void widen_to(float (&floats)[Count][Width]) const {
        CK_UNROLL
        for (int i = 0; i < Count * Width; ++i) floats[i / Width][i % Width] = widen(values_[i / Width][i % Width]);
    }

private:
    int mask_;
    Pack<Element, Width> values_[Count];
};

}  // namespace ck::detail::sliding
