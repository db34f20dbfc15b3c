// Elementwise operators on every GPU. Threads walk the output in order.
#pragma once

#include "ck/kernel/norm/elementwise.hpp"
#include "ck/kernel/norm/gpu/batch.hpp"

namespace ck::detail::norm {

struct ElementwiseConfig {
    int vector;
    /// Vectors of each input that a thread has in flight.
    int depth;
    /// The most that a function may have. With 0, any function, sizes and types will do.
    int inputs;
};

inline constexpr int elementwise_threads = 256;

template <class Spec>
struct ElementwiseKernel : gpu::PlainKernel {
    using Params = ElementwiseParams;
    static constexpr bool is_general = Spec::config.inputs == 0;
    static constexpr int threads = elementwise_threads, width = Spec::config.vector, depth = Spec::config.depth;
    static constexpr int inputs = is_general ? Params::max_inputs : Spec::config.inputs;
    using Index = std::conditional_t<is_general, std::int64_t, int>;
    using Element = std::conditional_t<is_general, float, element_t<Spec::type>>;
    using Vector = Pack<Element, width>;

    static CK_DEVICE void run(const Params& params, std::byte*) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        const auto count = static_cast<Index>(params.count), stride = Index{gpu::block_count()} * threads * depth;
        CK_NO_UNROLL
        for (Index first = Index{gpu::block_index()} * threads * depth + gpu::thread_index(); first < count;
             first += stride)
            run_batch(params, first, count);
    }

    static CK_DEVICE Vector load(const Params& params, int input, std::int64_t offset) {
        if constexpr (is_general) {
            return {params.inputs[input].read<float>(offset)};
        } else {
            const Element* const from = static_cast<const Element*>(params.inputs[input].data) + offset;
            if (width == 1 || params.element_step.of[input] != 0) return Vector::load(from);
            return Vector::of([value = *from](int) { return value; });
        }
    }

    static CK_DEVICE void run_batch(const Params& params, Index first, Index count) {
        Offsets places[depth];
        Vector loaded[depth][inputs];
        for_each_of<depth, 1>([&](int i, int) CK_INLINE_LAMBDA {
            places[i] = params.axes.offsets_of(smaller<Index>(first + i * threads, count - 1));
        });
        for_each_of<inputs, depth>(
            [&](int input, int i) CK_INLINE_LAMBDA { loaded[i][input] = load(params, input, places[i].of[input]); });
        const auto value = [&](int input, int i, int j)
                               CK_INLINE_LAMBDA { return input < inputs ? widen(loaded[i][input % inputs][j]) : 0; };

        float results[depth][width];
        const auto set = [&](auto result_of) CK_INLINE_LAMBDA {
            for_each_of<depth, width>([&](int i, int j) CK_INLINE_LAMBDA { results[i][j] = result_of(i, j); });
        };
        const auto store = [&](const Ref& out) CK_INLINE_LAMBDA {
            const auto alpha = static_cast<float>(params.constants.alpha);
            for_each_of<depth, 1>([&](int i, int) CK_INLINE_LAMBDA {
                const std::int64_t offset = places[i].of[Params::of_outputs];
                if (first + i * threads >= count) return;
                if (is_general) return out.write(offset, alpha * results[i][0]);
                round_to_pack<Spec::type, width>([&](int j) CK_INLINE_LAMBDA {
                    return alpha * results[i][j];
                }).store(&out.at<Spec::type>(offset));
            });
        };
        with_function<float>(params.function, [&](auto function) CK_INLINE_LAMBDA {
            set([&](int i, int j) CK_INLINE_LAMBDA {
                return function(value(0, i, j), value(1, i, j), value(2, i, j), value(3, i, j));
            });
        });
        const auto activate = [&](auto activation) CK_INLINE_LAMBDA {
            set([&](int i, int j)
                    CK_INLINE_LAMBDA { return activation.of(results[i][j] * params.constants.gain, {}); });
        };
        with_activation(params.activation, activate, epilogue::activation::All{});
        if (params.function == Function::gated)
            set([&](int i, int j) CK_INLINE_LAMBDA { return results[i][j] * value(1, i, j); });
        store(params.outputs[0]);
        if (inputs < Params::max_inputs || params.function != Function::rotate) return;
        set([&](int i, int j)
                CK_INLINE_LAMBDA { return value(3, i, j) * value(1, i, j) + value(0, i, j) * value(2, i, j); });
        store(params.outputs[1]);
    }
};

struct CompiledElementwise {
    ElementwiseConfig config;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily elementwise_family;

template <class Spec>
struct ElementwiseInstance {
    static constexpr CompiledElementwise kernel{Spec::config, gpu::handle_of<ElementwiseKernel<Spec>>};
    static constexpr InstanceRecord record =
        make_record<Spec>(elementwise_family, &kernel, Spec::config.inputs == 0 ? 0 : Spec::config.vector);
};

}  // namespace ck::detail::norm
