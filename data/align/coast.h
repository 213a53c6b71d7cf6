// Carries a coarse field on to the coast of a finer grid.
#pragma once

#include <mutex>

#include "data/field/field.h"

namespace fluxscope {

class CoastExtension {
public:
    CoastExtension(std::shared_ptr<const Grid> from, std::shared_ptr<const Grid> to, double reachM)
        : from_(std::move(from)), to_(std::move(to)), reachM_(reachM) {}

    // `values` is the whole of `map` on the new grid. Where it is missing, it gets the value of the nearest
    // cell of `map` that has one, if that cell's centre is within reach of its own.
    void extend(std::span<const float> map, std::span<float> values);

private:
    struct Links {
        std::vector<bool> hasValue;                         // of the map that they were found for
        std::vector<std::pair<uint32_t, uint32_t>> copies;  // to a new cell, from an old one
    };
    Links linksFor(std::vector<bool> hasValue, std::span<const float> values) const;

    std::shared_ptr<const Grid> from_;
    std::shared_ptr<const Grid> to_;
    double reachM_;
    std::mutex mutex_;
    std::shared_ptr<const Links> last_;  // most fields have the same coast at every step
};

}  // namespace fluxscope
