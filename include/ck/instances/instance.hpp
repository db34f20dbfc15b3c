#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ck/instances/device.hpp"
#include "ck/instances/problem.hpp"

namespace ck {

namespace detail {
struct InstanceRecord;
}

/// Yes, or no with a reason.
class Support {
public:
    Support() = default;
    explicit Support(std::string reason) : reason_(std::move(reason)) {}

    explicit operator bool() const { return reason_.empty(); }
    const std::string& reason() const { return reason_; }

private:
    std::string reason_;
};

/// Run-time choices that change only the speed.
struct Knobs {
    /// Output tiles are visited in bands of this many tile rows, so that neighbours share the cache. 0: automatic.
    int tile_band = 0;
};

struct TuningParameter {
    std::string name;
    std::string value;
};

/// One compiled kernel. A handle that stays valid for the life of the process.
class CK_API Instance {
public:
    explicit Instance(const detail::InstanceRecord& record) : record_(&record) {}

    /// Unique, safe in a shell, and the same in every build.
    std::string_view id() const;
    /// The kernel family and its parameters: the id without the signature.
    std::string_view name() const;
    std::string_view family() const;
    const Signature& signature() const;
    std::vector<TuningParameter> parameters() const;
    /// The targets that it was compiled for in this build.
    std::vector<std::string> targets() const;

    Support supports(const Problem& problem, const Device& device = current_device()) const;

    const detail::InstanceRecord& record() const { return *record_; }

    friend bool operator==(Instance left, Instance right) { return left.record_ == right.record_; }
    friend bool operator!=(Instance left, Instance right) { return !(left == right); }

private:
    const detail::InstanceRecord* record_;
};

}  // namespace ck
