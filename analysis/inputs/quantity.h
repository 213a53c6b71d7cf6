// The physical quantities that operations take, and how a field comes to be in their units.
#pragma once

#include <string>
#include <vector>

#include "data/field/field.h"

namespace fluxscope {

struct Quantity {
    struct Span {
        double least;
        double most;
        bool holds(double value) const { return value >= least && value <= most; }
    };
    enum class Kind { Scaled, Temperature, Salinity, Carbon };

    const char* name = "";                   // for messages
    std::array<const char*, 2> spellings{};  // of its units, and perhaps of others that are common
    Span usual{};                            // if most values lie outside, their units are wrong
    Span possible{};                         // values outside count as missing
    Kind kind = Kind::Scaled;
    Span telling = {1, 0};  // a value in here shows that the field is something else

    std::string units() const { return spellings[0]; }
};

namespace quantities {

inline constexpr Quantity temperature = {
    "a temperature", {"degC", "K"}, {-3, 40}, {-5, 50}, Quantity::Kind::Temperature};
inline constexpr Quantity salinity = {"a salinity", {"1e-3"}, {0.1, 45}, {0, 70}, Quantity::Kind::Salinity};
inline constexpr Quantity pco2 = {"a partial pressure", {"uatm", "Pa"}, {80, 20'000}, {0, 1e5}};
inline constexpr Quantity pco2Error = {"a partial pressure", {"uatm", "Pa"}, {0, 1000}, {0, 1e4}};
inline constexpr Quantity moleFraction = {"a mole fraction", {"ppm", "mol mol-1"}, {150, 5000}, {0, 1e5}};
inline constexpr Quantity airPressure = {"an air pressure", {"hPa", "Pa"}, {850, 1100}, {500, 1200}};
inline constexpr Quantity wind = {"a speed", {"m s-1", "knots"},     {0, 40},
                                  {0, 120},  Quantity::Kind::Scaled, {-60, -2}};
inline constexpr Quantity windVariance = {"the square of a speed", {"m2 s-2"}, {0, 400}, {0, 1e4}};
inline constexpr Quantity fraction = {"a fraction", {"1", "percent"},       {0, 1.001},
                                      {0, 1.001},   Quantity::Kind::Scaled, {3, 100}};
inline constexpr Quantity perMass = {
    "an amount per mass", {"umol kg-1", "mmol m-3"}, {100, 10'000}, {0, 1e5}};
inline constexpr Quantity perVolume = {
    "an amount per volume", {"mmol m-3", "mg C L-1"}, {0, 1e5}, {0, 1e6}, Quantity::Kind::Carbon};
inline constexpr Quantity chlorophyll = {"a mass per volume", {"mg m-3", "kg m-3"}, {1e-3, 300}, {0, 1e4}};
inline constexpr Quantity absorption = {"an absorption", {"m-1"}, {0, 50}, {0, 1000}};
inline constexpr Quantity density = {"a density", {"kg m-3"}, {0, 1100}, {-10, 1100}};
inline constexpr Quantity elevation = {"a length", {"m"}, {-12'000, 12'000}, {-12'000, 12'000}};
inline constexpr Quantity discharge = {"a volume per time", {"m3 s-1", "km3 yr-1"}, {0, 1e6}, {0, 1e7}};

}  // namespace quantities

struct Conversion {
    double factor = 1;
    double offset = 0;
};

// Nothing if the units are not those of the quantity.
std::optional<Conversion> conversionTo(const Quantity& quantity, const std::string& units);

// False for °C, whose zero is arbitrary.
bool hasTrueZero(const FieldInfo& field);

// Throws, asking for the units, if they are not the quantity's or if the values do not fit them.
FieldPtr inUnitsOf(const Quantity& quantity, const FieldPtr& field);

class TextTable;

// A column, which is in the quantity's own units unless it says otherwise.
std::vector<double> columnIn(const Quantity& quantity, const TextTable& table,
                             const std::vector<std::string>& names);

}  // namespace fluxscope
