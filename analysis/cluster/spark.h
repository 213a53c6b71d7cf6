// Spark, by spark-submit and a small driver in Python that hands each part to an executor.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

// Runs those parts and the merge, and returns when they have ended or the job is cancelled.
void runOnSpark(const Job& job, std::span<const int> parts);

// Throws unless spark-submit starts.
void trySpark(const Cluster& cluster);

}  // namespace fluxscope
