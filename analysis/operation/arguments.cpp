// Checks the values of an invocation against its declaration.
#include <algorithm>
#include <cmath>

#include "analysis/operation/operation.h"
#include "data/core/text.h"
#include "data/grid/make_grid.h"

namespace fluxscope {
namespace {

[[noreturn]] void refuse(const std::string& name, const std::string& text, const std::string& remedy) {
    throw Error("--" + name + " cannot be '" + text + "'", remedy);
}

bool isLongitude(double value) { return std::abs(value) <= 360; }
bool isLatitude(double value) { return std::abs(value) <= 90; }

void checkNumber(const Parameter& parameter, const std::string& text, double value) {
    if (parameter.type == Parameter::Type::Integer && value != std::floor(value)) {
        refuse(parameter.name, text, "give a whole number");
    }
    if (parameter.least && value < *parameter.least) {
        refuse(parameter.name, text, "give at least " + numberText(*parameter.least));
    }
    if (parameter.most && value > *parameter.most) {
        refuse(parameter.name, text, "give at most " + numberText(*parameter.most));
    }
}

void checkValue(const Arguments& arguments, const Parameter& parameter) {
    const std::string& name = parameter.name;
    const std::string text = arguments.text(name);
    switch (parameter.type) {
        case Parameter::Type::Flag:
            if (text != "true") refuse(name, text, "give true or false");
            break;
        case Parameter::Type::Integer:
        case Parameter::Type::Number:
            checkNumber(parameter, text, arguments.number(name));
            break;
        case Parameter::Type::Choice:
            if (std::ranges::count(parameter.choices, text) == 0) {
                refuse(name, text, "choose one of " + join(parameter.choices));
            }
            break;
        case Parameter::Type::Place:
            arguments.place(name);
            break;
        case Parameter::Type::Region:
            arguments.region(name);
            break;
        case Parameter::Type::Size:
            arguments.size(name);
            break;
        default:  // only the source can tell whether a variable or a time exists
            break;
    }
}

}  // namespace

Arguments::Arguments(std::span<const Parameter> parameters, std::map<std::string, std::string> values)
    : values_(std::move(values)) {
    for (const auto& [name, value] : values_) {
        if (std::ranges::count(parameters, name, &Parameter::name) == 0) {
            throw Error("this command has no option --" + name, "see its --help");
        }
    }
    for (const Parameter& parameter : parameters) {
        std::string& value = values_[parameter.name];
        if (value.empty()) value = parameter.fallback;
        if (parameter.type == Parameter::Type::Flag && value == "false") value.clear();
        if (!value.empty()) {
            checkValue(*this, parameter);
        } else if (parameter.required) {
            throw Error("--" + parameter.name + " is required", "give it a value");
        }
    }
}

bool Arguments::has(const std::string& name) const { return !text(name).empty(); }

std::string Arguments::text(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::string() : found->second;
}

double Arguments::number(const std::string& name) const {
    const auto value = parseNumber(text(name));
    if (!value || !std::isfinite(*value)) refuse(name, text(name), "give a number");
    return *value;
}

Place Arguments::place(const std::string& name) const {
    const std::vector<double> n = parseNumbers(text(name));
    if (n.size() < 2 || n.size() > 3 || !isLongitude(n[0]) || !isLatitude(n[1]) || !std::isfinite(n.back())) {
        refuse(name, text(name), "give LON,LAT or LON,LAT,DEPTH in degrees and metres");
    }
    return {{wrapLongitude(n[0]), n[1]}, n.size() == 3 ? std::optional(n[2]) : std::nullopt};
}

std::optional<GeoBox> Arguments::region(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    const std::vector<double> n = parseNumbers(text(name));
    if (n.size() != 4 || !isLongitude(n[0]) || !isLatitude(n[1]) || !isLongitude(n[2]) || !isLatitude(n[3])) {
        refuse(name, text(name), "give WEST,SOUTH,EAST,NORTH in degrees");
    }
    const double width = n[2] >= n[0] ? n[2] - n[0] : wrapLongitude(n[2] - n[0], 0);
    if (n[1] >= n[3] || width == 0) {
        refuse(name, text(name),
               "give WEST,SOUTH,EAST,NORTH with south below north, and west apart from east");
    }
    // A box that is already in range is kept to the last digit.
    const bool inRange = std::abs(n[0]) <= 180 && std::abs(n[2]) <= 180;
    return inRange ? GeoBox{n[0], n[1], n[2], n[3]} : boxFrom(n[0], width, n[1], n[3]);
}

std::pair<int, int> Arguments::size(const std::string& name) const {
    const std::vector<double> n = parseNumbers(text(name), 'x');
    const auto fits = [](double side) { return side >= 16 && side <= 16384 && side == std::floor(side); };
    if (n.size() != 2 || !fits(n[0]) || !fits(n[1])) {
        refuse(name, text(name), "give WIDTHxHEIGHT, each from 16 to 16384 pixels");
    }
    return {n[0], n[1]};
}

}  // namespace fluxscope
