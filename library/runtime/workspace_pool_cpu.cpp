// It never holds more blocks than launches have run at once.
#include <vector>

#include "borrowed_workspace.hpp"
#include "core/process_locks.hpp"

namespace ck::detail {
namespace {

/// A larger block goes back to the system. Filling it takes far longer than getting it again.
constexpr std::size_t max_kept_bytes = std::size_t{256} << 20;

std::vector<Workspace>& idle_blocks() {
    static auto* const blocks = new std::vector<Workspace>;
    return *blocks;
}

/// The one that came back last is the most likely to be in this thread's cache.
Workspace take_idle_block() {
    const std::lock_guard lock(process_locks().workspaces);
    std::vector<Workspace>& blocks = idle_blocks();
    if (blocks.empty()) return {};
    const Workspace block = blocks.back();
    blocks.pop_back();
    return block;
}

}  // namespace

Workspace take_from_pool(std::size_t bytes, hipStream_t) {
    Workspace block = take_idle_block();
    if (block.bytes >= bytes) return block;
    static_cast<void>(hipFree(block.data));
    throw_on_failure(hipMalloc(&block.data, bytes), "allocating a workspace");
    return {block.data, bytes};
}

void return_to_pool(Workspace workspace, hipStream_t) noexcept {
    if (workspace.bytes > max_kept_bytes) return static_cast<void>(hipFree(workspace.data));
    const std::lock_guard lock(process_locks().workspaces);
    idle_blocks().push_back(workspace);
}

}  // namespace ck::detail
