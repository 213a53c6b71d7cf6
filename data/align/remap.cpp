#include "data/align/remap.h"

#include "data/device/parallel.h"

namespace fluxscope {
namespace {

// In tiles, on all cores.
Weights wholeWeights(const Grid& from, const Grid& to, const Regridding& how) {
    const Weigher weigher = weigherOf(from, to, how);
    if (from.kind() == Grid::Kind::Rectilinear && to.kind() == Grid::Kind::Rectilinear)
        return weigher({0, to.ny()}, {0, to.nx()});
    constexpr int tileRows = 128;
    const std::vector<IndexRange> runs =
        alignedRuns({0, to.nx()}, tileRows * tileRows / std::min(to.ny(), tileRows));
    Weights all;
    for (const IndexRange rows : alignedRuns({0, to.ny()}, tileRows)) {
        std::vector<Weights> tiles(runs.size());
        parallelEach(runs.size(), [&](int n) { tiles[n] = weigher(rows, runs[n]); });
        for (int j = 0; j < rows.count; ++j) {
            for (size_t n = 0; n < runs.size(); ++n) {
                for (int i = 0; i < runs[n].count; ++i) all.cells.add(tiles[n].cells[j * runs[n].count + i]);
            }
        }
    }
    return all;
}

// Each becomes its place in the runs. A gap is bridged if it is short, or spares no block of the storage.
std::vector<IndexRange> runsOver(std::vector<uint32_t>& isUsed, int block, int shortGap, size_t& length) {
    std::vector<IndexRange> runs;
    length = 0;
    for (int k = 0; k < std::ssize(isUsed); ++k) {
        if (isUsed[k] == 0) continue;
        if (runs.empty() ||
            (k - runs.back().end() > shortGap && k / block > (runs.back().end() - 1) / block + 1))
            runs.push_back({k, 0});
        length += k + 1 - runs.back().end();
        runs.back().count = k + 1 - runs.back().first;
        isUsed[k] = length - 1;
    }
    return runs;
}

// NaN where a value is missing, and where the polynomial would leave the side of zero that all its values lie
// on.
float unlessOvershooting(float value, float least, float most, bool isRelief) {
    const bool isMixed = (least <= 0 && most > 0) || (least < 0 && most >= 0);
    const bool isGood = least > 0   ? value > 0
                        : most < 0  ? value < 0
                        : isRelief  ? !isMixed
                        : least < 0 ? most > 0 || value <= 0
                                    : value >= 0;
    return isGood ? value : NAN;
}

float polynomialOf(const float* values, std::span<const Weight> list, bool isRelief) {
    double sum = list.empty() ? NAN : 0;
    float least = INFINITY, most = -INFINITY;
    for (const auto [index, weight] : list) {
        sum += 1.0 * weight * values[index];
        least = std::min(least, values[index]), most = std::max(most, values[index]);
    }
    return unlessOvershooting(static_cast<float>(sum), least, most, isRelief);
}

}  // namespace

Remap::Remap(const Grid& from, const Grid& to, const Regridding& how)
    : Remap(from, how, to.nx(), wholeWeights(from, to, how), {}) {}

Remap::Remap(const Grid& from, const Regridding& how, size_t nx, Weights plain,
             std::optional<Weights> polynomial)
    : how_(how),
      plain_(std::move(plain)),
      polynomial_(std::move(polynomial)),
      cells_{
          {{0, from.ny()}}, {{0, from.nx()}}, static_cast<size_t>(from.ny()), static_cast<size_t>(from.nx())},
      nx_(nx),
      ny_(plain_.areAlongAxes() ? plain_.rows.size() : plain_.cells.size() / nx) {}

void Remap::narrow(BlockShape block) {
    const auto nx = static_cast<uint32_t>(cells_.width);
    std::vector<uint32_t> rows(cells_.height), columns(nx);
    std::vector<Weights*> all = {&plain_};
    if (polynomial_) all.push_back(&*polynomial_);
    for (Weights* weights : all) {
        for (const Weight each : weights->rows.all()) rows[each.index] = 1;
        for (const Weight each : weights->columns.all()) columns[each.index] = 1;
        for (const Weight each : weights->cells.all()) rows[each.index / nx] = columns[each.index % nx] = 1;
    }
    constexpr int valuesInAPage = 1024;
    cells_.rows = runsOver(rows, block.rows, 0, cells_.height);
    cells_.columns = runsOver(columns, block.columns, block.columns == 1 ? valuesInAPage : 0, cells_.width);
    for (Weights* weights : all) {
        for (Weight& each : weights->rows.all()) each.index = rows[each.index];
        for (Weight& each : weights->columns.all()) each.index = columns[each.index];
        for (Weight& each : weights->cells.all())
            each.index = rows[each.index / nx] * cells_.width + columns[each.index % nx];
    }
}

size_t Remap::bytes() const {
    const auto of = [](const Weights& weights) {
        return weights.rows.bytes() + weights.columns.bytes() + weights.cells.bytes();
    };
    return of(plain_) + (polynomial_ ? of(*polynomial_) : 0);
}

template <class Visit>
void Remap::forWeights(size_t j, size_t i, const Visit& visit) const {
    if (!plain_.areAlongAxes()) {
        for (const Weight cell : plain_.cells[j * nx_ + i]) visit(cell.index, cell.weight);
        return;
    }
    for (const Weight row : plain_.rows[j]) {
        for (const Weight column : plain_.columns[i])
            visit(row.index * cells_.width + column.index, 1.0 * row.weight * column.weight);
    }
}

float Remap::finished(double sum, double total, float holder) const {
    if (!(total > 0) ||
        (std::isnan(holder) && how_.method != Resampling::Conservative && !how_.reachesPastCoast))
        return NAN;
    return static_cast<float>(how_.keepsTotals ? sum : sum / total);
}

float Remap::plainAt(const float* map, size_t j, size_t i) const {
    double sum = 0, total = 0;
    const float* holder = nullptr;
    forWeights(j, i, [&](size_t cell, double weight) {
        if (!holder) holder = &map[cell];
        if (std::isnan(map[cell])) return;
        sum += weight * map[cell];
        total += weight;
    });
    return holder ? finished(sum, total, *holder) : NAN;
}

// First down the columns, which vectorises, and then along the line that this leaves.
void Remap::meanAlongAxes(const float* map, size_t j, std::vector<double>& lines, float* row) const {
    const size_t width = cells_.width;
    lines.assign(2 * width, 0);
    double* const sums = lines.data();
    double* const totals = sums + width;
    for (const auto [index, weight] : plain_.rows[j]) {
        const float* const line = map + index * width;
        for (size_t i = 0; i < width; ++i) {
            const bool isThere = !std::isnan(line[i]);
            sums[i] += 1.0 * weight * (isThere ? line[i] : 0.F);
            totals[i] += isThere ? weight : 0.F;
        }
    }
    const float* const holders = map + plain_.rows[j][0].index * width;
    for (size_t i = 0; i < nx_; ++i) {
        const std::span<const Weight> list = plain_.columns[i];
        double sum = 0, total = 0;
        for (const auto [index, weight] : list) sum += weight * sums[index], total += weight * totals[index];
        row[i] = list.empty() ? NAN : finished(sum, total, holders[list[0].index]);
    }
}

void Remap::polynomialAlongAxes(const float* map, size_t j, std::vector<float>& lines, float* row) const {
    const size_t width = cells_.width;
    lines.resize(3 * width);
    float* const sums = lines.data();
    float* const least = sums + width;
    float* const most = least + width;
    // From the nearest row's values, so that single precision loses nothing.
    const float* const nearest = map + polynomial_->rows[j][0].index * width;
    for (size_t i = 0; i < width; ++i) sums[i] = 0, least[i] = most[i] = nearest[i];
    for (const auto [index, weight] : polynomial_->rows[j].subspan(1)) {
        const float* const line = map + index * width;
        for (size_t i = 0; i < width; ++i) {
            sums[i] += weight * (line[i] - nearest[i]);
            least[i] = std::min(least[i], line[i]), most[i] = std::max(most[i], line[i]);
        }
    }
    for (size_t i = 0; i < width; ++i)
        sums[i] = unlessOvershooting(nearest[i] + sums[i], least[i], most[i], how_.isRelief);
    for (size_t i = 0; i < nx_; ++i) {
        const float value = polynomialOf(sums, polynomial_->columns[i], how_.isRelief);
        row[i] = std::isnan(value) ? plainAt(map, j, i) : value;
    }
}

void Remap::apply(const float* map, float* values, size_t pitch) const {
    const size_t valuesForARow = nx_ + cells_.width * cells_.height / ny_;
    parallelFor(ny_, 1 + (size_t{1} << 18) / valuesForARow, [&](size_t begin, size_t end) {
        std::vector<double> lines;
        std::vector<float> singleLines;
        for (size_t j = begin; j < end; ++j) {
            float* const row = values + j * pitch;
            if (plain_.areAlongAxes() && !plain_.rows[j].empty()) {
                polynomial_ ? polynomialAlongAxes(map, j, singleLines, row)
                            : meanAlongAxes(map, j, lines, row);
                continue;
            }
            for (size_t i = 0; i < nx_; ++i) {
                const float value = polynomial_ && !plain_.areAlongAxes()
                                        ? polynomialOf(map, polynomial_->cells[j * nx_ + i], how_.isRelief)
                                        : NAN;
                row[i] = std::isnan(value) ? plainAt(map, j, i) : value;
            }
        }
    });
}

std::vector<double> Remap::sharesOf(std::span<const float> map, float least, float most) const {
    std::vector<double> shares(nx_ * ny_);
    parallelEach(ny_, [&](size_t j) {
        for (size_t i = 0; i < nx_; ++i) {
            double share = 0;
            forWeights(j, i, [&](size_t cell, double weight) {
                share += map[cell] >= least && map[cell] <= most ? weight : 0;
            });
            shares[j * nx_ + i] = share > 1 - 1e-6 ? 1 : share;
        }
    });
    return shares;
}

}  // namespace fluxscope
