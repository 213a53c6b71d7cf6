#include "data/cf/levels.h"

#include <algorithm>
#include <cmath>

#include "data/core/text.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// 1 if the values are depths, -1 if they are heights.
int downwardSign(const Variable& vertical, const std::vector<double>& values,
                 std::vector<std::string>& assumptions) {
    const std::string positive = lowerCase(vertical.text("positive"));
    const std::string standardName = vertical.text("standard_name");
    if (isOneOf(positive, {"down", "up"})) return positive == "down" ? 1 : -1;
    if (isOneOf(standardName, {"height", "altitude"})) return -1;
    if ((standardName == "depth" || contains(lowerCase(vertical.name), "depth")) &&
        std::ranges::min(values) >= 0) {
        if (standardName != "depth") assumptions.push_back(vertical.name + " is taken as positive down.");
        return 1;
    }
    throw ask("its levels, " + vertical.name + ", do not say which way is positive", vertical.name,
              "positive", {"down", "up"});
}

// Empty unless the bounds hold their levels and follow on from each other.
std::vector<double> edgesFromBounds(const std::vector<double>& depths, const std::vector<double>& bounds) {
    std::vector<double> edges;
    for (size_t k = 0; k < bounds.size() / 2; ++k) {
        const auto [top, bottom] = std::minmax(bounds[2 * k], bounds[2 * k + 1]);
        const double slack = 1e-3 * (bottom - top);
        if (k == 0) edges.push_back(top);
        if (std::abs(top - edges.back()) > slack || depths[k] < top - slack || depths[k] > bottom + slack) {
            return {};
        }
        edges.push_back(bottom);
    }
    return edges;
}

std::vector<double> edgesFromMidpoints(const std::vector<double>& depths) {
    const size_t count = depths.size();
    if (count == 1) return {depths[0], depths[0]};
    const double top = depths[0] - (depths[1] - depths[0]) / 2;
    std::vector<double> edges{depths[0] >= 0 ? std::max(top, 0.0) : top};
    for (size_t k = 1; k < count; ++k) edges.push_back((depths[k - 1] + depths[k]) / 2);
    edges.push_back(2 * depths.back() - edges.back());
    return edges;
}

// Fofonoff and Millard 1983 (UNESCO technical paper 44), at 30° of latitude; within 0.3% at any other.
double depthOfSeaPressure(double pascals) {
    const double p = pascals / 1e4;
    const double gravity = 9.780318 * (1 + (5.2788e-3 + 2.36e-5 / 4) / 4) + 1.092e-6 * p;
    return (((-1.82e-15 * p + 2.279e-10) * p - 2.2512e-5) * p + 9.72659) * p / gravity;
}

// The standard atmosphere's two lowest layers, with the second continued upward.
double depthOfAirPressure(double pascals) {
    constexpr double tropopause = 22632.06;
    return -(pascals >= tropopause ? 44330.77 * (1 - std::pow(pascals / 101325, 0.190263))
                                   : 11000 + 6341.62 * std::log(tropopause / pascals));
}

// From the coordinate's values to metres below sea level.
std::function<double(double)> depthFunction(const Variable& vertical, const std::vector<double>& values,
                                            std::vector<std::string>& assumptions) {
    const std::string units = lowerCase(vertical.text("units")) == "mb" ? "millibar" : vertical.text("units");
    if (const auto metres = conversionFactor(units, "m")) {
        return [factor = *metres * downwardSign(vertical, values, assumptions)](double value) {
            return value * factor;
        };
    }
    const auto pascals = conversionFactor(units, "Pa");
    if (!pascals) {
        throw ask("its levels, " + vertical.name +
                      (units.empty() ? ", have no units"
                                     : ", are in '" + units + "', neither a length nor a pressure"),
                  vertical.name, "units", {"m", "cm", "dbar", "hPa"});
    }
    // Only oceanographers use decibars.
    const std::string standardName = vertical.text("standard_name");
    const bool isSea = standardName.starts_with("sea_water") ||
                       (standardName != "air_pressure" && std::abs(*pascals - 1e4) < 1);
    assumptions.emplace_back(
        isSea ? "Its pressure levels are turned into depths for a standard ocean."
              : "Its pressure levels are turned into heights for the standard atmosphere.");
    return [=](double value) { return (isSea ? depthOfSeaPressure : depthOfAirPressure)(value * *pascals); };
}

}  // namespace

FileLevels readLevels(const CfFile& file, const Variable& vertical) {
    FileLevels levels;
    std::vector<double> depths = file.values(vertical);
    std::vector<double> bounds = file.bounds(vertical, 2);
    const auto toDepth = depthFunction(vertical, depths, levels.assumptions);
    for (auto* values : {&depths, &bounds}) std::ranges::transform(*values, values->begin(), toDepth);
    if (!allFinite(bounds)) bounds.clear();
    levels.bottomFirst = depths.back() < depths.front();
    if (levels.bottomFirst) {
        std::ranges::reverse(depths);
        std::ranges::reverse(bounds);
    }
    if (!allFinite(depths) || std::ranges::adjacent_find(depths, std::greater_equal()) != depths.end()) {
        throw Unplaceable("its levels, " + vertical.name + ", neither rise nor fall steadily");
    }
    if (depths.size() > 1 && depths.back() < 0) {
        levels.assumptions.emplace_back("All levels lie above sea level, at negative depths.");
    }
    std::vector<double> edges = edgesFromBounds(depths, bounds);
    if (edges.empty()) {
        noteUnusedBounds(vertical, levels.assumptions);
        edges = edgesFromMidpoints(depths);
    }
    levels.axis = {std::move(depths), std::move(edges)};
    return levels;
}

DepthAxis axisThrough(std::vector<double> depthsM) {
    std::vector<double> edges = edgesFromMidpoints(depthsM);
    return {std::move(depthsM), std::move(edges)};
}

}  // namespace fluxscope
