#include "app/cli/running.h"

#include <iostream>

#include "analysis/cluster/parts.h"
#include "app/cli/interruption.h"
#include "data/core/memory.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

void runInParts(const Command& command, const Planner& planner) {
    Invocation invocation = command.invocation;
    const std::string shelf = invocation.job = absolutePath(command.running.at("parts-in"));
    const bool isMerge = command.running.contains("merge");
    const Part part =
        isMerge ? Part{1, std::stoi(command.running.at("merge"))} : partFromText(command.running.at("part"));
    const std::string identity = identityOf(invocation);
    const Spread spread = planner(invocation, ProgressLine("opening").progress());
    ProgressLine line(invocation.operation);
    if (!isMerge) return runPart(spread, identity, part, shelf, line.progress());
    deliver(mergeParts(spread, identity, part.count, shelf, line.progress()), invocation, command.output);
}

void runHere(const Command& command, const Planner& planner) {
    const Invocation& invocation = command.invocation;
    Result result;
    if (command.draws()) {
        result = planner(invocation, ProgressLine("opening").progress())
                     .whole(ProgressLine(invocation.operation).progress());
    } else {
        keepFreedMemory();
        const SourcePtr source = openSourceOf(invocation, ProgressLine("opening").progress());
        result = runOperation(invocation, source, ProgressLine(invocation.operation).progress());
    }
    ProgressLine("").progress().throwIfCancelled();
    deliver(result, invocation, command.output);
}

}  // namespace

void deliver(const Result& result, const Invocation& invocation, const std::string& file) {
    for (const std::string& note : result.notes) std::cerr << "note: " << note << '\n';
    if (!file.empty()) return saveResult(result, invocation, file);
    std::cout << result.text;
    if (!result.table.columns.empty()) writeCsv(result.table, std::cout);
    if (!std::cout.flush()) throw Error("standard output cannot be written", "check the free space");
}

int runCommand(const Command& command, const Planner& planner) {
    return runInterruptibly([&] {
        const LinkListener listener = noteLinkTrouble();
        if (command.isOfJobs()) return runJobsCommand(command, planner);
        if (!command.output.empty()) checkResultFile(command.output);
        if (command.running.contains("on")) return launch(command);
        (command.running.contains("parts-in") ? runInParts : runHere)(command, planner);
    });
}

}  // namespace fluxscope
