/* The four operators from C: a GEMM, a convolution, a pooling and a permute of the same four numbers. */
#include <ck/c_api.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static void check(ck_status status) {
    if (status == CK_SUCCESS) return;
    fprintf(stderr, "%s\n", ck_last_error());
    exit(1);
}

static void check_hip(hipError_t status) {
    if (status == hipSuccess) return;
    fprintf(stderr, "no usable GPU: %s\n", hipGetErrorString(status));
    exit(1);
}

/* Runs the problem, frees it, and returns how many elements of the result are wrong. */
static int run(const char* name, ck_problem* problem, ck_arguments arguments, const float* expected, int count) {
    ck_plan* plan = NULL;
    check(ck_plan_create(problem, NULL, SIZE_MAX, &plan));
    arguments.workspace_bytes = ck_plan_workspace_bytes(plan);
    check_hip(hipMalloc(&arguments.workspace, arguments.workspace_bytes));
    check(ck_plan_launch(plan, &arguments, NULL));

    float result[4];
    check_hip(hipMemcpy(result, arguments.out, sizeof(result), hipMemcpyDeviceToHost));
    int wrong = 0;
    for (int i = 0; i < count; ++i) wrong += result[i] != expected[i];
    printf("%s on %s: %d of %d elements are wrong\n", name, ck_plan_instance_id(plan), wrong, count);
    check_hip(hipFree(arguments.workspace));
    ck_plan_destroy(plan);
    ck_problem_destroy(problem);
    return wrong;
}

int main(void) {
    const float values[4] = {1, 2, 3, 4};
    void *in = NULL, *out = NULL;
    check_hip(hipMalloc(&in, sizeof(values)));
    check_hip(hipMalloc(&out, sizeof(values)));
    check_hip(hipMemcpy(in, values, sizeof(values), hipMemcpyHostToDevice));
    const ck_arguments plain = {.a = in, .b = in, .out = out};
    ck_problem* problem = NULL;
    int wrong = 0;

    /* 2 A B + 10 D */
    const ck_gemm_shape gemm = {.m = 2, .n = 2, .k = 2, .batch = 1};
    const ck_arguments fused = {
        .a = in, .b = in, .ds = {in}, .out = out, .epilogue = (float[]){2, 10}, .epilogue_count = 2};
    check(ck_gemm_problem("gemm:a=f32.row:b=f32.row:d=f32.row:out=f32.row:epilogue=bilinear", &gemm, &problem));
    wrong += run("gemm", problem, fused, (float[]){24, 40, 60, 84}, 4);

    const ck_window pairs = {.rank = 1, .input = (int64_t[]){4}, .lengths = (int64_t[]){2}};
    const ck_conv_shape conv = {.groups = 1, .n = 1, .c = 1, .k = 1, .filter = pairs};
    check(ck_conv_problem("conv_fwd:a=f32.strided:b=f32.strided:out=f32.strided", &conv, &problem));
    wrong += run("conv", problem, plain, (float[]){5, 8, 11}, 3);

    const ck_pool_shape pool = {.n = 1, .c = 1, .window = pairs};
    check(ck_pool_problem("pool_fwd:a=f32.strided:out=f32.strided:a_functor=max", &pool, &problem));
    wrong += run("pool", problem, plain, (float[]){2, 3, 4}, 3);

    const ck_permute_shape transpose = {.rank = 2, .lengths = (int64_t[]){2, 2}, .order = (int64_t[]){1, 0}};
    check(ck_permute_problem("permute:a=f32.strided:out=f32.strided", &transpose, &problem));
    wrong += run("permute", problem, plain, (float[]){1, 3, 2, 4}, 4);

    check_hip(hipFree(in));
    check_hip(hipFree(out));
    return wrong == 0 ? 0 : 1;
}
