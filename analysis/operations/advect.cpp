// The paths of particles in a source's currents. docs/advection.md gives the method.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/advection/seeds.h"
#include "analysis/advection/trajectories.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/writing.h"
#include "data/align/time_means.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/source/reference.h"
#include "data/write/field_file.h"

namespace fluxscope {
namespace {

using nlohmann::json;

constexpr double mostRows = 1e7;
constexpr int particlesPerPart = 500'000;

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
    Seeds seeds;
    std::vector<FieldPtr> sampled;
    std::vector<double> times;  // to report, from the start
    Drift::Settings settings;
    bool isOffMesh = false;
    std::string output;
    Provenance provenance;

    int partCount() const { return static_cast<int>((seeds.starts.size() - 1) / particlesPerPart + 1); }

    // For each time, the columns of Trajectories.
    json run(int part, const Progress& progress) const {
        const FieldInfo& info = currents.east->info();
        Drift::Settings own = settings;
        own.firstParticle = part * particlesPerPart;
        Drift drift(currents,
                    std::span(seeds.starts)
                        .subspan(own.firstParticle,
                                 std::min<size_t>(particlesPerPart, seeds.starts.size() - own.firstParticle)),
                    own);
        // The kernel's floats hold no more than this.
        const auto rounded = [](double value, double scale) {
            return std::round(value * scale) / scale + 0.0;
        };
        json reports = json::array();
        for (const double time : times) {
            drift.advanceTo(time, progress);
            std::vector<LonLat> places;
            std::vector<std::vector<double>> columns(3);
            for (const auto& [at, depthM, adrift] : drift.positions()) {
                places.push_back(adrift ? info.grid->position(at) : LonLat{NAN, NAN});
                columns[0].push_back(rounded(places.back().lon, 1e6));
                columns[1].push_back(rounded(places.back().lat, 1e6));
                columns[2].push_back(adrift ? rounded(depthM, 1e3) : NAN);
            }
            for (const FieldPtr& field : sampled) {
                std::vector<double> values = sampleAt(field, info.time, time, places, columns[2]);
                std::ranges::transform(values, values.begin(), asDecimal);
                columns.push_back(std::move(values));
            }
            if (!info.depth) std::ranges::fill(columns[2], NAN);
            reports.push_back(columns);
            progress.advanceTo(static_cast<double>(reports.size()) / times.size());
        }
        return reports;
    }

    Trajectories gather(std::span<const json> parts) const {
        const FieldInfo& info = currents.east->info();
        Trajectories paths = {info.time.value_or(TimeAxis{.hasEpoch = false}), times, seeds.ids};
        while (paths.ids.size() < seeds.starts.size()) paths.ids.emplace_back(1.0 * paths.ids.size());
        for (const FieldPtr& field : sampled) paths.sampled.push_back(field->info());
        paths.columns.resize(3 + sampled.size());
        for (size_t column = 0; column < paths.columns.size(); ++column) {
            for (const json& part : parts) {
                for (size_t n = 0; n < part[0][0].size(); ++n) {
                    for (const json& report : part)
                        paths.columns[column].push_back(
                            report[column][n].is_null() ? NAN : report[column][n].get<double>());
                }
            }
        }
        return paths;
    }

    Result merge(std::span<const json> parts) const {
        const FieldInfo& info = currents.east->info();
        const Trajectories paths = gather(parts);
        Result result = {.notes = notesOn(info, true), .plot = {Plot::Kind::Paths}};
        result.notes.insert(result.notes.end(), seeds.notes.begin(), seeds.notes.end());
        size_t stopped = 0;
        for (size_t n = times.size() - 1; n < paths.columns[0].size(); n += times.size())
            stopped += std::isnan(paths.columns[0][n]) ? 1 : 0;
        if (info.levelCount() > 1 && !currents.up && settings.verticalDiffusivity == 0)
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
        if (output.empty()) {
            result.table = paths.table();
        } else {
            paths.write(output, provenance);
            result.notes.push_back("Wrote " + output + ".");
        }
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
    const auto checkRows = [&](double particles) {
        if ((reports + 1) * particles > mostRows)
            throw Error("the table would have more than ten million rows",
                        "give a longer --every, or a smaller --count");
    };
    checkRows(arguments.numberIfGiven("count").value_or(1));
    checkOutput(*source, arguments);
    if (arguments.has("output") && fieldFormatOf(arguments.text("output")) != FieldFormat::Netcdf)
        throw Error("paths are not a raster", "end the name with .nc or .csv");
    Experiment experiment = {.currents = currents,
                             .seeds = seedsOf(*currents.east, step, arguments),
                             .output = arguments.text("output"),
                             .provenance = provenanceOf(*source, arguments)};
    checkRows(experiment.seeds.starts.size());
    for (const std::string& name : arguments.list("sample")) {
        experiment.sampled.push_back(upward(fieldNamedBy(*source, name)));
        if (experiment.sampled.back()->info().stepCount() > 1)
            onStepsOf(experiment.sampled.back(), info);  // throws if they never overlap
    }
    for (int report = 0; report < reports; ++report)
        experiment.times.push_back(start + std::copysign(report * every, duration));
    experiment.times.push_back(start + duration);
    experiment.isOffMesh = currents.east != source->currents->east;
    // Starting CUDA takes longer than a few particles do.
    experiment.settings = {
        experiment.seeds.starts.size() < 10'000 ? cpuBackend("").backend : preferredBackend().backend,
        start,
        arguments.has("step") ? arguments.number("step") * 60 : defaultStepSeconds(*info.grid),
        memoryBudget(),
        arguments.number("diffusivity"),
        info.levelCount() > 1 ? arguments.number("vertical-diffusivity") : 0,
        static_cast<uint32_t>(arguments.number("seed"))};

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
    return {.partCount = shared->partCount(),
            .runPart = run,
            .merge = std::bind_front(&Experiment::merge, shared),
            .bytesToRead = bytesToRead(std::array{currents.east, currents.north}) * passed / info.stepCount(),
            .partsAreLong = true};
}

using Type = Parameter::Type;

const Registration registration({
    .name = "advect",
    .summary =
        "The paths of particles in the currents, by fourth-order Runge-Kutta in three dimensions and time",
    .parameters =
        {{.name = "from", .type = Type::Place, .help = "Where one particle starts"},
         {.name = "seeds",
          .type = Type::Table,
          .help = "Or a table of places, with the columns lon and lat, and perhaps depth and id"},
         {.name = "count",
          .type = Type::Integer,
          .help = "Or this many, spread evenly over the water of the region or along the line",
          .least = 1,
          .most = 5e6},
         regionParameter(),
         lineParameter(false),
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
          .help = "The longest time step. Default: half a typical cell at 1 m/s, and at most an hour",
          .unit = "minutes",
          .least = 0.01},
         numberParameter("diffusivity", "Of a random walk in the horizontal", "m2 s-1", "0", 0, 1e6),
         numberParameter("vertical-diffusivity", "Of one in the vertical", "m2 s-1", "0", 0, 100),
         {.name = "sample",
          .type = Type::Input,
          .help = "A variable to read along the paths",
          .repeats = true},
         {.name = "seed",
          .type = Type::Integer,
          .help = "Picks the random starts and the random walk",
          .fallback = "1",
          .least = 0,
          .most = 4e9},
         {.name = "output",
          .type = Type::File,
          .help = "Write the paths as CF trajectories (.nc), or their table to a .csv, .json or .txt file. "
                  "Default: the table, to standard output",
          .choices = {".nc", ".nc4"}}},
    .plan = planAdvect,
});

}  // namespace
}  // namespace fluxscope
