#include "analysis/water/rivers.h"

#include "analysis/inputs/quantity.h"
#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/table/dates.h"
#include "data/table/table_field.h"
#include "data/table/text_table.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

const TextTable::Names dischargeNames = {"discharge", "flow"};
const TextTable::Names concentrationNames = {"concentration", "carbon", "doc", "dic"};
const TextTable::Names riverNames = {"river", "name"};

// In mmol m⁻³. Rivers' are as often given in mg/L, and 5 could be either, so the table must say.
std::vector<double> concentrationsOf(const TextTable& table) {
    const std::string units = table.units(concentrationNames);
    if (!table.has({"concentration"}) && table.has({"doc"}) && table.has({"dic"}))
        throw Error(table.path() + " has both doc and dic", "name the one to use concentration");
    if (units.empty())
        throw Error("the concentration in " + table.path() + " has no units",
                    "give them in its heading, as in concentration (mmol m-3) or concentration (mg C L-1)");
    // A kilogram of fresh water is a litre.
    Quantity perKilogram = quantities::perVolume;
    perKilogram.spellings = {"umol kg-1"};
    return columnIn(conversionTo(perKilogram, units) ? perKilogram : quantities::perVolume, table,
                    concentrationNames);
}

// Discharge is gauged far more often than carbon is sampled. Between samples the concentration is linear, and
// beyond them it is held.
bool fillBetweenSamples(std::vector<double>& concentrations, std::span<const size_t> rows,
                        const std::vector<Interval>& times) {
    std::map<double, double> samples;
    for (const size_t row : rows) {
        if (!times.empty() && !std::isnan(concentrations[row]))
            samples[times[row].begin] = concentrations[row];
    }
    for (const size_t row : samples.empty() ? std::span<const size_t>() : rows) {
        const auto after = samples.lower_bound(times[row].begin);
        const auto before = after == samples.begin() ? after : std::prev(after);
        concentrations[row] =
            after == samples.end() || after == before
                ? before->second
                : std::lerp(before->second, after->second,
                            (times[row].begin - before->first) / (after->first - before->first));
    }
    return !samples.empty() && samples.size() < rows.size();
}

// One river's rows, on the steps.
std::vector<float> onSteps(const TextTable& table, const std::string& name, std::span<const size_t> rows,
                           const std::vector<Interval>& times, const std::vector<double>& values,
                           const FieldInfo& like) {
    std::map<double, size_t> byTime;
    for (const size_t row : rows) {
        if (!byTime.emplace(times.empty() ? 0 : times[row].begin, row).second)
            throw Error(table.placeOf(row) + " repeats an earlier line of " + name,
                        "give each river a name, and each of its lines a time");
    }
    std::vector<Interval> own;
    std::vector<float> series;
    for (const auto& [time, row] : byTime) {
        if (!times.empty()) own.push_back(times[row]);
        series.push_back(static_cast<float>(values[row]));
    }
    const FieldPtr field = onStepsOf(
        zonalField({.name = name, .time = own.empty() ? std::nullopt : std::optional(axisOfTimes(own))}, {},
                   series),
        like);
    return valuesIn(*field, {{0, like.stepCount()}});
}

}  // namespace

RiverLoads riverLoads(const std::string& path, const FieldInfo& like,
                      const std::function<bool(LonLat)>& flowsIn) {
    const TextTable table(path, dischargeNames);
    const std::vector<double> discharges = columnIn(quantities::discharge, table, dischargeNames);
    std::vector<double> loads = concentrationsOf(table);  // until they are multiplied below
    const std::vector<Interval> times = table.hasTimes() ? table.times() : std::vector<Interval>();
    const bool hasPlaces = table.has(TextTable::longitude) || table.has(TextTable::latitude);
    const std::vector<double> lon = hasPlaces ? table.numbers(TextTable::longitude) : std::vector<double>();
    const std::vector<double> lat = hasPlaces ? table.numbers(TextTable::latitude) : std::vector<double>();
    const std::vector<std::string> names =
        table.has(riverNames) ? table.texts(riverNames) : std::vector<std::string>();

    std::map<std::string, std::vector<size_t>> rivers;
    for (size_t row = 0; row < table.rowCount(); ++row) {
        if ((hasPlaces && std::isnan(lon[row] + lat[row])) ||
            (times.empty() && std::isnan(loads[row] + discharges[row])))
            throw Error(table.placeOf(row) + " lacks a value", "fill it in");
        rivers[!names.empty()  ? names[row]
               : hasPlaces     ? numberText(lon[row]) + "," + numberText(lat[row])
               : times.empty() ? table.placeOf(row)
                               : path]
            .push_back(row);
    }
    RiverLoads result = {std::vector<double>(like.stepCount()), std::vector<double>(like.stepCount())};
    const double tgPerYear = carbonGramsPerMole / 1000 / gramsPerTeragram *
                             secondsPerYear(like.time ? like.time->calendar : Calendar::Standard);
    std::vector<std::string> outside, interpolated, lacking;
    for (const auto& [name, rows] : rivers) {
        if (hasPlaces && !flowsIn({lon[rows[0]], lat[rows[0]]})) {
            outside.push_back(name);
            continue;
        }
        if (fillBetweenSamples(loads, rows, times)) interpolated.push_back(name);
        for (const size_t row : rows) loads[row] *= discharges[row];
        for (size_t step = 0; const float discharge : onSteps(table, name, rows, times, discharges, like))
            result.volumeSv[step++] += discharge / 1e6;
        const std::vector<float> own = onSteps(table, name, rows, times, loads, like);
        for (size_t step = 0; const float load : own) result.carbonTgPerYear[step++] += load * tgPerYear;
        if (std::ranges::any_of(own, [](float load) { return std::isnan(load); })) lacking.push_back(name);
    }
    result.note = "Of " + counted(rivers.size(), "river") + ", " +
                  std::to_string(rivers.size() - outside.size()) + " flow into the region" +
                  (outside.empty() || outside.size() > 8 ? "." : ": not " + join(outside) + ".");
    if (!interpolated.empty())
        result.note += " The concentration is interpolated between samples for " + join(interpolated) + ".";
    if (!lacking.empty())
        result.note += " Some steps have no net, for want of values of " + join(lacking) + ".";
    return result;
}

}  // namespace fluxscope
