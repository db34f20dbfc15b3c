// The arguments that all of Composable Kernel's positional lines share.
#pragma once

#include <span>

#include "ck/instances/conv.hpp"
#include "cli/words.hpp"
#include "core/options.hpp"

namespace ck::profiler {

inline constexpr const char* controls_help = R"(  verify   0 no, 1 yes
  init     0 ones, 1 small integers, 2 decimals
  log      0 no, 1 print the tensors
  time     0 no, 1 yes)";

/// `words` begin with verify, init, log and time.
inline Options with_controls(Options options, std::span<const std::string> words) {
    const int init = parse_number<int>(words[1], "init");
    options.verify &= parse_number<int>(words[0], "verify") != 0;
    options.fill = init == 0 ? Fill::ones : init == 1 ? Fill::small_integers : Fill::uniform;
    options.print_tensors = parse_number<int>(words[2], "log") != 0;
    options.time &= parse_number<int>(words[3], "time") != 0;
    return options;
}

struct NumberedType {
    int code;
    DataType type;
};

inline std::string type_help(const std::vector<NumberedType>& types) {
    std::string text = "  dtype   ";
    for (const auto& [code, type] : types) text += fmt::format(" {} {},", code, to_string(type));
    text.pop_back();
    return text;
}

inline DataType type_of(const std::vector<NumberedType>& types, const std::string& word) {
    const auto found = std::ranges::find(types, parse_number<int>(word, "dtype"), &NumberedType::code);
    if (found == types.end()) invalid("dtype {}: this data_type & layout is not implemented", word);
    return found->type;
}

inline std::vector<std::int64_t> numbers_of(std::span<const std::string> words, std::string_view name) {
    std::vector<std::int64_t> numbers;
    for (const std::string& word : words) numbers.push_back(parse_number<std::int64_t>(word, name));
    return numbers;
}

inline constexpr const char* conv_arguments = "S G N K C filter input strides dilations left right";

/// Those arguments, which come after `before` others and are followed by `after`. Nothing if their count is wrong.
inline std::optional<ConvShape> read_conv_arguments(std::span<const std::string> words, std::size_t before,
                                                    std::size_t after = 0) {
    const std::size_t rank = words.size() > before ? parse_number<unsigned>(words[before], "S") : 0;
    if (rank < 1 || rank > 3 || words.size() != before + 5 + 6 * rank + after) return std::nullopt;
    const Sizes counts = numbers_of(words.subspan(before + 1, 4), "G, N, K or C");
    const auto list = [&](std::size_t index, const char* name) {
        return numbers_of(words.subspan(before + 5 + index * rank, rank), name);
    };
    return ConvShape{
        .groups = counts[0],
        .n = counts[1],
        .c = counts[3],
        .k = counts[2],
        .input = list(1, "input"),
        .filter = {list(0, "filter"), list(2, "strides"), list(3, "dilations"), list(4, "left"), list(5, "right")}};
}

}  // namespace ck::profiler
