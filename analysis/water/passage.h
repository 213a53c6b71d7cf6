// What flows through a line or a set of faces, layer by layer.
#pragma once

#include "analysis/water/ocean.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {

// Through one layer of one segment.
struct Throughflow {
    size_t segment = 0;
    double topM = 0;
    double bottomM = 0;
    double volumeSv = 0;
    double carbonTgPerYear = NAN;  // where the concentration is missing
};

class Passage {
public:
    // With native velocities on a C-grid. On any other, a face has the mean of its two cells, and is a wall
    // if either is land.
    Passage(const Ocean& ocean, std::span<const Face> faces);

    // Currents are interpolated to the line itself. Positive is to its right.
    Passage(const Ocean& ocean, std::span<const LinePiece> pieces);

    struct Segment {
        LonLat middle;
        double distanceM = 0;
        std::array<double, 2> widthsM{};  // what each component is multiplied by
    };
    const std::vector<Segment>& segments() const { return segments_; }

    // Velocity, thickness and concentration are multiplied at each step, so that a mean holds their eddies.
    void forEach(int step, const std::function<void(const Throughflow&)>& visit) const;

    double bytesPerStep() const;

private:
    explicit Passage(const Ocean& ocean);

    std::vector<Segment> segments_;
    std::vector<Sampler> velocities_;
    std::vector<Sampler> edges_;       // one if the components share it
    std::optional<Sampler> farEdges_;  // between fixed levels, a face is as deep as its shallower cell
    std::optional<Sampler> carbon_;
    DepthSpan span_;
    double tgPerYear_;  // of 1 m³/s at 1 mmol m⁻³
};

}  // namespace fluxscope
