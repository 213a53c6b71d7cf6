// The trend of one series, and how sure it is. docs/change.md gives the methods.
#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace fluxscope {

// The values that there are, in order of time.
struct Series {
    std::vector<double> x;
    std::vector<double> y;
    std::vector<int> seasons;   // each has a mean of its own, so a cycle through them is no trend
    std::vector<char> follows;  // whether it comes right after the one before, with no gap

    void add(double at, double value, int season = 0, bool isNext = true) {
        follows.push_back(isNext && !x.empty() ? 1 : 0);
        x.push_back(at);
        y.push_back(value);
        seasons.push_back(season);
    }
    void clear() { x.clear(), y.clear(), seasons.clear(), follows.clear(); }
};

inline constexpr int mostSeasons = 12;

// What cannot be known is NaN.
struct TrendFit {
    double slope = NAN;
    double p = NAN;    // two-sided
    double low = NAN;  // the 95% limits of the slope
    double high = NAN;
    double error = NAN;  // its standard error, by least squares
    double degreesOfFreedom = NAN;
    double intercept = NAN;
    double rmse = NAN;
    double mean = NAN;
    double deviation = NAN;  // of the values about their seasons' means
    int count = 0;

    // Missing where the mean cannot be told from zero.
    double percent() const {
        return std::abs(mean) > 2 * deviation / std::sqrt(count) ? 100 * slope / std::abs(mean) : NAN;
    }
};

// Of x and y less their seasons' means.
struct TrendSums {
    int count = 0;
    int seasonCount = 1;
    double mean = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    double lagged = 0;  // of the products of neighbouring residuals
    int neighbours = 0;
    double scale = 0;  // of the squares about the first value, against which rounding is judged
};

// These two leave out the limits, which are slow to find.
TrendFit leastSquares(const TrendSums& sums, bool allowsForAutocorrelation);
TrendFit leastSquares(const Series& series, bool allowsForAutocorrelation);
TrendFit withLimits(TrendFit fit);

// With Mann and Kendall's test, both within seasons.
TrendFit theilSen(const Series& series, bool allowsForAutocorrelation);
double mannKendallVariance(std::span<const double> values);

// The two-sided p-value of Student's t.
double studentP(double t, double degreesOfFreedom);

// Benjamini and Hochberg's adjusted p-values. Missing ones are not counted.
std::vector<float> adjustedForDiscoveries(std::span<const float> p);

}  // namespace fluxscope
