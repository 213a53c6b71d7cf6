// An operation and its result as they cross the wire to an SSH host and back.
#pragma once

#include "analysis/operation/operation.h"
#include "data/ssh/wire.h"

namespace fluxscope {

// Runs it on the source's host, unless it writes a file here. Throws if it would read more than the host's
// profile allows.
Result runOverSsh(const Invocation& invocation, const SourcePtr& source, const Progress& progress,
                  bool wantsMaps);

// The far side's part.
Message answerRun(const Message& request, const SourcePtr& source, const Progress& progress);

// Replaces a leading "~/".
std::string underHome(const std::string& path);

}  // namespace fluxscope
