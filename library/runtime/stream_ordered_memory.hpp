#pragma once

#include "ck/instances/device.hpp"

namespace ck::detail {

/// Memory that is taken and returned in stream order, so that neither waits for the device.
class StreamOrderedMemory {
public:
    StreamOrderedMemory(std::size_t bytes, hipStream_t stream) : stream_(stream) {
        if (bytes > 0) throw_on_failure(hipMallocAsync(&data_, bytes, stream), "allocating a workspace");
    }
    StreamOrderedMemory(const StreamOrderedMemory&) = delete;
    StreamOrderedMemory& operator=(const StreamOrderedMemory&) = delete;
    ~StreamOrderedMemory() {
        if (data_ != nullptr) static_cast<void>(hipFreeAsync(data_, stream_));
    }

    void* data() const { return data_; }

private:
    void* data_ = nullptr;
    hipStream_t stream_;
};

}  // namespace ck::detail
