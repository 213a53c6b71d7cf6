// From values to colours: linear or logarithmic, continuous or in steps.
#pragma once

#include <QString>
#include <span>

#include "data/field/field.h"
#include "render/scene/colour_map.h"
#include "render/scene/page.h"

namespace fluxscope {

struct Tick {
    double at = 0;
    QString label;
};

class ColourScale {
public:
    // `sorted` is a sample of the values, with the least and the greatest of all. Throws if the options do
    // not fit.
    ColourScale(const Shading& shading, const FieldInfo& meaning, std::span<const float> sorted);

    const QString& title() const { return title_; }
    Range range() const { return range_; }
    const std::vector<double>& levels() const { return levels_; }  // empty if it is continuous
    // Whether there are values beyond its ends.
    bool extendsBelow() const { return below_; }
    bool extendsAbove() const { return above_; }

    // Transparent for a missing value.
    QRgb colourOf(double value) const;
    // At a share of its bar, and beyond 0..1 for its ends.
    QRgb colourAtShare(double share) const;

    // At shares of its bar.
    std::vector<Tick> ticks(int count) const;

private:
    double shareOf(double value) const;
    void chooseLevels(const Shading& shading);

    QString title_;
    ColourMap colours_;
    Range range_;
    bool logarithmic_;
    std::vector<double> levels_;
    std::vector<std::string> flags_;  // the names of whole numbers from 0
    double zero_ = 0.5;               // the share of the bar that has the middle of the colour map
    bool below_ = false;
    bool above_ = false;
};

// Round numbers in decimals or, if very large or small, as 2×10⁻⁹.
QString tickLabel(double value, double largest);

}  // namespace fluxscope
