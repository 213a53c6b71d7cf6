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

// The size of a typical cell on the chart.
QPointF cellSize(const Chart& chart, const Grid& grid) {
    const QPointF degrees = chart.sizeDegrees();
    if (isSeparable(chart, grid)) {
        const GridPoint middle = {(grid.nx() - 1) / 2.0, (grid.ny() - 1) / 2.0};
        const LonLat from = grid.position({middle.i - 0.125, middle.j - 0.125});
        const LonLat to = grid.position({middle.i + 0.125, middle.j + 0.125});
        return {4 * std::abs(wrapLongitude(to.lon - from.lon)) / degrees.x(),
                4 * std::abs(to.lat - from.lat) / degrees.y()};
    }
    const double side = typicalCellSideM(grid) / earthRadiusM / radiansPerDegree;
    const double widening =
        chart.isLonLat() ? 1 / std::cos(chart.placeAt({0.5, 0.5}).lat * radiansPerDegree) : 1;
    return {side * widening / degrees.x(), side / degrees.y()};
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
    constexpr size_t remembered = 5;
    static std::mutex mutex;
    static std::deque<std::shared_ptr<const Resampler>> recent;
    const std::scoped_lock lock(mutex);
    for (const auto& known : recent) {
        if (known->grid_ == grid && known->lattice_ == lattice && known->chart_ == chart) return known;
    }
    if (recent.size() == remembered) recent.pop_back();
    return recent.emplace_front(std::make_shared<Resampler>(chart, grid, lattice));
}

Resampler::Resampler(const Chart& chart, std::shared_ptr<const Grid> grid, QSize lattice)
    : chart_(chart), grid_(std::move(grid)), lattice_(lattice) {
    const auto place = [&](int i, int j) {
        return chart.placeAt({(i + 0.5) / lattice.width(), (j + 0.5) / lattice.height()});
    };
    if (!isSeparable(chart, *grid_)) {
        stencils_.resize(nodeCount());
        parallelEach(lattice.height(), [&](int j) {
            for (int i = 0; i < lattice.width(); ++i)
                stencils_[j * lattice.width() + i] = grid_->stencilAt(place(i, j)).value_or(Stencil());
        });
        return;
    }
    const LonLat inside = grid_->position({(grid_->nx() - 1) / 2.0, (grid_->ny() - 1) / 2.0});
    for (int i = 0; i < lattice.width(); ++i) {
        const auto at = grid_->locate({place(i, 0).lon, inside.lat});
        columns_.push_back(at ? stencilAlong(at->i, grid_->nx(), grid_->wraps()) : AxisStencil());
    }
    for (int j = 0; j < lattice.height(); ++j) {
        const auto at = grid_->locate({inside.lon, place(0, j).lat});
        rows_.push_back(at ? stencilAlong(at->j, grid_->ny(), false) : AxisStencil());
    }
}

bool Resampler::covers(int i, int j) const {
    return stencils_.empty() ? columns_[i].cell >= 0 && rows_[j].cell >= 0
                             : stencils_[j * lattice_.width() + i].weights[0] > 0;
}

void Resampler::read(const Field& field, int step, int level, Method method, std::span<float> nodes) const {
    const auto values = std::make_unique_for_overwrite<float[]>(grid_->cellCount());
    field.read(mapBox(field.info(), step, level), {values.get(), grid_->cellCount()});
    const auto valueOf = [&](const Stencil& stencil) {
        const float own = values[stencil.cells[0]];
        return method == Method::Nearest || stencil.weights[0] == 1 || std::isnan(own)
                   ? own
                   : stencil.of(values.get());
    };
    const uint32_t nx = grid_->nx();
    for (int j = 0, node = 0; j < lattice_.height(); ++j) {
        for (int i = 0; i < lattice_.width(); ++i, ++node) {
            nodes[node] = !covers(i, j)       ? NAN
                          : stencils_.empty() ? valueOf(combined(columns_[i], rows_[j], nx))
                                              : valueOf(stencils_[node]);
        }
    }
}

}  // namespace fluxscope
