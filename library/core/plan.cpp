#include "ck/instances/plan.hpp"

#include <cstdint>
#include <utility>

#include "core/kernel_offer.hpp"
#include "core/operator_info.hpp"
#include "core/overlap.hpp"
#include "core/pointers.hpp"

namespace ck {
namespace {

using detail::reject;

constexpr int workspace_alignment = 16;

bool is_aligned(const void* pointer, int alignment) {
    return reinterpret_cast<std::uintptr_t>(pointer) % static_cast<unsigned>(alignment) == 0;
}

void check_pointer(const void* pointer, const detail::TensorExtent& tensor) {
    if (pointer == nullptr) reject("the pointer to ", tensor.name, " is null");
    if (!is_aligned(pointer, tensor.alignment)) {
        reject("the pointer to ", tensor.name, " is not a multiple of ", tensor.alignment,
               " bytes, as the problem promised; make the problem with alignment_of(pointer)");
    }
}

void check_tensors(const detail::ProblemData& problem, const Arguments& arguments) {
    if (arguments.groups.size() != problem.groups.size()) {
        reject("the launch has pointers for ", arguments.groups.size(), " groups but the problem has ",
               problem.groups.size());
    }
    const bool is_grouped = !problem.groups.empty();
    for (const detail::TensorExtent& tensor : problem.tensors) {
        if (!detail::is_used(problem, tensor)) continue;
        try {
            const std::size_t ds = (is_grouped ? arguments.groups[tensor.group].ds : arguments.ds).size();
            if (ds != problem.signature.ds.size())
                reject("the launch has ", ds, " D pointers but the signature has ", problem.signature.ds.size());
            check_pointer(detail::pointer_to(problem, tensor, arguments), tensor);
        } catch (const Error& error) {
            reject(is_grouped ? detail::text("group ", tensor.group, ": ") : "", error.what());
        }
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
    check_tensors(problem, arguments);
    check_workspace(arguments.workspace, setup_.workspace_bytes);
    detail::require_no_overlap(problem, arguments, setup_.workspace_bytes);
    if (const int current = current_device().ordinal; current != device_->ordinal) {
        reject("the plan was made for device ", device_->ordinal, " but device ", current, " is current");
    }
    if (const detail::Composite* composite = detail::composite_of(problem.signature))
        return composite->launch(record, problem, *device_, setup_, arguments, stream);
    record.family->launch(detail::launch_request(record, problem, *device_, arguments.epilogue), setup_, arguments,
                          stream);
}

}  // namespace ck
