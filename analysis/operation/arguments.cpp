// Checks the values of an invocation against its declaration.
#include <algorithm>
#include <cmath>

#include "analysis/operation/operation.h"
#include "data/core/text.h"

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
            for (const std::string& each : arguments.list(name)) outlineFromText(each);
            break;
        case Parameter::Type::Line:
            arguments.line(name);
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

Arguments Arguments::with(const std::map<std::string, std::string>& more) const {
    Arguments all = *this;
    for (const auto& [name, value] : more) all.values_[name] = value;
    return all;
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

std::optional<double> Arguments::numberIfGiven(const std::string& name) const {
    return has(name) ? std::optional(number(name)) : std::nullopt;
}

std::vector<std::string> Arguments::list(const std::string& name) const { return split(text(name), "\n"); }

Path Arguments::line(const std::string& name) const {
    const std::vector<double> n = parseNumbers(text(name));
    Path path;
    for (size_t k = 0; k + 1 < n.size() && isLongitude(n[k]) && isLatitude(n[k + 1]); k += 2) {
        const double step = k == 0 ? n[0] : n[k] - n[k - 2];
        // A whole turn, or a long way to a longitude of 180 or more, is meant as it is written.
        const bool isAsWritten =
            k == 0 || std::abs(step) <= 180 || std::abs(step) == 360 ||
            (std::abs(step) < 270 && std::max(std::abs(n[k]), std::abs(n[k - 2])) >= 180);
        path.push_back(
            {(k == 0 ? 0 : path.back().lon) + (isAsWritten ? step : wrapLongitude(step)), n[k + 1]});
    }
    if (2 * path.size() != n.size() || path.size() < 2 || std::ranges::count(path, path[0]) == path.size())
        refuse(name, text(name), "give LON,LAT of two different places or more, in degrees");
    return path;
}

std::vector<Region> Arguments::regions() const {
    std::vector<Region> all;
    const std::vector<std::string> texts = list("region");
    for (const std::string& each : texts) {
        for (Region& region : regionsFromText(each, overrides_)) {
            if (region.name.empty() && texts.size() > 1) region.name = each;
            all.push_back(std::move(region));
        }
    }
    return all;
}

std::optional<Region> Arguments::region() const {
    return has("region") ? std::optional(united(regions())) : std::nullopt;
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
