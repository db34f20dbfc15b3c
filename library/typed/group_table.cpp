#include "typed/group_table.hpp"

namespace ck::detail {

std::unique_ptr<BaseArgument> make_group_table_argument(const Signature& signature,
                                                        const std::vector<GemmShape>& expected, RecordFormat format,
                                                        const FunctorValue& epilogue) {
    auto argument = make_argument([&] { return make_grouped_problem(signature, expected); }, {.epilogue = epilogue});
    typed_argument(argument.get()).table =
        std::make_shared<GroupRecords>(GroupRecords{.count = expected.size(), .format = format});
    return argument;
}

std::size_t group_table_bytes(const BaseArgument* argument) {
    const auto* typed = dynamic_cast<const TypedArgument*>(argument);
    return typed != nullptr && typed->table ? typed->table->bytes() : 0;
}

void set_group_table(BaseArgument* argument, const void* table, const void* on_host) {
    const std::shared_ptr<GroupRecords>& own = typed_argument(argument).table;
    if (!own) return;
    own->address = table;
    if (on_host == nullptr || own->count == 0) return;
    if (table == nullptr) reject("the pointer to the table of groups is null");
    throw_on_failure(hipMemcpy(const_cast<void*>(table), on_host, own->bytes(), hipMemcpyHostToDevice),
                     "copying the table of groups to the device");
}

std::unique_ptr<BaseArgument> fetch_groups(const TypedArgument& announced, hipStream_t stream) {
    const GroupRecords& table = *announced.table;
    std::vector<std::byte> records(table.bytes());
    if (!records.empty()) {
        if (table.address == nullptr) reject("there is no table of groups; call SetDeviceKernelArgs before Run");
        constexpr const char* action = "reading the table of groups from the device";
        throw_on_failure(hipMemcpyAsync(records.data(), table.address, records.size(), hipMemcpyDeviceToHost, stream),
                         action);
        throw_on_failure(hipStreamSynchronize(stream), action);
    }
    std::vector<GemmShape> shapes;
    Arguments arguments{.epilogue = announced.arguments.epilogue};
    for (std::size_t i = 0; i < table.count; ++i) {
        const TypedProduct group = table.format.read(&records[i * table.format.bytes]);
        // The other members of an empty group may be anything.
        const bool is_empty = group.shape.m == 0 || group.shape.n == 0;
        shapes.push_back(is_empty ? GemmShape{} : group.shape);
        arguments.groups.push_back(group.tensors);
    }
    auto argument = make_grouped_gemm_argument(announced.problem->signature(), std::move(shapes), arguments);
    typed_argument(argument.get()).knobs = announced.knobs;
    return argument;
}

}  // namespace ck::detail
