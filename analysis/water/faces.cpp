#include "analysis/water/faces.h"

#include <map>
#include <set>

#include "data/grid/sphere.h"

namespace fluxscope {
namespace {

// At (i + 0.5, j + 0.5).
using Corner = std::array<int, 2>;

int wrapped(const Grid& grid, int i) { return grid.wraps() ? (i % grid.nx() + grid.nx()) % grid.nx() : i; }

// The one that a step of one from a corner runs along.
Face faceFrom(const Grid& grid, Corner corner, int along, int step) {
    corner[along] += step > 0 ? 1 : 0;
    return {wrapped(grid, corner[0]), corner[1], 1 - along};
}

}  // namespace

std::array<double, 2> Face::normalM(const Grid& grid) const {
    const LonLat centre = grid.position(middle());
    const LonLat a = grid.position(ends()[0]);
    const LonLat b = grid.position(ends()[1]);
    const sphere::Frame frame = sphere::frameAt(centre);
    const sphere::Vector along = sphere::toVector(a) - sphere::toVector(b);
    double widthM = sphere::distanceM(a, b);
    // Between rows of a longitude-latitude grid, it follows the parallel.
    if (grid.kind() == Grid::Kind::Rectilinear && axis == 1)
        widthM = earthRadiusM * std::abs(wrapLongitude(a.lon - b.lon)) * radiansPerDegree *
                 std::cos(centre.lat * radiansPerDegree);
    const double east = dot(along, frame.north);
    const double north = -dot(along, frame.east);
    const auto centreAt = [&](double offset) {
        return sphere::toVector(
            grid.position({middle().i + (axis == 0 ? offset : 0), middle().j + (axis == 1 ? offset : 0)}));
    };
    const sphere::Vector across = centreAt(0.25) - centreAt(-0.25);
    const double scale = std::copysign(widthM / std::hypot(east, north),
                                       east * dot(across, frame.east) + north * dot(across, frame.north));
    return std::isfinite(scale) ? std::array{east * scale, north * scale} : std::array{0.0, 0.0};
}

std::vector<Face> facesAlong(const Grid& grid, const Path& line) {
    std::vector<LinePiece> points = piecesOf(line, typicalCellSideM(grid) / 8, 1'000'000);
    points.insert(points.begin(), {line.front()});
    points.push_back({line.back(), 0, 0, points.back().distanceM});
    std::vector<Face> faces;
    std::optional<Corner> corner;
    for (const LinePiece& point : points) {
        const std::optional<GridPoint> at = grid.locate(point.middle);
        if (!at) {
            corner.reset();
            continue;
        }
        // Rounding must not toss a line through the centres of cells from one side of them to the other.
        Corner next = {static_cast<int>(std::floor(at->i + 1e-3)),
                       static_cast<int>(std::floor(at->j + 1e-3))};
        if (corner && grid.wraps())
            next[0] = (*corner)[0] + static_cast<int>(std::remainder(next[0] - (*corner)[0], grid.nx()));
        // A leap is a fold of the grid, or a hole.
        if (!corner || std::abs(next[0] - (*corner)[0]) + std::abs(next[1] - (*corner)[1]) > 64)
            corner = next;
        while (*corner != next) {
            const int along = std::abs(next[0] - (*corner)[0]) >= std::abs(next[1] - (*corner)[1]) ? 0 : 1;
            const int step = next[along] > (*corner)[along] ? 1 : -1;
            Face face = faceFrom(grid, *corner, along, step);
            const auto vectorAt = [&] {
                return sphere::toVector(grid.position({(*corner)[0] + 0.5, (*corner)[1] + 0.5}));
            };
            const sphere::Vector from = vectorAt();
            (*corner)[along] += step;
            const sphere::Vector way = vectorAt() - from;
            const sphere::Frame frame = sphere::frameAt(grid.position(face.middle()));
            const auto [east, north] = face.normalM(grid);
            face.sign = east * dot(way, frame.north) - north * dot(way, frame.east) > 0 ? 1 : -1;
            face.distanceM = point.distanceM;
            const bool turnsBack = !faces.empty() && faces.back().i == face.i && faces.back().j == face.j &&
                                   faces.back().axis == face.axis;
            turnsBack ? faces.pop_back() : faces.push_back(face);
        }
    }
    return faces;
}

std::vector<std::vector<Face>> facesAround(const Grid& grid, std::span<const Side> cells, Side beyond) {
    const auto sideOf = [&](int i, int j) {
        i = wrapped(grid, i);
        return i < 0 || j < 0 || i >= grid.nx() || j >= grid.ny()
                   ? beyond
                   : cells[static_cast<size_t>(j) * grid.nx() + i];
    };
    // Each runs from corner to corner with the inside on the same hand.
    std::multimap<Corner, std::pair<Face, Corner>> steps;
    std::set<Corner> arrivals;
    for (int j = -1; j < grid.ny(); ++j) {
        for (int i = grid.wraps() ? 0 : -1; i < grid.nx(); ++i) {
            for (const int axis : {0, 1}) {
                const Side own = sideOf(i, j);
                const Side next = sideOf(i + 1 - axis, j + axis);
                if (own == next || own == Side::Neither || next == Side::Neither) continue;
                const Face face = {i, j, axis, next == Side::Inside ? 1 : -1};
                Corner from = {wrapped(grid, i - axis), j - (1 - axis)};
                Corner to = {i, j};
                if ((face.sign > 0) != (axis == 0)) std::swap(from, to);
                steps.emplace(from, std::pair(face, to));
                arrivals.insert(to);
            }
        }
    }
    // Chains that have ends come before rings.
    std::vector<Corner> starts;
    for (const auto& [from, step] : steps) starts.push_back(from);
    std::ranges::stable_partition(starts, [&](Corner corner) { return !arrivals.contains(corner); });
    std::vector<std::vector<Face>> chains;
    for (const Corner start : starts) {
        std::vector<Face> chain;
        for (auto step = steps.find(start); step != steps.end();) {
            auto [face, to] = steps.extract(step).mapped();
            if (!chain.empty())
                face.distanceM =
                    chain.back().distanceM +
                    sphere::distanceM(grid.position(chain.back().middle()), grid.position(face.middle()));
            chain.push_back(face);
            step = steps.find(to);
        }
        if (!chain.empty()) chains.push_back(std::move(chain));
    }
    return chains;
}

std::vector<Path> outlinesOf(const Grid& grid, std::span<const Face> faces) {
    std::vector<Path> paths;
    const auto meet = [](LonLat a, LonLat b) {
        return std::abs(wrapLongitude(a.lon - b.lon)) + std::abs(a.lat - b.lat) < 1e-7;
    };
    for (const Face& face : faces) {
        const LonLat a = grid.position(face.ends()[0]);
        const LonLat b = grid.position(face.ends()[1]);
        if (!paths.empty() && paths.back().size() == 2 &&
            (meet(paths.back()[0], a) || meet(paths.back()[0], b)))
            std::ranges::reverse(paths.back());
        if (!paths.empty() && (meet(paths.back().back(), a) || meet(paths.back().back(), b))) {
            paths.back().push_back(meet(paths.back().back(), a) ? b : a);
        } else {
            paths.push_back({a, b});
        }
    }
    for (Path& path : paths) path = continuous(path);
    return paths;
}

}  // namespace fluxscope
