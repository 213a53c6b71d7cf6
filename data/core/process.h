// Other programs. Their arguments are passed as they are, through no shell.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace fluxscope {

// In a session of its own, with no input. It is ended with this object, and with all that it has started.
class Process {
public:
    // What it prints is added to the file. Throws if it cannot be started.
    Process(std::vector<std::string> words, const std::string& outputFile);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    // Its exit status as a shell gives it; nothing if it is still running after that long.
    std::optional<int> waitFor(double seconds);

private:
    pid_t id_ = -1;
    std::optional<int> status_;
};

struct Printed {
    int status = 0;
    std::string text;  // both of its streams

    // For a message.
    std::string lastLine() const;
};

// Heeds the errand's token. Throws if it takes longer.
Printed runProcess(const std::vector<std::string>& words, double mostSeconds = 120);

// It outlives this program.
void startDetached(const std::vector<std::string>& words, const std::string& outputFile);

// The path of one of our own executables, or of a file in share/fluxscope.
std::string ownProgram(const std::string& name = "fluxscope");
std::string ownResource(const std::string& name);

}  // namespace fluxscope
