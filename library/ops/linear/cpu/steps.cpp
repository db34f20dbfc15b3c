// Routing, quantising and packing on the CPU.
#include "ops/linear/cpu/steps.hpp"

#include "ck/kernel/linear/cpu/instance.hpp"
#include "ops/pixel_runs.hpp"

namespace ck::detail::cpu {
namespace {

template <class Act>
void for_each_row(std::int64_t rows, std::int64_t row_bytes, Act act) {
#pragma omp parallel for if (rows * row_bytes > std::int64_t{least_threaded_bytes})
    for (std::int64_t row = 0; row < rows; ++row) act(row);
}

void route(const linear::Routing& routing, const Device&, hipStream_t) {
    const auto is_expert = [&](int id) { return id >= 0 && id < routing.experts; };
    int counts[max_experts] = {}, next[max_experts];
    for (int choice = 0; routing.ids != nullptr && choice < routing.rows; ++choice) {
        if (is_expert(routing.ids[choice])) ++counts[routing.ids[choice]];
    }
    linear::TileTable& tiles = *routing.tiles;
    tiles.count = 0;
    for (int expert = 0, end = 0; expert < routing.experts; ++expert) {
        next[expert] = end;
        end = routing.ids != nullptr ? end + counts[expert] : std::clamp(routing.ends[expert], end, routing.rows);
        for (int first = next[expert]; first < end; first += routing.tile_side)
            tiles[tiles.count++] = {expert, first, smaller(routing.tile_side, end - first)};
    }
    for (int choice = 0; routing.ids != nullptr && choice < routing.rows; ++choice)
        routing.places[choice] = is_expert(routing.ids[choice]) ? next[routing.ids[choice]]++ : -1;
}

void copy_rows(const linear::RowCopy& copy, const Device&, hipStream_t) {
    const std::int64_t size = copy.element_bytes;
    for_each_row(copy.rows, copy.length * size * copy.scatter.copies, [&](std::int64_t row) {
        const auto* const from = copy.from.row<const std::byte>(row * size);
        copy.scatter.for_each_place(row, [&](std::int64_t place) {
            auto* const to = copy.to.row<std::byte>(place * size);
            if (copy.order == nullptr) std::memcpy(to, from, copy.length * size);
            for (int i = 0; copy.order != nullptr && i < copy.length; ++i)
                std::memcpy(to + i * size, from + copy.column_at(i) * size, sizeof(F16));
        });
    });
}

void quantise_rows(const linear::Quantisation& all, void (*run)(const linear::Quantisation&, std::int64_t)) {
    for_each_row(all.rows, std::int64_t{8} * all.length, [&](std::int64_t row) { run(all, row); });
}

template <DataType Type>
void combine_rows(const linear::Combination& all) {
    constexpr int at_once = 256;
    for_each_row(all.tokens, std::int64_t{2} * all.topk * all.length, [&](std::int64_t token) {
        for (int first = 0; first < all.length; first += at_once) {
            const int count = smaller(at_once, all.length - first);
            float sums[at_once] = {};
            for (std::int64_t choice = token * all.topk; choice < (token + 1) * all.topk; ++choice) {
                if (all.places[choice] < 0) continue;
                const auto* const from = all.from.row<const element_t<Type>>(all.places[choice]) + first;
                for (int i = 0; i < count; ++i) sums[i] += all.factors[choice] * widen(from[i]);
            }
            for (int i = 0; i < count; ++i) all.to.row<element_t<Type>>(token)[first + i] = narrow<Type>(sums[i]);
        }
    });
}

LaunchSetup set_up_scalar_pass(const Request& request, const Knobs&) {
    return {.estimated_seconds = estimate_seconds(request, request.problem.total_bytes())};
}

void launch_quantise(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    quantise_rows(linear::bind_quantisation(request, arguments),
                  static_cast<const CompiledQuantise*>(request.kernel)->run);
}

void launch_packing(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    const linear::Packing packing = linear::bind_packing(request, arguments);
    if (packing.groups != nullptr)
        for_each_row(packing.group_count(), packing.k,
                     [&](std::int64_t group) { packing.list_columns(static_cast<int>(group)); });
    for_each_row(packing.words(), 32, [&](std::int64_t word) { packing.write_word(word); });
}

}  // namespace

linear::Steps linear_steps() {
    using enum DataType;
    return {.route = route,
            .copy = copy_rows,
            .quantise =
                [](const linear::Quantisation& all, DataType type, const Device&, hipStream_t) {
                    quantise_rows(all, type == f16 ? quantise_row<f16, f8_ocp> : quantise_row<bf16, f8_ocp>);
                },
            .combine = [](const linear::Combination& all, DataType type, const Device&,
                          hipStream_t) { (type == f16 ? combine_rows<f16> : combine_rows<bf16>)(all); }};
}

constinit KernelFamily quantise_family{"cpu", accept_all, set_up_scalar_pass, launch_quantise};
constinit KernelFamily pack_family{"cpu", accept_all, set_up_scalar_pass, launch_packing};

}  // namespace ck::detail::cpu
