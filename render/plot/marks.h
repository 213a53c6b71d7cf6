// What a result's plot consists of, in the units of its axes.
#pragma once

#include <QColor>
#include <QPolygonF>

#include "analysis/operation/table.h"
#include "render/plot/cells.h"

namespace fluxscope {

struct Series {
    enum class Style { Line, Dashes, Hair, Bars, Dots, Dense };

    QString name;      // empty to leave it out of the key
    QPolygonF points;  // a missing value breaks a line
    QColor colour;     // invalid for that of the text
    Style style = Style::Line;
    double width = 0;  // of bars
};

struct Marks {
    // The table must have rows. `calendar` is that of its times.
    Marks(const Plot& plot, const Table& table, Calendar calendar);

    Axis x;
    Axis y;
    std::vector<Series> series;
    std::optional<Cells> cells;
    bool runsInTime = false;  // along x, in months since year 0
    bool runsDown = false;
};

// Of its values, for a title and for colours.
FieldInfo meaningOf(const Plot& plot);

// The paths of a table of particles, up to a time or from one; the first few hundred.
std::vector<Path> trailsOf(const Table& table, Calendar calendar, std::optional<double> untilMonths);

}  // namespace fluxscope
