// The values that one thread has in registers at a time, and how they get there and back.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/core/with_width.hpp"
#include "ck/kernel/norm/formulas.hpp"

namespace ck::detail::norm {

/// Neighbouring threads, and the elements of a vector, lie along a cell or across the cells.
enum class Orientation : std::uint8_t { along, across };

enum class Packing : std::uint8_t {
    any,
    /// Rows are dense and evenly spaced, and a team holds one whole.
    dense,
    /// Along, likewise; across, see Walk::spread. Vectors are aligned by their address, which leaves a few elements at
    /// each end of a cell.
    ragged,
};

struct Config {
    Orientation lanes;
    int vector;
    /// Vectors of each tensor that a thread has in flight.
    int depth;
    /// The most that a cell may have. With 0, any axes, strides, sizes and types will do.
    int axes;
    /// A compute unit has registers for so many times 256 threads.
    int blocks;
    /// Whether a norm may have a residual, an activation or another output type.
    int fused;
    Packing rows;
    /// Whether it asks the cache for what comes next.
    int ahead;

    CK_HOST_DEVICE constexpr bool is_packed() const { return rows != Packing::any && lanes == Orientation::along; }
    CK_HOST_DEVICE constexpr bool spreads() const { return rows == Packing::ragged && lanes == Orientation::across; }
    /// Backward, whether each element of a row may have a parameter. Vectors along two axes leave no registers for
    /// that.
    CK_HOST_DEVICE constexpr bool weighs_elements() const {
        return !spreads() && (is_packed() || lanes == Orientation::across || axes < 2 || vector == 1);
    }
};

/// The instance that takes the ends of a ragged cell.
template <class Spec>
struct EndsOf : Spec {
    static constexpr Config config{Orientation::along,
                                   1,
                                   2,
                                   1,
                                   Spec::config.blocks,
                                   0,
                                   Spec::config.is_packed() ? Packing::dense : Packing::any,
                                   0};
};

struct Prefetch {
    CK_DEVICE void operator()(const Ref& tensor, std::int64_t offset) const {
        const int bytes = tensor.type == DataType::f32 ? 4 : tensor.type == DataType::f64 ? 8 : 2;
        if (tensor.exists) gpu::prefetch_line(static_cast<const std::byte*>(tensor.data) + offset * bytes);
    }
};

/// Calls act(i, j) for each element of an array.
template <int Outer, int Inner, class Act>
CK_DEVICE void for_each_of(Act act) {
    CK_UNROLL
    for (int i = 0; i < Outer; ++i) {
        CK_UNROLL
        for (int j = 0; j < Inner; ++j) act(i, j);
    }
}

template <class Spec>
class Batch {
public:
    static constexpr Kind kind = Spec::kind;
    static constexpr int width = Spec::config.vector, depth = Spec::config.depth;
    static constexpr bool is_across = Spec::config.lanes == Orientation::across, is_general = Spec::config.axes == 0;
    static constexpr bool is_packed = Spec::config.is_packed(), is_ragged = Spec::config.rows == Packing::ragged;
    static constexpr bool fuses = kind == Kind::normalise && (is_general || Spec::config.fused != 0);
    static constexpr bool sums_gradients = kind == Kind::norm_gradient && Spec::config.weighs_elements();
    /// A vector holds so many cells, or so many elements of one.
    static constexpr int cells = is_across ? width : 1, elements = width / cells;
    using Real = typename Spec::template Real<is_general>;
    using Index = std::conditional_t<is_general, std::int64_t, int>;
    using Values = Real[depth][width];

    /// Those of one cell, as a formula takes them.
    struct Run {
        const Batch& batch;
        int cell;

        template <class Act>
        CK_DEVICE void each(Act act) const {
            for_each_of<1, depth * elements>([&](int, int i) CK_INLINE_LAMBDA { act(i); });
        }
        CK_DEVICE Real first(int i) const { return batch.first(i / elements, cell + i % elements); }
        CK_DEVICE Real second(int i) const { return batch.second(i / elements, cell + i % elements); }
        template <class T>
        CK_DEVICE T or_else(int i, T value, T otherwise) const {
            return batch.has(i / elements) ? value : otherwise;
        }
        CK_DEVICE Real count() const {
            if (is_packed) return static_cast<Real>(batch.share_.count * elements);
            int vectors = 0;
            for_each_of<1, depth>([&](int, int vector) CK_INLINE_LAMBDA { vectors += batch.has(vector) ? 1 : 0; });
            return static_cast<Real>(vectors * elements);
        }
        CK_DEVICE Position<Real> position(int i) const {
            return static_cast<Position<Real>>(batch.template distance<in_parameters>(i / elements, 1) +
                                               batch.share_.head +
                                               i % elements * batch.params_.element_step.of[in_parameters]);
        }
    };

    /// The thread takes every `stride`th vector from `begin` on, and `end` is that of the segment. In a ragged row,
    /// `head` elements come before the first vector. Only packed rows have the `count` of the thread's vectors.
    struct Share {
        Index begin, end;
        int stride, count = 0, head = 0;
    };

    CK_DEVICE Batch(const Params& params, const Offsets& place, Share share, bool is_real)
        : params_(params), place_(place), share_(share), is_real_(is_real) {}

    CK_DEVICE int number() const { return number_; }
    CK_DEVICE bool has(int vector) const {
        return is_packed ? vector < share_.count : index_of(number_, vector) < share_.end;
    }
    CK_DEVICE bool is_real() const { return is_real_; }

    CK_DEVICE void load(int number) {
        const Context& context = params_.context;
        number_ = number;
        if constexpr (is_general) {
            each_vector([&](int i) CK_INLINE_LAMBDA { offsets_[i] = params_.folded.offsets_of(clamped(number_, i)); });
        }
        const auto x = addresses<in_x, Element>(context.x);
        each_vector([&](int i) CK_INLINE_LAMBDA { x_[i] = Vector::load(x(i)); });
        if (is_gradient(kind) || (fuses && context.second.exists)) {
            [[maybe_unused]] const auto other = addresses<in_second, Element>(context.second);
            each_vector([&](int i) CK_INLINE_LAMBDA {
                if constexpr (is_general) {
                    second_[i] = {context.second.read<Real>(place_.of[in_second] + offsets_[i].of[in_second])};
                } else {
                    second_[i] = Second::load(other(i));
                }
            });
        }
        if (sums_gradients && context.weighing == Weighing::by_element) {
            each_parameter(context.weight,
                           [&](int i, int j, Real weight) CK_INLINE_LAMBDA { weights_[i][j % elements] = weight; });
        } else {
            for_each_of<depth, elements>([&](int i, int j) CK_INLINE_LAMBDA { weights_[i][j] = 1; });
        }
    }

    /// Starts a batch on its way to the cache, in the cell that is so many further on. Threads that share a sector take
    /// different vectors.
    CK_DEVICE void prefetch(int number, int cells_on = 0) const {
        if constexpr (!is_general) {
            constexpr int sharing = smaller(32 / Vector::bytes, depth);
            const Context& context = params_.context;
            for_each_of<ceil_div(depth, sharing), 1>([&](int i, int) CK_INLINE_LAMBDA {
                const int vector = smaller(i * sharing + int(unsigned(gpu::thread_index()) % sharing), depth - 1);
                const auto fetch = [&](const Ref& tensor, Strided own) CK_INLINE_LAMBDA {
                    gpu::prefetch_line(static_cast<const Element*>(tensor.data) + place_.of[own] +
                                       cells_on * params_.kept.items[0].step.of[own] +
                                       distance_of<in_x>(clamped(number, vector), 1));
                };
                fetch(context.x, in_x);
                if (is_gradient(kind) || (fuses && context.second.exists)) fetch(context.second, in_second);
            });
        }
    }

    CK_DEVICE void prefetch_weights() const {
        for_each_of<depth, 1>([&](int vector, int) CK_INLINE_LAMBDA {
            Prefetch{}(params_.context.weight, place_.of[in_parameters] + distance_of<in_x>(clamped(0, vector), 1));
        });
    }

    CK_DEVICE Real first(int vector, int item) const {
        const Real x = widen(x_[vector][item]);
        return fuses ? x + unweighted(vector, item) : x;
    }
    CK_DEVICE Real unweighted(int vector, int item) const { return widen(second_[vector][item]); }
    CK_DEVICE Real second(int vector, int item) const {
        return kind == Kind::norm_gradient ? unweighted(vector, item) * weights_[vector][item % elements]
                                           : unweighted(vector, item);
    }

    /// Calls act(vector, item, its parameter). The choices come first, so that all the loads start together.
    template <class Act>
    CK_DEVICE void each_parameter(const Ref& tensor, Act act) const {
        const auto of_type = [&]<class T>(T) CK_INLINE_LAMBDA {
            const auto address = addresses<in_parameters, T>(tensor);
            if constexpr (is_ragged && is_packed) {
                for_each_of<depth, width>([&](int i, int j)
                                              CK_INLINE_LAMBDA { act(i, j, Real(widen(address(i)[j]))); });
            } else if (elements > 1 && (is_packed || params_.element_step.of[in_parameters] != 0)) {
                each_vector([&](int i) CK_INLINE_LAMBDA {
                    const auto pack = Pack<T, elements>::load(address(i));
                    for_each_of<1, width>([&](int, int j)
                                              CK_INLINE_LAMBDA { act(i, j, Real(widen(pack[j % elements]))); });
                });
            } else {
                each_vector([&](int i) CK_INLINE_LAMBDA {
                    const Real value = widen(*address(i));
                    for_each_of<1, width>([&](int, int j) CK_INLINE_LAMBDA { act(i, j, value); });
                });
            }
        };
        if (sizeof(Element) < 4 && tensor.type == DataType::f32) return of_type(float{});
        of_type(Element{});
    }

    CK_DEVICE void add_old_output(Values& values, Real factor) const {
        const auto address = addresses<in_out, Element>(params_.context.out);
        each_vector([&](int i) CK_INLINE_LAMBDA {
            const Vector old = Vector::load(address(i));
            for_each_of<1, width>([&](int, int j) CK_INLINE_LAMBDA { values[i][j] += factor * widen(old[j]); });
        });
    }

    CK_DEVICE void store_sum() const {
        store_as<Spec::type, in_second>(params_.context.sum,
                                        [&](int i, int j) CK_INLINE_LAMBDA { return first(i, j); });
    }

    CK_DEVICE void store(const Values& values) const {
        const Ref& out = params_.context.out;
        const auto value = [&](int i, int j) CK_INLINE_LAMBDA { return values[i][j]; };
        if constexpr (fuses && sizeof(Real) == 4) {
            const auto whole = [&](int i, int j) CK_INLINE_LAMBDA { return std::rint(values[i][j]); };
            if (out.type == DataType::i8) return store_as<DataType::i8, in_out>(out, whole);
            if (out.type == DataType::f8) return store_as<DataType::f8, in_out>(out, value);
        }
        if constexpr ((fuses || is_general) && sizeof(Element) < 4) {
            if (out.type == DataType::f32) return store_as<DataType::f32, in_out>(out, value);
        }
        store_as<Spec::type, in_out>(out, value);
    }

private:
    using Element = element_t<Spec::type>;
    using Vector = Pack<Element, width>;
    using Second = Pack<std::conditional_t<is_general, Real, Element>, width>;

    template <class Act>
    static CK_DEVICE void each_vector(Act act) {
        for_each_of<depth, 1>([&](int i, int) CK_INLINE_LAMBDA { act(i); });
    }

    CK_DEVICE Index index_of(int number, int vector) const {
        return share_.begin + (Index{number} * depth + vector) * share_.stride;
    }
    /// A vector past the end reads the last one again, so that no load is under a test.
    CK_DEVICE Index clamped(int number, int vector) const {
        return smaller<Index>(index_of(number, vector), share_.end - 1);
    }

    /// From the start of the cell, if an element takes `unit`. But in the general kernel, large tensors step like x.
    template <Strided Tensor>
    CK_DEVICE std::int64_t distance(int vector, std::uint32_t unit) const {
        if constexpr (is_general) {
            return offsets_[vector].of[Tensor] * unit;
        } else {
            return distance_of<Tensor>(clamped(number_, vector), unit);
        }
    }

    template <Strided Tensor>
    CK_DEVICE std::int64_t distance_of(int index, std::uint32_t unit) const {
        if (is_packed) return std::int64_t(std::uint64_t{std::uint32_t(index)} * (width * unit));
        const auto along = [&](int axis, int count) CK_INLINE_LAMBDA {
            const std::int64_t step = params_.folded.items[axis].step.of[Tensor == in_parameters ? Tensor : in_x];
            return std::int64_t(std::uint64_t{std::uint32_t(count)} * (std::uint32_t(step) * unit));
        };
        if (Spec::config.axes == 1) return along(0, index);
        const auto [outer, inner] = params_.folded.items[0].divisor.divide(index);
        return along(0, inner) + along(1, outer);
    }

    /// Gives a function from a vector to its address. The start is hidden from the compiler, which would otherwise work
    /// it into each address anew, in four instructions where one will do.
    template <Strided Tensor, class T>
    CK_DEVICE auto addresses(const Ref& tensor) const {
        auto* const start = reinterpret_cast<std::byte*>(
            gpu::as_global(static_cast<T*>(tensor.data) + place_.of[Tensor] + share_.head));
        return [this, start](int vector)
                   CK_INLINE_LAMBDA { return reinterpret_cast<T*>(start + distance<Tensor>(vector, sizeof(T))); };
    }

    template <DataType Type, class ValueAt>
    static CK_DEVICE Pack<element_t<Type>, width> rounded(ValueAt value_at) {
        if constexpr (Type == DataType::f8 && width > 1) {
            return bit_cast<Pack<element_t<Type>, width>>(Pack<std::uint16_t, width / 2>::of(
                [&](int j) CK_INLINE_LAMBDA { return narrow_byte_pair<Type>(value_at(2 * j), value_at(2 * j + 1)); }));
        } else {
            return round_to_pack<Type, width>(value_at);
        }
    }

    template <DataType Type, Strided Tensor, class ValueAt>
    CK_DEVICE void store_as(const Ref& tensor, ValueAt value_at) const {
        const auto address = addresses<Tensor, element_t<Type>>(tensor);
        each_vector([&](int i) CK_INLINE_LAMBDA {
            const auto pack = rounded<Type>([&](int j) CK_INLINE_LAMBDA { return value_at(i, j); });
            if (is_real_ && has(i)) pack.store(address(i));
        });
    }

    const Params& params_;
    Offsets place_;
    Share share_;
    bool is_real_;
    int number_ = 0;
    Offsets offsets_[is_general ? depth : 1];
    Vector x_[depth];
    Second second_[depth] = {};
    Real weights_[depth][elements];
};

}  // namespace ck::detail::norm
