// The contractions, with any epilogue of GEMM. One list has the instances of all layouts.
#pragma once

#include <algorithm>

#include "ck/instances/detail/typed_contraction.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm.hpp"
#include "ck/tensor_operation/gpu/device/device_contraction_multiple_d.hpp"

namespace ck::detail {

template <class DeviceOp, index_t G, index_t M, index_t N, index_t K, class A, class B, class Ds, class E, class AOp,
          class BOp, class Op, class Compute>
class ContractionAdapter;

template <class DeviceOp, index_t G, index_t M, index_t N, index_t K, class A, class B, class... Ds, class E, class AOp,
          class BOp, class Op, class Compute>
class ContractionAdapter<DeviceOp, G, M, N, K, A, B, Tuple<Ds...>, E, AOp, BOp, Op, Compute>
    : public TypedOperator<DeviceOp> {
    using Row = tensor_layout::gemm::RowMajor;
    template <class>
    using RowFor = Row;
    using List = std::vector<index_t>;
    using Lists = std::array<List, sizeof...(Ds)>;

public:
    explicit ContractionAdapter(const TypedEntry& entry)
        : TypedOperator<DeviceOp>(entry), signature_(entry.signature) {}

    static std::optional<Signature> signature() {
        const std::optional<Signature> gemm = typed_gemm_signature<
            GemmTypes<Row, Row, Tuple<RowFor<Ds>...>, Row, A, B, Tuple<Ds...>, E, AOp, BOp, Op, Compute>>();
        if (!gemm || std::max({G, M, N, K}) > max_contraction_rank) return std::nullopt;
        return typed_contraction_signature(*gemm);
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* a, const void* b, std::array<const void*, sizeof...(Ds)> ds, void* e, const List& a_lengths,
        const List& a_strides, const List& b_lengths, const List& b_strides, const Lists& ds_lengths,
        const Lists& ds_strides, const List& e_lengths, const List& e_strides, AOp, BOp, Op op) override {
        TypedContraction lists{G, M, N, K, {a_lengths, a_strides}, {b_lengths, b_strides}, {e_lengths, e_strides}, {}};
        for (const List& lengths : ds_lengths) lists.ds.push_back({lengths, ds_strides[lists.ds.size()]});
        return make_contraction_argument(signature_, lists, {a, b, d_pointers(ds), e, functor_value(op)});
    }

private:
    Signature signature_;
};

template <index_t M, index_t N, index_t K, class... Types>
class Adapter<typed::DeviceContractionMultipleD<M, N, K, Types...>> final
    : public ContractionAdapter<typed::DeviceContractionMultipleD<M, N, K, Types...>, 0, M, N, K, Types...> {
public:
    using Adapter::ContractionAdapter::ContractionAdapter;
};

template <index_t G, index_t M, index_t N, index_t K, class... Types>
class Adapter<typed::DeviceBatchedContractionMultipleD<G, M, N, K, Types...>> final
    : public ContractionAdapter<typed::DeviceBatchedContractionMultipleD<G, M, N, K, Types...>, G, M, N, K, Types...,
                                void> {
public:
    using Adapter::ContractionAdapter::ContractionAdapter;
};

}  // namespace ck::detail
