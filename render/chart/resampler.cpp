#include "render/chart/resampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <mutex>

#include "data/core/memory.h"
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

// The cells of a curvilinear grid are elsewhere larger than its typical one.
int strideFor(const Chart& chart, const Grid& grid, QSize lattice) {
    if (grid.kind() == Grid::Kind::Triangular) return 1;
    const QPointF cell = cellSize(chart, grid);
    const double cells = std::min(1 / (cell.x() * lattice.width()), 1 / (cell.y() * lattice.height()));
    return std::bit_floor(static_cast<unsigned>(
        std::clamp(cells * (grid.kind() == Grid::Kind::Curvilinear ? 0.75 : 1.05), 1.0, 65536.0)));
}

// If it `wraps`, it may run on past the end.
IndexRange shortestCover(const std::vector<bool>& used, bool wraps) {
    const int count = used.size();
    const int first = std::ranges::find(used, true) - used.begin();
    if (first == count) return {0, 0};
    IndexRange best = {first,
                       static_cast<int>(used.rend() - std::find(used.rbegin(), used.rend(), true)) - first};
    // Two reads must save much to be worth it.
    for (int at = first + 1, last = first; at < count && wraps; ++at) {
        if (!used[at]) continue;
        if (const int around = count - (at - last - 1); around < std::min(best.count, count / 2))
            best = {at, around};
        last = at;
    }
    return best;
}

void readAcrossSeam(const Field& field, const Box& box, std::span<float> values) {
    const int beforeSeam = blocksOf(field.info().grid->nx(), box.stride) - box.i.first;
    if (box.i.count <= beforeSeam) return field.read(box, values);
    parallelEach(2, [&](int side) {
        Box half = box;
        half.i = side == 0 ? IndexRange{box.i.first, beforeSeam} : IndexRange{0, box.i.count - beforeSeam};
        std::vector<float> cells(half.size());
        field.read(half, cells);
        for (size_t j = 0; j < box.j.count; ++j)
            std::copy_n(&cells[j * half.i.count], half.i.count, &values[j * box.i.count + side * beforeSeam]);
    });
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
                                                   const std::shared_ptr<const Grid>& grid,
                                                   const Lattice& lattice) {
    constexpr size_t remembered = 8;
    static std::mutex mutex;
    static std::deque<std::shared_ptr<const Resampler>> recent;
    const std::scoped_lock lock(mutex);
    const auto known = std::ranges::find_if(recent, [&](const auto& each) {
        return each->grid_ == grid && each->lattice_ == lattice && each->chart_ == chart;
    });
    if (known != recent.end()) {
        std::rotate(recent.begin(), known, known + 1);
        return recent.front();
    }
    recent.push_front(std::make_shared<Resampler>(chart, grid, lattice));
    size_t bytes = 0;
    for (const auto& each : recent) bytes += each->stencils_.size() * sizeof(Stencil);
    while (recent.size() > remembered || (recent.size() > 2 && bytes > memoryBudget() / 16)) {
        bytes -= recent.back()->stencils_.size() * sizeof(Stencil);
        recent.pop_back();
    }
    return recent.front();
}

Resampler::Resampler(const Chart& chart, std::shared_ptr<const Grid> grid, const Lattice& lattice)
    : chart_(chart),
      grid_(std::move(grid)),
      lattice_(lattice),
      box_{.stride = strideFor(chart, *grid_, lattice.whole)} {
    const int stride = box_.stride;
    const int nx = blocksOf(grid_->nx(), stride);
    const auto place = [&](int i, int j) { return chart.placeAt(lattice.unitOf(i, j)); };
    const auto inBlocks = [stride](double index) {
        return stride == 1 ? index : (index + 0.5) / stride - 0.5;
    };
    const auto across = [&](const GridPoint& at) { return stencilAlong(inBlocks(at.i), nx, grid_->wraps()); };
    const auto up = [&](const GridPoint& at) {
        return stencilAlong(inBlocks(at.j), blocksOf(grid_->ny(), stride), false);
    };
    const QSize nodes = lattice.part.size();
    if (isSeparable(chart, *grid_)) {
        const LonLat inside = grid_->position({(grid_->nx() - 1) / 2.0, (grid_->ny() - 1) / 2.0});
        for (int i = 0; i < nodes.width(); ++i) {
            const auto at = grid_->locate({place(i, 0).lon, inside.lat});
            columns_.push_back(at ? across(*at) : AxisStencil());
        }
        for (int j = 0; j < nodes.height(); ++j) {
            const auto at = grid_->locate({inside.lon, place(0, j).lat});
            rows_.push_back(at ? up(*at) : AxisStencil());
        }
    } else {
        stencils_.resize(nodeCount());
        parallelFor(nodes.height(), 1, [&](int first, int end) {
            for (int n = first * nodes.width(); n < end * nodes.width(); ++n) {
                const LonLat node = place(n % nodes.width(), n / nodes.width());
                if (stride == 1) {
                    stencils_[n] = grid_->stencilAt(node).value_or(Stencil());
                } else if (const auto at = grid_->locate(node)) {
                    stencils_[n] = combined(across(*at), up(*at), nx);
                }
            }
        });
    }
    chooseBox();
}

void Resampler::chooseBox() {
    const int nx = blocksOf(grid_->nx(), box_.stride);
    std::vector<bool> usedColumns(nx);
    std::vector<bool> usedRows(blocksOf(grid_->ny(), box_.stride));
    const auto forEachIndex = [&](const auto& column, const auto& row) {
        for (AxisStencil& each : columns_) {
            if (each.cell >= 0) each = {column(each.cell), column(each.neighbour), each.weight};
        }
        for (AxisStencil& each : rows_) {
            if (each.cell >= 0) each = {row(each.cell), row(each.neighbour), each.weight};
        }
        for (Stencil& each : stencils_) {
            for (size_t& cell : each.cells)
                cell =
                    each.weights[0] > 0 ? size_t{1} * row(cell / nx) * box_.i.count + column(cell % nx) : 0;
        }
    };
    box_.i.count = nx;
    forEachIndex([&](int i) { return usedColumns[i] = true, i; },
                 [&](int j) { return usedRows[j] = true, j; });
    box_.i = shortestCover(usedColumns, grid_->wraps());
    box_.j = shortestCover(usedRows, false);
    forEachIndex([&](int i) { return (i - box_.i.first + nx) % nx; },
                 [&](int j) { return j - box_.j.first; });
}

bool Resampler::covers(int i, int j) const {
    return stencils_.empty() ? columns_[i].cell >= 0 && rows_[j].cell >= 0
                             : stencils_[j * lattice_.part.width() + i].weights[0] > 0;
}

void Resampler::read(const Field& field, int step, int level, Method method, std::span<float> nodes) const {
    const auto values = std::make_unique_for_overwrite<float[]>(box_.size());
    if (box_.size() > 0)
        readAcrossSeam(field, {{step, 1}, {level, 1}, box_.j, box_.i, box_.stride},
                       {values.get(), box_.size()});
    const auto valueOf = [&](const Stencil& stencil) {
        const float own = values[stencil.cells[0]];
        return method == Method::Nearest || stencil.weights[0] == 1 || std::isnan(own)
                   ? own
                   : stencil.of(values.get());
    };
    for (int j = 0, node = 0; j < lattice_.part.height(); ++j) {
        for (int i = 0; i < lattice_.part.width(); ++i, ++node) {
            nodes[node] = !covers(i, j)       ? NAN
                          : stencils_.empty() ? valueOf(combined(columns_[i], rows_[j], box_.i.count))
                                              : valueOf(stencils_[node]);
        }
    }
}

}  // namespace fluxscope
