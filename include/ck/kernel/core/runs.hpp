// Moves runs of bytes between a tensor and shared memory in whole, aligned vectors, wherever the runs start and end.
//
// A byte's address in shared memory and its address in the tensor are equal modulo 16. So a vector that is aligned in
// one is aligned in the other, and the place of an element is still a sum of positions times strides.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"

namespace ck::detail {

using RunVector = Pack<std::uint32_t, 4>;
inline constexpr int run_vector_bytes = 16;

/// In bytes from the corner of a box.
struct alignas(8) RunPlace {
    std::uint32_t in_tensor;
    int in_shared;  // negative if there is no such run
};

/// The bytes of a tensor, outside which nothing is read.
struct TensorBounds {
    const std::byte *begin, *end;

    /// True if the vectors that hold the first and the last of these bytes lie inside.
    CK_DEVICE bool hold_vectors_of(const std::byte* first, std::uint32_t bytes) const {
        const auto address = reinterpret_cast<std::uintptr_t>(first);
        return address / run_vector_bytes * run_vector_bytes >= reinterpret_cast<std::uintptr_t>(begin) &&
               round_up(address + bytes, run_vector_bytes) <= reinterpret_cast<std::uintptr_t>(end);
    }
};

/// How far from the start of its room in shared memory a box with this corner lies.
CK_DEVICE int skew_of(const void* corner) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(corner) % run_vector_bytes);
}

struct OneRun {
    CK_DEVICE RunPlace operator()(int) const { return {0, 0}; }
};

/// The runs of one box. `Locate` gives the RunPlace of a run's number.
template <class Element, int Threads, class Locate>
struct Runs {
    std::byte* corner;
    int count, bytes;
    FastDivisor slots;  // the most vectors that a run can meet
    bool are_ragged;    // some may start or end inside a vector
    Locate locate;

    struct Slot {
        std::byte* in_tensor;
        int in_shared;
        bool exists;
    };

    CK_DEVICE int slot_count() const { return count * slots.divisor(); }

    /// A vector exists if it sticks out of its run by no more than `margin`.
    CK_DEVICE Slot slot(int number, int margin) const {
        const auto [run, vector] =
            std::is_same_v<Locate, OneRun> ? FastDivisor::Result{0, number} : slots.divide(number);
        const RunPlace place = locate(smaller(run, count - 1));
        const int start = skew_of(corner) + place.in_shared;
        const int along = vector * run_vector_bytes - (start & (run_vector_bytes - 1));
        return {corner - run_vector_bytes + (place.in_tensor + run_vector_bytes + along), start + along,
                bool((run < count) & (place.in_shared >= 0) & (along >= -margin) &
                     (along + run_vector_bytes <= bytes + margin))};
    }

    /// Calls visit(address in the tensor, offset in shared memory) for the elements that no whole vector holds.
    template <class Visit>
    CK_DEVICE void for_each_ragged_element(Visit visit) const {
        constexpr int size = sizeof(Element), width = run_vector_bytes / size;
        const int own = gpu::thread_index() % width * size;
        CK_NO_UNROLL
        for (int run = gpu::thread_index() / width; are_ragged && run < count; run += Threads / width) {
            const RunPlace place = locate(run);
            if (place.in_shared < 0) continue;
            const int start = skew_of(corner) + place.in_shared;
            const int head = smaller(-start & (run_vector_bytes - 1), bytes);
            const int tail = bytes - ((bytes - head) & (run_vector_bytes - 1)) + own;
            if (own < head) visit(reinterpret_cast<Element*>(corner + place.in_tensor + own), start + own);
            if (tail < bytes) visit(reinterpret_cast<Element*>(corner + place.in_tensor + tail), start + tail);
        }
    }

    CK_DEVICE void load_ragged_elements(std::byte* shared) const {
        for_each_ragged_element([&](const Element* from, int to) { *reinterpret_cast<Element*>(shared + to) = *from; });
    }

    /// read(offset, count as an integral_constant) gives the Pack of the elements that belong at that offset.
    template <class Read>
    CK_DEVICE void store_from(Read read) const {
        CK_NO_UNROLL
        for (int number = gpu::thread_index(); number < slot_count(); number += Threads) {
            const Slot own = slot(number, 0);
            if (own.exists)
                read(own.in_shared, std::integral_constant<int, run_vector_bytes / sizeof(Element)>{})
                    .store(own.in_tensor);
        }
        for_each_ragged_element([&](Element* to, int from) { read(from, std::integral_constant<int, 1>{}).store(to); });
    }

    CK_DEVICE void store(const std::byte* shared) const {
        store_from(
            [&](int offset, auto width) { return Pack<Element, decltype(width)::value>::load(shared + offset); });
    }
};

/// Vectors on their way to shared memory.
template <int Threads, int Count>
struct ArrivingVectors {
    RunVector vectors[Count] = {};
    int places[Count];

    /// With `overreads`, the vectors at the ends of runs are read whole. Without, their elements are left out.
    template <class AnyRuns>
    CK_DEVICE void fetch(const AnyRuns& runs, int first_slot, bool overreads) {
        CK_UNROLL
        for (int i = 0; i < Count; ++i) {
            const auto slot =
                runs.slot(first_slot + i * Threads + gpu::thread_index(), overreads ? run_vector_bytes - 1 : 0);
            places[i] = slot.exists ? slot.in_shared : -1;
            if (slot.exists) vectors[i] = RunVector::load(slot.in_tensor);
        }
    }

    CK_DEVICE void put(std::byte* shared) const {
        CK_UNROLL
        for (int i = 0; i < Count; ++i) {
            if (places[i] >= 0) vectors[i].store(shared + places[i]);
        }
    }
};

}  // namespace ck::detail
