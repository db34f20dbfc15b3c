// The one place where a contraction is validated.
#include <algorithm>

#include "core/fusions.hpp"
#include "core/operator_info.hpp"
#include "core/strided_tensor.hpp"
#include "ops/contraction/geometry.hpp"

namespace ck {
namespace detail::contraction {
namespace {

void require_contraction(const Signature& signature) {
    if (signature.op != Operator::contraction || signature.a.size() != 1 || signature.b.size() != 1)
        reject(to_string(signature), " is not a contraction of one A and one B");
}

Axes axes_with(const Sizes& lengths, const char* name) {
    if (lengths.size() > max_contraction_rank)
        reject(name, " has ", lengths.size(), " axes but may have at most ", max_contraction_rank);
    Axes axes;
    for (const std::int64_t length : lengths) {
        if (length < 0) reject("the lengths of ", name, " are ", join(lengths), " but none may be negative");
        axes.push_back({.length = length});
    }
    return axes;
}

/// The default strides of a fusion's tensor. None, if it is packed like the output.
Sizes strides_of(const FusionTensor& tensor, const ContractionShape& shape) {
    if (tensor.has_rows && tensor.has_columns) return {};
    TensorStorage own;
    resolve({tensor.role, DataType::f32, tensor.has_rows ? shape.m : shape.n}, own);
    Sizes strides(shape.batch.size() + shape.m.size() + shape.n.size());
    std::ranges::copy(own.strides,
                      strides.begin() + std::ssize(shape.batch) + (tensor.has_rows ? 0 : std::ssize(shape.m)));
    return strides;
}

/// After the batch, it has the axes `first` and then `second`.
void add_operand(Geometry& geometry, Slot slot, const char* name, Operand operand, TensorStorage& storage, Axes& first,
                 Axes& second) {
    if (operand.layout != Layout::strided || bits_of(operand.type) < 8)
        reject(name, " is ", to_string(operand.type), ".", to_string(operand.layout),
               " but must be strided, with elements of whole bytes");
    std::vector<Axis*> axes;
    StridedTensor tensor{.name = name, .type = operand.type, .lengths = {}, .is_written = slot == Slot::out};
    for (Axes* kind : {&geometry.batch, &first, &second}) {
        for (Axis& axis : *kind) tensor.lengths.push_back(axes.emplace_back(&axis)->length);
    }
    TensorExtent extent = resolve(tensor, storage);
    // The strides of an empty tensor are not checked, and so must not be used.
    for (std::size_t i = 0; extent.bytes > 0 && i < axes.size(); ++i)
        axes[i]->strides[geometry.tensors.size()] = storage.strides[i];
    const Access access = tensor.is_written ? Access::written : slot >= Slot::d0 ? Access::read_in_place : Access::read;
    add_tensor(geometry, slot, access, std::move(extent));
}

}  // namespace
}  // namespace detail::contraction

Problem make_contraction_problem(const Signature& signature, const ContractionShape& given) {
    using namespace detail::contraction;
    using detail::Slot;
    require_contraction(signature);
    if (!given.ds.empty() && given.ds.size() != signature.ds.size())
        detail::reject("the shape describes ", given.ds.size(), " D tensors but the signature has ",
                       signature.ds.size());
    const auto geometry = std::make_shared<Geometry>();
    detail::set_signature(*geometry, signature);
    ContractionShape& shape = geometry->shape = given;
    shape.ds.resize(signature.ds.size());
    geometry->batch = axes_with(shape.batch, "the batch");
    Axes &m = geometry->m = axes_with(shape.m, "M"), &n = geometry->n = axes_with(shape.n, "N"),
         &k = geometry->k = axes_with(shape.k, "K");

    add_operand(*geometry, Slot::a, "A", signature.a[0], shape.a, m, k);
    add_operand(*geometry, Slot::b, "B", signature.b[0], shape.b, n, k);
    add_operand(*geometry, Slot::out, "the output", signature.out, shape.out, m, n);
    const auto parts = detail::fusion_named(signature.epilogue).value_or(detail::Fusion{}).tensors;
    for (std::size_t i = 0; i < signature.ds.size(); ++i) {
        static constexpr const char* names[max_d_tensors] = {"D0", "D1", "D2", "D3"};
        if (i < parts.size() && shape.ds[i].strides.empty()) shape.ds[i].strides = strides_of(*parts[i], shape);
        add_operand(*geometry, detail::d_slot(i), names[i], signature.ds[i], shape.ds[i], m, n);
    }

    for (Axes* kind : {&geometry->batch, &m, &n, &k})
        std::erase_if(*kind, [](const Axis& axis) { return axis.length == 1; });
    if (std::ranges::count(shape.k, 0) > 0) k = {{.length = 0}};
    return Problem(geometry);
}

const ContractionShape& contraction_shape(const Problem& problem) {
    detail::contraction::require_contraction(problem.signature());
    return static_cast<const detail::contraction::Geometry&>(problem.data()).shape;
}

}  // namespace ck
