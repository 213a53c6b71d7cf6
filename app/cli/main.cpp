// The light program: it runs analyses itself, and hands anything that draws to fluxscope-view.
#include <unistd.h>

#include <cerrno>
#include <iostream>

#include "analysis/remote/serve.h"
#include "app/cli/command.h"
#include "app/cli/interruption.h"
#include "app/cli/options.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/ssh/profile.h"

namespace fluxscope {
namespace {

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
    const LinkListener listener = noteLinkTrouble();
    const SourcePtr source = openSource(invocation.source, ProgressLine("opening").progress());
    const Result result = runOperation(invocation, source, ProgressLine(invocation.operation).progress());
    ProgressLine("").progress().throwIfCancelled();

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
        return runInterruptibly([&] { run(command); });
    });
}
