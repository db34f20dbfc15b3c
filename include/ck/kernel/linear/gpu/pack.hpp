// Packs weights on every GPU.
#pragma once

#include "ck/kernel/linear/gpu/runs.hpp"
#include "ck/kernel/linear/packing.hpp"

namespace ck::detail::linear {

struct PackConfig {
    enum class Formats : std::uint8_t { all } formats;
};

template <bool ListsColumns>
struct PackKernel : ItemKernel {
    using Params = Packing;

    static CK_DEVICE void run(const Packing& packing, std::byte*) {
        if constexpr (ListsColumns) {
            for_each_item(packing.group_count(),
                          [&](std::int64_t group) { packing.list_columns(static_cast<int>(group)); });
        } else {
            for_each_item(packing.words(), [&](std::int64_t word) { packing.write_word(word); });
        }
    }
};

struct CompiledPack {
    gpu::KernelHandle list_columns, write_words;
};

CK_API extern KernelFamily pack_family;

template <class Spec>
struct PackInstance {
    static constexpr CompiledPack kernel{gpu::handle_of<PackKernel<true>>, gpu::handle_of<PackKernel<false>>};
    static constexpr InstanceRecord record = make_record<Spec>(pack_family, &kernel, 0);
};

}  // namespace ck::detail::linear
