#include "ck/instances/plan.hpp"

#include <cstdint>
#include <utility>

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

void check_tensors(const detail::ProblemData& problem, const Arguments& arguments) {
    check_pointer(arguments.a, problem.a);
    check_pointer(arguments.b, problem.b);
    check_pointer(arguments.out, problem.out);
    if (arguments.ds.size() != problem.ds.size()) {
        reject("the launch has ", arguments.ds.size(), " D pointers but the signature has ", problem.ds.size());
    }
    for (std::size_t i = 0; i < problem.ds.size(); ++i) check_pointer(arguments.ds[i], problem.ds[i]);
    // Ranges may interleave legitimately, as views of one buffer do, so only the same start is a sure overlap.
    if ((arguments.out == arguments.a && problem.a.bytes > 0) ||
        (arguments.out == arguments.b && problem.b.bytes > 0)) {
        reject("the output is at the address of A or B, which are still read while it is written; only a D may be");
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

Plan::Plan(Instance instance, Problem problem, const Knobs& knobs, const Device& device)
    : instance_(instance), problem_(std::move(problem)), device_(&device) {
    if (knobs.tile_band < 0) reject("tile_band is ", knobs.tile_band, " but must be 0 (automatic) or more");
    if (const Support support = instance.supports(problem_, device); !support) {
        throw Error(ErrorCode::unsupported, detail::text(instance.id(), " refuses: ", support.reason()));
    }
    if (problem_.empty()) return;
    const detail::InstanceRecord& record = instance.record();
    setup_ = record.family.set_up({record.kernel, problem_.data(), device}, knobs);
}

void Plan::launch(const Arguments& arguments, hipStream_t stream) const {
    if (problem_.empty()) return;
    const detail::InstanceRecord& record = instance_.record();
    const detail::ProblemData& problem = problem_.data();
    check_tensors(problem, arguments);
    check_epilogue(record, arguments.epilogue);
    check_workspace(arguments.workspace, setup_.workspace_bytes);
    if (const int current = current_device().ordinal; current != device_->ordinal) {
        reject("the plan was made for device ", device_->ordinal, " but device ", current, " is current");
    }
    Arguments kernel_arguments = arguments;
    if (problem.exchanges_a_and_b) std::swap(kernel_arguments.a, kernel_arguments.b);
    record.family.launch({record.kernel, problem, *device_}, setup_, kernel_arguments, stream);
}

}  // namespace ck
