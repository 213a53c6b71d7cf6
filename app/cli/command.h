// Turns a command line into plain data. Both executables parse with this, so that they agree.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "analysis/operation/operation.h"
#include "data/remote/link.h"

namespace fluxscope {

inline constexpr int exitFailure = 1;
inline constexpr int exitUsage = 2;

struct Command {
    // Set if there is nothing to run: print `message`, to standard error unless this is 0, and exit.
    std::optional<int> exitStatus;
    std::string message;

    // For the window, the operation is empty, and "var" is the one argument there may be. Otherwise the
    // arguments have been checked against the declaration.
    Invocation invocation;
    std::string output;      // -o, unless the operation declares a parameter "output" of its own
    size_t memoryBytes = 0;  // 0 for the default

    std::map<std::string, std::string> running;  // those of runningOptions() that are given

    // Whether it is fluxscope-view that runs this.
    bool draws() const;
    // Its words are then the source's paths.
    bool isOfJobs() const;
    bool serves() const;
};

Command parseCommand(int argc, const char* const* argv);

// While the result lives, trouble with a host is told on standard error, each sentence once.
[[nodiscard]] LinkListener noteLinkTrouble();

// The whole of a main(): parses, calls `run`, and turns what that throws into a message and an exit status.
int runCommandLine(int argc, const char* const* argv, const std::function<int(const Command&)>& run);

}  // namespace fluxscope
