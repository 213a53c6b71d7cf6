// The workspace is a value: everything that the window edits and that `render` draws.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "analysis/operation/operation.h"
#include "render/scene/film.h"
#include "render/scene/page.h"

namespace fluxscope {

struct Analysis {
    std::string operation;
    int source = 0;
    std::map<std::string, std::string> arguments;
    bool operator==(const Analysis&) const = default;
};

struct Workspace {
    std::vector<SourceSpec> sources;
    Scene scene;
    double stepsPerSecond = 0.5;  // of playback
    std::vector<Analysis> analyses;
    Page page;
    Film film;
    bool operator==(const Workspace&) const = default;
};

// One path or glob for all of its files, to write before ":VARIABLE".
std::string pathOf(const SourceSpec& source);

// What is set for other sources holds for the inputs that come from them.
Invocation invocationOf(const Workspace& workspace, const Analysis& analysis);

// The scene, with the drawn shapes of the analyses outlined.
Scene sceneOf(const Workspace& workspace);

// That of its variable, or else of the source's first that has one; null if none has.
const TimeAxis* timeAxisOf(const Source& source, const Analysis& analysis);

// As --time takes it.
std::string stepText(const TimeAxis& axis, int step);

// Whether it gives one picture for all its steps, and so can give that for the step on show.
bool isOfOneTime(const std::string& operation);

// Each also removes what depends on it.
void removeSource(Workspace& workspace, int source);
void removeAnalysis(Workspace& workspace, int analysis);
void removeLayer(Workspace& workspace, int layer);

}  // namespace fluxscope
