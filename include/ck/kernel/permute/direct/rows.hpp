// The permute that walks the output in order, on every GPU. It is a plain copy of rows where the fastest axis stays
// the fastest. With vectors of one element it takes any problem.
#pragma once

#include "ck/kernel/permute/direct/values.hpp"

namespace ck::detail::direct {

struct RowsConfig {
    int vector;
    /// Vectors that each thread has in flight.
    int slots;
};

struct RowsParams {
    struct Axis {
        FastDivisor length;
        std::int64_t in_stride, out_stride;
    };

    const void* in;
    void* out;
    FunctorBytes functor;
    int count, rank;
    Axis axes[max_permute_rank];
};

template <class Spec>
struct RowsKernel : gpu::PlainKernel {
    using Params = RowsParams;
    static constexpr int threads = permute_threads, width = Spec::config.vector, slots = Spec::config.slots;
    using Values = Pack<typename Spec::In, width>;

    static CK_DEVICE void run(const Params& params, std::byte*) {
        gpu::release_next_kernel();
        const int first = gpu::block_index() * threads * slots + gpu::thread_index();
        int rest[slots];
        std::int64_t from[slots] = {}, to[slots] = {};
        CK_UNROLL
        for (int slot = 0; slot < slots; ++slot) rest[slot] = first + slot * threads;
        CK_NO_UNROLL
        for (int i = 0; i < params.rank; ++i) {
            const Params::Axis axis = params.axes[i];
            CK_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                const auto [outer, position] = axis.length.divide(rest[slot]);
                rest[slot] = outer;
                from[slot] += unsigned(position) * axis.in_stride;
                to[slot] += unsigned(position) * axis.out_stride;
            }
        }
        gpu::wait_for_previous_kernel();
        // Numbers past the end have wrapped round, so they can be read.
        Values values[slots];
        CK_UNROLL
        for (int slot = 0; slot < slots; ++slot)
            values[slot] = Values::load(static_cast<const typename Spec::In*>(params.in) + from[slot]);
        CK_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (first + slot * threads >= params.count) return;
            transformed<Spec>(values[slot], params.functor)
                .store(static_cast<typename Spec::Out*>(params.out) + to[slot]);
        }
    }
};

struct CompiledRows {
    RowsConfig config;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily rows_family;

template <class Spec>
struct RowsInstance {
    static constexpr CompiledRows kernel{Spec::config, gpu::handle_of<RowsKernel<Spec>>};
    static constexpr InstanceRecord record = make_record<Spec>(rows_family, &kernel, Spec::config.vector);
};

}  // namespace ck::detail::direct
