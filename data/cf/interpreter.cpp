#include "data/cf/interpreter.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <set>

#include "data/cf/grid_finder.h"
#include "data/cf/levels.h"
#include "data/cf/naming.h"
#include "data/cf/times.h"
#include "data/core/remembered.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

// The variables that only describe others. Levels that vary from place to place are read as fields.
std::set<const Variable*> descriptorsOf(const CfFile& file) {
    std::set<const Variable*> found;
    for (const Variable& variable : file.header.variables) {
        for (const char* key :
             {"bounds", "climatology", "coordinates", "grid_mapping", "face_node_connectivity"}) {
            for (const std::string& name : split(variable.text(key), " ,:")) {
                const Variable* named = file.find(name, variable);
                const bool isLevels = named && key == std::string("coordinates") &&
                                      named->dimensions.size() > 1 && file.role(*named) == Role::Vertical;
                if (named != &variable && !isLevels) found.insert(named);
            }
        }
        if (const std::string area = termsOf(variable.text("cell_measures"))["area"];
            !area.empty() && area != variable.name)
            found.insert(file.find(area, variable));
        const Role role = file.role(variable);
        if (role == Role::Longitude || role == Role::Latitude || variable.dimensions.empty() ||
            variable.attribute(borrowedMark) ||
            (variable.dimensions.size() == 1 && file.coordinateOf(variable.dimensions[0]) == &variable)) {
            found.insert(&variable);
        }
    }
    return found;
}

// A CfFile that owns what it refers to.
struct OpenFile {
    OpenFile(std::shared_ptr<const Dataset> from, Header with)
        : dataset(std::move(from)), header(std::move(with)), file(*dataset, header) {}

    std::shared_ptr<const Dataset> dataset;
    Header header;
    CfFile file;
};

// Places the variables of one file, reading each coordinate once.
class FileReading {
public:
    FileReading(const std::shared_ptr<const OpenFile>& open, GridShelf& shelf)
        : dataset_(open->dataset), file_(open->file), grids_({open, &open->file}, shelf) {
        for (const Variable& variable : file_.header.variables) {
            hasTimeCoordinate_ |= file_.role(variable) == Role::Time && variable.dimensions.size() == 1;
            for (const std::string& name : split(variable.text("coordinates"), " ,"))
                namedCoordinates_.insert(file_.find(name, variable));
        }
    }

    StoredField place(const Variable& variable) {
        if (!variable.fault.empty()) throw Unplaceable(variable.fault);
        if (variable.type == SampleType::Other) throw Unplaceable("it does not hold numbers");
        for (const Dimension& dimension : variable.dimensions) {
            if (dimension.length == 0) throw Unplaceable("its dimension " + dimension.name + " is empty");
            if (dimension.length > INT_MAX)
                throw Unplaceable("its dimension " + dimension.name + " is too long");
        }
        StoredField field{dataset_, variable, {}, describe(variable)};
        placeOnGrid(variable, field);
        placeInTime(variable, field);
        placeInDepth(variable, field);
        for (const int free : freeDimensions(field)) {
            const Dimension& dimension = variable.dimensions[free];
            if (dimension.length > 1 && variable.name == "tmask" && !field.info.depth) {
                // NEMO's mesh file gives its levels no depths, and a mask needs none.
                numberLevels(field, dimension);
                field.dimensionOf[1] = free;
                field.info.assumptions.emplace_back("Its levels are numbered from 0, and are not in metres.");
            } else if (dimension.length > 1) {
                chooseAlong(free, field);
            }
        }
        field.packing = packingOf(variable);
        const auto chunkAlong = [&](int d) -> int {
            if (d < 0 || variable.chunkShape.empty()) return 1;
            return std::clamp<size_t>(variable.chunkShape[d], 1, variable.dimensions[d].length);
        };
        field.info.block = {chunkAlong(field.dimensionOf[0]), chunkAlong(field.dimensionOf[2]),
                            chunkAlong(field.dimensionOf[3])};
        const int rank = variable.dimensions.size();
        if (field.firstColumn != 0 || field.dimensionOf[2] != rank - 2 || field.dimensionOf[3] != rank - 1)
            field.variable.coarseFactors.clear();
        field.info.hasQuickStrides = !field.variable.coarseFactors.empty();
        field.info.isRemote = dataset_->isRemote();
        // Stored with time innermost, a variable is read fastest as whole series.
        if (variable.chunkShape.empty() && field.dimensionOf[0] > field.dimensionOf[2]) {
            field.info.block.steps = field.info.stepCount();
        }
        return field;
    }

private:
    static Packing packingOf(const Variable& variable) try {
        return Packing(variable);
    } catch (const Error& error) {
        throw Unplaceable(error.cause, error.remedy, error.questions);
    }

    // Ensemble members, bands and the like are read one at a time.
    static void chooseAlong(int free, StoredField& field) {
        const Dimension& dimension = field.variable.dimensions[free];
        const std::string key = baseName(dimension.name) + "_index";
        const std::string last = std::to_string(dimension.length - 1);
        const double index = parseNumber(field.variable.text(key)).value_or(-1);
        if (index < 0 || index >= dimension.length || index != std::floor(index)) {
            throw Unplaceable("its dimension " + dimension.name + " has no coordinate of time or of depth",
                              "choose one index of 0 to " + last + ", as in --set \"*." + key + "=0\"",
                              {{"*", key, {"0", last}}});
        }
        field.chosen.emplace_back(free, index);
        field.info.assumptions.push_back("Only index " + numberText(index) + " of " + dimension.name +
                                         " is read.");
    }

    static void numberLevels(StoredField& field, const Dimension& levels) {
        std::vector<double> numbers(levels.length);
        std::iota(numbers.begin(), numbers.end(), 0);
        field.info.depth = axisThrough(numbers);
    }

    // Those that are none of its axes yet, the longest first.
    static std::vector<int> freeDimensions(const StoredField& field) {
        std::vector<int> free(field.variable.dimensions.size());
        std::iota(free.begin(), free.end(), 0);
        std::erase_if(free, [&](int d) { return std::ranges::count(field.dimensionOf, d) > 0; });
        std::ranges::stable_sort(free, std::greater(),
                                 [&](int d) { return field.variable.dimensions[d].length; });
        return free;
    }

    void placeOnGrid(const Variable& variable, StoredField& field) {
        const KnownGrid grid = grids_.gridOf(variable);
        field.info.grid = grid.placed.grid;
        field.firstColumn = grid.placed.firstColumn;
        field.holes = grid.placed.holes;
        field.confirmGrid = grid.confirm;
        field.signs = grid.signs;
        field.dimensionOf[2] = grid.y ? indexOf(variable, *grid.y) : -1;
        field.dimensionOf[3] = indexOf(variable, grid.x);
        append(field.info.assumptions, grid.placed.assumptions);
    }

    // Gives the field the axis of that role, if it has one, from a free dimension or a scalar coordinate.
    template <class Take>
    void placeAlong(std::vector<const Variable*> usable, StoredField& field, int axis, const Take& take) {
        const std::vector<int> free = freeDimensions(field);
        const auto dimensionOf = [&](const Variable* each) {
            const auto found = std::ranges::find_if(
                free, [&](int d) { return indexOf(*each, field.variable.dimensions[d]) >= 0; });
            return found == free.end() ? -1 : *found;
        };
        const auto length = [&](const Variable* each) {
            return dimensionOf(each) < 0 ? 0 : field.variable.dimensions[dimensionOf(each)].length;
        };
        std::erase_if(usable, [&](const Variable* each) {
            return each->dimensions.size() > (axis == 0 ? 1 : 4) ||
                   (!each->dimensions.empty() && length(each) == 0);
        });
        if (usable.empty()) return;
        const Variable& coordinate = **std::ranges::max_element(usable, {}, length);
        try {
            take(coordinate, dimensionOf(&coordinate));
            field.dimensionOf[axis] = dimensionOf(&coordinate);
        } catch (const Unplaceable& error) {
            // A lone level or step can be read without knowing where it is.
            if (length(&coordinate) > 1) throw;
            field.info.assumptions.push_back("It is read as a plain map, as " + error.cause + ".");
        }
    }

    void placeInTime(const Variable& variable, StoredField& field) {
        const auto take = [&](const FileTimes& times) {
            field.info.time = times.axis;
            append(field.info.assumptions, times.assumptions);
        };
        placeAlong(file_.candidates(variable, Role::Time), field, 0, [&](const Variable& time, int) {
            take(remembered(times_, &time, [&] { return readTimes(file_, time); }));
            if (time.attribute("climatology")) field.info.attributes.emplace("repeats", "yearly");
        });
        for (const int free : freeDimensions(field)) {
            const Dimension& dimension = variable.dimensions[free];
            if (field.info.time || dimension.length != 12 ||
                !lowerCase(baseName(dimension.name)).starts_with("mon"))
                continue;
            take(monthsOfTheYear({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
            field.dimensionOf[0] = free;
        }
        if (variable.attribute("date_pattern") && field.info.stepCount() == 1) {
            take(timeOfName(dataset_->path(), variable.text("date_pattern")));
        } else if (const auto stated = field.info.time || hasTimeCoordinate_
                                           ? std::nullopt
                                           : timeOfAttributes(file_.header.attributes)) {
            take(*stated);
        }
    }

    void placeInDepth(const Variable& variable, StoredField& field) {
        std::vector<const Variable*> usable = file_.candidates(variable, Role::Vertical);
        if (file_.role(variable) == Role::Vertical && namedCoordinates_.contains(&variable))
            usable = {&variable};
        placeAlong(usable, field, 1, [&](const Variable& vertical, int dimension) {
            if (followsTerrain(vertical) && dimension >= 0) {
                const Dimension& along = variable.dimensions[dimension];
                field.terrain = remembered(formulas_, &vertical, [&] {
                    return std::make_shared<const TerrainFormula>(readTerrainFormula(file_, vertical, along));
                });
                numberLevels(field, along);
                field.bottomFirst = field.terrain->bottomFirst;
                return;
            }
            const FileLevels levels =
                remembered(levels_, &vertical, [&] { return readLevels(file_, vertical); });
            field.info.depth = levels.axis;
            field.bottomFirst = levels.bottomFirst;
            append(field.info.assumptions, levels.assumptions);
        });
    }

    std::shared_ptr<const Dataset> dataset_;
    const CfFile& file_;
    GridFinder grids_;
    bool hasTimeCoordinate_ = false;
    std::set<const Variable*> namedCoordinates_;
    std::map<const Variable*, FileTimes> times_;
    std::map<const Variable*, FileLevels> levels_;
    std::map<const Variable*, std::shared_ptr<const TerrainFormula>> formulas_;
};

}  // namespace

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
    if (const auto global = header.attributes.find("missing_value"); global != header.attributes.end()) {
        for (Variable& variable : header.variables) {
            if (roleOf(variable) == Role::None) variable.attributes.insert(*global);
        }
    }
    // They are in order of their keys, so those for * come first and a variable's own prevail.
    for (Override& entry : overrides_) {
        for (Variable& variable : header.variables) {
            if (!isOneOf(entry.variable, {"*", variable.name, baseName(variable.name)})) continue;
            entry.used = true;
            variable.attributes[entry.attribute] = {entry.value, parseNumbers(entry.value), SampleType::Other,
                                                    true};
            if (entry.value.empty()) variable.attributes.erase(entry.attribute);
        }
    }
    return header;
}

void Interpreter::throwIfOverridesUnused() const {
    // FILE:VARIABLE names a variable of another source, and that variable's own name may be meant for it too.
    const auto isForAnother = [&](const Override& entry) {
        return contains(entry.variable, ":") || std::ranges::any_of(overrides_, [&](const Override& other) {
                   return other.variable.ends_with(":" + entry.variable);
               });
    };
    const auto unused = std::ranges::find_if(
        overrides_, [&](const Override& entry) { return !entry.used && !isForAnother(entry); });
    if (unused == overrides_.end()) return;
    throw Error("there is no variable " + unused->variable + " whose " + unused->attribute + " could be set",
                "check its spelling against `fluxscope info`");
}

Interpretation Interpreter::interpret(const std::shared_ptr<const Dataset>& dataset) {
    const auto open = std::make_shared<const OpenFile>(dataset, withOverrides(dataset->header()));
    const std::set<const Variable*> descriptors = descriptorsOf(open->file);
    FileReading reading(open, shelf_);
    Interpretation result;
    for (const Variable& variable : open->header.variables) {
        if (descriptors.contains(&variable)) continue;
        try {
            result.fields.push_back(reading.place(variable));
        } catch (const Unplaceable& error) {
            result.skipped.push_back({variable.name, error});
        }
    }
    return result;
}

}  // namespace fluxscope
