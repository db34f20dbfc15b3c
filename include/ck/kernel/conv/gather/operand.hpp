// One operand's part of a stage: how it is filled, and how it is read for mma.sync.
#pragma once

#include "ck/kernel/conv/gather/places.hpp"
#include "ck/kernel/core/with_width.hpp"

namespace ck::detail::gather {

/// `Lines` rows of A or columns of B, for one step along K.
template <DataType Type, int Lines, int Depth, int Threads, bool KMajor>
struct OperandTile {
    using Element = element_t<Type>;
    static constexpr int element_bytes = sizeof(Element);
    /// The padding puts what a warp reads at once in different banks.
    using Tile = std::conditional_t<KMajor, SharedTile<Element, Lines, Depth, 0>,
                                    SharedTile<Element, Depth, Lines, 8 * element_bytes>>;

    static CK_DEVICE void fetch(std::byte* tile, const Element* tensor, Access access, const Place* lines,
                                const Place* ks) {
        with_width<element_bytes>(access.bytes, [&](auto bytes) CK_INLINE_LAMBDA {
            const auto fetch_all = [&](auto stays_in_l1) CK_INLINE_LAMBDA {
                for_own_vectors<Tile, Threads, bytes.value>(
                    KMajor ? lines : ks, KMajor ? ks : lines, [&](const auto& moves) CK_INLINE_LAMBDA {
                        copy<bytes.value, stays_in_l1.value>(tile, tensor, moves);
                    });
            };
            if constexpr (bytes.value == 16) {
                with_flag(access.stays_in_l1, fetch_all);
            } else {
                fetch_all(std::true_type{});
            }
        });
    }

    /// 16 lines from `first` + `later` on, at the `part`-th 32 bytes of K. For B they are two operands, each of two
    /// words.
    template <bool IsB>
    static CK_DEVICE void read(std::uint32_t (&words)[4], const std::byte* tile, int first, int later, int part) {
        const int lane = gpu::thread_index() & 31;
        const auto line_of = [](int block) { return 8 * (IsB ? block >> 1 : block & 1); };
        const auto half_of = [](int block) { return IsB ? block & 1 : block >> 1; };
        if constexpr (KMajor) {
            const int own = Tile::at(first + line_of(lane >> 3) + (lane & 7), 16 * half_of(lane >> 3));
            gpu::load_matrices(words, tile + (own ^ 32 * part) + later * Tile::pitch);
        } else if constexpr (element_bytes == 2) {
            const int own = Tile::at(8 * half_of(lane >> 3) + (lane & 7), 2 * (first + line_of(lane >> 3)));
            gpu::load_transposed_matrices(words, tile + own + Tile::at(16 * part, 2 * later));
        } else {
            const int own = Tile::at(lane & 3, 4 * (first + (lane >> 2)));
            CK_UNROLL
            for (int i = 0; i < 4; ++i) {
                words[i] = *reinterpret_cast<const std::uint32_t*>(
                    tile + own + Tile::at(8 * part + 4 * half_of(i), 4 * (later + line_of(i))));
            }
        }
        if constexpr (Type == DataType::tf32) {
            CK_UNROLL
            for (std::uint32_t& word : words) word = gpu::round_to_tf32(bit_cast<float>(word));
        }
    }

private:
    template <int Bytes, bool StaysInL1, int Count>
    static CK_DEVICE void copy(std::byte* tile, const Element* tensor, const Move (&moves)[Count]) {
        if constexpr (Bytes >= 4) {
            CK_UNROLL
            for (const Move& move : moves)
                gpu::copy_or_clear<Bytes, StaysInL1>(tile + move.in_tile, tensor + move.in_tensor, move.exists);
        } else {
            // Nothing copies two bytes straight to shared memory.
            Element values[Count];
            CK_UNROLL
            for (int i = 0; i < Count; ++i) values[i] = moves[i].exists ? tensor[moves[i].in_tensor] : Element{};
            CK_UNROLL
            for (int i = 0; i < Count; ++i) *reinterpret_cast<Element*>(tile + moves[i].in_tile) = values[i];
        }
    }
};

}  // namespace ck::detail::gather
