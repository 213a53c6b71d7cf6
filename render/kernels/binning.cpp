// Binning on the CPU: two counting sorts, by slice and then by tile.
#include "render/kernels/binning.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace fluxscope {
namespace {

// A particle's tiles, carried through the first sort so that the second reads memory in order.
struct Placed {
    uint32_t particle;
    uint32_t firstTile;
    uint16_t across;
    uint16_t up;
};
constexpr int wordsPerPlaced = sizeof(Placed) / sizeof(uint32_t);

template <class Visit>
void forEachTile(const Placed& placed, int tilesPerRow, Visit visit) {
    for (int y = 0; y < placed.up; ++y) {
        for (int x = 0; x < placed.across; ++x) visit(placed.firstTile + y * tilesPerRow + x);
    }
}

}  // namespace

void runOn(OnHost, const BinParticles& job) {
    const int tilesPerRow = tilesAcross(job.width);
    auto* const shown =
        reinterpret_cast<Placed*>(job.bins->scratch.resize(size_t{2} * wordsPerPlaced * job.particleCount));
    Placed* const sorted = shown + job.particleCount;

    // Counts are kept two places up: after the sum and the placing, element n is where tile n starts.
    uint32_t* const starts = job.bins->tileStarts.resize(job.tileCount() + 2);
    std::fill_n(starts, job.tileCount() + 2, 0);
    std::vector<uint32_t> rankStarts(job.sliceCount + 2);
    int shownCount = 0;
    for (int particle = 0; particle < job.particleCount; ++particle) {
        if (job.footprints[particle].w <= 0) continue;
        const TileRange tiles(job.footprints[particle], job.width, job.height);
        if (tiles.count() == 0) continue;
        const Placed placed = {static_cast<uint32_t>(particle),
                               static_cast<uint32_t>(tiles.firstY * tilesPerRow + tiles.firstX),
                               static_cast<uint16_t>(tiles.lastX - tiles.firstX + 1),
                               static_cast<uint16_t>(tiles.lastY - tiles.firstY + 1)};
        shown[shownCount++] = placed;
        ++rankStarts[job.rankOf(particle) + 1];
        forEachTile(placed, tilesPerRow, [&](uint32_t tile) { ++starts[tile + 2]; });
    }
    std::partial_sum(rankStarts.begin(), rankStarts.end(), rankStarts.begin());
    std::partial_sum(starts, starts + job.tileCount() + 2, starts);

    for (int n = 0; n < shownCount; ++n) sorted[rankStarts[job.rankOf(shown[n].particle)]++] = shown[n];
    uint32_t* const entries = job.bins->entries.resize(starts[job.tileCount() + 1]);
    for (int n = 0; n < shownCount; ++n) {
        forEachTile(sorted[n], tilesPerRow,
                    [&](uint32_t tile) { entries[starts[tile + 1]++] = sorted[n].particle; });
    }
}

}  // namespace fluxscope
