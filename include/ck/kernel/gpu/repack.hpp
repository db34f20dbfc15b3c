// Copies an operand into the workspace with aligned lines, converting its type or exchanging its axes on the way.
#pragma once

#include "ck/kernel/gemm_spec.hpp"
#include "ck/kernel/gpu/target.hpp"
#include "ck/kernel/pack.hpp"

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

/// The plan of one operand's copy.
class Repack {
public:
    /// Whole cache lines, which TMA reads fastest.
    static constexpr int line_alignment = 128;

    Repack(const MatrixGeometry& source, std::int64_t batch, int element_bytes, bool transposes)
        : source_(source), copy_(source), entries_(source.batch_stride == 0 ? 1 : batch), transposes_(transposes) {
        if (transposes) std::swap(copy_.lines, copy_.line_length);
        copy_.element_bytes = element_bytes;
        copy_.alignment = line_alignment;
        copy_.ld = round_up(copy_.line_length, line_alignment / element_bytes);
        copy_.batch_stride = entries_ == 1 ? 0 : copy_.lines * copy_.ld;
    }

    const MatrixGeometry& copy() const { return copy_; }

    Support support() const {
        if (double(entries_) * double(copy_.lines) * double(vectors_per_line()) < 0x1p31 - repack_threads) return {};
        return refuse(source_.name,
                      " would have to be repacked, and is too large for that; align it or split the problem");
    }

    std::size_t bytes() const { return entries_ * copy_.lines * copy_.ld * copy_.element_bytes; }

    void launch(const KernelHandle& kernel, const void* from, void* to, const Device& device,
                hipStream_t stream) const {
        const auto per_entry = static_cast<int>(copy_.lines * vectors_per_line());
        // With a leading dimension of 1 the source is one contiguous line, whichever way it is read.
        const bool gathers = transposes_ && source_.ld != 1;
        const RepackParams params{.from = from,
                                  .to = to,
                                  .line_stride = transposes_ ? 1 : source_.ld,
                                  .element_stride = gathers ? source_.ld : 1,
                                  .entry_stride = source_.batch_stride,
                                  .pitch = copy_.ld * copy_.element_bytes,
                                  .lines = static_cast<int>(copy_.lines),
                                  .length = static_cast<int>(copy_.line_length),
                                  .vector_count = static_cast<int>(entries_ * per_entry),
                                  .per_entry = FastDivisor(per_entry),
                                  .fastest = FastDivisor(static_cast<int>(gathers ? copy_.lines : vectors_per_line())),
                                  .source_is_aligned = !transposes_ && has_aligned_lines(source_, 16)};
        gpu::launch(kernel, device, ceil_div(params.vector_count, repack_threads), &params, stream);
    }

private:
    std::int64_t vectors_per_line() const {
        return ceil_div(copy_.line_length * copy_.element_bytes, repack_vector_bytes);
    }

    MatrixGeometry source_, copy_;
    std::int64_t entries_;
    bool transposes_;
};

}  // namespace ck::detail::gpu
