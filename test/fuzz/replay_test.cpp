// The texts that the fuzzer starts from, and those with which it has broken a parser.
#include <fstream>

#include "fuzz/readers.hpp"
#include "support/platform.hpp"

namespace ck::test {
namespace {

class FuzzInputs : public DeviceTest, public testing::WithParamInterface<const char*> {};

TEST_P(FuzzInputs, AreReadOrRefused) {
    std::ifstream file(std::string(CK_SOURCE_FOLDER "/test/fuzz/inputs/") + GetParam() + ".txt");
    if (!file) GTEST_SKIP() << "the source tree is not here";
    for (std::string line; std::getline(file, line);) EXPECT_NO_THROW(read_any_text(GetParam(), line)) << line;
    set_warning_handler({});
}

INSTANTIATE_TEST_SUITE_P(, FuzzInputs, testing::ValuesIn(reader_names), [](const auto& name) { return name.param; });

}  // namespace
}  // namespace ck::test
