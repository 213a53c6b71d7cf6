// What a workspace has to publish.
#pragma once

#include "app/output/publish.h"
#include "app/workspace/workspace.h"

namespace fluxscope {

// The maps of its page, or if that has none, its visible layers. `arguments` are those of `publish`.
Site siteOf(const Workspace& workspace, std::span<const SourcePtr> sources, const Arguments& arguments,
            const Progress& progress);

}  // namespace fluxscope
