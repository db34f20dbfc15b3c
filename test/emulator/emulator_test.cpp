// The emulator's models against AMD's tables, and its power to find the faults that it is there for.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "ck/kernel/gemm/tiled/instance.hpp"
#include "support/gemm_case.hpp"

namespace ck::detail::tiled {

enum class Swap : std::uint8_t { none, a_lines, k_groups, columns };

/// MFMA 32 x 32 with two lanes exchanged in one part of its layout.
template <Swap Where>
struct SwappedLanes : Instruction<Unit::mfma32, DataType::f16> {
    static int lane_in(Swap part, int lane) { return part == Where && (lane == 5 || lane == 38) ? 43 - lane : lane; }
    static int a_line(int lane) { return Instruction::a_line(lane_in(Swap::a_lines, lane)); }
    static int k_group(int lane) { return Instruction::k_group(lane_in(Swap::k_groups, lane)); }
    static int column(int lane, int sum) { return Instruction::column(lane_in(Swap::columns, lane), sum); }
};

constexpr Unit unit_with(Swap swap) { return static_cast<Unit>(100 + static_cast<int>(swap)); }

template <Unit Spare>
    requires(Spare >= unit_with(Swap::none))
struct Instruction<Spare, DataType::f16> : SwappedLanes<static_cast<Swap>(static_cast<int>(Spare) - 100)> {};

template <Swap Where>
struct SwappedSpec : GemmSpec<Matrix<DataType::f16, Layout::row>, Matrix<DataType::f16, Layout::col>,
                              Matrix<DataType::f16, Layout::row>> {
    static constexpr Config config{unit_with(Where), {64, 64, 32}, {2, 2}, {8, 8, 8}, Pipeline::v1};
    static constexpr InstanceLabel label{"swapped", "swapped", "", "gfx942"};
};

}  // namespace ck::detail::tiled

namespace ck::test::emulator {
namespace {

using CsvRow = std::map<std::string, std::string>;

std::vector<CsvRow> read_csv(const std::filesystem::path& path) {
    const auto fields = [](const std::string& line) {
        std::vector<std::string> values;
        std::istringstream stream(line.substr(0, line.find('\r')));
        for (std::string value; std::getline(stream, value, ',');) values.push_back(value);
        return values;
    };
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    const std::vector<std::string> names = fields(line);
    std::vector<CsvRow> rows;
    while (std::getline(file, line)) {
        CsvRow& row = rows.emplace_back();
        for (const std::string& value : fields(line)) row.emplace(names.at(row.size()), value);
    }
    return rows;
}

TEST(Models, AgreeWithAmdsLaneTables) {
    const char* folder = std::getenv("CK_AMD_LAYOUTS");
    if (folder == nullptr) GTEST_SKIP() << "CK_AMD_LAYOUTS does not name a folder of lane tables";
    auto unchecked = amd_models();
    for (const CsvRow& instruction : read_csv(std::filesystem::path(folder) / "index.csv")) {
        const auto found = amd_models().find(instruction.at("builtin"));
        if (found == amd_models().end()) continue;
        const MatrixModel& model = found->second;
        const auto cells = read_csv(std::filesystem::path(folder) / instruction.at("file"));
        ASSERT_EQ(std::ssize(cells), model.lanes() * (model.a_count() + model.b_count() + model.d_count()))
            << found->first;
        for (const CsvRow& cell : cells) {
            const auto number = [&](const char* name) { return std::stoi(cell.at(name)); };
            const std::string& operand = cell.at("operand");
            const auto place = operand == "A" ? &MatrixModel::a : operand == "B" ? &MatrixModel::b : &MatrixModel::d;
            ASSERT_EQ((model.*place)(number("lane"), number("elem")), (Cell{number("row"), number("col")}))
                << instruction.at("file") << ": " << operand << " of lane " << cell.at("lane");
        }
        unchecked.erase(found->first);
    }
    EXPECT_TRUE(unchecked.empty()) << "there is no table for " << unchecked.begin()->first;
}

template <detail::tiled::Swap Where>
std::string fault_with_swap() {
    const Device device{
        .targets = {"gfx942"}, .clock_hz = 1e9, .memory_bytes_per_second = 1e11, .shared_memory_bytes = 64 << 10};
    GemmCase gemm(plain_gemm(DataType::f16, {.m = 64, .n = 64, .k = 64}));
    const Instance instance(detail::tiled::GemmInstance<detail::tiled::SwappedSpec<Where>>::record);
    return gemm.bench().find_fault(profiler::make_contender(Plan(instance, gemm.problem(), {}, device)));
}

TEST(Faults, SwappingTwoLanesOfALayoutIsFound) {
    using enum detail::tiled::Swap;
    EXPECT_EQ(fault_with_swap<none>(), "");
    EXPECT_NE(fault_with_swap<a_lines>(), "");
    EXPECT_NE(fault_with_swap<k_groups>(), "");
    EXPECT_NE(fault_with_swap<columns>(), "");
}

/// By a wrong result, or by a fault that the emulator itself reports.
bool goes_wrong(GemmCase& gemm, const Plan& plan) {
    try {
        return !gemm.bench().find_fault(profiler::make_contender(plan)).empty();
    } catch (const Error& error) {
        return error.code() == ErrorCode::runtime;
    }
}

TEST(Faults, RemovingAnyBarrierIsFound) {
    // Stream-K gives a block a second tile, which the barrier between tiles is there for.
    GemmCase gemm(plain_gemm(DataType::f16, {.m = 256, .n = 128, .k = 384}));
    std::set<std::string> all_sites;
    for (const Plan& plan : gemm.plans({.stream_k_blocks = 3})) {
        if (plan.instance().id().find("_128x128x32_") == std::string_view::npos) continue;
        barrier_sites() = {};
        gemm.expect_correct(plan);
        for (const std::string& site : std::set(barrier_sites().seen)) {
            barrier_sites().ignored = site;
            EXPECT_TRUE(goes_wrong(gemm, plan)) << plan.instance().id() << " without " << site;
            all_sites.insert(site);
        }
    }
    barrier_sites() = {};
    // Two in the single-buffered loop, one to start each of v2 and v4, one in their step and one in its interleaved
    // form, two in the epilogue, and the one between tiles.
    EXPECT_EQ(all_sites.size(), 9);
}

TEST(CacheRuns, EveryTileIsComputedOnAGpuWithEightCaches) {
    const Device device{.targets = {"gfx942"},
                        .compute_units = 304,
                        .clock_hz = 1e9,
                        .memory_bytes_per_second = 1e11,
                        .shared_memory_bytes = 64 << 10};
    GemmCase gemm(plain_gemm(DataType::f16, {.m = 7 * 64, .n = 3 * 64, .k = 32}));
    const Instance instance(detail::tiled::GemmInstance<detail::tiled::SwappedSpec<detail::tiled::Swap::none>>::record);
    gemm.expect_correct(Plan(instance, gemm.problem(), {}, device));
}

TEST(CacheRuns, TheBlocksOfACacheInOneRoundGetConsecutiveWorkers) {
    for (const auto& [caches, run] : {std::pair{1, 5}, {6, 3}, {8, 4}}) {
        const detail::CacheRuns runs(caches, run);
        for (int blocks = 1; blocks < 100; ++blocks) {
            int wanted = 0;
            for (int first = 0; first < blocks; first += caches * run) {
                for (int cache = 0; cache < caches; ++cache) {
                    for (int block = first + cache; block < std::min(first + caches * run, blocks); block += caches)
                        ASSERT_EQ(runs.worker_of(block, blocks), wanted++)
                            << caches << " caches, " << blocks << " blocks";
                }
            }
        }
    }
}

TEST(Faults, AMatrixInstructionInHalfAWaveIsFound) {
    const auto kernel = [](std::byte*) {
        const float operand = 1;
        float sums[4] = {};
        if (thread_index() < 32)
            amd_models().at("__builtin_amdgcn_mfma_f32_16x16x4f32").multiply(&operand, &operand, sums);
    };
    EXPECT_THROW(run_grid({.blocks = 1, .threads = 64, .shared_bytes = 0, .target = "gfx942"}, kernel), Error);
}

}  // namespace
}  // namespace ck::test::emulator
