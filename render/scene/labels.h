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

// "net_TgC_per_yr" as "Net (Tg C/yr)".
QString columnTitle(const std::string& column);

// Digits and minus signs as superscripts.
QString raised(const QString& digits);

// With a true minus sign.
QString numberLabel(double value, int significantDigits = 4);

QString longitudeLabel(double degrees, int decimals = -1);  // -1 for as many as it has
QString latitudeLabel(double degrees, int decimals = -1);

// "100 m"; empty for a field with one level. Without a depth, of the top level.
QString levelLabel(const FieldInfo& field, std::optional<double> depthM);

// At a fractional step, as precise as the spacing of the steps deserves.
QString dateLabel(const TimeAxis& axis, double step);

// The same, but a climatology's is "July" or "DJF", and that of one long step its span.
QString dateLabel(const FieldInfo& field, double step);

// "2021-07", "2021", "2000–2014" or "2000-03 to 2014-08".
QString spanLabel(const FieldInfo& field, StepRange steps);

// In degrees, and at most 30: the least round one that gives no more than `count` lines.
double graticuleSpacing(double span, int count);

// About `count` round numbers within the range.
std::vector<double> roundTicks(Range range, int count);

}  // namespace fluxscope
