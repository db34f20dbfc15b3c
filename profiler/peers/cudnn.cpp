// The first plans that cuDNN's heuristics offer for a convolution, with sums in f32 and tensor cores on.
#include <cudnn_graph.h>

#include <future>
#include <memory>
#include <span>

#include "peers/joined_groups.hpp"
#include "peers/peers.hpp"

namespace ck::profiler {
namespace {

constexpr std::size_t plans_offered = 12, other_plans_offered = 4;
constexpr std::int64_t workspace_limit = std::int64_t{4} << 30;

void check(cudnnStatus_t status) {
    if (status != CUDNN_STATUS_SUCCESS)
        throw Error(ErrorCode::runtime, std::string("cuDNN failed: ") + cudnnGetErrorString(status));
}

cudnnHandle_t library() {
    static const cudnnHandle_t handle = [] {
        cudnnHandle_t created = nullptr;
        check(cudnnCreate(&created));
        return created;
    }();
    return handle;
}

/// It keeps alive those that it refers to.
class Descriptor {
public:
    explicit Descriptor(cudnnBackendDescriptorType_t type) {
        cudnnBackendDescriptor_t created = nullptr;
        check(cudnnBackendCreateDescriptor(type, &created));
        own_.reset(created, cudnnBackendDestroyDescriptor);
    }

    template <class Value>
    Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                    const std::vector<Value>& values) {
        check(cudnnBackendSetAttribute(get(), name, type, std::ssize(values), values.data()));
        return *this;
    }
    template <class Value>
    Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, Value value) {
        return set(name, type, std::vector<Value>{value});
    }
    Descriptor& set(cudnnBackendAttributeName_t name, const Sizes& values) {
        return set(name, CUDNN_TYPE_INT64, values);
    }
    Descriptor& set(cudnnBackendAttributeName_t name, const Descriptor& other) {
        parts_.push_back(other);
        return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other.get());
    }

    /// False if cuDNN does not support what it describes.
    bool finalize() const { return cudnnBackendFinalize(get()) == CUDNN_STATUS_SUCCESS; }
    Descriptor finalized() const {
        check(cudnnBackendFinalize(get()));
        return *this;
    }

    /// Fills in as many values as there are, and returns that number.
    template <class Value>
    std::size_t read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                     std::span<Value> values) const {
        std::int64_t count = 0;
        check(cudnnBackendGetAttribute(get(), name, type, std::ssize(values), &count, values.data()));
        return std::min<std::size_t>(count, values.size());
    }

    cudnnBackendDescriptor_t get() const { return static_cast<cudnnBackendDescriptor_t>(own_.get()); }

private:
    std::shared_ptr<void> own_;
    std::vector<Descriptor> parts_;
};

/// cuDNN has no one-dimensional convolution.
Sizes with_height(Sizes values, std::size_t place, std::int64_t height) {
    if (values.size() == place + 1) values.insert(values.end() - 1, height);
    return values;
}

Descriptor describe(const JoinedTensor& tensor, cudnnDataType_t type, std::int64_t id) {
    return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
        .set(CUDNN_ATTR_TENSOR_DIMENSIONS, with_height(tensor.lengths, 2, 1))
        .set(CUDNN_ATTR_TENSOR_STRIDES, with_height(tensor.strides, 2, tensor.lengths.back() * tensor.strides.back()))
        .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, Sizes{id})
        .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, Sizes{16})
        .finalized();
}

Descriptor describe(const Window& filter) {
    const Sizes strides = with_height(filter.strides, 0, 1);
    return Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
        .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
        .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
        .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, Sizes{std::ssize(strides)})
        .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, strides)
        .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, with_height(filter.dilations, 0, 1))
        .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, with_height(filter.left_pads, 0, 0))
        .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, with_height(filter.right_pads, 0, 0))
        .finalized();
}

/// The names that one direction gives its parts, and which of Arguments' a, b and out is each of x, w and y.
struct Direction {
    cudnnBackendDescriptorType_t operation;
    cudnnBackendAttributeName_t alpha, beta, window, x, w, y;
    std::int64_t x_id, w_id, y_id;
};

Direction direction_of(Operator op) {
#define CK_NAMES(operation, way, x, w, y)                                                                         \
    CUDNN_BACKEND_OPERATION_CONVOLUTION_##operation##_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_##way##_ALPHA, \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##way##_BETA, CUDNN_ATTR_OPERATION_CONVOLUTION_##way##_CONV_DESC,        \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##way##_##x, CUDNN_ATTR_OPERATION_CONVOLUTION_##way##_##w,               \
        CUDNN_ATTR_OPERATION_CONVOLUTION_##way##_##y
    if (op == Operator::conv_fwd) return {CK_NAMES(FORWARD, FORWARD, X, W, Y), 'a', 'b', 'o'};
    if (op == Operator::conv_bwd_data) return {CK_NAMES(BACKWARD_DATA, BWD_DATA, DX, W, DY), 'o', 'b', 'a'};
    return {CK_NAMES(BACKWARD_FILTER, BWD_FILTER, X, DW, DY), 'b', 'o', 'a'};
#undef CK_NAMES
}

Descriptor graph_of(const Problem& problem, const JoinedTensors& tensors, cudnnDataType_t type) {
    const Direction names = direction_of(problem.signature().op);
    const Descriptor operation = Descriptor(names.operation)
                                     .set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F)
                                     .set(names.beta, CUDNN_TYPE_FLOAT, 0.0F)
                                     .set(names.window, describe(conv_shape(problem).filter))
                                     .set(names.x, describe(tensors.x, type, names.x_id))
                                     .set(names.w, describe(tensors.w, type, names.w_id))
                                     .set(names.y, describe(tensors.y, type, names.y_id))
                                     .finalized();
    return Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, library())
        .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
        .finalized();
}

std::vector<Descriptor> configurations_of(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
    Descriptor heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
    if (!heuristics.finalize()) return {};
    std::vector<Descriptor> configurations;
    std::vector<cudnnBackendDescriptor_t> handles(8 * plans_offered);
    for (cudnnBackendDescriptor_t& handle : handles)
        handle = configurations.emplace_back(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).get();
    const std::size_t count =
        heuristics.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::span(handles));
    return {configurations.begin(), configurations.begin() + static_cast<std::ptrdiff_t>(count)};
}

struct BuiltPlan {
    Descriptor plan;
    std::int64_t workspace_bytes = 0;
};

std::optional<BuiltPlan> build_plan(const Descriptor& configuration, int ordinal) {
    throw_on_failure(hipSetDevice(ordinal), "choosing the device");
    BuiltPlan built{Descriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)};
    built.plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, library())
        .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration);
    if (!built.plan.finalize()) return std::nullopt;
    built.plan.read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, std::span(&built.workspace_bytes, 1));
    return built.workspace_bytes <= workspace_limit ? std::optional(built) : std::nullopt;
}

/// The first `count` that can be built. Many are compiled on the spot, for a second each, so they are built at once.
std::vector<BuiltPlan> build_plans(const std::vector<Descriptor>& configurations, std::size_t count, int ordinal) {
    std::vector<BuiltPlan> plans;
    for (auto next = configurations.begin(); next != configurations.end() && plans.size() < count;) {
        std::vector<std::future<std::optional<BuiltPlan>>> builds;
        while (next != configurations.end() && plans.size() + builds.size() < count)
            builds.push_back(std::async(std::launch::async, build_plan, *next++, ordinal));
        for (auto& build : builds) {
            if (std::optional<BuiltPlan> built = build.get()) plans.push_back(*built);
        }
    }
    return plans;
}

void launch(const Descriptor& plan, const Arguments& arguments, hipStream_t stream) {
    const Descriptor pointers =
        Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
            .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, Sizes{'a', 'b', 'o'})
            .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                 std::vector<const void*>{arguments.a, arguments.b, arguments.out})
            .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, arguments.workspace.data)
            .finalized();
    check(cudnnSetStream(library(), stream));
    check(cudnnBackendExecute(library(), plan.get(), pointers.get()));
}

}  // namespace

void ck_add_conv_peers(const Problem& problem, const Arguments&, std::vector<Contender>& peers) {
    const std::optional<JoinedTensors> tensors = plain_convolution(problem);
    const DataType type = problem.signature().a_compute;
    if (!tensors || (size_of(type) != 2 && stored_as(type) != DataType::f32)) return;
    const Descriptor graph = graph_of(problem, *tensors,
                                      type == DataType::f16    ? CUDNN_DATA_HALF
                                      : type == DataType::bf16 ? CUDNN_DATA_BFLOAT16
                                                               : CUDNN_DATA_FLOAT);
    std::vector<std::future<std::vector<BuiltPlan>>> lists;
    // The first list may miss the fastest plan, and for f32 most of its plans round to tf32 and fail verification.
    for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_B, CUDNN_HEUR_MODE_FALLBACK}) {
        lists.push_back(std::async(std::launch::async, build_plans, configurations_of(graph, mode),
                                   mode == CUDNN_HEUR_MODE_A ? plans_offered : other_plans_offered,
                                   current_device().ordinal));
    }
    int offered = 0;
    for (auto& list : lists) {
        for (const BuiltPlan& built : list.get()) {
            peers.push_back({.name = detail::text("cuDNN ", cudnnGetVersion(), ", plan ", ++offered),
                             .workspace_bytes = static_cast<std::size_t>(built.workspace_bytes),
                             .launch = [plan = built.plan, graph](const Arguments& arguments, hipStream_t stream) {
                                 launch(plan, arguments, stream);
                             }});
        }
    }
}

}  // namespace ck::profiler
