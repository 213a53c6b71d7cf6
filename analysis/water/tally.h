// Sums of water and carbon through a passage, whose means over steps leave out the steps with gaps.
#pragma once

#include "analysis/operation/step_means.h"
#include "analysis/water/passage.h"

namespace fluxscope {

// Of one step.
class Tally {
public:
    explicit Tally(size_t bins) : numbers_(3 * bins) {}

    // Adds that share of the flow to a bin.
    void add(const Throughflow& flow, size_t bin, double share = 1);

    // A step has no carbon if over 5% of its flow lacks a concentration. `more` is averaged as the water is.
    Numbers numbers(const Numbers& more = {}) &&;

private:
    Numbers numbers_;
    double allSv_ = 0;  // either way
    double lackingSv_ = 0;
};

// The mean of tallies over the steps that have currents, and for carbon, a concentration too.
class MeanTally {
public:
    explicit MeanTally(const Numbers& mean) : mean_(mean) {}

    bool isWet(size_t bin) const { return mean_[3 * bin + 2] > 0; }
    double volumeSv(size_t bin) const { return mean_[3 * bin] / term(WithWater); }
    double carbonTgPerYear(size_t bin) const { return mean_[3 * bin + 1] / term(WithCarbon); }
    double more(size_t bins, size_t k) const { return mean_[3 * bins + k] / term(WithWater); }

    // Throws if no step has water, or none has its carbon, and else says what is left out.
    static void check(const std::vector<Numbers>& means, const NamedGroups& groups, const Ocean& ocean,
                      std::vector<std::string>& notes);

private:
    friend class Tally;
    enum Term : size_t { WithWater, WithCarbon, Lacking, Ignored, TermCount };
    double term(Term which) const { return mean_[mean_.size() - TermCount + which]; }

    const Numbers& mean_;
};

}  // namespace fluxscope
