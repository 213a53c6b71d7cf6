#include "analysis/operation/step_means.h"

#include <nlohmann/json.hpp>

#include "analysis/operation/selection.h"
#include "data/core/text.h"

namespace fluxscope {

using nlohmann::json;

void addWeighted(std::span<const float> values, Numbers& numbers) {
    for (const float value : values)
        numbers.insert(numbers.end(), {std::isnan(value) ? 0.0 : 1.0, std::isnan(value) ? 0.0 : value});
}

Plan planStepMeans(std::vector<Blend> groups, std::function<Numbers(int step)> ofStep,
                   std::function<Result(const std::vector<Numbers>& means)> finish, double bytesToRead) {
    struct Term {
        size_t group;
        int step;
        double share;
    };
    std::vector<Term> terms;
    for (size_t group = 0; group < groups.size(); ++group) {
        double total = 0;
        for (const WeightedStep each : groups[group]) total += each.weight;
        for (const WeightedStep each : groups[group])
            terms.push_back({group, each.step, each.weight / total});
    }
    const int partCount = std::min<size_t>(terms.size(), partsFor(bytesToRead, terms.size(), 2e5));
    const auto runPart = [terms, partCount, ofStep = std::move(ofStep)](int part, const Progress& progress) {
        const size_t first = terms.size() * part / partCount;
        const size_t end = terms.size() * (part + 1) / partCount;
        std::map<size_t, Numbers> sums;
        for (size_t k = first; k < end; ++k) {
            progress.advanceTo(static_cast<double>(k - first) / (end - first));
            const Numbers numbers = ofStep(terms[k].step);
            Numbers& sum = sums.try_emplace(terms[k].group, numbers.size()).first->second;
            for (size_t n = 0; n < sum.size(); ++n) sum[n] += terms[k].share * numbers[n];
        }
        return json(sums);
    };
    const auto merge = [count = groups.size(), finish = std::move(finish)](std::span<const json> parts) {
        std::vector<Numbers> means(count);
        for (const json& part : parts) {
            for (const json& entry : part) {
                Numbers& mean = means.at(entry.at(0));
                mean.resize(entry.at(1).size());
                // As text, JSON has null for NaN.
                for (size_t n = 0; const json& number : entry[1])
                    mean[n++] += number.is_null() ? NAN : number.get<double>();
            }
        }
        return finish(means);
    };
    return {partCount, runPart, merge, bytesToRead};
}

NamedGroups groupsBy(const std::string& by, const FieldInfo& field) {
    const StepRange all = {0, field.stepCount()};
    NamedGroups named;
    if (by == "step" || !field.time) {
        for (int step = 0; step < all.count; ++step) {
            named.names.push_back(stepTime(field, step));
            named.groups.push_back({{step}});
        }
        return named;
    }
    if (!isOneOf(by, {"month", "season", "year", "mean-season"}))
        return {{spanText(field)}, {byDuration(field, all)}};
    for (const StepGroup& group : by == "mean-season" ? meanYearOf(*field.time, all, Period::Season)
                                                      : periodsOf(*field.time, all, periodNamed(by))) {
        if (group.steps.empty()) continue;
        named.names.push_back(group.name);
        named.groups.push_back(byDuration(field, group.steps));
        double seconds = 0;
        for (const int step : group.steps) seconds += field.time->steps[step].durationSeconds();
        if (seconds < 0.8 * (group.span.end - group.span.begin) && named.note.empty())
            named.note = "The steps cover only a part of " + group.name + ".";
    }
    return named;
}

}  // namespace fluxscope
