// What all entries of the C API share: its handles, and the way from exceptions to a status.
#pragma once

#include <new>
#include <span>

#include "ck/c_api.h"
#include "ck/instances.hpp"

struct ck_problem {
    ck::Problem problem;
};

struct ck_plan {
    ck::Plan plan;
};

namespace ck::c {

using detail::reject;

/// Keeps the cause for ck_last_error.
ck_status fail(ck_status status, const char* cause);
ck_status status_of(ErrorCode code);

/// No exception may reach a C caller.
template <class Action>
ck_status guarded(Action action) {
    try {
        action();
        return CK_SUCCESS;
    } catch (const Error& error) {
        return fail(status_of(error.code()), error.what());
    } catch (const std::bad_alloc&) {
        return fail(CK_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return fail(CK_RUNTIME_ERROR, error.what());
    }
}

template <class Value>
Value* required(Value* pointer, const char* name) {
    if (pointer == nullptr) reject(name, " is null");
    return pointer;
}

template <class Item>
std::span<const Item> list_of(const Item* items, std::size_t count, const char* name) {
    return {count == 0 ? items : required(items, name), count};
}

/// Sets *place to a new handle of what `make` gives, or to null if that fails.
template <class Handle, class Make>
ck_status create(Handle** place, Make make) {
    return guarded([&] {
        *required(place, "the place for the result") = nullptr;
        *place = new Handle{make()};
    });
}

inline const Problem& problem_in(const ck_problem* handle) { return required(handle, "the problem")->problem; }
inline const Plan& plan_in(const ck_plan* handle) { return required(handle, "the plan")->plan; }

inline Instance instance_named(const char* id) {
    const std::optional<Instance> instance = find_instance(required(id, "the instance's id"));
    if (!instance) reject("this build has no instance ", id);
    return *instance;
}

}  // namespace ck::c
