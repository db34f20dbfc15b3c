// The grouped GEMM operators whose groups lie on the device, as views of the grouped GEMM problem.
#pragma once

#include "ck/host_utility/hip_check_error.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm.hpp"

namespace ck::detail {

template <class DeviceOp>
class GroupTableAdapter : public GroupedGemmAdapter<DeviceOp> {
    using Types = typename DeviceOp::Types;
    using Record = typed::GroupedGemmKernelArgument<Types::Ds::Size()>;

public:
    /// Which instances accept the groups is not known before Run.
    static constexpr bool lists_instances = false;

    using GroupedGemmAdapter<DeviceOp>::GroupedGemmAdapter;

    std::unique_ptr<BaseArgument> MakeArgumentPointer(std::vector<const void*>&, std::vector<const void*>&,
                                                      std::vector<std::array<const void*, Types::Ds::Size()>>&,
                                                      std::vector<void*>&, std::vector<typed::GemmDesc>& descriptions,
                                                      typename Types::AOp, typename Types::BOp,
                                                      typename Types::Epilogue op) override {
        return make_group_table_argument(this->signature().value(), announced_shapes(descriptions),
                                         {sizeof(Record), read}, functor_value(op));
    }

private:
    static TypedProduct read(const void* bytes) {
        Record group;
        std::memcpy(&group, bytes, sizeof(group));
        return {{group.M,
                 group.N,
                 group.K,
                 1,
                 {group.StrideA},
                 {group.StrideB},
                 {group.StrideE},
                 d_storage(group.StrideDs)},
                {group.p_a_grid, group.p_b_grid, d_pointers(group.p_ds_grid), group.p_e_grid}};
    }
};

template <class... T>
class Adapter<typed::DeviceGroupedGemmFixedNK<T...>> final
    : public GroupTableAdapter<typed::DeviceGroupedGemmFixedNK<T...>> {
public:
    using Adapter::GroupTableAdapter::GroupTableAdapter;

    void SetKBatchSize(BaseArgument* argument, index_t slices) const override {
        typed_argument(argument).knobs.split_k = slices;
    }
};

template <class... T>
class Adapter<typed::DeviceGroupedGemmTileLoop<T...>> final
    : public GroupTableAdapter<typed::DeviceGroupedGemmTileLoop<T...>> {
public:
    using Adapter::GroupTableAdapter::GroupTableAdapter;
};

}  // namespace ck::detail
