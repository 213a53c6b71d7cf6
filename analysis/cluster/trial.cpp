#include "analysis/cluster/trial.h"

#include "analysis/cluster/desk.h"
#include "analysis/cluster/draft.h"
#include "analysis/cluster/jobs.h"
#include "analysis/cluster/transfer.h"
#include "data/device/errand.h"

namespace fluxscope {
namespace {

// Leaves nothing behind, if it can.
void clearAway(const Job& job, bool wasSubmitted) try {
    const ErrandScope unstoppable(Errand{});
    if (!wasSubmitted) return void(askDesk(job.cluster, "remove", {{"job", job.handle()}}));
    cancel(job.id);
    removeJob(job.id);
} catch (const std::exception&) {
    return;  // the fault that ended the trial matters more
}

}  // namespace

void tryCluster(const Cluster& cluster, const std::function<void(const TrialStep&)>& tell,
                const Progress& progress) {
    const ErrandScope errand(progress.stop);
    const std::string engine = cluster.engine == "slurm" ? "Slurm" : "Spark";
    std::string step = "logging in";
    std::optional<Job> job;
    bool isSubmitted = false;
    try {
        job = Draft(cluster).trial();
        tell({cluster.host.empty() ? "Jobs start from this machine."
                                   : "Logged in to " + cluster.host + ", which has this version."});
        step = "writing to the scratch folder";
        askDesk(cluster, "scratch", {{"job", *job}});
        tell({"The scratch folder can be written."});
        step = "asking " + engine;
        askDesk(cluster, "engine", {{"job", *job}});
        tell({engine + " answers. A small job now waits for a node."});
        step = "running on a node";
        isSubmitted = true;
        const JobStatus end =
            follow(submit(*job, progress), std::not_fn(&JobStatus::isActive), progress).status;
        if (end.state != JobStatus::State::Done)
            throw Error(end.message.empty() ? "the job was " + end.word() : end.message);
        tell({"The nodes run Fluxscope, and share the scratch folder."});
        const std::string obstacle = resultOf(*job).text;
        tell({obstacle.empty() ? "The nodes can draw."
                               : "The nodes cannot draw, so they make no films: " + obstacle +
                                     ". Films need the full package and EGL.",
              obstacle.empty()});
        clearAway(*job, true);
    } catch (const Cancelled&) {
        if (job) clearAway(*job, isSubmitted);
        throw;
    } catch (const std::exception& error) {
        if (job) clearAway(*job, isSubmitted);
        throw Error(step + " failed: " + error.what());
    }
}

}  // namespace fluxscope
