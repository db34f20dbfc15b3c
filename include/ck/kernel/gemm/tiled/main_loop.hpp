// Puts an instance's operands and instruction together, and offers a pipeline the moves that it is made of.
#pragma once

#include <bit>

#include "ck/kernel/gemm/tiled/hot_loop_counts.hpp"
#include "ck/kernel/gemm/tiled/instruction.hpp"
#include "ck/kernel/gemm/tiled/operand.hpp"
#include "ck/kernel/gemm/tiled/pipeline_kinds.hpp"

namespace ck::detail::tiled {

template <Pipeline Kind, int Prefetch, Bypass Way>
constexpr auto pipeline_for() {
    constexpr bool a_in_lds = Way != Bypass::bypass_a, b_in_lds = Way != Bypass::bypass_b;
    static_assert(Way == Bypass::lds || Kind == Pipeline::v1 || Kind == Pipeline::weight_only,
                  "route: only v1 and weight_only can bypass LDS");
    if constexpr (Kind == Pipeline::v1) return SingleBuffered<Prefetch, a_in_lds, b_in_lds>{};
    if constexpr (Kind == Pipeline::interwave) return Interwave<Prefetch>{};
    if constexpr (Kind == Pipeline::v2) return DoubleBuffered{};
    if constexpr (Kind == Pipeline::v4) return DirectRing<Prefetch>{};
    if constexpr (Kind == Pipeline::weight_only) return WeightOnly<Prefetch, a_in_lds, b_in_lds>{};
}

/// `Spec` gives the `config`.
template <class Spec, class ASource, class BSource>
struct MainLoop {
    static constexpr Unit unit = Spec::config.unit;
    static constexpr int tile_m = Spec::config.tile.m, tile_n = Spec::config.tile.n, tile_k = Spec::config.tile.k;
    static constexpr int waves_m = Spec::config.waves.m, waves_n = Spec::config.waves.n;
    static_assert(std::has_single_bit(unsigned(tile_m * tile_n * tile_k)), "tile: each side must be a power of two");

    using AFormat = typename ASource::Format;
    using BFormat = typename BSource::Format;
    static constexpr DataType type = instruction_type(unit, AFormat::compute, BFormat::compute);
    using Multiplier = Instruction<unit, type>;
    using Element = element_t<type>;
    using Schedule = decltype(pipeline_for<Spec::config.pipeline, Spec::config.prefetch, Spec::config.route>());

    static constexpr int threads = waves_m * waves_n * Multiplier::wave;
    static constexpr bool is_amd_matrix = unit != Unit::fma && unit != Unit::mma;
    /// Values of K that a lane reads from one line at once.
    static constexpr int length = unit == Unit::fma ? 1 : larger(Spec::config.read / size_of(type), Multiplier::depth);
    /// It orders K in its own way, so both operands use it or neither.
    static constexpr bool uses_ldmatrix = unit == Unit::mma && type != DataType::f64 && length == Multiplier::depth &&
                                          Spec::config.route == Bypass::lds && !Schedule::keeps_b_narrow;

    template <class Source, bool IsA, Route Way, DataType Held>
    struct Side {
        static constexpr int lines = IsA ? tile_m : tile_n;
        static constexpr int width = IsA ? Spec::config.vectors.a : Spec::config.vectors.b;
        static constexpr int run_bytes = unit == Unit::mma ? larger(4 * length * size_of(Held), 16) : 16;
        using PlainReads = FragmentMap<Multiplier, IsA, lines, tile_k, IsA ? waves_m : waves_n, length>;
        using Reads = std::conditional_t<uses_ldmatrix, MatrixFragmentMap<PlainReads, IsA>, PlainReads>;
        using Lds = std::conditional_t<is_amd_matrix || uses_ldmatrix, SwizzledTile<element_t<Held>, lines, tile_k>,
                                       PaddedTile<element_t<Held>, lines, tile_k, unit != Unit::fma, run_bytes>>;
        using Copies =
            CopyMap<Lds, lines, tile_k, Source::k_major, Source::element_bytes, width, threads, Way == Route::direct>;
        using Operand = std::conditional_t<Way == Route::bypass, BypassOperand<Source, Held, Reads>,
                                           LdsOperand<Source, Held, Lds, Copies, Reads>>;
        static_assert(Way != Route::bypass || width == length,
                      "vectors: an operand that bypasses LDS loads whole reads");
    };
    using A = Side<ASource, true, Schedule::a_route, type>;
    using B = Side<BSource, false, Schedule::b_route, Schedule::keeps_b_narrow ? BFormat::type : type>;

    static constexpr int repeats_m = A::Reads::repeats, repeats_n = B::Reads::repeats, substeps = A::Reads::substeps;
    static constexpr int buffer_bytes = A::Operand::lds_bytes + B::Operand::lds_bytes;
    static constexpr int lds_bytes = Schedule::lds_buffers * buffer_bytes;

    /// On AMD. Interwave needs two waves to take turns. Told of two, clang also keeps the sums of a small tile in the
    /// common registers, where it would otherwise move them to and fro.
    static constexpr bool wants_two_waves =
        Spec::config.offsets == 32 &&
        (Spec::config.pipeline == Pipeline::interwave ||
         (tile_m * tile_n * sizeof(sum_t<type>) <= 256 * threads && smaller(A::width, B::width) >= 4));
    static constexpr int waves_per_simd =
        larger(ceil_div(Spec::config.blocks * waves_m * waves_n, 4), wants_two_waves ? 2 : 1);

    /// The hot-loop counts of an MFMA or WMMA instance whose operands both pass through LDS.
    using Counts = HotLoopCounts<Multiplier::wave, threads, tile_m, tile_n, tile_k, A::width, B::width,
                                 A::Copies::transposes ? A::Copies::stack : smaller(A::width, 16 / size_of(type)),
                                 B::Copies::transposes ? B::Copies::stack : smaller(B::width, 16 / size_of(type)),
                                 // RDNA 3 reads every value twice, which counts as half the width.
                                 smaller(length, 16 / size_of(type)) / (unit == Unit::wmma11 ? 2 : 1),
                                 smaller(length, 16 / size_of(type)) / (unit == Unit::wmma11 ? 2 : 1), repeats_m,
                                 repeats_n, Multiplier::m, Multiplier::n, Multiplier::depth * Multiplier::k_groups>;

    /// One tile on its way, in registers.
    struct Stage {
        typename A::Operand::Stage a;
        typename B::Operand::Stage b;
    };

    /// What a lane multiplies in one substep.
    struct Fragments {
        typename A::Operand::Fragments a;
        typename B::Operand::Fragments b;
    };

    static CK_DEVICE int lane() { return gpu::thread_index() % Multiplier::wave; }
    static CK_DEVICE int wave_row() { return gpu::thread_index() / Multiplier::wave / waves_n; }
    static CK_DEVICE int wave_column() { return gpu::thread_index() / Multiplier::wave % waves_n; }

    CK_DEVICE MainLoop(const ASource& a_source, const BSource& b_source, std::byte* shared)
        : a(a_source, gpu::thread_index(), A::Reads::of_lane(wave_row(), lane())),
          b(b_source, gpu::thread_index(), B::Reads::of_lane(wave_column(), lane())),
          lds(shared) {}

    template <bool FirstStep = false>
    CK_DEVICE void fetch(Stage& stage) {
        a.template fetch<FirstStep>(stage.a);
        b.template fetch<FirstStep>(stage.b);
    }

    CK_DEVICE void commit(Stage& stage, int buffer = 0) {
        a.commit(stage.a, a_tile(buffer));
        b.commit(stage.b, b_tile(buffer));
    }

    template <bool FirstStep = false>
    CK_DEVICE void copy(int buffer, int part = 0, int parts = 1) {
        a.template copy<FirstStep>(a_tile(buffer), part, parts);
        b.template copy<FirstStep>(b_tile(buffer), part, parts);
    }

    CK_DEVICE Fragments read(int substep, int buffer = 0) const {
        return {a.read(a_tile(buffer), substep), b.read(b_tile(buffer), substep)};
    }

    /// The same in single moves, for an interleaved step. A refill writes a stage and fetches the next into it.
    static constexpr int reads = A::Reads::per_substep + B::Reads::per_substep;
    static constexpr int refills = A::Copies::moves + B::Copies::moves;

    template <int Move>
    CK_DEVICE void refill(Stage& stage, int buffer) {
        if constexpr (Move < A::Copies::moves) {
            a.template refill<Move>(stage.a, a_tile(buffer));
        } else {
            b.template refill<Move - A::Copies::moves>(stage.b, b_tile(buffer));
        }
    }

    /// In the order in which they are multiplied.
    template <int Index>
    CK_DEVICE void read_one(Fragments& fragments, int substep, int buffer) const {
        if constexpr (Index > 0 && Index <= repeats_n) {
            b.read_one(fragments.b, b_tile(buffer), substep, Index - 1);
        } else {
            a.read_one(fragments.a, a_tile(buffer), substep, larger(Index - repeats_n, 0));
        }
    }

    /// Fragments of a B that was kept narrow, in the instruction's type.
    static CK_DEVICE auto widened(const typename B::Operand::Fragments& narrow_b) {
        Packs<Element, length, B::Reads::per_substep> wide;
        CK_UNROLL
        for (int i = 0; i < B::Reads::per_substep; ++i) wide.items[i] = convert<BFormat, type>(narrow_b.items[i]);
        return wide;
    }

    /// In one substep.
    static constexpr int multiplications = length / Multiplier::depth * repeats_m * repeats_n;

    template <int First = 0, int End = multiplications, class BFragments>
    CK_DEVICE void multiply(const typename A::Operand::Fragments& rows, const BFragments& columns) {
        constexpr int depth = Multiplier::depth, a_lines = Multiplier::a_lines, b_lines = Multiplier::b_lines;
        CK_UNROLL
        for (int index = First; index < End; ++index) {
            const int part = index / (repeats_m * repeats_n), i = index / repeats_n % repeats_m;
            // Back and forth, so that each instruction shares an operand with the one before.
            const int j = i % 2 == 0 ? index % repeats_n : repeats_n - 1 - index % repeats_n;
            Pack<Element, depth> a_parts[a_lines], b_parts[b_lines];
            CK_UNROLL
            for (int line = 0; line < a_lines; ++line)
                a_parts[line] = rows.items[i * a_lines + line].template part<depth>(part);
            CK_UNROLL
            for (int line = 0; line < b_lines; ++line)
                b_parts[line] = columns.items[j * b_lines + line].template part<depth>(part);
            Multiplier::multiply(sums[i][j], a_parts, b_parts);
        }
    }

    /// Of the fragments that these multiplications are the first to use. Else clang reads one half of 8-bit ones twice.
    template <int First, int End>
    static CK_DEVICE void hold_whole(Fragments& fragments) {
        if constexpr (size_of(type) == 1 && length > Multiplier::depth) {
            CK_UNROLL
            for (int index = First; index < smaller(End, repeats_m * repeats_n); ++index) {
                if (index % repeats_n == 0) gpu::first_use(fragments.a.items[index / repeats_n]);
                if (index < repeats_n) gpu::first_use(fragments.b.items[index]);
            }
        }
    }

    CK_DEVICE std::byte* a_tile(int buffer) const { return lds + buffer * buffer_bytes; }
    CK_DEVICE std::byte* b_tile(int buffer) const { return a_tile(buffer) + A::Operand::lds_bytes; }

    typename A::Operand a;
    typename B::Operand b;
    std::byte* lds;
    /// The waves' instructions of one repeat lie side by side, and so cover one rectangle of the tile.
    typename Multiplier::Sums sums[repeats_m][repeats_n] = {};
};

}  // namespace ck::detail::tiled
