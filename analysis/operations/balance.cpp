// What flows into and out of a closed region. docs/water.md gives the method.
#include "analysis/operation/parameters.h"
#include "analysis/operation/step_means.h"
#include "analysis/water/rivers.h"
#include "analysis/water/tally.h"
#include "data/grid/shape.h"
#include "data/grid/sphere.h"

namespace fluxscope {
namespace {

// Those that lie half or more in the region. On a C-grid, one at the rim may lack a face, and cannot be
// closed.
std::vector<Side> cellsOf(const Ocean& ocean, const Region& region) {
    const Grid& grid = ocean.grid();
    std::vector<Side> cells;
    for (const double share : region.coveredFractions(grid)) {
        const int i = cells.size() % grid.nx();
        const int j = cells.size() / grid.nx();
        const auto hasFaces = [&] {
            return !ocean.isStaggered || (ocean.placeOf({i, j, 0}) && ocean.placeOf({i - 1, j, 0}) &&
                                          ocean.placeOf({i, j, 1}) && ocean.placeOf({i, j - 1, 1}));
        };
        cells.push_back(share >= 0.5 && hasFaces() ? Side::Inside : Side::Outside);
    }
    if (std::ranges::count(cells, Side::Inside) == 0)
        throw Error("no cell of the currents lies half or more in the region",
                    "choose a larger one, within the grid");
    return cells;
}

// A mouth is often just off a coarse grid's sea. It feeds the nearest water, so that it feeds one region
// only.
bool flowsInto(const Grid& grid, const std::vector<Side>& cells, const std::vector<float>& floorsM,
               LonLat mouth) {
    const double reach = std::max(typicalCellSideM(grid), 10e3) / earthRadiusM / radiansPerDegree;
    for (int ring = 0; ring <= 6; ++ring) {
        for (int k = 0; k < 16; ++k) {
            const double angle = k * 22.5 * radiansPerDegree, away = ring * reach / 4;
            const auto cell =
                grid.cellAt({mouth.lon + away * std::cos(angle) / std::cos(mouth.lat * radiansPerDegree),
                             mouth.lat + away * std::sin(angle)});
            if (cell && floorsM[*cell] > 0) return cells[*cell] == Side::Inside;
        }
    }
    return false;
}

enum Bin : size_t { In, Out, BinCount };

struct Balance {
    Ocean ocean;
    NamedGroups groups;
    std::optional<Passage> passage;
    std::optional<RiverLoads> rivers;
    std::vector<Path> outlines;

    Balance(const Source& source, const Arguments& arguments)
        : ocean(source, arguments), groups(groupsBy(arguments.text("by"), ocean.info())) {
        const Grid& grid = ocean.grid();
        if (grid.kind() == Grid::Kind::Triangular)
            throw Error("a region is not closed on a mesh of triangles",
                        "give `fluxscope transport` a line that ends where it began");
        if (arguments.has("rivers") && ocean.span.topM > 0)
            throw Error("rivers flow in at the surface, above --top", "leave out one of the two");
        if (arguments.regions().size() > 1)
            ocean.notes.emplace_back("The regions are taken together as one.");
        const std::vector<Side> cells = cellsOf(ocean, *arguments.region());
        std::vector<Face> faces;
        for (const std::vector<Face>& chain : facesAround(grid, cells, Side::Outside))
            faces.insert(faces.end(), chain.begin(), chain.end());
        passage.emplace(ocean, faces);
        outlines = outlinesOf(grid, faces);
        if (arguments.has("rivers"))
            rivers = riverLoads(arguments.text("rivers"), ocean.info(),
                                std::bind_front(flowsInto, std::cref(grid), cells, ocean.floorDepthsM()));
    }

    Numbers ofStep(int step) const {
        Tally tally(BinCount);
        passage->forEach(step,
                         [&](const Throughflow& flow) { tally.add(flow, flow.volumeSv > 0 ? In : Out); });
        return std::move(tally).numbers(
            rivers ? Numbers{rivers->volumeSv[step], rivers->carbonTgPerYear[step]} : Numbers{0, 0});
    }

    Result finish(const std::vector<Numbers>& means) const {
        Result result = {.table = {{"time", "in_Sv", "out_Sv", "rivers_Sv", "net_Sv", "in_TgC_per_yr",
                                    "out_TgC_per_yr", "rivers_TgC_per_yr", "net_TgC_per_yr"}},
                         .notes = ocean.notes,
                         .outlines = outlines};
        const std::string unit = ocean.carbon ? "_TgC_per_yr" : "_Sv";
        result.plot = {Plot::Kind::Budget,
                       "time",
                       {"net" + unit, "out" + unit, "in" + unit},
                       "",
                       "",
                       "Into the region",
                       ocean.carbon ? "Tg C yr-1" : "Sv"};
        MeanTally::check(means, groups, ocean, result.notes);
        for (size_t group = 0; const Numbers& numbers : means) {
            const MeanTally mean(numbers);
            std::vector<Cell>& row = result.table.rows.emplace_back(1, groups.names[group++]);
            const auto add = [&](double in, double out, double river) {
                row.insert(row.end(), {in, out, rivers ? river : NAN, in + out + river});
            };
            add(mean.volumeSv(In), mean.volumeSv(Out), mean.more(BinCount, 0));
            add(ocean.carbon ? mean.carbonTgPerYear(In) : NAN, ocean.carbon ? mean.carbonTgPerYear(Out) : NAN,
                mean.more(BinCount, 1));
        }
        if (rivers) result.notes.push_back(rivers->note);
        result.notes.emplace_back(
            "Positive is into the region. The net is what it stores, or passes on through its top and "
            "bottom.");
        if (!ocean.isStaggered)
            result.notes.emplace_back(
                "The currents are not the model's own at the faces of cells, so the water balances only "
                "roughly.");
        return result;
    }
};

Plan planBalance(const SourcePtr& source, const Arguments& arguments) {
    const auto balance = std::make_shared<const Balance>(*source, arguments);
    return planStepMeans(balance->groups.groups, std::bind_front(&Balance::ofStep, balance),
                         std::bind_front(&Balance::finish, balance),
                         balance->passage->bytesPerStep() * balance->ocean.info().stepCount());
}

const Registration registration({
    .name = "balance",
    .summary = "The water and the carbon that flow into and out of a closed region, with what rivers bring",
    .parameters = withCarbonParameters(
        {required(withHelp(regionParameter(),
                           "A box W,S,E,N, the corners of a polygon, the name of a sea, or FILE[:FEATURE]")),
         {.name = "rivers",
          .type = Parameter::Type::Table,
          .help =
              "A table with the columns discharge and concentration, and perhaps river, lon, lat and time"},
         choiceParameter("by", "A row for each of these; mean-season is over all years",
                         {"step", "month", "season", "year", "mean-season", "all"})}),
    .plan = planBalance,
});

}  // namespace
}  // namespace fluxscope
