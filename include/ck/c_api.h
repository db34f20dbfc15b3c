/* The library for C, and for any language that can call it. docs/c-api.md has the rules, and docs/api.md the meanings.
 *
 * A null list, and an alignment of 0, stand for the default. So a struct may start from zeros. */
#ifndef CK_C_API_H
#define CK_C_API_H

#include <stddef.h>
#include <stdint.h>

#include "ck/config.hpp"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ck_status {
    CK_SUCCESS = 0,
    CK_INVALID_ARGUMENT = 1,
    CK_UNSUPPORTED = 2,
    CK_NO_DEVICE = 3,
    CK_OUT_OF_MEMORY = 4,
    CK_RUNTIME_ERROR = 5
} ck_status;

/* The cause of this thread's last failure. Valid until its next one. */
CK_API const char* ck_last_error(void);

/* ---- Problems. A signature is text, as `ckProfiler list` prints it. */

typedef struct ck_storage {
    const int64_t* strides; /* in elements; null if packed */
    int alignment;          /* of the pointer, in bytes; 0 means 16 */
} ck_storage;

/* Each matrix has two strides: between batch entries, and its leading dimension. */
typedef struct ck_gemm_shape {
    int64_t m, n, k, batch;
    ck_storage a, b, out, ds[4];
} ck_gemm_shape;

/* Each list has `rank` values, the slowest axis first. Only `input` and `lengths` are required. */
typedef struct ck_window {
    int rank;
    const int64_t *input, *lengths, *strides, *dilations, *left_pads, *right_pads, *output;
} ck_window;

/* c and k count the channels of one group. Strides come in the order G, N (or K), C, spatial. */
typedef struct ck_conv_shape {
    int64_t groups, n, c, k;
    ck_window filter;
    ck_storage x, w, y, ds[4];
} ck_conv_shape;

/* Strides come in the order N, C, spatial. */
typedef struct ck_pool_shape {
    int64_t n, c;
    ck_window window;
    ck_storage x, y;
    int skip_nan;    /* a NaN never wins a maximum */
    int exclude_pad; /* an average's divisor leaves out the padding */
} ck_pool_shape;

typedef struct ck_permute_shape {
    int rank;
    const int64_t *lengths, *order;
    ck_storage in, out;
} ck_permute_shape;

typedef struct ck_problem ck_problem;

CK_API ck_status ck_gemm_problem(const char* signature, const ck_gemm_shape* shape, ck_problem** problem);
CK_API ck_status ck_conv_problem(const char* signature, const ck_conv_shape* shape, ck_problem** problem);
CK_API ck_status ck_pool_problem(const char* signature, const ck_pool_shape* shape, ck_problem** problem);
CK_API ck_status ck_permute_problem(const char* signature, const ck_permute_shape* shape, ck_problem** problem);
CK_API void ck_problem_destroy(ck_problem* problem);

/* ---- Running. A stream is a hipStream_t or a cudaStream_t, or null. */

/* All pointers are to device memory, except `epilogue`. */
typedef struct ck_arguments {
    const void *a, *b, *ds[4];
    void *out, *indices;
    void* workspace;
    size_t workspace_bytes;
    const float* epilogue; /* the functor's members in order, such as alpha and beta of bilinear */
    int epilogue_count;
} ck_arguments;

/* On the stored winner if there is one, else on the library's pick, among those that fit in the workspace. If that is
 * null, what the pick needs is borrowed in stream order from a pool. */
CK_API ck_status ck_run(const ck_problem* problem, const ck_arguments* arguments, void* stream);

CK_API ck_status ck_use_tuning_file(const char* path);

/* Finds and stores the winner, unless one is stored. `arguments` may be null if the problem needs no parameters. */
CK_API ck_status ck_tune(const ck_problem* problem, const ck_arguments* arguments, size_t max_workspace_bytes);

typedef struct ck_plan ck_plan;

/* The instance with this id, or if that is null the one that ck_run would take. SIZE_MAX allows any workspace. */
CK_API ck_status ck_plan_create(const ck_problem* problem, const char* instance_id, size_t max_workspace_bytes,
                                ck_plan** plan);
CK_API const char* ck_plan_instance_id(const ck_plan* plan);
CK_API size_t ck_plan_workspace_bytes(const ck_plan* plan);
CK_API ck_status ck_plan_launch(const ck_plan* plan, const ck_arguments* arguments, void* stream);
CK_API void ck_plan_destroy(ck_plan* plan);

#ifdef __cplusplus
}
#endif

#endif
