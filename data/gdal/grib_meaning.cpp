#include "data/gdal/grib_meaning.h"

#include <gdal_priv.h>

#include <algorithm>

#include "data/core/text.h"
#include "data/dataset/attributes.h"
#include "data/time/calendar.h"

namespace fluxscope {
namespace {

std::string item(GDALRasterBand& band, const char* key) {
    const char* value = band.GetMetadataItem(key);
    return value ? value : "";
}

std::string between(const std::string& text, char open, char close) {
    const size_t first = text.find(open);
    const size_t last = first == std::string::npos ? first : text.find(close, first + 1);
    return last == std::string::npos ? "" : text.substr(first + 1, last - first - 1);
}

bool among(int number, std::initializer_list<int> numbers) { return std::ranges::count(numbers, number) > 0; }

// The values of the product definition template; GRIB1 has none.
struct Product {
    int number = -1;
    std::vector<double> values;

    std::string text(size_t k) const { return k < values.size() ? numberText(values[k], 12) : ""; }
};

// The tables write kg/(m^2*s).
std::string plainUnits(std::string units) {
    const std::string lower = lowerCase(units);
    if (lower == "fraction" || lower == "proportion" || lower == "non-dim" || lower == "numeric") return "1";
    if (units == "gpm") return "m";
    if (units == "-" || contains(units, "=") || contains(lower, "table")) return "";
    const size_t divisor = units.find("/(");
    if (divisor == std::string::npos || !units.ends_with(')')) return units;
    return units.substr(0, divisor + 1) +
           join(split(units.substr(divisor + 2, units.size() - divisor - 3), " *"), "/");
}

// GDAL describes a level as 1000-0[m] HTGL="Specified height level above ground".
void addLevel(GribMeaning& meaning, const std::string& description, std::string& longName) {
    const std::string level = description.substr(0, description.find('['));
    const std::string units = between(description, '[', ']');
    const std::vector<std::string> words = split(description.substr(description.find(']') + 1), " =");
    const std::string type = words.empty() ? "" : words[0];
    const auto number = parseNumber(level);
    const bool plainUnit = units == "m" || units == "cm" || units == "Pa" || units == "hPa" || units == "K";
    if (number && type == "ISBL" && units.ends_with("Pa")) {
        meaning.vertical = GribMeaning::Vertical::Pressure;
        meaning.level = *number * (units == "hPa" ? 100 : 1);
        meaning.name += "_isobaric";
    } else if (number && type == "DBSL" && units == "m") {
        meaning.vertical = GribMeaning::Vertical::Depth;
        meaning.level = *number;
        meaning.name += "_depth";
    } else {
        const bool numbered = level != "0" || units != "-";
        const std::string value = level + (plainUnit ? units : "");
        if (type != "HTGL") meaning.name += "_" + (type == "SFC" ? "surface" : lowerCase(type));
        if (numbered) meaning.name += "_" + value;
        const std::string kind = between(description, '"', '"');
        longName += kind.empty() ? "" : " (" + kind + (numbered ? ", " + value : "") + ")";
    }
}

// Means over 3 and over 6 hours overlap, and make no one series. So the length is in the name.
void addPeriod(GribMeaning& meaning, const Product& product) {
    const std::vector<double>& values = product.values;
    // These templates end with the period's end, the count of ranges, one more number, and six to a range.
    if (!among(product.number, {8, 9, 10, 11, 12, 42, 43, 46, 47, 61}) || values.size() < 14) return;
    int process = -1;
    if (const auto tail = values.end() - 14; tail[6] == 1) {
        const Date end{static_cast<int>(tail[0]), static_cast<int>(tail[1]), static_cast<int>(tail[2]),
                       tail[3] * 3600 + tail[4] * 60 + tail[5]};
        if (exists(Calendar::ProlepticGregorian, end))
            meaning.end = toSeconds(Calendar::ProlepticGregorian, end);
        process = static_cast<int>(tail[8]);
    }
    constexpr std::array methods{"mean", "sum", "maximum", "minimum"};  // code table 4.10
    const bool known = process >= 0 && process < methods.size();
    if (known) meaning.attributes["cell_methods"] = textAttribute(std::string("time: ") + methods[process]);
    const double hours = (meaning.end - meaning.start) / 3600;
    const std::string other = process < 0 || process == 255 ? "over" : "statistic" + std::to_string(process);
    meaning.name += "_" + (known ? methods[process] : other);
    meaning.name += hours >= 28 * 24 && hours <= 31 * 24 ? "_month" : "_" + numberText(hours, 6) + "h";
}

// What else tells apart fields of one parameter.
std::string variantOf(const Product& product) {
    std::string variant;
    if (among(product.number, {40, 41, 42, 43})) variant += "_constituent" + product.text(2);
    if (among(product.number, {1, 11, 60, 61})) variant += "_member" + product.text(16);
    if (among(product.number, {41, 43})) variant += "_member" + product.text(17);
    if (among(product.number, {2, 12})) variant += "_ensemble" + product.text(15);
    if (among(product.number, {6, 10})) variant += "_percentile" + product.text(15);
    return variant;
}

}  // namespace

GribMeaning gribMeaning(GDALRasterBand& band) {
    const Product product{static_cast<int>(parseNumber(item(band, "GRIB_PDS_PDTN")).value_or(-1)),
                          parseNumbers(trimmed(item(band, "GRIB_PDS_TEMPLATE_ASSEMBLED_VALUES")), ' ')};
    GribMeaning meaning{.name = item(band, "GRIB_ELEMENT")};
    const std::string comment = item(band, "GRIB_COMMENT");
    std::string longName(trimmed(comment.substr(0, comment.rfind('['))));
    // GDAL turns some names into APCP06, "06 hr Total precipitation".
    if (const size_t hours = longName.find(" hr ");
        hours != std::string::npos && meaning.name.ends_with(longName.substr(0, hours))) {
        meaning.name.resize(meaning.name.size() - hours);
        longName.erase(0, hours + 4);
    }
    if (meaning.name == "unknown" || meaning.name.empty()) {
        const std::string discipline = item(band, "GRIB_DISCIPLINE");
        meaning.name = "parameter_" + discipline.substr(0, discipline.find('(')) + "_" + product.text(0) +
                       "_" + product.text(1);
    }
    addLevel(meaning, band.GetDescription(), longName);

    const auto seconds = [&](const char* key) { return parseNumber(item(band, key)).value_or(0); };
    meaning.end = seconds("GRIB_VALID_TIME");
    meaning.start =
        product.number < 0 ? meaning.end : seconds("GRIB_REF_TIME") + seconds("GRIB_FORECAST_SECONDS");
    addPeriod(meaning, product);
    meaning.start = std::min(meaning.start, meaning.end);
    meaning.name += variantOf(product);
    std::ranges::replace(meaning.name, '.', 'p');  // in --set, a point ends the name
    std::ranges::replace_if(meaning.name, [](unsigned char c) { return !std::isalnum(c) && c != '-'; }, '_');

    meaning.attributes["long_name"] = textAttribute(longName);
    const std::string units = plainUnits(between(item(band, "GRIB_UNIT"), '[', ']'));
    if (!units.empty()) meaning.attributes["units"] = textAttribute(units);
    return meaning;
}

}  // namespace fluxscope
