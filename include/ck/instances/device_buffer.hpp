#pragma once

#include <cstddef>
#include <memory>

#include "ck/config.hpp"

namespace ck {

/// Owns device memory. Throws ErrorCode::out_of_memory if there is not enough.
class CK_API DeviceBuffer {
public:
    DeviceBuffer() = default;
    explicit DeviceBuffer(std::size_t bytes);

    void* data() const { return memory_.get(); }
    std::size_t size() const { return memory_ ? bytes_ : 0; }

private:
    struct Free {
        void operator()(void* memory) const;
    };
    std::unique_ptr<void, Free> memory_;
    std::size_t bytes_ = 0;
};

}  // namespace ck
