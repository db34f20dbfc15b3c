// Copies an operand into the workspace with aligned lines, converting its type or exchanging its axes on the way.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/gemm/spec.hpp"

namespace ck::detail::gpu {

/// Each thread makes one vector of this size.
inline constexpr int repack_vector_bytes = 16;
inline constexpr int repack_threads = 256;

/// Lines and their length are those of the copy.
struct RepackParams {
    const void* from;
    void* to;
    std::int64_t line_stride, element_stride, entry_stride;  // of the source
    std::int64_t pitch;                                      // of the copy, in bytes
    int lines, length, vector_count;
    FastDivisor per_entry;
    FastDivisor fastest;  // neighbouring threads go along the source's contiguous axis, and this is its count
    bool source_is_aligned;
};

template <DataType From, DataType Compute, DataType To>
struct RepackKernel : PlainKernel {
    using Params = RepackParams;
    static constexpr int threads = repack_threads;
    static constexpr int width = repack_vector_bytes / size_of(To);
    using Source = Pack<element_t<From>, width>;

    static CK_DEVICE void run(const Params& params, std::byte*) {
        release_next_kernel();
        wait_for_previous_kernel();
        const int index = block_index() * threads + thread_index();
        if (index >= params.vector_count) return;
        const auto [entry, in_entry] = params.per_entry.divide(index);
        const auto [slow, fast] = params.fastest.divide(in_entry);
        const bool transposes = params.element_stride != 1;
        const int line = transposes ? fast : slow, first = (transposes ? slow : fast) * width;
        const auto* from = static_cast<const element_t<From>*>(params.from) + entry * params.entry_stride +
                           line * params.line_stride + first * params.element_stride;
        const int last = params.length - first - 1;
        // The copy's padding is never read, so the last element may fill it.
        const Source values = params.source_is_aligned && last >= width - 1
                                  ? Source::load(from)
                                  : Source::of([&](int i) { return from[smaller(i, last) * params.element_stride]; });
        convert<Matrix<From, Layout::row, Compute>, To>(values).store(
            static_cast<std::byte*>(params.to) + (std::int64_t{entry} * params.lines + line) * params.pitch +
            first * size_of(To));
    }
};

}  // namespace ck::detail::gpu
