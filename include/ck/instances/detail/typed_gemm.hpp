// From the template arguments and call parameters of the typed GEMM operators to a Signature and a Problem.
#pragma once

#include "ck/instances/detail/typed_operator.hpp"
#include "ck/instances/gemm.hpp"
#include "ck/tensor_operation/gpu/device/tensor_layout.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::detail {

template <class Tag, class Scalar>
constexpr std::optional<Operand> matrix_operand() {
    constexpr bool row_major = std::is_same_v<Tag, tensor_layout::gemm::RowMajor>;
    if constexpr (has_data_type<Scalar> && (row_major || std::is_same_v<Tag, tensor_layout::gemm::ColumnMajor>)) {
        return Operand{data_type_of_v<Scalar>, row_major ? Layout::row : Layout::col};
    } else {
        return std::nullopt;
    }
}

template <class... Tags, class... Scalars>
std::optional<SmallList<Operand, max_d_tensors>> matrix_operands(Tuple<Tags...>*, Tuple<Scalars...>*) {
    if (sizeof...(Tags) > max_d_tensors || !(matrix_operand<Tags, Scalars>() && ...)) return std::nullopt;
    return SmallList<Operand, max_d_tensors>{*matrix_operand<Tags, Scalars>()...};
}

/// Takes alignments from the pointers. It does not throw for an invalid shape: the argument is then unsupported.
CK_API std::unique_ptr<BaseArgument> make_gemm_argument(const Signature& signature, GemmShape shape,
                                                        const Arguments& arguments, const Knobs& knobs);
CK_API std::unique_ptr<BaseArgument> make_grouped_gemm_argument(const Signature& signature,
                                                                std::vector<GemmShape> shapes,
                                                                const Arguments& arguments);

template <std::size_t Count>
SmallList<MatrixStorage, max_d_tensors> d_storage(const std::array<index_t, Count>& strides) {
    SmallList<MatrixStorage, max_d_tensors> storage;
    for (const index_t stride : strides) storage.push_back({stride});
    return storage;
}

template <std::size_t Count>
SmallList<const void*, max_d_tensors> d_pointers(const std::array<const void*, Count>& ds) {
    SmallList<const void*, max_d_tensors> pointers;
    for (const void* d : ds) pointers.push_back(d);
    return pointers;
}

/// One product, before its strides and alignments are adapted.
struct TypedProduct {
    GemmShape shape;
    GroupPointers tensors;
};

inline std::unique_ptr<BaseArgument> make_gemm_argument(const Signature& signature, const TypedProduct& product) {
    const GroupPointers& tensors = product.tensors;
    return make_gemm_argument(signature, product.shape, {tensors.a, tensors.b, tensors.ds, tensors.out}, {});
}

/// How the records of a table of groups are read. `read` throws an Error for one that has no meaning.
struct RecordFormat {
    std::size_t bytes;
    TypedProduct (*read)(const void* record);
};

/// The table comes later, so `expected` has only the sizes that the program announced.
CK_API std::unique_ptr<BaseArgument> make_group_table_argument(const Signature& signature,
                                                               const std::vector<GemmShape>& expected,
                                                               RecordFormat format, const FunctorValue& epilogue);
/// These two also take an argument that has no table. If `on_host` is not null, it is copied to `table`.
CK_API std::size_t group_table_bytes(const BaseArgument* argument);
CK_API void set_group_table(BaseArgument* argument, const void* table, const void* on_host = nullptr);

template <class Descriptions>
std::vector<GemmShape> announced_shapes(const Descriptions& groups) {
    std::vector<GemmShape> shapes;
    shapes.reserve(groups.size());
    for (const auto& group : groups) shapes.push_back({group.M_, group.N_, group.K_});
    return shapes;
}

/// A wider compute type changes no value, so it is the same signature.
template <class Compute>
constexpr DataType compute_type(DataType stored) {
    if constexpr (has_data_type<Compute>) {
        if (size_of(data_type_of_v<Compute>) <= size_of(stored)) return data_type_of_v<Compute>;
    }
    return stored;
}

/// Nothing if a type, layout or functor is one that no instance can have.
template <class Types>
std::optional<Signature> typed_gemm_signature() {
    if constexpr (has_name<typename Types::AOp> && has_name<typename Types::BOp> &&
                  has_name<typename Types::Epilogue> && takes_ds<typename Types::Epilogue, typename Types::Ds>) {
        const auto a = matrix_operand<typename Types::ALayout, typename Types::A>();
        const auto b = matrix_operand<typename Types::BLayout, typename Types::B>();
        const auto out = matrix_operand<typename Types::OutLayout, typename Types::Out>();
        const auto ds =
            matrix_operands(static_cast<typename Types::DsLayout*>(nullptr), static_cast<typename Types::Ds*>(nullptr));
        if (a && b && out && ds) {
            Signature result = gemm_signature(*a, *b, *out, Types::Epilogue::name, *ds);
            result.a_compute = compute_type<typename Types::Compute>(a->type);
            result.b_compute = compute_type<typename Types::Compute>(b->type);
            result.a_functor = Types::AOp::name;
            result.b_functor = Types::BOp::name;
            return result;
        }
    }
    return std::nullopt;
}

template <class DeviceOp>
class GemmAdapter : public TypedOperator<DeviceOp> {
public:
    using Types = typename DeviceOp::Types;
    explicit GemmAdapter(const TypedEntry& entry) : TypedOperator<DeviceOp>(entry) {}

    static std::optional<Signature> signature() { return typed_gemm_signature<Types>(); }

protected:
    static std::unique_ptr<BaseArgument> argument(const GemmShape& shape, const GroupPointers& tensors,
                                                  const typename Types::Epilogue& epilogue, const Knobs& knobs = {}) {
        return make_gemm_argument(signature().value(), shape,
                                  {tensors.a, tensors.b, tensors.ds, tensors.out, functor_value(epilogue)}, knobs);
    }
};

template <class DeviceOp>
class GroupedGemmAdapter : public GemmAdapter<DeviceOp> {
public:
    explicit GroupedGemmAdapter(const TypedEntry& entry) : GemmAdapter<DeviceOp>(entry) {}

    std::size_t GetDeviceKernelArgSize(const BaseArgument* argument) const override {
        return group_table_bytes(argument);
    }
    void SetDeviceKernelArgs(BaseArgument* argument, const void* table) const override {
        set_group_table(argument, table);
    }
    void SetDeviceKernelArgs(BaseArgument* argument, void* table, const void* on_host) const override {
        set_group_table(argument, table, on_host);
    }
};

}  // namespace ck::detail
