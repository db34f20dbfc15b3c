#pragma once

#include "ck/instances/arguments.hpp"
#include "ck/instances/device.hpp"

namespace ck::detail {

/// Takes at least this many bytes from the library's own pool for the current device, which keeps what comes back.
/// Both go in stream order, so neither waits for the device. Each back end has its own definitions.
Workspace take_from_pool(std::size_t bytes, hipStream_t stream);
void return_to_pool(Workspace workspace, hipStream_t stream) noexcept;

class BorrowedWorkspace {
public:
    BorrowedWorkspace(std::size_t bytes, hipStream_t stream)
        : workspace_(bytes > 0 ? take_from_pool(bytes, stream) : Workspace{}), stream_(stream) {}
    BorrowedWorkspace(const BorrowedWorkspace&) = delete;
    BorrowedWorkspace& operator=(const BorrowedWorkspace&) = delete;
    ~BorrowedWorkspace() {
        if (workspace_.data != nullptr) return_to_pool(workspace_, stream_);
    }

    const Workspace& get() const { return workspace_; }

private:
    Workspace workspace_;
    hipStream_t stream_;
};

}  // namespace ck::detail
