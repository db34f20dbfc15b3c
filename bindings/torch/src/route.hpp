// Runs the calls of one operator on the library where it can, and remembers how.
#pragma once

#include <memory>
#include <shared_mutex>
#include <unordered_map>

#include "ledger.hpp"
#include "recipe.hpp"

namespace ck::pytorch {

/// New problems are then timed on first use, unless a graph is being captured.
void tune_on_first_use(bool tunes);

/// The next call of each kind asks the library for its pick again.
void forget_recipes();

class Route {
public:
    /// Gives a reason that lives as long as the process, or null to go on.
    using QuickTest = const char* (*)(c10::ArrayRef<c10::IValue> arguments);
    using Kernel = c10::function_ref<void(torch::jit::Stack&)>;

    Route(std::string op, std::function<void(Call&)> planner, QuickTest quick_test = nullptr)
        : op_(std::move(op)), planner_(std::move(planner)), quick_test_(quick_test) {}

    const std::string& op() const { return op_; }

    /// Replaces the last `count` values of the stack with the results, which are ours or else those of `theirs`.
    void run(torch::jit::Stack& stack, std::size_t count, Kernel theirs);

private:
    struct Entry;
    using Key = c10::SmallVector<std::int64_t, 96>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const {
            return std::hash<std::string_view>{}({reinterpret_cast<const char*>(key.data()), key.size_in_bytes()});
        }
    };

    bool try_ours(torch::jit::Stack& stack, c10::ArrayRef<c10::IValue> arguments, Kernel theirs);
    /// Null if that has to wait until no graph is being captured.
    std::shared_ptr<const Entry> plan(c10::ArrayRef<c10::IValue> arguments, hipStream_t stream, Kernel theirs) const;
    bool leave(const char* reason);

    std::string op_;
    std::function<void(Call&)> planner_;
    QuickTest quick_test_;
    /// Backward passes run on threads of their own.
    std::shared_mutex mutex_;
    std::unordered_map<Key, std::shared_ptr<const Entry>, KeyHash> entries_;
    std::unordered_map<const char*, Counter*> quick_reasons_;
};

}  // namespace ck::pytorch
