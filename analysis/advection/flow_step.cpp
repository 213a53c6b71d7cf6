#include "analysis/advection/flow_step.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/device/lanes.h"

namespace fluxscope {
namespace {

// Metres east and north of `origin` in its tangent plane. Unlike differences of longitude, it holds at a
// pole.
std::array<double, 2> offsetM(LonLat origin, LonLat place) {
    const double lat = place.lat * radiansPerDegree;
    const double originLat = origin.lat * radiansPerDegree;
    const double lon = (place.lon - origin.lon) * radiansPerDegree;
    return {earthRadiusM * std::cos(lat) * std::sin(lon),
            earthRadiusM *
                (std::cos(originLat) * std::sin(lat) - std::sin(originLat) * std::cos(lat) * std::cos(lon))};
}

Quad cellsPerMetreAt(GridPoint node, const std::function<LonLat(GridPoint)>& position) {
    constexpr double h = 0.01;
    const LonLat origin = position(node);
    const auto slope = [&](double di, double dj) {
        const auto ahead = offsetM(origin, position({node.i + di, node.j + dj}));
        const auto behind = offsetM(origin, position({node.i - di, node.j - dj}));
        return std::array{(ahead[0] - behind[0]) / (2 * h), (ahead[1] - behind[1]) / (2 * h)};
    };
    const auto [eastPerI, northPerI] = slope(h, 0);
    const auto [eastPerJ, northPerJ] = slope(0, h);
    const double area = eastPerI * northPerJ - eastPerJ * northPerI;
    if (!(std::abs(area) > 1e-3)) return {};  // in a hole of the grid
    return {static_cast<float>(northPerJ / area), static_cast<float>(-eastPerJ / area),
            static_cast<float>(-northPerI / area), static_cast<float>(eastPerI / area)};
}

}  // namespace

FlowGrid::FlowGrid(FlowWindow window, bool wraps, const std::function<LonLat(GridPoint)>& position)
    : window_(window), wraps_(wraps), cellsPerMetre_(static_cast<size_t>(window.nx) * window.ny) {
    parallelEach(window.ny, [&](int j) {
        for (int i = 0; i < window.nx; ++i) {
            GridPoint node = {1.0 * window.firstI + i, 1.0 * window.firstJ + j};
            // A row on a pole takes its directions from just beside it.
            const auto isOnPole = [&](double di) {
                return std::abs(position({node.i + di, node.j}).lat) > 89.9999;
            };
            if ((j == 0 || j + 1 == window.ny) && isOnPole(0) && isOnPole(0.4))
                node.j += j == 0 ? 0.25 : -0.25;
            cellsPerMetre_[j * window.nx + i] = cellsPerMetreAt(node, position);
        }
    });
}

Array<Quad> FlowGrid::nodes(const Currents& currents, std::span<const int> levels, const ReadLevel& read,
                            const Progress& progress) const {
    const int nx = window_.nx;
    const int row = window_.nodesPerRow();
    Array<Quad> nodes(Backend::Host, window_.nodesPerLevel() * levels.size());
    const FieldInfo& info = currents.east->info();
    forEachRead(info, static_cast<int>(levels.size()), mapBox(info, 0), [&](int k) {
        progress.throwIfCancelled();
        std::vector<float> east(cellsPerMetre_.size());
        std::vector<float> north(east.size());
        std::vector<float> up(east.size());
        read(*currents.east, levels[k], east);
        read(*currents.north, levels[k], north);
        if (currents.up) read(*currents.up, levels[k], up);

        Quad* const level = nodes.data() + static_cast<size_t>(k) * window_.nodesPerLevel();
        for (int j = 0; j < window_.ny; ++j) {
            Quad* const line = level + (j + 1) * row + 1;
            for (int i = 0, n = j * nx; i < nx; ++i, ++n) {
                const Quad& m = cellsPerMetre_[n];
                line[i] = std::isfinite(east[n] + north[n])
                              ? Quad{m.x * east[n] + m.y * north[n], m.z * east[n] + m.w * north[n],
                                     std::isfinite(up[n]) ? -up[n] : 0, 1}
                              : Quad{};
            }
            line[-1] = line[wraps_ ? nx - 1 : 0];
            line[nx] = line[wraps_ ? 0 : nx - 1];
        }
        std::copy_n(level + row, row, level);
        std::copy_n(level + window_.ny * row, row, level + (window_.ny + 1) * row);
    });
    return nodes;
}

DrifterStore::DrifterStore(Backend backend, std::span<const Position> positions)
    : count_(static_cast<int>(positions.size())), pitch_(count_ + lanes::widestPacket), block_(backend) {
    std::vector<float> block(6 * pitch_);
    for (int n = 0; n < count_; ++n) {
        const auto& [at, depthM, adrift] = positions[n];
        const std::array parts = {std::floor(at.i), at.i - std::floor(at.i),
                                  std::floor(at.j), at.j - std::floor(at.j),
                                  depthM,           adrift ? 1.0 : 0.0};
        for (size_t part = 0; part < parts.size(); ++part)
            block[part * pitch_ + n] = static_cast<float>(parts[part]);
    }
    block_.assign(block);
}

Drifters DrifterStore::drifters() {
    float* const at = block_.data();
    return {at, at + pitch_, at + 2 * pitch_, at + 3 * pitch_, at + 4 * pitch_, at + 5 * pitch_};
}

std::vector<DrifterStore::Position> DrifterStore::positions() const {
    const std::vector<float> block = block_.toVector();
    std::vector<Position> positions(count_);
    for (int n = 0; n < count_; ++n) {
        const auto part = [&](int index) -> double { return block[index * pitch_ + n]; };
        positions[n] = {{part(0) + part(1), part(2) + part(3)}, part(4), part(5) > 0};
    }
    return positions;
}

}  // namespace fluxscope
