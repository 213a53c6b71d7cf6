// The parameters that many operations share, so that each is spelled and explained once.
#pragma once

#include "analysis/operation/operation.h"

namespace fluxscope {

inline Parameter variableParameter() {
    return {.name = "var",
            .type = Parameter::Type::Variable,
            .help = "The variable; may be left out where only one fits"};
}

inline Parameter timeParameter(const std::string& byDefault = "all steps") {
    return {.name = "time",
            .type = Parameter::Type::Time,
            .help =
                "A step from 0, a date such as 2010-07, or an inclusive range such as 2000/2014. Four "
                "digits are a year, and step:2004 is a step. Default: " +
                byDefault};
}

inline Parameter depthParameter() {
    return {.name = "depth",
            .type = Parameter::Type::Number,
            .help = "Depth below mean sea level, linear between levels. Default: the top level",
            .unit = "m"};
}

inline Parameter regionParameter() {
    return {.name = "region",
            .type = Parameter::Type::Region,
            .help = "A box in degrees; west greater than east crosses the dateline. Default: the whole grid"};
}

}  // namespace fluxscope
