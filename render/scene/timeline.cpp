#include "render/scene/timeline.h"

#include <algorithm>
#include <cmath>

#include "analysis/advection/drift.h"
#include "data/align/time_means.h"
#include "render/chart/chart.h"

namespace fluxscope {
namespace {

Moment momentAt(double step, int count) {
    const double held = std::clamp(step, 0.0, count - 1.0);
    const int before = static_cast<int>(held);
    return {before, held > before ? before + 1 : before, static_cast<float>(held - before)};
}

// Calendars meet by their months, so that February 30 has a place in any of them.
double secondsIn(const FieldInfo& field, const TimeAxis& timeline, double time) {
    return fromMonths(field.time->calendar,
                      monthsWithin(field, toMonths(timeline.calendar, secondsAt(timeline, time))));
}

}  // namespace

bool reachesDate(const FieldInfo& field, const Field* timeline, double time) {
    if (!field.time || !timeline) return true;
    const double seconds = secondsIn(field, *timeline->info().time, time);
    return seconds >= field.time->steps.front().begin - 1 && seconds <= field.time->steps.back().end + 1;
}

FieldPtr baseField(const Layer& layer, std::span<const SourcePtr> sources) {
    if (layer.source < 0 || layer.source >= std::ssize(sources) || !sources[layer.source]) return nullptr;
    const Source& source = *sources[layer.source];
    return layer.kind == Layer::Kind::Tracers ? currentsOf(source).east : source.reported(layer.variable);
}

FieldPtr timelineField(const Scene& scene, std::span<const SourcePtr> sources) {
    for (const Layer& layer : scene.layers) {
        if (!layer.visible && layer.source != scene.layers[0].source) continue;
        try {
            if (FieldPtr field = baseField(layer, sources); field && field->info().time) return field;
        } catch (const Error&) {
            continue;  // the layer's own status reports it
        }
    }
    return nullptr;
}

double secondsAt(const TimeAxis& axis, double step) {
    const Moment moment = momentAt(step, static_cast<int>(axis.steps.size()));
    return std::lerp(axis.steps[moment.before].instant, axis.steps[moment.after].instant, moment.share);
}

int nearestStep(const TimeAxis& axis, double months) {
    const double seconds = fromMonths(axis.calendar, months);
    return static_cast<int>(
        std::ranges::min_element(axis.steps, {},
                                 [&](const TimeStep& step) { return std::abs(step.instant - seconds); }) -
        axis.steps.begin());
}

Moment momentOf(const FieldInfo& field, const Field* timeline, double time) {
    if (!field.time || !timeline) return {};
    const TimeAxis& axis = *timeline->info().time;
    if (axis == *field.time) return momentAt(time, field.stepCount());

    const double seconds = secondsIn(field, axis, time);
    const std::vector<TimeStep>& steps = field.time->steps;
    const auto after = std::ranges::upper_bound(steps, seconds, {}, &TimeStep::instant);
    if (after == steps.begin() || after == steps.end())
        return momentAt(after - steps.begin(), field.stepCount());
    const auto before = after - 1;
    return momentAt(before - steps.begin() + (seconds - before->instant) / (after->instant - before->instant),
                    field.stepCount());
}

double monthsWithin(const FieldInfo& field, double months) {
    if (!repeatsYearly(field)) return months;
    return months -
           12 * std::floor((months - toMonths(field.time->calendar, field.time->steps[0].begin)) / 12);
}

LonLat middleOf(const Scene& scene, std::span<const SourcePtr> sources) try {
    const FieldPtr first = scene.layers.empty() ? nullptr : baseField(scene.layers[0], sources);
    return first ? Chart::around(*first->info().grid).placeAt({0.5, 0.5}) : LonLat();
} catch (const Error&) {
    return {};  // the layer's own status reports it
}

}  // namespace fluxscope
