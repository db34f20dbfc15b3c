// Stands in for the primitives of ck/kernel/arch/nvidia and amd, so that the kernels' own source runs on the CPU.
#pragma once

#include <bit>
#include <cmath>

#include "emulator/machine.hpp"
#include "emulator/matrix_models.hpp"

namespace ck::test::emulator {

template <class Operand, class Sums>
Sums call_builtin(const MatrixModel& model, Operand a, Operand b, Sums sums, int cbsz = 0, int abid = 0, int blgp = 0) {
    if (cbsz != 0 || abid != 0 || blgp != 0) report_fault("MFMA's broadcast modifiers are not modelled");
    model.multiply(&a, &b, &sums);
    return sums;
}

template <class Operand, class Sums>
Sums call_builtin(const MatrixModel& model, bool a_is_signed, Operand a, bool b_is_signed, Operand b, Sums sums,
                  bool clamps) {
    if (!a_is_signed || !b_is_signed || clamps) report_fault("only signed, wrapping WMMA is modelled");
    return call_builtin(model, a, b, sums);
}

/// gfx950's fp8 instruction. The formats choose E4M3 or E5M2, and a scale of 127 stands for 1.
template <class Operand, class Sums>
Sums call_builtin(MatrixModel model, Operand a, Operand b, Sums sums, int a_format, int b_format, int a_byte,
                  int a_scale, int b_byte, int b_scale) {
    if (a_format != b_format || a_format > 1 || a_byte != 0 || b_byte != 0 || a_scale != 127 || b_scale != 127)
        report_fault("only unscaled products of one fp8 format are modelled");
    model.type = a_format == 0 ? DataType::f8_ocp : DataType::bf8_ocp;
    return call_builtin(model, a, b, sums);
}

}  // namespace ck::test::emulator

#define CK_DEFINE_BUILTIN(name, family, type, m, n, k)                                              \
    template <class... Operands>                                                                    \
    auto __builtin_amdgcn_##name(Operands... operands) {                                            \
        using namespace ck::test::emulator;                                                         \
        return call_builtin(MatrixModel{Family::family, ck::DataType::type, m, n, k}, operands...); \
    }
CK_AMD_BUILTINS(CK_DEFINE_BUILTIN)
CK_CDNA4_BUILTINS(CK_DEFINE_BUILTIN)
#undef CK_DEFINE_BUILTIN

namespace ck::detail::gpu {

namespace emulator = test::emulator;

template <Architecture...>
inline constexpr bool compiling_for = true;

// Small, so that a few groups need several uploads.
inline constexpr int max_argument_bytes = 512;

using emulator::block_index;
using emulator::close_copy_group;
using emulator::thread_index;
inline int block_count() { return emulator::grid().blocks; }
inline void block_barrier(const std::source_location& site = std::source_location::current()) {
    emulator::block_barrier(site);
}

inline std::uint32_t exchange_lanes(std::uint32_t word, int distance) {
    const int width = distance < 32 ? 32 : 64;
    emulator::meet_wave(width, &word, [&](std::span<void* const> lanes) {
        const auto word_of = [&](int lane) -> std::uint32_t& { return *static_cast<std::uint32_t*>(lanes[lane]); };
        for (int lane = 0; lane < width; ++lane) {
            if ((lane & distance) == 0) std::swap(word_of(lane), word_of(lane ^ distance));
        }
    });
    return word;
}

template <class T>
T* as_global(T* pointer) {
    return pointer;
}

template <class T>
T uniform(T value) {
    return value;
}

template <class Vector>
Vector load_or_zeros(const std::byte* base, std::uint32_t offset, bool exists) {
    if (exists && offset >= 3U << 30) emulator::report_fault("a load is past the range of a buffer");
    return exists ? Vector::load(base + offset) : Vector{};
}

inline std::uint32_t choose_bytes(std::uint32_t first, std::uint32_t second, std::uint32_t digits) {
    const std::uint64_t bytes = std::uint64_t{second} << 32 | first;
    std::uint32_t chosen = 0;
    for (int i = 0; i < 4; ++i)
        chosen |= static_cast<std::uint32_t>(bytes >> 8 * (digits >> 4 * i & 7) & 0xff) << 8 * i;
    return chosen;
}

inline void atomic_add(float* sum, float value) { *sum += value; }
inline int atomic_increment(int* count) { return (*count)++; }

template <int Bytes>
void copy_to_shared(std::byte* to, int lane_offset, const std::byte* base, std::uint32_t offset) {
    emulator::start_copy(to + lane_offset, base + offset, Bytes);
}

template <int Bytes = 16, bool StaysInL1 = false>
void copy_or_clear(void* to, const void* from, bool exists) {
    alignas(16) static constexpr std::byte zeros[Bytes]{};
    emulator::start_copy(to, exists ? static_cast<const std::byte*>(from) : zeros, sizeof zeros);
}

template <int Pending, int Copies = 0>
void wait_for_copies() {
    emulator::wait_for_copies(Pending, Pending * Copies);
}

// These change only the timing.
inline void wait_for_previous_kernel() {}
inline void release_next_kernel() {}
inline void prefetch_line(const void*) {}
inline int computed_once(int value) { return value; }
inline void hold_schedule() {}
template <class Vector>
void first_use(Vector&) {}
template <int>
void keep_apart() {}
template <int>
void set_wave_priority() {}

template <bool Transposes = false>
void load_matrices(std::uint32_t (&words)[4], const void* row) {
    struct Lane {
        std::uint32_t* words;
        const std::uint16_t* row;
    } own{words, static_cast<const std::uint16_t*>(row)};
    if (reinterpret_cast<std::uintptr_t>(row) % 16 != 0) emulator::report_fault("a row of ldmatrix is not aligned");
    emulator::meet_wave(32, &own, [](std::span<void* const> lanes) {
        for (int lane = 0; lane < 32; ++lane) {
            for (int block = 0; block < 4; ++block) {
                const auto half = [&](int which) -> std::uint32_t {
                    const int line = lane / 4, place = lane % 4 * 2 + which;
                    return static_cast<Lane*>(lanes[8 * block + (Transposes ? place : line)])
                        ->row[Transposes ? line : place];
                };
                static_cast<Lane*>(lanes[lane])->words[block] = half(0) | half(1) << 16;
            }
        }
    });
}

inline void load_transposed_matrices(std::uint32_t (&words)[4], const void* row) { load_matrices<true>(words, row); }

template <DataType Type, class Sum>
void mma_sync(Sum (&sums)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2]) {
    emulator::MatrixModel{emulator::Family::mma_sync, Type, 16, 8, 32 / size_of(Type)}.multiply(a, b, sums);
}

inline void mma_sync_f64(double (&sums)[4], const double (&a)[2], double b) {
    emulator::MatrixModel{emulator::Family::mma_sync, DataType::f64, 16, 8, 4}.multiply(a, &b, sums);
}

inline std::uint32_t round_to_tf32(float value) {
    return (std::bit_cast<std::uint32_t>(value) + (std::isfinite(value) ? 0x1000 : 0)) & ~0x1fffU;
}

using Entry = void (*)(const void* params, std::byte* shared);

template <class Kernel>
const void* entry_address() {
    static constexpr Entry entry = [](const void* params, std::byte* shared) {
        Kernel::run(*static_cast<const typename Kernel::Params*>(params), shared);
    };
    return &entry;
}

inline void launch(const KernelHandle& kernel, const Device& device, int blocks, const void* params, hipStream_t) {
    const Entry entry = *static_cast<const Entry*>(kernel.entry());
    emulator::run_grid({blocks, kernel.threads, kernel.shared_bytes, device.targets.front()},
                       [&](std::byte* shared) { entry(params, shared); });
}

}  // namespace ck::detail::gpu
