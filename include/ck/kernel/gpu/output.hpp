// From finished sums in one row to the output: Ds, functor, rounding, store.
#pragma once

#include "ck/kernel/gemm_spec.hpp"
#include "ck/kernel/gpu/target.hpp"
#include "ck/kernel/pack.hpp"

namespace ck::detail::gpu {

/// An element of a batch of matrices.
struct Place {
    std::int64_t entry, row, column;
};

template <class D, int Width>
CK_DEVICE Pack<typename D::Element, Width> load_d(const MatrixRef& d, Place at) {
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
CK_DEVICE auto finish(const typename Output::Epilogue& epilogue, const Pack<typename Output::Sum, Width>& sums,
                      const DPacks&... ds) {
    typename Output::Result results[Width];
    CK_UNROLL
    for (int i = 0; i < Width; ++i) epilogue(results[i], sums[i], widen(ds[i])...);
    return round_to_pack<Output::Out::type, Width>([&](int i) { return results[i]; });
}

/// The output and the row-major Ds must be aligned for `Width` elements.
template <class Output, int Width, std::size_t... D>
CK_DEVICE void write_output(const OutputRef& output, Place at, const Pack<typename Output::Sum, Width>& sums,
                            std::index_sequence<D...>) {
    finish<Output>(output.epilogue.as<typename Output::Epilogue>(), sums,
                   load_d<typename Output::template D<D>, Width>(output.ds[D], at)...)
        .store(as_global(output.at<typename Output::Out>(at.entry, at.row, at.column)));
}

}  // namespace ck::detail::gpu
