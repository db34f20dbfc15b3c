// Attention in f64, a query at a time. It shares nothing with the kernels.
#pragma once

#include <vector>

#include "core/device/tensor_kernels.hpp"

namespace ck::profiler {

/// A row of a tensor [entry, head, row, column]. An entry of -1 is a row of zeros.
struct RowPlace {
    std::int64_t entry, row;
};

/// One row of q, in all its heads.
struct ListedQuery {
    RowPlace place;
    std::int64_t sequence, position;
    /// Where the keys of its sequence start in the list of all, and which of them it sees.
    std::int64_t list_start, first_key, end_key;
};

struct ListedAttention {
    std::vector<ListedQuery> queries;
    std::vector<RowPlace> keys;
};

struct AttentionTensors {
    TensorView q, k, v, bias;  // the last may have no data
};

/// Writes the rows of the listed queries, in C order. `lse` may be null.
void attend_exactly(const ListedAttention& lists, const AttentionTensors& tensors, double scale, double* out,
                    double* lse);

/// Makes NaN each row of k or v that lies in no query's reach.
void poison_unseen_rows(const ListedAttention& lists, const TensorView& tensor);

}  // namespace ck::profiler
