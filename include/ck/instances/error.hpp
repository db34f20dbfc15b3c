#pragma once

#include <stdexcept>
#include <string>

#include "ck/config.hpp"

namespace ck {

enum class ErrorCode {
    invalid_argument,  // the request has no meaning
    unsupported,       // the request is valid, but this instance, or this build, cannot run it
    no_device,
    out_of_memory,
    runtime,  // the GPU runtime reported a failure
};

/// The one exception type of the library. Its message names the cause.
class CK_API Error : public std::runtime_error {
public:
    Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
    ErrorCode code() const noexcept { return code_; }

private:
    ErrorCode code_;
};

}  // namespace ck
