#include "replay/programs.hpp"

namespace ck::profiler::replay {
namespace {

struct Program {
    std::string_view name;
    NamedLines (*translate)(Words);
};

constexpr Program programs[] = {
    {"miopendriver", translate_miopen}, {"hipblaslt-bench", translate_hipblaslt}, {"rocblas-bench", translate_rocblas}};

const Program* program_in(const std::string& word) {
    std::string name = lower_case(word);
    for (const std::string_view ending : {":", ".exe"}) {
        if (name.ends_with(ending)) name.resize(name.size() - ending.size());
    }
    // A launcher such as mpirun puts its prefix in front without a space.
    name.erase(0, name.find_last_of("/\\:]") + 1);
    const auto* const found = std::ranges::find(programs, name, &Program::name);
    return found == std::end(programs) ? nullptr : found;
}

}  // namespace

bool names_program(const std::string& word) { return program_in(word) != nullptr; }

bool is_other_message(Words words) {
    const auto program = std::ranges::find_if(words, names_program);
    if (program != words.end())
        return program + 1 != words.end() && (program[1] == "INFO:" || program[1] == "warning:");
    return std::ranges::any_of(words, [&](const std::string& word) {
        return word.find("MIOpen(") != std::string::npos || (&word == &words.front() && word.starts_with("MIOpen:"));
    });
}

NamedLines translate(Words words) { return program_in(words.front())->translate(words.subspan(1)); }

}  // namespace ck::profiler::replay
