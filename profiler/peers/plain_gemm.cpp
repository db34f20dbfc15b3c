#include "peers/plain_gemm.hpp"

#include <fmt/format.h>

#include <memory>

#include "core/tensor.hpp"
#include "peers/peers.hpp"

namespace ck::profiler {
namespace {

/// Enough sets to exceed twice the cache, like a bench's.
class RotatingOperands {
public:
    explicit RotatingOperands(const Problem& problem)
        : sets_(static_cast<int>(std::min(
              2 * double(current_device().cache_bytes) / std::max(problem.data().total_bytes(), 1.0) + 1, 1024.0))) {
        for (const TensorInfo& tensor : problem.tensors()) {
            const auto length = static_cast<std::int64_t>(tensor.bytes / size_of(tensor.type));
            tensors_.emplace_back(TensorSpec{tensor.role, tensor.type, {length}, {1}}, sets_)
                .fill(Fill::uniform, tensors_.size());
        }
    }

    Arguments next(Workspace workspace) {
        set_ = (set_ + 1) % sets_;
        return {.a = tensors_[0].view(set_).data,
                .b = tensors_[1].view(set_).data,
                .out = tensors_[2].view(set_).data,
                .workspace = workspace};
    }

private:
    int sets_, set_ = 0;
    std::vector<Tensor> tensors_;
};

}  // namespace

std::vector<Contender> plain_gemm_peers(DataType type, DataType out, const GemmShape& shape) {
    const Problem problem =
        make_problem(gemm_signature({type, Layout::row}, {type, Layout::col}, {out, Layout::row}), shape);
    const auto operands = std::make_shared<RotatingOperands>(problem);
    std::vector<Contender> peers = vendor_peers(problem, operands->next({}));
    for (Contender& peer : peers) {
        peer.name = fmt::format("{}, plain {}", peer.name, to_string(type));
        peer.is_yardstick = true;
        peer.launch = [operands, launch = peer.launch](const Arguments& given, hipStream_t stream) {
            launch(operands->next(given.workspace), stream);
        };
    }
    return peers;
}

}  // namespace ck::profiler
