#include "data/cf/cf_file.h"

#include <algorithm>
#include <cmath>

#include "data/cf/packing.h"
#include "data/core/text.h"

namespace fluxscope {

std::string angleUnits(const Variable& variable) {
    std::string units = join(split(lowerCase(variable.text("units")), " _"), "");
    if (units.starts_with("degrees")) units.erase(6, 1);
    return units;
}

Role statedHorizontalRole(const Variable& variable) {
    const std::string units = angleUnits(variable);
    const std::string standardName = variable.text("standard_name");
    if (standardName.starts_with("grid_")) return Role::None;  // about a rotated pole
    if (standardName == "longitude" || isOneOf(units, {"degreeeast", "degreee"})) return Role::Longitude;
    if (standardName == "latitude" || isOneOf(units, {"degreenorth", "degreen"})) return Role::Latitude;
    return Role::None;
}

Role roleOf(const Variable& variable) {
    if (variable.type == SampleType::Other) return Role::None;
    if (const Role stated = statedHorizontalRole(variable); stated != Role::None) return stated;
    const std::string name = lowerCase(baseName(variable.name));
    const std::string axis = lowerCase(variable.text("axis"));
    const std::string standardName = variable.text("standard_name");
    if (standardName.empty() && isOneOf(angleUnits(variable), {"", "degree", "deg"})) {
        if (isOneOf(name, {"lon", "longitude", "nav_lon"})) return Role::Longitude;
        if (isOneOf(name, {"lat", "latitude", "nav_lat"})) return Role::Latitude;
    }
    if (standardName == "forecast_reference_time") return Role::None;
    if (contains(lowerCase(variable.text("units")), " since ") || axis == "t" || standardName == "time" ||
        isOneOf(name, {"time", "month"})) {
        return Role::Time;
    }
    if (axis == "z" || variable.attribute("positive") || variable.attribute("formula_terms") ||
        isOneOf(standardName, {"depth", "height", "altitude"}) || contains(name, "depth") ||
        isOneOf(name, {"z", "lev", "level", "plev", "s_rho", "s_w", "siglay", "siglev"}) ||
        standardName.ends_with("_pressure")) {
        return Role::Vertical;
    }
    return Role::None;
}

std::map<std::string, std::string> termsOf(const std::string& text) {
    const std::vector<std::string> words = split(text, " :");
    std::map<std::string, std::string> terms;
    for (size_t k = 0; k + 1 < words.size(); k += 2) terms[words[k]] = words[k + 1];
    return terms;
}

Unplaceable ask(const std::string& cause, const std::string& variable, const std::string& attribute,
                const std::vector<std::string>& choices) {
    return Unplaceable(cause,
                       "supply it, as in --set \"" + variable + "." + attribute + "=" + choices[0] + "\"",
                       {{variable, attribute, choices}});
}

CfFile::CfFile(const Dataset& dataset, const Header& header) : dataset(dataset), header(header) {
    for (const Variable& variable : header.variables) {
        roles_.push_back(roleOf(variable));
        byName_.emplace(variable.name, &variable);
        byBaseName_.emplace(baseName(variable.name), &variable);
    }
}

const Variable* CfFile::find(const std::string& name, const Variable& from) const {
    for (std::string group = from.name; !group.empty();) {
        group.resize(group.rfind('/', group.size() - 2) + 1);
        if (const auto found = byName_.find(name.starts_with('/') ? name.substr(1) : group + name);
            found != byName_.end())
            return found->second;
    }
    return byBaseName_.count(baseName(name)) == 1 ? byBaseName_.find(baseName(name))->second : nullptr;
}

const Variable* CfFile::coordinateOf(const Dimension& dimension) const {
    const auto [first, last] = byBaseName_.equal_range(baseName(dimension.name));
    const auto found =
        std::find_if(first, last, [&](const auto& entry) { return indexOf(*entry.second, dimension) == 0; });
    return found == last ? nullptr : found->second;
}

std::vector<const Variable*> CfFile::candidates(const Variable& variable, Role wanted) const {
    std::vector<const Variable*> found;
    const auto consider = [&](const Variable* other) {
        if (!other || role(*other) != wanted || std::ranges::count(found, other) > 0) return;
        const bool spans = std::ranges::all_of(
            other->dimensions, [&](const Dimension& each) { return indexOf(variable, each) >= 0; });
        // Levels that vary from place to place are their own coordinate.
        const bool isOwnLevels = wanted == Role::Vertical && other->attribute("formula_terms");
        if (spans && (other != &variable || isOwnLevels)) found.push_back(other);
    };
    for (const Dimension& dimension : variable.dimensions) consider(coordinateOf(dimension));
    for (const std::string& name : split(variable.text("coordinates"), " ,")) consider(find(name, variable));
    for (const Dimension& dimension : variable.dimensions) {
        // FVCOM gives its layers at the nodes, for the currents in its triangles too.
        const Variable* layers =
            wanted == Role::Vertical && found.empty() ? find(dimension.name, variable) : nullptr;
        if (layers && layers->attribute("formula_terms") && indexOf(*layers, dimension) >= 0)
            found.push_back(layers);
    }
    const bool horizontal = wanted == Role::Longitude || wanted == Role::Latitude;
    // MOM's axes are only nominal, and it does not link its variables to their true positions.
    for (auto at = byBaseName_.lower_bound("geol");
         horizontal && at != byBaseName_.end() && at->first.starts_with("geol"); ++at) {
        if (at->second->dimensions.size() == 2) consider(at->second);
    }
    // Explicit positions outrank axes that only claim to be longitude and latitude.
    if (horizontal && !found.empty())
        return {*std::ranges::max_element(found, {}, [](auto* each) { return each->dimensions.size(); })};
    if (!found.empty()) return found;

    for (const Variable& other : header.variables) {
        const size_t rank = other.dimensions.size();
        if (other.attribute(borrowedMark) && !found.empty() && !found[0]->attribute(borrowedMark)) break;
        if (horizontal ? rank > 0 : rank == 1 && !coordinateOf(other.dimensions[0])) consider(&other);
    }
    if (found.size() > 1) {
        throw Unplaceable("both " + found[0]->name + " and " + found[1]->name + " could be its coordinate",
                          "name its coordinates with --set \"" + variable.name + ".coordinates=NAME NAME\"",
                          {{variable.name, "coordinates"}});
    }
    return found;
}

std::vector<double> CfFile::values(const Variable& coordinate) const {
    return Packing::readCoordinate(dataset, coordinate);
}

std::vector<double> CfFile::bounds(const Variable& coordinate, size_t each) const {
    const Variable* found = nullptr;
    // Tools often drop the attribute and keep the variable.
    for (const std::string& name :
         {coordinate.text("bounds"), coordinate.name + "_bnds", coordinate.name + "_bounds"}) {
        if (!found && !coordinate.attribute("climatology")) found = find(name, coordinate);
    }
    if (!found || found->type == SampleType::Other || found->dimensions.empty() ||
        found->dimensions.back().length != each ||
        !std::ranges::equal(std::span(found->dimensions).first(found->dimensions.size() - 1),
                            coordinate.dimensions)) {
        return {};
    }
    return values(*found);
}

void noteUnusedBounds(const Variable& coordinate, std::vector<std::string>& assumptions) {
    if (coordinate.text("bounds").empty()) return;
    assumptions.push_back("The bounds of " + coordinate.name +
                          " are absent or do not fit it, and are not used.");
}

int indexOf(const Variable& variable, const Dimension& dimension) {
    const auto found = std::ranges::find(variable.dimensions, dimension);
    return found == variable.dimensions.end() ? -1 : found - variable.dimensions.begin();
}

bool allFinite(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

std::vector<double> scaled(std::vector<double> values, double factor) {
    for (double& value : values) value *= factor;
    return values;
}

}  // namespace fluxscope
