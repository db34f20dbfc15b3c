#include "replay/foreign_line.hpp"

#include <fmt/ranges.h>

#include <optional>

namespace ck::profiler::replay {
namespace {

/// A negative number is a value.
bool looks_like_flag(std::string_view word) {
    return word.size() > 1 && word[0] == '-' && word[1] != '.' && (word[1] < '0' || word[1] > '9');
}

/// The case of a letter tells flags apart, and that of a name does not.
std::string comparable(const std::string& word) { return word.starts_with("--") ? lower_case(word) : word; }

const ForeignFlag* find_flag(const FlagTable& table, const std::string& word) {
    const auto found = std::ranges::find_if(table.flags, [&](const ForeignFlag& flag) {
        return (flag.letter != 0 && word == std::string{'-', flag.letter}) ||
               lower_case(word) == lower_case(fmt::format("--{}", flag.name));
    });
    return found == table.flags.end() ? nullptr : &*found;
}

bool only_steers(const FlagTable& table, const std::string& word) {
    return looks_like_flag(word) &&
           fmt::format(" {} ", table.steering).find(fmt::format(" {} ", comparable(word))) != std::string::npos;
}

std::optional<double> number_in(std::string_view word) {
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc{} && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

/// A log writes 0 as 0.000000.
bool ForeignLine::Entry::is_changed() const {
    return value != fallback && (!number_in(value) || number_in(value) != number_in(fallback));
}

ForeignLine::ForeignLine(const FlagTable& table, Words words) {
    for (const ForeignFlag& flag : table.flags)
        entries_.try_emplace(flag.name,
                             Entry{fmt::format("--{}", flag.name), std::string(flag.fallback), flag.fallback});
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& typed = words[i];
        const bool has_value = i + 1 < words.size() && !looks_like_flag(words[i + 1]);
        const std::string value = has_value ? lower_case(words[++i]) : "1";
        const ForeignFlag* const flag = find_flag(table, typed);
        if (flag == nullptr && only_steers(table, typed)) continue;
        if (flag == nullptr) invalid("{}'s flag '{}' is not known here", table.program, typed);
        if (!has_value && flag->kind == FlagKind::value) invalid("{} needs a value", typed);
        const Entry& given = entries_[flag->name] = {typed, value, flag->fallback, true};
        if (flag->kind != FlagKind::fixed || !given.is_changed()) continue;
        if (!has_value) invalid("{} is not supported", typed);
        refuse(flag->name, fmt::format("only {} is supported", flag->fallback));
    }
}

int ForeignLine::code(std::string_view name, int last) const {
    const int value = number_as<int>(name);
    if (value < 0 || value > last)
        refuse(name, last == 1 ? "must be 0 or 1" : fmt::format("must be from 0 to {}", last));
    return value;
}

std::size_t ForeignLine::choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
    const auto* const found = std::ranges::find(choices, word(name));
    if (found == choices.end()) refuse(name, fmt::format("must be one of: {}", fmt::join(choices, " ")));
    return found - choices.begin();
}

std::string ForeignLine::quoted(std::initializer_list<std::string_view> names) const {
    std::vector<std::string> changed;
    for (const std::string_view name : names) {
        const auto found = entries_.find(name);
        if (found != entries_.end() && found->second.is_given && found->second.is_changed())
            changed.push_back(found->second.spelling + " " + found->second.value);
    }
    return fmt::to_string(fmt::join(changed, " "));
}

void ForeignLine::refuse(std::string_view name, std::string_view rule) const {
    invalid("{} is {} but {}", spelling(name), word(name), rule);
}

}  // namespace ck::profiler::replay
