// Groups that a program describes in device memory. Plans are made on the host, so each run first fetches them.
#pragma once

#include "ck/instances/detail/typed_gemm.hpp"

namespace ck::detail {

struct GroupRecords {
    std::size_t count;
    RecordFormat format;
    const void* address = nullptr;

    std::size_t bytes() const { return count * format.bytes; }
};

/// Waits for the stream, and returns the argument of the groups that the table holds then.
std::unique_ptr<BaseArgument> fetch_groups(const TypedArgument& announced, hipStream_t stream);

}  // namespace ck::detail
