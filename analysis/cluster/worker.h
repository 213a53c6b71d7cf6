// What runs on a node: one part of a job, or its merge.
#pragma once

#include "analysis/cluster/job.h"
#include "analysis/operation/spread.h"
#include "data/core/atomic_file.h"

namespace fluxscope {

Job jobOnShelf(const std::string& shelf);

// The invocation as one process runs it: in its directory, with its workspace as a file. What goes into a
// bucket is first written here.
struct Staged {
    explicit Staged(const Job& job);

    TemporaryFolder folder;
    Invocation invocation;
};

// `part` is a number, or "merge". It leaves its log and any fault on the shelf.
void work(const Job& job, const std::string& part, const Planner& planner, const Progress& progress);

}  // namespace fluxscope
