#include "analysis/statistics/ensemble.h"

#include "analysis/statistics/time_design.h"
#include "data/align/time_means.h"
#include "data/device/parallel.h"

namespace fluxscope {

Ensemble::Ensemble(std::span<const FieldPtr> fields, const Box& bounds, const Progress& progress) {
    const FieldInfo& like = fields[0]->info();
    const size_t count = fields.size();
    timeShares = referenceShares = Map(like.grid->cellCount(), NAN);
    means = squares = std::vector(count + 1, timeShares);
    Blend blend = byDuration(like, StepRange{0, like.stepCount()});
    std::vector<int> steps;
    double total = 0;
    for (const WeightedStep each : blend) steps.push_back(each.step), total += each.weight;

    // For each cell: the two shares, and then a sum and a sum of squares for each.
    const size_t perCell = 2 * (count + 2);
    const std::vector<Box> bands = bandsOf(bounds, perCell * sizeof(double) + 16 * count);
    for (double done = 0; const Box& band : bands) {
        std::vector<double> sums(band.size() * perCell);
        readInBatches(fields, band, steps, [&](size_t first, const Batch& maps) {
            parallelFor(band.size(), 4096, [&](size_t begin, size_t end) {
                for (size_t cell = begin; cell < end; ++cell) {
                    double* const own = &sums[cell * perCell];
                    for (size_t k = 0; k < maps[0].size(); ++k) {
                        const double weight = blend[first + k].weight / total;
                        const double reference = maps[0][k][cell];
                        if (std::isnan(reference)) continue;
                        own[1] += weight;
                        double mean = 0;
                        for (size_t member = 1; member < count; ++member)
                            mean += maps[member][k][cell] / (count - 1.0);
                        if (std::isnan(mean)) continue;
                        own[0] += weight;
                        for (size_t each = 0; each <= count; ++each) {
                            const double value = each < count ? maps[each][k][cell] : mean;
                            own[2 + 2 * each] += weight * value;
                            own[3 + 2 * each] += weight * (value - reference) * (value - reference);
                        }
                    }
                }
            });
            progress.advanceTo((done + 1.0 * first / steps.size()) / bands.size());
        });
        for (size_t n = 0; n < band.size(); ++n) {
            const double* const own = &sums[n * perCell];
            const size_t cell =
                (band.j.first + n / band.i.count) * like.grid->nx() + band.i.first + n % band.i.count;
            timeShares[cell] = static_cast<float>(own[0]);
            referenceShares[cell] = static_cast<float>(own[1]);
            for (size_t each = 0; each <= count; ++each) {
                means[each][cell] = static_cast<float>(own[2 + 2 * each] / own[0]);
                squares[each][cell] = static_cast<float>(own[3 + 2 * each] / own[0]);
            }
        }
        ++done;
    }
}

void Ensemble::shiftReference(const Map& shift) {
    for (size_t cell = 0; cell < shift.size(); ++cell) {
        for (size_t each = 1; each < means.size(); ++each)
            squares[each][cell] += shift[cell] * (shift[cell] - 2 * (means[each][cell] - means[0][cell]));
        means[0][cell] += shift[cell];
    }
}

}  // namespace fluxscope
