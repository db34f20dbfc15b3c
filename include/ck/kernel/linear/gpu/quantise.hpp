// Quantises rows on every GPU.
#pragma once

#include "ck/kernel/linear/gpu/runs.hpp"
#include "ck/kernel/linear/steps.hpp"

namespace ck::detail::linear {

enum class Span : std::uint8_t { block, row };

struct QuantiseConfig {
    Span span;
};

template <DataType From, DataType To, Span Each>
struct QuantiseKernel : ItemKernel {
    using Params = Quantisation;
    using Element = element_t<From>;
    /// The threads that share a scale.
    static constexpr int team = Each == Span::block ? block_depth / run_length : threads;
    static constexpr int shared_bytes = Each == Span::block ? 0 : threads / 32 * sizeof(float);

    static CK_HOST_DEVICE int groups_of(const Params& params) {
        return Each == Span::block ? ceil_div(params.length, block_depth) : 1;
    }
    /// Whole blocks, since their threads meet.
    static CK_HOST_DEVICE std::int64_t items_of(const Params& params) {
        return round_up(std::int64_t{params.rows} * groups_of(params) * team, threads);
    }

    static CK_DEVICE float largest_of_team(float largest, std::byte* shared) {
        CK_UNROLL
        for (int distance = 1; distance < smaller(team, 32); distance *= 2)
            largest = larger_or_nan(largest,
                                    bit_cast<float>(gpu::exchange_lanes(bit_cast<std::uint32_t>(largest), distance)));
        if constexpr (team > 32) {
            auto* const of_waves = reinterpret_cast<float*>(shared);
            gpu::block_barrier();
            if (gpu::thread_index() % 32 == 0) of_waves[gpu::thread_index() / 32] = largest;
            gpu::block_barrier();
            CK_UNROLL
            for (int wave = 0; wave < threads / 32; ++wave) largest = larger_or_nan(largest, of_waves[wave]);
        }
        return largest;
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        for_each_item(items_of(params), [&](std::int64_t item) {
            const std::int64_t row = item / team / groups_of(params);
            const int group = static_cast<int>(item / team - row * groups_of(params)),
                      member = gpu::thread_index() % team;
            const int first = group * block_depth + member * run_length, length = row < params.rows ? params.length : 0;
            const int end = Each == Span::block ? smaller(first + 1, length) : length;
            const Element* const from = params.from.row<Element>(smaller<std::int64_t>(row, params.rows - 1));
            float largest = 0;
            Run<Element> values{};
            CK_UNROLL_BY_4
            for (int at = first; at < end; at += team * run_length) {
                values = load_run(from, at, length, params.from.is_aligned);
                CK_UNROLL
                for (int i = 0; i < run_length; ++i) largest = larger_or_nan(largest, std::fabs(widen(values[i])));
            }
            const float scale = Params::scale_for<To>(largest_of_team(largest, shared)), factor = 1 / scale;
            if (member == 0 && row < params.rows)
                params.scatter.for_each_place(row,
                                              [&](std::int64_t place) { *params.scales.at(place, group) = scale; });
            for (int at = first; at < end; at += team * run_length) {
                // The cache still has it.
                if constexpr (Each == Span::row) values = load_run(from, at, length, params.from.is_aligned);
                const auto results = quantised(values, factor);
                params.scatter.for_each_place(row, [&](std::int64_t place) {
                    store_run(results, params.to.row<element_t<To>>(place), at, length, params.to.is_aligned);
                });
            }
        });
    }

    static CK_DEVICE Run<element_t<To>> quantised(const Run<Element>& values, float factor) {
        const auto quotient = [&](int i) { return widen(values[i]) * factor; };
        if constexpr (To == DataType::i8) {
            return Run<element_t<To>>::of([&](int i) { return Params::rounded<To>(quotient(i)); });
        } else {
            return bit_cast<Run<element_t<To>>>(Pack<std::uint16_t, run_length / 2>::of(
                [&](int i) { return narrow_byte_pair<To>(quotient(2 * i), quotient(2 * i + 1)); }));
        }
    }
};

struct CompiledQuantise {
    Span span;
    gpu::KernelHandle kernel;
    std::int64_t (*items_of)(const Quantisation&);
};

CK_API extern KernelFamily quantise_family;

template <class Spec>
struct QuantiseInstance {
    using Kernel = QuantiseKernel<Spec::from, Spec::to, Spec::config.span>;
    static constexpr CompiledQuantise kernel{Spec::config.span, gpu::handle_of<Kernel>, Kernel::items_of};
    static constexpr InstanceRecord record = make_record<Spec>(quantise_family, &kernel, 0);
};

}  // namespace ck::detail::linear
