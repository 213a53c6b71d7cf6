// When a tsunami first arrives: over an ocean, and on finer grids at chosen places.
#include <format>

#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/regrid/methods.h"
#include "analysis/tsunami/isochrones.h"
#include "analysis/tsunami/nesting.h"
#include "analysis/tsunami/travel_times.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/grid/sphere.h"
#include "data/table/text_table.h"

namespace fluxscope {
namespace {

constexpr double metresPerDegree = earthRadiusM * radiansPerDegree;
constexpr size_t mostNestsKept = 20;

struct Gauge {
    std::string name;
    LonLat place;
    std::vector<Cell> row;
    std::vector<Path> boxes;
    FieldPtr finest;  // null if it has no nest
};

std::vector<Gauge> gaugesOf(const Arguments& arguments) {
    std::vector<Gauge> gauges;
    for (const std::string& text : arguments.list("to")) {
        const size_t equals = text.rfind('=');
        gauges.push_back({equals == std::string::npos ? "" : text.substr(0, equals),
                          arguments.with({{"to", text.substr(equals + 1)}}).place("to").at});
    }
    if (!arguments.has("points")) return gauges;
    const TextTable table(arguments.text("points"), TextTable::longitude);
    const TextTable::Names naming = {"name", "station", "site", "place", "location", "id"};
    const std::vector<double> lon = table.numbers(TextTable::longitude),
                              lat = table.numbers(TextTable::latitude);
    const std::vector<std::string> names =
        table.has(naming) ? table.texts(naming) : std::vector<std::string>(lon.size());
    for (size_t row = 0; row < lon.size(); ++row) {
        if (!(std::abs(lon[row]) <= 360 && std::abs(lat[row]) <= 90))
            throw Error(table.placeOf(row) + " is not a place", "give degrees");
        gauges.push_back({names[row], {wrapLongitude(lon[row]), lat[row]}});
    }
    return gauges;
}

std::string clockOf(double seconds) {
    const long minutes = std::lround(seconds / 60);
    return std::isnan(seconds) ? "" : std::format("{} h {:02} min", minutes / 60, minutes % 60);
}

class Tsunami {
public:
    Tsunami(const Source& source, const Arguments& arguments)
        : arguments_(arguments),
          floor_(source, arguments),
          rule_(arguments),
          source_(arguments.place("from").at),
          gauges_(gaugesOf(arguments)) {
        // As fine as the relief, if that takes no more than a second or two.
        nodes_ = floor_.outerGrid(arguments, [&](LonLat step, double count) {
            return step.lat < 1.01 * floor_.step().lat || 9 * count > 1e7;
        });
        if (16.0 * nodes_.count() > memoryBudget() || nodes_.count() >= UINT32_MAX)
            throw Error(std::format("a grid of {} by {} nodes does not fit in memory", nodes_.nx, nodes_.ny),
                        "give a larger --step or a smaller --region");
        const FieldInfo& relief = floor_.heights()->info();
        const std::optional<size_t> cell = relief.grid->cellAt(source_);
        if (!cell || !isOnGrid(source_))
            throw Error("the source " + arguments.text("from") + " lies outside the grid",
                        "give the longitude first, and check --region");
        const size_t nx = relief.grid->nx();
        if (const float heightM =
                valuesIn(*floor_.heights(),
                         {{}, {}, {static_cast<int>(*cell / nx), 1}, {static_cast<int>(*cell % nx), 1}})[0];
            !isSea(heightM))
            throw Error("the source " + arguments.text("from") + " is on land" +
                            (std::isnan(heightM) ? "" : ", " + numberText(heightM, 4) + " m above the sea"),
                        "choose a place at sea, and give the longitude first");
    }

    double bytesToRead() const {
        return sizeof(float) * 1.0 * nodes_.count() * std::max(nodes_.step.lon / floor_.step().lon, 1.0);
    }

    Result run(const Progress& progress) const {
        TravelTimes outer(nodes_, floor_.heightsOn(nodes_));
        if (!outer.startAt(source_))
            throw Error("the source lies in a water that is narrower than the grid's step",
                        "give a smaller --step, with a --region");
        outer.march({progress.stop, [&](double share) { progress.advanceTo(0.1 + 0.8 * share); }});
        std::vector<float> seconds = outer.map();
        const double intervalS =
            arguments_.has("every") ? 60 * arguments_.number("every") : intervalFor(seconds);
        Result result = {
            .notes = {std::format(
                "The grid has {} by {} nodes, {} km apart. This is a research tool, not a warning system.",
                nodes_.nx, nodes_.ny, numberText(nodes_.step.lat * metresPerDegree / 1e3, 3))}};
        if (!arguments_.has("output")) result.outlines = isochrones(nodes_, seconds, intervalS);
        if (gauges_.empty()) result.table = areasReached(seconds, intervalS);
        result.maps = {mapOf("arrival", "arrival time", nodes_, std::move(seconds), intervalS)};
        if (!gauges_.empty()) addGauges(outer, result);
        return result;
    }

private:
    bool isOnGrid(LonLat place) const {
        const GridPoint at = nodes_.indexOf(place);
        return (nodes_.wraps() || std::abs(at.i - (nodes_.nx - 1) / 2.0) < nodes_.nx / 2.0 + 0.5) &&
               std::abs(at.j - (nodes_.ny - 1) / 2.0) < nodes_.ny / 2.0 + 0.5;
    }

    static FieldPtr mapOf(const std::string& name, const std::string& title, const NodeGrid& nodes,
                          std::vector<float> seconds, double intervalS) {
        return fieldInMemory({.name = name,
                              .longName = title,
                              .units = "s",
                              .grid = nodes.grid(),
                              .attributes = {{"contour_interval", numberText(intervalS)}}},
                             std::move(seconds));
    }

    Table areasReached(std::span<const float> seconds, double intervalS) const {
        std::vector<double> areasKm2(200);
        size_t count = 0;
        for (size_t node = 0, j = 0; j < nodes_.ny; ++j) {
            const double areaKm2 = nodes_.step.lon * nodes_.step.lat * std::pow(metresPerDegree / 1e3, 2) *
                                   std::cos(nodes_.at(0, j).lat * radiansPerDegree);
            for (int i = 0; i < nodes_.nx; ++i) {
                const double line = seconds[node++] / intervalS;
                if (line < areasKm2.size())
                    areasKm2[static_cast<size_t>(line)] += areaKm2,
                        count = std::max(count, static_cast<size_t>(line) + 1);
            }
        }
        Table table = {{"arrival_s", "arrival", "area_km2"}};
        for (double sum = 0; table.rows.size() < count;) {
            const size_t n = table.rows.size();
            table.rows.push_back(
                {(n + 1) * intervalS, clockOf((n + 1) * intervalS), std::round(sum += areasKm2[n])});
        }
        return table;
    }

    void follow(const TravelTimes& outer, Gauge& gauge, size_t number) const {
        std::optional<TravelTimes> finest;
        for (int level = 0; level < rule_.levelsWithin(nodes_, floor_) && isOnGrid(gauge.place); ++level) {
            const TravelTimes& around = finest ? *finest : outer;
            const std::optional<NodeGrid> nest = nestAround(gauge.place, around.nodes(), floor_, rule_);
            if (!nest) break;
            TravelTimes inner(*nest, floor_.heightsOn(*nest));
            inner.continueFrom(around);
            if (nest->box().contains(source_)) inner.startAt(source_);
            inner.march({});
            gauge.boxes.push_back(nest->box().outline());
            finest = std::move(inner);
        }
        const TravelTimes& times = finest ? *finest : outer;
        // A gauge stands on the shore, which the relief knows only to within its step.
        const double withinM =
            std::max(2 * metresPerDegree * std::max(floor_.step().lat, times.nodes().step.lat), 2000.0);
        const LonLat place = !times.isSeaAt(gauge.place)
                                 ? times.nearestReached(gauge.place, withinM).value_or(gauge.place)
                                 : gauge.place;
        const double seconds = times.at(place), ifReached = 0 * seconds;
        gauge.row = {gauge.name,
                     gauge.place.lon,
                     gauge.place.lat,
                     std::round(seconds * 10) / 10,
                     clockOf(seconds),
                     std::round(times.depthAt(place) * 10) / 10 + ifReached,
                     std::round(sphere::distanceM(place, gauge.place)) / 1e3 + ifReached,
                     std::round(times.nodes().step.lat * metresPerDegree) / 1e3 + ifReached};
        if (!finest || gauges_.size() > mostNestsKept || std::isnan(seconds)) return;
        std::vector<float> map = finest->map();
        const double first =
            std::ranges::min(map, {}, [](float each) { return std::isnan(each) ? INFINITY : each; });
        std::vector<float> later = map;
        for (float& each : later) each -= static_cast<float>(first);
        gauge.finest =
            mapOf(std::format("arrival_{}", number),
                  "arrival time near " + (gauge.name.empty() ? std::format("point {}", number) : gauge.name),
                  finest->nodes(), std::move(map), intervalFor(later));
    }

    void addGauges(const TravelTimes& outer, Result& result) const {
        std::vector<Gauge> gauges = gauges_;
        parallelEach(gauges.size(), [&](int n) { follow(outer, gauges[n], n + 1); });
        result.table = {{"name", "lon", "lat", "arrival_s", "arrival", "depth_m", "moved_km", "step_km"}};
        for (const Gauge& gauge : gauges) {
            result.table.rows.push_back(gauge.row);
            result.outlines.insert(result.outlines.end(), gauge.boxes.begin(), gauge.boxes.end());
            if (gauge.finest) result.maps.push_back(gauge.finest);
        }
        if (const size_t missed =
                std::ranges::count(gauges, Cell(""), [](const Gauge& gauge) { return gauge.row[4]; });
            missed > 0)
            result.notes.push_back("The wave does not reach " + counted(missed, "point") +
                                   ": inland, off the grid, or on a water that the relief cuts off.");
    }

    Arguments arguments_;
    SeaFloor floor_;
    NestRule rule_;
    LonLat source_;
    std::vector<Gauge> gauges_;
    NodeGrid nodes_;
};

Plan planArrival(const SourcePtr& source, const Arguments& arguments) {
    checkOutput(*source, arguments);
    const auto tsunami = std::make_shared<const Tsunami>(*source, arguments);
    return {.bytesToRead = tsunami->bytesToRead(), .whole = [=](const Progress& progress) {
                Result result = tsunami->run(progress);
                if (!arguments.has("output")) return result;
                result.maps.resize(writesNetcdf(arguments) ? result.maps.size() : 1);
                result.notes = written(result.maps, *source, arguments, result.notes, {progress.stop}).notes;
                if (!arguments.has("to") && !arguments.has("points")) result.table = {};
                return result;
            }};
}

const Registration registration({
    .name = "tsunami arrival",
    .summary = "When a tsunami first arrives, everywhere and at chosen places. It is for research, and is no "
               "warning system",
    .parameters =
        {{.name = "from", .type = Parameter::Type::Place, .help = "The source", .required = true},
         {.name = "to",
          .help = "A place to list the arrival at, as [NAME=]LON,LAT. Finer grids are nested around it",
          .repeats = true},
         {.name = "points",
          .type = Parameter::Type::Table,
          .help = "A table of such places, with the columns lon, lat and perhaps name"},
         reliefParameter(),
         withHelp(regionParameter(), "The box W,S,E,N of the outermost grid. Default: all of the relief"),
         stepParameter(
             "Its step, by default the relief's own, or a multiple that gives at most 10 million nodes"),
         periodParameter(),
         levelsParameter(),
         numberParameter("every", "The time between contour lines. Default: a round one", "min", "", 0.1,
                         1440),
         mapsOutputParameter()},
    .plan = planArrival,
});

}  // namespace
}  // namespace fluxscope
