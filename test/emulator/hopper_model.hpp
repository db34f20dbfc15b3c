// The asynchronous units of sm_90a, as the PTX manual describes them.
//
// Everything happens as late as it may: a box lands when its barrier is waited for, and a store or a wgmma reads its
// operands when it is waited for. A box is poisoned at once, and whoever waits for a barrier runs as soon as it
// completes. So a stage that is released too early, or read too soon, gives a wrong result. Fences between proxies are
// not modelled.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ck/instances/data_type.hpp"

namespace ck::test::emulator::hopper {

using Address = std::uint32_t;

/// Each thread calls it first, with the block's shared memory.
Address address_of_shared(const void* shared);

void initialize_barrier(Address barrier, int arrivals);
void arrive(Address barrier, int expected_bytes);
void wait_for_phase(Address barrier, int parity);

/// At the named barrier of that number.
void count_thread(int barrier, int threads, bool waits);

/// Of 16-bit elements, with a box whose rows are 128 swizzled bytes.
struct TensorMap {
    void* data;
    std::array<std::uint64_t, 4> sizes, stride_bytes;
    std::array<std::uint32_t, 4> box;
};

/// Throws an Error if the driver would refuse it.
void check_map(const TensorMap& map);

void load_box(Address to, const TensorMap& map, const int (&corner)[4], Address barrier);

/// Only one thread of a block may store.
void store_box(const TensorMap& map, const int (&corner)[4], Address from);
void wait_for_stores();

/// A whole warp stores four 8 x 8 matrices. Lane l gives the address of row l % 8 of matrix l / 8.
void store_matrices(Address row, const std::array<std::uint32_t, 4>& pairs);

/// One thread's part of a wgmma.
struct Product {
    DataType type;
    int n;
    float* sums;
    /// If it is null, `a` describes a K-major operand.
    const std::uint32_t* a_registers;
    std::uint64_t a, b;
    bool b_is_k_major, adds;
};

void start_product(const Product& product);
void close_product_group();
void wait_for_products(int pending_groups);

}  // namespace ck::test::emulator::hopper
