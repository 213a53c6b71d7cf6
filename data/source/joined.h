// A variable whose files are joined, before masks, currents and terrain-following levels are applied to it.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "data/cf/stored_field.h"

namespace fluxscope {

struct Joined {
    FieldPtr field;
    Variable variable;  // as its first file has it
    AxisSigns signs;
    std::shared_ptr<const TerrainFormula> terrain;
    std::optional<Error> fault;  // why it cannot be used, as things stand

    const FieldInfo& info() const { return field->info(); }
};

// Null if there is none.
inline const Joined* named(const std::vector<Joined>& all, const std::string& name) {
    const auto found = std::ranges::find_if(all, [&](const Joined& each) {
        return each.info().name == name || baseName(each.info().name) == name;
    });
    return found == all.end() ? nullptr : &*found;
}

}  // namespace fluxscope
