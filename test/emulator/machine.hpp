// A GPU on the CPU: one fiber for each thread, one block at a time.
//
// The lowest thread that can run always does, so a wave gets as far ahead of the next as barriers allow. A missing
// barrier then shows as a wrong result, since LDS starts poisoned.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <source_location>
#include <span>
#include <string>

namespace ck::test::emulator {

struct Grid {
    int blocks, threads;
    int shared_bytes;
    std::string target;

    /// Its direct loads have rules of their own.
    bool is_cdna() const { return target.starts_with("gfx9"); }
};

/// Throws an Error if the threads deadlock or one reports a fault.
void run_grid(const Grid& grid, const std::function<void(std::byte* shared)>& kernel);

// The rest is called from a kernel.

int thread_index();
int block_index();
const Grid& grid();

void report_fault(const std::string& fault);

void block_barrier(const std::source_location& site);

/// Waits for all lanes of the wave. `act` then runs once, with each lane's `own` in lane order.
void meet_wave(int lanes, void* own, const std::function<void(std::span<void* const>)>& act);

/// Lets every other thread run as far as it can, and goes on once this holds.
void wait_until(const std::function<bool()>& holds);

/// The destination is poisoned at once and filled only by the wait, which covers the earliest and latest hardware.
void start_copy(void* to, const void* from, int bytes);
void close_copy_group();
/// CDNA counts copies, and the others groups.
void wait_for_copies(int pending_groups, int pending_copies);

/// For tests of the emulator's own power to find faults.
struct BarrierSites {
    std::set<std::string> seen;  // as FILE:LINE
    std::string ignored;
};
BarrierSites& barrier_sites();

}  // namespace ck::test::emulator
