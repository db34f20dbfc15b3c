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
    static constexpr int width = run_vector_bytes / sizeof(Element);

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
                bool((run < count) & (place.in_shared >= 0) & (along >= -margin) & (along + run_vector_bytes <= bytes + margin))};
    }

    /// The elements at the start and the end of a run that no whole vector holds, one of each for this thread.
    struct Ends {
        Slot head, tail;
    };

    CK_DEVICE Ends ends_of(int run) const {
        const int own = gpu::thread_index() % width * int{sizeof(Element)};
        const RunPlace place = locate(smaller(run, count - 1));
        const bool exists = (run < count) & (place.in_shared >= 0);
        const int start = skew_of(corner) + place.in_shared;
        const int head = smaller(-start & (run_vector_bytes - 1), bytes);
        const int tail = bytes - ((bytes - head) & (run_vector_bytes - 1)) + own;
        return {{corner + (place.in_tensor + own), start + own, bool(exists & (own < head))},
                {corner + (place.in_tensor + tail), start + tail, bool(exists & (tail < bytes))}};
    }

    CK_DEVICE void load_ragged_elements(std::byte* shared) const {
        CK_NO_UNROLL
        for (int run = gpu::thread_index() / width; are_ragged && run < count; run += Threads / width) {
            const Ends ends = ends_of(run);
            const auto copy = [&](const Slot& end) {
                if (end.exists) Pack<Element, 1>::load(end.in_tensor).store(shared + end.in_shared);
            };
            copy(ends.head);
            copy(ends.tail);
        }
    }

    /// read(offset, count as an integral_constant) gives the Pack of the elements that belong at that offset. A thread
    /// reads `Batch` before it stores any, since each takes two trips to shared memory.
    template <int Batch, class Read>
    CK_DEVICE void store_from(Read read) const {
        CK_NO_UNROLL
        for (int first = gpu::thread_index(); first < slot_count(); first += Batch * Threads) {
            Slot slots_now[Batch];
            CK_UNROLL
            for (int i = 0; i < Batch; ++i) slots_now[i] = slot(first + i * Threads, 0);
            store_slots<width>(slots_now, read);
        }
        CK_NO_UNROLL
        for (int first = gpu::thread_index() / width; are_ragged && first < count; first += Batch * Threads / width) {
            Slot slots_now[2 * Batch];
            CK_UNROLL
            for (int i = 0; i < Batch; ++i) {
                const Ends ends = ends_of(first + i * Threads / width);
                slots_now[2 * i] = ends.head;
                slots_now[2 * i + 1] = ends.tail;
            }
            store_slots<1>(slots_now, read);
        }
    }

    template <int Batch>
    CK_DEVICE void store(const std::byte* shared) const {
        store_from<Batch>([&](int offset, auto length) { return Pack<Element, decltype(length)::value>::load(shared + offset); });
    }

    template <int Length, int Count, class Read>
    static CK_DEVICE void store_slots(const Slot (&own)[Count], Read read) {
        Pack<Element, Length> values[Count];
        CK_UNROLL
        for (int i = 0; i < Count; ++i) values[i] = read(own[i].exists ? own[i].in_shared : 0, std::integral_constant<int, Length>{});
        CK_UNROLL
        for (int i = 0; i < Count; ++i) {
            if (own[i].exists) values[i].store(own[i].in_tensor);
        }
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
