// What the HTML report draws, and in which order its table can be shown.
#include <gtest/gtest.h>
#include <re2/re2.h>

#include "report/charts.hpp"
#include "report/html.hpp"
#include "report/labels.hpp"

namespace ck::test {
namespace {

using Captures = std::vector<std::string>;

/// What the one group of the pattern captures, in the order of the text.
Captures captures_in(const std::string& text, const RE2& pattern) {
    Captures found;
    re2::StringPiece rest(text);
    for (std::string one; RE2::FindAndConsume(&rest, pattern, &one);) found.push_back(one);
    return found;
}

profiler::SavedRun four_results() {
    const auto timed = [](const char* problem, double flop, double bytes, double seconds) {
        return profiler::Result{
            .problem = problem, .flop = flop, .bytes = bytes, .best = profiler::Finalist{"id", seconds}};
    };
    return {.device = "a device",
            .memory_bytes_per_second = 1e12,
            .results = {timed("gemm --dtype f16 --m 16 --n 32 --k 64 --lda 80", 4e9, 1e6, 20e-6),
                        {.problem = "bad <b>", .status = profiler::Status::invalid, .error = "<i>"},
                        timed("permute --shape 8,<9> --perm 1,0", 0, 3e6, 100e-6),
                        timed("conv --n 1 --c 2 --k 3 --input 4,5 --filter 3,3", 1e9, 4e6, 9e-6)}};
}

TEST(Report, PutsEachTimedProblemInOneChartUnderItsName) {
    const std::string roofline = roofline_chart(four_results()), bandwidth = bandwidth_chart(four_results());
    const RE2 label(R"(>(\d+\. [^<]*)</text>)");
    EXPECT_EQ(captures_in(roofline, label), (Captures{"1. gemm 16x32x64", "4. conv 1x2x3x4x5"}));
    EXPECT_EQ(captures_in(bandwidth, label), Captures{"3. permute 8x&#60;9&#62;"});
    EXPECT_EQ(captures_in(roofline, R"(: ([^:<]*)</title><circle)"), (Captures{"200 TFLOP/s", "111.1 TFLOP/s"}));
    EXPECT_EQ(captures_in(bandwidth, R"(: ([^:<]*)</title><circle)"), Captures{"30 GB/s"});
}

TEST(Report, SortsByValueWithWhatHasNoneLast) {
    const std::string page = report_page(four_results());
    const auto places = [&](const std::string& order) {
        EXPECT_NE(page.find("id=" + order + " "), std::string::npos);
        EXPECT_NE(page.find("#" + order + ":checked ~ .problems details { order: var(--" + order + ") }"),
                  std::string::npos);
        return captures_in(page, "--" + order + R"(:(\d+);)");
    };
    EXPECT_EQ(places("time-up"), (Captures{"1", "3", "2", "0"}));
    EXPECT_EQ(places("time-down"), (Captures{"1", "3", "0", "2"}));
    EXPECT_EQ(places("rate-down"), (Captures{"0", "2", "3", "1"}));
    EXPECT_EQ(places("problem-up"), (Captures{"2", "0", "3", "1"}));
    EXPECT_EQ(places("number-down"), (Captures{"3", "2", "1", "0"}));
    EXPECT_EQ(captures_in(page, "(<script|<b>|<i>|<9>|src=|url\\()"), Captures{});
}

TEST(Report, LabelsInACrowdCoverNothing) {
    const profiler::Box area{0, 0, 400, 300};
    std::vector<profiler::LabelledPoint> points{{395, 295, "0", "0. in a corner"}};
    for (int row = 0; row < 6; ++row) {
        for (int column = 0; column < 6; ++column) {
            const std::string number = std::to_string(points.size());
            points.push_back({100 + 9.0 * column, 100 + 9.0 * row, number, number + ". in the crowd"});
        }
    }
    const std::vector<profiler::Label> labels = place_labels(points, area);
    ASSERT_GT(labels.size(), 18);
    EXPECT_EQ(labels[0].text, "0. in a corner");
    for (const auto& [point, text, box] : labels) {
        EXPECT_TRUE(box.left >= 0 && box.top >= 0 && box.right <= 400 && box.bottom <= 300) << text;
        for (const profiler::Label& other : labels)
            EXPECT_TRUE(other.point == point || !box.overlaps(other.box)) << text;
        for (const auto& dot : points) EXPECT_FALSE(box.overlaps({dot.x - 4, dot.y - 4, dot.x + 4, dot.y + 4})) << text;
    }
}

}  // namespace
}  // namespace ck::test
