#include "app/view/commands.h"
#include "app/workspace/trust.h"
#include "app/workspace/workspace_file.h"

namespace fluxscope {

Opened::Opened(const Invocation& invocation, const Arguments& arguments,
               std::span<const std::string> sourceOptions, const Progress& progress)
    : workspace{{invocation.source}} {
    if (const auto file = workspaceNamedBy(invocation.source)) {
        const auto given =
            std::ranges::find_if(sourceOptions, [&](const std::string& name) { return arguments.has(name); });
        if (given != sourceOptions.end() || !invocation.source.overrides.empty())
            throw Error("a workspace has its own variables, depths, looks and metadata",
                        "leave out --" + (given != sourceOptions.end() ? *given : "set"));
        isWorkspace = true;
        workspace = loadTrusted(*file, arguments.has("trust"));
    }
    for (const SourceSpec& spec : workspace.sources) sources.push_back(openSource(spec, {progress.stop}));
}

}  // namespace fluxscope
