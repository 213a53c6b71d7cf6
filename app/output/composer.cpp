#include "app/output/composer.h"

#include "analysis/operation/selection.h"
#include "app/workspace/drawn_shapes.h"
#include "data/align/time_means.h"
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

// Of all its steps: "2021-07", "2021", or "2000-01 to 2014-12".
QString spanLabel(const TimeAxis& axis) {
    const QString first = dateLabel(axis, 0), last = dateLabel(axis, axis.steps.size() - 1.0);
    if (first == last) return first;
    const double begin = toMonths(axis.calendar, axis.steps.front().begin) / 12,
                 end = toMonths(axis.calendar, axis.steps.back().end) / 12;
    if (!axis.hasEpoch || std::abs(begin - std::round(begin)) + std::abs(end - std::round(end)) > 1e-6)
        return first + " to " + last;
    return QString::number(qRound(begin)) + (end - begin > 1.5 ? "–" + QString::number(qRound(end) - 1) : "");
}

QString spanLabel(const TimeAxis& axis, StepRange steps) {
    if (steps.count == 1 && axis.steps[steps.first].durationSeconds() < 32 * secondsPerDay)
        return dateLabel(axis, steps.first);
    TimeAxis part = axis;
    part.steps.assign(axis.steps.begin() + steps.first, axis.steps.begin() + steps.first + steps.count);
    // One long step is named by its ends.
    const TimeStep only = part.steps[0];
    if (steps.count == 1)
        part.steps = {{only.begin, only.begin, only.begin}, {only.end - 1, only.end, only.end}};
    return spanLabel(part);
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
    if (const TimeAxis* axis = timeAxisOf(*source, subject.analysis());
        axis && isOfOneTime(invocation.operation)) {
        const std::string& time = subject.panel.time;
        if (time.empty() && subject.nowMonths())
            invocation.arguments.try_emplace("time",
                                             stepText(*axis, nearestStep(*axis, *subject.nowMonths())));
        if (!time.empty()) invocation.arguments["time"] = time == "all" ? "" : time;
        remark = spanLabel(*axis, selectSteps(*axis, invocation.arguments["time"]));
        if (invocation.arguments["time"].empty()) invocation.arguments.erase("time");
    }
    return materials_.results.get({invocation, source}, [&] {
        return std::make_shared<const Result>(runOperation(invocation, source, {progress_.stop}, true));
    });
}

DrawingPtr Composer::mapOf(const Subject& subject) {
    const Panel& panel = subject.panel;
    const Source& source = *sources_.at(subject.source());
    QString remark;
    const auto result = panel.analysis >= 0 ? resultOf(subject, remark) : std::make_shared<const Result>();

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
            const FieldPtr level = mapAt(stored, stored->info().depth ? panel.depthM : std::nullopt);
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
        words << (moment.share > 0 ? dateLabel(*info.time, moment.before + moment.share)
                                   : spanLabel(*info.time, panel.time.empty() ? StepRange{moment.before, 1}
                                                                              : stepsOf(info)));
    if (info.levelCount() > 1) words << levelLabel(info, panel.depthM);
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
    if (subject.isFrame) scene.time = subject.workspace.scene.time;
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
    const FieldPtr timeline = timelineField(scene, sources_);
    if (timeline && (!subject.isFrame || subject.workspace.film.dateStamp))
        drawing->remark = dateLabel(*timeline->info().time, scene.time);
    return drawing;
}

std::vector<DrawingPtr> Composer::drawingsOf(const Workspace& workspace, bool isFrame) {
    if (std::ranges::count(sources_, nullptr) > 0) throw Error("a source is not open yet");
    const ErrandScope errand(progress_.stop);
    std::vector<DrawingPtr> drawings;
    for (const Panel& panel : workspace.page.panels) {
        progress_.throwIfCancelled();
        const Subject subject = {workspace, panel, isFrame, timelineField(workspace.scene, sources_)};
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

Invocation drawnInvocationOf(const Workspace& workspace, const Analysis& analysis) {
    if (onlyWrites(operation(analysis.operation)))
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
    const auto layer = std::ranges::find_if(scene.layers, [](const Layer& each) {
        return each.visible && !each.variable.empty() && each.kind != Layer::Kind::FluxParticles;
    });
    if (layer == scene.layers.end()) return {};
    return {.source = layer->source,
            .variable = layer->variable,
            .depthM = layer->kind == Layer::Kind::Slice && layer->depthM != 0 ? std::optional(layer->depthM)
                                                                              : std::nullopt,
            .shading = {.colourMap = layer->colourMap, .range = layer->range}};
}

Panel viewPanelOf(const Scene& scene) { return {.kind = Panel::Kind::View, .scene = scene}; }

}  // namespace fluxscope
