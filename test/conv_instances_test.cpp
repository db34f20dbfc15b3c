// Seeded random convolutions on every instance.
#include <map>

#include "support/conv_case.hpp"

namespace ck::test {
namespace {

/// The kinds of channels that kernel families are made for.
enum class Channels : std::uint8_t { any, vectors, whole_steps, small_groups, depthwise, first_layer, count };

void choose_channels(ConvShape& shape, Channels kind, Dice& dice) {
    const std::int64_t scale = is_emulated() ? 1 : 3;
    const auto set = [&](std::int64_t groups, std::int64_t c, std::int64_t k) {
        shape.groups = groups;
        shape.c = c;
        shape.k = k;
    };
    const std::int64_t width = std::int64_t{2} << dice.up_to(4);
    switch (kind) {
        case Channels::any: return set(dice.small(3), dice.small(20 * scale), dice.small(30 * scale));
        case Channels::vectors:
            return set(dice.small(2), 16 * dice.small(2 * scale), 16 * dice.small(scale * scale * 2));
        case Channels::whole_steps: return set(dice.small(scale), 64 * dice.small(scale), 64 * dice.small(scale));
        case Channels::small_groups:
            return set(2 * dice.up_to(32 * scale / width + 2), width, dice.one_in(4) ? 8 : width);
        case Channels::depthwise: return set(8 * dice.small(4 * scale) + (dice.one_in(4) ? 3 : 0), 1, 1);
        default: return set(1, dice.up_to(4), 8 * dice.small(4 * scale));
    }
}

ConvShape random_shape(Dice& dice) {
    const auto kind = static_cast<Channels>(dice.up_to(static_cast<int>(Channels::count)) - 1);
    ConvShape shape{.n = dice.small(is_emulated() ? 2 : 4)};
    choose_channels(shape, kind, dice);
    const std::int64_t rank = dice.one_in(2) ? 2 : dice.up_to(3);
    const std::int64_t longest = std::array{150, 22, 7}[rank - 1] / (is_emulated() ? 2 : 1);
    const bool is_pointwise = dice.one_in(8), is_light = kind == Channels::depthwise || kind == Channels::first_layer;
    Window& filter = shape.filter;
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        const std::int64_t taps = is_pointwise ? 1
                                               : dice.up_to(is_light && rank < 3         ? 7
                                                            : rank < 3 && dice.one_in(4) ? 5
                                                                                         : 3);
        const std::int64_t dilation = dice.one_in(4) ? dice.up_to(4) : 1, reach = (taps - 1) * dilation + 1;
        filter.lengths.push_back(taps);
        filter.dilations.push_back(dilation);
        filter.strides.push_back(dice.one_in(2) ? 1 : dice.small(5));
        filter.left_pads.push_back(is_pointwise ? 0 : dice.up_to(reach + 1) - 1);
        filter.right_pads.push_back(is_pointwise ? 0 : dice.up_to(reach + 1) - 1);
        shape.input.push_back(std::max<std::int64_t>(reach - filter.left_pads[axis] - filter.right_pads[axis], 1) +
                              dice.up_to(longest) - 1);
    }
    return shape;
}

/// Gives the tensors gaps, other orders and odd addresses.
void scatter_tensors(ConvShape& shape, const ConvShape& settled, Dice& dice, int element_bytes) {
    const auto scatter = [&](TensorStorage& storage, Sizes lengths, const Sizes& spatial) {
        lengths.insert(lengths.end(), spatial.begin(), spatial.end());
        Sizes order = dice.order(lengths.size());
        const bool keeps_vectors = dice.one_in(2);
        if (keeps_vectors) std::iter_swap(std::ranges::find(order, 2), order.end() - 1);
        if (dice.one_in(2))
            storage = {dice.strides(lengths, order, keeps_vectors ? 16 : 1), keeps_vectors ? 16 : element_bytes};
    };
    scatter(shape.x, {shape.groups, shape.n, shape.c}, shape.input);
    scatter(shape.w, {shape.groups, shape.k, shape.c}, shape.filter.lengths);
    scatter(shape.y, {shape.groups, shape.n, shape.k}, settled.output);
}

ConvTask random_task(const Signature& signature, Dice& dice) {
    const auto operand = [](Operand stored, DataType compute) {
        return compute == DataType::tf32 ? compute : stored.type;
    };
    const auto rounding = [](Operand stored, DataType compute) {
        return stored_as(compute) == stored.type ? std::nullopt : std::optional(compute);
    };
    ConvSettings settings{.op = signature.op,
                          .a = operand(signature.a[0], signature.a_compute),
                          .b = operand(signature.b[0], signature.b_compute),
                          .out = signature.out.type,
                          .shape = random_shape(dice),
                          .layout = dice.one_in(3) ? static_cast<ConvLayout>(dice.up_to(3)) : ConvLayout::nhwc,
                          .epilogue = &profiler::epilogue_of(signature.epilogue),
                          .d_type = signature.ds.empty() ? std::nullopt : std::optional(signature.ds[0].type),
                          .a_compute = rounding(signature.a[0], signature.a_compute),
                          .b_compute = rounding(signature.b[0], signature.b_compute),
                          .alpha = 1.5,
                          .beta = 0.75};
    const ConvShape settled = conv_shape(ConvTask(settings).problem());
    if (dice.one_in(4))
        scatter_tensors(settings.shape, settled, dice, std::max(size_of(settings.a), size_of(settings.out)));
    return ConvTask(settings);
}

class ConvInstances : public DeviceTest, public testing::WithParamInterface<Operator> {
protected:
    /// Draws problems until each instance has had its share. Those that still wait for theirs decide what runs.
    static void cover(const Signature& signature, std::map<std::string_view, int> wanted) {
        Dice dice(static_cast<unsigned>(to_string(signature).size()));
        for (int draw = 0; draw < 100000 && !wanted.empty(); ++draw) {
            const ConvTask task = random_task(signature, dice);
            const Knobs knobs = dice.one_in(2)   ? Knobs{}
                                : dice.one_in(2) ? Knobs{.split_k = 3}
                                                 : Knobs{.stream_k_blocks = 5};
            std::vector<Plan> plans = required_plans(task, knobs);
            std::erase_if(plans, [&](const Plan& plan) { return !wanted.contains(plan.instance().id()); });
            if (plans.empty()) continue;
            profiler::Bench bench(task, {});
            for (const Plan& plan : plans) {
                const std::string_view id = plan.instance().id();
                const std::string fault = bench.find_fault(profiler::make_contender(plan));
                EXPECT_EQ(fault, "") << id << ", split " << plan.knobs().split_k.value_or(1) << ": " << task.line();
                if (--wanted[id] == 0 || !fault.empty()) wanted.erase(id);
            }
        }
        EXPECT_EQ(wanted, (std::map<std::string_view, int>{}));
    }
};

TEST_P(ConvInstances, MatchTheReferenceOnRandomGeometry) {
    std::map<std::string, std::map<std::string_view, int>> wanted;
    for (const Candidate& candidate : candidates()) {
        const Signature& signature = candidate.instance.signature();
        const bool is_common = signature.epilogue == FunctorName{} && signature.a_compute == DataType::f16;
        const int problems = (is_emulated() ? 4 : CK_BACKEND_CPU ? 6 : 12) * (is_common ? 6 : 1);
        if (signature.op == GetParam()) wanted[to_string(signature)][candidate.instance.id()] = problems;
    }
    if (wanted.empty()) GTEST_SKIP() << "the build has no such instance";
    for (const auto& [signature, counts] : wanted) cover(parse_signature(signature), counts);
}

INSTANTIATE_TEST_SUITE_P(Each, ConvInstances, testing::ValuesIn(conv_directions),
                         [](const auto& one) { return std::string(to_string(one.param)); });

}  // namespace
}  // namespace ck::test
