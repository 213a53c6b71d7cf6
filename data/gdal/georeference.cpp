#include "data/gdal/georeference.h"

#include <gdal_priv.h>
#include <ogr_spatialref.h>

#include "data/dataset/attributes.h"
#include "data/gdal/projection.h"

namespace fluxscope {
namespace {

bool isPlainLonLat(const OGRSpatialReference& system) {
    return system.IsGeographic() && !system.IsDerivedGeographic() && system.GetPrimeMeridian() == 0 &&
           std::abs(system.GetAngularUnits() / radiansPerDegree - 1) < 1e-9;
}

std::string unitsOf(const OGRSpatialReference& system) {
    if (system.IsGeographic()) {
        return std::abs(system.GetAngularUnits() / radiansPerDegree - 1) < 1e-9 ? "degrees" : "radians";
    }
    return "m";
}

// Feet and grads are spelled in too many ways, so the axes are given in unitsOf().
double toPlainUnits(const OGRSpatialReference& system) {
    if (!system.IsGeographic()) return system.GetLinearUnits();
    return unitsOf(system) == "degrees" ? 1 : system.GetAngularUnits();
}

void addAxis(AssembledDataset& dataset, const Dimension& dimension, double edge, double step,
             const std::string& standardName, const std::string& units) {
    Variable axis{.name = dimension.name, .dimensions = {dimension}};
    axis.attributes["standard_name"] = textAttribute(standardName);
    if (!units.empty()) axis.attributes["units"] = textAttribute(units);
    if (dimension.length == 1) {  // there are no midpoints to tell its size
        axis.attributes["bounds"] = textAttribute(axis.name + "_bounds");
        dataset.addComputed({.name = axis.name + "_bounds", .dimensions = {dimension, {"bounds", 2}}},
                            [=](size_t k) { return edge + k * step; });
    }
    dataset.addComputed(std::move(axis), [=](size_t k) { return edge + (k + 0.5) * step; });
}

}  // namespace

void Georeference::place(Variable& variable) const {
    variable.dimensions.push_back(y);
    variable.dimensions.push_back(x);
    if (!mapping.empty()) variable.attributes["grid_mapping"] = textAttribute(mapping);
}

Georeference addGeoreference(AssembledDataset& dataset, size_t nx, size_t ny,
                             const std::optional<GeoTransform>& transform, const OGRSpatialReference* system,
                             const std::string& suffix) {
    if (!transform) return {{"y" + suffix, ny}, {"x" + suffix, nx}};
    if (system && !system->IsProjected() && !system->IsGeographic()) system = nullptr;
    GeoTransform t = *transform;
    const bool turned = t[2] != 0 || t[4] != 0;
    if (system && isPlainLonLat(*system) && !turned) {
        Georeference result{{"lat" + suffix, ny}, {"lon" + suffix, nx}, "", true};
        addAxis(dataset, result.x, t[0], t[1], "longitude", "degrees_east");
        addAxis(dataset, result.y, t[3], t[5], "latitude", "degrees_north");
        return result;
    }

    // With no system the mapping is left empty, for the user to fill in.
    Georeference result{{"y" + suffix, ny}, {"x" + suffix, nx}, "crs" + suffix};
    Variable mapping{.name = result.mapping};
    if (system) {
        for (double& term : t) term *= toPlainUnits(*system);
        const std::array<const char*, 2> options{"FORMAT=WKT2_2019", nullptr};
        mapping.attributes["crs_wkt"] = textAttribute(system->exportToWkt(options.data()));
    }
    if (turned) {  // the axes are then distances along the rows and down the columns
        const double dx = std::hypot(t[1], t[4]);
        const double dy = std::hypot(t[2], t[5]);
        mapping.attributes[affineAttribute] =
            numberAttribute({t[0], t[1] / dx, t[2] / dy, t[3], t[4] / dx, t[5] / dy});
        t = {0, dx, 0, 0, 0, dy};
    }
    dataset.addComputed(std::move(mapping), [](size_t) { return 0; });
    const std::string units = system ? unitsOf(*system) : "";
    addAxis(dataset, result.x, t[0], t[1], "projection_x_coordinate", units);
    addAxis(dataset, result.y, t[3], t[5], "projection_y_coordinate", units);
    return result;
}

Georeference addGeoreference(AssembledDataset& dataset, GDALDataset& raster, const std::string& suffix) {
    GeoTransform transform{};
    const bool placed = GDALGetGeoTransform(&raster, transform.data()) == CE_None;
    return addGeoreference(dataset, raster.GetRasterXSize(), raster.GetRasterYSize(),
                           placed ? std::optional(transform) : std::nullopt, raster.GetSpatialRef(), suffix);
}

}  // namespace fluxscope
