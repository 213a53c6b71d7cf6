// The trend of each cell, and of each region's mean. docs/change.md gives the method.
#include "analysis/inputs/quantity.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/spread.h"
#include "analysis/statistics/trend_maps.h"
#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

std::string perYear(const FieldInfo& field) {
    return field.units.empty() ? "" : field.units == "1" ? "yr-1" : field.units + " yr-1";
}

// The pairs of Theil-Sen grow as the square of the steps.
FieldPtr fitForPairs(FieldPtr field, std::vector<std::string>& notes) {
    const TimeAxis& axis = *field->info().time;
    if (usualDurationSeconds(axis) < 25 * secondsPerDay &&
        axis.steps.back().end - axis.steps[0].begin > secondsPerYear(axis.calendar)) {
        const auto [months, blends] =
            stepsOfGroups(field->info(), periodsOf(axis, {0, field->info().stepCount()}, Period::Month));
        notes.emplace_back("The steps are first averaged by month.");
        return blended(field, months, blends);
    }
    return field;
}

struct TrendMaps {
    struct Map {
        FieldInfo info;
        std::function<double(const TrendFit&)> of;
    };
    std::vector<Map> maps;  // slope, p_value, ...

    explicit TrendMaps(const TrendRequest& request) {
        const FieldInfo& field = request.field->info();
        FieldInfo like = meanOver(request.field, {0, field.stepCount()})->info();
        const auto add = [&](const std::string& name, const std::string& longName, const std::string& units,
                             const std::function<double(const TrendFit&)>& of) {
            maps.push_back({infoLike(like, name, longName, units), of});
        };
        add("slope", "trend of " + titleText(field), perYear(field), &TrendFit::slope);
        add("p_value", request.isTheilSen ? "p-value of the Mann-Kendall test" : "p-value of the slope", "1",
            &TrendFit::p);
        if (hasTrueZero(field))
            add("slope_percent", "trend of " + titleText(field) + ", against its mean", "percent yr-1",
                &TrendFit::percent);
        if (request.isTheilSen) {
            add("slope_low", "lower 95% limit of the trend", perYear(field), &TrendFit::low);
            add("slope_high", "upper 95% limit of the trend", perYear(field), &TrendFit::high);
        } else {
            add("slope_error", "standard error of the slope", perYear(field), &TrendFit::error);
        }
        add("count", "number of steps with a value", "1", &TrendFit::count);
    }
};

void tabulate(const TrendRequest& request, const std::vector<MapSums>& sums, Result& result) {
    const Covers& covers = *request.covers;
    const FieldInfo& field = request.field->info();
    // The area means of the slope, and of being significant.
    std::vector<MapSums> ofCells(2 * covers.count());
    covers.add(valuesIn(*result.maps.front(), covers.bounds()).data(), covers.bounds(), ofCells.data());
    covers.add(valuesIn(*result.maps.back(), covers.bounds()).data(), covers.bounds(),
               &ofCells[covers.count()]);
    result.table = covers.table({"method", "slope", "units", "percent_per_yr", "p_value", "low_95", "high_95",
                                 "mean", "steps", "least_coverage", "mean_cell_slope", "significant_share"});
    result.plot = {Plot::Kind::Lines,
                   "time",
                   {"mean", "trend"},
                   "region",
                   "",
                   titleText(field),
                   field.units,
                   covers.table({"time", "mean", "trend"})};
    result.outlines = covers.outlines();
    for (size_t region = 0; region < covers.count(); ++region) {
        const auto at = [&](size_t step) { return sums[step * covers.count() + region]; };
        Series series;
        request.design.fill(series, [&](size_t step) { return meanOf(at(step)); });
        double least = INFINITY, most = 0;
        for (const int step : request.design.steps) {
            if (at(step).areaM2 > 0)
                least = std::min(least, at(step).areaM2), most = std::max(most, at(step).areaM2);
        }
        const std::array fits = {
            withLimits(leastSquares(series, request.allowsForAutocorrelation)),
            series.x.size() <= 5000 ? theilSen(series, request.allowsForAutocorrelation) : TrendFit()};
        for (const size_t method : {request.isTheilSen, !request.isTheilSen}) {
            const TrendFit& fit = fits[method];
            covers.addRow(result.table, region,
                          {method == 0 ? "least-squares" : "theil-sen", fit.slope, perYear(field),
                           hasTrueZero(field) ? fit.percent() : NAN, fit.p, fit.low, fit.high, fit.mean,
                           1.0 * fit.count, most > 0 ? least / most : NAN, meanOf(ofCells[region]),
                           meanOf(ofCells[covers.count() + region])});
        }
        const TrendFit& drawn = fits[request.isTheilSen ? 1 : 0];
        for (const int step : request.design.steps)
            covers.addRow(result.plot.table, region,
                          {stepTime(field, step), meanOf(at(step)),
                           drawn.intercept + drawn.slope * request.design.years[step]});
        if (least < 0.9 * most && covers.count() == 1)
            result.notes.emplace_back(
                "The area with data varies from step to step, which can move the region's mean; "
                "mean_cell_slope is free of that.");
    }
}

Plan planTrend(const SourcePtr& source, const Arguments& arguments) {
    checkOutput(*source, arguments);
    FieldPtr field = chosenMaps(*source, arguments);
    checkDated(field->info());
    const double bytes = bytesToRead({&field, 1});
    std::vector<std::string> notes = field->info().assumptions;
    const bool isTheilSen = arguments.text("method") == "theil-sen";
    if (isTheilSen) field = fitForPairs(field, notes);
    if (isTheilSen && field->info().stepCount() > 5000)
        throw Error("Theil-Sen takes at most 5000 steps", "make a composite of longer ones first");
    const TrendRequest request = {field,
                                  TimeDesign(field->info(), arguments.text("cycle") == "remove"),
                                  Covers::of(field->info(), arguments),
                                  isTheilSen,
                                  arguments.text("autocorrelation") == "allow",
                                  static_cast<int>(arguments.number("least")),
                                  !arguments.has("output")};
    notes.push_back(std::string(isTheilSen ? "Theil-Sen" : "Least squares") +
                    (request.design.hasSeasons ? ", with the seasonal cycle removed" : "") +
                    (request.allowsForAutocorrelation ? "; p-values allow for autocorrelation." : "."));
    TrendMaps trend(request);
    trend.maps[0].info.assumptions = notes;
    const auto run = [=](const Box& rows, CellResults& results, const Progress& progress) {
        const auto take = [&](size_t cell, const TrendFit& fit) {
            for (size_t n = 0; n < trend.maps.size(); ++n)
                results.maps[n][cell] = static_cast<float>(trend.maps[n].of(fit));
        };
        results.sums = fitCells(request, rows, take, progress);
    };
    const auto finish = [=](CellResults results, const Progress& progress) {
        if (std::ranges::all_of(results.maps.back(), [](float count) { return std::isnan(count); }))
            throw Error("no cell of " + field->info().name + " there has values at " +
                            counted(request.leastCount, "step"),
                        "choose another region, depth or time");
        const std::vector<FieldPtr> significance =
            significanceOf(trend.maps[1].info, results.maps[1], arguments.number("fdr"));
        Result result = {.notes = notes};
        for (size_t n = 0; n < trend.maps.size(); ++n)
            result.maps.push_back(fieldInMemory(trend.maps[n].info, std::move(results.maps[n])));
        result.maps.insert(result.maps.end(), significance.begin(), significance.end());
        if (!arguments.has("output")) tabulate(request, totalsOf(results.sums), result);
        return delivered(std::move(result), *source, arguments, progress);
    };
    return planCells({field, request.covers->bounds(), trend.maps.size(), isTheilSen, run, finish}, bytes);
}

const Registration registration({
    .name = "trend",
    .summary = "The change per year of each cell and of each region's mean, and whether it is significant",
    .parameters = withTestParameters(
        {variableParameter(),
         choiceParameter("method",
                         "For the maps; the table has both. Theil-Sen comes with the Mann-Kendall test",
                         {"least-squares", "theil-sen"}),
         {.name = "least",
          .type = Parameter::Type::Integer,
          .help = "The steps with a value that a cell needs",
          .fallback = "3",
          .least = 3,
          .most = 1e9}}),
    .plan = planTrend,
});

}  // namespace
}  // namespace fluxscope
