// Lines of elements between their tensors and buffers in L1, and the arithmetic that the formulas need for vectors.

using norm::exponential, norm::greatest, norm::inverse, norm::magnitude;

template <class V>
concept AnyVector = !std::is_arithmetic_v<V>;

[[gnu::always_inline]] inline Vec<float> exponential(Vec<float> x) { return exponentials(x); }
inline Vec<float> inverse(Vec<float> x) { return 1 / x; }
inline Vec<double> inverse(Vec<double> x) { return 1 / x; }
inline Vec<float> magnitude(Vec<float> x) {
    return reinterpret_cast<Vec<float>>(reinterpret_cast<Vec<int>>(x) & 0x7fffffff);
}
inline Vec<double> magnitude(Vec<double> x) { return x < 0 ? -x : x; }

template <AnyVector V>
[[gnu::always_inline]] inline V greatest(V left, V right) {
    // All bits set are a NaN. In a loop, only two quick instructions then wait for `left`.
    // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself.
    const auto is_nan = right != right;
    const V larger = right > left ? right : left;
    return reinterpret_cast<V>(reinterpret_cast<decltype(is_nan)>(larger) | is_nan);
}

/// `count` elements that lie evenly.
struct Stretch {
    std::int64_t offset, stride;
    int count;
};

/// Memory would otherwise stand idle while a line is worked on. What follows it is most often the next one.
template <bool IsWritten>
[[gnu::always_inline]] inline void prefetch_beyond(const void* address) {
    constexpr std::uintptr_t distance = 4096;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the tensor, where no pointer may be moved.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + distance), IsWritten);
}

/// What is left of the last vector becomes zeros.
template <DataType Type, class Real>
void read_as(const norm::Ref& tensor, Stretch stretch, Real* to) {
    const element_t<Type>* const from = &tensor.at<Type>(stretch.offset);
    const int whole = stretch.count / lanes<Real> * lanes<Real>;
    int i = 0;
    if constexpr (sizeof(Real) == 4) {
        for (; stretch.stride == 1 && i < whole; i += lanes<Real>) {
            prefetch_beyond<false>(from + i);
            store(to + i, load_words<Real>(from + i));
        }
    }
    if (stretch.stride == 0) {
        for (const Vec<Real> values = broadcast<Real>(widen(*from)); i < whole; i += lanes<Real>) store(to + i, values);
    }
    if (whole < stretch.count) store(to + whole, Vec<Real>{});
    for (; i < stretch.count; ++i) to[i] = widen(from[i * stretch.stride]);
}

template <DataType Type, class Real>
void write_as(const norm::Ref& tensor, Stretch stretch, const Real* from) {
    element_t<Type>* const to = &tensor.at<Type>(stretch.offset);
    int i = 0;
    if constexpr (sizeof(Real) == 4 && size_of(Type) > 1) {
        for (; stretch.stride == 1 && i + lanes<Real> <= stretch.count; i += lanes<Real>) {
            prefetch_beyond<true>(to + i);
            store_rounded(to + i, load<Vec<Real>>(from + i));
        }
    }
    for (; i < stretch.count; ++i) {
        if constexpr (std::is_same_v<element_t<Type>, double>) {
            to[i * stretch.stride] = from[i];
        } else {
            to[i * stretch.stride] = narrow<Type>(static_cast<float>(is_integer<Type> ? std::rint(from[i]) : from[i]));
        }
    }
}

/// An instance brings these for the type of its x. The rest of a kernel is the same for all types.
template <class Real>
struct Moves {
    DataType type;
    void (*read_own)(const norm::Ref&, Stretch, Real*);
    void (*write_own)(const norm::Ref&, Stretch, const Real*);

    void read(const norm::Ref& tensor, Stretch stretch, Real* to) const {
        (tensor.type == type ? read_own : read_as<DataType::f32, Real>)(tensor, stretch, to);
    }

    void write(const norm::Ref& tensor, Stretch stretch, const Real* from) const {
        using enum DataType;
        (tensor.type == type  ? write_own
         : tensor.type == f32 ? write_as<f32, Real>
         : tensor.type == i8  ? write_as<i8, Real>
                              : write_as<f8, Real>)(tensor, stretch, from);
    }
};

template <DataType Type, class Real>
inline constexpr Moves<Real> moves_of{Type, read_as<Type, Real>, write_as<Type, Real>};

/// values[i] = change(values[i], i) for each vector, where i counts elements.
template <class Real, class Change>
[[gnu::always_inline]] inline void change_each(Real* values, int count, Change change) {
    for (int i = 0; i < count; i += lanes<Real>) store(values + i, change(load<Vec<Real>>(values + i), i));
}

template <class Real>
[[gnu::noinline]] void activate_line(int number, float gain, Real* values, int count) {
    const auto apply = [&]<class Activation>(Activation activation) {
        using epilogue::activation::Sigmoid, epilogue::activation::Silu;
        // The compiler would call exp for each value.
        if constexpr (sizeof(Real) == 4 && (std::is_same_v<Activation, Silu> || std::is_same_v<Activation, Sigmoid>)) {
            change_each(values, count, [&](Vec<Real> x, int) {
                return (std::is_same_v<Activation, Silu> ? x * gain : broadcast(1.0F)) / (1 + exponential(x * -gain));
            });
        } else {
            for (int i = 0; i < count; ++i) values[i] = activation.of(values[i] * gain, {});
        }
    };
    with_activation(number, apply, epilogue::activation::All{});
}
