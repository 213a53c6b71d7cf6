#include "data/align/places.h"

#include "data/device/parallel.h"

namespace fluxscope {
namespace {

constexpr int widestSquare = 32;
constexpr GridPoint outside = {NAN, NAN};

GridPoint between(GridPoint a, GridPoint b, double share) {
    return {a.i + (b.i - a.i) * share, a.j + (b.j - a.j) * share};
}

class Finder {
public:
    Finder(const Grid& from, const Grid& to, IndexRange rows, IndexRange columns)
        : from_(from),
          to_(to),
          rows_(rows),
          columns_(columns),
          places_(static_cast<size_t>(rows.count) * columns.count, outside) {
        const auto isSmooth = [](const Grid& grid) {
            return grid.kind() == Grid::Kind::Rectilinear || grid.kind() == Grid::Kind::Projected;
        };
        interpolates_ = isSmooth(from) && isSmooth(to);
        if (!interpolates_ || from.kind() != Grid::Kind::Projected) return;
        for (const double j : {0, from.ny() - 1}) {
            for (const double i : {0, from.nx() - 1}) {
                const LonLat place = from.position({i, j});
                if (const auto tip = std::isnan(place.lon) ? std::nullopt : to.locate(place))
                    tips_.push_back(*tip);
            }
        }
    }

    std::vector<GridPoint> find() && {
        const std::vector<IndexRange> bands = alignedRuns(rows_, widestSquare);
        parallelEach(bands.size(), [&](int band) {
            for (const IndexRange run : alignedRuns(columns_, widestSquare))
                fill(run.first / widestSquare * widestSquare, bands[band].first / widestSquare * widestSquare,
                     widestSquare);
        });
        return std::move(places_);
    }

private:
    GridPoint exactly(double i, double j) const {
        const LonLat place = to_.position({i, j});
        return std::isnan(place.lon) ? outside : from_.locate(place).value_or(outside);
    }

    template <class PlaceAt>
    void set(int west, int south, int side, const PlaceAt& placeAt) {
        for (int j = std::max(south, rows_.first); j < std::min(south + side, rows_.end()); ++j) {
            for (int i = std::max(west, columns_.first); i < std::min(west + side, columns_.end()); ++i)
                places_[static_cast<size_t>(j - rows_.first) * columns_.count + i - columns_.first] =
                    placeAt(i, j);
        }
    }

    // A side of the old grid cannot pass between the samples of a square, but a corner can.
    bool isFarFromTips(int west, int south, int side) const {
        return tips_.size() == 4 && std::ranges::all_of(tips_, [&](GridPoint tip) {
                   return std::max(std::abs(tip.i - west), std::abs(tip.j - south)) > 4 * side;
               });
    }

    void fill(int west, int south, int side) {
        if (!interpolates_ || side <= 2)
            return set(west, south, side, [&](int i, int j) { return exactly(i, j); });
        const int half = side / 2;
        std::array<GridPoint, 9> samples;
        for (int k = 0; k < 9; ++k)
            samples[k] = exactly(west + k % 3 * half, south + std::div(k, 3).quot * half);
        const auto guess = [&](int i, int j) {
            const double across = 1.0 * (i - west) / side;
            return between(between(samples[0], samples[2], across), between(samples[6], samples[8], across),
                           1.0 * (j - south) / side);
        };
        int good = 0, absent = 0;
        for (int k = 0; k < 9; ++k) {
            const GridPoint guessed = guess(west + k % 3 * half, south + k / 3 * half);
            good += std::abs(guessed.i - samples[k].i) + std::abs(guessed.j - samples[k].j) < 1e-3 ? 1 : 0;
            absent += std::isnan(samples[k].i) ? 1 : 0;
        }
        if (good == 9) return set(west, south, side, guess);
        if (absent == 9 && isFarFromTips(west, south, side)) return;
        for (int k = 0; k < 4; ++k) fill(west + k % 2 * half, south + k / 2 * half, half);
    }

    const Grid& from_;
    const Grid& to_;
    IndexRange rows_;
    IndexRange columns_;
    bool interpolates_ = false;
    std::vector<GridPoint> tips_;  // the corners of a projected old grid, in the new one
    std::vector<GridPoint> places_;
};

}  // namespace

std::vector<GridPoint> placesIn(const Grid& from, const Grid& to, IndexRange rows, IndexRange columns) {
    return Finder(from, to, rows, columns).find();
}

}  // namespace fluxscope
