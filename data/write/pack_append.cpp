#include "data/write/pack_append.h"

#include <algorithm>
#include <cmath>

#include "data/cf/packing.h"
#include "data/source/same_run.h"

namespace fluxscope {
namespace {

[[noreturn]] void refuse(const Dataset& store, const std::string& difference) {
    throw Error("the new steps differ from " + store.path() + " in " + difference,
                "pack them into a store of their own");
}

void checkSameRun(const CfLayout& layout, const Dataset& store) {
    const auto old = runLabels(store.header().attributes);
    for (const auto& [key, label] : runLabels(layout.attributes)) {
        if (old.contains(key) && old.at(key) != label) refuse(store, "their " + key);
    }
}

void checkSameVariable(const OutputVariable& output, const Dataset& store) {
    const Variable& ours = output.variable;
    const Variable* old = store.header().variable(ours.name);
    const std::string gridOrAxes = "their grid or axes (" + ours.name + ")";
    if (!old || old->dimensions.size() != ours.dimensions.size()) refuse(store, gridOrAxes);
    for (size_t d = 0; d < ours.dimensions.size(); ++d) {
        const bool fits = d == 0 && output.followsTime ? ours.dimensions[d].name == old->dimensions[d].name
                                                       : ours.dimensions[d] == old->dimensions[d];
        if (!fits) refuse(store, gridOrAxes);
    }
    for (const char* key :
         {"units", "positive", "standard_name", "calendar", "cell_measures", "crs_wkt", "fluxscope_affine"}) {
        if (ours.text(key) == old->text(key)) continue;
        refuse(store, "the attribute " + std::string(key) + " of " + ours.name);
    }
    if (output.field || output.followsTime) return;
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (!std::ranges::equal(output.values, Packing::readCoordinate(store, *old), same))
        refuse(store, gridOrAxes);
}

// A step without bounds has its stamp for both.
std::vector<double> doubled(const std::vector<double>& stamps) {
    std::vector<double> bounds;
    for (const double stamp : stamps) bounds.insert(bounds.end(), 2, stamp);
    return bounds;
}

OutputVariable* named(CfLayout& layout, const std::string& name) {
    const auto found =
        std::ranges::find(layout.variables, name, [](const auto& each) { return each.variable.name; });
    return found == layout.variables.end() ? nullptr : &*found;
}

void checkFollows(const Variable& time, std::span<const double> old, std::span<const double> added,
                  const Dataset& store) {
    // The same slack as for gaps: bounds may have been rounded to single precision.
    const double slack = 1e-3 * std::min(old.back() - old[old.size() - 2], added[1] - added[0]);
    if (added[0] >= old.back() - slack && added[0] + added[1] > old.back() + old[old.size() - 2]) return;
    const auto calendar = calendarNamed(time.text("calendar"));
    throw Error("the new steps overlap or precede those of " + store.path() +
                    (calendar ? ", which end at " + isoTime(*calendar, old.back()) : ""),
                "choose only later steps with --time");
}

void joinTime(CfLayout& layout, const std::string& name, const Dataset& store) {
    OutputVariable& time = *named(layout, name);
    const Variable& oldTime = *store.header().variable(name);
    const Variable* oldBounds = store.header().variable(oldTime.text("bounds"));
    OutputVariable* newBounds = named(layout, time.variable.text("bounds"));

    const std::vector<double> stamps = Packing::readCoordinate(store, oldTime);
    std::vector<double> bounds = oldBounds ? Packing::readCoordinate(store, *oldBounds) : doubled(stamps);
    const std::vector<double> added = newBounds ? newBounds->values : doubled(time.values);
    checkFollows(oldTime, bounds, added, store);
    bounds.insert(bounds.end(), added.begin(), added.end());
    time.values.insert(time.values.begin(), stamps.begin(), stamps.end());

    const size_t length = time.values.size();
    if (newBounds) {
        newBounds->values = std::move(bounds);
    } else if (oldBounds) {
        time.variable.attributes["bounds"] = {oldBounds->name};
        layout.variables.push_back({{oldBounds->name, SampleType::Float64, oldBounds->dimensions},
                                    nullptr,
                                    std::move(bounds),
                                    true});
    }
    for (OutputVariable& output : layout.variables) {
        if (output.followsTime && output.variable.dimensions[0].name == name)
            output.variable.dimensions[0].length = length;
    }
}

}  // namespace

void joinToStore(CfLayout& layout, const Dataset& store) {
    checkSameRun(layout, store);
    std::vector<std::string> times;
    for (const OutputVariable& output : layout.variables) {
        const bool ofTime = output.followsTime && !output.field;
        if (ofTime && output.variable.dimensions.size() == 2) continue;  // either may lack bounds
        checkSameVariable(output, store);
        if (ofTime) times.push_back(output.variable.name);
    }
    if (times.empty()) throw Error(store.path() + " has no time axis to append to", "pack into a new store");
    for (const std::string& name : times) joinTime(layout, name, store);
}

}  // namespace fluxscope
