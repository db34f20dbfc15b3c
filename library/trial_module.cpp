// The entry of the module that scripts/try builds.
#include "ck/instances/detail/instance_record.hpp"
#include "ck/instances/registry.hpp"

namespace ck::detail::generated {
void visit_trial(RecordSink sink, void* context);
}

extern "C" CK_API void ck_register_instances() {
    const auto add = [](void*, const ck::detail::InstanceRecord* records, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) ck::register_instance(ck::Instance(records[i]));
    };
    ck::detail::generated::visit_trial(add, nullptr);
}
