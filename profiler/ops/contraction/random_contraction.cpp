#include "ops/contraction/contraction_commands.hpp"
#include "ops/contraction/contraction_task.hpp"

namespace ck::profiler {
namespace {

/// Lengths whose product is at most `room` times the unit. That divides the last.
Sizes random_side(Dice& dice, std::int64_t rank, std::int64_t room, std::int64_t unit) {
    Sizes lengths(rank);
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        lengths[axis] = axis == rank - 1 ? dice.up_to(room) * unit : std::min(room, 1 + dice.small(6));
        room /= lengths[axis];
    }
    return lengths;
}

/// Random orders almost never let the kernels read a tensor in place, so most keep the axes of a side together.
Sizes random_packing(Dice& dice, std::size_t batch, std::size_t first, std::size_t second) {
    const std::size_t rank = batch + first + second;
    if (dice.one_in(5)) return dice.order(rank);
    Sizes order = numbers_from(0, rank);
    if (dice.one_in(3))
        std::rotate(order.begin() + std::ptrdiff_t(batch), order.end() - std::ptrdiff_t(second), order.end());
    if (rank > 2 && dice.one_in(2)) {
        const auto last_but_one = static_cast<std::int64_t>(rank) - 1;
        const std::int64_t one = dice.up_to(last_but_one) - 1, other = dice.up_to(last_but_one) - 1;
        std::swap(order[one], order[other]);
    }
    return order;
}

}  // namespace

std::optional<Signature> contraction_on(const Signature& kernels) {
    if (kernels.op != Operator::gemm && kernels.op != Operator::conv_fwd) return std::nullopt;
    Signature signature =
        contraction_signature(kernels.a[0].type, kernels.b[0].type, kernels.out.type, kernels.epilogue);
    signature.a_compute = kernels.a_compute;
    signature.b_compute = kernels.b_compute;
    for (const Operand d : kernels.ds) signature.ds.push_back({d.type, Layout::strided});
    return signature;
}

std::unique_ptr<Task> random_contraction(const Signature& signature, Dice& dice, Magnitude magnitude) {
    const bool is_aligned = !dice.one_in(3);
    const std::int64_t unit = is_aligned ? 16 : 1;
    const auto rank = [&] { return dice.one_in(6) ? dice.up_to(max_contraction_rank + 1) - 1 : dice.up_to(2); };
    const auto side = [&] { return random_side(dice, rank(), by_magnitude(magnitude, 64, 256, 1536) / unit, unit); };
    ContractionShape shape{.m = side(), .n = side(), .k = side()};
    if (dice.one_in(2)) shape.batch = random_side(dice, rank(), 6, 1);

    const auto storage = [&](DataType type, const Sizes& first, const Sizes& second, bool may_repeat) {
        const Sizes lengths = lengths_with(shape.batch, first, second);
        const Sizes packing = random_packing(dice, shape.batch.size(), first.size(), second.size());
        TensorStorage own{dice.one_in(2) ? strides_in_order(lengths, packing) : dice.strides(lengths, packing, unit),
                          dice.alignment(size_of(type), is_aligned || dice.one_in(2))};
        if (may_repeat && !lengths.empty() && dice.one_in(6)) own.strides[dice.up_to(std::ssize(lengths)) - 1] = 0;
        return own;
    };
    // If both repeated along K, the terms of a sum would too, and it would outgrow its tolerance.
    const bool a_may_repeat = dice.one_in(2);
    shape.a = storage(signature.a[0].type, shape.m, shape.k, a_may_repeat);
    shape.b = storage(signature.b[0].type, shape.n, shape.k, !a_may_repeat);
    shape.out = storage(signature.out.type, shape.m, shape.n, false);
    SmallList<DataType, max_d_tensors> d_types;
    for (const Operand d : signature.ds) {
        d_types.push_back(d.type);
        Sizes& strides = shape.ds.emplace_back(storage(d.type, shape.m, shape.n, true)).strides;
        const auto first_n = strides.end() - std::ssize(shape.n);
        switch (dice.up_to(5)) {
            case 1: std::fill(first_n - std::ssize(shape.m), first_n, 0); break;
            case 2: std::fill(first_n, strides.end(), 0); break;
            case 3: strides = shape.out.strides; break;
            default: break;
        }
    }
    const bool rounds = stored_as(signature.a_compute) != signature.a[0].type;
    const DrawnEpilogue drawn = draw_epilogue(signature, dice);
    return std::make_unique<ContractionTask>(
        ContractionSettings{.a = rounds ? signature.a[0].type : signature.a_compute,
                            .b = rounds ? signature.b[0].type : signature.b_compute,
                            .out = signature.out.type,
                            .shape = shape,
                            .epilogue = drawn.epilogue,
                            .ds = d_types,
                            .compute = rounds ? std::optional(signature.a_compute) : std::nullopt,
                            .alpha = drawn.alpha,
                            .beta = -0.75});
}

}  // namespace ck::profiler
