#include "analysis/sums/bands.h"

#include "data/device/errand.h"

namespace fluxscope {

std::vector<Region> asOneRegion(const Arguments& arguments) {
    const std::optional<Region> region = arguments.region();
    return region ? std::vector{*region} : std::vector<Region>();
}

Bands::Bands(const FieldInfo& field, const Arguments& arguments, Along along)
    : covers_(field, asOneRegion(arguments)), bandOfCell_(covers_.bounds().size()) {
    const Grid& grid = *field.grid;
    const Box& box = covers_.bounds();
    const double width = grid.kind() == Grid::Kind::Rectilinear
                             ? 0
                             : std::sqrt(2.0) * typicalCellSideM(grid) / earthRadiusM / radiansPerDegree;
    const double round = width > 0 ? std::pow(10, std::floor(std::log10(width))) : 0;
    const double step = width > 0 ? round * (width > 5 * round ? 10 : width > 2 * round ? 5 : 2) : 0;
    std::map<double, int> bands;
    const auto forCells = [&](const auto& visit) {
        covers_.forRuns(box, [&](size_t, int row, IndexRange columns, const double*) {
            auto band = bands.end();
            for (int i = columns.first; i < columns.end(); ++i) {
                const LonLat place = grid.position({1.0 * i, 1.0 * row});
                double degrees = along == Along::Nothing    ? 0
                                 : along == Along::Latitude ? place.lat
                                                            : place.lon;
                if (step > 0) degrees = (std::floor(degrees / step) + 0.5) * step;
                if (std::isnan(degrees)) continue;
                if (band != bands.end() && band->first != degrees) ++band;
                if (band == bands.end() || band->first != degrees) band = bands.try_emplace(degrees).first;
                visit(static_cast<size_t>(row - box.j.first) * box.i.count + i - box.i.first, band->second);
            }
        });
    };
    forCells([](size_t, int) {});
    for (const auto& [degrees, index] : bands) degrees_.push_back(degrees);
    // Longitudes begin after their widest gap, so that a region over the dateline stays in one piece.
    size_t first = 0;
    double widest = along == Along::Longitude ? degrees_.front() + 360 - degrees_.back() + 1e-3 : INFINITY;
    for (size_t k = 1; k < degrees_.size(); ++k) {
        if (degrees_[k] - degrees_[k - 1] > 1.5 * widest) first = k, widest = degrees_[k] - degrees_[k - 1];
    }
    for (size_t k = 0; auto& [degrees, index] : bands)
        index = (k++ + degrees_.size() - first) % degrees_.size();
    for (size_t k = 0; k < first; ++k) degrees_[k] += 360;
    std::ranges::sort(degrees_);
    forCells([&](size_t cell, int band) { bandOfCell_[cell] = band; });
}

Numbers Bands::sumsOf(const Field& field, int step) const {
    const Box& box = covers_.bounds();
    Numbers sums(2 * degrees_.size() * field.info().levelCount());
    forEachRead(field.info(), field.info().levelCount(), box, [&](int level) {
        if (currentErrand.stop.stop_requested()) throw Cancelled();
        const auto values = std::make_unique_for_overwrite<float[]>(box.size());
        field.read({{step, 1}, {level, 1}, box.j, box.i}, {values.get(), box.size()});
        double* const own = &sums[2 * degrees_.size() * level];
        covers_.forRuns(box, [&](size_t, size_t row, IndexRange columns, const double* areasM2) {
            const size_t first = (row - box.j.first) * box.i.count + columns.first - box.i.first;
            // Neighbours are often of one band, whose sums then stay in registers.
            for (size_t k = 0; k < columns.count;) {
                const int band = bandOfCell_[first + k];
                double area = 0, total = 0;
                for (; k < columns.count && bandOfCell_[first + k] == band; ++k) {
                    if (!std::isnan(values[first + k]))
                        area += areasM2[k], total += areasM2[k] * values[first + k];
                }
                own[2 * band] += area;
                own[2 * band + 1] += total;
            }
        });
    });
    return sums;
}

double Bands::bytesToRead(const FieldInfo& field) const {
    return fluxscope::bytesToRead(
        field, {{0, field.stepCount()}, {0, field.levelCount()}, covers_.bounds().j, covers_.bounds().i});
}

}  // namespace fluxscope
