// The entries of the enclosing instruction set. See instruction_sets.hpp.

namespace of_rows {

using norm::Context, norm::FinishParams, norm::Kind, norm::Offsets, norm::Params, norm::Phase, norm::Ref, norm::Strided,
    norm::Weighing;
using enum norm::Strided;

#include "ck/kernel/norm/cpu/lines.inl"
#include "ck/kernel/norm/formulas.inl"
// It needs both of those.
#include "ck/kernel/norm/cpu/rows.inl"

[[gnu::noinline]] inline void map_line(const norm::ElementwiseParams& params, const Moves<float>& moves,
                                       const Offsets& place, int count) {
    using norm::Function;
    alignas(cache_line_bytes) float inputs[norm::ElementwiseParams::max_inputs][tile_cells], results[tile_cells];
    const auto stretch = [&](int tensor) { return Stretch{place.of[tensor], params.element_step.of[tensor], count}; };
    for (int i = 0; i < norm::ElementwiseParams::max_inputs && params.inputs[i].exists; ++i)
        moves.read(params.inputs[i], stretch(i), inputs[i]);
    const auto write = [&](const Ref& out) {
        const auto alpha = static_cast<float>(params.constants.alpha);
        for (int i = 0; i < count && alpha != 1; ++i) results[i] *= alpha;
        moves.write(out, stretch(norm::ElementwiseParams::of_outputs), results);
    };
    const auto input = [&](int which, int i) { return inputs[params.inputs[which].exists ? which : 0][i]; };
    norm::with_function<float>(params.function, [&](auto function) {
        for (int i = 0; i < count; ++i) results[i] = function(input(0, i), input(1, i), input(2, i), input(3, i));
    });
    std::fill(results + count, results + round_up(count, lanes<float>), 0.0F);
    activate_line(params.activation, params.constants.gain, results, count);
    for (int i = 0; i < count && params.function == Function::gated; ++i) results[i] *= inputs[1][i];
    write(params.outputs[0]);
    if (params.function != Function::rotate) return;
    for (int i = 0; i < count; ++i) results[i] = inputs[3][i] * inputs[1][i] + inputs[0][i] * inputs[2][i];
    write(params.outputs[1]);
}

}  // namespace of_rows

struct NormKernels {
    template <norm::Kind OwnKind, class Real, DataType Type>
    static void run_rows(const norm::Params& params, bool is_across, int worker, int segment) {
        of_rows::run_groups<OwnKind>(params, of_rows::moves_of<Type, Real>, is_across, worker, segment);
    }

    template <DataType Type>
    static void run_elementwise(const norm::ElementwiseParams& params, const norm::Offsets& place, int count) {
        of_rows::map_line(params, of_rows::moves_of<Type, float>, place, count);
    }
};
