// The flux of CO2 between the sea and the air. docs/flux.md gives the method.
#include <atomic>
#include <mutex>
#include <numbers>
#include <set>

#include "analysis/chemistry/air_sea_flux.h"
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/spread.h"
#include "analysis/sums/area_sums.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/source/reference.h"
#include "data/table/text_table.h"
#include "data/time/periods.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

constexpr std::array lossNames = {"the air's CO2", "--pressure", "--sst", "--salinity", "--ice", "--wind"};

// The name of the one that is given.
std::string either(const Arguments& arguments, const std::string& one, const std::string& other) {
    if (arguments.has(one) != arguments.has(other)) return arguments.has(one) ? one : other;
    throw Error("one of --" + one + " and --" + other + " is needed",
                arguments.has(one) ? "give only one" : "give a variable or a number");
}

// Whether each value is the mean of so long that its square falls well short of the mean square.
bool isLongMean(const FieldInfo& wind, const FieldInfo& flux) {
    const auto usual = [](const FieldInfo& info) { return info.time ? usualDurationSeconds(*info.time) : 0; };
    if (usual(wind) > 0) return usual(wind) > 2 * secondsPerDay;
    // A lone step may say only in words what it stands for.
    const std::string words = lowerCase(wind.longName);
    return usual(flux) > 2 * secondsPerDay ||
           std::ranges::any_of(std::array{"month", "week", "annual", "season", "climatol"},
                               [&](const char* word) { return contains(words, word); });
}

struct Recipe {
    FluxInputs inputs;
    std::vector<FieldInfo> infos;
    FieldPtr wholeSea;  // the sea's CO2 at all of its steps; null unless it is a map
    std::vector<std::string> notes;
    bool lacksVariance = false;  // so that only the formulas for mean winds hold

    Recipe(const Source& source, const Arguments& arguments) {
        const std::string sea = either(arguments, "pco2-sea", "fco2-sea");
        const std::string air = either(arguments, "pco2-air", "xco2");
        if (air == "xco2" && !arguments.has("pressure"))
            throw Error("--xco2 needs --pressure", "give the air pressure at sea level");
        if (!parseNumber(arguments.text(sea)) && !isTextTable(Reference(arguments.text(sea)).path))
            wholeSea = mapAt(fieldNamedBy(source, arguments.text(sea)), {});
        Inputs given(source, arguments, {sea, "sst", "wind", "salinity", air, "ice", "pressure"});
        inputs = {.sea = given.get(sea, quantities::pco2),
                  .air = given.get(air, air == "xco2" ? quantities::moleFraction : quantities::pco2),
                  .pressure = given.getOr("pressure", quantities::airPressure, 1013.25),
                  .temperature = given.get("sst", quantities::temperature),
                  .salinity = given.get("salinity", quantities::salinity),
                  .ice = arguments.has("ice") ? given.fraction("ice", arguments.text("missing-ice") == "open")
                                              : constantField(given.like(), 0),
                  .pco2Error =
                      arguments.has("pco2-error") ? given.get("pco2-error", quantities::pco2Error) : nullptr,
                  .seaIsFugacity = sea == "fco2-sea",
                  .airIsMoleFraction = air == "xco2"};
        while (transferVelocities[inputs.transferVelocity].name != arguments.text("k"))
            ++inputs.transferVelocity;
        const std::string method = takeWind(source, arguments, given);

        FieldInfo flux = given.describe("flux", "sea-to-air CO2 flux", "mmol m-2 d-1",
                                        "surface_upward_mole_flux_of_carbon_dioxide");
        flux.positive = Positive::Up;
        flux.attributes["k_error_percent"] = arguments.text("k-error");
        flux.assumptions.push_back(method);
        if (!arguments.has("ice")) flux.assumptions.emplace_back("There is taken to be no ice.");
        notes = flux.assumptions;
        infos = {flux};
        if (!inputs.pco2Error) return;
        infos.push_back(infoLike(flux, "flux_error", "change of the flux for the error in pCO2", flux.units));
        infos[1].attributes["error_of"] = "flux";
    }

    // The terms are made on the wind's own grid and steps, and only then averaged. Returns a sentence that
    // says how.
    std::string takeWind(const Source& source, const Arguments& arguments, Inputs& given) {
        const FieldPtr speed = given.native("wind", quantities::wind);
        const TransferVelocity formula = transferVelocities[inputs.transferVelocity];
        const std::string variance = arguments.text("wind-variance");
        lacksVariance = variance.empty() && !parseNumber(arguments.text("wind")) &&
                        isLongMean(speed->info(), given.like());
        if (lacksVariance && !formula.isForMeanWinds) {
            throw Error(
                speed->info().name +
                    " is a mean over more than two days, and its square would understate the flux",
                "give --wind-variance (a variable, a number or rayleigh), shorter steps, or --k W92L or T09");
        }
        const bool isField = !variance.empty() && variance != "rayleigh";
        const FieldPtr spread =
            isField ? Inputs(source, arguments, speed->info()).get("wind-variance", quantities::windVariance)
                    : nullptr;
        inputs.wind = given.aligned("wind", windTermsField(speed, spread, variance == "rayleigh"));
        return std::string("The transfer velocity is ") + formula.name +
               (formula.isForMeanWinds ? ", from the mean wind of each step."
                : variance.empty()     ? ", with each value of the wind taken as steady."
                : isField              ? ", with the wind's variance given as " + withoutPath(variance) + "."
                                       : ", with winds of a Rayleigh distribution.");
    }

    static std::string withoutPath(const std::string& text) {
        return text.substr(text.find_last_of(":/") + 1);
    }

    bool holds(size_t formula) const { return !lacksVariance || transferVelocities[formula].isForMeanWinds; }
};

std::string percent(double share) { return numberText(100 * share, 3) + "%"; }

// Of all regions together.
void noteTotals(const Recipe& recipe, const std::vector<FluxTotals>& totals, double toTgPerYear,
                std::vector<std::string>& notes) {
    const auto sum = [&](const auto& of) {
        double total = 0;
        for (const FluxTotals& region : totals) total += of(region);
        return total;
    };
    const double seaM2 = sum([](const FluxTotals& each) { return each.seaM2; });
    std::vector<std::string> losses;
    for (size_t k = 0; k < lossNames.size(); ++k) {
        const double lostM2 = sum([&](const FluxTotals& each) { return each.lostM2[k]; });
        if (lostM2 > 0)
            losses.push_back(std::string(lossNames[k]) + " " + percent(lostM2 / seaM2) + " (" +
                             numberText(std::round(lostM2 / 1e6)) + " km²)");
    }
    if (sum([](const FluxTotals& each) { return each.areaM2; }) == 0)
        throw Error("no cell has all the inputs" +
                        (losses.empty() ? "" : ": of the sea's area they lose " + join(losses)),
                    "give inputs that overlap, or another region");
    notes.push_back(losses.empty()
                        ? "No input loses any of the area that has the sea's CO2."
                        : "Of the area that has the sea's CO2, these lose some: " + join(losses) + ".");
    std::vector<double> rates;
    std::vector<std::string> terms;
    for (size_t k = 0; k < transferVelocities.size(); ++k) {
        if (!recipe.holds(k)) continue;
        rates.push_back(toTgPerYear * sum([&](const FluxTotals& each) { return each.fluxTimesM2[k]; }));
        terms.push_back(std::string(transferVelocities[k].name) + " " + numberText(rates.back(), 4));
    }
    const auto [least, most] = std::ranges::minmax(rates);
    notes.push_back(std::string(totals.size() > 1 ? "Added over the regions" : "Where there is a flux") +
                    ", the net is " + numberText(least, 4) + " to " + numberText(most, 4) +
                    " Tg C/yr, by the transfer velocity: " + join(terms) + ".");
}

void tabulate(const Recipe& recipe, const std::vector<FluxTotals>& totals, const Covers& covers,
              double kErrorPercent, double toTgPerYear, Result& result) {
    const size_t chosen = recipe.inputs.transferVelocity;
    result.table = covers.table({"k", "net_TgC_per_yr", "uncertainty_TgC_per_yr", "change_percent",
                                 "k_cm_per_h", "area_km2", "coverage"});
    result.plot = {Plot::Kind::Bars, "k", {"net_TgC_per_yr"}, "region", "", "Into the air", "Tg C yr-1"};
    result.outlines = covers.outlines();
    result.notes.push_back(uncertaintyNote(kErrorPercent, recipe.inputs.pco2Error != nullptr));
    for (size_t region = 0; region < covers.count(); ++region) {
        const FluxTotals& own = totals[region];
        // The chosen one comes first.
        for (size_t place = 0; place < transferVelocities.size(); ++place) {
            const size_t k = place == 0 ? chosen : place <= chosen ? place - 1 : place;
            if (!recipe.holds(k)) continue;
            const double net = own.areaM2 > 0 ? own.fluxTimesM2[k] * toTgPerYear : NAN;
            covers.addRow(
                result.table, region,
                {transferVelocities[k].name, net,
                 k == chosen ? std::hypot(net * kErrorPercent / 100, own.errorTimesM2 * toTgPerYear) : NAN,
                 100 * (own.fluxTimesM2[k] / own.fluxTimesM2[chosen] - 1),
                 k == chosen ? own.velocityCmPerHour : NAN, own.areaM2 / 1e6,
                 std::min(own.areaM2 / own.domainM2, 1.0)});
        }
    }
}

std::vector<Box> boxesWithin(const FieldInfo& info, const Box& bounds) {
    std::vector<Box> boxes;
    for (const Box& box : readingBoxes(info)) {
        const int first = std::max(box.j.first, bounds.j.first), end = std::min(box.j.end(), bounds.j.end());
        if (first < end) boxes.push_back({box.step, {}, {first, end - first}, bounds.i});
    }
    return boxes;
}

void readThrough(const Field& field, std::span<const Box> boxes, const Progress& progress) {
    std::atomic<size_t> done = 0;
    forEachRead(field.info(), boxes.size(), boxes[0], [&](int k) {
        valuesIn(field, boxes[k]);
        progress.advanceTo(1.0 * ++done / boxes.size());
    });
}

// With it, a budget of the file can tell land from the sea that clouds or other inputs have taken away.
FieldPtr domainOf(const FieldPtr& sea, const FieldInfo& flux) {
    FieldInfo info = infoLike(flux, "flux_domain", "1 where the sea's CO2 has a value at some step", "1");
    info.time.reset();
    info.attributes["domain_of"] = flux.name;
    // Steps of the golden ratio keep clear of any season.
    const int count = sea->info().stepCount();
    std::set<int> steps;
    for (int k = 0; k < 24; ++k)
        steps.insert(count <= 24 ? k % count : static_cast<int>(std::fmod(k * std::numbers::phi, 1) * count));
    return derivedField(info, [sea, steps](const Box& box, std::span<float> marks) {
        std::ranges::fill(marks, NAN);
        std::mutex mutex;
        forEachRead(sea->info(), steps.size(), box, [&](int k) {
            const std::vector<float> values =
                valuesIn(*sea, {{*std::next(steps.begin(), k), 1}, {}, box.j, box.i});
            const std::scoped_lock lock(mutex);
            std::ranges::transform(values, marks, marks.begin(),
                                   [](float value, float mark) { return std::isnan(value) ? mark : 1; });
        });
    });
}

// Its totals come about as its maps are read.
struct FluxRun {
    SourcePtr source;
    Arguments arguments;
    Recipe recipe{*source, arguments};
    CoversPtr covers = Covers::of(recipe.infos[0], arguments);
    std::shared_ptr<AirSeaFlux> flux = std::make_shared<AirSeaFlux>(recipe.inputs, covers);
    std::vector<FieldPtr> maps = jointFields(recipe.infos, std::bind_front(&AirSeaFlux::read, flux));
    Result cut = cutToRegion({.notes = recipe.notes, .maps = withDomain()}, arguments);
    double toTgPerYear = CarbonFluxScale(recipe.infos[0]).perYear() / gramsPerTeragram;

    std::vector<FieldPtr> withDomain() const {
        std::vector<FieldPtr> all = maps;
        if (writesNetcdf(arguments) && recipe.wholeSea)
            all.push_back(domainOf(recipe.wholeSea, recipe.infos[0]));
        return all;
    }

    Result table() const {
        Result result = cut;
        const std::vector<FluxTotals> totals = flux->totals();
        noteTotals(recipe, totals, toTgPerYear, result.notes);
        tabulate(recipe, totals, *covers, arguments.number("k-error"), toTgPerYear, result);
        return result;
    }

    Result write(const std::vector<FieldPtr>& fields, const Progress& progress) const {
        // If there is no flux at all, that is found out before the file takes its name.
        const auto report = [&](double done) {
            if (std::vector<std::string> unused; done == 1)
                noteTotals(recipe, flux->totals(), toTgPerYear, unused);
            progress.advanceTo(done);
        };
        Result result = written(fields, *source, arguments, cut.notes, {progress.stop, report});
        noteTotals(recipe, flux->totals(), toTgPerYear, result.notes);
        return result;
    }
};

Spread spreadFlux(const std::shared_ptr<const FluxRun>& run) {
    const std::vector<Box> boxes = boxesWithin(run->recipe.infos[0], run->covers->bounds());
    const std::vector<IndexRange> pieces = piecesOf(boxes);
    const auto read = [=](int piece, const Progress& progress) {
        readThrough(*run->maps[0], std::span(boxes).subspan(pieces[piece].first, pieces[piece].count),
                    progress);
        return nlohmann::json();
    };
    const auto tabulate = [run, count = pieces.size()](const PieceAt& at, const Progress&) {
        parallelEach(count, at);
        return run->table();
    };
    const Spread maps = run->arguments.has("output")
                            ? spreadFields(run->cut.maps, std::bind_front(&FluxRun::write, run))
                            : Spread{static_cast<int>(pieces.size()), read, tabulate};
    return {maps.pieceCount,
            [=](int piece, const Progress& progress) {
                return nlohmann::json::array({maps.run(piece, progress), run->flux->handOver()});
            },
            [=](const PieceAt& at, const Progress& progress) {
                const auto withSums = [&](int piece) {
                    nlohmann::json both = at(piece);
                    run->flux->takeOver(both[1]);
                    return std::move(both[0]);
                };
                return maps.merge(withSums, progress);
            }};
}

Plan planFlux(const SourcePtr& source, const Arguments& arguments) {
    checkOutput(*source, arguments);
    const auto run = std::make_shared<const FluxRun>(source, arguments);
    const auto whole = [run](const Progress& progress) {
        if (run->arguments.has("output")) return run->write(run->cut.maps, progress);
        readThrough(*run->maps[0], boxesWithin(run->recipe.infos[0], run->covers->bounds()), progress);
        return run->table();
    };
    return {.bytesToRead = 4 * bytesToRead(std::array{run->recipe.inputs.sea}),
            .whole = whole,
            .spread = std::bind_front(spreadFlux, run)};
}

std::vector<std::string> formulaNames() {
    std::vector<std::string> names(transferVelocities.size());
    std::ranges::transform(transferVelocities, names.begin(), &TransferVelocity::name);
    return names;
}

const Registration registration({
    .name = "flux",
    .summary = "The CO2 flux from the sea into the air, and its net by each transfer velocity",
    .parameters =
        {inputParameter("pco2-sea", "The sea's pCO2, whose grid and steps the flux gets", quantities::pco2),
         inputParameter("fco2-sea", "Or its fugacity", quantities::pco2),
         inputParameter("pco2-air", "The air's pCO2", quantities::pco2),
         inputParameter("xco2", "Or its mole fraction in dry air, with --pressure", quantities::moleFraction),
         inputParameter("pressure", "The air pressure at sea level", quantities::airPressure),
         required(inputParameter("sst", "The sea's temperature", quantities::temperature)),
         required(inputParameter("salinity", "Its practical salinity", quantities::salinity)),
         required(inputParameter("wind", "The wind speed at 10 m", quantities::wind)),
         inputParameter(
             "wind-variance",
             "Its variance within each of its steps, or rayleigh. Needed for means of over two days",
             quantities::windVariance),
         inputParameter("ice", "The share of each cell that ice covers. Default: none", quantities::fraction),
         choiceParameter("missing-ice", "Whether a cell with no value of ice has no flux, or is open water",
                         {"missing", "open"}),
         choiceParameter("k", "The transfer velocity", formulaNames()),
         numberParameter("k-error", "Its error, for the uncertainty of budgets", "percent", "20", 0, 100),
         inputParameter("pco2-error", "The error of the difference in pCO2, for the same",
                        quantities::pco2Error),
         extendParameter(), timeParameter(), regionParameter(), mapsOutputParameter()},
    .plan = planFlux,
});

}  // namespace
}  // namespace fluxscope
