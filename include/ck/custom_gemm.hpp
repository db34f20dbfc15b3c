// GEMM instances with a program's own epilogue, compiled in the program's own file.
//
// That file must be C++20, in the language of the library's back end (C++ with OpenMP, CUDA or HIP), and compiled for
// the library's GPU_TARGETS. examples/custom_epilogue.cpp shows the whole of it.
#pragma once

#include "ck/kernel/core/own_instance.hpp"

#if CK_BACKEND_CPU
#include "ck/kernel/gemm/cpu/instance.hpp"
#else
#include "ck/kernel/gemm/tiled/instance.hpp"
#endif
#if CK_BACKEND_CUDA
#include "ck/kernel/gemm/hopper/instance.hpp"
#endif

namespace ck::detail::custom {

/// A `Choice` is one line of a table: a `config`, the `Family` that takes it, and a `label` whose targets are a prefix.
template <class Gemm, class Choice>
struct Spec : Gemm, Choice {};

template <class Gemm, class Choice>
void add() {
    if constexpr (is_built_for(Choice::label.targets)) {
        register_instance(labelled<Choice::template Family, Spec<Gemm, Choice>>(Choice::label.id, Choice::label.name,
                                                                                Choice::label.targets));
    }
}

#if CK_BACKEND_CPU

template <cpu::Isa Set, int Rows, int Columns>
struct Cpu {
    template <class Full>
    using Family = cpu::GemmInstance<Full>;
    static constexpr cpu::Config config{Set, {Rows, Columns, 256}};
    static constexpr const char* isa = Set == cpu::Isa::avx512 ? "avx512" : Set == cpu::Isa::avx2 ? "avx2" : "portable";
    static constexpr InstanceLabel label{"cpu", isa, "", isa};
};

template <class Gemm>
void add_all() {
    add<Gemm, Cpu<cpu::Isa::portable, 4, 12>>();
    add<Gemm, Cpu<cpu::Isa::avx2, 6, 16>>();
    add<Gemm, Cpu<cpu::Isa::avx512, 6, 64>>();
}

#else

template <tiled::Unit Multiplier, bool General>
struct Tiled {
    template <class Full>
    using Family = tiled::GemmInstance<Full>;
    static constexpr tiled::Config config = General ? tiled::Config{.unit = Multiplier,
                                                                    .tile = {64, 64, 32},
                                                                    .waves = {2, 2},
                                                                    .vectors = {1, 1, 1},
                                                                    .pipeline = tiled::Pipeline::v1,
                                                                    .offsets = 64}
                                                    : tiled::Config{.unit = Multiplier,
                                                                    .tile = {128, 128, 32},
                                                                    .waves = {2, 4},
                                                                    .vectors = {8, 8, 8},
                                                                    .pipeline = tiled::Pipeline::v2};
    static constexpr const char* prefix = Multiplier == tiled::Unit::mma      ? "sm_"
                                          : Multiplier == tiled::Unit::mfma32 ? "gfx9"
                                          : Multiplier == tiled::Unit::wmma11 ? "gfx11"
                                                                              : "gfx12";
    static constexpr InstanceLabel label{prefix, General ? "tiled_general" : "tiled_wide", "", prefix};
};

#if CK_BACKEND_CUDA
struct Hopper {
    template <class Full>
    using Family = hopper::GemmInstance<Full>;
    static constexpr hopper::Config config{
        .tile = {128, 128}, .cluster = {2, 1}, .schedule = hopper::Schedule::pingpong};
    static constexpr InstanceLabel label{"sm_90a", "hopper", "", "sm_90a"};
};
#endif

template <class Gemm, tiled::Unit... Multiplier>
void add_tiled() {
    (add<Gemm, Tiled<Multiplier, true>>(), ...);
    (add<Gemm, Tiled<Multiplier, false>>(), ...);
}

template <class Gemm>
void add_all() {
    add_tiled<Gemm, tiled::Unit::mma, tiled::Unit::mfma32, tiled::Unit::wmma11, tiled::Unit::wmma12>();
#if CK_BACKEND_CUDA
    add<Gemm, Hopper>();
#endif
}

#endif

}  // namespace ck::detail::custom

namespace ck {

template <DataType Type, Layout Order>
using GemmOperand = detail::Matrix<Type, Order>;

/// Compiles a general and a fast kernel for out = functor(A * B, Ds...), adds them to the registry, and returns their
/// signature. The operands are GemmOperands: A and B both f16 or both bf16, and the output row-major.
///
/// `Functor` has a `static constexpr const char* name` of its own, at most 32 bytes of members, a default constructor,
/// and `CK_HOST_DEVICE void operator()(float& result, float sum, float d0, ...) const`.
template <class Functor, class A, class B, class Out, class... Ds>
Signature register_gemm() {
    static_assert(A::type == B::type && size_of(A::type) == 2, "A and B must both be f16 or both be bf16");
    using Gemm = detail::GemmSpec<A, B, Out, Functor, Ds...>;
    detail::custom::add_all<Gemm>();
    return Gemm::signature;
}

}  // namespace ck
