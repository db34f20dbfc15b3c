// oneDNN's matmul, on the same plain layouts that our kernels get.
#include "peers/onednn.hpp"

#include <optional>

#include "ck/instances/gemm.hpp"

namespace ck::profiler {
namespace {

memory::desc describe(Operand operand, const MatrixStorage& storage, std::int64_t batch, std::int64_t rows,
                      std::int64_t columns) {
    const std::int64_t ld = storage.ld.value_or(0);
    memory::dims lengths{rows, columns};
    memory::dims strides = operand.layout == Layout::row ? memory::dims{ld, 1} : memory::dims{1, ld};
    if (batch > 1) {
        lengths.insert(lengths.begin(), batch);
        strides.insert(strides.begin(), storage.batch_stride.value_or(0));
    }
    return {lengths, dnnl_type(operand.type), strides};
}

struct Operands {
    memory::desc a, b, out;
};

std::optional<dnnl::matmul::primitive_desc> fast_matmul(const Operands& operands) {
    dnnl::matmul::primitive_desc found(engine(), operands.a, operands.b, operands.out, {}, true);
    if (!is_fast(found)) return std::nullopt;
    return found;
}

void add_direct(const Operands& operands, std::vector<Contender>& peers) {
    const auto description = fast_matmul(operands);
    if (!description) return;
    const auto launch = [matmul = dnnl::matmul(*description), stream = dnnl::stream(engine()),
                         a = wrap(operands.a, nullptr), b = wrap(operands.b, nullptr),
                         out = wrap(operands.out, nullptr)](const Arguments& arguments, hipStream_t) {
        a.set_data_handle(const_cast<void*>(arguments.a));
        b.set_data_handle(const_cast<void*>(arguments.b));
        out.set_data_handle(arguments.out);
        matmul.execute(stream, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, out}});
    };
    peers.push_back({.name = name_of(*description), .launch = launch});
}

/// What a user does where oneDNN has no 16-bit kernel: widen, multiply in f32, and round.
void add_widening(const Operands& narrow, std::vector<Contender>& peers) {
    const auto widened = [](const memory::desc& description) {
        return memory::desc(description.get_dims(), memory::data_type::f32, description.get_strides());
    };
    const Operands wide{widened(narrow.a), widened(narrow.b), widened(narrow.out)};
    const auto description = fast_matmul(wide);
    if (!description) return;
    const auto launch = [narrow, matmul = dnnl::matmul(*description), stream = dnnl::stream(engine()),
                         a = memory(wide.a, engine()), b = memory(wide.b, engine()),
                         out = memory(wide.out, engine())](const Arguments& arguments, hipStream_t) {
        const auto convert = [&](memory from, memory to) { dnnl::reorder(from, to).execute(stream, from, to); };
        convert(wrap(narrow.a, arguments.a), a);
        convert(wrap(narrow.b, arguments.b), b);
        matmul.execute(stream, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, out}});
        convert(out, wrap(narrow.out, arguments.out));
    };
    peers.push_back({.name = name_of(*description) + " through f32", .launch = launch});
}

}  // namespace

void ck_add_gemm_peers(const Problem& problem, const Arguments&, std::vector<Contender>& peers) {
    const Signature& signature = problem.signature();
    const GemmShape& shape = gemm_shape(problem);
    if (signature.epilogue != FunctorName{} || shape.k == 0) return;
    for (const Operand operand : {signature.a[0], signature.b[0], signature.out}) {
        if (dnnl_type(operand.type) == memory::data_type::undef) return;
    }
    const Operands operands{describe(signature.a[0], shape.a, shape.batch, shape.m, shape.k),
                            describe(signature.b[0], shape.b, shape.batch, shape.k, shape.n),
                            describe(signature.out, shape.out, shape.batch, shape.m, shape.n)};
    add_direct(operands, peers);
    if (size_of(signature.a[0].type) == 2) add_widening(operands, peers);
}

}  // namespace ck::profiler
