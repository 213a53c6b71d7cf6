// A grid whose columns follow meridians and whose rows follow parallels.
#include <algorithm>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/core/text.h"
#include "data/grid/grid_description.h"
#include "data/grid/shape.h"

namespace fluxscope {
namespace {

// Held in increasing order; `reversed` says that the file runs the other way.
struct Axis {
    std::vector<double> centres;
    std::vector<double> lows;
    std::vector<double> highs;
    bool reversed = false;
    bool periodic = false;

    int size() const { return static_cast<int>(centres.size()); }

    // Between the file's order and ours, either way.
    template <class Index>
    Index flip(Index index) const {
        return reversed ? size() - 1 - index : index;
    }

    // The change in the coordinate over one index, outside the first centre and outside the last.
    double seam() const { return centres.front() + 360 - centres.back(); }
    double stepBefore() const { return periodic ? seam() : 2 * (centres.front() - lows.front()); }
    double stepAfter() const { return periodic ? seam() : 2 * (highs.back() - centres.back()); }
    double start() const { return centres.front() - stepBefore() / 2; }

    double coordinateAt(double fileIndex) const {
        double index = flip(fileIndex);
        if (periodic) index -= size() * std::floor(index / size());
        if (!(index > 0)) return centres.front() + index * stepBefore();
        if (index >= size() - 1) return centres.back() + (index - (size() - 1)) * stepAfter();
        const int k = index;
        return centres[k] + (index - k) * (centres[k + 1] - centres[k]);
    }

    std::optional<double> indexOf(double x) const {
        const bool within = x >= start() - slack && x <= centres.back() + stepAfter() / 2 + slack;
        if (!within) return std::nullopt;
        const auto outside = [](double distance, double step) {
            return distance > 0 ? std::min(distance / step, 0.5) : 0;
        };
        if (x <= centres.front()) return flip(-outside(centres.front() - x, stepBefore()));
        if (x >= centres.back()) return flip(size() - 1 + outside(x - centres.back(), stepAfter()));
        // Most axes are even, and then the first guess is right.
        int k = (x - centres.front()) / (centres.back() - centres.front()) * (size() - 1);
        if (k > size() - 2 || x < centres[k] || x > centres[k + 1]) {
            k = std::ranges::upper_bound(centres, x) - centres.begin() - 1;
        }
        return flip(k + (x - centres[k]) / (centres[k + 1] - centres[k]));
    }

    std::optional<int> cellOf(double x) const {
        const int k = std::ranges::upper_bound(lows, x + slack) - lows.begin() - 1;
        if (k < 0 || !(x <= highs[k] + slack)) return std::nullopt;
        return flip(k);
    }

    static constexpr double slack = 1e-9;  // degrees; wrapping a longitude rounds it
};

void setMidpoints(Axis& axis) {
    const std::vector<double>& c = axis.centres;
    const int last = axis.size() - 1;
    for (int k = 0; k <= last; ++k) {
        axis.lows.push_back(k > 0 ? (c[k - 1] + c[k]) / 2 : c[0] - (c[1] - c[0]) / 2);
        axis.highs.push_back(k < last ? (c[k] + c[k + 1]) / 2 : c[last] + (c[last] - c[last - 1]) / 2);
    }
}

// Whether the bounds hold their centres and do not overlap. If not, the axis is left without any.
bool setBounds(Axis& axis, const std::vector<double>& bounds, bool longitude) {
    for (int k = 0; k < axis.size(); ++k) {
        const double centre = axis.centres[k];
        const auto near = [&](double bound) {
            return longitude && std::abs(bound - centre) > 180 ? wrapLongitude(bound, centre - 180) : bound;
        };
        const auto [low, high] =
            std::minmax({near(bounds[2 * axis.flip(k)]), near(bounds[2 * axis.flip(k) + 1])});
        const double slack = 0.01 * (high - low);
        const bool holdsCentre = low < high && low <= centre + slack && centre <= high + slack;
        if (!holdsCentre || (k > 0 && low < axis.highs.back() - slack)) {
            axis.lows.clear();
            axis.highs.clear();
            return false;
        }
        axis.lows.push_back(k > 0 && low < axis.highs.back() + slack ? axis.highs.back() : low);
        axis.highs.push_back(high);
    }
    return true;
}

Axis makeAxis(std::vector<double> centres, const std::vector<double>& bounds, const std::string& name,
              std::vector<std::string>& assumptions) {
    Axis axis;
    axis.reversed = centres.back() < centres.front();
    if (axis.reversed) std::ranges::reverse(centres);
    if (std::ranges::adjacent_find(centres, std::greater_equal()) != centres.end()) {
        throw Error("its " + name + "s neither rise nor fall steadily");
    }
    axis.centres = std::move(centres);
    if (!bounds.empty() && setBounds(axis, bounds, name == "longitude")) return axis;
    if (axis.size() < 2) throw Error("it has one " + name + " and no bounds, so its cells have no size");
    if (!bounds.empty()) {
        assumptions.push_back("The " + name + " bounds do not fit their cells, so midpoints are used.");
    }
    setMidpoints(axis);
    return axis;
}

// Continuous longitudes, without the columns at the end that come round to the start again.
std::vector<double> oneTurn(std::vector<double> lon) {
    for (size_t k = 1; k < lon.size(); ++k) {
        if (std::abs(lon[k] - lon[k - 1]) > 180) lon[k] = wrapLongitude(lon[k], lon[k - 1] - 180);
    }
    while (lon.size() > 2 && std::abs(lon.back() - lon[0]) > 360 - 0.25 * std::abs(lon[1] - lon[0])) {
        lon.pop_back();
    }
    return lon;
}

// Makes a ring of cells meet exactly, so that their widths add up to 360 degrees.
void closeIfRing(Axis& axis, bool hadRepeats) {
    const double widest = std::max(axis.highs[0] - axis.lows[0], axis.highs.back() - axis.lows.back());
    const double gap = axis.lows.front() + 360 - axis.highs.back();
    axis.periodic = hadRepeats || gap < 0.5 * widest;
    if (!axis.periodic || gap == 0) return;
    axis.highs.back() = axis.centres.back() + axis.seam() / 2;
    axis.lows.front() = axis.highs.back() - 360;
}

double sine(double degrees) { return std::sin(degrees * radiansPerDegree); }

class RectilinearGrid final : public Grid {
public:
    RectilinearGrid(Axis lon, Axis lat, std::vector<double> fileAreasM2, int fileNx)
        : lon_(std::move(lon)), lat_(std::move(lat)), fileAreasM2_(std::move(fileAreasM2)), fileNx_(fileNx) {}

    Kind kind() const override { return Kind::Rectilinear; }
    int nx() const override { return lon_.size(); }
    int ny() const override { return lat_.size(); }
    bool wraps() const override { return lon_.periodic; }

    LonLat position(GridPoint point) const override {
        return {wrapLongitude(lon_.coordinateAt(point.i)), std::clamp(lat_.coordinateAt(point.j), -90., 90.)};
    }

    std::optional<GridPoint> locate(LonLat place) const override {
        const auto i = lon_.indexOf(wrapLongitude(place.lon, lon_.start() - Axis::slack));
        const auto j = i ? lat_.indexOf(place.lat) : std::nullopt;
        return j ? std::optional(GridPoint{*i, *j}) : std::nullopt;
    }

    std::optional<size_t> cellAt(LonLat place) const override {
        const auto i = lon_.cellOf(wrapLongitude(place.lon, lon_.lows.front() - Axis::slack / 2));
        const auto j = i ? lat_.cellOf(place.lat) : std::nullopt;
        return j ? std::optional(static_cast<size_t>(*j) * nx() + *i) : std::nullopt;
    }

    GeoBox extent() const override {
        const double width = wraps() ? 360 : lon_.highs.back() - lon_.lows.front();
        return boxFrom(lon_.lows.front(), width, lat_.lows.front(), lat_.highs.back());
    }

    std::span<const double> cellAreasM2() const override {
        return areasM2_.get([this] {
            std::vector<double> areas = outerProduct(
                [](double west, double east) { return earthRadiusM * (east - west) * radiansPerDegree; },
                [](double south, double north) { return earthRadiusM * (sine(north) - sine(south)); });
            for (size_t cell = 0; cell < areas.size() && !fileAreasM2_.empty(); ++cell) {
                const double own = fileAreasM2_[cell / nx() * fileNx_ + cell % nx()];
                if (own > 0) areas[cell] = own;
            }
            return areas;
        });
    }

    std::vector<double> coveredFractions(const Shape& shape) const override {
        std::vector<double> fractions(cellCount());
        cover(shape, {0, nx()}, {0, ny()}, fractions);
        return fractions;
    }

    GridDescription description() const override {
        GridCoordinates cells = {nx(), ny()};
        const auto describe = [](const Axis& axis, std::vector<double>& centres,
                                 std::vector<double>& bounds) {
            for (int index = 0; index < axis.size(); ++index) {
                const int k = axis.flip(index);
                centres.push_back(axis.centres[k]);
                bounds.insert(bounds.end(), {(axis.reversed ? axis.highs : axis.lows)[k],
                                             (axis.reversed ? axis.lows : axis.highs)[k]});
            }
        };
        describe(lon_, cells.lon, cells.lonBounds);
        describe(lat_, cells.lat, cells.latBounds);
        if (!fileAreasM2_.empty()) cells.areasM2.assign(cellAreasM2().begin(), cellAreasM2().end());
        return {cells};
    }

private:
    // Halves a block of cells, each way from its first to before its second, until no edge of the shape cuts
    // it.
    void cover(const Shape& shape, std::array<int, 2> x, std::array<int, 2> y,
               std::vector<double>& fractions) const {
        const GeoBox block = {lon_.lows[x[0]], lat_.lows[y[0]], lon_.highs[x[1] - 1], lat_.highs[y[1] - 1]};
        const bool isWide = x[1] - x[0] > y[1] - y[0];
        const auto [first, end] = isWide ? x : y;
        if (end - first > 1 && shape.cuts(block)) {
            for (const std::array half : {std::array{first, (first + end) / 2}, {(first + end) / 2, end}})
                cover(shape, isWide ? half : x, isWide ? y : half, fractions);
            return;
        }
        const double share = shape.shareOf(block);
        for (int j = y[0]; j < y[1] && share > 0; ++j) {
            for (int i = x[0]; i < x[1]; ++i)
                fractions[static_cast<size_t>(lat_.flip(j)) * nx() + lon_.flip(i)] = share;
        }
    }

    // For each cell, a function of its longitude bounds times a function of its latitude bounds.
    template <class OfColumn, class OfRow>
    std::vector<double> outerProduct(const OfColumn& ofColumn, const OfRow& ofRow) const {
        std::vector<double> columns(nx());
        for (int k = 0; k < nx(); ++k) columns[lon_.flip(k)] = ofColumn(lon_.lows[k], lon_.highs[k]);
        std::vector<double> cells(cellCount());
        for (int k = 0; k < ny(); ++k) {
            const double row = ofRow(lat_.lows[k], lat_.highs[k]);
            std::ranges::transform(columns, cells.begin() + lat_.flip(k) * columns.size(),
                                   [row](double column) { return row * column; });
        }
        return cells;
    }

    Axis lon_;
    Axis lat_;
    std::vector<double> fileAreasM2_;
    int fileNx_;
    Lazy<std::vector<double>> areasM2_;
};

}  // namespace

PlacedGrid makeRectilinearGrid(const GridCoordinates& coordinates) {
    PlacedGrid placed;
    Axis lon = makeAxis(oneTurn(coordinates.lon), coordinates.lonBounds, "longitude", placed.assumptions);
    const int repeats = coordinates.nx - lon.size();
    closeIfRing(lon, repeats > 0);
    if (repeats > 0) {
        placed.assumptions.push_back("Left out " + counted(repeats, "column") + " repeated at the seam.");
    }

    Axis lat = makeAxis(coordinates.lat, coordinates.latBounds, "latitude", placed.assumptions);
    for (auto* values : {&lat.centres, &lat.lows, &lat.highs}) {
        for (double& value : *values) value = std::clamp(value, -90.0, 90.0);
    }
    placed.grid = std::make_shared<RectilinearGrid>(std::move(lon), std::move(lat), coordinates.areasM2,
                                                    coordinates.nx);
    return placed;
}

}  // namespace fluxscope
