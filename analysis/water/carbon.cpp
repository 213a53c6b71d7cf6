#include "analysis/water/carbon.h"

#include "analysis/inputs/inputs.h"
#include "analysis/operation/parameters.h"
#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/field/fixed_depths.h"
#include "data/field/layers.h"
#include "data/source/reference.h"
#include "data/units/carbon_flux.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

bool isNamedCarbon(const FieldInfo& field) {
    const std::string name = lowerCase(field.name.substr(field.name.rfind(':') + 1));
    const auto units = parseUnits(field.units);
    if (!field.standardName.empty())
        return contains(field.standardName, "_carbon_") || field.standardName.ends_with("_carbon");
    return (units && units->substance == Substance::Carbon) ||
           contains(lowerCase(field.longName), "carbon") ||
           isOneOf(name, {"doc", "dic", "poc", "toc", "tic", "dissic", "dissoc", "tco2"});
}

// To mmol m⁻³.
std::optional<double> factorOf(const FieldInfo& field, double densityKgPerM3) {
    const std::string& units = field.units;
    for (const auto& [per, factor] : {std::pair(" m-3", 1.0), {" kg-1", densityKgPerM3}}) {
        if (const auto moles = conversionFactor(units, std::string("mmol") + per)) return *moles * factor;
        const auto mass = conversionFactor(units, std::string("mg") + per);
        if (mass && isNamedCarbon(field) && contains(units, "g")) return *mass * factor / carbonGramsPerMole;
    }
    return {};
}

}  // namespace

std::vector<Parameter> withCarbonParameters(std::vector<Parameter> parameters) {
    parameters.insert(
        parameters.begin(),
        inputParameter("var", "The concentration of carbon; may be left out where only one fits",
                       quantities::perVolume));
    parameters.insert(parameters.end(),
                      {numberParameter("top", "The depth to begin at. Default: the surface", "m"),
                       numberParameter("bottom", "The depth to end at. Default: the floor", "m"),
                       numberParameter("density", "Of the water, for a concentration per kilogram", "kg m-3",
                                       "1025", 950, 1100),
                       timeParameter()});
    return parameters;
}

FieldPtr carbonConcentration(const Source& source, const Arguments& arguments, const FieldPtr& like) {
    std::string text = arguments.text("var");
    const double density = arguments.number("density");
    if (const auto number = parseNumber(text); number && like) {
        FieldInfo info = infoLike(like->info(), text + " mmol m-3", "", "mmol m-3");
        info.depth.reset();
        return constantField(info, static_cast<float>(*number));
    }
    if (text.empty()) {
        std::vector<std::string> names;
        for (const FieldPtr& field : source.fields) {
            if (isNamedCarbon(field->info()) && field->info().depth) names.push_back(field->info().name);
        }
        if (names.size() > 1)
            throw Error("the source has several kinds of carbon", "choose one with --var: " + join(names));
        if (names.empty()) return nullptr;
        text = names[0];
    }
    const FieldPtr field = fieldNamedBy(source, text);
    const FieldInfo& info = field->info();
    if (contains(info.standardName, "_of_") && !isNamedCarbon(info))
        throw Error(info.name + " is a " + info.standardName + ", which is not carbon",
                    "choose another variable");
    const std::optional<double> factor = factorOf(info, density);
    if (!factor) {
        throw Error(info.name + (info.units.empty()
                                     ? " has no units"
                                     : " is in '" + info.units + "', which is not a concentration of carbon"),
                    "give its units, as in --set \"" + info.name + ".units=mmol m-3\"",
                    {{info.name, "units", {"mmol m-3", "umol kg-1", "mg C m-3"}}});
    }
    const FieldPtr converted = rescaled(storedLevels(field), *factor, 0, "mmol m-3");
    FieldInfo said = converted->info();
    if (factor != factorOf(info, 2 * density))
        said.assumptions.push_back("The water is taken to weigh " + numberText(density) + " kg per m³.");
    return onLevelsOf(describedAs(converted, said), *field);
}

FieldPtr edgesOf(const Source& source, const FieldPtr& field) {
    const FieldInfo& info = field->info();
    const auto saying = [](const FieldPtr& edges, const std::string& how) {
        FieldInfo said = edges->info();
        said.assumptions = {how};
        return describedAs(edges, said);
    };
    FieldPtr floorM;
    for (const FieldPtr& other : source.fields) {
        const FieldInfo& own = other->info();
        const auto metres = conversionFactor(own.units, "m");
        if (own.standardName == "cell_thickness" && metres && own.depth == info.depth &&
            own.terrainLevels == info.terrainLevels && areAlike(*own.grid, *info.grid))
            return saying(onStepsOf(edgesOfStack(rescaled(storedLevels(other), *metres, 0, "m")), info),
                          "Layers are as thick as " + own.name + " says.");
        if (own.standardName.starts_with("sea_floor_depth") && metres && !own.depth &&
            areAlike(*own.grid, *info.grid))
            floorM = rescaled(other, *metres, 0, "m");
    }
    if (info.depth && info.depth->edgesM.front() == info.depth->edgesM.back())
        throw Error(info.name + " has one level and no bounds, so its layer has no thickness",
                    "choose a variable with several levels");
    if (field->nativeLevels() || !info.depth)
        return saying(layersOf(field).edgesM, "Layers follow the terrain.");
    return floorM ? saying(edgesOverFloor(info, floorM),
                           "Layers end at the floor that " + floorM->info().name + " gives.")
                  : saying(layersOf(field).edgesM,
                           "The source gives neither the floor nor the thickness of cells, so each cell with "
                           "a value counts whole.");
}

FieldPtr onLayersOf(const FieldPtr& concentration, const FieldPtr& like) {
    const FieldInfo& own = concentration->info();
    const FieldInfo& wanted = like->info();
    FieldPtr levelled = storedLevels(concentration);
    FieldInfo info = levelled->info();
    if (own.levelCount() == 1) {
        info.depth = storedLevels(like)->info().depth;
        if (!parseNumber(own.name.substr(0, own.name.find(' '))))
            info.assumptions.push_back(own.name + " has one level, and is taken to hold at all depths.");
        levelled = broadcast(levelled, info);
    } else if (wanted.terrainLevels == 0 && own.depth != wanted.depth) {
        levelled = onFixedDepths(layersOf(concentration), *wanted.depth);
    } else if (own.terrainLevels != wanted.terrainLevels) {
        throw Error(own.name + " is not on the levels of the currents, which follow the terrain",
                    "use the model's own, or make one with `fluxscope doc`");
    }
    return onStepsOf(levelled, wanted);
}

DepthSpan::DepthSpan(const Arguments& arguments)
    : topM(arguments.numberIfGiven("top").value_or(-INFINITY)),
      bottomM(arguments.numberIfGiven("bottom").value_or(INFINITY)) {
    if (topM >= bottomM) throw Error("--top is not above --bottom", "give depths, which grow downward");
    if (topM == 0) topM = -INFINITY;  // the surface, wherever the tide has it
}

void DepthSpan::addNotes(const Field& edgesM, std::vector<std::string>& notes) const {
    constexpr double lowTideM = 5;
    notes.push_back(edgesM.info().assumptions.back());
    std::vector<float> tops = valuesIn(edgesM, mapBox(edgesM.info(), 0));
    std::erase_if(tops, [](float top) { return std::isnan(top); });
    if (std::ranges::count_if(tops, [&](float top) { return top > std::max(topM, lowTideM); }) >
        tops.size() / 2)
        notes.emplace_back("The levels do not reach the surface, and the water above them is not counted.");
}

std::vector<FieldPtr> columnSums(const FieldPtr& edgesM, DepthSpan span, std::vector<FieldPtr> factors,
                                 const std::vector<FieldInfo>& infos, double scale) {
    return jointFields(infos, [=, factors = std::move(factors)](const Box& box, std::span<float> values) {
        const size_t count = box.size();
        const size_t products = infos.size() - 1;
        std::vector<double> sums(values.size());
        std::vector<float> carried(count), lacking(count);
        std::vector<float> tops = valuesIn(*edgesM, box);
        // A few levels are decoded at once, and added in order.
        for (const IndexRange levels : alignedRuns({0, factors[0]->info().levelCount()}, 4)) {
            if (currentErrand.stop.stop_requested()) throw Cancelled();
            std::vector<std::optional<Stack>> layers(levels.count);
            std::vector<std::vector<float>> bottoms(levels.count);
            parallelEach(levels.count, [&](int k) {
                bottoms[k] = valuesIn(*edgesM, {box.step, {levels.first + k + 1, 1}, box.j, box.i});
                if (std::ranges::any_of(bottoms[k], [&](float bottom) { return bottom > span.topM; }))
                    layers[k].emplace(factors, Box{box.step, {levels.first + k, 1}, box.j, box.i});
            });
            for (int k = 0; k < levels.count; tops = std::move(bottoms[k++])) {
                for (size_t n = 0; n < count && layers[k]; ++n) {
                    const std::vector<const float*>& each = layers[k]->each;
                    const double thickness = span.thickness(tops[n], bottoms[k][n]);
                    double flow = each.size() > 1 ? 0 : 1;
                    for (const float* factor : std::span(each).subspan(1))
                        flow += thickness * std::abs(factor[n]);
                    if (std::isnan(flow)) continue;
                    (std::isnan(each[0][n]) ? lacking : carried)[n] += each.size() > 1 ? flow : 0;
                    if (std::isnan(each[0][n])) continue;
                    for (size_t product = 0; product < products; ++product)
                        sums[product * count + n] +=
                            scale * thickness * each[0][n] * (each.size() > 1 ? each[product + 1][n] : 1);
                    sums[products * count + n] += thickness;
                }
            }
            if (std::ranges::none_of(tops, [&](float top) { return top < span.bottomM; })) break;
        }
        for (size_t n = 0; n < values.size(); ++n)
            values[n] =
                sums[products * count + n % count] > 0 && 19 * lacking[n % count] <= carried[n % count]
                    ? static_cast<float>(sums[n])
                    : NAN;
    });
}

}  // namespace fluxscope
