#include "data/source/masks.h"

#include <cmath>

#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

// The names under which ocean models keep a mask that is 1 in water. It holds for all that they compute.
bool isModelMask(const Joined& mask) {
    return isOneOf(baseName(mask.info().name), {"mask_rho", "mask_u", "mask_v", "mask_psi", "tmask", "wet",
                                                "wet_u", "wet_v", "wet_nodes", "wet_cells"});
}

// The value that means water; nothing unless this is a land mask. What it says of its values outranks its
// standard name, which some models give the wrong way round.
std::optional<float> waterValueOf(const Joined& mask) {
    const Variable& variable = mask.variable;
    const std::vector<std::string> meanings = split(lowerCase(
        variable.text("flag_meanings") + " " + variable.text("option_0") + " " + variable.text("option_1")));
    const Attribute* values = variable.attribute("flag_values");
    const bool isBinary =
        !variable.attribute("flag_masks") && (!values || values->numbers == std::vector<double>{0, 1});
    for (const int water : {0, 1}) {
        if (isBinary && meanings.size() == 2 && meanings[1 - water] == "land" &&
            isOneOf(meanings[water], {"water", "sea", "ocean"}))
            return water;
    }
    if (isModelMask(mask) || mask.info().standardName == "sea_binary_mask") return 1;
    return mask.info().standardName == "land_binary_mask" ? std::optional(0.F) : std::nullopt;
}

bool isOfTheSea(const Joined& variable) {
    const std::string& name = variable.info().standardName;
    return variable.terrain || contains(name, "sea_water") || name.starts_with("sea_surface") ||
           name.starts_with("ocean_");
}

bool canFit(const FieldInfo& mask, const FieldInfo& field) {
    return (mask.levelCount() == 1 || mask.levelCount() == field.levelCount() ||
            (!field.depth && mask.name == "tmask")) &&
           (mask.stepCount() == 1 || field.stepCount() > 1);
}

// On the same grid, or failing that on the one that this is staggered from.
const Joined* landMaskFor(const Joined& variable, const std::vector<Joined>& all) {
    const Grid& grid = *variable.info().grid;
    const Joined* near = nullptr;
    for (const Joined& mask : all) {
        if (!waterValueOf(mask) || !canFit(mask.info(), variable.info()) ||
            !(isModelMask(mask) || isOfTheSea(variable)))
            continue;
        const Grid& own = *mask.info().grid;
        if (&own == &grid) return &mask;
        const bool isAlike = std::abs(own.nx() - grid.nx()) <= 1 && std::abs(own.ny() - grid.ny()) <= 1 &&
                             own.cellAt(grid.position({grid.nx() / 2.0, grid.ny() / 2.0}));
        if (isAlike && (!near || baseName(mask.info().name) == "mask_rho")) near = &mask;
    }
    return near;
}

void maskLand(Joined& variable, const std::vector<Joined>& all) {
    // The grid's own constants, such as its depth, are needed on land too.
    const bool isConstant = !variable.info().time && !variable.info().depth && !isOfTheSea(variable);
    const Joined* mask = isConstant || waterValueOf(variable) ? nullptr : landMaskFor(variable, all);
    if (!mask) return;
    // A face between water and land, where the mask is a half, is land.
    const auto isWater = [water = *waterValueOf(*mask)](float flag) {
        return std::abs(flag - water) < 0.25F;
    };
    variable.field =
        maskedBy(variable.field, mask->field, isWater, "Land is left out, by " + mask->info().name + ".");
    variable.fault.reset();  // its own fill value is no longer needed
}

void maskBadValues(Joined& variable, const std::vector<Joined>& all) {
    std::vector<std::string> names = split(variable.variable.text("ancillary_variables"));
    // GHRSST files do not link their temperature to its quality.
    const std::string& standardName = variable.info().standardName;
    if (standardName.starts_with("sea_surface") && standardName.ends_with("temperature") &&
        std::ranges::count(names, "quality_level") == 0)
        names.emplace_back("quality_level");
    for (const std::string& name : names) {
        const Joined* quality = named(all, name);
        const Attribute* values = quality ? quality->variable.attribute("flag_values") : nullptr;
        if (!values || quality->variable.attribute("flag_masks") ||
            quality->info().grid != variable.info().grid || !canFit(quality->info(), variable.info()))
            continue;
        const std::vector<std::string> meanings = split(lowerCase(quality->variable.text("flag_meanings")));
        std::vector<float> bad;
        std::vector<std::string> badTexts;
        for (size_t n = 0; n < meanings.size() && meanings.size() == values->numbers.size(); ++n) {
            const auto says = [&](const char* word) { return contains(meanings[n], word); };
            if (!says("bad") && !says("worst") && !says("no_data") && !says("fail")) continue;
            bad.push_back(static_cast<float>(values->numbers[n]));
            badTexts.push_back(numberText(values->numbers[n]));
        }
        if (bad.empty()) continue;
        variable.field = maskedBy(
            variable.field, quality->field, [bad](float flag) { return std::ranges::count(bad, flag) == 0; },
            "Values whose " + name + " is " + join(badTexts) + " are left out as bad.");
    }
}

void maskByTest(Joined& variable, const std::vector<Joined>& all, const std::string& test) {
    const size_t at = std::min(test.find_first_of("<>=!"), test.size());
    const size_t end = std::min(test.find_first_not_of("<>=!", at), test.size());
    const std::string relation = test.substr(at, end - at);
    const Joined* other = named(all, std::string(trimmed(test.substr(0, at))));
    const std::optional<double> limit = parseNumber(trimmed(test.substr(end)));
    if (!other || !limit || !isOneOf(relation, {"<", "<=", "=", "==", "!=", ">=", ">"}) ||
        !canFit(other->info(), variable.info())) {
        variable.fault = Error(
            "its keep_where, '" + test + "', is not a test of another variable of the source",
            "write it like quality_level>=4, or none", {{variable.info().name, "keep_where", {"none"}}});
        return;
    }
    const bool differs = relation == "!=";
    const std::array keeps = {differs || relation[0] == '<', !differs && relation.back() == '=',
                              differs || relation[0] == '>'};
    const auto passes = [keeps, limit = static_cast<float>(*limit)](float value) {
        return value < limit ? keeps[0] : value > limit ? keeps[2] : value == limit && keeps[1];
    };
    variable.field =
        maskedBy(variable.field, other->field, passes, "Only values where " + test + " are kept.");
    variable.fault.reset();
}

}  // namespace

void applyMasks(std::vector<Joined>& variables) {
    const std::vector<Joined> unmasked = variables;
    for (Joined& variable : variables) {
        const std::string test = variable.variable.text("keep_where");
        if (test.empty()) {
            maskLand(variable, unmasked);
            maskBadValues(variable, unmasked);
        } else if (test != "none") {
            maskByTest(variable, unmasked, test);
        }
    }
}

}  // namespace fluxscope
