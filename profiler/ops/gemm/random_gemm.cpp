#include "ops/gemm/gemm_commands.hpp"
#include "ops/gemm/gemm_task.hpp"

namespace ck::profiler {

GemmSettings settings_for(const Signature& signature, const GemmShape& shape) {
    const bool rounds = stored_as(signature.a_compute) != signature.a[0].type;
    GemmSettings settings{.a = {rounds ? signature.a[0].type : signature.a_compute, signature.a[0].layout},
                          .b = {rounds ? signature.b[0].type : signature.b_compute, signature.b[0].layout},
                          .out = signature.out,
                          .shape = shape,
                          .epilogue = &epilogue_of(signature),
                          .ds = signature.ds,
                          .compute = rounds ? std::optional(signature.a_compute) : std::nullopt,
                          .alpha = 1.5,
                          .beta = -0.75};
    while (settings.shape.ds.size() < signature.ds.size()) settings.shape.ds.push_back({});
    return settings;
}

std::unique_ptr<Task> random_gemm(const Signature& signature, Dice& dice, Magnitude magnitude) {
    const bool is_aligned = !dice.one_in(3);
    const auto side = [&](std::int64_t large) {
        const std::int64_t size = magnitude == Magnitude::large ? large + dice.up_to(large)
                                                                : dice.small(by_magnitude(magnitude, 130, 600, 0));
        return dice.multiple_of_unit(size, is_aligned);
    };
    GemmShape shape{.m = side(900), .n = side(900), .k = side(160), .batch = dice.small(3)};
    const auto storage = [&](Operand operand, std::int64_t rows, std::int64_t columns) {
        const std::int64_t line = operand.layout == Layout::row ? columns : rows;
        return MatrixStorage{.ld = dice.multiple_of_unit(line + dice.small(20), is_aligned || dice.one_in(2)),
                             .alignment = dice.alignment(size_of(operand.type), is_aligned || dice.one_in(2))};
    };
    shape.a = storage(signature.a[0], shape.m, shape.k);
    shape.b = storage(signature.b[0], shape.k, shape.n);
    shape.out = storage(signature.out, shape.m, shape.n);
    if (dice.one_in(4)) shape.b.batch_stride = 0;
    for (const Operand d : signature.ds) {
        MatrixStorage own = storage(d, shape.m, shape.n);
        if (dice.one_in(2)) own.ld = 0;
        shape.ds.push_back(own);
    }
    GemmSettings settings = settings_for(signature, shape);
    const DrawnEpilogue drawn = draw_epilogue(signature, dice);
    settings.epilogue = drawn.epilogue;
    settings.alpha = drawn.alpha;
    return std::make_unique<GemmTask>(settings);
}

}  // namespace ck::profiler
