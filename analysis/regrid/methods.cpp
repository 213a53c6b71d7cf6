#include "analysis/regrid/methods.h"

#include "data/core/text.h"
#include "data/units/carbon_flux.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// In the order of Resampling.
constexpr std::array methodNames = {"nearest", "bilinear", "conservative", "lagrange"};

bool isFlux(const FieldInfo& field) {
    return looksLikeCarbonFlux(field) || contains(field.standardName, "_flux") ||
           std::ranges::any_of(std::array{"g m-2 s-1", "W m-2"}, [&](const char* units) {
               return conversionFactor(field.units, units).has_value();
           });
}

bool hasFlags(const FieldInfo& field) {
    return field.attributes.contains("flag_values") || field.attributes.contains("flag_meanings");
}

bool mayBeRelief(const FieldInfo& field) {
    return field.stepCount() * field.levelCount() == 1 &&
           (field.units.empty() || conversionFactor(field.units, "m"));
}

}  // namespace

Parameter stepParameter(const std::string& help) {
    return {.name = "step", .help = help + ": degrees, or minutes or seconds of arc as in 2min or 15sec"};
}

double degreesIn(const Arguments& arguments, const std::string& name) {
    const std::string text = arguments.text(name);
    const size_t end = std::min(text.find_first_not_of("0123456789.eE-+"), text.size());
    const std::string_view unit = trimmed(std::string_view(text).substr(end));
    const double perDegree = unit.empty()                   ? 1
                             : isOneOf(unit, {"min", "'"})  ? 60
                             : isOneOf(unit, {"sec", "\""}) ? 3600
                                                            : NAN;
    const double degrees = parseNumber(text.substr(0, end)).value_or(NAN) / perDegree;
    if (!(degrees > 0 && degrees <= 90))
        throw Error("--" + name + " cannot be '" + text + "'",
                    "give degrees up to 90, or minutes or seconds of arc as in 2min or 15sec");
    return degrees;
}

Parameter methodParameter(const std::string& byDefault) {
    return {.name = "method",
            .type = Parameter::Type::Choice,
            .help = "How the new values are found. Default: " + byDefault,
            .choices = {methodNames.begin(), methodNames.end()}};
}

bool namesClasses(const std::string& name) {
    const std::vector<std::string> words = split(lowerCase(name), " _-./");
    return contains(join(words, " "), "day of the year") ||
           std::ranges::any_of(words, [](const std::string& word) {
               return isOneOf(word, {"scl", "qa", "qc", "quality", "reliability", "flag", "flags", "class",
                                     "classes", "classification", "landcover", "lc", "fmask"});
           });
}

bool holdsClasses(const FieldInfo& field, const Source& source) {
    const bool isNamedByFile = field.name == "band1" && source.fields.size() == 1;
    return hasFlags(field) ||
           namesClasses(isNamedByFile ? std::filesystem::path(source.files[0]).stem().string() : field.name);
}

bool followsItsGrid(const FieldInfo& field) {
    const std::vector<std::string> words = split(field.standardName, "_");
    return field.grid->kind() != Grid::Kind::Rectilinear && field.grid->kind() != Grid::Kind::Triangular &&
           std::ranges::any_of(words, [](const std::string& word) { return word == "x" || word == "y"; });
}

std::shared_ptr<const Grid> gridToWrite(const NodeGrid& nodes) {
    if (nodes.count() > UINT32_MAX)
        throw Error("the new grid would have " + std::to_string(nodes.nx) + " by " +
                        std::to_string(nodes.ny) + " nodes, and the limit is 4.29 billion",
                    "give a larger --step or a smaller --region");
    return nodes.grid();
}

Regridding regriddingFor(const FieldInfo& field, const Source& source, const Grid& grid,
                         const Arguments& arguments) {
    using enum Resampling;
    if (followsItsGrid(field))
        throw Error(field.name + " runs along its own grid, which the new one does not",
                    "regrid current_east and current_north, or other components to the east and north");
    Regridding how = {.order = static_cast<int>(arguments.numberIfGiven("order").value_or(3)),
                      .isRelief = mayBeRelief(field)};
    const bool isCoarser = stepOf(grid).lat > 1.5 * stepOf(*field.grid).lat;
    how.method =
        arguments.has("method")
            ? Resampling(std::ranges::find(methodNames, arguments.text("method")) - methodNames.begin())
        : holdsClasses(field, source)                         ? Nearest
        : isFlux(field) || isCoarser || arguments.has("keep") ? Conservative
        : how.isRelief && !field.units.empty()                ? Lagrange
                                                              : Bilinear;
    if (hasFlags(field) && how.method != Nearest)
        throw Error(field.name + " holds classes, which cannot be mixed", "give --method nearest");
    if (arguments.has("keep") && how.method != Conservative)
        throw Error("--keep is for conservative regridding", "leave it out");
    if (how.method == Lagrange && field.grid->kind() == Grid::Kind::Triangular) how.method = Bilinear;
    how.keepsTotals = how.method == Conservative &&
                      (arguments.has("keep") ? arguments.text("keep") == "total" : isFlux(field));
    return how;
}

std::string sentenceOn(const std::string& variable, const Regridding& how) {
    const std::array<std::string, 4> ways = {
        "taken from the nearest cell", "interpolated linearly",
        how.keepsTotals
            ? "spread by area, which keeps its total: a cell that is partly missing holds that much less"
            : "averaged by area, over the part of each cell that has values",
        "interpolated by Lagrange's polynomials of degree " + std::to_string(how.order) +
            ", and linearly at coasts and gaps"};
    return variable + " is " + ways.at(static_cast<size_t>(how.method)) + ".";
}

}  // namespace fluxscope
