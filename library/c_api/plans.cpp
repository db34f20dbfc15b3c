// The entries that make plans and ask about them.
#include <climits>

#include "c_api/named.hpp"

namespace ck::c {
namespace {

Plan plan_within(const Problem& problem, const char* instance_id, std::size_t max_workspace_bytes) {
    if (instance_id == nullptr) return pick(problem, max_workspace_bytes);
    for (const Knobs& knobs : {Knobs{}, Knobs{.split_k = 1}}) {
        if (Plan plan(instance_named(instance_id), problem, knobs); plan.workspace_bytes() <= max_workspace_bytes)
            return plan;
    }
    throw Error(ErrorCode::unsupported,
                detail::text(instance_id, " needs more than ", max_workspace_bytes, " bytes of workspace"));
}

Knobs knobs_of(detail::ShapeFields fields) {
    const auto knob = [&](const char* name) -> std::optional<int> {
        if (fields.list(name).empty()) return std::nullopt;
        const std::int64_t value = fields.number(name);
        if (value < INT_MIN || value > INT_MAX) reject(name, " is ", value, ", which is out of range");
        return static_cast<int>(value);
    };
    const Knobs knobs{knob("tile_band").value_or(0), knob("split_k"), knob("stream_k_blocks")};
    fields.require_all_known();
    return knobs;
}

int knob_named(const Knobs& knobs, std::string_view name) {
    if (name == "split_k") return knobs.split_k.value_or(1);
    if (name == "stream_k_blocks") return knobs.stream_k_blocks.value_or(0);
    if (name != "tile_band") reject("unknown knob '", name, "'; use split_k, stream_k_blocks or tile_band");
    return knobs.tile_band;
}

}  // namespace
}  // namespace ck::c

ck_status ck_plan_create(const ck_problem* problem, const char* instance_id, size_t max_workspace_bytes,
                         ck_plan** plan) {
    using namespace ck::c;
    return create(plan, [&] { return plan_within(problem_in(problem), instance_id, max_workspace_bytes); });
}

ck_status ck_plan_create_with_knobs(const ck_problem* problem, const char* instance_id, const ck_field* knobs,
                                    size_t count, ck_plan** plan) {
    using namespace ck::c;
    return create(plan, [&] {
        return ck::Plan(instance_named(instance_id), problem_in(problem), knobs_of(fields_of(knobs, count)));
    });
}

ck_status ck_plan_knob(const ck_plan* plan, const char* name, int* value) {
    using namespace ck::c;
    return guarded([&] {
        *required(value, "the place for the value") = knob_named(plan_in(plan).knobs(), required(name, "the name"));
    });
}

const char* ck_plan_instance_id(const ck_plan* plan) {
    return plan == nullptr ? "" : plan->plan.instance().record().label.id;
}

size_t ck_plan_workspace_bytes(const ck_plan* plan) { return plan == nullptr ? 0 : plan->plan.workspace_bytes(); }

void ck_plan_destroy(ck_plan* plan) { delete plan; }
