// Loads, stores and transposes in the vectors of the enclosing instruction set. See instruction_sets.hpp.

template <class T>
using Vec = Vector<T, vector_bytes>;

template <class T>
inline constexpr int lanes = vector_bytes / sizeof(T);

template <class V>
[[gnu::always_inline]] inline V load(const void* from) {
    V value;
    std::memcpy(&value, from, sizeof(V));
    return value;
}

template <class V>
[[gnu::always_inline]] inline void store(void* to, V value) {
    std::memcpy(to, &value, sizeof(V));
}

template <class T>
[[gnu::always_inline]] inline Vec<T> broadcast(T value) {
    // Subtracting zero is exact for every value, negative zero included, so it costs no instruction.
    return value - Vec<T>{};
}

using HalfBits = Vector<std::uint16_t, vector_bytes / 2>;

/// Loads a vector of `Word`s. Floats are widened; a uint32_t word is two elements left as they are.
template <class Word, class Element>
[[gnu::always_inline]] inline Vec<Word> load_words(const Element* from) {
    if constexpr (std::is_same_v<Word, Element> || std::is_same_v<Word, std::uint32_t>) {
        return load<Vec<Word>>(from);
    } else if constexpr (std::is_same_v<Element, F16>) {
        return widen_f16(load<HalfBits>(from));
    } else {
        static_assert(std::is_same_v<Element, BF16>);
        return reinterpret_cast<Vec<float>>(__builtin_convertvector(load<HalfBits>(from), Vec<std::uint32_t>) << 16);
    }
}

template <class Element, class V>
[[gnu::always_inline]] inline void store_rounded(Element* to, V values) {
    if constexpr (std::is_same_v<Element, F16>) {
        store(to, narrow_f16(values));
    } else if constexpr (std::is_same_v<Element, BF16>) {
        const auto bits = reinterpret_cast<Vec<std::uint32_t>>(values);
        const auto is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
        const auto rounded = is_nan ? bits | 0x400000U : bits + 0x7fffU + ((bits >> 16) & 1);
        store(to, __builtin_convertvector(rounded >> 16, HalfBits));
    } else {
        store(to, values);
    }
}

/// Exchanges the odd groups of `Step` lanes in `low` with the even groups in `high`.
template <int Step, class V, int... Lane>
[[gnu::always_inline]] inline void exchange_groups(V& low, V& high, std::integer_sequence<int, Lane...>) {
    constexpr int count = sizeof...(Lane);
    const V even = __builtin_shufflevector(low, high, ((Lane & Step) != 0 ? count + Lane - Step : Lane)...);
    high = __builtin_shufflevector(low, high, ((Lane & Step) != 0 ? count + Lane : Lane + Step)...);
    low = even;
}

template <int Step = 1, class V, int Count>
[[gnu::always_inline]] inline void transpose(V (&rows)[Count]) {
    if constexpr (Step < Count) {
#pragma GCC unroll 16
        for (int row = 0; row < Count; ++row) {
            if ((row & Step) == 0) {
                exchange_groups<Step>(rows[row], rows[row + Step], std::make_integer_sequence<int, Count>{});
            }
        }
        transpose<2 * Step>(rows);
    }
}
