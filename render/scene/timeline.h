// From a scene's time to the steps of each field.
#pragma once

#include <span>

#include "data/source/source.h"
#include "render/scene/scene.h"

namespace fluxscope {

// The field whose steps Scene::time counts: the first layer's that has any. Null if none has.
FieldPtr timelineField(const Scene& scene, std::span<const SourcePtr> sources);

// The field that a layer stands on: its variable, or for tracers the eastward current. Null if its source is
// not open; throws if the source lacks it.
FieldPtr baseField(const Layer& layer, std::span<const SourcePtr> sources);

double secondsAt(const TimeAxis& axis, double step);

// To a date in months since year 0.
int nearestStep(const TimeAxis& axis, double months);

struct Moment {
    int before = 0;
    int after = 0;  // equal to `before` on a step
    float share = 0;
    bool operator==(const Moment&) const = default;

    int nearest() const { return share < 0.5F ? before : after; }
};

// The field's steps at the timeline's date, held at its ends. `timeline` may be null.
Moment momentOf(const FieldInfo& field, const Field* timeline, double time);

// False if that date is before the field's first step or after its last.
bool reachesDate(const FieldInfo& field, const Field* timeline, double time);

// The same date, but in a climatology's own year.
double monthsWithin(const FieldInfo& field, double months);

// Where a camera with no target looks.
LonLat middleOf(const Scene& scene, std::span<const SourcePtr> sources);

}  // namespace fluxscope
