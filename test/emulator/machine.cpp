#include "emulator/machine.hpp"

#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <cstring>
#include <deque>
#include <memory>
#include <vector>

#include "ck/instances/detail/text.hpp"

namespace ck::test::emulator {
namespace {

namespace context = boost::context;

constexpr int poison = 0xff;
constexpr std::size_t stack_bytes = 256 << 10;

enum class State : std::uint8_t { ready, at_barrier, in_wave, waiting, finished };

struct Copy {
    void* to;
    const void* from;
    int bytes;
    int group;
};

struct Thread {
    context::stack_context stack;
    context::fiber fiber;
    State state = State::finished;
    std::deque<Copy> copies;
    int closed_groups = 0;
    const std::function<bool()>* may_go_on = nullptr;  // while it is waiting
};

class Machine {
public:
    void run_block(int block, const std::function<void(std::byte*)>& kernel) {
        // Exactly as long as asked for, so that AddressSanitizer sees an overrun.
        std::vector<std::byte> shared(grid.shared_bytes, std::byte{poison});
        body_ = [&] { kernel(shared.data()); };
        current_block = block;
        while (std::ssize(threads_) < grid.threads) add_thread();
        const std::span live(threads_.begin(), static_cast<std::size_t>(grid.threads));
        for (const auto& thread : live) {
            thread->state = State::ready;
            thread->copies.clear();
        }
        const auto all_are = [&](State state) {
            return std::ranges::all_of(live, [&](const auto& one) { return one->state == state; });
        };
        while (true) {
            bool has_run = false;
            for (next_ = 0; next_ < grid.threads;) {
                current = next_++;
                if (thread().state == State::waiting && (*thread().may_go_on)()) thread().state = State::ready;
                if (thread().state != State::ready) continue;
                has_run = true;
                enter();
            }
            if (all_are(State::finished)) return;
            if (!all_are(State::at_barrier)) {
                if (has_run) continue;
                break;
            }
            for (const auto& thread : live) thread->state = State::ready;
        }
        // Their fibers are stuck inside the kernel, so they are set aside.
        std::ranges::move(threads_, std::back_inserter(abandoned_));
        threads_.clear();
        throw Error(ErrorCode::runtime, "deadlock: only some threads reached a barrier or a matrix instruction");
    }

    Thread& thread() { return *threads_[current]; }

    void pause(State state) {
        thread().state = state;
        void* fake_stack = nullptr;
        __sanitizer_start_switch_fiber(&fake_stack, main_bottom_, main_bytes_);
        scheduler_ = std::move(scheduler_).resume();
        __sanitizer_finish_switch_fiber(fake_stack, &main_bottom_, &main_bytes_);
    }

    void meet_wave(int lanes, void* own, const std::function<void(std::span<void* const>)>& act) {
        offers_.resize(grid.threads);
        offers_[current] = own;
        const int first = current / lanes * lanes;
        // Lanes mostly arrive in order, so the last is the quickest to ask.
        int absent = first + lanes - 1;
        while (absent >= first && (absent == current || threads_[absent]->state == State::in_wave)) --absent;
        if (absent < first) {
            act({&offers_[first], static_cast<std::size_t>(lanes)});
            for (int lane = first; lane < first + lanes; ++lane) threads_[lane]->state = State::ready;
            next_ = first;
            return pause(State::ready);
        }
        pause(State::in_wave);
    }

    Grid grid{};
    int current_block = 0;
    int current = 0;
    std::string fault;

private:
    /// Fibers serve one block after another and never end, so their stacks are never returned.
    struct KeptStack {
        context::stack_context stack;
        context::stack_context allocate() const { return stack; }
        void deallocate(context::stack_context&) const {}
    };

    void add_thread() {
        Thread& added = *threads_.emplace_back(std::make_unique<Thread>());
        added.stack = context::fixedsize_stack(stack_bytes).allocate();
        added.fiber = context::fiber(std::allocator_arg, KeptStack{added.stack},
                                     [this](context::fiber&& caller) -> context::fiber {
                                         __sanitizer_finish_switch_fiber(nullptr, &main_bottom_, &main_bytes_);
                                         scheduler_ = std::move(caller);
                                         while (true) {
                                             body_();
                                             pause(State::finished);
                                         }
                                     });
    }

    void enter() {
        Thread& entered = thread();
        void* fake_stack = nullptr;
        __sanitizer_start_switch_fiber(&fake_stack, static_cast<char*>(entered.stack.sp) - entered.stack.size,
                                       entered.stack.size);
        entered.fiber = std::move(entered.fiber).resume();
        __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
    }

    std::vector<std::unique_ptr<Thread>> threads_, abandoned_;
    std::vector<void*> offers_;
    std::function<void()> body_;
    context::fiber scheduler_;
    int next_ = 0;
    const void* main_bottom_ = nullptr;
    std::size_t main_bytes_ = 0;
};

// Never destroyed: that would unwind the fibers.
Machine& machine() {
    static Machine& only = *new Machine;
    return only;
}

}  // namespace

void run_grid(const Grid& grid, const std::function<void(std::byte*)>& kernel) {
    machine().grid = grid;
    machine().fault.clear();
    for (int block = 0; block < grid.blocks; ++block) machine().run_block(block, kernel);
    if (!machine().fault.empty()) throw Error(ErrorCode::runtime, machine().fault);
}

int thread_index() { return machine().current; }
int block_index() { return machine().current_block; }
const Grid& grid() { return machine().grid; }
void report_fault(const std::string& fault) { machine().fault = fault; }

BarrierSites& barrier_sites() {
    static BarrierSites sites;
    return sites;
}

void block_barrier(const std::source_location& site) {
    BarrierSites& sites = barrier_sites();
    if (thread_index() == 0 || !sites.ignored.empty()) {
        const std::string name = detail::text(site.file_name(), ":", site.line());
        if (name == sites.ignored) return;
        sites.seen.insert(name);
    }
    machine().pause(State::at_barrier);
}

void meet_wave(int lanes, void* own, const std::function<void(std::span<void* const>)>& act) {
    machine().meet_wave(lanes, own, act);
}

void wait_until(const std::function<bool()>& holds) {
    machine().thread().may_go_on = &holds;
    machine().pause(State::waiting);
}

void start_copy(void* to, const void* from, int bytes) {
    const auto misaligned = (reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % bytes;
    if (misaligned != 0) report_fault("a direct load is not aligned to its size");
    if (grid().is_cdna()) {
        // The hardware takes one LDS address for the wave, and each lane writes after the one before.
        if (bytes != 4 && (bytes != 16 || grid().target != "gfx950"))
            report_fault("this CDNA has no direct load of that size");
        meet_wave(64, &to, [bytes](std::span<void* const> lanes) {
            for (std::size_t lane = 1; lane < lanes.size(); ++lane) {
                *static_cast<std::byte**>(lanes[lane]) = *static_cast<std::byte**>(lanes[0]) + bytes * lane;
            }
        });
    }
    std::memset(to, poison, bytes);
    machine().thread().copies.push_back({to, from, bytes, machine().thread().closed_groups});
}

void close_copy_group() { ++machine().thread().closed_groups; }

void wait_for_copies(int pending_groups, int pending_copies) {
    Thread& thread = machine().thread();
    const auto must_arrive = [&](const Copy& oldest) {
        return grid().is_cdna() ? std::ssize(thread.copies) > pending_copies
                                : oldest.group < thread.closed_groups - pending_groups;
    };
    for (; !thread.copies.empty() && must_arrive(thread.copies.front()); thread.copies.pop_front()) {
        std::memcpy(thread.copies.front().to, thread.copies.front().from, thread.copies.front().bytes);
    }
}

}  // namespace ck::test::emulator
