#include "render/figure/colour_scale.h"

#include <QRegularExpression>

#include "data/core/error.h"
#include "data/core/text.h"
#include "render/layers/colouring.h"
#include "render/scene/defaults.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// Those of 1, 2 and 5, of 1 and 3, or of 1 in each decade, or in every few.
std::vector<double> logarithmicTicks(Range range, int count) {
    const double decades = std::log10(range.high / range.low);
    if (decades < 0.7) return roundTicks(range, count);
    const double each = count / decades;
    const std::vector<double> leads = each >= 2.5   ? std::vector<double>{1, 2, 5}
                                      : each >= 1.5 ? std::vector<double>{1, 3}
                                                    : std::vector<double>{1};
    std::vector<double> ticks;
    for (int power = std::floor(std::log10(range.low)); power <= std::log10(range.high) + 1e-9;
         power += std::max(1, static_cast<int>(1 / each))) {
        for (const double lead : leads) {
            const double tick = lead * std::pow(10, power);
            if (tick >= range.low * (1 - 1e-9) && tick <= range.high * (1 + 1e-9)) ticks.push_back(tick);
        }
    }
    return ticks;
}

Range logarithmicRange(std::span<const float> sorted) {
    const std::span positive(std::ranges::upper_bound(sorted, 0.F), sorted.end());
    if (positive.empty())
        throw Error("no value is positive, so the colours cannot be logarithmic", "make them linear");
    const std::vector<double> round =
        logarithmicTicks({positive.front() / 20.0, positive.back() * 20.0}, 1000);
    const auto high =
        std::ranges::lower_bound(round, positive[positive.size() - 1 - positive.size() / 50] * (1 - 1e-6));
    const auto low = std::ranges::upper_bound(round, positive[positive.size() / 50] * (1 + 1e-6)) - 1;
    return {*low, low < high ? *high : low[1]};
}

Range automaticRange(const Shading& shading, const FieldInfo& meaning, std::span<const float> sorted) {
    if (meaning.name == "correlation") return {-1, 1};
    if (shading.logarithmic) return logarithmicRange(sorted);
    if (isOneOf(meaning.name, {"p_value", "q_value"}) || sorted.empty()) return {0, 1};
    return robustRange(sorted, isSigned(meaning));
}

// "m-2 d-1" as "m⁻² d⁻¹".
QString withPowers(const std::string& title) {
    static const QRegularExpression power(R"((?<=[ (])[a-zµ]{1,4}-\d(?=[ )]|$))");
    QString text = QString::fromStdString(title);
    for (const QRegularExpressionMatch& match : power.globalMatch(QString(text)))
        text.replace(match.capturedEnd() - 2, 2, raised(match.captured().right(2)));
    return text;
}

bool countsFromZero(const FieldInfo& meaning, size_t count) {
    const std::vector<double> values = parseNumbers(join(split(meaning.attribute("flag_values"), ", "), ","));
    return values.size() == count && count > 1 && values[0] == 0 && values.back() == count - 1.0;
}

}  // namespace

QString tickLabel(double value, double largest) {
    if (std::abs(value) < 1e-9 * largest) return "0";
    if (largest >= 1e-3 && largest < 1e6 && std::abs(value) >= 1e-4) return numberLabel(value, 7);
    const int power = std::floor(std::log10(std::abs(value)) + 1e-9);
    const QString lead = numberLabel(value / std::pow(10, power), 4);
    return (lead == "1" ? "" : lead + "×") + "10" + raised(QString::number(power));
}

ColourScale::ColourScale(const Shading& shading, const FieldInfo& meaning, std::span<const float> sorted)
    : title_(shading.title.empty() ? titleOf(meaning, 70) : withPowers(shading.title)),
      colours_(colourMap(shading.colourMap.empty() ? colourMapFor(meaning) : shading.colourMap)),
      logarithmic_(shading.logarithmic),
      levels_(shading.levels) {
    if (shading.reversed) std::ranges::reverse(colours_);
    if (const auto names = split(meaning.attribute("flag_meanings"));
        countsFromZero(meaning, names.size()) && !shading.range && levels_.empty()) {
        flags_ = names;
        for (size_t k = 0; k <= names.size(); ++k) levels_.push_back(k - 0.5);
    }
    if (levels_.size() == 1 || std::ranges::adjacent_find(levels_, std::greater_equal()) != levels_.end())
        throw Error("the levels of the colours do not increase", "give two or more, from low to high");
    range_ = !levels_.empty() ? Range{levels_.front(), levels_.back()}
             : shading.range  ? *shading.range
                              : automaticRange(shading, meaning, sorted);
    if (!(range_.low < range_.high) || !std::isfinite(range_.high - range_.low))
        throw Error("the colour range is empty", "give a low end below the high end");
    if (logarithmic_ && levels_.empty() && range_.low <= 0)
        throw Error("a logarithmic colour range cannot reach zero", "give a positive low end");
    if (levels_.empty() && shading.steps > 0) chooseLevels(shading);
    // Floats may lie just beyond a round number that they stand for.
    below_ = !sorted.empty() && sorted.front() < static_cast<float>(range_.low);
    above_ = !sorted.empty() && sorted.back() > static_cast<float>(range_.high);
    const bool crossesZero = range_.low < 0 && range_.high > 0;
    if (diverges(shading.colourMap.empty() ? colourMapFor(meaning) : shading.colourMap) &&
        (crossesZero || isSigned(meaning))) {
        const double inSteps = std::ranges::lower_bound(levels_, 0.0) - levels_.begin() -
                               (std::ranges::count(levels_, 0.0) > 0 ? 0 : 0.5);
        zero_ = !crossesZero      ? (range_.low >= 0 ? 0 : 1)
                : levels_.empty() ? shareOf(0)
                                  : inSteps / (levels_.size() - 1);
    }
    logarithmic_ &= range_.low > 0;
}

void ColourScale::chooseLevels(const Shading& shading) {
    if (!shading.range)
        levels_ = logarithmic_ ? logarithmicTicks(range_, shading.steps) : roundTicks(range_, shading.steps);
    if (levels_.size() >= 2 && !logarithmic_) {
        const double step = levels_[1] - levels_[0];
        if (levels_.front() > range_.low + step / 2) levels_.insert(levels_.begin(), levels_.front() - step);
        if (levels_.back() < range_.high - step / 2) levels_.push_back(levels_.back() + step);
    }
    if (levels_.size() < 2) {
        levels_.resize(shading.steps + 1);
        for (int k = 0; double& level : levels_) {
            const double share = 1.0 * k++ / shading.steps;
            level = logarithmic_ ? range_.low * std::pow(range_.high / range_.low, share)
                                 : std::lerp(range_.low, range_.high, share);
        }
    }
    for (double& level : levels_)
        level = !logarithmic_ && std::abs(level) < 1e-9 * (range_.high - range_.low) ? 0 : level;
    range_ = {levels_.front(), levels_.back()};
}

double ColourScale::shareOf(double value) const {
    if (!levels_.empty()) {
        const double step = std::ranges::upper_bound(levels_, value) - levels_.begin() -
                            (value == levels_.back() ? 1.5 : 0.5);
        return step / (levels_.size() - 1);
    }
    if (!logarithmic_) return (value - range_.low) / (range_.high - range_.low);
    return value > 0 ? std::log(value / range_.low) / std::log(range_.high / range_.low) : -1;
}

QRgb ColourScale::colourOf(double value) const {
    return std::isnan(value) ? 0 : colourAtShare(shareOf(value));
}

QRgb ColourScale::colourAtShare(double share) const {
    const double reach = std::max(zero_, 1 - zero_);
    if (levels_.empty())
        return colourAt(colours_, {zero_ - reach, zero_ + reach}, std::clamp(share, 0.0, 1.0));
    // Both ends have colours of their own, so that a diverging map keeps its middle.
    const double count = levels_.size() - 1.0;
    const double step =
        std::clamp(std::floor(share * count), below_ ? -1.0 : 0.0, above_ ? count : count - 1);
    return colourAt(colours_, {(zero_ - reach) * count - 1, (zero_ + reach) * count}, step);
}

std::vector<Tick> ColourScale::ticks(int count) const {
    std::vector<Tick> ticks;
    ticks.reserve(count);
    const double largest = std::max(std::abs(range_.low), std::abs(range_.high));
    const auto label = [&](double value) {
        return tickLabel(*parseNumber(numberText(value, logarithmic_ ? 3 : 6)),
                         logarithmic_ ? value : largest);
    };
    const int steps = std::ssize(levels_) - 1;
    for (size_t k = 0; k < flags_.size(); ++k)
        ticks.push_back({(k + 0.5) / steps, QString::fromStdString(flags_[k]).replace('_', ' ')});
    if (!flags_.empty()) return ticks;
    if (levels_.empty()) {
        for (const double value : logarithmic_ ? logarithmicTicks(range_, count) : roundTicks(range_, count))
            ticks.push_back({shareOf(value), label(value)});
        return ticks;
    }
    // Every few levels, counted from zero if that is one.
    const int every = (steps + count - 1) / count;
    const int zero =
        (std::ranges::find_if(levels_, [&](double level) { return std::abs(level) < 1e-9 * largest; }) -
         levels_.begin()) %
        (steps + 1);
    for (int k = zero % every; k <= steps; k += every) ticks.push_back({1.0 * k / steps, label(levels_[k])});
    return ticks;
}

}  // namespace fluxscope
