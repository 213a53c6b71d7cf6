// The relief of land and sea floor, and the outermost grid that is laid over it.
#pragma once

#include "analysis/operation/operation.h"
#include "data/grid/node_grid.h"

namespace fluxscope {

inline constexpr double gravity = 9.81;  // m s-2

// Where the relief is missing is land.
inline bool isSea(float heightM) { return heightM < 0; }

Parameter reliefParameter();
Parameter periodParameter();

class SeaFloor {
public:
    // That of --var. Throws, with the questions, unless its units and its sign are known.
    SeaFloor(const Source& source, const Arguments& arguments);

    const FieldPtr& heights() const { return heights_; }  // in metres, positive up
    LonLat step() const { return step_; }

    // By Lagrange's polynomials.
    FieldPtr on(const NodeGrid& nodes) const;
    // The same, but land wherever the relief's own cell is.
    std::vector<float> heightsOn(const NodeGrid& nodes) const;

    // Over --region, at --step. That is by default the relief's own times a power of 3: the largest that
    // `suits`.
    NodeGrid outerGrid(const Arguments& arguments,
                       const std::function<bool(LonLat step, double nodeCount)>& suits) const;

private:
    FieldPtr heights_;
    LonLat step_;
    LonLat anchor_;  // one of its own nodes
};

}  // namespace fluxscope
