#include "data/cf/naming.h"

#include "data/core/text.h"

namespace fluxscope {
namespace {

// ROMS and its kin give their velocities no standard names, or add to them where on the cell they lie.
std::string standardNameOf(const Variable& variable) {
    const std::string stated = variable.text("standard_name");
    if (!stated.empty())
        return stated.ends_with("_location") ? stated.substr(0, stated.rfind("_at_")) : stated;
    const std::string longName = lowerCase(variable.text("long_name"));
    if (longName.ends_with("bathymetry at rho-points")) return "sea_floor_depth";
    if (isOneOf(variable.name, {"e3t", "e3u", "e3v", "e3t_0", "e3u_0", "e3v_0", "thkcello"}))
        return "cell_thickness";
    if (contains(longName, "integrated") || !contains(longName, "momentum component")) return "";
    for (const auto& [words, name] : {std::pair("eastward", "eastward_sea_water_velocity"),
                                      {"northward", "northward_sea_water_velocity"},
                                      {"u-momentum", "sea_water_x_velocity"},
                                      {"v-momentum", "sea_water_y_velocity"}}) {
        if (contains(longName, words)) return name;
    }
    return contains(longName, "vertical momentum") && !contains(longName, "s-coordinate")
               ? "upward_sea_water_velocity"
               : "";
}

void readSign(const Variable& variable, FieldInfo& info) {
    const std::string& name = info.standardName;
    const bool flux = contains(name, "flux");
    const bool up = (flux && contains(name, "upward")) ||
                    (name.starts_with("tendency_of_atmosphere_") && contains(name, "due_to_emission"));
    const bool down = flux && contains(name, "downward");
    const Positive named = up == down ? Positive::Unknown : up ? Positive::Up : Positive::Down;

    const Attribute* attribute = variable.attribute("positive");
    const std::string text = lowerCase(variable.text("positive"));
    const Positive stated = text == "up" ? Positive::Up : text == "down" ? Positive::Down : Positive::Unknown;
    if (stated == Positive::Unknown) {
        info.positive = named;
    } else if (attribute->overridden || named == Positive::Unknown || named == stated) {
        info.positive = stated;
    } else {
        info.assumptions.emplace_back("The standard name and the attribute 'positive' disagree on the sign.");
    }
}

}  // namespace

FieldInfo describe(const Variable& variable) {
    FieldInfo info{.name = variable.name,
                   .longName = variable.text("long_name"),
                   .standardName = standardNameOf(variable),
                   .units = variable.text("units")};
    readSign(variable, info);
    for (const char* key : keptAttributes) {
        if (variable.attribute(key)) info.attributes[key] = variable.text(key);
    }
    for (const auto& [key, attribute] : variable.attributes) {
        if (key != "units" && contains(lowerCase(key), "unit")) info.unitHints.push_back(attribute.text);
    }
    if (contains(variable.text("cell_methods"), "where sea")) {
        info.assumptions.emplace_back("Values are per area of sea, and coastal cells count as all sea.");
    }
    if (variable.attribute("fluxscope_assumption"))
        info.assumptions.push_back(variable.text("fluxscope_assumption"));
    return info;
}

}  // namespace fluxscope
