// The steps of a fusion on a few vectors, for the enclosing instruction set. See instruction_sets.hpp.

/// Not inlined, so that a library has each activation once for each instruction set.
[[gnu::noinline]] inline void activate(const FusedSteps& steps, float* values, int vectors) {
    const ActivationValues own = steps.values;
    const auto apply = [&](auto activation) {
        for (int vector = 0; vector < vectors; ++vector) {
            float* const first = values + vector * lanes<float>;
            for (int i = 0; i < lanes<float>; ++i) first[i] = activation.of(first[i], own);
        }
    };
    with_activation(steps.activation, apply, epilogue::activation::All{});
}

/// load_term(an element of the wanted type, term, number of the vector) gives a Vec<float>.
template <class OutElement, class LoadTerm>
[[gnu::always_inline]] inline void fuse(const FusedSteps& steps, float* values, int vectors, LoadTerm load_term) {
    const auto change = [&](auto step) __attribute__((always_inline)) {
        for (int i = 0; i < vectors; ++i)
            store(values + i * lanes<float>, step(load<Vec<float>>(values + i * lanes<float>), i));
    };
    if (steps.alpha != 1) change([&](Vec<float> x, int) { return x * steps.alpha; });
    for (int term = 0; term < steps.terms; ++term) {
        if (steps.has(term, FusedSteps::is_ignored)) continue;
        change([&](Vec<float> x, int i) __attribute__((always_inline)) {
            const Vec<float> d =
                steps.has(term, FusedSteps::is_f32) ? load_term(float{}, term, i) : load_term(OutElement{}, term, i);
            return steps.has(term, FusedSteps::multiplies) ? x * d : x + steps.factor_of(term) * d;
        });
    }
    if (steps.activation != 0) activate(steps, values, vectors);
}

struct Fusions {};
