// A first pass sums the regions, and settles the least squares of the cells that have every step. The series
// of the other cells are then gathered, as many at a time as fit.
#include "analysis/statistics/trend_maps.h"

#include <atomic>

#include "analysis/statistics/running_trend.h"
#include "data/align/time_means.h"
#include "data/device/parallel.h"

namespace fluxscope {
namespace {

using Take = std::function<void(size_t cell, const TrendFit&)>;

// Returns the cells that are left, in order.
std::vector<uint32_t> firstPass(const TrendRequest& request, const Box& band, const Take& take,
                                std::vector<FineSums>& sums, const std::function<void(double)>& advance) {
    const Covers& covers = *request.covers;
    const std::vector<int>& steps = request.design.steps;
    RunningTrend running(request.design, band.size());
    constexpr int cellsPerTask = 1 << 14;
    const int tasks = blocksOf(band.size(), cellsPerTask);
    readInBatches({&request.field, 1}, band, steps, [&](size_t first, const Batch& batch) {
        const std::vector<std::span<const float>>& maps = batch[0];
        const size_t summed = request.sumsRegions ? maps.size() : 0;
        parallelEach(summed + tasks, [&](size_t task) {
            if (task < summed)
                return covers.add(maps[task].data(), band, &sums[(first + task) * covers.count()]);
            const int cell = (task - summed) * cellsPerTask;
            running.add(first, maps, {cell, std::min<int>(cellsPerTask, band.size() - cell)});
        });
        advance(1.0 * (first + maps.size()) / steps.size());
    });

    const size_t nx = request.field->info().grid->nx();
    std::vector<char> isWanted(band.size());
    covers.forRuns(band, [&](size_t, size_t row, IndexRange columns, const double*) {
        std::fill_n(&isWanted[(row - band.j.first) * band.i.count + columns.first - band.i.first],
                    columns.count, 1);
    });
    const auto cellOf = [&](size_t own) {
        return (band.j.first + own / band.i.count) * nx + band.i.first + own % band.i.count;
    };
    parallelFor(band.size(), 4096, [&](int begin, int end) {
        for (int own = begin; own < end; ++own) {
            if (isWanted[own] == 0) continue;
            const int count = running.countAt(own);
            const bool isSettled = count == steps.size() && !request.isTheilSen;
            if (isSettled && count >= request.leastCount)
                take(cellOf(own), leastSquares(running.sumsAt(own), request.allowsForAutocorrelation));
            if (isSettled || count < request.leastCount) isWanted[own] = 0;
        }
    });
    std::vector<uint32_t> left;
    for (size_t own = 0; own < isWanted.size(); ++own) {
        if (isWanted[own] != 0) left.push_back(cellOf(own));
    }
    return left;
}

void gatherAndFit(const TrendRequest& request, std::span<const uint32_t> cells, const Take& take,
                  const std::function<void(double)>& advance) {
    const std::vector<int>& steps = request.design.steps;
    const int nx = request.field->info().grid->nx();
    const int firstRow = cells.front() / nx;
    const Box box = {
        {}, {}, {firstRow, static_cast<int>(cells.back() / nx) - firstRow + 1}, request.covers->bounds().i};
    const auto series = std::make_unique_for_overwrite<float[]>(cells.size() * steps.size());
    readInBatches({&request.field, 1}, box, steps, [&](size_t first, const Batch& batch) {
        parallelFor(cells.size(), 4096, [&](size_t begin, size_t end) {
            for (size_t k = begin; k < end; ++k) {
                const size_t place =
                    static_cast<size_t>(cells[k] / nx - firstRow) * box.i.count + cells[k] % nx - box.i.first;
                for (size_t step = 0; step < batch[0].size(); ++step)
                    series[k * steps.size() + first + step] = batch[0][step][place];
            }
        });
        advance(0.5 * first / steps.size());
    });
    std::atomic<size_t> done = 0;
    parallelFor(cells.size(), 256, [&](size_t begin, size_t end) {
        Series own;
        for (size_t k = begin; k < end; ++k) {
            request.design.fill(own, [&](size_t step) { return series[k * steps.size() + step]; });
            take(cells[k], request.isTheilSen ? theilSen(own, request.allowsForAutocorrelation)
                                              : leastSquares(own, request.allowsForAutocorrelation));
            if (k % 256 == 0) advance(0.5 + 0.5 * (done += 256) / (cells.size() + 256));
        }
    });
}

}  // namespace

std::vector<FineSums> fitCells(const TrendRequest& request, const Box& rows, const Take& take,
                               const Progress& progress) {
    const size_t stepCount = request.design.steps.size();
    std::vector<FineSums> sums(stepCount * request.covers->count());
    const double firstShare = request.isTheilSen ? 0.1 : 0.7;
    const std::vector<Box> bands = bandsOf(rows, RunningTrend::bytesPerCell(request.design) + 64);
    std::vector<uint32_t> left;
    for (double done = 0; const Box& band : bands) {
        const auto advance = [&](double share) {
            progress.advanceTo(firstShare * (done + share) / bands.size());
        };
        std::ranges::copy(firstPass(request, band, take, sums, advance), std::back_inserter(left));
        ++done;
    }
    const size_t bytesPerCell = sizeof(float) * stepCount;
    const size_t atOnce = std::max<size_t>(bytesForAPass(1.0 * bytesPerCell * left.size()) / bytesPerCell, 1);
    for (size_t first = 0; first < left.size(); first += atOnce) {
        const auto cells = std::span(left).subspan(first, std::min(atOnce, left.size() - first));
        gatherAndFit(request, cells, take, [&](double share) {
            progress.advanceTo(firstShare + (1 - firstShare) * (first + share * cells.size()) / left.size());
        });
    }
    return sums;
}

}  // namespace fluxscope
