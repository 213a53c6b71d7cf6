#include "render/kernels/live_volume.h"

#include <algorithm>
#include <numeric>

#include "render/kernels/kernels.h"

namespace fluxscope {
namespace {

// Chessboard distances to the nearest zero, up to a limit, one axis at a time.
void spreadDistances(std::vector<uint8_t>& distances, const VoxelShape& shape) {
    constexpr int limit = 8;
    size_t stride = 1;
    for (const int voxels : {shape.nx, shape.ny, shape.nz}) {
        const size_t span = stride * bricksAcross(voxels);
        const std::vector<uint8_t> from = distances;
        for (size_t start = 0; start < from.size(); start += span) {
            const uint8_t* source = &from[start];
            uint8_t* target = &distances[start];
            for (uint8_t away = 1; away < limit && away * stride < span; ++away) {
                const size_t shift = away * stride;
                for (size_t n = 0; n < span - shift; ++n)
                    target[n] = std::min(target[n], std::max(source[n + shift], away));
                for (size_t n = shift; n < span; ++n)
                    target[n] = std::min(target[n], std::max(source[n - shift], away));
            }
        }
        stride = span;
    }
    for (uint8_t& distance : distances) distance = std::min<uint8_t>(distance, limit);
}

}  // namespace

const Quad* TransferTable::assign(std::span<const Quad> entries) {
    std::vector<Quad> table(1);
    table.insert(table.end(), entries.begin(), entries.end());
    return table_.assign(table) + 1;
}

LiveVolume::LiveVolume(Backend backend)
    : backend_(backend), shades_(backend), corners_(backend), transfer_(backend), clearance_(backend) {}

void LiveVolume::blend(Step before, Step after, float share, double low, double high) {
    const double shadePerValue = (lastShade - firstShade) / (high - low);
    const auto scaled = [&](Step from) {
        const double perCode = from.step->valuePerCode() * shadePerValue;
        return BlendSteps::Step{
            from.codes, static_cast<float>(perCode),
            static_cast<float>(firstShade + (from.step->low - low) * shadePerValue - perCode)};
    };
    shape_ = before.step->shape;
    const BlendSteps blending = {scaled(before), scaled(after), share, shades_.resize(shape_.size()),
                                 static_cast<int>(shape_.size())};
    dispatch(backend_, RenderKernel(blending));
    dispatch(backend_, RenderKernel(PackCorners{shades_.data(), corners_.resize(shape_.size()), shape_}));

    bricks_.assign(before.step->bricks.size(), {transferEntries, -1});
    for (const auto& [step, scale] :
         {std::pair(before.step, blending.before), std::pair(after.step, blending.after)}) {
        const auto entryOf = [&scale](uint16_t code, float rounding) {
            const float shade = code * scale.shadePerCode + scale.shadeOfZero + rounding;
            return static_cast<int>(std::clamp(shade, firstShade, lastShade) - firstShade) * 2;
        };
        for (size_t brick = 0; brick < bricks_.size(); ++brick) {
            const auto [least, greatest] = step->bricks[brick];
            if (least > greatest) continue;
            bricks_[brick] = {std::min(bricks_[brick].first, entryOf(least, 0)),
                              std::max(bricks_[brick].last, entryOf(greatest, 1))};
        }
    }
    entryShows_.clear();
}

Medium LiveVolume::medium(const Space& space, const Bounds& clip, std::span<const Quad> transfer) {
    std::vector<bool> shows;
    for (const Quad& entry : transfer) shows.push_back(entry.w > 0);
    if (shows != entryShows_) {
        std::vector<int> showingBefore(shows.size() + 1);
        for (size_t entry = 0; entry < shows.size(); ++entry)
            showingBefore[entry + 1] = showingBefore[entry] + shows[entry];
        std::vector<uint8_t> distances(bricks_.size());
        std::ranges::transform(bricks_, distances.begin(), [&](EntryRange range) {
            return range.first <= range.last && showingBefore[range.last + 1] > showingBefore[range.first]
                       ? 0
                       : UINT8_MAX;
        });
        spreadDistances(distances, shape_);
        clearance_.assign(distances);
        entryShows_ = shows;
    }
    return {space, voxels(), transfer_.assign(transfer), clearance_.data(), clip, worldBounds(space, clip)};
}

}  // namespace fluxscope
