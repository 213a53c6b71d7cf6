// When a long wave first reaches each node of a grid, by fast marching (Sethian 1996).
#pragma once

#include <queue>

#include "data/core/progress.h"
#include "data/grid/node_grid.h"

namespace fluxscope {

class TravelTimes {
public:
    TravelTimes(const NodeGrid& nodes, std::vector<float> heightsM);

    // The nodes around the source get the times of straight paths. False if there is none through the sea.
    bool startAt(LonLat source);

    // The nodes of the rim get the times of the grid around, where its wave comes in.
    void continueFrom(const TravelTimes& outer);

    void march(const Progress& progress);

    const NodeGrid& nodes() const { return nodes_; }

    // These are in seconds, and NaN on land and where the wave does not come.
    std::vector<float> map() const;
    double at(LonLat place) const;

    // Of the nodes that the wave reaches, if one is within that distance.
    std::optional<LonLat> nearestReached(LonLat place, double withinM) const;

    // Of the nearest node.
    double depthAt(LonLat place) const;
    bool isSeaAt(LonLat place) const { return speeds_[nearestNode(place)] > 0; }

private:
    // The time of one axis's upwind difference, and the inverse of the distance that it is taken over.
    struct Upwind {
        double time = INFINITY;
        double perMetre = 0;
        double speed = 0;
    };

    // Past the edge, the one node that is always land.
    size_t nodeAt(int i, int j) const;
    size_t nearestNode(LonLat place) const;
    template <class Visit>
    void forNodesNear(LonLat place, double withinM, const Visit& visit) const;
    Upwind upwindOf(int i, int j, int di, int dj) const;
    void offer(size_t node, double time);
    void update(int i, int j);
    void updateAround(uint32_t node);

    NodeGrid nodes_;
    bool wraps_;
    double dyM_;
    std::vector<double> dxM_;  // of each row
    std::vector<float> speeds_;
    std::vector<double> times_;
    std::vector<bool> isFinal_;
    std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>>
        front_;  // a time's bits, and then its node
};

}  // namespace fluxscope
