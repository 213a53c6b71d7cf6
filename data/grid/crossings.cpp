#include "data/grid/crossings.h"

#include <array>
#include <cmath>
#include <map>
#include <set>

namespace fluxscope {
namespace {

// Twice the number of its first node, and 1 more if it runs down.
using Edge = int;

// For each edge that a line crosses, the next. Lines keep the higher values on one side, so each edge has at
// most one.
std::map<Edge, Edge> linksOf(std::span<const float> values, int nx, float level) {
    std::map<Edge, Edge> next;
    for (int node = 0; node < std::ssize(values) - nx; ++node) {
        if (node % nx == nx - 1) continue;
        // Clockwise; each edge follows its corner.
        const std::array corners = {values[node], values[node + 1], values[node + nx + 1], values[node + nx]};
        const std::array edges = {2 * node, 2 * (node + 1) + 1, 2 * (node + nx), 2 * node + 1};
        const float sum = corners[0] + corners[1] + corners[2] + corners[3];
        const auto isHigh = [&](int corner) { return corners[corner % 4] >= level; };
        for (int side = 0; side < 4 && !std::isnan(sum); ++side) {
            if (isHigh(side) || !isHigh(side + 1)) continue;
            // At a saddle, the middle says which pair of corners is joined.
            const int turn = sum / 4 >= level ? 3 : 1;
            int out = (side + turn) % 4;
            while (!isHigh(out) || isHigh(out + 1)) out = (out + turn) % 4;
            next[edges[side]] = edges[out];
        }
    }
    return next;
}

}  // namespace

std::vector<std::vector<Crossing>> crossingsOf(std::span<const float> values, int nx, float level) {
    std::map<Edge, Edge> next = linksOf(values, nx, level);
    std::vector<std::vector<Crossing>> lines;
    const auto follow = [&](Edge edge) {
        std::vector<Crossing>& line = lines.emplace_back();
        while (true) {
            line.push_back({edge / 2, edge / 2 + (edge % 2 == 0 ? 1 : nx)});
            const auto link = next.extract(edge);
            if (!link) return;
            edge = link.mapped();
        }
    };
    std::set<Edge> starts;
    for (const auto [from, to] : next) starts.insert(from);
    for (const auto [from, to] : next) starts.erase(to);
    for (const Edge start : starts) follow(start);
    while (!next.empty()) follow(next.begin()->first);
    return lines;
}

}  // namespace fluxscope
