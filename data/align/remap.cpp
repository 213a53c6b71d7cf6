#include "data/align/remap.h"

#include "data/device/parallel.h"

namespace fluxscope {
namespace {

// In tiles, on all cores.
Weights wholeWeights(const Grid& from, const Grid& to, const Regridding& how) {
    const Weigher weigher = weigherOf(from, to, how);
    if (areBothRectilinear(from, to)) return weigher({0, to.ny()}, {0, to.nx()});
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
    if (how_.method == Resampling::Conservative || (!polynomial_ && !plain_.areAlongAxes())) return;
    const Weights& weights = *all.back();
    if (weights.areAlongAxes()) taps_ = {Taps(weights.columns, {0, static_cast<int>(nx_)})};
    for (size_t j = 0; j < ny_ && !weights.areAlongAxes(); ++j)
        taps_.emplace_back(weights.cells, IndexRange{static_cast<int>(j * nx_), static_cast<int>(nx_)});
}

size_t Remap::bytes() const {
    const auto of = [](const Weights& weights) {
        return weights.rows.bytes() + weights.columns.bytes() + weights.cells.bytes();
    };
    return of(plain_) + (polynomial_ ? 2 * of(*polynomial_) : 0);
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

float Remap::plainAt(const float* map, size_t j, size_t i) const {
    const bool isAlongAxes = plain_.areAlongAxes();
    const std::span<const Weight> list = isAlongAxes ? plain_.columns[i] : plain_.cells[j * nx_ + i];
    if (list.empty() ||
        isPastCoast(map[list[0].index + (isAlongAxes ? plain_.rows[j][0].index * cells_.width : 0)]))
        return NAN;
    double sum = 0, total = 0;
    forWeights(j, i, [&](size_t cell, double weight) {
        if (!std::isnan(map[cell])) sum += weight * map[cell], total += weight;
    });
    return finished(sum, total);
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
        row[i] = list.empty() || isPastCoast(holders[list[0].index]) ? NAN : finished(sum, total);
    }
}

// Where the polynomial gives nothing, the plain weights may.
void Remap::interpolate(const float* map, size_t j, std::vector<float>& line, float* row) const {
    const Weights& weights = polynomial_ ? *polynomial_ : plain_;
    const Guard guard = !polynomial_ ? Guard::None : how_.isRelief ? Guard::Coast : Guard::Sign;
    if (weights.areAlongAxes()) {
        line.resize(cells_.width);
        interpolateDown(map, weights.rows[j], guard, line);
        interpolateAcross(line.data(), taps_[0], guard, {row, nx_});
    } else {
        interpolateAcross(map, taps_[j], guard, {row, nx_});
    }
    for (size_t i = 0; i < nx_; ++i) {
        if (std::isnan(row[i])) row[i] = plainAt(map, j, i);
    }
}

void Remap::apply(const float* map, float* values, size_t pitch) const {
    const size_t valuesForARow = nx_ + cells_.width * cells_.height / ny_;
    parallelFor(ny_, 1 + (size_t{1} << 18) / valuesForARow, [&](size_t begin, size_t end) {
        std::vector<double> lines;
        std::vector<float> line;
        for (size_t j = begin; j < end; ++j) {
            float* const row = values + j * pitch;
            if (cells_.width == 0 || (plain_.areAlongAxes() && plain_.rows[j].empty()))
                std::fill_n(row, nx_, NAN);
            else if (!taps_.empty())
                interpolate(map, j, line, row);
            else if (plain_.areAlongAxes())
                meanAlongAxes(map, j, lines, row);
            else
                for (size_t i = 0; i < nx_; ++i) row[i] = plainAt(map, j, i);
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
