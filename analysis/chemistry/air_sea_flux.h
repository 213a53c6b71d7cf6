// The air-sea flux as a lazy field, which adds up its budgets as it is read: writing it then takes only one
// pass.
#pragma once

#include <mutex>
#include <nlohmann/json_fwd.hpp>

#include "analysis/chemistry/seawater.h"
#include "analysis/sums/covers.h"

namespace fluxscope {

// All on one grid with the same steps, and in the units of their quantities.
struct FluxInputs {
    FieldPtr sea;
    FieldPtr air;
    FieldPtr pressure;
    FieldPtr temperature;
    FieldPtr salinity;
    FieldPtr ice;
    FieldPtr wind;       // with the wind terms as its levels
    FieldPtr pco2Error;  // may be null
    bool seaIsFugacity = false;
    bool airIsMoleFraction = false;
    size_t transferVelocity = 0;
};

// A field whose levels are the wind terms of each step. `variance` may be null.
FieldPtr windTermsField(const FieldPtr& speed, const FieldPtr& variance, bool isRayleigh);

// Of one region, as means over time.
struct FluxTotals {
    std::array<double, transferVelocities.size()> fluxTimesM2{};
    double errorTimesM2 = 0;
    double velocityCmPerHour = 0;
    double areaM2 = 0;
    double domainM2 = 0;  // of the cells that ever have a value in the sea
    double seaM2 = 0;     // of those that have one
    std::array<double, 6>
        lostM2{};  // of that, for want of air, pressure, temperature, salinity, ice and wind
};

class AirSeaFlux {
public:
    AirSeaFlux(FluxInputs inputs, CoversPtr covers);

    // Gives the flux, and then its error if there is one of pCO2.
    void read(const Box& box, std::span<float> values);

    // For each region, once all of its cells and steps have been read.
    std::vector<FluxTotals> totals() const;

    // To add up what other processes have read. It forgets the sums that it hands over.
    nlohmann::json handOver();
    void takeOver(const nlohmann::json& sums);

private:
    // The sums of a box, by term and region (fastest).
    using Sums = std::vector<MapSums>;
    void readStep(const Box& box, float* flux, float* error);

    FluxInputs inputs_;
    CoversPtr covers_;
    mutable std::mutex mutex_;
    std::map<std::array<int, 3>, Sums>
        sums_;  // by step, row and column, so that they are added in a fixed order
    std::vector<int8_t> seen_;
};

}  // namespace fluxscope
