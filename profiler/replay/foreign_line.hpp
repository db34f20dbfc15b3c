// The flags of another program's command line, read by a table.
#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/words.hpp"

namespace ck::profiler::replay {

using Words = std::span<const std::string>;
/// Problems as lines of named flags.
using NamedLines = std::vector<std::string>;

enum class FlagKind : std::uint8_t {
    value,
    toggle,  // without a value it means 1
    fixed,   // any value but the fallback asks for something that the library does not compute
};

struct ForeignFlag {
    char letter;  // 0 if it has none
    std::string_view name;
    std::string_view fallback{};
    FlagKind kind = FlagKind::value;
};

struct FlagTable {
    std::string_view program;
    /// A flag with two letters has two entries.
    std::span<const ForeignFlag> flags;
    /// The spellings, with spaces between them, of those that only steer the program and leave the problem as it is.
    std::string_view steering;
};

/// Flags go by their names in the table. Every error names a flag as the line spells it.
class ForeignLine {
public:
    /// Throws an Error for a flag that is unknown, lacks its value, or is fixed and has another.
    ForeignLine(const FlagTable& table, Words words);

    bool has(std::string_view name) const { return entry(name).is_given; }
    bool has_short(std::string_view name) const { return entry(name).spelling.size() == 2; }
    const std::string& spelling(std::string_view name) const { return entry(name).spelling; }
    /// In lower case.
    const std::string& word(std::string_view name) const { return entry(name).value; }
    /// For a flag whose fallback follows from others.
    void set(std::string_view name, std::string value) { entries_.at(name).value = std::move(value); }

    template <class Number>
    Number number_as(std::string_view name) const {
        return parse_number<Number>(word(name), spelling(name));
    }
    /// It fits an int, so sums and products of a few cannot overflow.
    std::int64_t number(std::string_view name) const { return number_as<int>(name); }
    /// From 0 to `last`.
    int code(std::string_view name, int last) const;
    bool is_on(std::string_view name) const { return code(name, 1) == 1; }
    /// The position of its value among these.
    std::size_t choice(std::string_view name, std::initializer_list<std::string_view> choices) const;

    /// Those of these flags that differ from their fallbacks, with their values, for a message.
    std::string quoted(std::initializer_list<std::string_view> names) const;
    /// "FLAG is VALUE but `rule`".
    [[noreturn]] void refuse(std::string_view name, std::string_view rule) const;

private:
    struct Entry {
        std::string spelling, value;
        std::string_view fallback;
        bool is_given = false;

        bool is_changed() const;
    };

    const Entry& entry(std::string_view name) const { return entries_.at(name); }

    std::map<std::string_view, Entry> entries_;
};

}  // namespace ck::profiler::replay
