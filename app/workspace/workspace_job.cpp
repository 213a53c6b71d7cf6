#include "app/workspace/workspace_job.h"

#include "app/workspace/workspace_file.h"
#include "app/workspace/workspace_paths.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// The host need not have the program that draws, so it cannot tell this.
int partsOfDrawing(const Arguments& arguments, Film film, int wished) {
    constexpr int framesPerPart = 50;
    const std::string output = lowerCase(arguments.text("output"));
    if (!output.ends_with(".mp4") && !output.ends_with(".gif") && !output.ends_with('/')) return 0;
    film.seconds = arguments.numberIfGiven("seconds").value_or(film.seconds);
    film.framesPerSecond = arguments.numberIfGiven("fps").value_or(film.framesPerSecond);
    return wished > 0 ? std::min(wished, film.frameCount()) : blocksOf(film.frameCount(), framesPerPart);
}

}  // namespace

Job jobFor(Invocation invocation, std::optional<Workspace> workspace, const Cluster& cluster, Wishes wishes) {
    const Arguments arguments = Arguments::of(invocation);
    if (invocation.operation == "publish") wishes.partCount = 0;
    if (invocation.operation == "render")
        wishes.partCount = partsOfDrawing(arguments, workspace ? workspace->film : Film(), wishes.partCount);
    Draft draft(cluster, wishes);
    if (!workspace) return draft.jobOf(invocation);
    for (Analysis& analysis : workspace->analyses) analysis.arguments.erase("output");
    changePaths(*workspace, std::bind_front(&Draft::placed, &draft));
    invocation.arguments["trust"] = "true";
    return draft.jobOf(invocation, textOf(*workspace));
}

}  // namespace fluxscope
