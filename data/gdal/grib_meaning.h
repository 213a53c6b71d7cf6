// What one GRIB field is: its variable, its level and its time.
#pragma once

#include <optional>

#include "data/dataset/dataset.h"

class GDALRasterBand;

namespace fluxscope {

struct GribMeaning {
    std::string name;  // depends on the field alone, so that it is the same in every file of a series
    Attributes attributes;
    enum class Vertical { None, Pressure, Depth } vertical = Vertical::None;
    double level = 0;  // Pa or m
    double start = 0;  // seconds since 1970; the end too, unless it is a mean, a sum or the like
    double end = 0;
};

GribMeaning gribMeaning(GDALRasterBand& band);

}  // namespace fluxscope
