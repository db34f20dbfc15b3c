// The command lines of AMD's benchmark programs, as their libraries log them.
#pragma once

#include "replay/foreign_line.hpp"

namespace ck::profiler::replay {

/// Whether the word is MIOpenDriver, hipblaslt-bench or rocblas-bench, perhaps behind a path or a log's prefix.
bool names_program(const std::string& word);

/// Whether the line is one of the other messages that those programs and their libraries print.
bool is_other_message(Words words);

/// The problems of a line whose first word names a program. Throws an Error that names what cannot be translated.
NamedLines translate(Words words);

// Each gets the words after the program's name.
NamedLines translate_miopen(Words words);
NamedLines translate_hipblaslt(Words words);
NamedLines translate_rocblas(Words words);

}  // namespace ck::profiler::replay
