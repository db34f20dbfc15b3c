// What the caller may have meant by a signature that this build lacks.
#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "ck/instances/registry.hpp"
#include "core/fusions.hpp"
#include "core/operator_info.hpp"

namespace ck {
namespace {

constexpr int signatures_shown = 4;

/// The fewest letters to insert, remove or replace.
int edit_distance(std::string_view from, std::string_view to) {
    std::vector<int> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        int diagonal = row[0]++;
        for (std::size_t i = 0; i < to.size(); ++i) {
            const int best = std::min({row[i] + 1, row[i + 1] + 1, diagonal + (letter == to[i] ? 0 : 1)});
            diagonal = std::exchange(row[i + 1], best);
        }
    }
    return row.back();
}

template <class Operands>
int differences(const Operands& left, const Operands& right) {
    int count = 0;
    for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i)
        count += i < left.size() && i < right.size() && left[i] == right[i] ? 0 : 1;
    return count;
}

/// The caller's tensors are the least likely to be the mistake, and a D that was left out the most.
int distance(const Signature& wanted, const Signature& other) {
    constexpr int tensor_weight = 8;
    const int tensors =
        differences(wanted.a, other.a) + differences(wanted.b, other.b) + (wanted.out == other.out ? 0 : 1);
    const int computes = (wanted.a_compute == other.a_compute ? 0 : 1) + (wanted.b_compute == other.b_compute ? 0 : 1);
    return tensor_weight * tensors + computes + differences(wanted.ds, other.ds) +
           edit_distance(wanted.a_functor.view(), other.a_functor.view()) +
           edit_distance(wanted.epilogue.view(), other.epilogue.view());
}

}  // namespace

std::string why_no_instance(const Signature& signature) {
    const detail::OperatorInfo& info = detail::info_of(signature.op);
    if (info.composite != nullptr) {
        return detail::text(to_string(signature), " runs on the instances of another operator, and ",
                            why_no_instance(info.composite->inner_signatures(signature).front()));
    }
    std::set<std::string> seen;
    std::set<std::pair<int, std::string>> ranked;
    const auto rank = [&](const Signature& other) { ranked.emplace(distance(signature, other), to_string(other)); };
    for (const Instance instance : all_instances()) {
        if (instance.signature().op != signature.op) continue;
        const Signature other =
            info.from_kernels == nullptr ? instance.signature() : info.from_kernels(instance.signature(), signature);
        rank(other);
        if (!instance.runs_fusions() || !seen.insert(to_string(other)).second) continue;
        for (const Signature& fused : detail::usual_fusions(other)) rank(fused);
    }
    std::string message = "this build has no instance of " + to_string(signature);
    int shown = 0;
    for (const auto& [difference, text] : ranked) {
        message += (shown == 0 ? "; the nearest signatures that it has are:\n  " : "\n  ") + text;
        if (++shown == signatures_shown) break;
    }
    return message;
}

}  // namespace ck
