// Names, units, places and dates as they appear in pictures and in the window.
#pragma once

#include <QString>
#include <string>
#include <vector>

#include "data/field/field.h"
#include "render/scene/scene.h"

namespace fluxscope {

// "mmol m-3" as "mmol m⁻³".
QString typesetUnits(const std::string& units);

// "Potential temperature (°C)".
QString titleOf(const FieldInfo& field, size_t longestName = 42);

// With a true minus sign.
QString numberLabel(double value, int significantDigits = 4);

QString longitudeLabel(double degrees, int decimals = -1);  // -1 for as many as it has
QString latitudeLabel(double degrees, int decimals = -1);

// At a fractional step, as precise as the spacing of the steps deserves.
QString dateLabel(const TimeAxis& axis, double step);

// About `count` round numbers within the range.
std::vector<double> roundTicks(Range range, int count);

}  // namespace fluxscope
