#include "data/cf/interpreter.h"

#include <algorithm>
#include <climits>
#include <set>

#include "data/core/text.h"

namespace fluxscope {
namespace {

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

int indexOf(const Variable& variable, const Dimension& dimension) {
    const auto found = std::ranges::find(variable.dimensions, dimension);
    return found == variable.dimensions.end() ? -1 : found - variable.dimensions.begin();
}

bool spans(const Variable& variable, const Variable& coordinate) {
    return std::ranges::all_of(coordinate.dimensions,
                               [&](const Dimension& each) { return indexOf(variable, each) >= 0; });
}

// The variables that only describe others.
std::set<std::string> descriptorNames(const Header& header) {
    std::set<std::string> names;
    for (const Variable& variable : header.variables) {
        for (const char* key : {"bounds", "climatology", "coordinates", "grid_mapping"}) {
            for (const std::string& name : split(variable.text(key), " ,")) {
                if (name != variable.name) names.insert(name);
            }
        }
        const Role role = roleOf(variable);
        if (role == Role::Longitude || role == Role::Latitude || variable.dimensions.empty() ||
            (variable.dimensions.size() == 1 && variable.dimensions[0].name == variable.name)) {
            names.insert(variable.name);
        }
    }
    return names;
}

void readSign(const Variable& variable, FieldInfo& info) {
    const std::string& name = info.standardName;
    const bool flux = contains(name, "flux");
    const bool up = (flux && contains(name, "upward")) ||
                    (name.starts_with("tendency_of_atmosphere_") && contains(name, "due_to_emission"));
    const bool down = flux && contains(name, "downward");
    const Positive named = up == down ? Positive::Unknown : up ? Positive::Up : Positive::Down;

    const Attribute* attribute = variable.attribute("positive");
    const std::string text = lowerCase(variable.text("positive"));
    const Positive stated = text == "up" ? Positive::Up : text == "down" ? Positive::Down : Positive::Unknown;
    if (stated == Positive::Unknown) {
        info.positive = named;
    } else if (attribute->overridden || named == Positive::Unknown || named == stated) {
        info.positive = stated;
    } else {
        info.assumptions.emplace_back("The standard name and the attribute 'positive' disagree on the sign.");
    }
}

FieldInfo describe(const Variable& variable) {
    FieldInfo info{.name = variable.name,
                   .longName = variable.text("long_name"),
                   .standardName = variable.text("standard_name"),
                   .units = variable.text("units")};
    readSign(variable, info);
    for (const auto& [key, attribute] : variable.attributes) {
        if (key != "units" && contains(lowerCase(key), "unit")) info.unitHints.push_back(attribute.text);
    }
    if (contains(variable.text("cell_methods"), "where sea")) {
        info.assumptions.emplace_back("Values are per area of sea, and coastal cells count as all sea.");
    }
    return info;
}

// Computes each result once. A failure is not kept, as it is quick to meet again.
template <class Key, class Value, class Make>
Value remembered(std::map<Key, Value>& known, const Key& key, const Make& make) {
    const auto found = known.find(key);
    return found != known.end() ? found->second : known.emplace(key, make()).first->second;
}

}  // namespace

// Places the variables of one file, reading each coordinate once.
class Interpreter::FileReading {
public:
    FileReading(Interpreter& interpreter, std::shared_ptr<const Dataset> dataset, const Header& header)
        : interpreter_(interpreter), dataset_(std::move(dataset)), file_{*dataset_, header} {
        for (const Variable& variable : header.variables) roles_[&variable] = roleOf(variable);
    }

    StoredField place(const Variable& variable) {
        if (variable.type == SampleType::Other) throw Unplaceable("it does not hold numbers");
        for (const Dimension& dimension : variable.dimensions) {
            if (dimension.length == 0) throw Unplaceable("its dimension " + dimension.name + " is empty");
            if (dimension.length > INT_MAX)
                throw Unplaceable("its dimension " + dimension.name + " is too long");
        }
        StoredField field{dataset_, variable, {}, describe(variable)};
        placeOnGrid(field);
        placeAlong(field, Role::Vertical, 1, [&](const Variable& vertical) {
            const FileLevels levels =
                remembered(levels_, &vertical, [&] { return readLevels(file_, vertical); });
            field.info.depth = levels.axis;
            field.bottomFirst = levels.bottomFirst;
            append(field.info.assumptions, levels.assumptions);
        });
        placeAlong(field, Role::Time, 0, [&](const Variable& time) {
            const FileTimes times = remembered(times_, &time, [&] { return readTimes(file_, time); });
            field.info.time = times.axis;
            append(field.info.assumptions, times.assumptions);
        });
        for (size_t d = 0; d < variable.dimensions.size(); ++d) {
            const Dimension& dimension = variable.dimensions[d];
            if (dimension.length > 1 && std::ranges::count(field.dimensionOf, d) == 0) {
                throw Unplaceable("its dimension " + dimension.name +
                                  " has no coordinate of time or of depth");
            }
        }
        field.packing = packingOf(variable);
        const auto chunkAlong = [&](int d) -> int {
            if (d < 0 || variable.chunkShape.empty()) return 1;
            return std::clamp<size_t>(variable.chunkShape[d], 1, variable.dimensions[d].length);
        };
        field.info.block = {chunkAlong(field.dimensionOf[0]), chunkAlong(field.dimensionOf[2])};
        // Stored with time innermost, a variable is read fastest as whole series.
        if (variable.chunkShape.empty() && field.dimensionOf[0] > field.dimensionOf[2]) {
            field.info.block.steps = field.info.stepCount();
        }
        field.variable.attributes.clear();  // a long series would hold many copies
        return field;
    }

private:
    struct KnownGrid {
        PlacedGrid placed;
        Dimension x;
        Dimension y;
        AxisSigns signs;
    };

    static Packing packingOf(const Variable& variable) try {
        return Packing(variable);
    } catch (const Error& error) {
        throw Unplaceable(error.cause, error.remedy, error.questions);
    }

    // The coordinates of one role that a variable may use: those of its own dimensions, then those it names.
    // Failing both, any that fit it, since many files leave out the attribute `coordinates`.
    std::vector<const Variable*> candidates(const Variable& variable, Role role) const {
        std::vector<const Variable*> found;
        const auto consider = [&](const Variable* other) {
            if (other && other->name != variable.name && roles_.at(other) == role &&
                spans(variable, *other) && std::ranges::count(found, other) == 0) {
                found.push_back(other);
            }
        };
        for (const Dimension& dimension : variable.dimensions)
            consider(file_.header.variable(dimension.name));
        for (const std::string& name : split(variable.text("coordinates"), " ,")) {
            consider(file_.header.variable(name));
        }
        const bool horizontal = role == Role::Longitude || role == Role::Latitude;
        // Explicit positions outrank axes that only claim to be longitude and latitude.
        if (horizontal && !found.empty()) {
            return {*std::ranges::max_element(found, {}, [](auto* each) { return each->dimensions.size(); })};
        }
        if (!found.empty()) return found;
        for (const Variable& other : file_.header.variables) {
            const size_t rank = other.dimensions.size();
            if (horizontal ? rank > 0 : rank == 1 && !file_.header.variable(other.dimensions[0].name)) {
                consider(&other);
            }
        }
        if (found.size() > 1) {
            throw Unplaceable(
                "both " + found[0]->name + " and " + found[1]->name + " could be its coordinate",
                "name its coordinates with --set \"" + variable.name + ".coordinates=NAME NAME\"",
                {{variable.name, "coordinates"}});
        }
        return found;
    }

    const Variable* areaOf(const Variable& variable, FieldInfo& info) const {
        const std::vector<std::string> words = split(variable.text("cell_measures"), " :");
        const auto label = std::ranges::find(words, "area");
        if (label == words.end() || label + 1 == words.end()) return nullptr;
        const Variable* area = file_.header.variable(label[1]);
        if (area && area->type != SampleType::Other) return area;
        info.assumptions.push_back("The file lacks its " + label[1] +
                                   ", so areas are computed on the sphere.");
        return nullptr;
    }

    void placeOnGrid(StoredField& field) {
        const Variable& variable = field.variable;
        const auto lon = candidates(variable, Role::Longitude);
        const auto lat = candidates(variable, Role::Latitude);
        if (lon.empty() || lat.empty()) throw Unplaceable("it has no longitude and latitude coordinates");
        const Variable* mapping = file_.header.variable(variable.text("grid_mapping"));
        if (mapping && mapping->text("grid_mapping_name").starts_with("rotated_") &&
            lon[0]->dimensions.size() < 2) {
            throw Unplaceable("its coordinates are about a rotated pole, and the true ones are not given");
        }
        const Variable* area = areaOf(variable, field.info);
        const KnownGrid grid = remembered(grids_, {lon[0], lat[0], area}, [&] {
            FileGrid read = readGrid(file_, *lon[0], *lat[0], area);
            KnownGrid known{interpreter_.sharedGrid(read), read.x, read.y, read.signs};
            append(known.placed.assumptions, read.assumptions);
            return known;
        });
        field.info.grid = grid.placed.grid;
        field.firstColumn = grid.placed.firstColumn;
        field.signs = grid.signs;
        field.dimensionOf[2] = indexOf(variable, grid.y);
        field.dimensionOf[3] = indexOf(variable, grid.x);
        append(field.info.assumptions, grid.placed.assumptions);
    }

    // Gives the field the axis of that role, if it has one, from a free dimension or a scalar coordinate.
    template <class Take>
    void placeAlong(StoredField& field, Role role, int axis, const Take& take) {
        std::vector<const Variable*> usable = candidates(field.variable, role);
        std::erase_if(usable, [&](const Variable* each) {
            const auto& along = each->dimensions;
            return along.size() > 1 ||
                   (along.size() == 1 &&
                    std::ranges::count(field.dimensionOf, indexOf(field.variable, along[0])));
        });
        if (usable.empty()) return;
        const auto length = [](const Variable* each) {
            return each->dimensions.empty() ? 0 : each->dimensions[0].length;
        };
        const Variable& coordinate = **std::ranges::max_element(usable, {}, length);
        try {
            take(coordinate);
        } catch (const Unplaceable& error) {
            // A lone level or step can be read without knowing where it is.
            if (length(&coordinate) > 1) throw;
            field.info.assumptions.push_back("It is read as a plain map, as " + error.cause + ".");
            return;
        }
        if (length(&coordinate) > 0)
            field.dimensionOf[axis] = indexOf(field.variable, coordinate.dimensions[0]);
    }

    Interpreter& interpreter_;
    std::shared_ptr<const Dataset> dataset_;
    CfFile file_;
    std::map<const Variable*, Role> roles_;
    std::map<const Variable*, FileTimes> times_;
    std::map<const Variable*, FileLevels> levels_;
    std::map<std::array<const Variable*, 3>, KnownGrid> grids_;
};

Interpreter::Interpreter(const std::map<std::string, std::string>& overrides) {
    for (const auto& [key, value] : overrides) {
        const size_t dot = key.rfind('.');
        if (dot == std::string::npos || dot == 0 || dot + 1 == key.size()) {
            throw Error("'" + key + "' names no attribute of a variable",
                        "write --set VARIABLE.ATTRIBUTE=VALUE");
        }
        const Override entry{key.substr(0, dot), key.substr(dot + 1), std::string(trimmed(value))};
        const std::string lower = lowerCase(entry.value);
        if (entry.attribute == "positive" && !lower.empty() && lower != "up" && lower != "down") {
            throw Error(key + " must be up or down", {}, {{entry.variable, entry.attribute, {"up", "down"}}});
        }
        overrides_.push_back(entry);
    }
}

Header Interpreter::withOverrides(Header header) {
    for (Override& entry : overrides_) {
        const auto variable = std::ranges::find(header.variables, entry.variable, &Variable::name);
        if (variable == header.variables.end()) continue;
        entry.used = true;
        variable->attributes[entry.attribute] = {entry.value, parseNumbers(entry.value), SampleType::Other,
                                                 true};
        if (entry.value.empty()) variable->attributes.erase(entry.attribute);
    }
    return header;
}

void Interpreter::throwIfOverridesUnused() const {
    const auto unused = std::ranges::find(overrides_, false, &Override::used);
    if (unused == overrides_.end()) return;
    throw Error("there is no variable " + unused->variable + " whose " + unused->attribute + " could be set",
                "check its spelling against `fluxscope info`");
}

PlacedGrid Interpreter::sharedGrid(FileGrid& grid) {
    for (const auto& [coordinates, placed] : grids_) {
        if (coordinates == grid.coordinates) return placed;
    }
    try {
        PlacedGrid placed = (grid.curvilinear ? makeCurvilinearGrid : makeRectilinearGrid)(grid.coordinates);
        return grids_.emplace_back(std::move(grid.coordinates), std::move(placed)).second;
    } catch (const Error& error) {
        throw Unplaceable(error.cause, error.remedy);
    }
}

Interpretation Interpreter::interpret(const std::shared_ptr<const Dataset>& dataset) {
    const Header header = withOverrides(dataset->header());
    const std::set<std::string> descriptors = descriptorNames(header);
    FileReading reading(*this, dataset, header);
    Interpretation result;
    for (const Variable& variable : header.variables) {
        if (descriptors.contains(variable.name)) continue;
        try {
            result.fields.push_back(reading.place(variable));
        } catch (const Unplaceable& error) {
            result.skipped.push_back({variable.name, error.what(), error.questions});
        }
    }
    for (const std::string& group : header.unreadGroups) {
        result.skipped.push_back({group + "/", "it is a group, and only the root group is read"});
    }
    return result;
}

}  // namespace fluxscope
