// The carbon that a flux carries through a region over time. docs/budgets.md gives the method.
#include <algorithm>
#include <cmath>

#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"
#include "data/core/text.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

constexpr double gramsPerTeragram = 1e12;
constexpr double leastCoverage = 0.95;

// One row of the table.
struct Period {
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
};

// Rounded down, so that a shortfall never reads as 95% or 100%.
std::string percent(double share) { return numberText(std::floor(share * 1000 + 1e-7) / 10) + "%"; }

FieldPtr chooseFlux(const Source& source, const Arguments& arguments) {
    if (arguments.has("var")) return source.field(arguments.text("var"));
    std::vector<FieldPtr> fluxes = source.fields;
    std::erase_if(fluxes, [](const FieldPtr& field) { return !looksLikeCarbonFlux(field->info()); });
    return fluxes.size() == 1 ? fluxes[0] : source.field("");
}

class Budget {
public:
    Budget(FieldPtr field, Arguments arguments)
        : field_(std::move(field)),
          arguments_(std::move(arguments)),
          scale_(info()),
          steps_(chooseSteps(info(), arguments_)),
          timed_(info().time && step(steps_.first).durationSeconds() > 0) {
        if (!timed_) return;
        throwIfStepsOverlap();
        findGaps();
    }

    SumRequest request() const {
        return {field_, steps_, chooseLevel(info(), arguments_), arguments_.region("region"), true};
    }

    Result finish(const AreaSums& sums) const {
        Result result{.table = {{"period", "net_TgC", "uptake_TgC", "release_TgC", "net_TgC_per_yr",
                                 "area_km2", "coverage"}},
                      .notes = notesOn(info(), arguments_.has("depth"))};
        std::pair<double, std::string> worst(1, "");
        for (const Period& period : periods()) {
            const Totals totals = totalsOf(period, sums);
            if (totals.coverage < worst.first) worst = {totals.coverage, period.name};
            result.table.rows.push_back({period.name, totals.uptakeTg + totals.releaseTg, totals.uptakeTg,
                                         totals.releaseTg, totals.netTgPerYear, totals.areaM2 / 1e6,
                                         totals.coverage});
        }
        const std::string shortfall = "only " + percent(worst.first) + " of " + worst.second + " is observed";
        if (worst.first < leastCoverage - 1e-9 && !arguments_.has("gaps")) {
            throw Error("the coverage of " + info().name + " has gaps: " + shortfall,
                        "choose --gaps observed to sum what there is, or --gaps scale to fill the gaps with "
                        "its mean");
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
    Calendar calendar() const { return info().time->calendar; }
    const TimeStep& step(int index) const { return info().time->steps[index]; }
    int endStep() const { return steps_.first + steps_.count; }
    bool scaled() const { return arguments_.text("gaps") == "scale"; }
    int yearOf(double seconds) const { return toDate(calendar(), seconds).year; }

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

    std::vector<Period> years() const {
        if (!info().time->hasEpoch)
            throw Error("the time axis has no starting date, and so no years", "--set its units with a date");
        const bool gapFirst = !gaps_.empty() && gaps_.front().begin == span_.begin;
        const bool gapLast = !gaps_.empty() && gaps_.back().end == span_.end;
        const int first = yearOf(gapFirst ? span_.begin : step(steps_.first).instant);
        const int last = yearOf(gapLast ? span_.end - 1 : step(endStep() - 1).instant);
        std::vector<Period> periods;
        for (int year = first, k = steps_.first; year <= last; ++year) {
            const Interval whole{monthStart(calendar(), year, 1), monthStart(calendar(), year + 1, 1)};
            const std::string start = isoTime(calendar(), whole.begin);
            Period period{start.substr(0, start.find('-', 1)), {k, 0}, gapSecondsIn(whole)};
            for (; k < endStep() && step(k).instant < whole.end; ++k) ++period.steps.count;
            // A year in the midst of one long step has nothing of its own.
            if (period.steps.count > 0 || period.gapSeconds > 0) periods.push_back(period);
        }
        return periods;
    }

    std::vector<Period> periods() const {
        const std::string by = arguments_.text("by");
        if (by == "year" && info().time) return years();
        if (by == "all" && timed_) return {{spanText(span_), steps_, gapSecondsIn(span_)}};
        std::vector<Period> periods;
        for (int k = steps_.first; k < endStep(); ++k) periods.push_back({stepTime(info(), k), {k, 1}});
        return periods;
    }

    Totals totalsOf(const Period& period, const AreaSums& sums) const {
        double seconds = period.gapSeconds;
        double observedSeconds = 0;
        double observedYears = 0;  // for a rate per month, twelve months make one
        double areaSeconds = 0;
        double uptakeGrams = 0;
        double releaseGrams = 0;
        for (int k = period.steps.first; k < period.steps.first + period.steps.count; ++k) {
            // A step of unknown length is given any, since only its rate is reported.
            const double duration = timed_ ? step(k).durationSeconds() : 1;
            const MapSums& map = sums.steps[k - steps_.first];
            seconds += duration;
            if (map.areaM2 == 0) continue;
            observedSeconds += duration;
            areaSeconds += map.areaM2 * duration;
            const double perValue = timed_ ? scale_.over({step(k).begin, step(k).end}) : scale_.perYear();
            observedYears += perValue / scale_.perYear();
            const double grams = perValue * (scaled() ? sums.domainM2 / map.areaM2 : 1);
            uptakeGrams += grams * (grams > 0 ? map.negative : map.positive);
            releaseGrams += grams * (grams > 0 ? map.positive : map.negative);
        }
        if (observedSeconds == 0) return {};

        Totals totals{.areaM2 = scaled() ? sums.domainM2 : areaSeconds / observedSeconds,
                      .coverage = areaSeconds / (sums.domainM2 * seconds)};
        if (totals.coverage > 1 - 1e-9) totals.coverage = 1;  // the two areas are summed in different orders
        totals.netTgPerYear = (uptakeGrams + releaseGrams) / gramsPerTeragram / observedYears;
        if (!timed_) return totals;
        const double stretch = scaled() ? seconds / observedSeconds : 1;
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
        const auto isNewYear = [&](double seconds) {
            return seconds == monthStart(calendar(), yearOf(seconds), 1);
        };
        const auto asked = requestedInterval(*info().time, arguments_.text("time"));
        if (arguments_.text("by") == "year" && !(isNewYear(span_.begin) && isNewYear(span_.end))) {
            notes.push_back("The first or the last year is not whole: the steps cover " + spanText(span_) +
                            ".");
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
    Interval span_;
    std::vector<Interval> gaps_;
};

Plan planBudget(const SourcePtr& source, const Arguments& arguments) {
    const auto budget = std::make_shared<const Budget>(chooseFlux(*source, arguments), arguments);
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
                    .help = "One row for each step, for each calendar year, or for all",
                    .fallback = "all",
                    .choices = {"step", "year", "all"}},
                   {.name = "gaps",
                    .type = Parameter::Type::Choice,
                    .help =
                        "Sum only what is observed, or fill gaps with its mean. Needed under 95% coverage",
                    .choices = {"observed", "scale"}}},
    .plan = planBudget,
});

}  // namespace
}  // namespace fluxscope
