// The seeded lengths and page table of an attention problem, and what they mean for each query.
#pragma once

#include "ops/attention/attention_reference.hpp"
#include "ops/attention/attention_task.hpp"

namespace ck::profiler {

/// The rows that hold these sequences one after another. Unless all are full, a few belong to none.
std::int64_t rows_for(Lengths kind, std::int64_t batch, std::int64_t most);

/// By role, for the tensors that the shape has.
using NumberLists = std::map<std::string, std::vector<int>, std::less<>>;
NumberLists seeded_numbers(const AttentionShape& shape, Lengths kind);

ListedAttention list_attention(const AttentionShape& shape, const NumberLists& numbers);

}  // namespace ck::profiler
