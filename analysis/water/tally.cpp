#include "analysis/water/tally.h"

#include "data/core/text.h"

namespace fluxscope {

void Tally::add(const Throughflow& flow, size_t bin, double share) {
    const bool lacks = std::isnan(flow.carbonTgPerYear);
    numbers_[3 * bin] += share * flow.volumeSv;
    numbers_[3 * bin + 1] += lacks ? 0 : share * flow.carbonTgPerYear;
    numbers_[3 * bin + 2] += share;
    allSv_ += share * std::abs(flow.volumeSv);
    lackingSv_ += lacks ? share * std::abs(flow.volumeSv) : 0;
}

Numbers Tally::numbers(const Numbers& more) && {
    const bool hasWater = std::ranges::any_of(numbers_, [](double number) { return number != 0; });
    const double lacking = allSv_ > 0 ? lackingSv_ / allSv_ : 0;
    const bool hasCarbon = hasWater && lacking <= 0.05;
    for (size_t k = 1; k < numbers_.size() && !hasCarbon; k += 3) numbers_[k] = 0;
    for (const double number : more) numbers_.push_back(hasWater ? number : 0);
    numbers_.insert(numbers_.end(),
                    {hasWater ? 1.0 : 0.0, hasCarbon ? 1.0 : 0.0, lacking, hasCarbon ? lacking : 0});
    return std::move(numbers_);
}

void MeanTally::check(const std::vector<Numbers>& means, const NamedGroups& groups, const Ocean& ocean,
                      std::vector<std::string>& notes) {
    std::array<double, TermCount> overall{};
    std::array<std::string, 2> firstGap;  // in the water, and in the carbon
    for (size_t group = 0; group < means.size(); ++group) {
        const MeanTally mean(means[group]);
        for (const Term which : {WithWater, WithCarbon, Lacking, Ignored})
            overall[which] += mean.term(which) / means.size();
        if (firstGap[0].empty() && mean.term(WithWater) < 1 - 1e-9) firstGap[0] = groups.names[group];
        if (firstGap[1].empty() && mean.term(WithCarbon) < mean.term(WithWater) - 1e-9)
            firstGap[1] = groups.names[group];
    }
    const auto percent = [](double share) { return numberText(100 * share, 2) + "%"; };
    if (overall[WithWater] == 0)
        throw Error("there is no water there: it lies on land, outside the grid or below the floor",
                    "give the longitude first, and see `fluxscope info` for the grid's extent");
    if (!firstGap[0].empty())
        notes.push_back("The steps with no currents are left out, the first in " + firstGap[0] + ".");
    if (!groups.note.empty()) notes.push_back(groups.note);
    if (!ocean.carbon) return;
    const std::string lacks = " of the flow has no value of " + ocean.carbon->info().name;
    if (overall[WithCarbon] == 0)
        throw Error(percent(overall[Lacking] / overall[WithWater]) + lacks,
                    "fill its gaps first, or choose other depths or times");
    if (!firstGap[1].empty())
        notes.push_back("The carbon leaves out the steps at which over 5%" + lacks + ", the first in " +
                        firstGap[1] + ".");
    if (overall[Ignored] > 0)
        notes.push_back(percent(overall[Ignored] / overall[WithCarbon]) + lacks +
                        ", and counts as carrying no carbon.");
}

}  // namespace fluxscope
