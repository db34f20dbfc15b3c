#pragma once

#include <optional>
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

/// Run-time choices that change only the speed and the order in which sums are added. With given knobs, every launch
/// gives the same bits. If neither way of splitting K is set, the library chooses.
struct Knobs {
    static constexpr int all_blocks = -1;

    /// Output tiles are visited in bands of this many tile rows, so that neighbours share the cache. 0: automatic.
    int tile_band = 0;
    /// Every tile is cut into this many slices of K, 1 or more. A short K gives fewer.
    std::optional<int> split_k{};
    /// The tiles of the last, partial wave are shared evenly among this many blocks. 0: none. `all_blocks`: as many as
    /// run at once.
    std::optional<int> stream_k_blocks{};

    friend bool operator==(const Knobs& left, const Knobs& right) {
        return left.tile_band == right.tile_band && left.split_k == right.split_k &&
               left.stream_k_blocks == right.stream_k_blocks;
    }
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
    /// True if it also runs every fusion of its signature.
    bool runs_fusions() const;
    /// True if it computes the problem's signature, as its own, as a fusion, or in f32 where tf32 is allowed. It may
    /// still refuse its shape.
    bool serves(const Problem& problem) const;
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
