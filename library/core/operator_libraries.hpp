#pragma once

#include "ck/instances/detail/instance_record.hpp"

namespace ck::detail::generated {

/// Calls the table function of each operator library in this build. The generator writes the definition. Libraries
/// that registered themselves on load would be dropped by a linker that runs with --as-needed.
void visit_operator_libraries(RecordSink sink, void* context);

}  // namespace ck::detail::generated
