#include "data/align/time_means.h"

#include <numeric>
#include <thread>

#include "data/align/running_mean.h"
#include "data/core/progress.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

// `counts` may be empty.
void readBlend(const FieldPtr& field, Box box, const Blend& blend, int leastCount, std::span<float> means,
               std::span<float> counts) {
    if (blend.size() == 1 && leastCount <= 1 && counts.empty()) {
        box.step = {blend[0].step, 1};
        return field->read(box, means);
    }
    RunningMean mean(means.size());
    std::vector<int> steps(blend.size());
    std::ranges::transform(blend, steps.begin(), &WeightedStep::step);
    readInBatches({&field, 1}, box, steps, [&](size_t first, const Batch& maps) {
        parallelFor(means.size(), 8192, [&](int begin, int end) {
            for (const IndexRange cells : alignedRuns({begin, end - begin}, 1024)) {
                for (size_t k = 0; k < maps[0].size(); ++k)
                    mean.add(cells.first, maps[0][k].subspan(cells.first, cells.count),
                             blend[first + k].weight);
            }
        });
    });
    for (size_t n = 0; n < means.size(); ++n)
        means[n] = mean.counts[n] >= leastCount ? static_cast<float>(mean.sums[n] / mean.weights[n]) : NAN;
    std::copy_n(mean.counts.begin(), counts.size(), counts.begin());
}

std::vector<FieldPtr> blendedFields(const FieldPtr& field, std::optional<TimeAxis> time,
                                    std::vector<Blend> blends, int leastCount, bool counts) {
    std::vector<FieldInfo> infos = {field->info()};
    infos[0].time = std::move(time);
    infos[0].block.steps = 1;
    infos[0].terrainLevels = 0;
    if (counts) infos.push_back(infoLike(infos[0], "count", "number of values in the mean", "1"));
    return jointFields(infos, [=, blends = std::move(blends)](const Box& box, std::span<float> values) {
        const size_t perStep = box.size() / box.step.count;
        for (size_t k = 0; k < box.step.count; ++k) {
            readBlend(field, box, blends[box.step.first + k], leastCount,
                      values.subspan(k * perStep, perStep),
                      counts ? values.subspan(box.size() + k * perStep, perStep) : std::span<float>());
        }
    });
}

// The steps that stand for a part of `wanted`, or if that is an instant, for it.
Blend overlapsWith(const std::vector<Interval>& steps, Interval wanted, double leastShare) {
    const double length = wanted.end - wanted.begin;
    Blend blend;
    double covered = 0;
    for (auto step = std::ranges::lower_bound(steps, wanted.begin, {}, &Interval::end);
         step != steps.end() && step->begin <= wanted.end; ++step) {
        const int index = static_cast<int>(step - steps.begin());
        const double own = step->end - step->begin;
        if (length == 0 && (own == 0 || wanted.begin < step->end || index + 1 == steps.size()))
            return {{index}};
        if (own == 0 && step->begin < wanted.end) return {{index}};  // a lone step has no length
        const double shared = std::min(step->end, wanted.end) - std::max(step->begin, wanted.begin);
        if (shared <= 1e-3 * std::min(own, length)) continue;
        blend.push_back({index, shared});
        covered += shared;
    }
    return covered >= leastShare * length ? blend : Blend();
}

std::string spanText(const TimeAxis& axis) {
    return timeText(axis, axis.steps.front().begin) + " to " + timeText(axis, axis.steps.back().end);
}

bool spansAYear(const TimeAxis& axis) {
    return toMonths(axis.calendar, axis.steps.back().end) -
               toMonths(axis.calendar, axis.steps.front().begin) <
           12.1;
}

}  // namespace

Blend byDuration(const FieldInfo& field, std::span<const int> steps) {
    Blend blend;
    for (const int step : steps) {
        const double seconds = field.time ? field.time->steps[step].durationSeconds() : 0;
        blend.push_back({step, seconds > 0 ? seconds : 1});
    }
    return blend;
}

Blend byDuration(const FieldInfo& field, StepRange steps) {
    std::vector<int> all(steps.count);
    std::iota(all.begin(), all.end(), steps.first);
    return byDuration(field, all);
}

void readInBatches(std::span<const FieldPtr> fields, Box box, std::span<const int> steps,
                   const std::function<void(size_t first, const Batch& maps)>& take) {
    if (steps.empty()) return;
    box.step = {0, 1};
    const size_t cores = std::thread::hardware_concurrency();
    const size_t length =
        std::min(std::clamp<size_t>((size_t{2} << 20) / box.size() / cores, 2, 32) * cores, steps.size());
    const auto buffer = std::make_unique_for_overwrite<float[]>(fields.size() * length * box.size());
    for (size_t first = 0; first < steps.size(); first += length) {
        const size_t count = std::min(length, steps.size() - first);
        Batch maps(fields.size(), std::vector<std::span<const float>>(count));
        forEachRead(fields[0]->info(), count, box, [&](size_t k) {
            if (currentErrand.stop.stop_requested()) throw Cancelled();
            for (size_t field = 0; field < fields.size(); ++field) {
                const std::span values(&buffer[(field * length + k) * box.size()], box.size());
                fields[field]->read({{steps[first + k], 1}, box.level, box.j, box.i}, values);
                maps[field][k] = values;
            }
        });
        take(first, maps);
    }
}

FieldPtr blended(const FieldPtr& field, std::optional<TimeAxis> time, std::vector<Blend> blends,
                 int leastCount) {
    return blendedFields(field, std::move(time), std::move(blends), leastCount, false)[0];
}

std::vector<FieldPtr> blendedAndCounted(const FieldPtr& field, std::optional<TimeAxis> time,
                                        std::vector<Blend> blends, int leastCount) {
    return blendedFields(field, std::move(time), std::move(blends), leastCount, true);
}

std::pair<TimeAxis, std::vector<Blend>> stepsOfGroups(const FieldInfo& field,
                                                      std::span<const StepGroup> groups) {
    TimeAxis axis = {field.time->calendar};
    std::vector<Blend> blends;
    for (const auto& [name, span, steps] : groups) {
        if (steps.empty()) continue;
        axis.steps.push_back({(span.begin + span.end) / 2, span.begin, span.end});
        blends.push_back(byDuration(field, steps));
    }
    return {axis, blends};
}

FieldPtr meanOver(const FieldPtr& field, StepRange steps) {
    std::optional<TimeAxis> time = field->info().time;
    if (!time) return field;
    const TimeStep first = time->steps[steps.first];
    const double end = time->steps[steps.first + steps.count - 1].end;
    time->steps = {steps.count == 1 ? first : TimeStep{(first.begin + end) / 2, first.begin, end}};
    return blended(field, time, {byDuration(field->info(), steps)});
}

bool repeatsYearly(const FieldInfo& field) {
    if (!field.time || !field.time->hasEpoch || !spansAYear(*field.time)) return false;
    if (field.attributes.contains("repeats")) return field.attribute("repeats") == "yearly";
    return std::abs(toDate(field.time->calendar, field.time->steps[0].instant).year) <= 1 ||
           contains(lowerCase(field.name + field.longName), "climatol");
}

std::vector<Blend> overlapsInTime(const FieldInfo& field, const FieldInfo& like, double leastShare) {
    if (!field.time || (!like.time && field.stepCount() == 1))
        return std::vector<Blend>(like.stepCount(), {{0}});
    if (!like.time)
        throw Error(field.name + " has " + counted(field.stepCount(), "step") + ", and " + like.name +
                        " has no time to choose one by",
                    "extract the one step first");
    if (field.time->hasEpoch != like.time->hasEpoch)
        throw Error("only one of " + field.name + " and " + like.name + " has dates",
                    "--set the units of the other's time with a date");

    // Different calendars agree on months.
    const bool repeats = repeatsYearly(field);
    const bool inMonths = repeats || field.time->calendar != like.time->calendar;
    const auto intervalOf = [&](const TimeAxis& axis, const TimeStep& step) -> Interval {
        if (!inMonths) return {step.begin, step.end};
        return {toMonths(axis.calendar, step.begin), toMonths(axis.calendar, step.end)};
    };
    std::vector<Interval> steps;
    const auto yearsTo = [&](const TimeStep& step) {
        return (intervalOf(*like.time, step).begin - intervalOf(*field.time, field.time->steps[0]).begin) /
               12;
    };
    const int firstYear = repeats ? std::floor(yearsTo(like.time->steps.front())) - 1 : 0;
    const int lastYear = repeats ? std::ceil(yearsTo({.begin = like.time->steps.back().end})) : 0;
    for (int year = firstYear; year <= lastYear; ++year) {
        for (const TimeStep& step : field.time->steps) {
            const Interval own = intervalOf(*field.time, step);
            steps.push_back({own.begin + 12 * year, own.end + 12 * year});
        }
    }
    std::vector<Blend> blends;
    for (const TimeStep& step : like.time->steps) {
        for (WeightedStep& each :
             blends.emplace_back(overlapsWith(steps, intervalOf(*like.time, step), leastShare)))
            each.step %= field.stepCount();
    }
    return blends;
}

FieldPtr onStepsOf(const FieldPtr& field, const FieldInfo& like) {
    FieldInfo info = field->info();
    if (info.time == like.time) return field;
    std::vector<Blend> blends = overlapsInTime(info, like);
    const size_t missing = std::ranges::count_if(blends, &Blend::empty);
    // A year of months may be a climatology that does not say so, or just one year.
    const bool mayRepeat = info.stepCount() == 12 && spansAYear(*info.time) &&
                           !info.attributes.contains("repeats") && !repeatsYearly(info);
    if (missing == blends.size() || (missing > 0 && mayRepeat)) {
        throw Error(
            info.name + " covers " + spanText(*info.time) + ", and " + like.name + " " + spanText(*like.time),
            mayRepeat ? "if it is a climatology, give --set \"" + info.name +
                            ".repeats=yearly\", and else repeats=no"
                      : "give inputs that overlap in time",
            mayRepeat ? std::vector<Question>{{info.name, "repeats", {"yearly", "no"}}}
                      : std::vector<Question>());
    }
    if (repeatsYearly(info)) info.assumptions.emplace_back("It is a climatology, and is repeated each year.");
    if (std::ranges::any_of(blends, [](const Blend& blend) { return blend.size() > 1; }))
        info.assumptions.push_back("It is averaged over the steps of " + like.name + ".");
    if (missing > 0)
        info.assumptions.push_back("It does not cover " + counted(missing, "step") + " of " + like.name +
                                   ".");
    info.attributes.erase("repeats");
    // Steps that are needed again and again are decoded once.
    const bool isReused = info.stepCount() <= 12 && info.stepCount() < like.stepCount();
    return blended(describedAs(isReused ? remembering(field) : field, info), like.time, std::move(blends));
}

FieldPtr onWholeStepsOf(const FieldPtr& field, const FieldInfo& like) {
    FieldPtr means = onStepsOf(field, like);
    const std::vector<Blend> blends = overlapsInTime(field->info(), like);
    if (std::ranges::none_of(blends, [](const Blend& blend) { return blend.size() > 1; })) return means;
    const FieldPtr isKnown = cellwiseField(field->info(), [field](const Box& box, std::span<float> values) {
        field->read(box, values);
        for (float& value : values) value = std::isnan(value) ? 0 : 1;
    });
    return maskedBy(
        means, blended(isKnown, like.time, blends), [](float share) { return share >= nearlyAll; }, "");
}

}  // namespace fluxscope
