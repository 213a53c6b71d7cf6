// Carries particles through a source's currents, on their native grid at full resolution.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/advection/flow_step.h"

namespace fluxscope {

// Throws, with what is needed, if the source has no currents.
const Currents& currentsOf(const Source& source);

// Half a typical cell at 1 m/s, and at most an hour.
double defaultStepSeconds(const Grid& grid);

// Currents on a mesh are interpolated to longitudes and latitudes at half the size of its finer cells. Others
// are returned as they are.
Currents onRowsAndColumns(const Currents& currents);

// It holds two time steps of the part of the grid that the particles can reach.
class Drift {
public:
    using Position = DrifterStore::Position;
    struct Settings {
        Backend backend = Backend::Host;
        double startSeconds = 0;  // in the currents' calendar
        double longestStepSeconds = 3600;
        size_t budgetBytes = SIZE_MAX;  // for the velocities
        double diffusivity = 0;         // in m²/s
        double verticalDiffusivity = 0;
        uint32_t seed = 0;
        uint32_t firstParticle = 0;  // the number of this one, among those of all parts
    };

    Drift(Currents currents, std::span<const Position> starts, const Settings& settings);

    // Forward or back. Outside the currents' first and last steps, those are held.
    void advanceTo(double seconds, const Progress& progress = {});
    std::vector<Position> positions() const { return store_.positions(); }

    // Reads the velocities for setting out toward that time, which advanceTo() would otherwise do.
    void prepareFor(double seconds, const Progress& progress = {});

private:
    struct Velocities {
        Array<Quad> nodes;
        double fastestI = 0;  // in cells a second
        double fastestJ = 0;
    };
    // A stretch of time between two steps of the currents.
    struct Leg {
        int before;
        int after;
        double end;
    };

    Leg legToward(double seconds) const;
    void chooseWindow(const FlowWindow& occupied);
    void load(const Leg& leg, const Progress& progress);
    // How long the particles are sure to stay in the window; it moves the window until that is `least` or
    // more.
    double secondsOfRoom(const Leg& leg, double least, const Progress& progress);

    Currents currents_;
    const Grid& grid_;
    Settings settings_;
    double now_;
    DrifterStore store_;
    std::vector<int> levels_;
    Array<float> depthsM_;
    std::array<float, 2> poles_ = {Flow().lowPoleJ, Flow().highPoleJ};
    int margin_ = 32;  // cells around the particles
    std::optional<FlowGrid> flowGrid_;
    Array<Quad> cellsPerMetre_;
    std::array<double, 2> widestWalk_{};  // along i and j in a step, in cells
    uint32_t stepsTaken_ = 0;
    std::map<int, Velocities> loaded_;  // by step
};

}  // namespace fluxscope
