// The instances of this build. These functions need no device and are safe to call from many threads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ck/instances/instance.hpp"

namespace ck {

CK_API std::vector<Instance> all_instances();

/// The instances that compute this signature, as their own or as a fusion, in a stable order with the most general
/// first. May be empty.
CK_API std::vector<Instance> find_instances(const Signature& signature);

/// For a signature that has none: a message that lists the nearest signatures which do.
CK_API std::string why_no_instance(const Signature& signature);

CK_API std::optional<Instance> find_instance(std::string_view id);

/// Adds an instance that the program compiled itself: see ck/custom_gemm.hpp. Adding it again does nothing. Throws
/// an Error if another instance has its id.
CK_API void register_instance(Instance instance);

}  // namespace ck
