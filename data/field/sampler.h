// Reads a field at a fixed set of places.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

class Sampler {
public:
    // Which of a stencil's cells must have a value. The first is the one that holds the place.
    enum class Needs { Any, First, All };

    // A stencil with no weights gives no value.
    Sampler(FieldPtr field, std::vector<Stencil> stencils, Needs needs);

    // Interpolates linearly. A place on land, or outside the grid, has no value.
    Sampler(const FieldPtr& field, std::span<const LonLat> places, Needs needs = Needs::First);

    bool reachesGrid() const { return box_.i.count > 0; }
    std::vector<float> read(int step, int level) const;

    // Each level of a step, on all cores.
    std::vector<std::vector<float>> readLevels(int step) const;

    double bytesPerStep() const;

private:
    FieldPtr field_;
    std::vector<Stencil> stencils_;  // within the box
    Needs needs_;
    Box box_;
};

// A short piece of a line.
struct LinePiece {
    LonLat middle;
    double eastM = 0;
    double northM = 0;
    double distanceM = 0;  // of its middle from the line's start
};

// At most that long, unless there would be more than `mostPieces`.
std::vector<LinePiece> piecesOf(const Path& line, double longestM, int mostPieces);

std::vector<LonLat> middlesOf(std::span<const LinePiece> pieces);

}  // namespace fluxscope
