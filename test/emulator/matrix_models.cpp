#include "emulator/matrix_models.hpp"

#include <array>
#include <cstring>

#include "core/device/number_format.hpp"
#include "emulator/machine.hpp"

namespace ck::test::emulator {
namespace {

struct Registers {
    const void* a;
    const void* b;
    void* d;
};

/// Row-major, with room for the largest instruction.
using Lines = std::array<std::array<double, 128>, 32>;

void add_to(void* registers, DataType type, int element, double amount) {
    if (type == DataType::f64) {
        static_cast<double*>(registers)[element] += amount;
    } else if (type == DataType::i8) {
        static_cast<std::uint32_t*>(registers)[element] +=
            static_cast<std::uint32_t>(static_cast<std::int64_t>(amount));
    } else {
        auto& sum = static_cast<float*>(registers)[element];
        sum = static_cast<float>(sum + amount);
    }
}

void multiply_wave(const MatrixModel& model, std::span<void* const> lanes) {
    const auto registers = [&](int lane) -> const Registers& { return *static_cast<const Registers*>(lanes[lane]); };
    static Lines a, b_transposed;
    for (int lane = 0; lane < model.lanes(); ++lane) {
        if (model.family == Family::rdna3 && lane >= 16) {
            const std::size_t bytes = static_cast<std::size_t>(model.a_count()) * size_of(model.type);
            if (std::memcmp(registers(lane).a, registers(lane - 16).a, bytes) != 0 ||
                std::memcmp(registers(lane).b, registers(lane - 16).b, bytes) != 0) {
                report_fault("the halves of an RDNA 3 wave hold different operands");
            }
            continue;
        }
        for (int i = 0; i < model.a_count(); ++i) {
            const Cell cell = model.a(lane, i);
            a[cell.row][cell.column] = profiler::read_element(registers(lane).a, model.type, i);
        }
        for (int i = 0; i < model.b_count(); ++i) {
            const Cell cell = model.b(lane, i);
            b_transposed[cell.column][cell.row] = profiler::read_element(registers(lane).b, model.type, i);
        }
    }
    for (int lane = 0; lane < model.lanes(); ++lane) {
        for (int i = 0; i < model.d_count(); ++i) {
            const Cell cell = model.d(lane, i);
            double sum = 0;
            for (int k = 0; k < model.k; ++k) sum += a[cell.row][k] * b_transposed[cell.column][k];
            add_to(registers(lane).d, model.type, i, sum);
        }
    }
}

}  // namespace

Cell MatrixModel::a(int lane, int element) const {
    switch (family) {
        case Family::mfma:
            // A lane with 32 bytes has 16 from each half of K.
            if (a_count() == 32) return {lane % m, element / 16 * (k / 2) + lane / m * 16 + element % 16};
            return {lane % m, lane / m * a_count() + element};
        case Family::rdna3: return {lane % 16, element};
        case Family::rdna4:
            return {lane % 16,
                    size_of(type) == 1 ? lane / 16 * 8 + element : element / 4 * 8 + lane / 16 * 4 + element % 4};
        default: break;
    }
    // Registers alternate between the upper and lower eight rows, and the second two hold the second half of K.
    const int per_register = std::max(4 / size_of(type), 1), index = element / per_register;
    return {lane / 4 + index % 2 * 8, index / 2 * (k / 2) + lane % 4 * per_register + element % per_register};
}

Cell MatrixModel::b(int lane, int element) const {
    if (family != Family::mma_sync) return {a(lane, element).column, a(lane, element).row};
    const int per_register = std::max(4 / size_of(type), 1);
    return {element / per_register * (k / 2) + lane % 4 * per_register + element % per_register, lane / 4};
}

Cell MatrixModel::d(int lane, int element) const {
    switch (family) {
        case Family::rdna3: return {2 * element + lane / 16, lane % 16};
        case Family::rdna4: return {lane / 16 * 8 + element, lane % 16};
        case Family::mma_sync: return {lane / 4 + element / 2 * 8, lane % 4 * 2 + element % 2};
        default: break;
    }
    if (type == DataType::f64) return {4 * element + lane / 16, lane % 16};
    if (m == 16) return {lane / 16 * 4 + element, lane % 16};
    return {element / 4 * 8 + lane / 32 * 4 + element % 4, lane % 32};
}

void MatrixModel::multiply(const void* a_registers, const void* b_registers, void* d_registers) const {
    Registers own{a_registers, b_registers, d_registers};
    meet_wave(lanes(), &own, [this](std::span<void* const> all) { multiply_wave(*this, all); });
}

const std::map<std::string_view, MatrixModel>& amd_models() {
#define CK_ENTRY(name, family, type, m, n, k) {"__builtin_amdgcn_" #name, {Family::family, DataType::type, m, n, k}},
    static const std::map<std::string_view, MatrixModel> models{CK_AMD_BUILTINS(CK_ENTRY)};
#undef CK_ENTRY
    return models;
}

}  // namespace ck::test::emulator
