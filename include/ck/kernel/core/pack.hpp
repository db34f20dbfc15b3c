// A few neighbouring elements that move as one.
#pragma once

#include "ck/kernel/core/element.hpp"

namespace ck::detail {

/// Small elements lie in 32-bit words, so that GPU compilers do not give each a register of its own.
template <class Element, int Count>
struct alignas(smaller(sizeof(Element) * Count, std::size_t{16})) Pack {
    static constexpr int bytes = sizeof(Element) * Count;
    static constexpr bool is_split = sizeof(Element) < 4;
    using Bits = std::conditional_t<sizeof(Element) == 1, std::uint8_t, std::uint16_t>;
    using SmallWord =
        std::conditional_t<bytes >= 4, std::uint32_t, std::conditional_t<bytes == 2, std::uint16_t, Bits>>;
    using Word = std::conditional_t<is_split, SmallWord, Element>;
    static constexpr int per_word = is_split ? smaller(Count, 4 / int{sizeof(Element)}) : 1;
    static constexpr int element_bits = 8 * sizeof(Element);

    Word words[Count / per_word];

    CK_DEVICE Element operator[](int index) const {
        if constexpr (is_split) {
            return bit_cast<Element>(static_cast<Bits>(words[index / per_word] >> index % per_word * element_bits));
        } else {
            return words[index];
        }
    }

    /// The pack whose element i is `element_at(i)`.
    template <class ElementAt>
    static CK_DEVICE Pack of(ElementAt element_at) {
        Pack pack{};
        CK_UNROLL
        for (int i = 0; i < Count; ++i) {
            if constexpr (is_split) {
                pack.words[i / per_word] |= std::uint32_t{bit_cast<Bits>(Element{element_at(i)})}
                                            << i % per_word * element_bits;
            } else {
                pack.words[i] = element_at(i);
            }
        }
        return pack;
    }

    /// The `index`-th run of `Length` elements, which must be whole words.
    template <int Length>
    CK_DEVICE Pack<Element, Length> part(int index) const {
        static_assert(Pack<Element, Length>::per_word == per_word);
        Pack<Element, Length> result;
        CK_UNROLL
        for (int i = 0; i < Length / per_word; ++i) result.words[i] = words[index * (Length / per_word) + i];
        return result;
    }

    CK_DEVICE Pack or_zeros(bool keeps) const {
        Pack result;
        CK_UNROLL
        for (int i = 0; i < Count / per_word; ++i) result.words[i] = keeps ? words[i] : Word{};
        return result;
    }

    static CK_DEVICE Pack load(const void* from) { return *static_cast<const Pack*>(from); }
    CK_DEVICE void store(void* to) const { *static_cast<Pack*>(to) = *this; }
};

template <class Element, int Length, int Count>
struct Packs {
    Pack<Element, Length> items[Count];
};

/// The pack of `Type` whose element i is `value_at(i)`, rounded.
template <DataType Type, int Count, class ValueAt>
CK_DEVICE Pack<element_t<Type>, Count> round_to_pack(ValueAt value_at) {
    using Result = Pack<element_t<Type>, Count>;
    if constexpr (sizeof(element_t<Type>) == 2 && Count > 1) {
        Result pack;
        CK_UNROLL
        for (int i = 0; i < Count / 2; ++i) pack.words[i] = narrow_pair<Type>(value_at(2 * i), value_at(2 * i + 1));
        return pack;
    } else {
        return Result::of([&](int i) { return narrow<Type>(value_at(i)); });
    }
}

/// Elements of an operand in the type that a matrix instruction takes, which holds their values exactly.
template <class Format, DataType To, int Count>
CK_DEVICE Pack<element_t<To>, Count> convert(const Pack<typename Format::Element, Count>& from) {
    if constexpr (stored_as(Format::compute) != Format::type) {
        return round_to_pack<To, Count>([&](int i) { return widen(narrow<Format::compute>(widen(from[i]))); });
    } else if constexpr (Format::type == DataType::i8 && To != DataType::i8) {
        // Placed in the mantissa of 2^23, a byte becomes a float without the slow conversion instruction.
        return round_to_pack<To, Count>(
            [&](int i) { return bit_cast<float>(0x4b000080U ^ static_cast<std::uint8_t>(from[i])) - (0x1p23F + 128); });
    } else if constexpr (stored_as(To) != Format::type) {
        return round_to_pack<To, Count>([&](int i) { return static_cast<sum_t<To>>(widen(from[i])); });
    } else {
        return from;
    }
}

}  // namespace ck::detail
