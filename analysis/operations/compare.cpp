// Several sources side by side. docs/budgets.md gives the method.
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/statistics/climatology.h"
#include "analysis/statistics/ensemble.h"
#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/source/reference.h"
#include "data/units/carbon_flux.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

const std::string fluxUnits = "mol m-2 yr-1";

// Upward. A rate per month or per year follows its own calendar.
FieldPtr asMolesPerYear(const FieldPtr& field) {
    FieldInfo info = field->info();
    const CarbonFluxScale scale(info);
    info.units = fluxUnits;
    info.positive = Positive::Up;
    return cellwiseField(info, [=, time = info.time](const Box& box, std::span<float> values) {
        field->read(box, values);
        const size_t perStep = values.size() / box.step.count;
        for (int k = 0; k < box.step.count; ++k) {
            const TimeStep step = time ? time->steps[box.step.first + k] : TimeStep();
            const double grams = step.durationSeconds() > 0
                                     ? scale.over({step.begin, step.end}) / step.durationSeconds() *
                                           secondsPerYear(time->calendar)
                                     : scale.perYear();
            for (float& value : values.subspan(k * perStep, perStep))
                value = static_cast<float>(value * grams / carbonGramsPerMole);
        }
    });
}

FieldPtr inUnitsOf(const FieldInfo& reference, const FieldPtr& field) {
    const FieldInfo& own = field->info();
    if (own.units == reference.units) return field;
    for (const Quantity* quantity : {&quantities::temperature, &quantities::salinity}) {
        const auto from = conversionTo(*quantity, own.units), to = conversionTo(*quantity, reference.units);
        if (from && to) return rescaled(field, 1, from->offset - to->offset, reference.units);
    }
    if (const auto factor = conversionFactor(own.units, reference.units))
        return rescaled(field, *factor, 0, reference.units);
    throw Error(
        own.name + " is in '" + own.units + "', and " + reference.name + " in '" + reference.units + "'",
        "give like variables, or --set their units", {{own.name, "units", {reference.units}}});
}

class Comparison {
public:
    Comparison(const Source& source, const Arguments& arguments)
        : labels_{arguments.text("label")}, arguments_(arguments) {
        const FieldPtr stored =
            source.field(arguments.has("var") ? arguments.text("var") : onlyCarbonFlux(source));
        isFlux_ = looksLikeCarbonFlux(stored->info());
        if (arguments.has("river-adjustment") && !isFlux_)
            throw Error("only a carbon flux has a river adjustment", "leave it out");
        const auto levelled = [&](const FieldPtr& field) {
            const FieldPtr map =
                mapAt(field, field->info().depth ? arguments.numberIfGiven("depth") : std::nullopt);
            return isFlux_ ? asMolesPerYear(map) : inUnitsOf(stored->info(), map);
        };
        fields_ = {levelled(chosenSteps(stored, arguments))};
        for (const std::string& text : arguments.list("with")) {
            const size_t equals = text.find('=');
            labels_.emplace_back(trimmed(text.substr(0, equals)));
            if (equals == std::string::npos || labels_.back().empty() ||
                std::ranges::count(labels_, labels_.back()) > 1)
                throw Error("--with cannot be '" + text + "'",
                            "give LABEL=FILE[:VARIABLE], with a label of its own");
            fields_.push_back(
                levelled(fieldNamedBy(source, text.substr(equals + 1), [&](const Source& other) {
                    const auto isNamesake = [&](const FieldPtr& field) {
                        return field->info().name == stored->info().name;
                    };
                    return std::ranges::any_of(other.fields, isNamesake) ? stored->info().name
                           : isFlux_                                     ? onlyCarbonFlux(other)
                                                                         : "";
                })));
        }
        for (FieldPtr& member : std::span(fields_).subspan(1)) member = asClimatologyIfNeeded(member);
        keepCommonSteps();
        Aligner aligner(like(), std::nullopt);
        for (FieldPtr& field : std::span(fields_).subspan(1))
            field = aligner.fit(onWholeStepsOf(field, like()));
        covers_ = Covers::of(like(), arguments);
    }

    double bytes() const { return bytesToRead(fields_); }

    Result run(const Progress& progress) const {
        const bool adjusts = arguments_.has("river-adjustment");
        const Covers whole(like(), {});
        Ensemble ensemble(fields_, adjusts ? whole.bounds() : covers_->bounds(), progress);
        Result result = {.notes = {"All are averaged by area onto the grid of " + labels_[0] +
                                   ", and compared where and when all have a value" +
                                   (like().time ? ", over " + spanText(like()) : "") +
                                   (isFlux_ ? ". Positive is into the air." : ".")},
                         .outlines = covers_->outlines()};
        result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
        if (adjusts) {
            const double seaM2 =
                integralsOf(whole, [&](size_t cell) { return ensemble.referenceShares[cell]; })[0];
            const double moles =
                arguments_.number("river-adjustment") * gramsPerTeragram / carbonGramsPerMole;
            ensemble.shiftReference(
                Ensemble::Map(like().grid->cellCount(), static_cast<float>(-moles / seaM2)));
            result.notes.push_back(arguments_.text("river-adjustment") +
                                   " Tg C/yr from rivers is taken off " + labels_[0] +
                                   ", evenly over its sea.");
        }
        tabulate(ensemble, result);
        result.maps = mapsOf(std::move(ensemble));
        return result;
    }

private:
    const FieldInfo& like() const { return fields_[0]->info(); }

    // A climatology stands for all years, not for the one that it is dated in.
    FieldPtr asClimatologyIfNeeded(const FieldPtr& member) {
        const FieldInfo& own = member->info();
        if (!repeatsYearly(like()) || own.stepCount() < 2 || !own.time->hasEpoch || repeatsYearly(own))
            return member;
        notes_.push_back(own.name + " is made a climatology of " + spanText(own) + ".");
        return climatologyOf(member, {0, own.stepCount()}, Period::Month);
    }

    void keepCommonSteps() {
        if (!like().time) return;
        std::vector<bool> isCommon(like().stepCount(), true);
        for (const FieldPtr& member : std::span(fields_).subspan(1)) {
            onStepsOf(member, like());  // throws if they have nothing in common
            for (size_t step = 0; const Blend& blend : overlapsInTime(member->info(), like(), nearlyAll))
                isCommon[step] = isCommon[step] && !blend.empty(), ++step;
        }
        TimeAxis axis = *like().time;
        axis.steps.clear();
        std::vector<Blend> blends;
        for (int step = 0; step < like().stepCount(); ++step) {
            if (isCommon[step]) axis.steps.push_back(like().time->steps[step]), blends.push_back({{step}});
        }
        if (blends.empty()) throw Error("the sources have no time that all of them cover", "leave some out");
        fields_[0] = blended(fields_[0], axis, blends);
    }

    // For each region, the sum of area times a function of the cell.
    std::vector<double> integralsOf(const Covers& covers,
                                    const std::function<double(size_t cell)>& of) const {
        std::vector<double> sums(covers.count());
        covers.forRuns(covers.bounds(),
                       [&](size_t region, size_t row, IndexRange columns, const double* areasM2) {
                           for (int k = 0; k < columns.count; ++k) {
                               const double value = of(row * like().grid->nx() + columns.first + k);
                               if (!std::isnan(value)) sums[region] += areasM2[k] * value;
                           }
                       });
        return sums;
    }

    void tabulate(const Ensemble& ensemble, Result& result) const {
        const auto integrals = [&](const auto& of) {
            return integralsOf(*covers_,
                               [&](size_t cell) { return 1.0 * ensemble.timeShares[cell] * of(cell); });
        };
        const std::vector<double> areas = integrals([](size_t) { return 1; });
        const std::vector<double> referenceAreas =
            integralsOf(*covers_, [&](size_t cell) { return ensemble.referenceShares[cell]; });
        if (std::ranges::max(areas) == 0)
            throw Error("there is no cell and step at which all sources have a value",
                        "choose another region, or leave some out");
        std::vector<std::vector<double>> totals, squares, mapSquares;
        for (size_t each = 0; each < ensemble.means.size(); ++each) {
            totals.push_back(integrals([&](size_t cell) { return ensemble.means[each][cell]; }));
            squares.push_back(integrals([&](size_t cell) { return ensemble.squares[each][cell]; }));
            mapSquares.push_back(integrals([&](size_t cell) {
                return std::pow(ensemble.means[each][cell] - ensemble.means[0][cell], 2);
            }));
        }
        const size_t members = labels_.size() - 1;
        const double toTg = isFlux_ ? carbonGramsPerMole / gramsPerTeragram : NAN;
        result.table = covers_->table({"source", "mean", "units", "net_TgC_per_yr", "bias", "rmse",
                                       "map_rmse", "area_km2", "coverage"});
        result.plot = {Plot::Kind::Bars,
                       "source",
                       {isFlux_ ? "net_TgC_per_yr" : "mean"},
                       "region",
                       "",
                       isFlux_ ? "Into the air" : titleText(like()),
                       isFlux_ ? "Tg C yr-1" : like().units,
                       result.table};
        for (size_t region = 0; region < covers_->count(); ++region) {
            const double area = areas[region] > 0 ? areas[region] : NAN;
            const auto add = [&](const std::string& name, double total, double bias, double square,
                                 double mapSquare) {
                covers_->addRow(result.table, region,
                                {name, total / area, like().units, 0 * area + total * toTg, bias / area,
                                 std::sqrt(std::max(square, 0.0) / area), std::sqrt(mapSquare / area),
                                 areas[region] / 1e6, areas[region] / referenceAreas[region]});
            };
            double spread = 0;
            add(labels_[0], totals[0][region], NAN, NAN, NAN);
            for (size_t each = 1; each <= members + (members > 1 ? 1 : 0); ++each) {
                add(each <= members ? labels_[each] : "ensemble mean", totals[each][region],
                    totals[each][region] - totals[0][region], squares[each][region],
                    mapSquares[each][region]);
                spread += std::pow(totals[each][region] - totals.back()[region], 2);
            }
            const auto rows = result.table.rows.end();
            result.plot.table.rows.insert(result.plot.table.rows.end(),
                                          rows - (members > 1 ? members + 2 : 2), rows);
            if (members > 1) add("ensemble spread", std::sqrt(spread / (members - 1)), NAN, NAN, NAN);
        }
    }

    std::vector<FieldPtr> mapsOf(Ensemble ensemble) const {
        const FieldInfo period = meanOver(fields_[0], {0, like().stepCount()})->info();
        std::vector<FieldPtr> maps;
        const auto add = [&](const std::string& name, const std::string& longName, Ensemble::Map values) {
            FieldInfo info = infoLike(period, name, longName, like().units);
            info.positive = like().positive;
            maps.push_back(fieldInMemory(info, std::move(values)));
        };
        const auto difference = [&](size_t each) {
            Ensemble::Map values = ensemble.means[each];
            std::ranges::transform(values, ensemble.means[0], values.begin(), std::minus());
            return values;
        };
        const size_t members = labels_.size() - 1;
        if (members > 1)
            add("difference", "difference: the ensemble mean less " + labels_[0], difference(members + 1));
        for (size_t each = 1; each <= members; ++each)
            add("difference_" + labels_[each], "difference: " + labels_[each] + " less " + labels_[0],
                difference(each));
        add("reference", "mean of " + labels_[0], ensemble.means[0]);
        if (members == 1) return maps;
        Ensemble::Map spread(like().grid->cellCount());
        for (size_t cell = 0; cell < spread.size(); ++cell) {
            double squares = 0;
            for (size_t each = 1; each <= members; ++each)
                squares += std::pow(ensemble.means[each][cell] - ensemble.means.back()[cell], 2);
            spread[cell] = static_cast<float>(std::sqrt(squares / (members - 1)));
        }
        add("ensemble_mean", "ensemble mean", std::move(ensemble.means.back()));
        add("ensemble_spread", "standard deviation of the members", std::move(spread));
        return maps;
    }

    std::vector<std::string> labels_;
    std::vector<FieldPtr> fields_;  // the reference first
    Arguments arguments_;
    bool isFlux_ = false;
    std::vector<std::string> notes_;
    CoversPtr covers_;
};

Plan planCompare(const SourcePtr& source, const Arguments& arguments) {
    checkOutput(*source, arguments);
    const auto comparison = std::make_shared<const Comparison>(*source, arguments);
    return {.bytesToRead = comparison->bytes(), .whole = [=](const Progress& progress) {
                return delivered(comparison->run(progress), *source, arguments, {progress.stop});
            }};
}

const Registration registration({
    .name = "compare",
    .summary = "Other sources beside this one, by region: their means, biases and errors, and those of their "
               "ensemble",
    .parameters = {variableParameter(),
                   {.name = "with",
                    .type = Parameter::Type::Labelled,
                    .help = "A member of the ensemble. Its variable may be left out if it has the same name, "
                            "or is the only flux",
                    .required = true,
                    .repeats = true},
                   {.name = "label", .help = "The name of this source", .fallback = "reference"},
                   numberParameter(
                       "river-adjustment",
                       "What rivers add to this source's flux and not to the others', which is taken off it",
                       "Tg C/yr"),
                   timeParameter(),
                   depthParameter(),
                   regionParameter(),
                   mapsOutputParameter()},
    .plan = planCompare,
});

}  // namespace
}  // namespace fluxscope
