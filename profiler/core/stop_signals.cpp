#include "core/stop_signals.hpp"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace ck::profiler {
namespace {

sem_t wake_listener;
std::atomic<int> stop_signal = 0;

void handle_stop_signals(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace

StopSignals::StopSignals(std::function<void()> save) {
    sem_init(&wake_listener, 0, 0);
    listener_ = std::thread([save = std::move(save)] {
        while (sem_wait(&wake_listener) != 0) {
        }
        if (stop_signal == 0) return;
        handle_stop_signals(SIG_DFL);
        try {
            save();
        } catch (const std::exception& error) {
            std::fprintf(stderr, "%s\n", error.what());
        }
        // Other threads are still at work, so nothing may be destroyed.
        std::_Exit(128 + stop_signal);
    });
    handle_stop_signals([](int signal) {
        stop_signal = signal;
        sem_post(&wake_listener);
    });
}

StopSignals::~StopSignals() {
    handle_stop_signals(SIG_DFL);
    sem_post(&wake_listener);
    listener_.join();
}

}  // namespace ck::profiler
