#include "data/source/terrain.h"

#include "data/field/derived.h"
#include "data/field/fixed_depths.h"
#include "data/field/layers.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

struct Term {
    FieldPtr field;  // null for zero
    double factor = 1;

    std::vector<float> read(const Box& box) const {
        std::vector<float> values(box.size());
        if (field) field->read(box, values);
        for (float& value : values) value *= factor;
        return values;
    }
};

// Depths by the formula, at the given s and stretching of each level, or at the s that `levels` holds.
FieldPtr depthsAt(const FieldInfo& info, const TerrainFormula& formula, const std::vector<double>& s,
                  const std::vector<double>& stretching, const Term& levels, const Term& floor,
                  const Term& surface) {
    return cellwiseField(info, [=](const Box& box, std::span<float> depths) {
        const Box sheets = {box.step, {}, box.j, box.i, box.stride};
        const std::vector<float> floors = floor.read(sheets);
        const std::vector<float> surfaces = surface.read(sheets);
        const std::vector<float> sigmas = levels.field ? levels.read(box) : std::vector<float>();
        const size_t perMap = static_cast<size_t>(box.j.count) * box.i.count;
        for (size_t map = 0; map * perMap < depths.size(); ++map) {
            const int level = box.level.first + static_cast<int>(map % box.level.count);
            for (size_t n = map * perMap, k = map / box.level.count * perMap; n < (map + 1) * perMap;
                 ++n, ++k) {
                depths[n] = static_cast<float>(
                    levels.field ? formula.depthM(sigmas[n], 0, surfaces[k], floors[k])
                                 : formula.depthM(s[level], stretching[level], surfaces[k], floors[k]));
            }
        }
    });
}

// All but the values.
NativeLevels levelsOf(const Joined& variable, const std::vector<Joined>& all,
                      std::vector<std::string>& assumptions) {
    const TerrainFormula& formula = *variable.terrain;
    const FieldInfo& like = variable.info();
    const auto term = [&](const std::string& name, bool isNeeded) -> Term {
        const Joined* found = name.empty() ? nullptr : named(all, name);
        if (found && found->fault) throw found->fault->after("its levels need " + name + ", and ");
        if (!found && isNeeded)
            throw Error("its levels follow the terrain, and the source lacks their " + name,
                        "open the grid file with it");
        if (!found) return {};
        return {broadcast(onGrid(found->field, like.grid), like),
                conversionFactor(found->info().units, "m").value_or(1)};
    };
    FieldInfo info = {.name = "depth",
                      .standardName = "depth",
                      .units = "m",
                      .grid = like.grid,
                      .depth = like.depth,
                      .time = like.time,
                      .block = like.block,
                      .isRemote = like.isRemote};
    const Term levels = {term(formula.levels, !formula.levels.empty()).field, formula.depthPerUnit};
    if (formula.kind == TerrainFormula::Kind::Given) {
        const FieldPtr depths = cellwiseField(info, [levels](const Box& box, std::span<float> values) {
            std::ranges::copy(levels.read(box), values.begin());
        });
        return {nullptr, depths, edgesBetween(depths, nullptr)};
    }
    const Term floor = term(formula.floor, true);
    const Term surface = term(formula.surface, false);
    if (!surface.field)
        assumptions.push_back("The source lacks " + formula.surface +
                              ", so the surface is taken to be at mean sea level.");
    const FieldPtr depths = depthsAt(info, formula, formula.s, formula.stretching, levels, floor, surface);
    if (!formula.edgeS.empty()) {
        info.depth = nominalLevels(info.levelCount() + 1);
        return {nullptr, depths,
                depthsAt(info, formula, formula.edgeS, formula.edgeStretching, {}, floor, surface)};
    }
    info.depth = nominalLevels(2);
    return {nullptr, depths,
            edgesBetween(depths, depthsAt(info, formula, {0, -1}, {0, -1}, {}, floor, surface))};
}

}  // namespace

void applyTerrain(std::vector<Joined>& variables) {
    const std::vector<Joined> native = variables;
    std::erase_if(variables, [](const Joined& each) {
        return each.terrain && each.terrain->levels == each.info().name;
    });
    std::optional<DepthAxis> axis;
    for (Joined& variable : variables) {
        if (!variable.terrain || variable.fault) continue;
        FieldInfo info = variable.info();
        NativeLevels levels;
        try {
            levels = levelsOf(variable, native, info.assumptions);
        } catch (const Error& error) {
            variable.fault = error;
            continue;
        }
        levels.values = cellwiseField(info, std::bind_front(&Field::read, variable.field));
        if (!axis) axis = fixedDepthsFor(levels);
        variable.field = onFixedDepths(levels, *axis);
    }
}

}  // namespace fluxscope
