#include "analysis/statistics/trends.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/math/distributions/students_t.hpp>
#include <numeric>

namespace fluxscope {
namespace {

namespace policies = boost::math::policies;
using Policy = policies::policy<policies::promote_double<false>, policies::digits10<9>>;

constexpr double normal95 = 1.959964;

double nth(std::span<double> values, size_t place) {
    hwy::VQSelect(values.data(), values.size(), place, hwy::SortAscending());
    return values[place];
}

double medianOf(std::vector<double>& values) {
    const size_t middle = values.size() / 2;
    const double upper = nth(values, middle);
    return values.size() % 2 == 1 ? upper
                                  : (upper + *std::max_element(values.begin(), values.begin() + middle)) / 2;
}

struct SeasonMeans {
    std::array<double, mostSeasons> x{};
    std::array<double, mostSeasons> y{};
    std::array<int, mostSeasons> counts{};

    explicit SeasonMeans(const Series& series) {
        for (size_t k = 0; k < series.x.size(); ++k) {
            x[series.seasons[k]] += series.x[k];
            y[series.seasons[k]] += series.y[k];
            ++counts[series.seasons[k]];
        }
        for (int season = 0; season < mostSeasons; ++season)
            x[season] /= counts[season], y[season] /= counts[season];
    }

    double residual(const Series& series, size_t k, double slope) const {
        return series.y[k] - y[series.seasons[k]] - slope * (series.x[k] - x[series.seasons[k]]);
    }
};

// Scaled for the neighbours that gaps take away.
double lagOneCorrelation(double lagged, double squares, int count, int neighbours) {
    return neighbours > 0 && squares > 0 ? std::min(lagged / squares * (count - 1) / neighbours, 1.0) : 0;
}

// Hamed and Rao 1998, at lag 1 only, and never below 1.
double varianceInflation(const Series& series, double slope) {
    const SeasonMeans means(series);
    const int count = static_cast<int>(series.x.size());
    std::vector<double> ranks(count);
    for (int k = 0; k < count; ++k) ranks[k] = means.residual(series, k, slope);
    std::vector<double> sorted = ranks;
    hwy::VQSort(sorted.data(), sorted.size(), hwy::SortAscending());
    for (double& rank : ranks) {
        const auto first = std::ranges::lower_bound(sorted, rank);
        const auto end = std::find_if(first, sorted.end(), [&](double other) { return other != rank; });
        rank = ((first - sorted.begin()) + (end - sorted.begin()) - count) / 2.0;
    }
    double lagged = 0, squares = 0;
    int neighbours = 0;
    for (int k = 0; k < count; ++k) {
        squares += ranks[k] * ranks[k];
        if (series.follows[k] != 0) lagged += ranks[k] * ranks[k - 1], ++neighbours;
    }
    const double r = lagOneCorrelation(lagged, squares, count, neighbours);
    return r > normal95 / std::sqrt(count) ? 1 + 2 * r * (count - 3) / count : 1;
}

TrendSums sumsOf(const Series& series) {
    const SeasonMeans means(series);
    TrendSums sums = {.count = static_cast<int>(series.x.size()),
                      .seasonCount = static_cast<int>(mostSeasons - std::ranges::count(means.counts, 0))};
    for (size_t k = 0; k < series.x.size(); ++k) {
        const double x = series.x[k] - means.x[series.seasons[k]];
        const double y = series.y[k] - means.y[series.seasons[k]];
        sums.scale += std::pow(series.y[k] - series.y[0], 2);
        sums.mean += series.y[k], sums.xx += x * x, sums.xy += x * y, sums.yy += y * y;
    }
    sums.mean /= sums.count;
    const double slope = sums.xy / sums.xx;
    for (size_t k = 1; k < series.x.size(); ++k) {
        if (series.follows[k] != 0)
            sums.lagged += means.residual(series, k, slope) * means.residual(series, k - 1, slope),
                ++sums.neighbours;
    }
    return sums;
}

}  // namespace

double studentP(double t, double degreesOfFreedom) {
    if (std::isnan(t) || !(degreesOfFreedom > 0)) return NAN;
    return boost::math::ibeta(degreesOfFreedom / 2, 0.5, degreesOfFreedom / (degreesOfFreedom + t * t),
                              Policy());
}

TrendFit leastSquares(const TrendSums& sums, bool allowsForAutocorrelation) {
    TrendFit fit = {
        .mean = sums.mean, .deviation = std::sqrt(std::max(sums.yy, 0.0) / sums.count), .count = sums.count};
    // Each season after the first uses up one value.
    const double count = sums.count - (sums.seasonCount - 1);
    if (count < 3 || !(sums.xx > 0)) return fit;
    // A cycle that only repeats leaves nothing but rounding.
    fit.slope = sums.yy > 1e-13 * sums.scale ? sums.xy / sums.xx : 0;
    double squares = sums.yy - fit.slope * sums.xy;
    if (squares < 1e-12 * sums.yy || sums.yy <= 1e-13 * sums.scale) squares = 0;
    fit.rmse = std::sqrt(squares / sums.count);
    // Santer et al. 2000.
    const double r = allowsForAutocorrelation
                         ? std::max(lagOneCorrelation(sums.lagged, squares, sums.count, sums.neighbours), 0.0)
                         : 0;
    const double freedom = count * (1 - r) / (1 + r) - 2;
    fit.p = 1;  // its limit as the freedom runs out
    if (freedom <= 0) return fit;
    fit.degreesOfFreedom = freedom;
    fit.error = std::sqrt(squares / (freedom * sums.xx));
    fit.p = fit.slope == 0 ? 1 : studentP(fit.slope / fit.error, freedom);
    return fit;
}

TrendFit leastSquares(const Series& series, bool allowsForAutocorrelation) {
    TrendFit fit = leastSquares(sumsOf(series), allowsForAutocorrelation);
    fit.intercept = fit.mean - fit.slope * std::reduce(series.x.begin(), series.x.end()) / fit.count;
    return fit;
}

TrendFit withLimits(TrendFit fit) {
    if (!(fit.degreesOfFreedom > 0.1)) return fit;
    const double reach =
        fit.error * boost::math::quantile(
                        boost::math::students_t_distribution<double, Policy>(fit.degreesOfFreedom), 0.975);
    fit.low = fit.slope - reach;
    fit.high = fit.slope + reach;
    return fit;
}

double mannKendallVariance(std::span<const double> values) {
    thread_local std::vector<double> sorted;
    sorted.assign(values.begin(), values.end());
    hwy::VQSort(sorted.data(), sorted.size(), hwy::SortAscending());
    const auto term = [](double n) { return n * (n - 1) * (2 * n + 5) / 18; };
    double variance = term(sorted.size());
    for (auto first = sorted.begin(); first != sorted.end();) {
        const auto end = std::find_if(first, sorted.end(), [&](double value) { return value != *first; });
        variance -= term(end - std::exchange(first, end));
    }
    return variance;
}

TrendFit theilSen(const Series& series, bool allowsForAutocorrelation) {
    const TrendSums sums = sumsOf(series);
    TrendFit fit = {.mean = sums.mean, .deviation = std::sqrt(sums.yy / sums.count), .count = sums.count};
    if (sums.count - (sums.seasonCount - 1) < 3) return fit;
    thread_local std::vector<double> slopes, x, y;
    slopes.clear();

    double variance = 0;
    for (int season = 0; season < mostSeasons; ++season) {
        x.clear(), y.clear();
        for (size_t k = 0; k < series.x.size(); ++k) {
            if (series.seasons[k] == season) x.push_back(series.x[k]), y.push_back(series.y[k]);
        }
        for (size_t j = 1; j < x.size(); ++j) {
            slopes.resize(slopes.size() + j);
            std::transform(y.data(), &y[j], x.data(), &slopes[slopes.size() - j],
                           [xj = x[j], yj = y[j]](double yi, double xi) { return (yj - yi) / (xj - xi); });
        }
        variance += mannKendallVariance(y);
    }
    const double score = std::ranges::count_if(slopes, [](double slope) { return slope > 0; }) -
                         std::ranges::count_if(slopes, [](double slope) { return slope < 0; });
    fit.slope = medianOf(slopes);
    if (allowsForAutocorrelation) variance *= varianceInflation(series, fit.slope);
    // The median has already parted the lower slopes from the higher.
    const double count = static_cast<double>(slopes.size());
    const size_t middle = slopes.size() / 2;
    const auto at = [&](double place) {
        const auto wanted = static_cast<size_t>(std::clamp(place, 0.0, count - 1));
        return wanted < middle ? nth(std::span(slopes).first(middle), wanted)
                               : nth(std::span(slopes).subspan(middle), wanted - middle);
    };
    fit.low = at(std::nearbyint((count - normal95 * std::sqrt(variance)) / 2) - 1);
    fit.high = at(std::nearbyint((count + normal95 * std::sqrt(variance)) / 2));
    // The normal approximation needs ten values.
    if (sums.count >= 10)
        fit.p = variance > 0 ? std::erfc(std::max(std::abs(score) - 1, 0.0) / std::sqrt(2 * variance)) : 1;
    x = series.x, y = series.y;
    fit.intercept = medianOf(y) - fit.slope * medianOf(x);
    return fit;
}

std::vector<float> adjustedForDiscoveries(std::span<const float> p) {
    // The bits of floats that are not negative sort as the floats do.
    std::vector<uint64_t> order;
    for (size_t cell = 0; cell < p.size(); ++cell) {
        if (p[cell] >= 0) order.push_back(uint64_t{std::bit_cast<uint32_t>(p[cell])} << 32 | cell);
    }
    hwy::VQSort(order.data(), order.size(), hwy::SortAscending());
    std::vector<float> adjusted(p.size(), NAN);
    double least = 1;
    for (size_t rank = order.size(); rank > 0; --rank) {
        const uint64_t entry = order[rank - 1];
        least = std::min(
            least, 1.0 * std::bit_cast<float>(static_cast<uint32_t>(entry >> 32)) * order.size() / rank);
        adjusted[static_cast<uint32_t>(entry)] = static_cast<float>(least);
    }
    return adjusted;
}

}  // namespace fluxscope
