// The paths of particles in a source's currents. docs/advection.md gives the method.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/advection/drift.h"
#include "analysis/advection/scatter.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/memory.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

using nlohmann::json;
using Position = Drift::Position;

constexpr double mostRows = 1e7;
constexpr int particlesPerPart = 500'000;

// The eastward current on the level nearest to a depth, which tells water from land as the kernel does.
std::vector<float> waterAt(const Field& east, int step, double depthM) {
    const LevelBlend blend =
        chooseLevel(east.info(), east.info().depth ? std::optional(depthM) : std::nullopt);
    std::vector<float> values(east.info().grid->cellCount());
    east.read(mapBox(east.info(), step, blend.level + (blend.below > 0.5F ? 1 : 0)), values);
    return values;
}

std::vector<Position> startsOf(const Field& east, int step, const Arguments& arguments) {
    const FieldInfo& info = east.info();
    const Grid& grid = *info.grid;
    if (arguments.has("from") == arguments.has("count") ||
        (arguments.has("from") && arguments.has("region"))) {
        throw Error("it is not clear where the particles start",
                    "give either --from LON,LAT,DEPTH, or --count N with an optional --region");
    }
    double depthM = info.depth ? info.depth->depthsM.front() : 0;
    if (arguments.has("depth")) depthM = arguments.number("depth");
    if (arguments.has("from")) depthM = placeWithDepth(arguments, "from").depthM.value_or(depthM);
    if (!info.depth && depthM != 0) throw Error("the currents have no depth axis", "leave out the depth");
    const std::vector<float> water = waterAt(east, step, depthM);

    if (arguments.has("from")) {
        const std::optional<GridPoint> at = grid.locate(arguments.place("from").at);
        if (!at)
            throw Error(arguments.text("from") + " lies outside the grid of the currents",
                        "give the longitude first");
        const auto nearest = [](double index, int count) {
            return std::clamp<size_t>(std::max(std::lround(index), 0L), 0, count - 1);
        };
        if (std::isnan(water[nearest(at->j, grid.ny()) * grid.nx() + nearest(at->i, grid.nx())])) {
            throw Error(arguments.text("from") + " is on land or below the sea floor", "start in the water");
        }
        return {{*at, depthM}};
    }
    const GeoBox box = arguments.region("region").value_or(GeoBox());
    std::vector<double> weights = grid.coveredFractions(box);
    for (size_t cell = 0; cell < weights.size(); ++cell)
        weights[cell] = weights[cell] > 0 && !std::isnan(water[cell]) ? grid.cellAreasM2()[cell] : 0;
    std::vector<Position> starts;
    for (const GridPoint at :
         scatterOverCells(weights, grid.nx(), static_cast<int>(arguments.number("count")),
                          static_cast<uint32_t>(arguments.number("seed")),
                          [&](GridPoint point) { return box.contains(grid.position(point)); })) {
        starts.push_back({at, depthM});
    }
    if (starts.empty())
        throw Error("there is no water in the region at that depth", "choose another --region or --depth");
    return starts;
}

// The currents are held for as long as their first and last steps stand, and no longer.
void checkReach(const FieldInfo& info, double from, double to) {
    if (info.stepCount() == 1) return;
    const TimeAxis& axis = *info.time;
    const auto [first, last] = std::minmax(from, to);
    if (first < axis.steps.front().begin - 1 || last > axis.steps.back().end + 1) {
        throw Error("the currents cover " + timeText(axis, axis.steps.front().begin) + " to " +
                        timeText(axis, axis.steps.back().end) + ", and the run would end at " +
                        timeText(axis, to),
                    "give fewer --days, or another --time");
    }
    for (const Interval gap : timeGaps(axis)) {
        if (gap.end <= first || gap.begin >= last) continue;
        throw Error(
            "the currents have no steps from " + timeText(axis, gap.begin) + " to " + timeText(axis, gap.end),
            "add the missing files, or keep the run to one side of the gap");
    }
}

struct Experiment {
    Currents currents;
    std::vector<Position> starts;
    std::vector<double> times;  // to report, from the start
    Drift::Settings settings;
    bool isOffMesh = false;

    int partCount() const { return static_cast<int>((starts.size() - 1) / particlesPerPart + 1); }

    // For each time: i, j and depth of every particle, with nulls once it has stopped at the grid's edge.
    json run(int part, const Progress& progress) const {
        const size_t first = static_cast<size_t>(part) * particlesPerPart;
        Drift drift(
            currents,
            std::span(starts).subspan(first, std::min<size_t>(particlesPerPart, starts.size() - first)),
            settings);
        json reports = json::array();
        for (const double time : times) {
            drift.advanceTo(time, progress);
            std::vector<double> report;
            for (const auto& [at, depthM, adrift] : drift.positions())
                report.insert(report.end(), {adrift ? at.i : NAN, at.j, depthM});
            reports.push_back(report);
            progress.advanceTo(static_cast<double>(reports.size()) / times.size());
        }
        return reports;
    }

    Result merge(std::span<const json> parts) const {
        const FieldInfo& info = currents.east->info();
        Result result = {.table = {{"id", "time", "lon", "lat", "depth"}}, .notes = notesOn(info, true)};
        const TimeAxis undated = {.hasEpoch = false};
        std::vector<std::string> stamps;
        stamps.reserve(times.size());
        for (const double time : times) stamps.push_back(timeText(info.time ? *info.time : undated, time));
        // The kernel's floats hold no more than this.
        const auto rounded = [](double value, double scale) {
            return std::round(value * scale) / scale + 0.0;
        };
        size_t stopped = 0;
        for (double id = 0; const json& part : parts) {
            for (size_t n = 0; n < part[0].size(); n += 3, ++id) {
                for (size_t report = 0; report < times.size(); ++report) {
                    const json& i = part[report][n];
                    if (!i.is_number() || std::isnan(i.get<double>())) {
                        ++stopped;
                        break;
                    }
                    const LonLat place = info.grid->position({i, part[report][n + 1]});
                    result.table.rows.push_back({id, stamps[report], rounded(place.lon, 1e6),
                                                 rounded(place.lat, 1e6),
                                                 info.depth ? rounded(part[report][n + 2], 1e3) : NAN});
                }
            }
        }
        if (info.levelCount() > 1 && !currents.up)
            result.notes.emplace_back("There is no vertical velocity, so particles keep their depth.");
        if (info.stepCount() == 1)
            result.notes.emplace_back("The currents have one step, so they are taken as steady.");
        if (isOffMesh)
            result.notes.push_back("The mesh's currents are interpolated to a grid of " +
                                   numberText(info.grid->nx()) + " x " + numberText(info.grid->ny()) + ".");
        if (info.terrainLevels > 0)
            result.notes.push_back("The currents are interpolated to " +
                                   counted(info.levelCount(), "fixed depth") + ".");
        if (stopped > 0)
            result.notes.push_back(counted(stopped, "particle") +
                                   " left the grid; such a path ends at its last time inside.");
        return result;
    }
};

Plan planAdvect(const SourcePtr& source, const Arguments& arguments) {
    const Currents currents = onRowsAndColumns(currentsOf(*source));
    const FieldInfo& info = currents.east->info();
    const double duration = arguments.number("days") * secondsPerDay;
    const StepRange steps = chooseSteps(info, arguments);
    const int step = duration < 0 ? steps.first + steps.count - 1 : steps.first;
    const double start = info.time ? info.time->steps[step].instant : 0;
    checkReach(info, start, start + duration);

    const double every = arguments.number("every") * 3600;
    const double reports = std::ceil(std::abs(duration) / every - 1e-9);
    if ((reports + 1) * (arguments.has("count") ? arguments.number("count") : 1) > mostRows) {
        throw Error("the table would have more than ten million rows",
                    "give a longer --every, or a smaller --count");
    }
    Experiment experiment = {currents, startsOf(*currents.east, step, arguments)};
    for (int report = 0; report < reports; ++report)
        experiment.times.push_back(start + std::copysign(report * every, duration));
    experiment.times.push_back(start + duration);
    experiment.isOffMesh = currents.east != source->currents->east;
    // Starting CUDA takes longer than a few particles do.
    experiment.settings = {
        experiment.starts.size() < 10'000 ? cpuBackend("").backend : preferredBackend().backend, start,
        arguments.has("step") ? arguments.number("step") * 60 : defaultStepSeconds(*info.grid),
        memoryBudget()};

    const auto shared = std::make_shared<const Experiment>(std::move(experiment));
    const auto run = [shared](int part, const Progress& progress) {
        try {
            return shared->run(part, progress);
        } catch (const DeviceError& error) {
            Experiment onCpu = *shared;
            onCpu.settings.backend = cpuBackend(error.cause).backend;
            return onCpu.run(part, progress);
        }
    };
    const auto isPassed = [&](const TimeStep& each) {
        return std::abs(each.instant - start - duration / 2) <= std::abs(duration / 2);
    };
    const int passed = info.time ? std::clamp<int>(std::ranges::count_if(info.time->steps, isPassed) + 1, 1,
                                                   info.stepCount())
                                 : 1;
    return {shared->partCount(), run, std::bind_front(&Experiment::merge, shared),
            bytesToRead(std::array{currents.east, currents.north}) * passed / info.stepCount()};
}

using Type = Parameter::Type;

const Registration registration({
    .name = "advect",
    .summary =
        "The paths of particles in the currents, by fourth-order Runge-Kutta in three dimensions and time",
    .parameters = {{.name = "from", .type = Type::Place, .help = "Where one particle starts"},
                   {.name = "count",
                    .type = Type::Integer,
                    .help = "Or this many, spread evenly over the water of the region",
                    .least = 1,
                    .most = 5e6},
                   regionParameter(),
                   depthParameter(),
                   timeParameter("the first step, or going back the last"),
                   {.name = "days",
                    .type = Type::Number,
                    .help = "How long they drift; negative goes back in time",
                    .required = true,
                    .least = -1e6,
                    .most = 1e6},
                   {.name = "every",
                    .type = Type::Number,
                    .help = "The time between the rows of a path",
                    .fallback = "24",
                    .unit = "hours",
                    .least = 0.01},
                   {.name = "step",
                    .type = Type::Number,
                    .help =
                        "The longest time step. Default: half a typical cell at 1 m/s, and at most an hour",
                    .unit = "minutes",
                    .least = 0.01},
                   {.name = "seed",
                    .type = Type::Integer,
                    .help = "Picks the random starts",
                    .fallback = "1",
                    .least = 0,
                    .most = 4e9}},
    .plan = planAdvect,
});

}  // namespace
}  // namespace fluxscope
