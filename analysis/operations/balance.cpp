// What flows into and out of a closed region. docs/water.md gives the method.
#include "analysis/operation/parameters.h"
#include "analysis/operation/step_means.h"
#include "analysis/water/passage.h"
#include "analysis/water/rivers.h"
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

// A mouth is often just off a coarse grid's sea, or just outside a polygon's coast.
bool flowsInto(const Grid& grid, const std::vector<Side>& cells, LonLat mouth) {
    const double reach = std::max(typicalCellSideM(grid), 10e3) / earthRadiusM / radiansPerDegree;
    for (int k = 0; k < 9; ++k) {
        const auto cell =
            grid.cellAt({mouth.lon + (k % 3 - 1) * reach / std::cos(mouth.lat * radiansPerDegree),
                         mouth.lat + (std::floor(k / 3.0) - 1) * reach});
        if (cell && cells[*cell] == Side::Inside) return true;
    }
    return false;
}

enum Term : size_t {
    WaterIn,
    WaterOut,
    RiverWater,
    CarbonIn,
    CarbonOut,
    RiverCarbon,
    Layers,
    AllFlow,
    LackingFlow,
    TermCount
};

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
        const std::vector<Side> cells = cellsOf(ocean, *arguments.region());
        std::vector<Face> faces;
        for (const std::vector<Face>& chain : facesAround(grid, cells, Side::Outside))
            faces.insert(faces.end(), chain.begin(), chain.end());
        passage.emplace(ocean, faces);
        outlines = outlinesOf(grid, faces);
        if (arguments.has("rivers"))
            rivers = riverLoads(arguments.text("rivers"), ocean.info(),
                                std::bind_front(flowsInto, std::cref(grid), cells));
    }

    Numbers ofStep(int step) const {
        Numbers numbers(TermCount);
        Unlabelled unlabelled;
        passage->forEach(step, [&](const Throughflow& flow) {
            unlabelled.add(flow);
            numbers[flow.volumeSv > 0 ? WaterIn : WaterOut] += flow.volumeSv;
            if (!std::isnan(flow.carbonTgPerYear))
                numbers[flow.volumeSv > 0 ? CarbonIn : CarbonOut] += flow.carbonTgPerYear;
            ++numbers[Layers];
        });
        if (rivers)
            std::tie(numbers[RiverWater], numbers[RiverCarbon]) =
                std::tie(rivers->volumeSv[step], rivers->carbonTgPerYear[step]);
        if (!ocean.carbon) numbers[CarbonIn] = numbers[CarbonOut] = NAN;
        std::tie(numbers[AllFlow], numbers[LackingFlow]) = std::tie(unlabelled.allSv, unlabelled.lackingSv);
        return numbers;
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
        Unlabelled unlabelled;
        bool hasWater = false;
        for (size_t group = 0; const Numbers& of : means) {
            std::vector<Cell>& row = result.table.rows.emplace_back(1, groups.names[group++]);
            for (const size_t in : {WaterIn, CarbonIn})
                row.insert(row.end(),
                           {of[in], of[in + 1], rivers ? of[in + 2] : NAN, of[in] + of[in + 1] + of[in + 2]});
            unlabelled = {unlabelled.allSv + of[AllFlow], unlabelled.lackingSv + of[LackingFlow]};
            hasWater |= of[Layers] > 0;
        }
        unlabelled.check(ocean, hasWater || rivers, result.notes);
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
