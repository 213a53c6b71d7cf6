#include "app/window/model/edits.h"

#include <algorithm>

#include "app/window/model/suggestions.h"
#include "data/core/text.h"
#include "data/units/carbon_flux.h"
#include "render/scene/defaults.h"

namespace fluxscope {
namespace {

const FieldInfo* infoOf(const Studio& studio, const Subject& subject) {
    const SourcePtr source = subject.source < 0 ? nullptr : studio.pool.source(subject.source);
    if (!source) return nullptr;
    const auto found = std::ranges::find(source->fields, subject.variable,
                                         [](const FieldPtr& field) { return field->info().name; });
    return found == source->fields.end() ? nullptr : &(*found)->info();
}

// The selected one, unless that is a library's.
Subject fieldSubject(const Studio& studio) {
    std::vector<Subject> candidates = {selectedSubject(studio)};
    for (const Layer& layer : studio.scene().layers) candidates.push_back({layer.source, layer.variable});
    const auto found = std::ranges::find_if(candidates, [&](const Subject& subject) {
        return infoOf(studio, subject) && !studio.pool.source(subject.source)->library;
    });
    return found == candidates.end() ? Subject() : *found;
}

Subject fluxSubject(const Studio& studio) {
    std::vector<Subject> candidates = {selectedSubject(studio)};
    for (const Layer& layer : studio.scene().layers) candidates.push_back({layer.source, layer.variable});
    const auto flux = std::ranges::find_if(candidates, [&](const Subject& subject) {
        const FieldInfo* info = infoOf(studio, subject);
        return info && looksLikeCarbonFlux(*info);
    });
    return flux == candidates.end() ? candidates.front() : *flux;
}

}  // namespace

Subject selectedSubject(const Studio& studio) {
    const int index = studio.selectedLayer();
    Subject subject = {static_cast<int>(studio.document.workspace().sources.size()) - 1};
    if (index >= 0) subject = {studio.scene().layers[index].source, studio.scene().layers[index].variable};
    const SourcePtr source = subject.source < 0 ? nullptr : studio.pool.source(subject.source);
    if (!source || source->fields.empty()) return {};
    if (!infoOf(studio, subject)) subject.variable = leadingField(*source)->info().name;
    return subject;
}

void showVariable(Workspace& workspace, const Source& source, const Subject& subject) {
    Scene& scene = workspace.scene;
    // Stations and tracks go on top of what is there, and stay there.
    const auto isOfPlatforms = [](const Layer& layer) { return layer.kind == Layer::Kind::Platforms; };
    if (source.library && !std::ranges::all_of(scene.layers, isOfPlatforms)) {
        std::erase_if(scene.layers, [&](const Layer& layer) { return layer.source == subject.source; });
        return scene.layers.push_back(defaultScene(source, subject.source, "").layers[0]);
    }
    // Keyframes are of the layers and the steps that go.
    workspace.film.keyframes.clear();
    workspace.film.steps.reset();
    // A variable that was skipped gets a layer too, whose fault then asks for what it lacks.
    const auto asking = std::ranges::find_if(source.skipped, [&](const SkippedVariable& skipped) {
        return subject.variable.empty() ? source.fields.empty() && !skipped.fault.questions.empty()
                                        : skipped.name == subject.variable;
    });
    const Scene fitting =
        asking == source.skipped.end()
            ? defaultScene(source, subject.source, subject.variable)
            : Scene{.layers = {{.source = subject.source, .variable = asking->name}}, .view = ViewKind::Map};
    // Its source's tracers stay. The layers of other sources are kept, hidden.
    std::vector<Layer> kept = scene.layers;
    std::erase_if(kept, [&](const Layer& layer) {
        return layer.source == subject.source && layer.kind != Layer::Kind::Tracers;
    });
    for (Layer& layer : kept)
        layer.visible = layer.visible && (layer.source == subject.source || isOfPlatforms(layer));

    if (scene.layers.empty() || scene.layers.front().source != subject.source) {
        scene = {.view = fitting.view, .dark = scene.dark};
        workspace.stepsPerSecond = Workspace().stepsPerSecond;
    }
    // A surface field can stay on the globe or the map, wherever the user had it.
    if (scene.view == ViewKind::Box || fitting.layers.front().kind == Layer::Kind::Volume)
        scene.view = fitting.view;
    scene.layers = fitting.layers;
    scene.layers.insert(scene.layers.end(), kept.begin(), kept.end());
}

void addLayer(Studio& studio, Layer::Kind kind, const Subject& subject) {
    const FieldInfo* info = infoOf(studio, subject);
    if (!info || studio.pool.source(subject.source)->library) return;
    Layer layer = defaultLayer(kind, *studio.pool.source(subject.source), subject.source,
                               kind == Layer::Kind::Tracers ? "" : subject.variable);
    studio.document.edit([&](Workspace& workspace) {
        Scene& scene = workspace.scene;
        if ((kind == Layer::Kind::Volume || kind == Layer::Kind::Isosurface) && scene.view == ViewKind::Map)
            scene.view = ViewKind::Box;
        // Its own volume would hide it.
        for (Layer& other : scene.layers) {
            if (kind == Layer::Kind::Isosurface && other.kind == Layer::Kind::Volume &&
                other.variable == layer.variable)
                other.visible = false;
        }
        const auto twin = std::ranges::find_if(scene.layers, [&](const Layer& other) {
            return other.source == layer.source && other.variable == layer.variable;
        });
        if (kind == Layer::Kind::Slice && info->levelCount() > 1) {
            layer.depthM = info->depth->depthsM[info->levelCount() / 2];
            // It shares the colours of the layer that it cuts through, and so its colour bar.
            if (twin != scene.layers.end()) {
                const LayerStatus* status = studio.statusOf(static_cast<int>(twin - scene.layers.begin()));
                layer.colourMap = twin->colourMap;
                layer.range = status ? status->range : twin->range;
            }
        }
        scene.layers.push_back(layer);
    });
    studio.selectLayer(static_cast<int>(studio.scene().layers.size()) - 1);
}

void removeSelectedLayer(Studio& studio) {
    const int index = studio.selectedLayer();
    if (index >= 0) studio.document.edit([index](Workspace& workspace) { removeLayer(workspace, index); });
}

void releaseTracers(Studio& studio, const GeoBox& region) {
    const Subject subject = selectedSubject(studio);
    if (subject.source < 0) return;
    int index = studio.selectedLayer();
    studio.document.edit([&](Workspace& workspace) {
        std::vector<Layer>& layers = workspace.scene.layers;
        if (index < 0 || layers[index].kind != Layer::Kind::Tracers) {
            index = static_cast<int>(layers.size());
            layers.push_back({.kind = Layer::Kind::Tracers, .source = subject.source, .count = 600});
        }
        layers[index].release = region;
    });
    studio.selectLayer(index);
}

void addAnalysis(Studio& studio, const std::string& operation, std::map<std::string, std::string> arguments) {
    const Subject subject =
        isOneOf(operation, {"budget", "compare"}) ? fluxSubject(studio) : fieldSubject(studio);
    const FieldInfo* info = infoOf(studio, subject);
    if (!info) return;
    const int index = studio.selectedLayer();
    const Layer layer = index >= 0 ? studio.scene().layers[index] : Layer();
    const bool isDeepSlice = layer.kind == Layer::Kind::Slice && info->levelCount() > 1 &&
                             layer.depthM > info->depth->depthsM.front();
    suggestArguments(fluxscope::operation(operation), *studio.pool.source(subject.source), *info,
                     isDeepSlice ? std::optional(layer.depthM) : std::nullopt, arguments);
    studio.document.edit(
        [&](Workspace& workspace) { workspace.analyses.push_back({operation, subject.source, arguments}); });
}

int librarySource(const Studio& studio) {
    const auto isLibrary = [&](int index) {
        return index >= 0 && studio.pool.source(index) && studio.pool.source(index)->library;
    };
    int index = static_cast<int>(studio.document.workspace().sources.size()) - 1;
    while (index >= 0 && !isLibrary(index)) --index;
    return isLibrary(selectedSubject(studio).source) ? selectedSubject(studio).source : index;
}

void addLibraryAnalysis(Studio& studio, const std::string& operation, const std::string& variable) {
    Analysis analysis = {operation, librarySource(studio)};
    if (analysis.source < 0) return;
    const SourcePtr library = studio.pool.source(analysis.source);
    const Subject field = fieldSubject(studio);
    const FieldInfo* info = infoOf(studio, field);
    analysis.arguments = suggestedForLibrary(operation, *library, variable, info);
    if (operation == "matchup" && info) analysis.source = field.source;
    studio.document.edit([&](Workspace& workspace) { workspace.analyses.push_back(analysis); });
}

std::string regionText(const GeoBox& region) {
    const auto placeText = [](LonLat place) {
        return numberText(place.lon, 7) + "," + numberText(place.lat, 7);
    };
    return placeText({region.west, region.south}) + "," + placeText({region.east, region.north});
}

}  // namespace fluxscope
