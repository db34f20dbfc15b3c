// What the tiled GEMM tells the library of each kernel. Its host side is library/ops/gemm/gpu/tiled.cpp.
#pragma once

#include "ck/kernel/gemm/reduce_slots.hpp"
#include "ck/kernel/gemm/tiled/kernel.hpp"

namespace ck::detail::tiled {

struct CompiledGemm {
    Config config;
    gpu::KernelHandle multiply, reduce;
    bool a_k_major, b_k_major;
    int sum_bytes;
    int tiles_in_flight;
    double step_cycles;  // that one block keeps its compute unit busy

    Extent tile() const { return {config.tile.m, config.tile.n}; }
};

CK_API extern KernelFamily gemm_family;

/// `load_cycles` is what one vector from global memory costs the compute unit.
template <class Spec, class Kernel, class Reduce>
constexpr CompiledGemm compiled(double load_cycles) {
    using Loop = typename Kernel::Loop;
    constexpr Config config = Spec::config;
    // The matrix unit and LDS work side by side, but never quite overlap.
    const double multiplying =
        1.0 * config.tile.m * config.tile.n * config.tile.k / Loop::Multiplier::products_per_cycle;
    // Lanes that multiply alone read much the same lines from LDS, and a tile that passes through their registers is
    // stored an element at a time.
    constexpr bool is_fma = config.unit == Unit::fma, is_direct = config.pipeline == Pipeline::v4;
    const double reads =
        config.tile.m * config.waves.n * (is_fma ? 2 : 1) + config.tile.n * config.waves.m * (is_fma ? 4 : 1);
    const double writes = (config.tile.m + config.tile.n) * (is_fma && !is_direct ? 4 : 1);
    const double vectors = 1.0 * config.tile.m / config.vectors.a + 1.0 * config.tile.n / config.vectors.b;
    const double moving = config.tile.k * ((reads + writes) * size_of(Loop::type) / 128 +
                                           vectors * load_cycles * (is_fma && is_direct ? 0.25 : 1));
    return {.config = config,
            .multiply = gpu::handle_of<Kernel>,
            .reduce = gpu::handle_of<Reduce>,
            .a_k_major = Spec::a_k_major,
            .b_k_major = Spec::b_k_major,
            .sum_bytes = sizeof(typename Spec::Sum),
            .tiles_in_flight = Loop::Schedule::tiles_in_flight,
            .step_cycles = larger(multiplying, moving) + 0.4 * smaller(multiplying, moving)};
}

constexpr int demands_of(const Config& config) {
    return config.vectors.a + config.vectors.b + config.vectors.out + (config.offsets == 64 ? 0 : 1);
}

template <class Spec>
struct GemmInstance {
    using Kernel = GemmKernel<Spec>;
    static constexpr CompiledGemm kernel = compiled<Spec, Kernel, gpu::ReduceKernel<typename Spec::Output>>(1.0 / 16);
    static constexpr InstanceRecord record = make_record<Spec>(gemm_family, &kernel, demands_of(Spec::config));
};

}  // namespace ck::detail::tiled
