#include "analysis/cluster/parts.h"
#include "analysis/operation/selection.h"
#include "app/output/export.h"
#include "app/view/commands.h"
#include "app/workspace/workspace_paths.h"
#include "data/core/text.h"
#include "render/figure/page_file.h"
#include "render/scene/defaults.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

const std::vector<std::string> mapOptions = {"projection", "meridian", "extent", "log", "steps", "smooth"};

bool hasAny(const Arguments& arguments, const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) { return arguments.has(name); });
}

std::optional<Range> rangeIn(const Arguments& arguments) {
    if (!arguments.has("range")) return {};
    const std::vector<double> ends = parseNumbers(arguments.text("range"));
    if (ends.size() != 2) throw Error("--range cannot be '" + arguments.text("range") + "'", "give LOW,HIGH");
    return Range{ends[0], ends[1]};
}

Scene sceneForSource(const Source& source, const Arguments& arguments, bool isMap,
                     std::vector<std::string>& notes) {
    Scene scene = defaultScene(source, 0, arguments.text("var"));
    const FieldInfo& field = source.field(scene.layers[0].variable)->info();
    if (!arguments.has("var") && std::ranges::count_if(source.fields, [](const FieldPtr& each) {
                                     return !each->info().isCompanion();
                                 }) > 1)
        notes.push_back("This is " + field.name + "; --var picks another variable.");
    if (scene.layers.size() > 1 && field.positive == Positive::Unknown) {
        if (!isMap)
            notes.push_back("Flux particles need the flux's sign: give --set " + field.name +
                            ".positive=up or down.");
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
    if (arguments.has("colours")) scene.layers[0].colourMap = arguments.text("colours");
    scene.layers[0].range = rangeIn(arguments);
    return scene;
}

Panel mapForSource(const Scene& scene, const Arguments& arguments) {
    Panel panel = mapPanelOf(scene);
    panel.shading.logarithmic = arguments.has("log");
    panel.shading.steps = static_cast<int>(arguments.numberIfGiven("steps").value_or(0));
    panel.shading.smooth = arguments.has("smooth");
    panel.map = {.projection = arguments.text("projection"),
                 .centralLon = arguments.numberIfGiven("meridian"),
                 .extent = boxFromText(arguments.text("extent"))};
    if (arguments.has("extent") && !panel.map.extent)
        throw Error("--extent cannot be '" + arguments.text("extent") + "'", "give WEST,SOUTH,EAST,NORTH");
    return panel;
}

// Of a source, or of a workspace's view.
void makePage(Workspace& workspace, bool isMap, const Arguments& arguments) {
    workspace.page = {
        .panels = {isMap ? mapForSource(workspace.scene, arguments) : Panel{.kind = Panel::Kind::View}}};
}

void chooseTime(Export& job, bool isFilm, bool isOwnMap, const Arguments& arguments,
                std::vector<std::string>& notes) {
    const FieldPtr timeline = timelineOf(job.workspace, job.sources);
    if (!timeline) throw Error("nothing in this picture has a time axis", "leave out --time");
    const StepRange steps = chooseSteps(timeline->info(), arguments);
    job.workspace.scene.time = steps.first;
    job.workspace.film.steps = {1.0 * steps.first, steps.first + steps.count - 1.0};
    if (isFilm || steps.count == 1) return;
    if (isOwnMap) job.workspace.page.panels[0].time = arguments.text("time");
    notes.push_back("--time holds " + counted(steps.count, "step") +
                    (isOwnMap ? "; their mean is drawn." : "; the first is drawn."));
}

void chooseSizes(Export& job, const Arguments& arguments) {
    Page& page = job.workspace.page;
    Film& film = job.workspace.film;
    const double width = arguments.numberIfGiven("width").value_or(page.widthMm);
    page.heightMm *= width / std::exchange(page.widthMm, width);
    page.dpi = arguments.numberIfGiven("dpi").value_or(page.dpi);
    page.transparent |= arguments.has("transparent");
    film.seconds = arguments.numberIfGiven("seconds").value_or(film.seconds);
    film.framesPerSecond = arguments.numberIfGiven("fps").value_or(film.framesPerSecond);
    film.orbitDegrees = arguments.numberIfGiven("orbit").value_or(film.orbitDegrees);
    if (!arguments.has("size")) return;
    if (arguments.has("dpi")) throw Error("--size and --dpi both set the number of pixels", "give one");
    std::tie(film.width, film.height) = arguments.size("size");
    job.viewSize = {film.width, film.height};
    page.heightMm = page.widthMm * film.height / film.width;
    page.dpi = film.width / page.widthMm * 25.4;
}

}  // namespace

Spread planRender(const Invocation& invocation, const Progress& progress) {
    const Arguments arguments = Arguments::of(invocation);
    const PictureFormat format = pictureFormatOf(arguments.text("output"));
    if (!isFilm(format) && hasAny(arguments, {"seconds", "fps", "orbit"}))
        throw Error("only a film has a length and an orbit", "end the name with .mp4 or .gif");
    std::vector<std::string> sourceOptions = mapOptions;
    sourceOptions.insert(sourceOptions.end(), {"var", "depth", "colours", "range"});
    auto [isWorkspace, workspace, sources] = Opened(invocation, arguments, sourceOptions, progress);

    const std::string view = arguments.text("view");
    const bool mustBeMap = hasAny(arguments, mapOptions) || format == PictureFormat::GeoTiff;
    if (mustBeMap && !view.empty() && view != "map")
        throw Error("the " + view + " has no projection, as these options and GeoTIFF need",
                    "leave out --view");
    const bool hasPage =
        view.empty() && !workspace.page.panels.empty() && (!isFilm(format) || workspace.film.showsPage);
    const bool isFigure = mustBeMap || hasAny(arguments, {"width", "dpi", "transparent"}) ||
                          format == PictureFormat::Pdf || format == PictureFormat::Svg;
    std::vector<std::string> notes;
    Scene& scene = workspace.scene;
    const bool prefersMap = mustBeMap || (isFigure && !isWorkspace && (view == "map" || view.empty()));
    if (!isWorkspace) scene = sceneForSource(*sources[0], arguments, prefersMap, notes);
    if (!view.empty())
        scene.view = view == "map" ? ViewKind::Map : view == "globe" ? ViewKind::Globe : ViewKind::Box;
    const bool isOwnMap = !hasPage && prefersMap;
    if (isFigure && !hasPage) makePage(workspace, isOwnMap, arguments);
    if (arguments.has("theme")) scene.dark = workspace.page.dark = arguments.text("theme") == "dark";
    workspace.film.showsPage = hasPage || isFigure;

    Export job = {workspace, sources, arguments.text("output"), arguments.command(), hasPage || isFigure};
    if (arguments.has("time")) chooseTime(job, isFilm(format), isOwnMap, arguments, notes);
    chooseSizes(job, arguments);
    Spread spread = spreadOf(job, progress);
    const auto withNotes = [notes](const auto& run) {
        return [notes, run](const auto&... given) {
            Result result = run(given...);
            result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
            return result;
        };
    };
    if (!invocation.job.empty())
        changePaths(workspace,
                    [&](const std::string& path, bool) { return spread.stamp += stampOf(path), path; });
    spread.whole = withNotes(spread.whole);
    spread.merge = withNotes(spread.merge);
    return spread;
}

}  // namespace fluxscope
