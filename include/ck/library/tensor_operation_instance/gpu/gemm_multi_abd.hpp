// The GEMM operators with several tensors in an operand, as far as that is a B and its scales under Multiply. With a
// stride of 0, row-major scales have a value for each column and become a D. Column-major ones have one for each step
// of K, and are first multiplied into A.
#pragma once

#include "ck/host_utility/hip_check_error.hpp"
#include "ck/instances/detail/typed_composed.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm.hpp"
#include "ck/tensor_operation/gpu/device/device_gemm_multiple_abd.hpp"

namespace ck::detail {

/// The functor that first multiplies by a D of its own, and then does what `Functor` does. Void if there is none.
template <class Functor>
using AfterScaling = std::conditional_t<
    std::is_same_v<Functor, epilogue::PassThrough>, epilogue::Multiply,
    std::conditional_t<
        std::is_same_v<Functor, epilogue::Add>, epilogue::MultiplyAdd,
        std::conditional_t<std::is_same_v<Functor, epilogue::FastGelu>,
                           tensor_operation::element_wise::MultiplyFastGelu,
                           std::conditional_t<std::is_same_v<Functor, epilogue::AddFastGelu>,
                                              tensor_operation::element_wise::MultiplyAddFastGelu, void>>>>;

enum class ScalesOfB : std::uint8_t { none, for_columns, for_depth };

/// The GEMM with one A and one B that does the work. This is the case of none.
template <class... Parameters>
struct SingleTensors : GemmTypes<void, void, Tuple<>, void, void, void, Tuple<>, void, void, void, void> {
    static constexpr ScalesOfB scales = ScalesOfB::none;
};

template <class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds, class E, class AOp,
          class BOp, class Op>
struct SingleTensors<Tuple<ALayout>, Tuple<BLayout>, DsLayout, ELayout, Tuple<A>, Tuple<B>, Ds, E, AOp, BOp, Op>
    : GemmTypes<ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, AOp, BOp, Op> {
    static constexpr ScalesOfB scales = ScalesOfB::none;
};

template <class ALayout, class BLayout, class... DLayouts, class ELayout, class A, class B, class Scale, class... Ds,
          class E, class AOp, class Op>
struct SingleTensors<Tuple<ALayout>, Tuple<BLayout, tensor_layout::gemm::RowMajor>, Tuple<DLayouts...>, ELayout,
                     Tuple<A>, Tuple<B, Scale>, Tuple<Ds...>, E, AOp, epilogue::Multiply, Op>
    : GemmTypes<ALayout, BLayout, Tuple<tensor_layout::gemm::RowMajor, DLayouts...>, ELayout, A, B, Tuple<Scale, Ds...>,
                E, AOp, epilogue::PassThrough, AfterScaling<Op>> {
    static constexpr ScalesOfB scales = ScalesOfB::for_columns;
};

template <class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds, class E, class Op>
struct SingleTensors<Tuple<ALayout>, Tuple<BLayout, tensor_layout::gemm::ColumnMajor>, DsLayout, ELayout, Tuple<A>,
                     Tuple<B, A>, Ds, E, epilogue::PassThrough, epilogue::Multiply, Op>
    : GemmTypes<ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, epilogue::PassThrough, epilogue::PassThrough, Op> {
    static constexpr ScalesOfB scales = ScalesOfB::for_depth;
};

/// From a GroupedGemmMultiABDKernelArgument. Throws an Error if the scales are a whole matrix.
template <class Types, class Record>
TypedProduct single_product(const Record& tensors) {
    TypedProduct product{
        {tensors.M, tensors.N, tensors.K, 1, {tensors.StrideAs[0]}, {tensors.StrideBs[0]}, {tensors.StrideE}},
        {tensors.p_as_grid[0], tensors.p_bs_grid[0], {}, tensors.p_e_grid}};
    if (Types::scales != ScalesOfB::none && tensors.StrideBs.back() != 0 && tensors.M != 0 && tensors.N != 0)
        reject("the scales of B have the stride ", tensors.StrideBs.back(),
               " but must be one vector, with a stride of 0");
    if (Types::scales == ScalesOfB::for_columns) {
        product.shape.ds.push_back({0});
        product.tensors.ds.push_back(tensors.p_bs_grid.back());
    }
    for (const index_t stride : tensors.StrideDs) product.shape.ds.push_back({stride});
    for (const void* d : tensors.p_ds_grid) product.tensors.ds.push_back(d);
    return product;
}

/// Those that AfterScaling gives have no members.
template <class Types, class Functor>
FunctorValue single_epilogue(const Functor& functor) {
    return Types::scales == ScalesOfB::for_columns ? FunctorValue{} : functor_value(functor);
}

template <class L0, class L1, class L2, class L3, class As, class Bs, class Ds, class E, class AOp, class BOp, class Op>
class Adapter<typed::DeviceGemmMultipleABD<L0, L1, L2, L3, As, Bs, Ds, E, AOp, BOp, Op>> final
    : public TypedOperator<typed::DeviceGemmMultipleABD<L0, L1, L2, L3, As, Bs, Ds, E, AOp, BOp, Op>> {
    using Types = SingleTensors<L0, L1, L2, L3, As, Bs, Ds, E, AOp, BOp, Op>;
    using Record = typed::GroupedGemmMultiABDKernelArgument<As::Size(), Bs::Size(), Ds::Size()>;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() { return typed_gemm_signature<Types>(); }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(PointersOf<As> as, PointersOf<Bs> bs, PointersOf<Ds> ds, void* e,
                                                      index_t m, index_t n, index_t k, StridesOf<As> ldas,
                                                      StridesOf<Bs> ldbs, StridesOf<Ds> ldds, index_t lde, AOp, BOp,
                                                      Op op) override {
        try {
            const TypedProduct product = single_product<Types>(Record{as, bs, ds, e, m, n, k, ldas, ldbs, ldds, lde});
            auto argument = Types::scales == ScalesOfB::for_depth
                                ? make_depth_scaled_argument(signature().value(), product, bs.back())
                                : make_gemm_argument(signature().value(), product);
            typed_argument(argument.get()).arguments.epilogue = single_epilogue<Types>(op);
            return argument;
        } catch (const Error& error) {
            return make_invalid_argument(error.what());
        }
    }
};

template <class L0, class L1, class L2, class L3, class As, class Bs, class Ds, class E, class AOp, class BOp, class Op>
class Adapter<typed::DeviceGroupedGemmMultiABDFixedNK<L0, L1, L2, L3, As, Bs, Ds, E, AOp, BOp, Op>> final
    : public TypedOperator<typed::DeviceGroupedGemmMultiABDFixedNK<L0, L1, L2, L3, As, Bs, Ds, E, AOp, BOp, Op>> {
    using Types = SingleTensors<L0, L1, L2, L3, As, Bs, Ds, E, AOp, BOp, Op>;
    using Record = typed::GroupedGemmMultiABDKernelArgument<As::Size(), Bs::Size(), Ds::Size()>;

public:
    /// Which instances accept the groups is not known before Run.
    static constexpr bool lists_instances = false;

    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return Types::scales == ScalesOfB::for_depth ? std::nullopt : typed_gemm_signature<Types>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(std::vector<PointersOf<As>>&, std::vector<PointersOf<Bs>>&,
                                                      std::vector<PointersOf<Ds>>&, std::vector<void*>&,
                                                      std::vector<typed::GemmMultiABDDesc>& descriptions, AOp, BOp,
                                                      Op op) override {
        return make_group_table_argument(signature().value(), announced_shapes(descriptions), {sizeof(Record), read},
                                         single_epilogue<Types>(op));
    }

    void SetElementwiseOps(BaseArgument* argument, AOp, BOp, Op op) const override {
        typed_argument(argument).arguments.epilogue = single_epilogue<Types>(op);
    }
    std::size_t GetDeviceKernelArgSize(const BaseArgument* argument) const override {
        return group_table_bytes(argument);
    }
    void SetDeviceKernelArgs(BaseArgument* argument, const void* table) const override {
        set_group_table(argument, table);
    }
    void SetKBatch(BaseArgument* argument, index_t slices) const override {
        typed_argument(argument).knobs.split_k = slices;
    }

private:
    static TypedProduct read(const void* bytes) {
        Record group;
        std::memcpy(&group, bytes, sizeof(group));
        return single_product<Types>(group);
    }
};

}  // namespace ck::detail
