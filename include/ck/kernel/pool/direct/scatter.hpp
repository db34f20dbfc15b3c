// The backward pass of max pooling without its geometry, on a GPU.
#pragma once

#include "ck/kernel/core/pixel_grid.hpp"
#include "ck/kernel/pool/spec.hpp"

namespace ck::detail::direct {

enum class Scattering : std::uint8_t {
    atomic,  // adds in f32 in the workspace, in an order that may differ between launches
    store,   // needs indices that do not repeat
};

struct ScatterConfig {
    Scattering method;
};

enum class ScatterPhase : std::uint8_t { clear, spread, round };

struct ScatterParams {
    const void* y;
    const std::int32_t* indices;
    void* x;
    float* sums;
    unsigned y_count, x_count;
    ScatterPhase phase;
};

inline constexpr int scatter_threads = 256, scatter_turns = 8;

template <class Spec>
struct ScatterKernel : gpu::PlainKernel {
    using Params = ScatterParams;
    using Element = typename Spec::Element;
    static constexpr int threads = scatter_threads;
    static constexpr bool is_atomic = Spec::config.method == Scattering::atomic;

    static CK_DEVICE void spread(const Params& params, unsigned i) {
        const auto index = static_cast<unsigned>(params.indices[i]);
        const Element value = static_cast<const Element*>(params.y)[i];
        if (index >= params.x_count) return;
        if constexpr (is_atomic) {
            gpu::atomic_add(params.sums + index, static_cast<float>(widen(value)));
        } else {
            static_cast<Element*>(params.x)[index] = value;
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte*) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        auto* const x = static_cast<Element*>(params.x);
        CK_UNROLL
        for (int turn = 0; turn < scatter_turns; ++turn) {
            const unsigned i =
                (static_cast<unsigned>(gpu::block_index()) * scatter_turns + turn) * threads + gpu::thread_index();
            if (params.phase == ScatterPhase::spread) {
                if (i < params.y_count) spread(params, i);
            } else if (i >= params.x_count) {
                return;
            } else if (!is_atomic) {
                x[i] = {};
            } else if (params.phase == ScatterPhase::clear) {
                params.sums[i] = 0;
            } else {
                x[i] = narrow<Spec::type>(params.sums[i]);
            }
        }
    }
};

struct CompiledScatter {
    bool is_atomic;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily scatter_family;

template <class Spec>
struct ScatterInstance {
    static constexpr CompiledScatter kernel{ScatterKernel<Spec>::is_atomic, gpu::handle_of<ScatterKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(scatter_family, &kernel, kernel.is_atomic ? 0 : 1);
};

}  // namespace ck::detail::direct
