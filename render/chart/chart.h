// A chart lays a part of the Earth on the unit square. Pictures are made from regular lattices on it,
// whatever the grids that the data came on.
#pragma once

#include <QPointF>
#include <string>

#include "data/grid/grid.h"

namespace fluxscope {

class Chart {
public:
    // Longitude and latitude.
    explicit Chart(const GeoBox& box = {});

    // Around a grid. A regional curvilinear one gets a stereographic projection turned to its own axes, so
    // that it fills the square even at a pole.
    static Chart around(const Grid& grid);

    bool isLonLat() const { return !stereographic_; }
    bool wraps() const { return isLonLat() && size_.x() > 359.999; }

    LonLat placeAt(QPointF unit) const;
    // Of a longitude's many places, the one nearest to the middle of the square.
    QPointF unitOf(LonLat place) const;

    // At the middle of the square.
    double widthM() const;
    double heightM() const;
    // In proportion to the area on the Earth of a small patch of the square.
    double areaScale(QPointF unit) const;
    // The degrees of longitude and latitude that it spans, or of arc if it is projected.
    QPointF sizeDegrees() const { return size_; }

    // Equal for equal charts.
    std::string key() const;
    bool operator==(const Chart&) const = default;

private:
    QPointF project(LonLat place) const;

    bool stereographic_ = false;
    LonLat centre_;
    double turn_ = 0;  // radians anticlockwise from east at the centre to the x axis
    QPointF origin_;
    QPointF size_;
};

}  // namespace fluxscope
