#include "app/cli/interruption.h"

#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "app/cli/command.h"

namespace fluxscope {
namespace {

std::stop_source interruption;
std::atomic<int> interruptingSignal;

// A stop request runs callbacks, which a signal handler may not, so a thread of its own waits for the signal.
// Another signal, a second later, ends the program at once; `timeout` sends two together.
void cancelOnInterrupt() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread([signals, stop = interruption]() mutable {
        int number = 0;
        sigwait(&signals, &number);
        interruptingSignal = number;
        stop.request_stop();
        sleep(1);
        for (const timespec now{}; sigtimedwait(&signals, nullptr, &now) > 0;) {
        }
        pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
        while (true) pause();
    }).detach();
}

}  // namespace

int runInterruptibly(const std::function<void()>& work) {
    cancelOnInterrupt();
    try {
        work();
        return 0;
    } catch (const Cancelled&) {
        std::cerr << "fluxscope: cancelled\n";
        // Ending by the signal tells a shell to stop the loop or the script that this is part of.
        sigset_t none;
        sigemptyset(&none);
        pthread_sigmask(SIG_SETMASK, &none, nullptr);
        static_cast<void>(raise(interruptingSignal));
        return exitFailure;
    }
}

ProgressLine::~ProgressLine() {
    if (shown_ >= 0) std::cerr << "\r\033[K";
}

Progress ProgressLine::progress() {
    if (isatty(STDERR_FILENO) == 0) return {interruption.get_token()};
    return {interruption.get_token(), [this](double fraction) {
                const int percent = 100 * fraction;
                if (Clock::now() < from_ || shown_.exchange(percent) == percent) return;
                std::cerr << "\r" + label_ + " " + std::to_string(percent) + "%";
            }};
}

}  // namespace fluxscope
