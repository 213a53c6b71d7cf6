#include "app/output/composer.h"

#include <QFontDatabase>

#include "analysis/operation/selection.h"
#include "app/workspace/drawn_shapes.h"
#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/field/derived.h"
#include "data/grid/shape.h"
#include "render/figure/view_drawing.h"
#include "render/map/map_drawing.h"
#include "render/plot/plot_drawing.h"
#include "render/scene/defaults.h"
#include "render/scene/labels.h"

namespace fluxscope {

struct Composer::Subject {
    const Workspace& workspace;
    const Panel& panel;
    bool isFrame;
    FieldPtr timeline;

    const Analysis& analysis() const { return workspace.analyses.at(panel.analysis); }
    int source() const { return panel.analysis >= 0 ? analysis().source : panel.source; }
    std::optional<double> nowMonths() const {
        if (!timeline) return {};
        const TimeAxis& axis = *timeline->info().time;
        return toMonths(axis.calendar, secondsAt(axis, workspace.scene.time));
    }
};

namespace {

// Currents that run along a turned grid would point the wrong way.
void turnArrows(Panel& panel, const FieldInfo& east, const Source& source) {
    const std::string names = lowerCase(east.name + " " + east.standardName + " " + east.longName);
    if (contains(names, "east") || contains(names, "zonal")) return;
    const std::string pair = panel.east + " and " + panel.north;
    if (source.currents && source.currents->east->info().assumptions.back().starts_with(pair + " ")) {
        std::tie(panel.east, panel.north) = std::pair("current_east", "current_north");
    } else if (east.grid->kind() == Grid::Kind::Curvilinear || east.grid->kind() == Grid::Kind::Projected) {
        throw Error(pair + " may run along the grid, and arrows need east and north",
                    "choose current_east and current_north, or if they do point so, --set " + east.name +
                        ".long_name to say eastward");
    }
}

std::vector<Path> outlinesOf(const Panel& panel, const Source& source) {
    std::vector<Path> outlines;
    for (const std::string& text : panel.regions) {
        for (const Region& region : regionsFromText(text, source.spec.overrides)) {
            if (!region.shape)
                throw Error("the mask " + text + " has no outline", "give polygons, or draw it as contours");
            std::ranges::copy(region.shape->rings(), std::back_inserter(outlines));
        }
    }
    return outlines;
}

}  // namespace

void Composer::note(const std::string& text) {
    if (!text.empty() && std::ranges::count(notes_, text) == 0) notes_.push_back(text);
}

std::shared_ptr<const Result> Composer::resultOf(const Subject& subject, QString& remark) {
    const SourcePtr& source = sources_.at(subject.source());
    Invocation invocation = drawnInvocationOf(subject.workspace, subject.analysis());
    const std::string& time = subject.panel.time;
    if (const TimeAxis* axis = timeAxisOf(*source, subject.analysis());
        axis &&
        (isOfOneTime(invocation.operation) || (subject.panel.kind == Panel::Kind::Plot && !time.empty()))) {
        if (time.empty() && subject.nowMonths())
            invocation.arguments.try_emplace("time",
                                             stepText(*axis, nearestStep(*axis, *subject.nowMonths())));
        if (!time.empty()) invocation.arguments["time"] = time == "all" ? "" : time;
        remark = spanLabel({.time = *axis}, selectSteps(*axis, invocation.arguments["time"]));
        if (invocation.arguments["time"].empty()) invocation.arguments.erase("time");
    }

    return materials_.results.get({invocation, source}, [&] {
        return std::make_shared<const Result>(runOperation(invocation, source, {progress_.stop}, true));
    });
}

DrawingPtr Composer::mapOf(const Subject& subject) {
    Panel panel = subject.panel;
    const Source& source = *sources_.at(subject.source());
    QString remark;
    const auto result = panel.analysis >= 0 ? resultOf(subject, remark) : std::make_shared<const Result>();

    if (panel.analysis >= 0 && panel.variable.empty() && result->maps.empty() &&
        subject.analysis().arguments.contains("var"))
        panel.variable = subject.analysis().arguments.at("var");
    if (!panel.east.empty()) turnArrows(panel, fieldOfMap(*result, source, panel.east)->info(), source);
    const FieldPtr lead = fieldOfMap(*result, source, panel.variable);
    const FieldInfo& info = lead->info();
    const auto base = materials_.bases.get(
        {panel.map, info.grid}, [&] { return std::make_shared<const MapBase>(panel.map, *info.grid); });
    const auto stepsOf = [&](const FieldInfo& of) {
        return selectSteps(*of.time, panel.time == "all" ? "" : panel.time);
    };
    const auto momentIn = [&](const FieldInfo& of) {
        const Moment moment = panel.time.empty()
                                  ? momentOf(of, subject.timeline.get(), subject.workspace.scene.time)
                                  : Moment();
        return subject.isFrame && !of.attributes.contains("flag_values")
                   ? moment
                   : Moment{moment.nearest(), moment.nearest()};
    };
    const auto read = [&](const std::string& name) {
        const FieldPtr stored = fieldOfMap(*result, source, name);
        const FieldPtr map = materials_.maps.get({stored, panel.time, panel.depthM}, [&] {
            const FieldPtr level = mapAt(asShown(stored), stored->info().depth ? panel.depthM : std::nullopt);
            const bool isMean = !panel.time.empty() && level->info().time;
            return isMean ? remembering(meanOver(level, stepsOf(level->info()))) : level;
        });
        return MapValues(*map, momentIn(map->info()), base->frame);
    };
    MapLayers layers = mapLayersOf(panel, read);
    layers.outlines = outlinesOf(panel, source);
    if (panel.analysis >= 0) {
        std::vector<Path> marks = result->plot.kind == Plot::Kind::Paths
                                      ? trailsOf(result->table, Calendar::Standard, std::nullopt)
                                  : info.attributes.contains("contour_interval") ? std::vector<Path>()
                                                                                 : result->outlines;
        for (const DrawnShape& shape :
             marks.empty() ? shapesOf(subject.analysis()) : std::vector<DrawnShape>())
            marks.push_back(shape.outline());
        layers.outlines.insert(layers.outlines.end(), marks.begin(), marks.end());
    }
    const auto drawing = std::make_shared<MapDrawing>(panel, base, std::move(layers));
    if (drawing->samples.colours.empty() && !subject.isFrame)
        throw Error("every value of " + info.name + " is missing on this map",
                    "choose another time, depth or extent");
    QStringList words;
    const Moment moment = momentIn(info);
    if (info.time && (!subject.isFrame || subject.workspace.film.dateStamp))
        words << (moment.share > 0
                      ? dateLabel(info, moment.before + moment.share)
                      : spanLabel(info, panel.time.empty() ? StepRange{moment.before, 1} : stepsOf(info)));
    if (info.levelCount() > 1) words << levelLabel(info, panel.depthM);
    if (const auto& east = drawing->layers().east; east && info.levelCount() < 2) {
        const QString level = levelLabel(fieldOfMap(*result, source, panel.east)->info(), panel.depthM);
        if (!level.isEmpty()) words << "arrows at " + level;
    }
    if (panel.time.empty() && info.stepCount() > 1 &&
        !reachesDate(info, subject.timeline.get(), subject.workspace.scene.time))
        note(info.name + " has no data at the timeline's date, and shows its nearest step.");
    drawing->remark = words.join(", ");
    return drawing;
}

DrawingPtr Composer::plotOf(const Subject& subject) {
    if (subject.panel.analysis < 0) throw Error("a plot needs an analysis", "choose one");
    QString remark;
    const auto result = resultOf(subject, remark);
    if (!hasPlot(*result)) throw Error(subject.analysis().operation + " has no plot", "draw its map");
    const TimeAxis* axis = timeAxisOf(*sources_[subject.source()], subject.analysis());
    const auto drawing =
        std::make_shared<PlotDrawing>(subject.panel, *result, axis ? axis->calendar : Calendar::Standard,
                                      subject.isFrame ? subject.nowMonths() : std::nullopt);
    drawing->remark = remark;
    return drawing;
}

Frame Composer::draw(const Scene& scene, const FrameRequest& request) {
    if (!renderer_) renderer_.emplace(Renderer::Options());
    Frame frame = renderer_->draw(scene, sources_, request);
    if (frame.gpuFailed) note("This was drawn on the " + frame.backEnd + ".");
    for (const LayerStatus& layer : frame.layers) note(layer.note);
    return frame;
}

DrawingPtr Composer::viewOf(const Subject& subject) {
    Scene scene = subject.panel.scene ? *subject.panel.scene : sceneOf(subject.workspace);
    const FieldPtr timeline = timelineField(scene, sources_);
    if (subject.isFrame) scene.time = subject.workspace.scene.time;
    if (timeline && !subject.panel.time.empty()) {
        const StepRange steps =
            selectSteps(*timeline->info().time, subject.panel.time == "all" ? "" : subject.panel.time);
        if (steps.count > 1)
            throw Error("a 3D view shows one step, not " + subject.panel.time, "give one date");
        scene.time = steps.first;
    }
    scene.dark = subject.workspace.page.dark;
    const auto drawing = std::make_shared<ViewDrawing>(
        subject.panel.aspect, subject.workspace.page.transparent,
        [this, scene, isKept = !subject.isFrame](FrameRequest request) {
            request.hasDate = false;  // it goes into the heading
            const auto make = [&] { return draw(scene, request); };
            return isKept ? materials_.views.get(
                                {scene, sources_, request.size, request.pixelRatio, request.background}, make)
                          : make();
        });
    if (timeline && (!subject.isFrame || subject.workspace.film.dateStamp))
        drawing->remark = dateLabel(timeline->info(), scene.time);
    return drawing;
}

std::vector<DrawingPtr> Composer::drawingsOf(const Workspace& workspace, bool isFrame) {
    if (std::ranges::count(sources_, nullptr) > 0) throw Error("a source is not open yet");
    const ErrandScope errand(progress_.stop);
    if (const std::string& font = workspace.page.font;
        !font.empty() && !QFontDatabase::hasFamily(QString::fromStdString(font)))
        note("The font " + font + " is not installed, so another stands in for it.");
    std::vector<DrawingPtr> drawings;
    for (const Panel& panel : workspace.page.panels) {
        progress_.throwIfCancelled();
        const Subject subject = {workspace, panel, isFrame, timelineOf(workspace, sources_)};
        try {
            drawings.push_back(panel.kind == Panel::Kind::Map    ? mapOf(subject)
                               : panel.kind == Panel::Kind::Plot ? plotOf(subject)
                                                                 : viewOf(subject));
        } catch (const Error& error) {
            if (workspace.page.panels.size() == 1) throw;
            throw error.after("in panel " + std::string(1, 'a' + drawings.size()) + ", ");
        }
    }
    return drawings;
}

FieldPtr timelineOf(const Workspace& workspace, std::span<const SourcePtr> sources) {
    Scene scene = workspace.scene;
    for (const Panel& panel : workspace.page.panels) {
        const int source = panel.analysis >= 0 ? workspace.analyses[panel.analysis].source : panel.source;
        if (panel.kind == Panel::Kind::View || !sources[source]) continue;
        for (const std::string& name : {panel.variable, leadingField(*sources[source])->info().name})
            scene.layers.push_back({.source = source, .variable = name});
    }
    return timelineField(scene, sources);
}

Invocation drawnInvocationOf(const Workspace& workspace, const Analysis& analysis) {
    if (runsOnlyWhenAsked(operation(analysis.operation)))
        throw Error(analysis.operation + " has nothing to draw", "choose another analysis");
    Invocation invocation = invocationOf(workspace, analysis);
    invocation.arguments.erase("output");
    return invocation;
}

FieldPtr fieldOfMap(const Result& result, const Source& source, const std::string& name) {
    const auto own = std::ranges::find_if(
        result.maps, [&](const FieldPtr& map) { return name.empty() || map->info().name == name; });
    return own != result.maps.end()
               ? *own
               : source.reported(name.empty() ? leadingField(source)->info().name : name);
}

Panel mapPanelOf(const Scene& scene) {
    const auto layer = std::ranges::find_if(
        scene.layers, [](const Layer& each) { return each.visible && each.hasColours(); });
    if (layer == scene.layers.end()) return {};
    return {.source = layer->source,
            .variable = layer->variable,
            .depthM = layer->kind == Layer::Kind::Slice && layer->depthM != 0 ? std::optional(layer->depthM)
                                                                              : std::nullopt,
            .shading = {.colourMap = layer->colourMap, .range = layer->range}};
}

Panel viewPanelOf(const Scene& scene) { return {.kind = Panel::Kind::View, .scene = scene}; }

}  // namespace fluxscope
