#include "app/workspace/workspace.h"

#include "app/workspace/drawn_shapes.h"
#include "data/core/text.h"

namespace fluxscope {

std::string pathOf(const SourceSpec& source) {
    if (source.paths.size() == 1) return source.paths[0];
    const std::string& first = source.paths[0];
    std::string folder = first.substr(0, first.rfind('/') + 1);
    if (!std::ranges::all_of(source.paths, [&](const std::string& path) { return path.starts_with(folder); }))
        folder.clear();
    std::vector<std::string> names = source.paths;
    for (std::string& name : names) name.erase(0, folder.size());
    return folder + "{" + join(names, ",") + "}";
}

Invocation invocationOf(const Workspace& workspace, const Analysis& analysis) {
    Invocation invocation = {analysis.operation, workspace.sources.at(analysis.source), analysis.arguments};
    for (const SourceSpec& other : workspace.sources) {
        const std::string prefix = pathOf(other) + ":";
        if (std::ranges::none_of(analysis.arguments,
                                 [&](const auto& entry) { return contains(entry.second, prefix); }))
            continue;
        for (const auto& [key, value] : other.overrides) {
            if (!contains(key, ":")) invocation.source.overrides.emplace(prefix + key, value);
        }
    }
    return invocation;
}

Scene sceneOf(const Workspace& workspace) {
    Scene scene = workspace.scene;
    for (const Analysis& analysis : workspace.analyses) {
        for (const DrawnShape& shape : shapesOf(analysis)) scene.outlines.push_back(shape.outline());
    }
    return scene;
}

const TimeAxis* timeAxisOf(const Source& source, const Analysis& analysis) {
    const TimeAxis* axis = nullptr;
    for (const FieldPtr& field : source.fields) {
        const bool isOwn =
            analysis.arguments.contains("var") && analysis.arguments.at("var") == field->info().name;
        if (isOwn || (!axis && field->info().time))
            axis = field->info().time ? &*field->info().time : nullptr;
        if (isOwn) break;
    }
    return axis;
}

std::string stepText(const TimeAxis& axis, int step) {
    return axis.hasEpoch ? timeText(axis, axis.steps[step].instant) : "step:" + std::to_string(step);
}

bool isOfOneTime(const std::string& operation) {
    return isOneOf(operation, {"profile", "section", "zonal", "histogram"});
}

void removeSource(Workspace& workspace, int source) {
    for (int k = std::ssize(workspace.analyses) - 1; k >= 0; --k) {
        if (workspace.analyses[k].source == source) removeAnalysis(workspace, k);
    }
    for (int k = std::ssize(workspace.scene.layers) - 1; k >= 0; --k) {
        if (workspace.scene.layers[k].source == source) removeLayer(workspace, k);
    }
    std::erase_if(workspace.page.panels, [&](Panel& panel) {
        if (panel.scene)
            std::erase_if(panel.scene->layers, [&](const Layer& layer) { return layer.source == source; });
        return panel.kind == Panel::Kind::View ? panel.scene && panel.scene->layers.empty()
                                               : panel.analysis < 0 && panel.source == source;
    });
    const auto renumber = [source](auto& items) {
        for (auto& item : items) item.source = std::max(item.source - (item.source >= source ? 1 : 0), 0);
    };
    workspace.sources.erase(workspace.sources.begin() + source);
    renumber(workspace.scene.layers), renumber(workspace.analyses), renumber(workspace.page.panels);
    for (Panel& panel : workspace.page.panels) {
        if (panel.scene) renumber(panel.scene->layers);
    }
}

void removeAnalysis(Workspace& workspace, int analysis) {
    workspace.analyses.erase(workspace.analyses.begin() + analysis);
    std::erase_if(workspace.page.panels, [&](const Panel& panel) { return panel.analysis == analysis; });
    for (Panel& panel : workspace.page.panels) panel.analysis -= panel.analysis > analysis ? 1 : 0;
}

void removeLayer(Workspace& workspace, int layer) {
    workspace.scene.layers.erase(workspace.scene.layers.begin() + layer);
    for (Keyframe& key : workspace.film.keyframes) {
        if (layer < std::ssize(key.layers)) key.layers.erase(key.layers.begin() + layer);
    }
}

}  // namespace fluxscope
