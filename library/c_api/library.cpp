// The entries that concern no one problem: errors, the version, warnings, tuning files, and lists of instances.
#include <cstdio>

#include "c_api/boundary.hpp"

struct ck_instance_list {
    struct Entry {
        const char* id;
        std::string signature;
    };
    std::vector<Entry> entries;
};

namespace ck::c {
namespace {

// An array, so that it outlives the thread's destructors.
thread_local char last_error[2048];

std::vector<ck_instance_list::Entry> entries_of(const std::vector<Instance>& instances) {
    std::vector<ck_instance_list::Entry> entries;
    entries.reserve(instances.size());
    for (const Instance instance : instances)
        entries.push_back({instance.record().label.id, to_string(instance.signature())});
    return entries;
}

}  // namespace

ck_status fail(ck_status status, const char* cause) {
    std::snprintf(last_error, sizeof(last_error), "%s", cause);
    return status;
}

ck_status status_of(ErrorCode code) {
    switch (code) {
        case ErrorCode::invalid_argument: return CK_INVALID_ARGUMENT;
        case ErrorCode::unsupported: return CK_UNSUPPORTED;
        case ErrorCode::no_device: return CK_NO_DEVICE;
        case ErrorCode::out_of_memory: return CK_OUT_OF_MEMORY;
        default: return CK_RUNTIME_ERROR;
    }
}

}  // namespace ck::c

const char* ck_last_error() { return ck::c::last_error; }

const char* ck_version() { return CK_VERSION_STRING; }

void ck_set_warning_handler(void (*handler)(const char*, void*), void* context) {
    if (handler == nullptr) return ck::set_warning_handler({});
    ck::set_warning_handler([=](const std::string& message) { handler(message.c_str(), context); });
}

ck_status ck_use_tuning_file(const char* path) {
    return ck::c::guarded([&] { ck::use_tuning_file(ck::c::required(path, "the path")); });
}

ck_status ck_list_instances(const char* signature, ck_instance_list** list) {
    return ck::c::create(list, [&] {
        return ck::c::entries_of(signature == nullptr ? ck::all_instances()
                                                      : ck::find_instances(ck::parse_signature(signature)));
    });
}

ck_status ck_list_supported_instances(const ck_problem* problem, ck_instance_list** list) {
    return ck::c::create(list, [&] {
        std::vector<ck::Instance> instances;
        for (const ck::Plan& plan : ck::supported_plans(ck::c::problem_in(problem)))
            instances.push_back(plan.instance());
        return ck::c::entries_of(instances);
    });
}

size_t ck_instance_list_size(const ck_instance_list* list) { return list == nullptr ? 0 : list->entries.size(); }

const char* ck_instance_list_id(const ck_instance_list* list, size_t index) {
    return index < ck_instance_list_size(list) ? list->entries[index].id : "";
}

const char* ck_instance_list_signature(const ck_instance_list* list, size_t index) {
    return index < ck_instance_list_size(list) ? list->entries[index].signature.c_str() : "";
}

void ck_instance_list_destroy(ck_instance_list* list) { delete list; }
