// The light program: it runs analyses itself, and hands anything that draws to fluxscope-view.
#include <unistd.h>

#include <cerrno>

#include "analysis/remote/serve.h"
#include "app/cli/options.h"
#include "app/cli/running.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

[[noreturn]] void handOverToViewer(char** argv) {
    std::string viewer = std::filesystem::read_symlink("/proc/self/exe").replace_filename("fluxscope-view");
    argv[0] = viewer.data();
    execv(argv[0], argv);
    const std::string reason = std::generic_category().message(errno);
    throw Error(viewer + " cannot be started: " + reason, "build or install it beside fluxscope");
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
        return runCommand(command, planned);
    });
}
