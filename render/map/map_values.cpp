#include "render/map/map_values.h"

#include "data/field/derived.h"
#include "render/figure/drawing.h"
#include "render/layers/between.h"
#include "render/map/map_base.h"

namespace fluxscope {
namespace {

constexpr size_t mostValues = 40'000'000;

Box boxWithin(const FieldInfo& info, const MapFrame& frame) {
    const Grid& grid = *info.grid;
    Box box = mapBox(info, 0);
    if (grid.kind() == Grid::Kind::Triangular || box.size() < 2'000'000) return box;
    QPolygonF points;
    forSamplePlaces(frame, [&](LonLat place) {
        if (const auto point = grid.locate(place)) points << QPointF(point->i, point->j);
    });
    QRectF seen = points.isEmpty() ? QRectF(0, 0, grid.nx(), grid.ny()) : points.boundingRect();
    // Where the grid is a small part of the map, few places fall on it, and they say little about its edges.
    const double spare = 3 / std::sqrt(points.size() + 1.0);
    seen +=
        QMarginsF(seen.width(), seen.height(), seen.width(), seen.height()) * spare + QMarginsF(2, 2, 2, 2);
    if (points.size() < 100) seen = QRectF(0, 0, grid.nx(), grid.ny());
    const QRect cells = seen.toAlignedRect() & QRect(0, 0, grid.nx(), grid.ny());
    for (box.stride = 1;; box.stride *= 2) {
        box.i = {cells.left() / box.stride, cells.right() / box.stride - cells.left() / box.stride + 1};
        box.j = {cells.top() / box.stride, cells.bottom() / box.stride - cells.top() / box.stride + 1};
        if (box.size() <= mostValues) return box;
    }
}

}  // namespace

void forSamplePlaces(const MapFrame& frame, const std::function<void(LonLat)>& visit) {
    const QSize lattice =
        QSizeF(1, frame.aspect()).scaled(160, 160, Qt::KeepAspectRatio).toSize().expandedTo({8, 8});
    std::vector<LonLat> places(static_cast<size_t>(lattice.width()) * lattice.height(), {NAN, NAN});
    forPlaces(frame, lattice, [&](int x, int y, LonLat place) { places[y * lattice.width() + x] = place; },
              {});
    for (const LonLat place : places) {
        if (!std::isnan(place.lon)) visit(place);
    }
}

MapValues::MapValues(const Field& field, Moment moment, const MapFrame& frame)
    : info_(field.info()), box_(boxWithin(info_, frame)) {
    const Between steps = between(moment.before, moment.after, moment.share);
    box_.step.first = steps.nearer;
    values_ = valuesIn(field, box_);
    if (steps.weight == 0) return;
    box_.step.first = steps.other;
    std::ranges::transform(values_, valuesIn(field, box_), values_.begin(),
                           std::bind_front(&Between::blend, steps));
}

std::optional<float> MapValues::at(LonLat place, bool interpolates) const {
    const Grid& grid = *info_.grid;
    const auto valueOf = [&](size_t cell) {
        if (values_.size() == grid.cellCount()) return values_[cell];
        const size_t i = cell % grid.nx() / box_.stride - box_.i.first,
                     j = cell / grid.nx() / box_.stride - box_.j.first;
        return i < box_.i.count && j < box_.j.count ? values_[j * box_.i.count + i] : NAN;
    };
    if (!interpolates) {
        const auto cell = grid.cellAt(place);
        return cell ? std::optional(valueOf(*cell)) : std::nullopt;
    }
    const auto stencil = grid.stencilAt(place);
    if (!stencil) return {};
    std::array<float, 4> corners{};
    std::ranges::transform(stencil->cells, corners.begin(), valueOf);
    return std::isnan(corners[0]) ? NAN : Stencil{{0, 1, 2, 3}, stencil->weights}.of(corners.data());
}

std::vector<float> MapValues::sample(const MapFrame& frame) const {
    std::vector<float> seen;
    forSamplePlaces(frame, [&](LonLat place) { seen.push_back(at(place, false).value_or(NAN)); });
    std::vector<float> sample = sampleWithEnds(seen);
    if (sample.size() < 2) return sampleWithEnds(values_);
    const Grid& grid = *info_.grid;
    for (size_t n = 0; n < values_.size(); ++n) {
        if (!(values_[n] < sample.front() || values_[n] > sample.back())) continue;
        const size_t i = middleCellOf(box_.i.first + n % box_.i.count, grid.nx(), box_.stride),
                     j = middleCellOf(box_.j.first + n / box_.i.count, grid.ny(), box_.stride);
        const LonLat place = centreOf(grid, j * grid.nx() + i);
        if (frame.reach().contains(place) && frame.unitOf(place))
            (values_[n] < sample.front() ? sample.front() : sample.back()) = values_[n];
    }
    return sample;
}

}  // namespace fluxscope
