#include "ops/contraction/route.hpp"

#include <algorithm>

#include "core/strided_tensor.hpp"
#include "ops/contraction/geometry.hpp"
#include "ops/contraction/product.hpp"

namespace ck::detail::contraction {
namespace {

constexpr int vector_bytes = 16, cache_line_bytes = 128;

/// All that tells two routes apart.
struct Choice {
    Fold fold;
    std::array<Layout, max_tensors> layouts{};
    TensorSet copied{};

    bool operator==(const Choice&) const = default;

    Axes& rows_of(std::size_t tensor) { return tensor == of_b ? fold.k : fold.m; }
    Axes& columns_of(std::size_t tensor) { return tensor == of_a ? fold.k : fold.n; }
    /// The side along which it is contiguous, and the other.
    Axes& along(std::size_t tensor) { return layouts[tensor] == Layout::row ? columns_of(tensor) : rows_of(tensor); }
    Axes& across(std::size_t tensor) { return layouts[tensor] == Layout::row ? rows_of(tensor) : columns_of(tensor); }
};

/// Nothing if the tensor does not lie in the chosen layout.
std::optional<MatrixStorage> view_of(Choice& choice, std::size_t tensor, const TensorExtent& extent, int alignment) {
    const Axes &along = choice.along(tensor), &across = choice.across(tensor);
    if (extent.bytes == 0) return MatrixStorage{};
    const MatrixStorage view{.ld = across.empty() ? length_of(along) : stride_of(across, tensor),
                             .batch_stride = stride_of(choice.fold.batch, tensor),
                             .alignment = alignment_along(choice.fold.groups, tensor, alignment, size_of(extent.type))};
    if (!view.ld || !view.batch_stride || (!along.empty() && stride_of(along, tensor) != 1)) return std::nullopt;
    const bool repeats_a_line = tensor >= first_d && view.ld == 0;
    return repeats_a_line || view.ld >= length_of(along) ? std::optional(view) : std::nullopt;
}

/// It lies like the output. Only the kernels that run fusions also take one value for each line of that.
void set_layout_of_d(const Geometry& geometry, Choice& choice, std::size_t tensor) {
    using enum DataType;
    const Layout layout = choice.layouts[tensor] = choice.layouts[of_out];
    const DataType type = geometry.signature.out.type;
    if (geometry.unfused_signature && (type == f16 || type == bf16 || type == f32) && !choice.along(tensor).empty() &&
        stride_of(choice.along(tensor), tensor) == 0 && stride_of(choice.across(tensor), tensor) != 0)
        choice.layouts[tensor] = layout == Layout::row ? Layout::col : Layout::row;
}

/// The kept tensors stay where they are, and so do others if fast kernels can read them there. Nothing if one of the
/// first cannot.
std::optional<Choice> choose(const Geometry& geometry, Choice choice, TensorSet kept) {
    for (std::size_t tensor = 0; tensor < geometry.tensors.size(); ++tensor) {
        if (tensor >= first_d) set_layout_of_d(geometry, choice, tensor);
        const TensorExtent& extent = geometry.tensors[tensor];
        const std::optional<MatrixStorage> view = view_of(choice, tensor, extent, extent.alignment);
        if (kept[tensor] && !view) return std::nullopt;
        if (kept[tensor] || extent.bytes == 0) continue;
        choice.copied[tensor] =
            !view || ((*view->ld | *view->batch_stride) * size_of(extent.type) | view->alignment) % vector_bytes != 0;
    }
    return choice;
}

std::int64_t rounded_up(std::int64_t count, std::int64_t unit) { return (count + unit - 1) / unit * unit; }

/// Gives the tensor packed strides in the fold, and adds its bytes to the scratch memory.
StandIn stand_in_for(Choice& choice, std::size_t tensor, const TensorExtent& extent, std::size_t& scratch_bytes) {
    const int element_bytes = size_of(extent.type);
    Axes copied;
    std::int64_t span = 1;
    const auto pack = [&](Axis& axis) {
        Axis& own = copied.emplace_back(Axis{.length = axis.length});
        own.strides[Copy::of_source] = axis.strides[tensor];
        own.strides[Copy::of_target] = axis.strides[tensor] = span;
        if (tensor == of_out) std::swap(own.strides[Copy::of_source], own.strides[Copy::of_target]);
        span = multiply_add(axis.length, span, 0, extent.name);
    };
    // What only repeats is not copied, where the product can repeat it too.
    const auto pack_all = [&](Axes& axes, bool may_repeat) {
        if (!may_repeat || stride_of(axes, tensor) != 0) std::for_each(axes.rbegin(), axes.rend(), pack);
    };
    pack_all(choice.along(tensor), false);
    span = rounded_up(span,
                      (span * element_bytes > 4 * cache_line_bytes ? cache_line_bytes : vector_bytes) / element_bytes);
    if (choice.fold.is_convolution) pack_all(choice.fold.batch, true);
    pack_all(choice.across(tensor), tensor >= first_d);
    if (!choice.fold.is_convolution) pack_all(choice.fold.batch, true);
    for (Axis& axis : choice.fold.groups) {
        if (axis.strides[tensor] != 0) pack(axis);
    }

    const std::size_t offset = scratch_bytes;
    scratch_bytes += rounded_up(multiply_add(span, element_bytes, 0, extent.name), scratch_alignment);
    const bool is_out = tensor == of_out;
    return {.tensor = tensor,
            .offset = offset,
            .copy = Copy(extent.type, copied, is_out ? vector_bytes : extent.alignment,
                         is_out ? extent.alignment : vector_bytes)};
}

Route route_of(const Geometry& geometry, Choice choice) {
    std::vector<StandIn> stand_ins;
    std::vector<Matrices> matrices;
    std::size_t scratch_bytes = 0;
    for (std::size_t tensor = 0; tensor < geometry.tensors.size(); ++tensor) {
        const TensorExtent& extent = geometry.tensors[tensor];
        if (choice.copied[tensor]) stand_ins.push_back(stand_in_for(choice, tensor, extent, scratch_bytes));
        const int alignment = choice.copied[tensor] ? vector_bytes : extent.alignment;
        matrices.push_back({choice.layouts[tensor], view_of(choice, tensor, extent, alignment).value()});
    }
    return {.product = make_product(geometry.signature, choice.fold, matrices),
            .groups = choice.fold.groups,
            .exchanges_a_and_b = choice.fold.is_convolution && choice.layouts[of_out] == Layout::col,
            .stand_ins = std::move(stand_ins),
            .scratch_bytes = scratch_bytes};
}

/// Those that keep a set of tensors, in every layout.
void add_choices(const Geometry& geometry, TensorSet kept, std::vector<Choice>& choices) {
    using enum Layout;
    const std::optional<Fold> fold = fold_for(geometry, kept);
    if (!fold || (fold->is_convolution && !may_be_convolution(geometry.signature))) return;
    for (const Layout out : {row, col}) {
        for (const auto& [a, b] : {std::pair{row, col}, {row, row}, {col, col}, {col, row}}) {
            if (fold->is_convolution && (a != row || b != col)) continue;
            const std::optional<Choice> choice = choose(geometry, {.fold = *fold, .layouts = {a, b, out}}, kept);
            if (choice && std::ranges::count(choices, *choice) == 0) choices.push_back(*choice);
        }
    }
}

}  // namespace

Routes find_routes(const Geometry& geometry) {
    std::vector<Choice> choices;
    // The Ds count as one tensor. Larger sets come first, and so win a tie.
    for (unsigned set = geometry.signature.ds.empty() ? 8 : 16; set-- > 0;) {
        TensorSet kept(set);
        for (std::size_t d = first_d; d < geometry.tensors.size(); ++d) kept[d] = kept[first_d];
        add_choices(geometry, kept, choices);
    }
    Routes routes;
    for (const Choice& choice : choices) {
        try {
            routes.all.push_back(route_of(geometry, choice));
        } catch (const Error& error) {
            routes.obstacle = error.what();
        }
    }
    return routes;
}

}  // namespace ck::detail::contraction
