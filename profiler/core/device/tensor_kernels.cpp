#include "core/device/tensor_kernels.hpp"

#include "core/device/for_each.hpp"
#include "core/device/number_format.hpp"

namespace ck::profiler {
namespace {

struct FillElement {
    TensorView tensor;
    Fill fill;
    std::uint64_t seed;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const double unit = static_cast<double>(mix(mix(seed) + index) >> 11) * 0x1p-53;
        double value = 1;
        if (fill == Fill::small_integers) value = floor(unit * 11) - 5;
        if (fill == Fill::uniform) value = is_integer(tensor.type) ? floor(unit * 256) - 128 : unit * 2 - 1;
        if (tensor.type == DataType::u8 && value < 0) value += 256;
        write_element(tensor.data, tensor.type, tensor.offset(index), value);
    }
};

struct FillWithin {
    TensorView tensor;
    double bound;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t place = tensor.offset(index);
        write_element(tensor.data, tensor.type, place, bound * (static_cast<double>(mix(place) >> 11) * 0x1p-52 - 1));
    }
};

struct WidenElement {
    TensorView tensor;
    double* to;
    double factor;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        to[index] = factor * read_element(tensor.data, tensor.type, tensor.offset(index));
    }
};

struct CopyElement {
    TensorView from, to;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        write_element(to.data, to.type, to.offset(index), read_element(from.data, from.type, from.offset(index)));
    }
};

struct CompareElement {
    TensorView tensor;
    const double* expected;
    Tolerance tolerance;
    std::int64_t* found;

    CK_HOST_DEVICE bool matches(double got, double want) const {
        if (!std::isfinite(want)) return std::isnan(want) ? std::isnan(got) : got == want;
        const double slack = tolerance.absolute + tolerance.relative * fabs(want);
        if (is_integer(tensor.type)) {
            // Integers drop the fraction, and saturate.
            const double lowest = lowest_integer(tensor.type), largest = lowest + ldexp(1.0, bits_of(tensor.type)) - 1;
            return got >= fmin(trunc(want - slack), largest) && got <= fmax(trunc(want + slack), lowest);
        }
        const FloatFormat format = float_format(stored_as(tensor.type));
        if (fabs(want) + slack > format.largest && fabs(got) >= format.largest) return (got > 0) == (want > 0);
        return fabs(got - want) <= slack + spacing(format, fabs(want) + slack) / 2;
    }

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        const double got = read_element(tensor.data, tensor.type, tensor.offset(index));
        if (!matches(got, expected[index])) write_any(found, index);
    }
};

struct PoisonElement {
    TensorView tensor;

    CK_HOST_DEVICE void operator()(std::int64_t index) const {
        auto* element = static_cast<std::uint8_t*>(tensor.data) + tensor.offset(index) * size_of(tensor.type);
        for (int i = 0; i < size_of(tensor.type); ++i) element[i] = poison_byte(tensor.type);
    }
};

struct CheckWord {
    const std::uint8_t* memory;
    std::int64_t bytes;
    std::uint8_t poison;
    std::int64_t* found;

    CK_HOST_DEVICE void operator()(std::int64_t word) const {
        // Gigabytes may lie between the rows of a tensor, so whole words are compared where they can be.
        const std::uint8_t* first = memory + word * 8;
        const bool is_whole = word * 8 + 8 <= bytes && reinterpret_cast<std::uintptr_t>(first) % 8 == 0;
        if (is_whole && *reinterpret_cast<const std::uint64_t*>(first) == poison * 0x0101010101010101U) return;
        for (std::int64_t i = word * 8; i < word * 8 + 8 && i < bytes; ++i) {
            if (memory[i] != poison) write_any(found, i);
        }
    }
};

template <class Body>
std::optional<std::int64_t> search(std::int64_t count, const Body& body) {
    throw_on_failure(hipMemset(body.found, 0xff, sizeof(std::int64_t)), "clearing a flag");
    for_each(count, body);
    std::int64_t found = 0;
    throw_on_failure(hipMemcpy(&found, body.found, sizeof(found), hipMemcpyDeviceToHost), "checking a tensor");
    if (found < 0) return std::nullopt;
    return found;
}

}  // namespace

double fill_bound(Fill fill, DataType type) {
    if (fill == Fill::small_integers) return 5;
    return fill == Fill::uniform && is_integer(type) ? 128 : 1;
}

void fill_tensor(const TensorView& tensor, Fill fill, std::uint64_t seed) {
    for_each(tensor.count, FillElement{tensor, fill, seed});
}

void fill_within(const TensorView& tensor, double bound) { for_each(tensor.count, FillWithin{tensor, bound}); }

void widen_tensor(const TensorView& tensor, double* to, double factor) {
    for_each(tensor.count, WidenElement{tensor, to, factor});
}

void copy_tensor(const TensorView& from, const TensorView& to) { for_each(from.count, CopyElement{from, to}); }

std::optional<std::int64_t> find_mismatch(const TensorView& tensor, const double* expected, Tolerance tolerance,
                                          std::int64_t* scratch) {
    return search(tensor.count, CompareElement{tensor, expected, tolerance, scratch});
}

void poison_elements(const TensorView& tensor) { for_each(tensor.count, PoisonElement{tensor}); }

std::optional<std::int64_t> find_unpoisoned(const void* memory, std::size_t bytes, std::uint8_t poison,
                                            std::int64_t* scratch) {
    const auto size = static_cast<std::int64_t>(bytes);
    return search((size + 7) / 8, CheckWord{static_cast<const std::uint8_t*>(memory), size, poison, scratch});
}

}  // namespace ck::profiler
