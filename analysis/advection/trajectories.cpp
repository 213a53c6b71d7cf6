#include "analysis/advection/trajectories.h"

#include <numeric>

#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/field/layers.h"
#include "data/field/sampler.h"
#include "data/write/cf_builder.h"
#include "data/write/netcdf_writer.h"

namespace fluxscope {
namespace {

// The steps on either side, or the one that stands for the time at an end or a gap.
Blend stepsAround(const FieldInfo& field, const std::optional<TimeAxis>& clock, double seconds) {
    if (!clock || !field.time) return {{0}};
    FieldInfo moment = {.name = "the currents", .time = clock};
    moment.time->steps = {{seconds, seconds, seconds}};
    Blend holder = field.stepCount() == 1 ? Blend{{0}} : overlapsInTime(field, moment)[0];
    if (holder.empty() || field.time->calendar != clock->calendar || repeatsYearly(field)) return holder;
    const std::vector<TimeStep>& steps = field.time->steps;
    const int own = holder[0].step;
    const int other = seconds > steps[own].instant ? own + 1 : own - 1;
    if (other < 0 || other >= std::ssize(steps) || seconds == steps[own].instant) return holder;
    const double share = (seconds - steps[own].instant) / (steps[other].instant - steps[own].instant);
    return {{own, 1 - share}, {other, share}};
}

// The level above a depth, and the share of the next; -1 outside the axis.
std::pair<int, double> levelsAround(const FieldInfo& field, double depthM) {
    if (field.levelCount() == 1) return {0, 0};
    const std::vector<double>& depths = field.depth->depthsM;
    if (depthM < topOf(*field.depth) - 1e-3 || depthM > field.depth->edgesM.back() + 1e-3) return {-1, 0};
    const int upper = std::clamp<int>(std::ranges::upper_bound(depths, depthM) - depths.begin() - 1, 0,
                                      field.levelCount() - 2);
    return {upper, std::clamp((depthM - depths[upper]) / (depths[upper + 1] - depths[upper]), 0.0, 1.0)};
}

}  // namespace

std::vector<double> sampleAt(const FieldPtr& field, const std::optional<TimeAxis>& clock, double seconds,
                             std::span<const LonLat> places, std::span<const double> depthsM) {
    std::map<int, std::vector<WeightedStep>> byLevel;  // the particles, each with that level's weight
    for (int n = 0; n < std::ssize(places); ++n) {
        const auto [upper, share] = levelsAround(field->info(), depthsM[n]);
        if (upper < 0 || std::isnan(places[n].lon)) continue;
        if (share < 1) byLevel[upper].push_back({n, 1 - share});
        if (share > 0) byLevel[upper + 1].push_back({n, share});
    }
    std::vector<double> sums(places.size()), weights(places.size());
    const Blend steps = stepsAround(field->info(), clock, seconds);
    for (const auto& [level, particles] : byLevel) {
        std::vector<LonLat> own;
        for (const WeightedStep particle : particles) own.push_back(places[particle.step]);
        const Sampler sampler(field, own, Sampler::Needs::Any);
        for (const auto [step, weight] : steps) {
            for (size_t k = 0; const float value : sampler.read(step, level)) {
                const auto [n, share] = particles[k++];
                if (!std::isnan(value)) sums[n] += weight * share * value, weights[n] += weight * share;
            }
        }
    }
    std::ranges::transform(sums, weights, sums.begin(), std::divides());
    return sums;
}

Table Trajectories::table() const {
    Table table = {{"id", "time", "lon", "lat", "depth"}};
    for (const FieldInfo& field : sampled) table.columns.push_back(field.name);
    std::vector<std::string> stamps;
    stamps.reserve(times.size());
    for (const double time : times) stamps.push_back(timeText(axis, time));
    for (size_t n = 0; n < columns[0].size(); ++n) {
        if (std::isnan(columns[0][n])) continue;
        std::vector<Cell>& row = table.rows.emplace_back();
        row.reserve(table.columns.size());
        row.insert(row.end(), {ids[n / times.size()], stamps[n % times.size()]});
        for (const std::vector<double>& column : columns) row.emplace_back(column[n]);
    }
    return table;
}

void Trajectories::write(const std::string& path, const Provenance& provenance) const {
    CfBuilder builder;
    builder.layout.attributes = globalAttributes(provenance);
    builder.layout.attributes.insert({{"Conventions", {"CF-1.8"}}, {"featureType", {"trajectory"}}});
    const std::vector<Dimension> both = {{builder.freeName("trajectory"), ids.size()},
                                         {builder.freeName("obs"), times.size()}};
    std::vector<double> numbers;
    std::vector<std::string> names;
    for (const Cell& id : ids) {
        const auto* name = std::get_if<std::string>(&id);
        numbers.push_back(name ? numbers.size() : std::get<double>(id));
        if (name) names.push_back(*name);
    }
    Attributes identity = {{"cf_role", {"trajectory_id"}}};
    if (!names.empty()) identity["names"] = {join(names, "\n")};
    builder.add("trajectory", {both[0]}, numbers, identity, SampleType::Int32);

    const Attribute fill = {"NaN", {NAN}, SampleType::Float64};
    const auto add = [&](const std::string& name, const std::vector<double>& values, Attributes attributes) {
        attributes["_FillValue"] = fill;
        builder.add(builder.freeName(name), both, values, std::move(attributes));
    };
    std::vector<double> stamps(columns[0].size());
    for (size_t n = 0; n < stamps.size(); ++n)
        stamps[n] = std::isnan(columns[0][n]) ? NAN : times[n % times.size()];
    Attributes clock = {{"standard_name", {"time"}},
                        {"units", {axis.hasEpoch ? "seconds since 1970-01-01 00:00:00" : "seconds"}}};
    if (axis.hasEpoch) clock["calendar"] = {calendarName(axis.calendar)};
    add("time", stamps, clock);
    add("lon", columns[0], {{"standard_name", {"longitude"}}, {"units", {"degrees_east"}}});
    add("lat", columns[1], {{"standard_name", {"latitude"}}, {"units", {"degrees_north"}}});
    add("depth", columns[2],
        {{"standard_name", {"depth"}}, {"units", {"m"}}, {"positive", {"down"}}, {"axis", {"Z"}}});
    for (size_t k = 0; const FieldInfo& field : sampled) {
        Attributes attributes = fieldAttributes(field);
        attributes.erase("flag_values");  // they are interpolated
        attributes["coordinates"] = {"time lon lat depth"};
        add(field.name.substr(field.name.rfind(':') + 1), columns[3 + k++], attributes);
    }
    writeNetcdf(builder.layout, path, {});
}

}  // namespace fluxscope
