#include "data/gdal/hdf_conventions.h"

#include <cmath>

#include "data/core/text.h"
#include "data/dataset/attributes.h"

namespace fluxscope {
namespace {

const Attribute* inAnyCase(const Attributes& attributes, const std::string& lowerName) {
    for (const auto& [name, attribute] : attributes) {
        if (lowerCase(name) == lowerName) return &attribute;
    }
    return nullptr;
}

void adopt(Attributes& attributes, const std::string& name, std::initializer_list<const char*> others) {
    for (const char* other : others) {
        if (const Attribute* found = inAnyCase(attributes, other)) attributes.emplace(name, *found);
    }
}

std::optional<double> numberOf(const Variable& variable, const std::string& name) {
    const Attribute* attribute = variable.attribute(name);
    return attribute && attribute->numbers.size() == 1 ? std::optional(attribute->numbers[0]) : std::nullopt;
}

void restatePacking(Variable& variable, HdfOrigin origin) {
    const double scale = numberOf(variable, "scale_factor").value_or(1);
    const double offset = numberOf(variable, "add_offset").value_or(0);
    const bool integers = !isReal(variable.type);
    const auto restate = [&](double factor, const std::string& how) {
        variable.attributes["scale_factor"] = numberAttribute({factor});
        variable.attributes["add_offset"] = numberAttribute({offset == 0 ? 0 : -offset * factor});
        variable.attributes[assumptionAttribute] = textAttribute(how);
    };
    // Integers are scaled to keep decimals. Nobody stores them to the nearest ten thousand.
    if (origin.eosGrid && integers && scale >= 10 && scale == std::pow(10, std::round(std::log10(scale)))) {
        restate(1 / scale, "Its scale_factor, " + numberText(scale) +
                               ", is taken to divide, as in MODIS land products.");
    } else if (origin.hdf4 && integers && offset != 0 && std::abs(offset) < 1) {
        variable.attributes[assumptionAttribute] = textAttribute(
            "Its add_offset is less than one stored step, so it is added after scaling, as in CF.");
    } else if (origin.hdf4 && offset != 0) {
        restate(scale, "Its values are taken to be " + numberText(scale, 7) + " * (stored - " +
                           numberText(offset, 7) + "), as HDF4 defines.");
    }
}

}  // namespace

void addTimeCoverage(Attributes& globals) {
    for (const auto& [name, stem] :
         {std::pair{"time_coverage_start", "rangebeginning"}, {"time_coverage_end", "rangeending"}}) {
        const Attribute* date = inAnyCase(globals, stem + std::string("date"));
        const Attribute* time = inAnyCase(globals, stem + std::string("time"));
        if (!date) continue;
        std::string clock = stem == std::string("rangeending") ? "23:59:59" : "00:00:00";
        if (time) clock = time->text;
        globals.emplace(name, textAttribute(date->text + "T" + clock + (clock.ends_with('Z') ? "" : "Z")));
    }
    adopt(globals, "time_coverage_start", {"startutc"});
    adopt(globals, "time_coverage_end", {"endutc"});
}

void restateAsCf(Variable& variable, HdfOrigin origin) {
    restatePacking(variable, origin);
    Attributes& attributes = variable.attributes;
    adopt(attributes, "units", {"units", "unit"});
    adopt(attributes, "long_name", {"long_name", "title"});
    adopt(attributes, "missing_value", {"missingvalue", "fillvalue", "fill"});
    adopt(attributes, "scale_factor", {"scalefactor", "slope"});
    adopt(attributes, "add_offset", {"offset", "intercept"});
    if (const auto range = attributes.find("valid_range"); range != attributes.end()) {
        const std::vector<double>& ends = range->second.numbers;
        // Bit fields give 0 and 255 as signed bytes.
        if (ends.size() != 2 || ends[0] > ends[1]) attributes.erase(range);
    }
}

}  // namespace fluxscope
