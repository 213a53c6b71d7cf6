#include "analysis/statistics/smooth_cycle.h"

#include <numbers>
#include <valarray>

namespace fluxscope {
namespace {

using Vector = std::valarray<double>;

constexpr size_t harmonicCount = 6;

// Each is scaled down by its curvature, so that the least sum of squares is the smoothest curve.
Vector harmonicsAt(Calendar calendar, double seconds) {
    const double angle = 2 * std::numbers::pi * std::fmod(decimalYear(calendar, seconds), 1);
    Vector terms(100, 2 * harmonicCount + 1);  // the constant is all but free
    for (size_t h = 1; h <= harmonicCount; ++h) {
        terms[2 * h - 1] = std::cos(h * angle) / (h * h);
        terms[2 * h] = std::sin(h * angle) / (h * h);
    }
    return terms;
}

// The rows of (A Aᵀ)⁻¹ A, by Gauss-Jordan. A Aᵀ is positive definite, and so needs no pivoting.
std::vector<Vector> pseudoInverse(std::vector<Vector> rows) {
    std::vector<Vector> products(rows.size(), Vector(rows.size()));
    for (size_t m = 0; m < rows.size(); ++m) {
        for (size_t n = 0; n < rows.size(); ++n) products[m][n] = (rows[m] * rows[n]).sum();
    }
    for (size_t pivot = 0; pivot < rows.size(); ++pivot) {
        const double diagonal = products[pivot][pivot];
        rows[pivot] /= diagonal, products[pivot] /= diagonal;
        for (size_t m = 0; m < rows.size(); ++m) {
            const double factor = m == pivot ? 0 : products[m][pivot];
            rows[m] -= factor * rows[pivot], products[m] -= factor * products[pivot];
        }
    }
    return rows;
}

}  // namespace

std::vector<Blend> smoothCycleWeights(const FieldInfo& base, const TimeAxis& wanted) {
    const TimeAxis& axis = *base.time;
    std::vector<Vector> means;
    for (const Blend& month :
         stepsOfGroups(base, meanYearOf(axis, {0, base.stepCount()}, Period::Month)).second) {
        Vector& mean = means.emplace_back(2 * harmonicCount + 1);
        for (const auto [step, weight] : month)
            mean += weight * harmonicsAt(axis.calendar, axis.steps[step].instant);
        mean *= 100 / mean[0];
    }
    const std::vector<Vector> inverse = pseudoInverse(means);
    std::vector<Blend> blends;
    for (const TimeStep& step : wanted.steps) {
        const Vector terms = harmonicsAt(wanted.calendar, step.instant);
        Blend& blend = blends.emplace_back(inverse.size());
        for (int month = 0; WeightedStep& each : blend)
            each = {month, (inverse[month] * terms).sum()}, ++month;
    }
    return blends;
}

}  // namespace fluxscope
