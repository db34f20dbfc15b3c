// Plans and launches the copy of an operand that TMA or wgmma cannot read as it lies.
#pragma once

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/gemm/repack.hpp"
#include "ops/gemm/products.hpp"

namespace ck::detail::gpu {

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
