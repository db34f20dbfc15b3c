// The entry point for libFuzzer: see scripts/check-host.
#include <cstdint>
#include <cstdlib>

#include "fuzz/readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const reader = std::getenv("CK_FUZZ_READER");
    ck::test::read_any_text(reader == nullptr ? "" : reader, {data, data + size});
    return 0;
}
