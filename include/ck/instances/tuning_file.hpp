#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ck/instances/search.hpp"

namespace ck {

/// The winners of searches, kept in a file that many processes may share. docs/tuning.md has the format.
///
/// A winner's scope names whatever narrowed its search, and is empty if nothing did. It replaces only the winner of
/// the same device, problem and scope. Only const members may be called by several threads at once.
class CK_API TuningFile {
public:
    /// Reads the file if it exists. A line that cannot be used is reported as a warning and left in place. A file of
    /// another kind is never written to. With an empty path, winners are kept in memory only.
    explicit TuningFile(std::string path = {});
    TuningFile(TuningFile&&) noexcept;
    TuningFile& operator=(TuningFile&&) noexcept;
    ~TuningFile();

    /// The fastest winner of any scope that this build can run on the current device within that much workspace.
    std::optional<TimedPlan> find(const Problem& problem, std::size_t max_workspace_bytes = any_workspace) const;
    std::optional<TimedPlan> find_in_scope(const Problem& problem, const std::string& scope) const;
    /// How that winner was timed.
    std::optional<Timing> timing_in_scope(const Problem& problem, const std::string& scope) const;

    /// Appends a winner that the caller has verified. If the file cannot be written it throws, but still remembers it.
    void store(const TimedPlan& winner, const std::string& scope = {}, Timing timing = default_timing);

    /// Appends each winner of `other`, of any device, unless this file has one for it that is as fast. Returns how
    /// many.
    std::size_t merge(const TuningFile& other);

    /// Winners of all devices.
    std::size_t size() const;

private:
    class Contents;
    std::unique_ptr<Contents> contents_;
};

}  // namespace ck
