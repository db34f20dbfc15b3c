#pragma once

#include <gtest/gtest.h>

#include "ck/instances/error.hpp"

namespace ck::test {

/// Succeeds if `action` throws an Error with this code whose message contains `words`.
template <class Action>
testing::AssertionResult fails_with(std::string_view words, const Action& action,
                                    ErrorCode code = ErrorCode::invalid_argument) {
    try {
        action();
    } catch (const Error& error) {
        if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos) {
            return testing::AssertionSuccess();
        }
        return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.what();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace ck::test
