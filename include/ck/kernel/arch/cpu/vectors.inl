// Loads, stores, transposes and exponentials in the vectors of the enclosing instruction set. See instruction_sets.hpp.

template <class T>
using Vec = Vector<T, vector_bytes>;

template <class T>
inline constexpr int lanes = vector_bytes / sizeof(T);

template <class Element>
inline constexpr bool is_byte = std::is_integral_v<Element> && sizeof(Element) == 1;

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

/// Within two units in the last place, and 0 below the normal range.
[[gnu::always_inline]] inline Vec<float> exponentials(Vec<float> x) {
    // Adding this leaves the nearest whole number in the low bits.
    constexpr float rounder = 0x1.8p23F, least = -87.3F, most = 88.3F;
    // Out of range the result is replaced, so nothing need be bounded before.
    const Vec<float> shifted = x * 1.44269504F + rounder, power = shifted - rounder;
    const Vec<float> rest = x - power * 0.693359375F + power * 2.12194440e-4F;
    Vec<float> series = broadcast(1.0F / 5040);
    for (const float term : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
        series = series * rest + term;
    const Vec<float> result =
        series * reinterpret_cast<Vec<float>>((reinterpret_cast<Vec<unsigned>>(shifted) + 127) << 23);
    return x < least ? Vec<float>{} : x > most ? broadcast(INFINITY) : result;
}

using HalfBits = Vector<std::uint16_t, vector_bytes / 2>;

template <DataType Type>
[[gnu::always_inline]] inline Vec<float> widen_bytes(const Encoded<Type>* from) {
    using Format = SmallFloat<Type>;
    const auto bits = load_extended(reinterpret_cast<const std::uint8_t*>(from));
    const auto magnitude = bits & 0x7f;
    constexpr float smallest = 1.0F / (1 << (Format::bias - 1 + Format::mantissa_bits));
    Vec<float> value = magnitude < 1 << Format::mantissa_bits
                           ? __builtin_convertvector(magnitude, Vec<float>) * smallest
                           : reinterpret_cast<Vec<float>>((magnitude << Format::dropped_bits) + int{Format::rebias});
    value = (Format::is_fnuz ? bits == int{Format::nan} : magnitude > int{Format::largest}) ? broadcast(NAN) : value;
    if constexpr (Format::has_infinity) value = magnitude == int{Format::infinity} ? broadcast(INFINITY) : value;
    return bits > 0x7f ? -value : value;
}

/// Loads a vector of `Word`s. Elements are widened, except that a uint32_t word holds several as they are.
template <class Word, class Element>
[[gnu::always_inline]] inline Vec<Word> load_words(const Element* from) {
    if constexpr (std::is_same_v<Word, Element> || std::is_same_v<Word, std::uint32_t>) {
        return load<Vec<Word>>(from);
    } else if constexpr (std::is_same_v<Element, F16>) {
        return widen_f16(load<HalfBits>(from));
    } else if constexpr (std::is_same_v<Element, BF16>) {
        return reinterpret_cast<Vec<float>>(
            reinterpret_cast<Vec<std::uint32_t>>(load_extended(reinterpret_cast<const std::uint16_t*>(from))) << 16);
    } else if constexpr (is_byte<Element>) {
        return __builtin_convertvector(load_extended(from), Vec<Word>);
    } else if constexpr (sizeof(Element) == 1) {
        return widen_bytes(from);
    } else {
        Vec<Word> values{};
        for (int i = 0; i < lanes<Word>; ++i) values[i] = widen(load<Element>(from + i));
        return values;
    }
}

template <DataType Type>
inline void store_bytes(Encoded<Type>* to, Vec<float> values) {
    for (int i = 0; i < lanes<float>; ++i) to[i] = narrow<Type>(values[i]);
}

template <class Element, class V>
[[gnu::always_inline]] inline void store_rounded(Element* to, V values) {
    if constexpr (std::is_same_v<Element, F16>) {
        store(to, narrow_f16(values));
    } else if constexpr (std::is_same_v<Element, BF16>) {
        const auto bits = reinterpret_cast<Vec<std::uint32_t>>(values);
        const auto is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
        const auto rounded = is_nan ? bits | 0x400000U : bits + 0x7fffU + ((bits >> 16) & 1);
        store(to, low_halves(rounded >> 16));
    } else if constexpr (is_byte<Element>) {
        using Limits = std::numeric_limits<Element>;
        values = values > Limits::max() ? broadcast<std::int32_t>(Limits::max()) : values;
        values = values < Limits::min() ? broadcast<std::int32_t>(Limits::min()) : values;
        store(to, __builtin_convertvector(values, Vector<Element, lanes<std::int32_t>>));
    } else if constexpr (sizeof(Element) == 1) {
        store_bytes(to, values);
    } else {
        store(to, values);
    }
}

template <class Result, class Epilogue, class V, class... Ds>
[[gnu::always_inline]] inline Vec<Result> apply_epilogue(const Epilogue& epilogue, V sums, Ds... ds) {
    Result results[lanes<Result>];
    for (int i = 0; i < lanes<Result>; ++i) epilogue(results[i], +sums[i], +ds[i]...);
    return load<Vec<Result>>(results);
}

/// Neighbouring channels of a tensor. Only the last vector of a pixel, or a tensor that is not channels-last, is slow.
template <bool IsWhole>
struct Channels {
    int count;

    template <class Word, class Element>
    [[gnu::always_inline]] Vec<Word> read(const Element* from, std::int64_t stride) const {
        if constexpr (IsWhole) return load_words<Word>(from);
        Element staged[lanes<Word>] = {};
        for (int i = 0; i < count; ++i) staged[i] = from[i * stride];
        return load_words<Word>(staged);
    }

    template <class Element, class V>
    [[gnu::always_inline]] void write(Element* to, std::int64_t stride, V values) const {
        Element staged[lanes<float>];
        if constexpr (is_byte<Element>) {
            store_rounded(IsWhole ? to : staged, __builtin_convertvector(values, Vec<std::int32_t>));
        } else {
            store_rounded(IsWhole ? to : staged, values);
        }
        for (int i = 0; !IsWhole && i < count; ++i) to[i * stride] = staged[i];
    }
};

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
