// The carbon that a flux carries through a region over time. docs/budgets.md gives the method.
#include <algorithm>
#include <cmath>

#include "analysis/inputs/inputs.h"
#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/time/periods.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

constexpr double leastCoverage = 0.95;

// One row of the table.
struct Row {
    std::string name;
    StepRange steps;
    double gapSeconds = 0;  // within it, for which the source has no step
};

struct Totals {
    double uptakeTg = NAN;
    double releaseTg = NAN;
    double netTgPerYear = NAN;
    double areaM2 = 0;
    double coverage = 0;
    double pco2ErrorTg = 0;
    double pco2ErrorTgPerYear = 0;
};

// Rounded down, so that a shortfall never reads as 95% or 100%.
std::string percent(double share) { return numberText(std::floor(share * 1000 + 1e-7) / 10) + "%"; }

// Its cells count by their share of sea, and its regions by their share of that.
CoversPtr coversOfSea(const FieldInfo& flux, const Source& source, const Arguments& arguments) {
    FieldInfo like = flux;
    like.time.reset();
    const FieldPtr fraction = Inputs(source, arguments, like).fraction("sea-fraction", true);
    std::vector<Region> regions = arguments.regions();
    const std::vector<float> sea = valuesIn(*fraction, mapBox(like, 0));
    for (Region& region : regions) region = relativeToSea(region, sea);
    return std::make_shared<const Covers>(flux, regions, sea);
}

class Budget {
public:
    Budget(const Source& source, Arguments arguments)
        : field_(source.field(arguments.has("var") ? arguments.text("var") : onlyCarbonFlux(source))),
          arguments_(std::move(arguments)),
          scale_(info()),
          steps_(chooseSteps(info(), arguments_)),
          timed_(info().time && step(steps_.first).durationSeconds() > 0) {
        covers_ = arguments_.has("sea-fraction") ? coversOfSea(info(), source, arguments_)
                                                 : Covers::of(info(), arguments_);
        domain_ = source.companion(info(), "domain_of");
        pco2Error_ = source.companion(info(), "error_of");
        if (pco2Error_ && pco2Error_->info().units != info().units) pco2Error_ = nullptr;
        if (info().attributes.contains("k_error_percent")) {
            const auto percent = parseNumber(info().attribute("k_error_percent"));
            if (!percent || !(*percent >= 0))
                throw Error("the k_error_percent of " + info().name + " is not a number", "--set it to one");
            kError_ = *percent / 100;
        }
        if (!timed_) return;
        throwIfStepsOverlap();
        findGaps();
    }

    SumRequest request() const {
        return {pco2Error_ ? std::vector{field_, pco2Error_} : std::vector{field_},
                steps_,
                chooseLevel(info(), arguments_),
                covers_,
                true,
                0,
                domain_};
    }

    Result finish(const AreaSums& sums) const {
        Result result{.table = covers_->table({"period", "net_TgC", "uptake_TgC", "release_TgC",
                                               "net_TgC_per_yr", "area_km2", "coverage"}),
                      .notes = notesOn(info(), arguments_.has("depth")),
                      .plot = plot(),
                      .outlines = covers_->outlines()};
        if (arguments_.has("sea-fraction"))
            std::erase_if(result.notes,
                          [](const std::string& note) { return contains(note, "count as all sea"); });
        if (kError_)
            result.table.columns.insert(result.table.columns.end(),
                                        {"uncertainty_TgC", "uncertainty_TgC_per_yr"});
        std::pair<double, std::string> worst(1, "");
        const std::vector<Row> rows = periods();
        for (size_t region = 0; region < covers_->count(); ++region) {
            for (const Row& period : rows) {
                const Totals totals = totalsOf(period, sums, region);
                const bool hasDomain = sums.domainsM2[region] > 0;
                if (hasDomain && totals.coverage < worst.first)
                    worst = {totals.coverage,
                             period.name + (covers_->count() > 1 ? " in " + covers_->name(region) : "")};
                const double netTg = totals.uptakeTg + totals.releaseTg;
                std::vector<Cell> cells = {period.name,
                                           netTg,
                                           totals.uptakeTg,
                                           totals.releaseTg,
                                           totals.netTgPerYear,
                                           totals.areaM2 / 1e6,
                                           hasDomain ? totals.coverage : NAN};
                if (kError_)
                    cells.insert(cells.end(),
                                 {std::hypot(*kError_ * netTg, totals.pco2ErrorTg),
                                  std::hypot(*kError_ * totals.netTgPerYear, totals.pco2ErrorTgPerYear)});
                covers_->addRow(result.table, region, std::move(cells));
            }
        }
        if (kError_) result.notes.push_back(uncertaintyNote(100 * *kError_, pco2Error_ != nullptr));
        const std::string shortfall = "only " + percent(worst.first) + " of " + worst.second + " is observed";
        if (worst.first < leastCoverage - 1e-9 && !arguments_.has("gaps")) {
            throw Error("the coverage of " + info().name + " has gaps: " + shortfall,
                        "choose --gaps observed to sum what there is or --gaps scale to fill the gaps with "
                        "its mean, or run `fluxscope fill` first");
        }
        if (worst.first < 1) {
            result.notes.push_back(
                (scaled() ? "Gaps are filled with the mean of the rest: " : "Gaps count as no flux: ") +
                shortfall + ".");
        }
        addNotesOnTime(sums, result.notes);
        return result;
    }

private:
    const FieldInfo& info() const { return field_->info(); }

    const TimeStep& step(int index) const { return info().time->steps[index]; }
    int endStep() const { return steps_.first + steps_.count; }
    bool scaled() const { return arguments_.text("gaps") == "scale"; }

    std::string spanText(Interval span) const {
        return timeText(*info().time, span.begin) + "/" + timeText(*info().time, span.end);
    }

    void throwIfStepsOverlap() const {
        for (int k = steps_.first + 1; k < endStep(); ++k) {
            const double slack = 1e-3 * std::min(step(k - 1).durationSeconds(), step(k).durationSeconds());
            if (step(k - 1).end - step(k).begin <= slack) continue;
            throw Error("the steps of " + info().name + " at " + stepTime(info(), k - 1) + " and " +
                            stepTime(info(), k) + " overlap, so a total would count some time twice",
                        "open files that follow each other, or choose one step with --time");
        }
    }

    // A step that is absent at the edge of the dates asked for is as much a gap as one in their middle.
    void findGaps() {
        span_ = {step(steps_.first).begin, step(endStep() - 1).end};
        const Interval asked = requestedInterval(*info().time, arguments_.text("time")).value_or(span_);
        const Interval reach{std::min(span_.begin, asked.begin), std::max(span_.end, asked.end)};
        for (const Interval gap : timeGaps(*info().time)) {
            const Interval within{std::max(gap.begin, reach.begin), std::min(gap.end, reach.end)};
            if (within.end <= within.begin) continue;
            gaps_.push_back(within);
            span_ = {std::min(span_.begin, within.begin), std::max(span_.end, within.end)};
        }
    }

    double gapSecondsIn(Interval interval) const {
        double seconds = 0;
        for (const Interval gap : gaps_) {
            seconds += std::max(0.0, std::min(gap.end, interval.end) - std::max(gap.begin, interval.begin));
        }
        return seconds;
    }

    std::vector<Row> calendarPeriods(Period kind) const {
        const bool gapFirst = !gaps_.empty() && gaps_.front().begin == span_.begin;
        const bool gapLast = !gaps_.empty() && gaps_.back().end == span_.end;
        std::vector<Row> rows;
        for (const auto& [name, whole, steps] :
             periodsOf(*info().time, steps_, kind, gapFirst ? span_.begin : step(steps_.first).instant,
                       gapLast ? span_.end - 1 : step(endStep() - 1).instant)) {
            // A year in the midst of one long step has nothing of its own.
            if (steps.empty() && gapSecondsIn(whole) == 0) continue;
            rows.push_back(
                {name, {steps.empty() ? 0 : steps[0], static_cast<int>(steps.size())}, gapSecondsIn(whole)});
        }
        return rows;
    }

    bool isByCalendar() const {
        return info().time && isOneOf(arguments_.text("by"), {"month", "season", "year"});
    }

    Plot plot() const {
        const bool bySteps = timed_ && steps_.count > 1 && arguments_.text("by") != "all";
        const std::string x = covers_->count() > 1 && !bySteps ? "region" : "period";
        if (!timed_) return {Plot::Kind::Bars, x, {"net_TgC_per_yr"}, "", "", "Into the air", "Tg C yr-1"};
        if (covers_->count() > 1 && bySteps)
            return {Plot::Kind::Lines, x, {"net_TgC"}, "region", "", "Into the air", "Tg C"};
        return {Plot::Kind::Budget, x,     {"net_TgC", "uptake_TgC", "release_TgC"}, "", "",
                "Into the air",     "Tg C"};
    }

    std::vector<Row> periods() const {
        const std::string by = arguments_.text("by");
        if (isByCalendar()) return calendarPeriods(periodNamed(by));
        if (by == "all" && timed_) return {{spanText(span_), steps_, gapSecondsIn(span_)}};
        std::vector<Row> periods;
        for (int k = steps_.first; k < endStep(); ++k) periods.push_back({stepTime(info(), k), {k, 1}});
        return periods;
    }

    Totals totalsOf(const Row& period, const AreaSums& sums, size_t region) const {
        const double domainM2 = sums.domainsM2[region];
        double seconds = period.gapSeconds;
        double observedSeconds = 0;
        double observedYears = 0;  // for a rate per month, twelve months make one
        double areaSeconds = 0;
        double uptakeGrams = 0;
        double releaseGrams = 0;
        double errorGrams = 0;
        for (int k = period.steps.first; k < period.steps.first + period.steps.count; ++k) {
            // A step of unknown length is given any, since only its rate is reported.
            const double duration = timed_ ? step(k).durationSeconds() : 1;
            const MapSums& map = sums.at(k - steps_.first, region);
            seconds += duration;
            if (map.areaM2 == 0) continue;
            observedSeconds += duration;
            areaSeconds += map.areaM2 * duration;
            const double perValue = timed_ ? scale_.over({step(k).begin, step(k).end}) : scale_.perYear();
            observedYears += perValue / scale_.perYear();
            const double grams = perValue * (scaled() ? domainM2 / map.areaM2 : 1);
            uptakeGrams += grams * (grams > 0 ? map.negative : map.positive);
            releaseGrams += grams * (grams > 0 ? map.positive : map.negative);
            if (pco2Error_) errorGrams += std::abs(grams) * sums.at(k - steps_.first, region, 1).positive;
        }
        if (observedSeconds == 0) return {};

        Totals totals{.areaM2 = scaled() ? domainM2 : areaSeconds / observedSeconds,
                      .coverage = areaSeconds / (domainM2 * seconds)};
        if (totals.coverage > 1 - 1e-9) totals.coverage = 1;  // the two areas are summed in different orders
        totals.netTgPerYear = (uptakeGrams + releaseGrams) / gramsPerTeragram / observedYears;
        totals.pco2ErrorTgPerYear = errorGrams / gramsPerTeragram / observedYears;
        if (!timed_) return totals;
        const double stretch = scaled() ? seconds / observedSeconds : 1;
        totals.pco2ErrorTg = errorGrams * stretch / gramsPerTeragram;
        totals.uptakeTg = uptakeGrams * stretch / gramsPerTeragram;
        totals.releaseTg = releaseGrams * stretch / gramsPerTeragram;
        return totals;
    }

    void addNotesOnTime(const AreaSums& sums, std::vector<std::string>& notes) const {
        if (!timed_) {
            notes.emplace_back("The time that the values stand for is not known, so only the rate is given.");
            return;
        }
        if (sums.stepsSurveyed < info().stepCount()) {
            notes.push_back("The cells that ever have data are found from " +
                            std::to_string(sums.stepsSurveyed) + " of the " +
                            counted(info().stepCount(), "step") + ".");
        }
        const std::string by = arguments_.text("by");
        const auto beginsOne = [&](double seconds) {
            return periodsOf(*info().time, {}, periodNamed(by), seconds, seconds)[0].span.begin == seconds;
        };
        const auto straddles = [&](const TimeStep& each) {
            return periodsOf(*info().time, {}, periodNamed(by), each.begin + 1, each.end - 1).size() > 1;
        };
        if (isByCalendar() &&
            std::ranges::any_of(std::span(info().time->steps).subspan(steps_.first, steps_.count), straddles))
            notes.push_back("Some steps reach into the next " + by +
                            ", and count wholly in that of their middle; compare the rates.");
        const auto asked = requestedInterval(*info().time, arguments_.text("time"));
        if (isByCalendar() && !(beginsOne(span_.begin) && beginsOne(span_.end))) {
            notes.push_back("The first or the last " + by + " is not whole: the steps cover " +
                            spanText(span_) + ".");
        } else if (asked && (asked->begin != span_.begin || asked->end != span_.end)) {
            notes.push_back("The steps cover " + spanText(span_) +
                            ", which differs from the dates asked for.");
        }
    }

    FieldPtr field_;
    Arguments arguments_;
    CarbonFluxScale scale_;
    StepRange steps_;
    bool timed_;  // whether the steps have lengths; only a lone step can lack one
    CoversPtr covers_;
    std::optional<double> kError_;  // as a share, if the flux states one
    FieldPtr pco2Error_;            // null unless the source has one
    FieldPtr domain_;               // the same
    Interval span_;
    std::vector<Interval> gaps_;
};

Plan planBudget(const SourcePtr& source, const Arguments& arguments) {
    const auto budget = std::make_shared<const Budget>(*source, arguments);
    return planAreaSums(budget->request(), std::bind_front(&Budget::finish, budget));
}

const Registration registration({
    .name = "budget",
    .summary = "The carbon that a flux carries through a region, in Tg C, positive into the air",
    .parameters = {variableParameter(),
                   timeParameter(),
                   depthParameter(),
                   regionParameter(),
                   {.name = "by",
                    .type = Parameter::Type::Choice,
                    .help = "One row for each step, calendar month, season or year, or for all",
                    .fallback = "all",
                    .choices = {"step", "month", "season", "year", "all"}},
                   gapsParameter(),
                   inputParameter("sea-fraction",
                                  "The share of each cell that is sea, for a flux per area of sea",
                                  quantities::fraction)},
    .plan = planBudget,
});

}  // namespace
}  // namespace fluxscope
