// From finished sums in one row to the output: Ds, functor, rounding, store.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/gemm/fuse.hpp"
#include "ck/kernel/gemm/spec.hpp"

namespace ck::detail::gpu {

/// An element of a batch of matrices.
struct MatrixIndex {
    std::int64_t entry, row, column;
};

template <class D, int Width>
CK_DEVICE Pack<typename D::Element, Width> load_d(const MatrixRef& d, MatrixIndex at) {
    using Values = Pack<typename D::Element, Width>;
    const typename D::Element* first = as_global(d.at<D>(at.entry, at.row, at.column));
    if constexpr (D::row_major) {
        return Values::load(first);
    } else {
        return Values::of([&](int i) { return first[i * d.ld]; });
    }
}

/// Applies the functor to neighbouring sums and the packs of the Ds that go with them, and rounds.
template <class Output, int Width, class... DPacks>
CK_DEVICE auto finish(const typename Output::Epilogue& functor, const Pack<typename Output::Sum, Width>& sums,
                      const DPacks&... ds) {
    typename Output::Result results[Width];
    CK_UNROLL
    for (int i = 0; i < Width; ++i) functor(results[i], sums[i], widen(ds[i])...);
    return round_to_pack<Output::Out::type, Width>([&](int i) { return results[i]; });
}

/// For sums that have their bias. d_in(slot) gives a D, and is called only for those that are needed.
template <class Out, int Width, class DIn>
CK_DEVICE auto finish_fused(const FusedSteps& steps, MatrixIndex at, const Pack<float, Width>& sums, DIn d_in) {
    Pack<float, Width> values[] = {sums};
    const auto load = [&]<class Element>(Element, int term) CK_INLINE_LAMBDA {
        const MatrixRef d = d_in(term);
        const Element* const matrix = as_global(static_cast<const Element*>(d.data)) + at.entry * d.batch_stride;
        Packs<Element, Width, 1> ds;
        if (steps.has(term, FusedSteps::is_column_major)) {
            ds.items[0] = Pack<Element, Width>::of([&](int i) { return matrix[(at.column + i) * d.ld + at.row]; });
        } else {
            ds.items[0] = Pack<Element, Width>::load(matrix + at.row * d.ld + at.column);
        }
        return ds;
    };
    return finish_fusion<Out::type>(steps, values, load).items[0];
}

/// Where the bias of that column lies. Null if there is none.
template <class Output>
CK_DEVICE const void* bias_at(const OutputRef& output, MatrixIndex at) {
    if (!has_bias<Output>(output.epilogue)) return nullptr;
    return output.ds[FusedSteps::bias_slot].at<typename Output::Out>(at.entry, 0, at.column);
}

CK_DEVICE const FunctorBytes& epilogue_of(const OutputRef& output) { return output.epilogue; }

/// The output and the row-major Ds must be aligned for `Width` elements. For a fusion, the sums have their bias, and
/// `output` must lie in the kernel's arguments: indexing the Ds of a copy would put it in memory.
template <class Output, int Width, std::size_t... D>
CK_DEVICE void write_output(const OutputRef& output, MatrixIndex at, const Pack<typename Output::Sum, Width>& sums,
                            std::index_sequence<D...>) {
    using Out = typename Output::Out;
    const auto epilogue = output.epilogue.as<typename Output::Epilogue>();
    auto* const to = as_global(output.at<Out>(at.entry, at.row, at.column));
    if constexpr (Output::runs_fusions) {
        finish_fused<Out>(epilogue, at, sums, [&](int slot) { return output.ds[slot]; }).store(to);
    } else {
        finish<Output>(epilogue, sums, load_d<typename Output::template D<D>, Width>(output.ds[D], at)...).store(to);
    }
}

}  // namespace ck::detail::gpu
