#include "data/core/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"

namespace fluxscope {

using Clock = std::chrono::steady_clock;

Process::Process(std::vector<std::string> words, const std::string& outputFile) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, outputFile.c_str(), O_WRONLY | O_CREAT | O_APPEND,
                                     0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    const int failure = posix_spawnp(&id_, pointers[0], &files, &attributes, pointers.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0)
        throw Error(words[0] + " cannot be started: " + std::generic_category().message(failure));
}

Process::~Process() {
    for (const int signal : {SIGTERM, SIGKILL}) {
        if (!status_ && kill(-id_, signal) == 0) waitFor(10);
    }
}

std::optional<int> Process::waitFor(double seconds) {
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    for (int status = 0; !status_ && Clock::now() < end;) {
        if (waitpid(id_, &status, WNOHANG) == 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(seconds < 1 ? 3 : 50));
        else
            status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_;
}

std::string Printed::lastLine() const {
    const std::vector<std::string> lines = split(text, "\r\n");
    return lines.empty() ? "it ended with status " + std::to_string(status) : lines.back().substr(0, 300);
}

Printed runProcess(const std::vector<std::string>& words, double mostSeconds) {
    const TemporaryFolder folder;
    Process process(words, folder / "printed");
    for (int tenths = 0; tenths < 10 * mostSeconds; ++tenths) {
        if (const auto status = process.waitFor(0.1))
            return {*status, textIn(folder / "printed").value_or("")};
        Progress{currentErrand.stop}.throwIfCancelled();
    }
    throw Error(words[0] + " has not answered in " + numberText(mostSeconds) + " s", "try again later");
}

void startDetached(const std::vector<std::string>& words, const std::string& outputFile) {
    // The shell ends at once, and leaves its child to the system.
    std::vector<std::string> all = {"sh", "-c", "\"$@\" &", "sh"};
    all.insert(all.end(), words.begin(), words.end());
    for (Process shell(all, outputFile); !shell.waitFor(0.1);) {
    }
}

std::string ownProgram(const std::string& name) {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin" / name;
}

std::string ownResource(const std::string& name) {
    return (std::filesystem::path(ownProgram()).parent_path().parent_path() / "share/fluxscope" / name)
        .string();
}

}  // namespace fluxscope
