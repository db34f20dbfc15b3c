#include "emulator/hopper_model.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "ck/instances/detail/small_float.hpp"
#include "ck/instances/detail/text.hpp"
#include "emulator/machine.hpp"

namespace ck::test::emulator::hopper {
namespace {

/// The system keeps the first KiB.
constexpr Address first_address = 1024;
constexpr int row_bytes = 128, depth = 16;

struct Box {
    Address shared;
    TensorMap map;
    std::array<int, 4> corner;

    int rows() const { return static_cast<int>(map.box[1] * map.box[2] * map.box[3]); }
};

struct Barrier {
    int arrivals = 0, missing = 0, bytes = 0, phase = 0;
    std::vector<Box> boxes{};

    bool complete_if_due() {
        if (missing != 0 || bytes != 0) return false;
        missing = arrivals;
        phase ^= 1;
        return true;
    }
};

struct NamedBarrier {
    int count = 0, generation = 0;
};

struct Block {
    std::byte* shared = nullptr;
    std::map<Address, Barrier> barriers{};
    std::array<NamedBarrier, 16> named{};
    /// For each thread its groups, of which the last is open.
    std::vector<std::deque<std::vector<Product>>> products{};
    std::vector<Box> stores{};
} block;

/// Where the hardware keeps the byte of this address.
std::byte* swizzled(Address address) {
    const Address offset = (address ^ (address >> 3 & 0x70)) - first_address;
    if (offset / 16 < static_cast<Address>(grid().shared_bytes) / 16) return block.shared + offset;
    report_fault("an asynchronous access lies outside shared memory");
    return block.shared;
}

/// act(shared, global) gets each element. The second is null outside the tensor.
template <class Act>
void for_each_element(const Box& box, Act act) {
    const TensorMap& map = box.map;
    for (int row = 0; row < box.rows(); ++row) {
        auto* line = static_cast<std::byte*>(map.data);
        bool is_inside = true;
        for (unsigned axis = 1, rest = row; axis < 4; rest /= map.box[axis++]) {
            const std::int64_t index = box.corner[axis] + std::int64_t{rest % map.box[axis]};
            is_inside = is_inside && index >= 0 && std::cmp_less(index, map.sizes[axis]);
            if (is_inside) line += index * map.stride_bytes[axis];
        }
        for (int byte = 0; byte < row_bytes; byte += 2) {
            const std::int64_t column = box.corner[0] + byte / 2;
            act(swizzled(box.shared + row * row_bytes + byte),
                is_inside && column >= 0 && std::cmp_less(column, map.sizes[0]) ? line + 2 * column : nullptr);
        }
    }
}

void land(const Box& box) {
    for_each_element(box, [](std::byte* shared, const std::byte* global) {
        std::memset(shared, 0, 2);
        if (global != nullptr) std::memcpy(shared, global, 2);
    });
}

float decoded(DataType type, std::uint16_t bits) {
    return type == DataType::f16 ? detail::SmallFloat<DataType::f16>::decode(bits) : detail::bf16_to_float(bits);
}

/// `line` is a row of A or a column of B.
float operand_at(DataType type, std::uint64_t descriptor, bool is_k_major, int line, int k) {
    const auto field = [&](int shift) { return static_cast<Address>(descriptor >> shift & 0x3fff) * 16; };
    const Address start = field(0), leading = field(16), stride = field(32);
    if (descriptor >> 62 != 1) report_fault("only the 128-byte swizzle is modelled");
    const Address address = is_k_major
                                ? start + line / 8 * stride + line % 8 * row_bytes + 2 * k
                                : start + line / 64 * leading + line % 64 * 2 + k / 8 * stride + k % 8 * row_bytes;
    std::uint16_t bits = 0;
    std::memcpy(&bits, swizzled(address), sizeof(bits));
    return decoded(type, bits);
}

/// The 16 rows of one warp.
void multiply(const std::array<const Product*, 32>& lanes, int warp_in_group) {
    const Product& first = *lanes[0];
    float a[16][depth], b[256][depth];
    for (int i = 0; i < 16 * depth; ++i) {
        const int row = i / depth, k = i % depth;
        const std::uint32_t* const registers = lanes[row % 8 * 4 + k % 8 / 2]->a_registers;
        a[row][k] = registers == nullptr
                        ? operand_at(first.type, first.a, true, 16 * warp_in_group + row, k)
                        : decoded(first.type, static_cast<std::uint16_t>(registers[k / 8 * 2 + row / 8] >> k % 2 * 16));
    }
    for (int i = 0; i < first.n * depth; ++i)
        b[i / depth][i % depth] = operand_at(first.type, first.b, first.b_is_k_major, i / depth, i % depth);
    for (int lane = 0; lane < 32; ++lane) {
        const Product& own = *lanes[lane];
        if (own.a != first.a || own.b != first.b || own.adds != first.adds) report_fault("the lanes of a wgmma differ");
        for (int i = 0; i < first.n / 2; ++i) {
            const int row = lane / 4 + i / 2 % 2 * 8, column = i / 4 * 8 + lane % 4 * 2 + i % 2;
            float sum = 0;
            for (int k = 0; k < depth; ++k) sum += a[row][k] * b[column][k];
            own.sums[i] = own.adds ? own.sums[i] + sum : sum;
        }
    }
}

}  // namespace

Address address_of_shared(const void* shared) {
    if (thread_index() == 0) {
        block = {static_cast<std::byte*>(const_cast<void*>(shared))};
        block.products.assign(grid().threads, {{}});
    }
    return first_address;
}

void initialize_barrier(Address barrier, int arrivals) {
    if (barrier % 8 != 0 || barrier + 8 > first_address + grid().shared_bytes) report_fault("a barrier is misplaced");
    std::memset(block.shared + (barrier - first_address), 0xff, 8);
    block.barriers[barrier] = {arrivals, arrivals};
}

void arrive(Address address, int expected_bytes) {
    Barrier& barrier = block.barriers.at(address);
    barrier.bytes += expected_bytes;
    if (--barrier.missing < 0) report_fault("too many arrivals at a barrier");
    if (barrier.complete_if_due()) wait_until([] { return true; });
}

void wait_for_phase(Address address, int parity) {
    const std::function<bool()> has_passed = [&barrier = block.barriers.at(address), parity] {
        if (barrier.phase == parity && !barrier.boxes.empty()) {
            for (const Box& box : std::exchange(barrier.boxes, {})) {
                land(box);
                barrier.bytes -= box.rows() * row_bytes;
            }
            barrier.complete_if_due();
        }
        return barrier.phase != parity;
    };
    if (!has_passed()) wait_until(has_passed);
}

void count_thread(int number, int threads, bool waits) {
    NamedBarrier& barrier = block.named.at(number);
    const int generation = barrier.generation;
    if (++barrier.count == threads) barrier = {0, generation + 1};
    if (waits) wait_until([&] { return barrier.generation != generation; });
}

void check_map(const TensorMap& map) {
    bool is_valid = reinterpret_cast<std::uintptr_t>(map.data) % 16 == 0 && map.box[0] * 2 == row_bytes;
    for (int axis = 0; axis < 4; ++axis) {
        is_valid = is_valid && map.sizes[axis] > 0 && map.box[axis] > 0 && map.box[axis] <= 256;
        if (axis > 0)
            is_valid =
                is_valid && map.stride_bytes[axis] % 16 == 0 && map.stride_bytes[axis] - 1 < std::uint64_t{1} << 40;
    }
    if (!is_valid) throw Error(ErrorCode::runtime, "the driver would refuse a tensor map");
}

void load_box(Address to, const TensorMap& map, const int (&corner)[4], Address barrier) {
    if (to % (8 * row_bytes) != 0) report_fault("a box does not start at a multiple of 1024 bytes");
    const Box& box = block.barriers.at(barrier).boxes.emplace_back(Box{to, map, std::to_array(corner)});
    for (int byte = 0; byte < box.rows() * row_bytes; byte += 16) std::memset(swizzled(to + byte), 0xff, 16);
}

void store_box(const TensorMap& map, const int (&corner)[4], Address from) {
    block.stores.push_back({from, map, std::to_array(corner)});
}

void wait_for_stores() {
    for (const Box& box : std::exchange(block.stores, {})) {
        for_each_element(box, [](const std::byte* shared, std::byte* global) {
            if (global != nullptr) std::memcpy(global, shared, 2);
        });
    }
}

void store_matrices(Address row, const std::array<std::uint32_t, 4>& pairs) {
    struct Lane {
        Address row;
        std::array<std::uint32_t, 4> pairs;
    } own{row, pairs};
    meet_wave(32, &own, [](std::span<void* const> lanes) {
        const auto lane = [&](int index) { return static_cast<const Lane*>(lanes[index]); };
        for (int i = 0; i < 32 * 4; ++i) {
            const int source = i % 32, matrix = i / 32;
            const Address to = lane(matrix * 8 + source / 4)->row + source % 4 * 4;
            std::memcpy(block.shared + (to - first_address), &lane(source)->pairs[matrix], 4);
        }
    });
}

void start_product(const Product& product) { block.products[thread_index()].back().push_back(product); }

void close_product_group() { block.products[thread_index()].emplace_back(); }

void wait_for_products(int pending_groups) {
    meet_wave(32, nullptr, [&](std::span<void* const>) {
        const int warp = thread_index() / 32;
        const std::span threads = std::span(block.products).subspan(warp * std::size_t{32}, 32);
        while (std::ssize(threads[0]) > pending_groups + 1) {
            for (std::size_t i = 0; i < threads[0].front().size(); ++i) {
                std::array<const Product*, 32> lanes{};
                std::ranges::transform(threads, lanes.begin(),
                                       [&](const auto& groups) { return &groups.front().at(i); });
                multiply(lanes, warp % 4);
            }
            for (auto& groups : threads) groups.pop_front();
        }
    });
}

}  // namespace ck::test::emulator::hopper
