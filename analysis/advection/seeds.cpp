#include "analysis/advection/seeds.h"

#include <set>

#include "analysis/advection/scatter.h"
#include "analysis/inputs/quantity.h"
#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/field/sampler.h"
#include "data/grid/shape.h"
#include "data/table/text_table.h"

namespace fluxscope {
namespace {

// Tells water from land as the kernel does: by the eastward current on the nearest level.
class Water {
public:
    Water(const Field& east, int step) : east_(east), step_(step) {}

    const Grid& grid() const { return *east_.info().grid; }

    const std::vector<float>& at(double depthM) {
        const FieldInfo& info = east_.info();
        if (!info.depth && depthM != 0) throw Error("the currents have no depth axis", "leave out the depth");
        const LevelBlend blend = chooseLevel(info, info.depth ? std::optional(depthM) : std::nullopt);
        const int level = blend.level + (blend.below > 0.5F ? 1 : 0);
        if (!levels_.contains(level)) levels_[level] = valuesIn(east_, mapBox(info, step_, level));
        return levels_[level];
    }

    // Why a particle cannot start there; empty if it can.
    std::string faultAt(LonLat place, double depthM) {
        const std::optional<GridPoint> point = grid().locate(place);
        if (!point) return "lies outside the grid of the currents";
        const size_t row = stencilAlong(point->j, grid().ny(), false).cell;
        return std::isnan(at(depthM)[row * grid().nx() + stencilAlong(point->i, grid().nx(), false).cell])
                   ? "is on land or below the sea floor"
                   : "";
    }

private:
    const Field& east_;
    int step_;
    std::map<int, std::vector<float>> levels_;
};

Seeds fromTable(const std::string& path, Water& water, double depthM) {
    const TextTable table(path, TextTable::longitude);
    const TextTable::Names idNames = {"id", "name", "station"};
    const TextTable::Names depthNames = {"depth", "depth_m"};
    const std::vector<double> lon = table.numbers(TextTable::longitude);
    const std::vector<double> lat = table.numbers(TextTable::latitude);
    const std::vector<double> depths = table.has(depthNames)
                                           ? columnIn(quantities::elevation, table, depthNames)
                                           : std::vector(lon.size(), depthM);
    const std::vector<std::string> ids =
        table.has(idNames) ? table.texts(idNames) : std::vector<std::string>();
    const bool idsAreNumbers = std::ranges::all_of(ids, [](const std::string& id) {
        const double number = parseNumber(id).value_or(NAN);
        return std::abs(number) < INT32_MAX && std::to_string(static_cast<int>(number)) == id;
    });
    Seeds seeds;
    std::vector<std::string> left;
    std::set<std::string> known;
    for (size_t row = 0; row < lon.size(); ++row) {
        if (!(std::abs(lon[row]) <= 360 && std::abs(lat[row]) <= 90) || std::isnan(depths[row]))
            throw Error(table.placeOf(row) + " is not a place", "give degrees and metres");
        if (!ids.empty() && !known.insert(ids[row]).second)
            throw Error(table.placeOf(row) + " repeats the id " + ids[row], "give each its own");
        const std::string fault = water.faultAt({lon[row], lat[row]}, depths[row]);
        if (!fault.empty()) {
            left.push_back(table.placeOf(row) + " " + fault);
            continue;
        }
        seeds.starts.push_back({*water.grid().locate({lon[row], lat[row]}), depths[row]});
        seeds.ids.push_back(ids.empty()     ? Cell(1.0 * row)
                            : idsAreNumbers ? Cell(*parseNumber(ids[row]))
                                            : Cell(ids[row]));
    }
    if (seeds.starts.empty())
        throw Error("no seed is in the water: " + left[0],
                    "give the longitude first, and depths above the floor");
    if (!left.empty())
        seeds.notes.push_back("Left out " + counted(left.size(), "seed") + ": " + left[0] +
                              (left.size() > 1 ? ", and so on." : "."));
    return seeds;
}

Seeds alongLine(const Path& line, int count, Water& water, double depthM) {
    const std::vector<LinePiece> pieces = piecesOf(line, 0, 100'000);
    const double lengthM = pieces.back().distanceM + pieces.front().distanceM;
    Seeds seeds;
    for (int k = 0; k < count; ++k) {
        const auto piece = std::ranges::lower_bound(pieces.begin(), pieces.end() - 1,
                                                    lengthM * (k + 0.5) / count, {}, &LinePiece::distanceM);
        if (water.faultAt(piece->middle, depthM).empty())
            seeds.starts.push_back({*water.grid().locate(piece->middle), depthM});
    }
    if (std::ssize(seeds.starts) < count)
        seeds.notes.push_back("Left out " + counted(count - seeds.starts.size(), "seed") +
                              " not in the water.");
    return seeds;
}

Seeds overRegion(const Region& region, int count, uint32_t seed, Water& water, double depthM) {
    const Grid& grid = water.grid();
    const std::vector<float>& speeds = water.at(depthM);
    std::vector<double> weights = region.coveredFractions(grid);
    // A shape refuses the points of a cell that lie outside it; a mask can only make the cell less likely.
    for (size_t cell = 0; cell < weights.size(); ++cell)
        weights[cell] = weights[cell] > 0 && !std::isnan(speeds[cell])
                            ? grid.cellAreasM2()[cell] * (region.shape ? 1 : weights[cell])
                            : 0;
    Seeds seeds;
    for (const GridPoint at : scatterOverCells(weights, grid.nx(), count, seed, [&](GridPoint point) {
             return !region.shape || region.shape->contains(grid.position(point));
         }))
        seeds.starts.push_back({at, depthM});
    return seeds;
}

}  // namespace

Seeds seedsOf(const Field& east, int step, const Arguments& arguments) {
    const auto given = [&](const char* name) { return arguments.has(name) ? 1 : 0; };
    if (given("from") + given("seeds") + given("count") != 1 ||
        given("region") + given("line") > given("count")) {
        throw Error("it is not clear where the particles start",
                    "give either --from LON,LAT,DEPTH, --seeds TABLE, or --count N with an optional --region "
                    "or --line");
    }
    Water water(east, step);
    double depthM =
        arguments.numberIfGiven("depth").value_or(east.info().depth ? east.info().depth->depthsM.front() : 0);
    if (arguments.has("seeds")) return fromTable(arguments.text("seeds"), water, depthM);
    if (arguments.has("from")) {
        const Place place = placeWithDepth(arguments, "from");
        depthM = place.depthM.value_or(depthM);
        const std::string fault = water.faultAt(place.at, depthM);
        if (!fault.empty())
            throw Error(arguments.text("from") + " " + fault,
                        "start in the water, and give the longitude first");
        return {{{*water.grid().locate(place.at), depthM}}};
    }
    const int count = static_cast<int>(arguments.number("count"));
    Seeds seeds = arguments.has("line")
                      ? alongLine(arguments.line("line"), count, water, depthM)
                      : overRegion(arguments.region().value_or(everywhere()), count,
                                   static_cast<uint32_t>(arguments.number("seed")), water, depthM);
    if (seeds.starts.empty())
        throw Error("there is no water in the region at that depth",
                    "choose another --region, --line or --depth");
    return seeds;
}

}  // namespace fluxscope
