#include "data/grid/box_index.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "data/grid/make_grid.h"

namespace fluxscope {
namespace {

constexpr double slackDegrees = 1e-7;

bool isWhole(const GeoBox& box) { return !std::isnan(box.west + box.south + box.east + box.north); }

// A meridian in the widest stretch of longitudes that no box touches; nothing if there is none.
std::optional<double> freeMeridian(std::span<const GeoBox> boxes) {
    constexpr int bins = 3600;
    std::vector<char> touched(bins);
    for (const GeoBox& box : boxes | std::views::filter(isWhole)) {
        const double west = wrapLongitude(box.west, 0);
        const int last = (west + box.east - box.west) * bins / 360;
        for (int bin = west * bins / 360; bin <= last; ++bin) touched[bin % bins] = 1;
    }
    std::optional<double> meridian;
    for (int bin = 0, run = 0, longest = 0; bin < 2 * bins; ++bin) {
        run = touched[bin % bins] ? 0 : run + 1;
        if (run > longest) meridian = (bin + 1 - (longest = run) / 2.0) * 360 / bins;
    }
    return meridian;
}

}  // namespace

int BoxIndex::bucketRow(double lat) const {
    return std::clamp<int>((lat - covered_.south) / (covered_.north - covered_.south) * side_, 0, side_ - 1);
}

template <class Visit>
void BoxIndex::forBuckets(const GeoBox& box, const Visit& visit) const {
    const double perDegree = side_ / (covered_.east - covered_.west);
    const double west = wrapLongitude(box.west - slackDegrees, covered_.west) - covered_.west;
    const double east = west + box.east - box.west + 2 * slackDegrees;
    for (int row = bucketRow(box.south - slackDegrees); row <= bucketRow(box.north + slackDegrees); ++row) {
        for (const double turn : {0, 360}) {
            const int first = std::clamp<double>((west - turn) * perDegree, 0, side_);
            const int last = std::clamp<double>(std::floor((east - turn) * perDegree), -1, side_ - 1);
            for (int column = first; column <= last; ++column)
                visit(static_cast<size_t>(row) * side_ + column);
        }
    }
}

BoxIndex::BoxIndex(std::span<const GeoBox> boxes) {
    const std::optional<double> cut = freeMeridian(boxes);
    GeoBox all = {cut ? INFINITY : -180.0, 90, cut ? -INFINITY : 180.0, -90};
    for (const GeoBox& box : boxes | std::views::filter(isWhole)) {
        all.south = std::min(all.south, box.south);
        all.north = std::max(all.north, box.north);
        if (!cut) continue;
        const double west = wrapLongitude(box.west, wrapLongitude(*cut, -360));
        all.west = std::min(all.west, west);
        all.east = std::max(all.east, west + box.east - box.west);
    }
    extent_ = boxFrom(all.west, all.east - all.west, all.south, all.north);
    const double west = all.west - 2 * slackDegrees;
    covered_ = {west, all.south - slackDegrees,
                west + std::min(all.east - all.west + 4 * slackDegrees, 360.0), all.north + slackDegrees};

    side_ = std::ceil(std::sqrt(2.0 * boxes.size()));
    starts_.assign(static_cast<size_t>(side_) * side_ + 1, 0);
    for (const GeoBox& box : boxes | std::views::filter(isWhole))
        forBuckets(box, [&](size_t bucket) { ++starts_[bucket]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    for (size_t k = boxes.size(); k-- > 0;) {
        if (isWhole(boxes[k])) forBuckets(boxes[k], [&](size_t bucket) { entries_[--starts_[bucket]] = k; });
    }
}

std::vector<uint32_t> BoxIndex::near(const GeoBox& box) const {
    std::vector<uint32_t> all;
    if (box.north < covered_.south || box.south > covered_.north) return all;
    forBuckets(box, [&](size_t bucket) {
        all.insert(all.end(), entries_.begin() + starts_[bucket], entries_.begin() + starts_[bucket + 1]);
    });
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
}

std::span<const uint32_t> BoxIndex::near(LonLat place) const {
    const double across =
        (wrapLongitude(place.lon, covered_.west) - covered_.west) / (covered_.east - covered_.west);
    const bool covered = across <= 1 && place.lat >= covered_.south && place.lat <= covered_.north;
    if (!covered) return {};
    const size_t bucket =
        static_cast<size_t>(bucketRow(place.lat)) * side_ + std::clamp<int>(across * side_, 0, side_ - 1);
    return std::span(entries_).subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
}

}  // namespace fluxscope
