// The light program: it runs analyses itself, and hands anything that draws to fluxscope-view.
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <iostream>
#include <thread>

#include "analysis/remote/serve.h"
#include "app/cli/command.h"
#include "app/cli/options.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/ssh/profile.h"

namespace fluxscope {
namespace {

std::stop_source interruption;
std::atomic<int> interruptingSignal;

// A stop request runs callbacks, which a signal handler may not, so a thread of its own waits for the signal.
// A second signal ends the program at once.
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
        pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
        while (true) pause();
    }).detach();
}

// A percentage on the terminal, once the work has taken long enough to wonder about.
class ProgressLine {
public:
    explicit ProgressLine(std::string label) : label_(std::move(label)) {}
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (shown_ >= 0) std::cerr << "\r\033[K";
    }

    Progress progress() {
        if (isatty(STDERR_FILENO) == 0) return {interruption.get_token()};
        return {interruption.get_token(), [this](double fraction) {
                    const int percent = 100 * fraction;
                    if (Clock::now() < from_ || shown_.exchange(percent) == percent) return;
                    std::cerr << "\r" + label_ + " " + std::to_string(percent) + "%";
                }};
    }

private:
    using Clock = std::chrono::steady_clock;

    std::string label_;
    Clock::time_point from_ = Clock::now() + std::chrono::milliseconds(500);
    std::atomic<int> shown_ = -1;
};

[[noreturn]] void handOverToViewer(char** argv) {
    std::string viewer = std::filesystem::read_symlink("/proc/self/exe").replace_filename("fluxscope-view");
    argv[0] = viewer.data();
    execv(argv[0], argv);
    const std::string reason = std::generic_category().message(errno);
    throw Error(viewer + " cannot be started: " + reason, "build or install it beside fluxscope");
}

void run(const Command& command) {
    const Invocation& invocation = command.invocation;
    if (!command.output.empty()) checkResultFile(command.output);
    keepFreedMemory();
    cancelOnInterrupt();
    const LinkListener listener = noteLinkTrouble();
    const SourcePtr source = openSource(invocation.source, ProgressLine("opening").progress());
    const Result result = runOperation(invocation, source, ProgressLine(invocation.operation).progress());
    if (interruption.stop_requested()) throw Cancelled();

    for (const std::string& note : result.notes) std::cerr << "note: " << note << '\n';
    if (!command.output.empty()) {
        saveResult(result, invocation, command.output);
        return;
    }
    std::cout << result.text;
    if (!result.table.columns.empty()) writeCsv(result.table, std::cout);
    if (!std::cout.flush()) throw Error("standard output cannot be written", "check the free space");
}

}  // namespace
}  // namespace fluxscope

int main(int argc, char** argv) {
    using namespace fluxscope;
    return runCommandLine(argc, argv, [argv](const Command& command) {
        if (command.serves())
            serve(parseNumber(
                      Arguments(serveOperation().parameters, command.invocation.arguments).text("threads"))
                      .value_or(Profile().threads));
        if (command.draws()) handOverToViewer(argv);
        try {
            run(command);
            return 0;
        } catch (const Cancelled&) {
            std::cerr << "fluxscope: cancelled\n";
            // Ending by the signal tells a shell to stop the loop or the script that this is part of.
            kill(getpid(), interruptingSignal);
            sleep(1);
            return exitFailure;
        }
    });
}
