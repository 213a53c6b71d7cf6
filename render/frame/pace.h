// Finds the resolution at which moving pictures keep their frame rate.
#pragma once

#include <algorithm>
#include <array>

namespace fluxscope {

class Pace {
public:
    explicit Pace(double targetSeconds) : targetSeconds_(targetSeconds) {}

    // Of each side of the picture.
    double scale() const { return scales[level_]; }

    // It takes several frames in a row to change the scale: a change costs a redraw of the opaque scene, and
    // shows as a flicker.
    void record(double seconds) {
        const double finer = level_ > 0 ? scales[level_ - 1] / scale() : 1e3;
        slow_ = seconds > targetSeconds_ ? slow_ + 1 : 0;
        quick_ = seconds * finer * finer < 0.9 * targetSeconds_ ? quick_ + 1 : 0;
        if (slow_ < 3 && quick_ < 8) return;
        level_ = slow_ > 0 ? std::min(level_ + (seconds > 2 * targetSeconds_ ? 2 : 1), scales.size() - 1)
                           : level_ - 1;
        slow_ = quick_ = 0;
    }

private:
    static constexpr std::array scales = {1.0, 0.85, 0.7, 0.58, 0.48, 0.4, 0.33};

    double targetSeconds_;
    size_t level_ = 0;
    int slow_ = 0;
    int quick_ = 0;
};

}  // namespace fluxscope
