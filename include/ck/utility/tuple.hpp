#pragma once

#include <tuple>
#include <utility>

#include "ck/utility/number.hpp"

namespace ck {

/// Mostly used as a list of types or layouts, one for each D tensor.
template <class... Elements>
class Tuple {
public:
    constexpr Tuple() = default;

    template <class... Values, std::enable_if_t<sizeof...(Values) == sizeof...(Elements) &&
                                                    std::is_constructible_v<std::tuple<Elements...>, Values&&...>,
                                                int> = 0>
    constexpr explicit Tuple(Values&&... values) : elements_(std::forward<Values>(values)...) {}

    static constexpr index_t Size() { return sizeof...(Elements); }
    static constexpr bool IsTuple() { return true; }

    template <index_t Index>
    constexpr const auto& At(Number<Index>) const {
        return std::get<Index>(elements_);
    }
    template <index_t Index>
    constexpr auto& At(Number<Index>) {
        return std::get<Index>(elements_);
    }
    template <index_t Index>
    constexpr const auto& operator[](Number<Index> index) const {
        return At(index);
    }

private:
    std::tuple<Elements...> elements_{};
};

template <index_t Index, class AnyTuple>
struct tuple_element;

template <index_t Index, class... Elements>
struct tuple_element<Index, Tuple<Elements...>> : std::tuple_element<Index, std::tuple<Elements...>> {};

template <index_t Index, class AnyTuple>
using tuple_element_t = typename tuple_element<Index, std::remove_cv_t<AnyTuple>>::type;

template <class... Values>
constexpr auto make_tuple(Values&&... values) {
    return Tuple<std::decay_t<Values>...>(std::forward<Values>(values)...);
}

}  // namespace ck
