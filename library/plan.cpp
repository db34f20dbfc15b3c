#include "ck/instances/plan.hpp"

#include <cstdint>
#include <utility>

#include "kernel_offer.hpp"
#include "overlap.hpp"

namespace ck {
namespace {

using detail::reject;

constexpr int workspace_alignment = 16;

bool is_aligned(const void* pointer, int alignment) {
    return reinterpret_cast<std::uintptr_t>(pointer) % static_cast<unsigned>(alignment) == 0;
}

void check_pointer(const void* pointer, const detail::TensorExtent& tensor) {
    if (tensor.bytes == 0) return;
    if (pointer == nullptr) reject("the pointer to ", tensor.name, " is null");
    if (!is_aligned(pointer, tensor.alignment)) {
        reject("the pointer to ", tensor.name, " is not a multiple of ", tensor.alignment,
               " bytes, as the problem promised; make the problem with alignment_of(pointer)");
    }
}

void check_tensors(const detail::ProblemData& problem, const GroupPointers& arguments) {
    if (problem.out.bytes == 0) return;
    check_pointer(arguments.a, problem.a);
    check_pointer(arguments.b, problem.b);
    check_pointer(arguments.out, problem.out);
    if (arguments.ds.size() != problem.ds.size()) {
        reject("the launch has ", arguments.ds.size(), " D pointers but the signature has ", problem.ds.size());
    }
    for (std::size_t i = 0; i < problem.ds.size(); ++i) check_pointer(arguments.ds[i], problem.ds[i]);
}

void check_groups(const detail::ProblemData& problem, const Arguments& arguments) {
    if (arguments.groups.size() != problem.groups.size()) {
        reject("the launch has pointers for ", arguments.groups.size(), " groups but the problem has ",
               problem.groups.size());
    }
    if (problem.groups.empty()) check_tensors(problem, {arguments.a, arguments.b, arguments.ds, arguments.out});
    for (std::size_t i = 0; i < problem.groups.size(); ++i) {
        try {
            check_tensors(*problem.groups[i], arguments.groups[i]);
        } catch (const Error& error) {
            reject("group ", i, ": ", error.what());
        }
    }
}

void check_epilogue(const detail::InstanceRecord& record, const FunctorValue& epilogue) {
    const std::string_view expected = record.signature.epilogue.view();
    if (epilogue.empty()) {
        if (record.epilogue_has_parameters) reject("epilogue ", expected, " has parameters; set Arguments::epilogue");
    } else if (epilogue.name() != record.signature.epilogue) {
        reject("Arguments::epilogue is ", epilogue.name().view(), " but the signature has ", expected);
    }
}

void check_workspace(const Workspace& workspace, std::size_t needed) {
    if (needed == 0) return;
    const std::size_t given = workspace.data == nullptr ? 0 : workspace.bytes;
    if (given < needed) reject("the workspace has ", given, " bytes but this plan needs ", needed);
    if (!is_aligned(workspace.data, workspace_alignment)) {
        reject("the workspace pointer is not a multiple of ", workspace_alignment, " bytes");
    }
}

}  // namespace

void detail::validate(const Knobs& knobs) {
    if (knobs.tile_band < 0) reject("tile_band is ", knobs.tile_band, " but must be 0 (automatic) or more");
    const int slices = knobs.split_k.value_or(1), blocks = knobs.stream_k_blocks.value_or(0);
    if (slices < 1) reject("split_k is ", slices, " but must be 1 or more");
    if (blocks < Knobs::all_blocks) reject("stream_k_blocks is ", blocks, " but must be -1 (all), 0 (none) or a count");
    if (slices > 1 && blocks != 0) reject("split_k and stream_k_blocks are both set; use one of them");
}

Plan::Plan(Instance instance, Problem problem, const Knobs& knobs, const Device& device)
    : instance_(instance), problem_(std::move(problem)), device_(&device) {
    detail::validate(knobs);
    if (const Support support = instance.supports(problem_, device); !support) {
        throw Error(ErrorCode::unsupported, detail::text(instance.id(), " refuses: ", support.reason()));
    }
    if (problem_.empty()) return;
    setup_ = detail::set_up(instance.record(), problem_.data(), device, knobs);
}

void Plan::launch(const Arguments& arguments, hipStream_t stream) const {
    if (problem_.empty()) return;
    const detail::InstanceRecord& record = instance_.record();
    const detail::ProblemData& problem = problem_.data();
    check_groups(problem, arguments);
    check_pointer(arguments.indices, problem.indices);
    if (problem.signature.a.size() > 1) check_pointer(arguments.a_addend.data, problem.a);
    if (problem.signature.b.size() > 1) check_pointer(arguments.b_addend.data, problem.b);
    check_epilogue(record, arguments.epilogue);
    check_workspace(arguments.workspace, setup_.workspace_bytes);
    detail::require_no_overlap(problem, arguments, setup_.workspace_bytes);
    if (const int current = current_device().ordinal; current != device_->ordinal) {
        reject("the plan was made for device ", device_->ordinal, " but device ", current, " is current");
    }
    record.family.launch({record.kernel, problem, *device_}, setup_, arguments, stream);
}

}  // namespace ck
