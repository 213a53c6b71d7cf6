#include "render/chart/resampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <mutex>

#include "data/device/parallel.h"

namespace fluxscope {
namespace {

bool isSeparable(const Chart& chart, const Grid& grid) {
    return chart.isLonLat() && grid.kind() == Grid::Kind::Rectilinear;
}

// The size of a cell on the chart, from the middle of the grid.
QPointF cellSize(const Chart& chart, const Grid& grid) {
    const GridPoint middle = {(grid.nx() - 1) / 2.0, (grid.ny() - 1) / 2.0};
    const auto step = [&](double di, double dj) {
        QPointF moved = chart.unitOf(grid.position({middle.i + di, middle.j + dj})) -
                        chart.unitOf(grid.position({middle.i - di, middle.j - dj}));
        if (chart.isLonLat()) moved.setX(std::remainder(moved.x(), 360 / chart.sizeDegrees().x()));
        return moved * 4;
    };
    const QPointF i = step(0.125, 0);
    const QPointF j = step(0, 0.125);
    return {std::max(std::hypot(i.x(), j.x()), 1e-7), std::max(std::hypot(i.y(), j.y()), 1e-7)};
}

}  // namespace

QSize latticeFor(const Chart& chart, const Grid& grid, int longestSide, int finest) {
    const QPointF cell = cellSize(chart, grid);
    const double across = std::max(1 / cell.x(), 1.0);
    const double up = std::max(1 / cell.y(), 1.0);
    const bool onCentres =
        isSeparable(chart, grid) && std::abs(across - grid.nx()) < 0.1 && std::abs(up - grid.ny()) < 0.1;
    const double longest = std::round(std::max(across, up));
    const auto enough = static_cast<int>(std::bit_ceil(static_cast<unsigned>(900 / longest) + 2));
    const double scale = std::min<double>(onCentres ? 1 : std::min(enough, finest), longestSide / longest);
    return {std::max(qRound(across * scale), 1), std::max(qRound(up * scale), 1)};
}

double cellsPerNode(const Chart& chart, const Grid& grid, QSize lattice) {
    const QPointF cell = cellSize(chart, grid);
    return std::max({1 / (cell.x() * lattice.width()), 1 / (cell.y() * lattice.height()), 1.0});
}

std::shared_ptr<const Resampler> Resampler::shared(const Chart& chart,
                                                   const std::shared_ptr<const Grid>& grid, QSize lattice) {
    constexpr size_t remembered = 6;
    static std::mutex mutex;
    static std::deque<std::shared_ptr<const Resampler>> recent;
    const std::scoped_lock lock(mutex);
    for (const auto& known : recent) {
        if (known->grid_ == grid && known->lattice_ == lattice && known->chart_ == chart) return known;
    }
    if (recent.size() == remembered) recent.pop_back();
    return recent.emplace_front(std::make_shared<Resampler>(chart, grid, lattice));
}

Resampler::Tap Resampler::tapAt(double index, int count, bool wraps) {
    const int cell = std::clamp(static_cast<int>(std::lround(index)), 0, count - 1);
    const int neighbour = index > cell ? cell + 1 : cell - 1;
    const double weight = std::abs(index - cell);
    return {cell, wraps ? (neighbour + count) % count : std::clamp(neighbour, 0, count - 1),
            weight < 0.01 ? 0 : static_cast<float>(weight)};
}

Resampler::Resampler(const Chart& chart, std::shared_ptr<const Grid> grid, QSize lattice)
    : chart_(chart),
      grid_(std::move(grid)),
      lattice_(lattice),
      separable_(isSeparable(chart, *grid_)),
      across_(separable_ ? lattice.width() : nodeCount()),
      up_(separable_ ? lattice.height() : nodeCount()) {
    const auto place = [&](int i, int j) {
        return chart.placeAt({(i + 0.5) / lattice.width(), (j + 0.5) / lattice.height()});
    };
    if (separable_) {
        const LonLat inside = grid_->position({(grid_->nx() - 1) / 2.0, (grid_->ny() - 1) / 2.0});
        for (int i = 0; i < lattice.width(); ++i) {
            if (const auto at = grid_->locate({place(i, 0).lon, inside.lat}))
                across_[i] = tapAt(at->i, grid_->nx(), grid_->wraps());
        }
        for (int j = 0; j < lattice.height(); ++j) {
            if (const auto at = grid_->locate({inside.lon, place(0, j).lat}))
                up_[j] = tapAt(at->j, grid_->ny(), false);
        }
        return;
    }
    grid_->locate({});  // builds the grid's index before the threads ask for it
    parallelEach(lattice.height(), [&](int j) {
        for (int i = 0; i < lattice.width(); ++i) {
            const auto at = grid_->locate(place(i, j));
            if (!at) continue;
            across_[j * lattice.width() + i] = tapAt(at->i, grid_->nx(), grid_->wraps());
            up_[j * lattice.width() + i] = tapAt(at->j, grid_->ny(), false);
        }
    });
}

bool Resampler::covers(int i, int j) const {
    return separable_ ? across_[i].cell >= 0 && up_[j].cell >= 0
                      : across_[j * lattice_.width() + i].cell >= 0;
}

void Resampler::read(const Field& field, int step, int level, Method method, std::span<float> nodes) const {
    const size_t nx = grid_->nx();
    const auto values = std::make_unique_for_overwrite<float[]>(grid_->cellCount());
    field.read(mapBox(field.info(), step, level), {values.get(), grid_->cellCount()});
    for (int j = 0, node = 0; j < lattice_.height(); ++j) {
        for (int i = 0; i < lattice_.width(); ++i, ++node) {
            const Tap& x = across_[separable_ ? i : node];
            const Tap& y = up_[separable_ ? j : node];
            const float own = x.cell < 0 || y.cell < 0 ? NAN : values[y.cell * nx + x.cell];
            nodes[node] = own;
            if (method == Method::Nearest || x.weight + y.weight == 0 || std::isnan(own)) continue;
            float weights = (1 - x.weight) * (1 - y.weight);
            float sum = own * weights;
            const auto add = [&](float value, float weight) {
                if (std::isnan(value)) return;
                sum += value * weight;
                weights += weight;
            };
            add(values[y.cell * nx + x.neighbour], x.weight * (1 - y.weight));
            add(values[y.neighbour * nx + x.cell], (1 - x.weight) * y.weight);
            add(values[y.neighbour * nx + x.neighbour], x.weight * y.weight);
            nodes[node] = sum / weights;
        }
    }
}

}  // namespace fluxscope
