// The entries that take a struct for each operator's shape, and one for a launch.
#include <cstring>

#include "c_api/boundary.hpp"
#include "core/fusions.hpp"

namespace ck::c {
namespace {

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
    return create(problem, [&] {
        return problem_of(parse_signature(required(signature, "the signature")), *required(shape, "the shape"));
    });
}

Arguments arguments_of(const Problem& problem, const ck_arguments& given) {
    const Signature& signature = problem.signature();
    Arguments arguments{.a = given.a,
                        .b = given.b,
                        .out = given.out,
                        .workspace = {given.workspace, given.workspace_bytes},
                        .indices = given.indices};
    for (std::size_t i = 0; i < signature.ds.size(); ++i) arguments.ds.push_back(given.ds[i]);
    if (const auto count = std::ssize(detail::members_of(signature.epilogue)); given.epilogue_count != count) {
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

}  // namespace
}  // namespace ck::c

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

ck_status ck_run(const ck_problem* problem, const ck_arguments* arguments, void* stream) {
    using namespace ck::c;
    return guarded([&] {
        const ck::Problem& own = problem_in(problem);
        ck::run(own, arguments_of(own, *required(arguments, "arguments")), static_cast<hipStream_t>(stream));
    });
}

ck_status ck_tune(const ck_problem* problem, const ck_arguments* arguments, size_t max_workspace_bytes) {
    using namespace ck::c;
    return guarded([&] {
        const ck::Problem& own = problem_in(problem);
        ck::tune(own, arguments_of(own, arguments == nullptr ? ck_arguments{} : *arguments),
                 {.max_workspace_bytes = max_workspace_bytes});
    });
}

ck_status ck_plan_launch(const ck_plan* plan, const ck_arguments* arguments, void* stream) {
    using namespace ck::c;
    return guarded([&] {
        const ck::Plan& own = plan_in(plan);
        own.launch(arguments_of(own.problem(), *required(arguments, "arguments")), static_cast<hipStream_t>(stream));
    });
}
