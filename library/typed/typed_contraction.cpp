#include "ck/instances/detail/typed_contraction.hpp"

#include "ck/instances/registry.hpp"
#include "core/strided_tensor.hpp"

namespace ck::detail {
namespace {

void require_axes(const char* name, const TypedTensor& tensor, index_t rank) {
    if (std::ssize(tensor.lengths) != rank || std::ssize(tensor.strides) != rank)
        reject(name, " has ", tensor.lengths.size(), " lengths and ", tensor.strides.size(), " strides but ", rank,
               " axes");
}

Sizes some_lengths(const TypedTensor& tensor, index_t first, index_t count) {
    return {tensor.lengths.begin() + first, tensor.lengths.begin() + first + count};
}

/// It must have the batch's axes and then those of the two sides.
TensorStorage storage_with(const char* name, const TypedTensor& tensor, const void* pointer, Sizes lengths,
                           const Sizes& first, const Sizes& second) {
    for (const Sizes* side : {&first, &second}) lengths.insert(lengths.end(), side->begin(), side->end());
    require_axes(name, tensor, static_cast<index_t>(lengths.size()));
    if (sizes_of(tensor.lengths) != lengths)
        reject("the lengths of ", name, " are ", join(sizes_of(tensor.lengths)), " but the other tensors need ",
               join(lengths));
    TensorStorage storage{sizes_of(tensor.strides), alignment_of(pointer)};
    // Programs fill a short list up with axes of length 1, whose strides may be anything.
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) storage.strides[axis] *= lengths[axis] == 1 ? 0 : 1;
    return storage;
}

ContractionShape shape_of_typed(const TypedContraction& typed, const Arguments& arguments) {
    require_axes("A", typed.a, typed.batch + typed.m + typed.k);
    require_axes("B", typed.b, typed.batch + typed.n + typed.k);
    ContractionShape shape{.batch = some_lengths(typed.a, 0, typed.batch),
                           .m = some_lengths(typed.a, typed.batch, typed.m),
                           .n = some_lengths(typed.b, typed.batch, typed.n),
                           .k = some_lengths(typed.a, typed.batch + typed.m, typed.k)};
    shape.a = storage_with("A", typed.a, arguments.a, shape.batch, shape.m, shape.k);
    shape.b = storage_with("B", typed.b, arguments.b, shape.batch, shape.n, shape.k);
    shape.out = storage_with("E", typed.out, arguments.out, shape.batch, shape.m, shape.n);
    for (std::size_t i = 0; i < typed.ds.size(); ++i)
        shape.ds.push_back(storage_with("a D", typed.ds[i], arguments.ds[i], shape.batch, shape.m, shape.n));
    return shape;
}

}  // namespace

Signature typed_contraction_signature(const Signature& gemm) {
    Signature signature = gemm;
    signature.op = Operator::contraction;
    signature.a[0].layout = signature.b[0].layout = signature.out.layout = Layout::strided;
    for (Operand& d : signature.ds) d.layout = Layout::strided;
    Signature exact = signature;
    exact.a_compute = exact.a[0].type;
    exact.b_compute = exact.b[0].type;
    return signature == exact || find_instances(signature).empty() ? exact : signature;
}

std::unique_ptr<BaseArgument> make_contraction_argument(const Signature& signature, const TypedContraction& contraction,
                                                        const Arguments& arguments) {
    return make_argument([&] { return make_contraction_problem(signature, shape_of_typed(contraction, arguments)); },
                         arguments);
}

}  // namespace ck::detail
