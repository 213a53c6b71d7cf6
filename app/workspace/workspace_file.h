// Workspaces as versioned JSON. docs/workspaces.md describes the format.
#pragma once

#include <filesystem>

#include "app/workspace/workspace.h"

namespace fluxscope {

inline constexpr int workspaceVersion = 2;

// In the file, paths are relative to its folder; in memory they are absolute.
Workspace loadWorkspace(const std::filesystem::path& file);
void saveWorkspace(const Workspace& workspace, const std::filesystem::path& file);

// The path, if the source is one workspace file.
std::optional<std::string> workspaceNamedBy(const SourceSpec& source);

// The built-in demo, which lies beside the programs.
std::filesystem::path demoWorkspace();

// With its paths as they are.
std::string textOf(const Workspace& workspace);

}  // namespace fluxscope
