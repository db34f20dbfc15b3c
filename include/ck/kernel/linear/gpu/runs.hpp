// Eight neighbouring elements of a row, which may end before they do.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"

namespace ck::detail::linear {

inline constexpr int run_length = 8;

template <class Element>
using Run = Pack<Element, run_length>;

/// With zeros past the end.
template <class Element>
CK_DEVICE Run<Element> load_run(const Element* row, int first, int length, bool is_aligned) {
    if (is_aligned && first + run_length <= length) return Run<Element>::load(row + first);
    return Run<Element>::of([&](int i) { return first + i < length ? row[first + i] : Element{}; });
}

template <class Element>
CK_DEVICE void store_run(const Run<Element>& run, Element* row, int first, int length, bool is_aligned) {
    if (is_aligned && first + run_length <= length) return run.store(row + first);
    CK_UNROLL
    for (int i = 0; i < run_length; ++i) {
        if (first + i < length) row[first + i] = run[i];
    }
}

/// A kernel whose threads share a number of items that may be anything.
struct ItemKernel : gpu::PlainKernel {
    static constexpr int threads = 256;

    static int blocks_for(std::int64_t items) {
        return static_cast<int>(smaller<std::int64_t>(ceil_div(items, threads), 1 << 20));
    }

    template <class Act>
    static CK_DEVICE void for_each_item(std::int64_t items, Act act) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        const std::int64_t step = std::int64_t{gpu::block_count()} * threads;
        for (std::int64_t item = std::int64_t{gpu::block_index()} * threads + gpu::thread_index(); item < items;
             item += step)
            act(item);
    }
};

}  // namespace ck::detail::linear
