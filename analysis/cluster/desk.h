// What is asked of a cluster's host. It is answered there by `fluxscope serve`, over the connection that
// streaming uses, or by this process. Each request may be repeated without harm.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

Message askDesk(const Cluster& cluster, const std::string& about, Message request);

Message answerAtDesk(const Message& request);

}  // namespace fluxscope
