#include "data/field/sampler.h"

#include "data/core/progress.h"
#include "data/device/errand.h"

namespace fluxscope {
namespace {

std::vector<Stencil> stencilsAt(const Grid& grid, std::span<const LonLat> places) {
    std::vector<Stencil> stencils;
    stencils.reserve(places.size());
    for (const LonLat place : places) stencils.push_back(grid.stencilAt(place).value_or(Stencil()));
    return stencils;
}

}  // namespace

Sampler::Sampler(const FieldPtr& field, std::span<const LonLat> places, Needs needs)
    : Sampler(field, stencilsAt(*field->info().grid, places), needs) {}

Sampler::Sampler(FieldPtr field, std::vector<Stencil> stencils, Needs needs)
    : field_(std::move(field)), stencils_(std::move(stencils)), needs_(needs) {
    const size_t nx = field_->info().grid->nx();
    size_t west = SIZE_MAX, east = 0, south = SIZE_MAX, north = 0;
    for (const Stencil& stencil : stencils_) {
        for (size_t k = 0; k < stencil.cells.size(); ++k) {
            if (stencil.weights[k] == 0) continue;
            west = std::min(west, stencil.cells[k] % nx);
            east = std::max(east, stencil.cells[k] % nx + 1);
            south = std::min(south, stencil.cells[k] / nx);
            north = std::max(north, stencil.cells[k] / nx + 1);
        }
    }
    const auto range = [](size_t first, size_t end) {
        return end == 0 ? IndexRange{0, 0}
                        : IndexRange{static_cast<int>(first), static_cast<int>(end - first)};
    };
    box_ = {{}, {}, range(south, north), range(west, east)};
    for (Stencil& stencil : stencils_) {
        for (size_t k = 0; size_t& cell : stencil.cells)
            cell = stencil.weights[k++] == 0 ? 0 : (cell / nx - south) * box_.i.count + cell % nx - west;
    }
}

std::vector<float> Sampler::read(int step, int level) const {
    if (currentErrand.stop.stop_requested()) throw Cancelled();
    std::vector<float> values(stencils_.size(), NAN);
    if (!reachesGrid()) return values;
    const auto map = std::make_unique_for_overwrite<float[]>(box_.size());
    field_->read({{step, 1}, {level, 1}, box_.j, box_.i}, {map.get(), box_.size()});
    const size_t needed = needs_ == Needs::Any ? 0 : needs_ == Needs::First ? 1 : 4;
    for (size_t n = 0; const Stencil& stencil : stencils_) {
        bool hasThem = true;
        for (size_t k = 0; k < needed; ++k)
            hasThem &= stencil.weights[k] == 0 || !std::isnan(map[stencil.cells[k]]);
        values[n++] = hasThem ? stencil.of(map.get()) : NAN;
    }
    return values;
}

std::vector<std::vector<float>> Sampler::readLevels(int step) const {
    std::vector<std::vector<float>> levels(field_->info().levelCount());
    forEachRead(field_->info(), levels.size(), box_, [&](int level) { levels[level] = read(step, level); });
    return levels;
}

double Sampler::bytesPerStep() const {
    return reachesGrid()
               ? bytesToRead(field_->info(), box_) * field_->info().levelCount() / field_->info().block.steps
               : 0;
}

std::vector<LinePiece> piecesOf(const Path& line, double longestM, int mostPieces) {
    const auto metres = [](double degrees) { return degrees * radiansPerDegree * earthRadiusM; };
    const auto longest = [&](LonLat a, LonLat b) {
        const double nearestToEquator = a.lat * b.lat < 0 ? 0 : std::min(std::abs(a.lat), std::abs(b.lat));
        return metres(
            std::hypot((b.lon - a.lon) * std::cos(nearestToEquator * radiansPerDegree), b.lat - a.lat));
    };
    double total = 0;
    for (size_t k = 1; k < line.size(); ++k) total += longest(line[k - 1], line[k]);
    std::vector<LinePiece> pieces;
    double distanceM = 0;
    for (size_t k = 1; k < line.size(); ++k) {
        const LonLat a = line[k - 1], b = line[k];
        const int count = std::ceil(longest(a, b) / std::max(longestM, total / mostPieces) - 1e-6);
        for (int piece = 0; piece < count; ++piece) {
            const double share = (piece + 0.5) / count;
            const LonLat middle = {wrapLongitude(std::lerp(a.lon, b.lon, share)),
                                   std::lerp(a.lat, b.lat, share)};
            const double eastM = metres(b.lon - a.lon) * std::cos(middle.lat * radiansPerDegree) / count;
            const double northM = metres(b.lat - a.lat) / count;
            pieces.push_back({middle, eastM, northM, distanceM + std::hypot(eastM, northM) / 2});
            distanceM += std::hypot(eastM, northM);
        }
    }
    return pieces;
}

std::vector<LonLat> middlesOf(std::span<const LinePiece> pieces) {
    std::vector<LonLat> places(pieces.size());
    std::ranges::transform(pieces, places.begin(), &LinePiece::middle);
    return places;
}

}  // namespace fluxscope
