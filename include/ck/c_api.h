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

/* Such as "1.2.0". */
CK_API const char* ck_version(void);

/* It gets what the library would print on standard error, from any thread. Null restores that. */
CK_API void ck_set_warning_handler(void (*handler)(const char* message, void* context), void* context);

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

/* Each list has `rank` values, the slowest axis first. Only `input` and `lengths` are required. Pooling
 * with `output` in place of `lengths` is adaptive. */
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

/* ---- The same by name, for every operator. Later releases add names, and change no struct. */

/* A number of a shape, or a list of them. */
typedef struct ck_field {
    const char* name;
    const int64_t* values;
    size_t count;
} ck_field;

CK_API ck_status ck_problem_create(const char* signature, const ck_field* fields, size_t count, ck_problem** problem);

/* The tensors that a launch needs. Past the last, a text is empty and a number is 0. */
CK_API size_t ck_problem_tensor_count(const ck_problem* problem);
CK_API const char* ck_problem_tensor_role(const ck_problem* problem, size_t index);
CK_API const char* ck_problem_tensor_type(const ck_problem* problem, size_t index);
CK_API size_t ck_problem_tensor_bytes(const ck_problem* problem, size_t index);
CK_API int ck_problem_tensor_group(const ck_problem* problem, size_t index);
CK_API int ck_problem_tensor_is_output(const ck_problem* problem, size_t index);

/* A tensor's role with its `pointer` and `group`; "workspace" with its `pointer`, and its bytes as `value`; or the name
 * of a factor or a bound with its `value`. */
typedef struct ck_argument {
    const char* name;
    const void* pointer;
    double value;
    int group;
} ck_argument;

CK_API ck_status ck_run_named(const ck_problem* problem, const ck_argument* arguments, size_t count, void* stream);
CK_API ck_status ck_tune_named(const ck_problem* problem, const ck_argument* arguments, size_t count,
                               size_t max_workspace_bytes);
CK_API ck_status ck_plan_launch_named(const ck_plan* plan, const ck_argument* arguments, size_t count, void* stream);

/* The knobs are split_k, stream_k_blocks and tile_band. */
CK_API ck_status ck_plan_create_with_knobs(const ck_problem* problem, const char* instance_id, const ck_field* knobs,
                                           size_t count, ck_plan** plan);
CK_API ck_status ck_plan_knob(const ck_plan* plan, const char* name, int* value);

/* ---- Instances. */

typedef struct ck_instance_list ck_instance_list;

/* Those of a signature, the most general first, or if that is null all. It needs no device. */
CK_API ck_status ck_list_instances(const char* signature, ck_instance_list** list);
/* Those that accept a problem, the most promising first. */
CK_API ck_status ck_list_supported_instances(const ck_problem* problem, ck_instance_list** list);
CK_API size_t ck_instance_list_size(const ck_instance_list* list);
/* The texts live as long as the list. Past its end they are empty. */
CK_API const char* ck_instance_list_id(const ck_instance_list* list, size_t index);
CK_API const char* ck_instance_list_signature(const ck_instance_list* list, size_t index);
CK_API void ck_instance_list_destroy(ck_instance_list* list);

#ifdef __cplusplus
}
#endif

#endif
