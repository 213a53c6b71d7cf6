#include "data/write/crs_wkt.h"

#include <cpl_string.h>
#include <ogr_spatialref.h>

#include <algorithm>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/gdal/gdal_setup.h"
#include "data/gdal/projection.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// A mapping may state its system in any attribute, or by CF's parameters.
std::vector<OGRSpatialReference> candidates(const ProjectedAxes& axes) {
    std::vector<OGRSpatialReference> systems;
    CPLStringList parameters;
    for (const auto& [key, attribute] : axes.mapping) {
        const bool code = lowerCase(key).starts_with("epsg") && attribute.numbers.size() == 1;
        if (code || attribute.text.find_first_of("=:[") != std::string::npos) {
            systems.emplace_back().SetFromUserInput(
                ((code ? "EPSG:" : "") + attribute.text).c_str(),
                OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get());
            continue;
        }
        const double factor = key.starts_with("false_") ? conversionFactor(axes.units, "m").value_or(1) : 1;
        std::vector<std::string> numbers;
        numbers.reserve(attribute.numbers.size());
        for (const double number : attribute.numbers) numbers.push_back(numberText(number * factor));
        parameters.SetNameValue(key.c_str(), (numbers.empty() ? attribute.text : join(numbers, ",")).c_str());
    }
    if (axes.mapping.contains("grid_mapping_name"))
        systems.emplace_back().importFromCF1(parameters.List(), "m");
    return systems;
}

bool agrees(const ProjectedAxes& axes, const std::string& wkt) try {
    Attributes mapping = axes.mapping;
    mapping["crs_wkt"] = {.text = wkt, .overridden = true};
    std::vector<std::string> assumptions;
    const Projection ours(axes.mapping, axes.units, assumptions);
    const Projection theirs(mapping, axes.units, assumptions);
    return std::ranges::all_of(std::array{0.0, 0.4, 0.7}, [&](double share) {
        const MapPoint point{axes.x[share * axes.x.size()], axes.y[share * axes.y.size()]};
        const LonLat a = ours.toPlace(point).value_or(LonLat{});
        const LonLat b = theirs.toPlace(point).value_or(LonLat{});
        return std::hypot(a.lon - b.lon, a.lat - b.lat) < 1e-9;
    });
} catch (const Error&) {
    return false;
}

}  // namespace

std::string crsWkt(const ProjectedAxes& axes) {
    const GdalScope gdal;
    const std::array<const char*, 2> options{"FORMAT=WKT2_2019", nullptr};
    for (const OGRSpatialReference& system : candidates(axes)) {
        std::string wkt = system.IsEmpty() ? "" : system.exportToWkt(options.data());
        if (!wkt.empty() && agrees(axes, wkt)) return wkt;
    }
    return {};
}

}  // namespace fluxscope
