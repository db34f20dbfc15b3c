// mm, bmm, addmm, baddbmm and ck::linear.
#include <c10/util/accumulate.h>

#include "planners.hpp"

namespace ck::pytorch {
namespace {

struct Matrix {
    Slot slot;
    Operand operand;
    MatrixStorage storage;
};

/// The last two axes, if one of them is dense. Where both are, `preferred` settles it.
std::optional<Matrix> as_matrix(const View& view, Layout preferred) {
    for (const Layout layout : {preferred, preferred == Layout::row ? Layout::col : Layout::row}) {
        const int inner = layout == Layout::row ? -1 : -2, outer = -3 - inner;
        const std::int64_t ld = view.size(outer) == 1 ? view.size(inner) : view.stride(outer);
        if ((view.size(inner) > 1 && view.stride(inner) != 1) || ld < view.size(inner)) continue;
        const bool is_batched = view.rank() == 3 && view.size(0) > 1;
        return Matrix{view.slot, {view.data_type(), layout}, {ld, is_batched ? view.stride(0) : 0, view.alignment}};
    }
    return std::nullopt;
}

Matrix operand_of(Call& call, const View& view, Layout preferred) {
    std::optional<Matrix> matrix = as_matrix(view, preferred);
    if (!matrix) matrix = as_matrix(call.laid_out(view, packed_strides(view.sizes)), preferred);
    TORCH_INTERNAL_ASSERT(matrix);
    if (view.type == at::kFloat && allows_tf32(at::Float32Op::MATMUL)) matrix->operand.type = DataType::tf32;
    return *matrix;
}

/// Rows that are `view`'s, broadcast to those sizes.
MatrixStorage addend_storage(const View& view, const Sizes& sizes) {
    require(view.rank() <= std::ssize(sizes), "the addend has too many axes");
    std::int64_t strides[3] = {};
    for (int axis = 1; axis <= view.rank(); ++axis) {
        require(view.size(-axis) == 1 || view.size(-axis) == sizes.end()[-axis], "the addend cannot be broadcast");
        strides[axis - 1] = view.size(-axis) == 1 ? 0 : view.stride(-axis);
    }
    require(strides[0] == 1 || sizes.back() == 1, "the rows of the addend are not dense");
    require(strides[1] == 0 || strides[1] >= sizes.back(), "the rows of the addend overlap");
    return {strides[1], strides[2], view.alignment};
}

struct Product {
    View a, b;
    View out{};  // if it is given
    View bias{}, residual{};
    std::string_view activation = "none";
    FusionValues values{};
};

Sizes result_sizes(const Product& product) {
    const auto &a = product.a, &b = product.b;
    require((a.rank() == 2 || a.rank() == 3) && b.rank() == a.rank() && a.size(-1) == b.size(-2) &&
                (a.rank() == 2 || a.size(0) == b.size(0)),
            "the sizes do not fit together");
    Sizes sizes = a.sizes;
    sizes.back() = b.size(-1);
    return sizes;
}

void add_product(Call& call, Product product) {
    const Sizes sizes = result_sizes(product);
    for (const View* other : {&product.b, &product.out, &product.bias, &product.residual})
        require(!other->exists() || other->type == product.a.type, "the types differ");
    if (!product.out.exists()) product.out = call.make(sizes, packed_strides(sizes), product.a.type);
    require(product.out.sizes == sizes, "out must be resized");
    const Matrix a = operand_of(call, product.a, Layout::row), b = operand_of(call, product.b, Layout::col);
    const std::optional<Matrix> out = as_matrix(product.out, Layout::row);
    if (!out) throw Refusal{"neither the rows nor the columns of out are dense"};

    Signature signature = gemm_signature(a.operand, b.operand, out->operand);
    GemmShape shape{sizes.end()[-2], sizes.back(), product.a.size(-1), sizes.size() == 3 ? sizes[0] : 1,
                    a.storage,       b.storage,    out->storage};
    std::vector<Slot> ds;
    for (const View* addend : {&product.bias, &product.residual}) {
        if (!addend->exists()) continue;
        require(out->operand.layout == Layout::row, "out is column-major");
        shape.ds.push_back(addend_storage(*addend, sizes));
        ds.push_back(addend->slot);
    }
    const std::string fusion = fusion_name(product.bias, product.residual, product.activation);
    if (!fusion.empty()) signature = with_fusion(signature, fusion);
    call.recipe.steps.push_back({.problem = make_problem(signature, shape),
                                 .a = a.slot,
                                 .b = b.slot,
                                 .out = out->slot,
                                 .ds = ds,
                                 .epilogue = fusion.empty() ? FunctorValue{} : product.values});
    call.recipe.results = {out->slot};
}

/// The leading axes as one.
View as_rows(Call& call, const View& view) {
    if (view.rank() == 2) return view;
    const View packed = call.laid_out(view, packed_strides(view.sizes));
    const std::int64_t columns = view.size(-1);
    return {packed.slot,
            {c10::multiply_integers(view.sizes) / columns, columns},
            {columns, 1},
            view.type,
            packed.alignment};
}

}  // namespace

void plan_product(Call& call, int rank) {
    require(call.tensor(0).rank() == rank, "the sizes do not fit together");
    add_product(call, {call.tensor(0), call.tensor(1), call.size() == 3 ? call.tensor(2) : View{}});
}

void plan_added_product(Call& call, int rank) {
    require(call.tensor(1).rank() == rank, "the sizes do not fit together");
    const at::Scalar beta = call[3].toScalar(), alpha = call[4].toScalar();
    const auto is_real = [](const at::Scalar& factor) {
        return !factor.isComplex() && !factor.isBoolean() && std::abs(factor.toDouble()) < 1e38;
    };
    // With an alpha of 0, BLAS reads neither A nor B.
    require(is_real(alpha) && is_real(beta) && alpha.toFloat() != 0,
            "alpha is 0, or a factor is no finite real number");
    Product product{.a = call.tensor(1),
                    .b = call.tensor(2),
                    .out = call.size() == 6 ? call.tensor(5) : View{},
                    .values = {.alpha = alpha.toFloat(), .beta = beta.toFloat()}};
    const MatrixStorage storage = addend_storage(call.tensor(0), result_sizes(product));
    const bool is_bias = product.values.beta == 1 && storage.ld == 0 && storage.batch_stride == 0;
    (is_bias ? product.bias : product.residual) = call.tensor(0);
    add_product(call, product);
}

void plan_fused_linear(Call& call) {
    const View input = call.tensor(0), weight = call.tensor(1), residual = call.tensor(3);
    require(input.rank() >= 1 && weight.rank() == 2, "the sizes do not fit together");
    Sizes sizes = input.sizes;
    sizes.back() = weight.size(0);
    require(!residual.exists() || residual.sizes == sizes, "the residual is broadcast");
    require(!call.tensor(2).exists() || call.tensor(2).rank() == 1, "the bias is no vector");
    add_product(call, {.a = as_rows(call, input),
                       .b = {weight.slot,
                             {weight.size(1), weight.size(0)},
                             {weight.stride(1), weight.stride(0)},
                             weight.type,
                             weight.alignment},
                       .out = as_rows(call, call.make(sizes, packed_strides(sizes), input.type)),
                       .bias = call.tensor(2),
                       .residual = residual.exists() ? as_rows(call, residual) : View{},
                       .activation = call[4].toStringView()});
}

}  // namespace ck::pytorch
