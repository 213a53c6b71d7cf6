#include "data/source/terrain.h"

#include "data/field/derived.h"
#include "data/field/fixed_depths.h"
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

FieldPtr depthsOf(const Joined& variable, const std::vector<Joined>& all,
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
        return cellwiseField(info, [levels](const Box& box, std::span<float> depths) {
            std::ranges::copy(levels.read(box), depths.begin());
        });
    }
    const Term floor = term(formula.floor, true);
    const Term surface = term(formula.surface, false);
    if (!surface.field)
        assumptions.push_back("The source lacks " + formula.surface +
                              ", so the surface is taken to be at mean sea level.");
    return cellwiseField(info, [=](const Box& box, std::span<float> depths) {
        const std::vector<float> floors = floor.read(box);
        const std::vector<float> surfaces = surface.read(box);
        const std::vector<float> sigmas = levels.read(box);
        const size_t perMap = static_cast<size_t>(box.j.count) * box.i.count;
        for (size_t map = 0; map * perMap < depths.size(); ++map) {
            const int level = box.level.first + static_cast<int>(map % box.level.count);
            for (size_t n = map * perMap; n < (map + 1) * perMap; ++n) {
                depths[n] = static_cast<float>(formula.depthM(
                    level, levels.field ? sigmas[n] : formula.s[level], surfaces[n], floors[n]));
            }
        }
    });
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
            levels.depthsM = depthsOf(variable, native, info.assumptions);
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
