#include <numeric>
#include <set>

#include "ops/permute/permute_commands.hpp"
#include "ops/permute/permute_task.hpp"

namespace ck::profiler {

PermuteSettings settings_for(const Signature& signature, const PermuteShape& shape) {
    if (signature.epilogue == FunctorName{}) return {signature.out.type, shape};
    return {signature.a[0].type, shape, -1.75F, signature.out.type};
}

std::unique_ptr<Task> random_permute(const Signature& signature, Dice& dice, Magnitude magnitude) {
    const bool is_aligned = dice.one_in(2);
    const std::int64_t rank = dice.up_to(max_permute_rank), unit = is_aligned ? 16 : 1;
    PermuteShape shape{.lengths = Sizes(rank), .order = dice.order(rank)};
    std::int64_t room = by_magnitude(magnitude, 20000, 600000, 8000000) / unit / unit;
    const std::int64_t longest =
        1 + by_magnitude(magnitude, 600, 600, 4000) / rank / rank / (rank == 1 ? 1 : unit / 4 + 1);
    for (const std::int64_t axis : dice.order(rank)) {
        shape.lengths[axis] = dice.up_to(std::min(room, longest));
        room /= shape.lengths[axis];
    }
    for (const std::int64_t fastest : std::set{rank - 1, shape.order.back()}) {
        if (is_aligned) shape.lengths[fastest] = dice.multiple_of_unit(shape.lengths[fastest] * unit, true);
    }
    if (dice.one_in(2)) {
        Sizes packing(rank), out_lengths;
        std::iota(packing.begin(), packing.end(), 0);
        for (const std::int64_t axis : shape.order) out_lengths.push_back(shape.lengths[axis]);
        shape.in = {dice.strides(shape.lengths, packing, dice.unit(is_aligned)),
                    dice.alignment(size_of(signature.a[0].type), is_aligned)};
        if (dice.one_in(4)) packing = dice.order(rank);
        shape.out = {dice.strides(out_lengths, packing, dice.unit(is_aligned)),
                     dice.alignment(size_of(signature.out.type), is_aligned)};
        if (dice.one_in(4)) shape.in.strides[dice.up_to(rank) - 1] = 0;
    }
    return std::make_unique<PermuteTask>(settings_for(signature, shape));
}

}  // namespace ck::profiler
