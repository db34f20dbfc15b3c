#include "ck/instances/detail/typed_composed.hpp"

#include "ck/instances/elementwise.hpp"
#include "ck/instances/norm.hpp"
#include "ck/instances/pack.hpp"
#include "ck/instances/permute.hpp"
#include "ck/instances/reduce.hpp"
#include "ck/instances/tuning.hpp"
#include "typed/composition.hpp"

namespace ck::detail {
namespace {

TensorStorage rows_at(const void* pointer, const MatrixStorage& matrix) {
    return {{matrix.ld.value(), 1}, alignment_of(pointer)};
}

std::int64_t blocks_in(std::int64_t length, std::int64_t block) { return (length + block - 1) / block; }

}  // namespace

std::unique_ptr<BaseArgument> make_gemm_norm_argument(const Signature& signature, const TypedProduct& product,
                                                      const RowNorm& norm) {
    // The product goes to the scratch memory, since the addend may be the output itself.
    TypedProduct first = product;
    first.shape.out = {};
    first.tensors.out = nullptr;
    return composed(make_gemm_argument(signature, first), [&] {
        const DataType type = signature.out.type;
        void* const out = product.tensors.out;
        NormShape shape = layer_norm_shape({product.shape.m, product.shape.n});
        shape.y = rows_at(out, product.shape.out);
        shape.residual = rows_at(norm.addend, {norm.addend_stride});
        shape.weight = shape.bias = type;
        shape.parameters.alignment = std::min(alignment_of(norm.gamma), alignment_of(norm.beta));
        const Problem second = make_norm_problem(norm_signature(NormKind::centred, type), shape);
        return Composition{.other_problems = {second},
                           .scratch_bytes = second.data().tensor(Slot::a).bytes,
                           .launch = [=](Stage& stage) {
                               stage.arguments.out = stage.scratch;
                               stage.launch_plan();
                               run(second,
                                   {.a = stage.scratch,
                                    .out = out,
                                    .epilogue = Constants{.epsilon = static_cast<float>(norm.epsilon)},
                                    .others = {{"residual", norm.addend}, {"weight", norm.gamma}, {"bias", norm.beta}}},
                                   stage.stream);
                           }};
    });
}

std::unique_ptr<BaseArgument> make_gemm_moments_argument(const Signature& signature, const TypedProduct& product,
                                                         RowMoment of_values, RowMoment of_squares) {
    return composed(make_gemm_argument(signature, product), [&] {
        if (of_values.divider == 0 || of_squares.divider == 0) reject("the divider of a UnaryDivide is 0");
        const auto reduction = [&](const char* name, const void* result) {
            return make_reduce_problem(reduce_signature(name, signature.out.type, DataType::f32),
                                       {.lengths = {product.shape.m, product.shape.n},
                                        .axes = {1},
                                        .in = rows_at(product.tensors.out, product.shape.out),
                                        .out = {.alignment = alignment_of(result)}});
        };
        // There is no sum of squares, so its root is squared.
        const Problem sum = reduction("sum", of_values.data), root = reduction("norm2", of_squares.data);
        ElementwiseShape roots{.lengths = {product.shape.m}};
        roots.a.alignment = roots.b.alignment = roots.out.alignment = alignment_of(of_squares.data);
        const Problem square = make_elementwise_problem(elementwise_signature("multiply", DataType::f32), roots);
        return Composition{
            .other_problems = {sum, root, square}, .launch = [=](Stage& stage) {
                stage.launch_plan();
                const void* const c = stage.arguments.out;
                void* const squares = of_squares.data;
                run(sum, {.a = c, .out = of_values.data, .epilogue = Constants{.alpha = 1.0 / of_values.divider}},
                    stage.stream);
                run(root, {.a = c, .out = squares}, stage.stream);
                run(square,
                    {.a = squares,
                     .b = squares,
                     .out = squares,
                     .epilogue = Constants{.alpha = 1.0 / of_squares.divider}},
                    stage.stream);
            }};
    });
}

std::unique_ptr<BaseArgument> make_depth_scaled_argument(const Signature& signature, const TypedProduct& product,
                                                         const void* scales) {
    TypedProduct second = product;
    second.shape.a = {};
    second.tensors.a = nullptr;
    return composed(make_gemm_argument(signature, second), [&] {
        const void* const a = product.tensors.a;
        const std::int64_t m = product.shape.m, k = product.shape.k;
        const bool is_row_major = signature.a[0].layout == Layout::row;
        const Problem first =
            make_elementwise_problem(elementwise_signature("multiply", signature.a[0].type),
                                     {.lengths = is_row_major ? Sizes{m, k} : Sizes{k, m},
                                      .a = rows_at(a, product.shape.a),
                                      .b = {is_row_major ? Sizes{0, 1} : Sizes{1, 0}, alignment_of(scales)}});
        return Composition{
            .other_problems = {first}, .scratch_bytes = output_bytes(first), .launch = [=](Stage& stage) {
                run(first, {.a = a, .b = scales, .out = stage.scratch}, stage.stream);
                stage.arguments.a = stage.scratch;
                stage.launch_plan();
            }};
    });
}

std::unique_ptr<BaseArgument> make_block_scaled_argument(const Signature& signature, const TypedProduct& product,
                                                         const BlockScales& scales) {
    const GemmShape& shape = product.shape;
    const GroupPointers& tensors = product.tensors;
    const bool is_for_each_row = scales.rows_of_a_block == 1;
    auto argument = make_argument(
        [&] {
            return make_linear_problem(
                signature, {.m = shape.m,
                            .n = shape.n,
                            .k = shape.k,
                            .a = rows_at(tensors.a, shape.a),
                            .b = rows_at(tensors.b, shape.b),
                            .out = rows_at(tensors.out, shape.out),
                            .a_scales = {.alignment = alignment_of(is_for_each_row ? scales.of_a : nullptr)}});
        },
        {.a = tensors.a,
         .b = tensors.b,
         .out = tensors.out,
         .others = {{"a_scales", scales.of_a}, {"b_scales", scales.of_b}}});
    if (is_for_each_row) return argument;

    // A linear problem has scales for each row of A, so those of a block are repeated.
    const std::int64_t depth = blocks_in(shape.k, scale_block), blocks = blocks_in(shape.m, scales.rows_of_a_block);
    return composed(std::move(argument), [&] {
        const Problem repeat = make_permute_problem(
            permute_signature(DataType::f32),
            {.lengths = {blocks, scales.rows_of_a_block, depth}, .in = {{depth, 0, 1}, alignment_of(scales.of_a)}});
        return Composition{
            .other_problems = {repeat}, .scratch_bytes = output_bytes(repeat), .launch = [=](Stage& stage) {
                run(repeat, {.a = scales.of_a, .out = stage.scratch}, stage.stream);
                stage.point("a_scales", stage.scratch);
                stage.launch_plan();
            }};
    });
}

std::unique_ptr<BaseArgument> make_int4_argument(const Signature& signature, const TypedProduct& product,
                                                 const void* scales, index_t scales_stride, const Knobs& knobs) {
    const GemmShape& shape = product.shape;
    const GroupPointers tensors = product.tensors;
    auto argument = make_argument(
        [&] {
            return make_linear_problem(signature, {.m = shape.m,
                                                   .n = shape.n,
                                                   .k = shape.k,
                                                   .group_size = scale_block,
                                                   .out = rows_at(tensors.out, shape.out)});
        },
        {.out = tensors.out}, knobs);
    return composed(std::move(argument), [&] {
        if (shape.n > 1 && (shape.b.ld != shape.k || scales_stride != shape.k / scale_block)) {
            reject("StrideB is ", *shape.b.ld, " and StrideScaleB is ", scales_stride,
                   ", but B and its scales must have no gaps; use ", shape.k, " and ", shape.k / scale_block);
        }
        // A word of B has its even steps first. A sum does not care about their order, so A is given the same one.
        const Problem reorder = make_permute_problem(
            permute_signature(DataType::f16),
            {.lengths = {shape.m, shape.k / 8, 2, 4}, .in = {{*shape.a.ld, 8, 1, 2}, alignment_of(tensors.a)}});
        const Problem pack =
            make_pack_problem(pack_signature("compressed_tensors", DataType::i4, DataType::f16, DataType::f16),
                              {.n = shape.n, .k = shape.k, .group_size = scale_block});
        const std::size_t a_bytes = padded_scratch(output_bytes(reorder));
        return Composition{.other_problems = {reorder, pack},
                           .scratch_bytes = a_bytes + packed_bytes(pack),
                           .launch = [=](Stage& stage) {
                               run(reorder, {.a = tensors.a, .out = stage.scratch}, stage.stream);
                               run(pack, {.a = tensors.b, .b = scales, .out = stage.scratch + a_bytes}, stage.stream);
                               stage.arguments.a = stage.scratch;
                               stage.arguments.b = stage.scratch + a_bytes;
                               stage.launch_plan();
                           }};
    });
}

}  // namespace ck::detail
