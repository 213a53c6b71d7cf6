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

inline Parameter meanTimeParameter() { return timeParameter("the mean of all steps"); }

inline Parameter depthParameter() {
    return {.name = "depth",
            .type = Parameter::Type::Number,
            .help = "Depth below mean sea level, linear between levels. Default: the top level",
            .unit = "m"};
}

inline Parameter regionParameter() {
    return {
        .name = "region",
        .type = Parameter::Type::Region,
        .help =
            "A box W,S,E,N, the corners of a polygon, the name of a sea, or a file of polygons or a mask as "
            "FILE[:FEATURE]. Default: the whole grid",
        .repeats = true};
}

inline Parameter lineParameter(bool required) {
    return {.name = "line",
            .type = Parameter::Type::Line,
            .help = "Places along a line, which runs straight between them on a plain map",
            .required = required};
}

inline Parameter numberParameter(std::string name, std::string help, std::string unit,
                                 std::string fallback = "", std::optional<double> least = {},
                                 std::optional<double> most = {}) {
    return {std::move(name), Parameter::Type::Number, std::move(help), std::move(fallback),
            false,           std::move(unit),         least,           most};
}

// The first choice is the default.
inline Parameter choiceParameter(std::string name, std::string help, std::vector<std::string> choices) {
    return {.name = std::move(name),
            .type = Parameter::Type::Choice,
            .help = std::move(help),
            .fallback = choices[0],
            .choices = std::move(choices)};
}

inline Parameter withHelp(Parameter parameter, std::string help) {
    parameter.help = std::move(help);
    return parameter;
}

inline Parameter allDepthsParameter() {
    return withHelp(depthParameter(),
                    "Depth below mean sea level, linear between levels. Default: all levels");
}

inline Parameter trustParameter() {
    return {.name = "trust",
            .type = Parameter::Type::Flag,
            .help = "Contact the hosts that a workspace from someone else names"};
}

inline Parameter gapsParameter() {
    return {.name = "gaps",
            .type = Parameter::Type::Choice,
            .help = "Sum only what is observed, or fill gaps with its mean. Needed under 95% coverage",
            .choices = {"observed", "scale"}};
}

inline Parameter leastCountParameter() {
    return {.name = "least",
            .type = Parameter::Type::Integer,
            .help = "The values that a cell needs for a mean",
            .fallback = "1",
            .least = 1,
            .most = 1e9};
}

inline Parameter required(Parameter parameter) {
    parameter.required = true;
    return parameter;
}

}  // namespace fluxscope
