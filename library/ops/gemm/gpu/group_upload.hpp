// Puts a grouped problem's table into the workspace.
#pragma once

#include <cstring>
#include <vector>
#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/schedule/group_table.hpp"

namespace ck::detail::gpu {

/// Carries bytes to the device in its arguments. A graph keeps those, whereas it would read a copy's source on replay.
template <int Bytes = max_argument_bytes>
struct UploadKernel : PlainKernel {
    using Word = Pack<std::uint32_t, 4>;
    static constexpr int threads = Bytes / sizeof(Word) - 1;

    struct Params {
        Word* to;
        int count;
        Word words[threads];
    };

    static CK_DEVICE void run(const Params& params, std::byte*) {
        release_next_kernel();
        wait_for_previous_kernel();
        if (thread_index() < params.count) params.to[thread_index()] = params.words[thread_index()];
    }
};

/// `place` is used only if the problem is grouped.
template <class Group, class Upload = UploadKernel<>>
GroupTable<Group> make_group_table(const std::vector<Group>& groups, bool is_grouped, void* place, const Device& device,
                                   hipStream_t stream) {
    if (!is_grouped) return {groups.front(), nullptr, 0};
    using Word = typename Upload::Word;
    static_assert(sizeof(Group) % sizeof(Word) == 0);
    const std::size_t words = groups.size() * (sizeof(Group) / sizeof(Word));
    for (std::size_t done = 0; done < words; done += Upload::threads) {
        typename Upload::Params params{.to = static_cast<Word*>(place) + done,
                                       .count = static_cast<int>(smaller<std::size_t>(Upload::threads, words - done)),
                                       .words = {}};
        std::memcpy(params.words, reinterpret_cast<const std::byte*>(groups.data()) + done * sizeof(Word),
                    params.count * sizeof(Word));
        launch(handle_of<Upload>, device, 1, &params, stream);
    }
    return {groups.front(), static_cast<const Group*>(place), static_cast<int>(groups.size())};
}

}  // namespace ck::detail::gpu
