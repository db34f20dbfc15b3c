// Signatures as text, and the validation of problems. None of this needs a device.
#include <algorithm>
#include <set>

#include "ck/instances.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

constexpr Operand rows{DataType::f16, Layout::row};
constexpr Operand columns{DataType::f16, Layout::col};
constexpr Signature plain = gemm_signature(rows, columns, rows);
constexpr Signature with_bias = gemm_signature(rows, columns, rows, "add", {rows});

TEST(Signature, PrintsOnlyWhatDiffersFromTheDefault) {
    EXPECT_EQ(to_string(plain), "gemm:a=f16.row:b=f16.col:out=f16.row");
    EXPECT_EQ(to_string(with_bias), "gemm:a=f16.row:b=f16.col:d=f16.row:out=f16.row:epilogue=add");
    const Operand tf32{DataType::tf32, Layout::row};
    EXPECT_EQ(to_string(gemm_signature(tf32, tf32, tf32)),
              "gemm:a=f32.row:b=f32.row:out=f32.row:a_compute=tf32:b_compute=tf32");
}

TEST(Signature, OfEveryInstanceSurvivesPrintingAndParsing) {
    ASSERT_FALSE(all_instances().empty());
    for (const Instance instance : all_instances()) {
        EXPECT_EQ(parse_signature(to_string(instance.signature())), instance.signature()) << instance.id();
    }
}

TEST(Signature, ParsesOtherSpellingsAndOrders) {
    EXPECT_EQ(parse_signature("GEMM:Out=half.ROW:B=FP16.col:a=float16.row"), plain);
}

TEST(Signature, NamesTheFieldThatIsWrong) {
    for (const auto& [text, words] : {std::pair{"", "empty"},
                                      {"gemv:a=f16.row", "unknown operator 'gemv'"},
                                      {"gemm:a=f17.row", "unknown type 'f17'"},
                                      {"gemm:a=f16", "must be a type and a layout"},
                                      {"gemm:a=f16.row:b=f16.row", "lacks the field 'out'"},
                                      {"gemm:out=f16.row:out=f16.row", "given twice"},
                                      {"gemm:colour=red", "unknown signature field 'colour'"},
                                      {"gemm:a=f16.row:a=f16.row:a=f16.row", "the limit is 2"}}) {
        EXPECT_TRUE(fails_with(words, [own = text] { parse_signature(own); })) << text;
    }
}

TEST(GemmProblem, FillsInPackedStrides) {
    const Problem problem = make_problem(with_bias, {.m = 3, .n = 5, .k = 7, .batch = 2});
    const GemmShape& shape = gemm_shape(problem);
    EXPECT_EQ(shape.a.ld, 7);
    EXPECT_EQ(shape.b.ld, 7);
    EXPECT_EQ(shape.b.batch_stride, 35);
    EXPECT_EQ(shape.out.ld, 5);
    EXPECT_EQ(shape.ds[0].batch_stride, 15);
}

TEST(GemmProblem, NamesWhatIsMeaningless) {
    constexpr std::int64_t huge = std::int64_t{1} << 40;
    const std::pair<GemmShape, const char*> cases[] = {
        {{.m = -1, .n = 8, .k = 8}, "M is -1"},
        {{.m = 8, .n = 8, .k = 8, .batch = -2}, "batch is -2"},
        {{.m = 8, .n = INT64_MAX, .k = 8}, "must not exceed 2^60"},
        {{.m = huge, .n = huge, .k = 8}, "the output is too large"},
        {{.m = 8, .n = 8, .k = 8, .a = {.ld = INT64_MAX}}, "A is too large"},
        {{.m = 8, .n = 8, .k = 9, .a = {.ld = 8}}, "lda is 8 but each row of A holds 9"},
        {{.m = 8, .n = 8, .k = 9, .b = {.ld = 0}}, "ldb is 0 but each column of B holds 9"},
        {{.m = 8, .n = 8, .k = 8, .out = {.ld = -8}}, "ldc is -8"},
        {{.m = 8, .n = 8, .k = 8, .a = {.batch_stride = -1}}, "the batch stride of A is -1"},
        {{.m = 8, .n = 8, .k = 8, .batch = 2, .out = {.batch_stride = 63}}, "its entries overlap"},
        {{.m = 8, .n = 8, .k = 8, .a = {.alignment = 1}}, "the alignment of A is 1"},
        {{.m = 8, .n = 8, .k = 8, .a = {.alignment = 12}}, "power of two"},
        {{.m = 8, .n = 8, .k = 8, .ds = {{}}}, "describes 1 D tensors but the signature has 0"},
    };
    for (const auto& [shape, words] : cases) {
        EXPECT_TRUE(fails_with(words, [&own = shape] { make_problem(plain, own); })) << words;
    }
}

TEST(Registry, IdsAreUniqueSafeInAShellAndFound) {
    std::set<std::string_view> ids;
    for (const Instance instance : all_instances()) {
        EXPECT_TRUE(ids.insert(instance.id()).second) << instance.id();
        EXPECT_EQ(instance.id().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"), std::string_view::npos);
        EXPECT_TRUE(instance.id().ends_with(instance.name()));
        EXPECT_EQ(find_instance(instance.id()), instance);
    }
    EXPECT_EQ(find_instance("no_such_instance"), std::nullopt);
}

TEST(Registry, AnUnknownSignatureHasNoInstances) {
    EXPECT_TRUE(find_instances(gemm_signature(rows, rows, rows, "nobody_wrote_this")).empty());
}

TEST(Registry, AnInstanceRefusesAnotherDeviceAndAnotherSignatureByName) {
    const std::vector<Instance> all = all_instances();
    const auto gemm = std::ranges::find(all, Operator::gemm, [](Instance one) { return one.signature().op; });
    if (gemm == all.end()) GTEST_SKIP() << "the build has no GEMM";
    const Instance instance = *gemm;
    const Device stranger{.name = "Abacus", .targets = {"beads"}};
    const Problem problem = make_problem(instance.signature(), {.m = 8, .n = 8, .k = 8});
    EXPECT_NE(instance.supports(problem, stranger).reason().find("Abacus is beads"), std::string::npos);
    EXPECT_TRUE(fails_with("refuses", [&] { Plan(instance, problem, {}, stranger); }, ErrorCode::unsupported));
    const Problem other = make_problem(gemm_signature(rows, rows, rows, "nobody_wrote_this"), {.m = 8, .n = 8, .k = 8});
    EXPECT_NE(instance.supports(other, stranger).reason().find("nobody_wrote_this"), std::string::npos);
}

}  // namespace
}  // namespace ck::test
