#include "ck/c_api.h"

#include <cstdio>
#include <cstring>
#include <new>

#include "ck/instances.hpp"

struct ck_problem {
    ck::Problem problem;
};

struct ck_plan {
    ck::Plan plan;
};

namespace ck::c {
namespace {

using detail::reject;

// An array, so that it outlives the thread's destructors.
thread_local char last_error[2048];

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

Sizes sizes_of(const std::int64_t* values, int count) {
    return values == nullptr ? Sizes{} : Sizes(values, values + count);
}

int checked_rank(int rank, int least, int most) {
    if (rank < least || rank > most) reject("the rank is ", rank, " but must be from ", least, " to ", most);
    return rank;
}

TensorStorage tensor_of(const ck_storage& storage, int rank) {
    return {sizes_of(storage.strides, rank), storage.alignment == 0 ? 16 : storage.alignment};
}

MatrixStorage matrix_of(const ck_storage& storage) {
    const TensorStorage tensor = tensor_of(storage, 2);
    if (tensor.strides.empty()) return {.alignment = tensor.alignment};
    return {.ld = tensor.strides[1], .batch_stride = tensor.strides[0], .alignment = tensor.alignment};
}

Window window_of(const ck_window& window) {
    const int rank = checked_rank(window.rank, 1, 3);
    required(window.input, "the window's input");
    return {sizes_of(required(window.lengths, "the window's lengths"), rank), sizes_of(window.strides, rank),
            sizes_of(window.dilations, rank), sizes_of(window.left_pads, rank), sizes_of(window.right_pads, rank)};
}

Problem problem_of(const Signature& signature, const ck_gemm_shape& given) {
    GemmShape shape{
        given.m, given.n, given.k, given.batch, matrix_of(given.a), matrix_of(given.b), matrix_of(given.out)};
    for (std::size_t i = 0; i < signature.ds.size(); ++i) shape.ds.push_back(matrix_of(given.ds[i]));
    // A batch that was left at 0 would silently compute nothing.
    if (given.batch == 0) reject("batch is 0 but must be 1 or more");
    return make_problem(signature, shape);
}

Problem problem_of(const Signature& signature, const ck_conv_shape& given) {
    const Window filter = window_of(given.filter);
    const int rank = given.filter.rank;
    ConvShape shape{.groups = given.groups,
                    .n = given.n,
                    .c = given.c,
                    .k = given.k,
                    .input = sizes_of(given.filter.input, rank),
                    .filter = filter,
                    .output = sizes_of(given.filter.output, rank),
                    .x = tensor_of(given.x, 3 + rank),
                    .w = tensor_of(given.w, 3 + rank),
                    .y = tensor_of(given.y, 3 + rank)};
    for (std::size_t i = 0; i < signature.ds.size(); ++i) shape.ds.push_back(tensor_of(given.ds[i], 3 + rank));
    return make_conv_problem(signature, shape);
}

Problem problem_of(const Signature& signature, const ck_pool_shape& given) {
    const Window window = window_of(given.window);
    const int rank = given.window.rank;
    return make_pool_problem(signature, {.n = given.n,
                                         .c = given.c,
                                         .input = sizes_of(given.window.input, rank),
                                         .window = window,
                                         .output = sizes_of(given.window.output, rank),
                                         .x = tensor_of(given.x, 2 + rank),
                                         .y = tensor_of(given.y, 2 + rank),
                                         .propagate_nan = given.skip_nan == 0,
                                         .count_include_pad = given.exclude_pad == 0});
}

Problem problem_of(const Signature& signature, const ck_permute_shape& given) {
    const int rank = checked_rank(given.rank, 1, max_permute_rank);
    return make_permute_problem(signature,
                                {sizes_of(required(given.lengths, "lengths"), rank), sizes_of(given.order, rank),
                                 tensor_of(given.in, rank), tensor_of(given.out, rank)});
}

template <class Shape>
ck_status create_problem(const char* signature, const Shape* shape, ck_problem** problem) {
    return guarded([&] {
        *required(problem, "the place for the problem") = nullptr;
        *problem = new ck_problem{
            problem_of(parse_signature(required(signature, "the signature")), *required(shape, "the shape"))};
    });
}

/// The members of the library's own functors that have any.
int member_count(std::string_view functor) {
    constexpr std::pair<std::string_view, int> counts[] = {
        {"scale", 1},           {"scale_add", 1},     {"bilinear", 2},   {"scale_add_scale_add_relu", 2},
        {"clamp", 2},           {"add_clamp", 2},     {"conv_scale", 3}, {"conv_invscale", 3},
        {"conv_scale_relu", 3}, {"conv_scale_add", 3}};
    for (const auto& [name, count] : counts) {
        if (name == functor) return count;
    }
    return 0;
}

Arguments arguments_of(const Problem& problem, const ck_arguments& given) {
    const Signature& signature = problem.signature();
    Arguments arguments{.a = given.a,
                        .b = given.b,
                        .out = given.out,
                        .workspace = {given.workspace, given.workspace_bytes},
                        .indices = given.indices};
    for (std::size_t i = 0; i < signature.ds.size(); ++i) arguments.ds.push_back(given.ds[i]);
    if (const int count = member_count(signature.epilogue.view()); given.epilogue_count != count) {
        if (find_instances(signature).empty()) throw Error(ErrorCode::unsupported, why_no_instance(signature));
        reject("epilogue_count is ", given.epilogue_count, " but ", signature.epilogue.view(), " has ", count,
               " members");
    }
    if (given.epilogue_count > 0) {
        detail::FunctorBytes members;
        std::memcpy(members.bytes, required(given.epilogue, "epilogue"), given.epilogue_count * sizeof(float));
        arguments.epilogue = {signature.epilogue, members};
    }
    return arguments;
}

Plan plan_of(const Problem& problem, const char* instance_id, std::size_t max_workspace_bytes) {
    if (instance_id == nullptr) return pick(problem, max_workspace_bytes);
    const std::optional<Instance> instance = find_instance(instance_id);
    if (!instance) reject("this build has no instance ", instance_id);
    for (const Knobs& knobs : {Knobs{}, Knobs{.split_k = 1}}) {
        if (Plan plan(*instance, problem, knobs); plan.workspace_bytes() <= max_workspace_bytes) return plan;
    }
    throw Error(ErrorCode::unsupported,
                detail::text(instance_id, " needs more than ", max_workspace_bytes, " bytes of workspace"));
}

}  // namespace
}  // namespace ck::c

const char* ck_last_error() { return ck::c::last_error; }

ck_status ck_gemm_problem(const char* signature, const ck_gemm_shape* shape, ck_problem** problem) {
    return ck::c::create_problem(signature, shape, problem);
}

ck_status ck_conv_problem(const char* signature, const ck_conv_shape* shape, ck_problem** problem) {
    return ck::c::create_problem(signature, shape, problem);
}

ck_status ck_pool_problem(const char* signature, const ck_pool_shape* shape, ck_problem** problem) {
    return ck::c::create_problem(signature, shape, problem);
}

ck_status ck_permute_problem(const char* signature, const ck_permute_shape* shape, ck_problem** problem) {
    return ck::c::create_problem(signature, shape, problem);
}

void ck_problem_destroy(ck_problem* problem) { delete problem; }

ck_status ck_run(const ck_problem* problem, const ck_arguments* arguments, void* stream) {
    using namespace ck::c;
    return guarded([&] {
        const ck::Problem& own = required(problem, "the problem")->problem;
        ck::run(own, arguments_of(own, *required(arguments, "arguments")), static_cast<hipStream_t>(stream));
    });
}

ck_status ck_use_tuning_file(const char* path) {
    return ck::c::guarded([&] { ck::use_tuning_file(ck::c::required(path, "the path")); });
}

ck_status ck_tune(const ck_problem* problem, const ck_arguments* arguments, size_t max_workspace_bytes) {
    using namespace ck::c;
    return guarded([&] {
        const ck::Problem& own = required(problem, "the problem")->problem;
        ck::tune(own, arguments_of(own, arguments == nullptr ? ck_arguments{} : *arguments),
                 {.max_workspace_bytes = max_workspace_bytes});
    });
}

ck_status ck_plan_create(const ck_problem* problem, const char* instance_id, size_t max_workspace_bytes,
                         ck_plan** plan) {
    using namespace ck::c;
    return guarded([&] {
        *required(plan, "the place for the plan") = nullptr;
        *plan = new ck_plan{plan_of(required(problem, "the problem")->problem, instance_id, max_workspace_bytes)};
    });
}

const char* ck_plan_instance_id(const ck_plan* plan) {
    return plan == nullptr ? "" : plan->plan.instance().record().label.id;
}

size_t ck_plan_workspace_bytes(const ck_plan* plan) { return plan == nullptr ? 0 : plan->plan.workspace_bytes(); }

ck_status ck_plan_launch(const ck_plan* plan, const ck_arguments* arguments, void* stream) {
    using namespace ck::c;
    return guarded([&] {
        const ck::Plan& own = required(plan, "the plan")->plan;
        own.launch(arguments_of(own.problem(), *required(arguments, "arguments")), static_cast<hipStream_t>(stream));
    });
}

void ck_plan_destroy(ck_plan* plan) { delete plan; }
