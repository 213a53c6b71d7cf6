#include "analysis/statistics/climatology.h"

#include "analysis/inputs/inputs.h"
#include "analysis/statistics/smooth_cycle.h"
#include "data/field/derived.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

int monthOfStep(const FieldInfo& field, int step) {
    return monthOf(field.time->calendar, field.time->steps[step].instant);
}

// The nearest anomaly on one side of a step, for the cells that lack a value.
struct Neighbours {
    std::vector<float> anomalies;
    std::vector<float> observed;
    std::vector<double> seconds;  // from the step

    Neighbours(const Field& field, const Field& usual, Box box, std::vector<uint32_t> cells, int direction,
               int reach)
        : anomalies(box.size(), NAN), observed(anomalies), seconds(box.size()) {
        const std::vector<TimeStep>& steps = field.info().time->steps;
        const double instant = steps[box.step.first].instant;
        const double farthest = (reach + 0.5) * usualDurationSeconds(*field.info().time);
        while (!cells.empty() && (box.step.first += direction) >= 0 && box.step.first < std::ssize(steps)) {
            const double away = std::abs(steps[box.step.first].instant - instant);
            if (away > farthest) break;
            const std::vector<float> values = valuesIn(field, box);
            const std::vector<float> means = valuesIn(usual, box);
            std::erase_if(cells, [&](uint32_t cell) {
                anomalies[cell] = values[cell] - means[cell];
                observed[cell] = values[cell];
                seconds[cell] = away;
                return !std::isnan(anomalies[cell]);
            });
        }
    }
};

bool hasShortSteps(const FieldInfo& field) { return usualDurationSeconds(*field.time) < 25 * secondsPerDay; }

// On the steps of `like`, each with the mean of its month.
FieldPtr byMonth(const FieldPtr& monthlyClimatology, const FieldInfo& like) {
    std::array<Blend, 12> ofMonth;
    for (int step = 0; step < monthlyClimatology->info().stepCount(); ++step)
        ofMonth[monthOfStep(monthlyClimatology->info(), step)] = {{step}};
    std::vector<Blend> blends(like.stepCount());
    for (int step = 0; Blend& blend : blends) blend = ofMonth[monthOfStep(like, step++)];
    return blended(monthlyClimatology, like.time, blends);
}

FieldPtr withAllMonths(const FieldPtr& monthlyClimatology) {
    const FieldInfo& info = monthlyClimatology->info();
    const int count = info.stepCount();
    return derivedField(info, [count, months = remembering(monthlyClimatology)](const Box& box,
                                                                                std::span<float> values) {
        const size_t perStep = values.size() / box.step.count;
        for (int k = 0; k < box.step.count; ++k) {
            const int own = box.step.first + k;
            const auto mapOf = [&](int step) {
                return valuesIn(*months, {{step, 1}, box.level, box.j, box.i});
            };
            // Each side's nearest month weighs as one over its distance, which is linear interpolation.
            std::vector<float> sums(perStep), weights(perStep);
            const std::vector<float> known = mapOf(own);
            for (const int direction : {-1, 1}) {
                std::vector<char> isFound(perStep);
                for (int away = 1; away < count; ++away) {
                    const int step = (own + direction * away + count) % count;
                    const float weight =
                        1.F /
                        ((direction * (monthOfStep(months->info(), step) - monthOfStep(months->info(), own)) +
                          12) %
                         12);
                    for (size_t n = 0; const float value : mapOf(step)) {
                        if (!std::isnan(value) && std::exchange(isFound[n], 1) == 0)
                            sums[n] += weight * value, weights[n] += weight;
                        ++n;
                    }
                }
            }
            for (size_t n = 0; n < perStep; ++n)
                values[k * perStep + n] = std::isnan(known[n]) ? sums[n] / weights[n] : known[n];
        }
    });
}

}  // namespace

FieldPtr climatologyOf(const FieldPtr& field, StepRange base, Period period, int leastCount) {
    FieldInfo info = field->info();
    info.attributes["repeats"] = "yearly";
    const auto [axis, blends] = stepsOfGroups(info, meanYearOf(*info.time, base, period));
    return blended(describedAs(field, info), axis, blends, leastCount);
}

FieldPtr usualValuesOf(const FieldPtr& field) {
    const FieldInfo& info = field->info();
    const FieldPtr months =
        remembering(withAllMonths(climatologyOf(field, {0, info.stepCount()}, Period::Month)));
    return hasShortSteps(info) ? blended(months, info.time, smoothCycleWeights(info, *info.time))
                               : byMonth(months, info);
}

FieldPtr anomalyOf(const FieldPtr& field, const FieldPtr& base, int leastCount) {
    const FieldInfo& own = field->info();
    FieldInfo info =
        infoLike(own, own.name, "anomaly of " + (own.longName.empty() ? own.name : own.longName), own.units);
    info.positive = own.positive;
    if (looksLikeCarbonFlux(own)) info.standardName = own.standardName;  // it may say what the mass is of
    const FieldPtr months =
        remembering(climatologyOf(base, {0, base->info().stepCount()}, Period::Month, leastCount));
    FieldPtr usual = byMonth(months, own);
    if (hasShortSteps(own)) {
        const FieldPtr smooth = blended(remembering(withAllMonths(months)), own.time,
                                        smoothCycleWeights(base->info(), *own.time));
        usual = maskedBy(smooth, usual, [](float mean) { return !std::isnan(mean); }, "");
    }
    return computedFields({field, usual}, {info},
                          [](const float* const* in, float* const* out, size_t count) {
                              std::transform(in[0], in[0] + count, in[1], out[0], std::minus());
                          })[0];
}

void readFilled(const Field& field, const Field& usual, int reach, const Box& box, std::span<float> values,
                std::span<float> flags) {
    field.read(box, values);
    const std::vector<float> means = valuesIn(usual, box);
    std::vector<uint32_t> gaps;
    for (uint32_t cell = 0; cell < values.size(); ++cell) {
        flags[cell] = std::isnan(values[cell]) ? NAN : 0;
        if (std::isnan(values[cell]) && !std::isnan(means[cell])) gaps.push_back(cell);
    }
    if (gaps.empty()) return;
    const Neighbours before(field, usual, box, gaps, -1, reach);
    const Neighbours after(field, usual, box, gaps, 1, reach);
    const bool mayTurnNegative = looksLikeCarbonFlux(field.info()) || !hasTrueZero(field.info());
    // With a value on only one side, the anomaly fades to nothing just beyond the reach.
    const double beyond = (reach + 1) * usualDurationSeconds(*field.info().time);
    for (const uint32_t cell : gaps) {
        const float a = before.anomalies[cell];
        const float b = after.anomalies[cell];
        double anomaly = 0;
        if (!std::isnan(a + b)) {
            anomaly = std::lerp(a, b, before.seconds[cell] / (before.seconds[cell] + after.seconds[cell]));
        } else if (!std::isnan(a) || !std::isnan(b)) {
            anomaly = std::isnan(b) ? a * (1 - before.seconds[cell] / beyond)
                                    : b * (1 - after.seconds[cell] / beyond);
        }
        values[cell] = static_cast<float>(means[cell] + anomaly);
        // The anomaly of a bloom's month can be larger than all that the next month has.
        const float lowest = std::fmin(means[cell], std::fmin(before.observed[cell], after.observed[cell]));
        if (values[cell] < 0 && lowest >= 0 && !mayTurnNegative) values[cell] = lowest;
        flags[cell] = std::isnan(a) && std::isnan(b) ? 2 : 1;
    }
}

}  // namespace fluxscope
