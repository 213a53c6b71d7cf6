// The correlation in time of two variables, cell by cell and between the means of regions. docs/change.md
// gives the method.
#include <set>

#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/spread.h"
#include "analysis/statistics/climatology.h"
#include "analysis/statistics/time_design.h"
#include "analysis/sums/area_sums.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/source/reference.h"
#include "data/table/table_field.h"
#include "data/table/text_table.h"

namespace fluxscope {
namespace {

struct Correlation {
    double r = NAN;
    double p = NAN;
    double slope = NAN;  // of the first on the second
};

// Of two series, each less its first value, over the steps that have both.
struct PairSums {
    struct Own {
        double first = 0, last = 0, sum = 0, squares = 0;
        double lagged = 0, ofNeighbours = 0;  // of the products and the sums of neighbours
    };
    std::array<Own, 2> each;
    double products = 0;
    int count = 0;
    int neighbours = 0;
    bool isOpen = false;  // the last step had both

    void add(double a, double b, bool follows) {
        const bool isNext = std::exchange(isOpen, !std::isnan(a + b)) && follows;
        if (!isOpen) return;
        if (count++ == 0) each[0].first = a, each[1].first = b;
        neighbours += isNext ? 1 : 0;
        for (size_t k = 0; Own& own : each) {
            const double value = (k++ == 0 ? a : b) - own.first;
            own.sum += value;
            own.squares += value * value;
            if (isNext) own.lagged += value * own.last, own.ofNeighbours += value + own.last;
            own.last = value;
        }
        products += each[0].last * each[1].last;
    }

    // `seasons` have had their means taken off. The effective count is that of Bretherton et al. 1999.
    Correlation result(int seasons, bool allowsForAutocorrelation) const {
        const auto spread = [&](const Own& own) { return own.squares - own.sum * own.sum / count; };
        const auto persistence = [&](const Own& own) {
            const double mean = own.sum / count;
            return neighbours == 0 ? 0
                                   : (own.lagged - mean * own.ofNeighbours + neighbours * mean * mean) /
                                         spread(own) * (count - 1) / neighbours;
        };
        if (count - seasons < 2 || !(spread(each[0]) > 0 && spread(each[1]) > 0)) return {};
        const double shared = products - each[0].sum * each[1].sum / count;
        const double r = std::clamp(shared / std::sqrt(spread(each[0]) * spread(each[1])), -1.0, 1.0);
        const double both =
            allowsForAutocorrelation ? std::clamp(persistence(each[0]) * persistence(each[1]), 0.0, 1.0) : 0;
        const double freedom = (count - (seasons - 1)) * (1 - both) / (1 + both) - 2;
        return {r, freedom > 0 ? studentP(r * std::sqrt(freedom / (1 - r * r)), freedom) : 1,
                shared / spread(each[1])};
    }
};

struct Study {
    std::vector<FieldPtr> pair;  // each missing where the other is
    TimeDesign design;
    CoversPtr covers;
    bool allowsForAutocorrelation;
    double falseDiscoveryRate;

    int seasons = static_cast<int>(std::set(design.seasons.begin(), design.seasons.end()).size());

    // The maps are the correlation, its p-value and the count.
    void run(const Box& rows, CellResults& results, const Progress& progress) const {
        const size_t regions = covers->count(), nx = pair[0]->info().grid->nx();
        std::vector<FineSums>& means = results.sums;
        means.resize(design.steps.size() * 2 * regions);
        constexpr size_t bytesPerCell =
            sizeof(PairSums) + 280;  // with the climatologies, and the maps on their way
        const std::vector<Box> bands =
            bandsOf(rows, bytesPerCell, 2 * bytesForAPass(1.0 * bytesPerCell * rows.size()));
        for (double done = 0; const Box& band : bands) {
            std::vector<PairSums> cells(band.size());
            std::vector<FieldPtr> series = pair;
            for (FieldPtr& field : series) field = design.hasSeasons ? anomalyOf(field, field) : field;
            readInBatches(series, band, design.steps, [&](size_t first, const Batch& maps) {
                const size_t count = maps[0].size();
                parallelEach(2 * count, [&](size_t n) {
                    covers->add(maps[n % 2][n / 2].data(), band, &means[(2 * first + n) * regions]);
                });
                parallelFor(cells.size(), 4096, [&](int begin, int end) {
                    for (int cell = begin; cell < end; ++cell) {
                        for (size_t k = 0; k < count; ++k)
                            cells[cell].add(maps[0][k][cell], maps[1][k][cell],
                                            design.follows[first + k] != 0);
                    }
                });
                progress.advanceTo((done + 1.0 * first / design.steps.size()) / bands.size());
            });
            parallelEach(band.j.count, [&](int row) {
                covers->forRuns(
                    {{}, {}, {band.j.first + row, 1}, band.i},
                    [&](size_t, size_t j, IndexRange columns, const double*) {
                        for (int i = columns.first; i < columns.end(); ++i) {
                            const PairSums& sums =
                                cells[static_cast<size_t>(row) * band.i.count + i - band.i.first];
                            const Correlation own = sums.result(seasons, allowsForAutocorrelation);
                            const size_t cell = j * nx + i;
                            std::tie(results.maps[0][cell], results.maps[1][cell], results.maps[2][cell]) =
                                std::tuple(own.r, own.p, sums.count > 0 ? sums.count : NAN);
                        }
                    });
            });
            ++done;
        }
    }

    Result finish(CellResults results) const {
        const FieldInfo like = meanOver(pair[0], {0, pair[0]->info().stepCount()})->info();
        const std::vector<MapSums> means = totalsOf(results.sums);
        if (std::ranges::all_of(means, [](const MapSums& step) { return step.areaM2 == 0; }))
            throw Error("the two variables never have a value at the same place and time",
                        "choose another region or time");
        Result result = tabulated(means);
        result.maps = significanceOf(like, results.maps[1], falseDiscoveryRate);
        result.maps.insert(result.maps.begin(),
                           {fieldInMemory(infoLike(like, "correlation", "correlation in time", "1"),
                                          std::move(results.maps[0])),
                            fieldInMemory(infoLike(like, "p_value", "p-value of the correlation", "1"),
                                          std::move(results.maps[1])),
                            fieldInMemory(infoLike(like, "count", "number of steps with both values", "1"),
                                          std::move(results.maps[2]))});
        return result;
    }

    Result tabulated(const std::vector<MapSums>& means) const {
        Result result = {.table = covers->table({"correlation", "p_value", "slope", "steps"}),
                         .plot = {Plot::Kind::Lines,
                                  "time",
                                  {pair[0]->info().name, pair[1]->info().name + " "},
                                  "region",
                                  "",
                                  "Standard deviations"},
                         .outlines = covers->outlines()};
        result.plot.table = covers->table({"time", result.plot.y[0], result.plot.y[1]});
        for (size_t region = 0; region < covers->count(); ++region) {
            const auto mean = [&](size_t step, size_t which) {
                return meanOf(means[(2 * step + which) * covers->count() + region]);
            };
            PairSums sums;
            for (const int step : design.steps)
                sums.add(mean(step, 0), mean(step, 1), design.follows[step] != 0);
            const Correlation own = sums.result(seasons, allowsForAutocorrelation);
            covers->addRow(result.table, region, {own.r, own.p, own.slope, 1.0 * sums.count});
            const auto scaled = [&](int step, size_t which) {
                const PairSums::Own& all = sums.each[which];
                const double middle = all.sum / sums.count;
                return (mean(step, which) - all.first - middle) /
                       std::sqrt(all.squares / sums.count - middle * middle);
            };
            for (const int step : design.steps)
                covers->addRow(result.plot.table, region,
                               {stepTime(pair[0]->info(), step), scaled(step, 0), scaled(step, 1)});
        }
        return result;
    }
};

Plan planCorrelate(const SourcePtr& source, const Arguments& arguments) {
    checkOutput(*source, arguments);
    const FieldPtr first = chosenMaps(*source, arguments);
    const TimeDesign design(first->info(), arguments.text("cycle") == "remove");
    Inputs inputs(*source, arguments, first->info());
    const Reference other(arguments.text("with"));
    FieldPtr second = isTextTable(other.path) ? tableField(other.path, other.name)
                                              : upward(fieldNamedBy(*source, arguments.text("with")));
    second = inputs.aligned(
        "with", mapAt(second, second->info().depth ? arguments.numberIfGiven("depth") : std::nullopt));
    const std::vector<FieldPtr> pair =
        computedFields({first, second}, {first->info(), second->info()}, keepWhereBoth);
    std::vector<std::string> notes = first->info().assumptions;
    notes.insert(notes.end(), inputs.notes().begin(), inputs.notes().end());
    if (design.hasSeasons) notes.emplace_back("The seasonal cycles are removed. The trends are not.");
    const Study study = {pair, design, Covers::of(first->info(), arguments),
                         arguments.text("autocorrelation") == "allow", arguments.number("fdr")};
    const auto finish = [=](CellResults results, const Progress& progress) {
        Result result = study.finish(std::move(results));
        result.notes = notes;
        return delivered(std::move(result), *source, arguments, progress);
    };
    return planCells({first, study.covers->bounds(), 3, false, std::bind_front(&Study::run, study), finish},
                     bytesToRead(pair));
}

const Registration registration({
    .name = "correlate",
    .summary = "The correlation in time of two variables, at each cell and between the means of each region",
    .parameters =
        withTestParameters({variableParameter(),
                            {.name = "with",
                             .type = Parameter::Type::Input,
                             .help = "The other, which is brought onto the grid and steps of the first",
                             .required = true}}),
    .plan = planCorrelate,
});

}  // namespace
}  // namespace fluxscope
