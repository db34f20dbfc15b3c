// The GEMM lines of rocblas-bench, which rocBLAS logs under ROCBLAS_LAYER=2.
#include "replay/blas_product.hpp"
#include "replay/programs.hpp"

namespace ck::profiler::replay {
namespace {

constexpr ForeignFlag rocblas_flags[] = {{'f', "function"},
                                         {'r', "precision", "f32_r"},
                                         {'m', "sizem", "128"},
                                         {'n', "sizen", "128"},
                                         {'k', "sizek", "128"},
                                         {0, "batch_count", "1"},
                                         {0, "transposeA", "n"},
                                         {0, "transposeB", "n"},
                                         {0, "a_type"},
                                         {0, "b_type"},
                                         {0, "c_type"},
                                         {0, "d_type"},
                                         {0, "compute_type"},
                                         {0, "lda", "128"},
                                         {0, "ldb", "128"},
                                         {0, "ldc", "128"},
                                         {0, "ldd", "128"},
                                         {0, "stride_a", "16384"},
                                         {0, "stride_b", "16384"},
                                         {0, "stride_c", "16384"},
                                         {0, "stride_d", "16384"},
                                         {0, "any_stride", "0", FlagKind::toggle},
                                         {0, "alpha", "1"},
                                         {0, "beta", "0"},
                                         {0, "math_mode", "0"},
                                         {0, "flags", "0"},
                                         {0, "alphai", "0", FlagKind::fixed},
                                         {0, "betai", "0", FlagKind::fixed}};

constexpr FlagTable rocblas_table{
    "rocblas-bench", rocblas_flags,
    "-i --iters -j --cold_iters -v --verify -t --test --initialization --algo --solution_index --use_hipblaslt "
    "--atomics_allowed --atomics_not_allowed --outofplace --workspace --device --parallel_devices --hmm --api "
    "--fortran "
    "--flush_batch_count --flush_memory_size --log_function_name --log_datatype -z"};

/// The bits of --flags that only choose among rocBLAS's kernels.
constexpr std::int64_t kernel_choice_bits = 0x2 | 0x4 | 0x8 | 0x10;

}  // namespace

NamedLines translate_rocblas(Words words) {
    // Another function has flags of its own, which would be the wrong thing to complain of.
    const auto flag = std::ranges::find_if(words, [](auto& word) { return word == "-f" || word == "--function"; });
    if (flag == words.end()) invalid("rocblas-bench needs -f, such as -f gemm");
    ForeignLine(rocblas_table, {flag, std::min(words.end() - flag, std::ptrdiff_t{2}) + flag})
        .choice("function", {"gemm", "gemm_batched", "gemm_strided_batched", "gemm_ex", "gemm_batched_ex",
                             "gemm_strided_batched_ex"});

    const ForeignLine line(rocblas_table, words);
    const auto is = [&](std::string_view part) { return line.word("function").find(part) != std::string::npos; };
    BlasProduct product = read_blas_flags(line, "transposeA", "transposeB");
    if (is("_ex")) {
        read_compute_type(line, product);
    } else {
        for (const char* name : {"a_type", "b_type", "c_type", "d_type"}) {
            if (read_blas_type(line, name) != read_blas_type(line, "precision"))
                line.refuse(name, "must be that of -r, unless the function ends in _ex");
        }
    }
    // D takes the place of C, unless the line describes it.
    if (!is("_ex") || !line.has("ldd")) product.d.ld = product.c.ld;
    if (!is("_ex") || !line.has("stride_d")) product.d.batch_stride = product.c.batch_stride;
    // Only the strides of C and D are ever raised.
    product.a.may_overlap = product.b.may_overlap = true;
    if (!is("strided")) {
        for (BlasMatrix* matrix : {&product.a, &product.b, &product.c, &product.d}) matrix->batch_stride.reset();
    }
    if (!is("batched") && product.batch != 1) line.refuse("batch_count", "the function is not a batched one");
    if (line.is_on("math_mode") && product.a.type == DataType::f32) product.a.type = product.b.type = DataType::tf32;
    if ((line.number("flags") & ~kernel_choice_bits) != 0)
        line.refuse("flags", "packed int8 and stochastic rounding are not supported");
    return {named_line(product, line)};
}

}  // namespace ck::profiler::replay
