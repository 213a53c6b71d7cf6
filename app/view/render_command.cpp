#include "app/view/render_command.h"

#include <algorithm>
#include <iostream>

#include "analysis/operation/selection.h"
#include "app/workspace/workspace_file.h"
#include "render/frame/picture_file.h"
#include "render/frame/renderer.h"
#include "render/scene/defaults.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

Scene sceneForSource(const Source& source, const Arguments& arguments) {
    Scene scene = defaultScene(source, 0, arguments.text("var"));
    const FieldInfo& field = source.field(scene.layers[0].variable)->info();
    if (!arguments.has("var") && source.fields.size() > 1)
        std::cerr << "note: This is " << field.name << "; --var picks another variable.\n";
    if (scene.layers.size() > 1 && field.positive == Positive::Unknown) {
        std::cerr << "note: Flux particles need the flux's sign: give --set " << field.name
                  << ".positive=up or down.\n";
        scene.layers.pop_back();
    }
    if (arguments.has("depth")) {
        chooseLevel(field, arguments);  // throws if the field does not reach it
        scene.layers[0].kind = Layer::Kind::Slice;
        scene.layers[0].depthM = arguments.number("depth");
        if (scene.view == ViewKind::Box) scene.view = ViewKind::Map;
    } else if (arguments.text("view") == "volume" && scene.layers[0].kind != Layer::Kind::Volume) {
        scene.layers = {defaultLayer(Layer::Kind::Volume, source, 0, field.name)};
    }
    return scene;
}

void chooseTime(Scene& scene, std::span<const SourcePtr> sources, const Arguments& arguments) {
    const FieldPtr timeline = timelineField(scene, sources);
    if (!timeline) throw Error("nothing in this picture has a time axis", "leave out --time");
    const StepRange steps = chooseSteps(timeline->info(), arguments);
    if (steps.count > 1) std::cerr << "note: --time holds " << steps.count << " steps; the first is drawn.\n";
    scene.time = steps.first;
}

}  // namespace

void runRender(const Command& command) {
    const Invocation& invocation = command.invocation;
    const Arguments arguments(operation("render").parameters, invocation.arguments);
    checkPictureFile(arguments.text("output"));

    std::vector<SourcePtr> sources;
    Scene scene;
    if (const auto file = workspaceNamedBy(invocation.source)) {
        if (arguments.has("var") || arguments.has("depth") || !invocation.source.overrides.empty()) {
            throw Error("a workspace has its own variables, depths and metadata",
                        "leave out --var, --depth and --set");
        }
        const Workspace workspace = loadWorkspace(*file);
        for (const SourceSpec& spec : workspace.sources) sources.push_back(openSource(spec));
        scene = sceneOf(workspace);
    } else {
        sources = {openSource(invocation.source)};
        scene = sceneForSource(*sources[0], arguments);
    }
    if (const std::string view = arguments.text("view"); !view.empty()) {
        scene.view = view == "map" ? ViewKind::Map : view == "globe" ? ViewKind::Globe : ViewKind::Box;
    }
    if (arguments.has("theme")) scene.dark = arguments.text("theme") == "dark";
    if (arguments.has("time")) chooseTime(scene, sources, arguments);

    const auto [width, height] = arguments.size("size");
    if (1.0 * width * height > 7e7)
        throw Error("a picture may have at most 70 million pixels", "give a smaller --size");
    // Words and lines grow with the picture.
    const double pixelRatio = std::max(1.0, std::min(width / 1280.0, height / 720.0));
    Renderer renderer({});
    const Frame frame = renderer.draw(scene, sources, {{width, height}, pixelRatio});
    if (frame.gpuFailed) std::cerr << "note: This was drawn on the " << frame.backEnd << ".\n";
    for (const LayerStatus& layer : frame.layers) {
        if (!layer.note.empty()) std::cerr << "note: " << layer.note << '\n';
    }
    savePicture(frame.image, arguments.text("output"), commandLine(invocation));
}

}  // namespace fluxscope
