// The process on the host that hands one attempt at a job to its engine. It is detached, so a connection that
// is lost meanwhile changes nothing; and only the first for an attempt acts, so one may be started again.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

// Returns once a driver has the attempt.
void startDriver(const Job& job);

// `fluxscope jobs drive ORDER`.
void drive(const std::string& orderFile);

// Another login node may run it, so it is known by its heartbeat.
bool isDriven(const Job& job);

// Whether the file was written longer ago than a shared file system takes to show what a node has done.
bool isOld(const std::string& file);

}  // namespace fluxscope
