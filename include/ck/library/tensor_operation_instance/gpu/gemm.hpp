// Every GEMM operator as a view of the one GEMM problem. Each adapter only puts its parameters in order.
#pragma once

#include "ck/instances/detail/typed_gemm.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_gemm.hpp"

namespace ck::detail {

namespace typed = tensor_operation::device;

template <class... T>
class Adapter<typed::DeviceGemm<T...>> final : public GemmAdapter<typed::DeviceGemm<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GemmAdapter::GemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, void* c, index_t m, index_t n,
                                                      index_t k, index_t lda, index_t ldb, index_t ldc,
                                                      typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op) override {
        return this->argument({m, n, k, 1, {lda}, {ldb}, {ldc}}, {a, b, {}, c}, op);
    }
};

template <class... T>
class Adapter<typed::DeviceGemmSplitK<T...>> final : public GemmAdapter<typed::DeviceGemmSplitK<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GemmAdapter::GemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, void* c, index_t m, index_t n,
                                                      index_t k, index_t lda, index_t ldb, index_t ldc,
                                                      typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op, index_t slices) override {
        return this->argument({m, n, k, 1, {lda}, {ldb}, {ldc}}, {a, b, {}, c}, op, {0, slices});
    }
};

template <class... T>
class Adapter<typed::DeviceGemmV2<T...>> final : public GemmAdapter<typed::DeviceGemmV2<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GemmAdapter::GemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, void* c, index_t m, index_t n,
                                                      index_t k, index_t lda, index_t ldb, index_t ldc, index_t slices,
                                                      typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op) override {
        return this->argument({m, n, k, 1, {lda}, {ldb}, {ldc}}, {a, b, {}, c}, op, {0, slices});
    }
};

template <class... T>
class Adapter<typed::DeviceGemmStreamK<T...>> final : public GemmAdapter<typed::DeviceGemmStreamK<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GemmAdapter::GemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, void* c, index_t m, index_t n,
                                                      index_t k, index_t lda, index_t ldb, index_t ldc,
                                                      typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op, index_t blocks) override {
        return this->argument({m, n, k, 1, {lda}, {ldb}, {ldc}}, {a, b, {}, c}, op, {0, 1, blocks});
    }
};

template <class... T>
class Adapter<typed::DeviceBatchedGemm<T...>> final : public GemmAdapter<typed::DeviceBatchedGemm<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GemmAdapter::GemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, void* c, index_t m, index_t n,
                                                      index_t k, index_t lda, index_t ldb, index_t ldc,
                                                      index_t a_stride, index_t b_stride, index_t c_stride,
                                                      index_t batch, typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op) override {
        return this->argument({m, n, k, batch, {lda, a_stride}, {ldb, b_stride}, {ldc, c_stride}}, {a, b, {}, c}, op);
    }
};

template <class... T>
class Adapter<typed::DeviceGemmMultipleD<T...>> final : public GemmAdapter<typed::DeviceGemmMultipleD<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GemmAdapter::GemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b,
                                                      std::array<const void*, Types::Ds::Size()> ds, void* e, index_t m,
                                                      index_t n, index_t k, index_t lda, index_t ldb,
                                                      std::array<index_t, Types::Ds::Size()> ldds, index_t lde,
                                                      typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op) override {
        return this->argument({m, n, k, 1, {lda}, {ldb}, {lde}, d_storage(ldds)}, {a, b, d_pointers(ds), e}, op);
    }
};

template <class... T>
class Adapter<typed::DeviceGemmMultipleDSplitK<T...>> final
    : public GemmAdapter<typed::DeviceGemmMultipleDSplitK<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GemmAdapter::GemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b,
                                                      std::array<const void*, Types::Ds::Size()> ds, void* e, index_t m,
                                                      index_t n, index_t k, index_t lda, index_t ldb,
                                                      std::array<index_t, Types::Ds::Size()> ldds, index_t lde,
                                                      index_t slices, typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op) override {
        return this->argument({m, n, k, 1, {lda}, {ldb}, {lde}, d_storage(ldds)}, {a, b, d_pointers(ds), e}, op,
                              {0, slices});
    }
};

template <class... T>
class Adapter<typed::DeviceGroupedGemmSplitK<T...>> : public GroupedGemmAdapter<typed::DeviceGroupedGemmSplitK<T...>> {
    using Types = typename Adapter::Types;

public:
    using Adapter::GroupedGemmAdapter::GroupedGemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(std::vector<const void*>& a, std::vector<const void*>& b,
                                                      std::vector<std::array<const void*, Types::Ds::Size()>>& ds,
                                                      std::vector<void*>& e, std::vector<typed::GemmDesc>& descriptions,
                                                      typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op) override {
        const std::size_t count = descriptions.size();
        constexpr std::size_t d_count = Types::Ds::Size();
        if (a.size() != count || b.size() != count || e.size() != count || (d_count > 0 && ds.size() != count)) {
            return make_invalid_argument("each vector of pointers must have one entry for each GemmDesc");
        }
        std::vector<GemmShape> shapes;
        Arguments arguments;
        arguments.epilogue = functor_value(op);
        for (std::size_t i = 0; i < count; ++i) {
            const typed::GemmDesc& gemm = descriptions[i];
            if (gemm.stride_Ds_.size() < d_count) return make_invalid_argument("a GemmDesc lacks the stride of a D");
            shapes.push_back({gemm.M_, gemm.N_, gemm.K_, 1, {gemm.stride_A_}, {gemm.stride_B_}, {gemm.stride_C_}});
            arguments.groups.push_back({a[i], b[i], {}, e[i]});
            for (std::size_t d = 0; d != d_count; ++d) {
                shapes[i].ds.push_back({gemm.stride_Ds_[d]});
                arguments.groups[i].ds.push_back(ds[i][d]);
            }
        }
        return make_grouped_gemm_argument(this->signature().value(), std::move(shapes), arguments);
    }

    void SetKBatchSize(BaseArgument* argument, index_t slices) const override {
        typed_argument(argument).knobs.split_k = slices;
    }
};

/// Programs reach SetKBatchSize from this operator by dynamic_cast.
template <class... T>
class Adapter<typed::DeviceGroupedGemm<T...>> final : public Adapter<typed::DeviceGroupedGemmSplitK<T...>> {
public:
    explicit Adapter(const TypedEntry& entry) : Adapter<typed::DeviceGroupedGemmSplitK<T...>>(entry) {}
};

}  // namespace ck::detail
