#include "data/source/currents.h"

#include <algorithm>
#include <array>

#include "data/core/lazy.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/field/fixed_depths.h"
#include "data/field/layers.h"
#include "data/grid/sphere.h"
#include "data/source/staggering.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

struct Naming {
    const char* first;
    const char* second;
    bool alongGrid;
};

// In order of preference. Components that the producer has already turned come before those along the grid.
constexpr std::array<Naming, 8> namings{{
    {"eastward_sea_water_velocity", "northward_sea_water_velocity", false},
    {"sea_water_x_velocity", "sea_water_y_velocity", true},
    {"x_sea_water_velocity", "y_sea_water_velocity", true},
    {"baroclinic_eastward_sea_water_velocity", "baroclinic_northward_sea_water_velocity", false},
    {"surface_eastward_sea_water_velocity", "surface_northward_sea_water_velocity", false},
    {"surface_sea_water_x_velocity", "surface_sea_water_y_velocity", true},
    {"surface_geostrophic_eastward_sea_water_velocity", "surface_geostrophic_northward_sea_water_velocity",
     false},
    {"geostrophic_eastward_sea_water_velocity", "geostrophic_northward_sea_water_velocity", false},
}};

// The one with the most levels, as a file may also hold the surface or the bottom under the same name.
const Joined* withStandardName(const std::vector<Joined>& all, std::string_view name) {
    const Joined* best = nullptr;
    for (const Joined& each : all) {
        if (each.info().standardName == name && !each.fault &&
            (!best || each.info().levelCount() > best->info().levelCount()))
            best = &each;
    }
    return best;
}

// The names that ROMS, NEMO, MOM, POP and MITgcm use where they write no standard name.
constexpr std::array<Naming, 5> modelNamings{{
    {"u_eastward", "v_northward", false},
    {"u", "v", true},
    {"uo", "vo", true},
    {"vozocrtx", "vomecrty", true},
    {"UVEL", "VVEL", true},
}};

const Joined* withModelName(const std::vector<Joined>& all, const std::string& name) {
    const Joined* found = named(all, name);
    if (!found || found->fault || !found->info().standardName.empty()) return nullptr;
    // Anything may be called u, so it must lie on ROMS's own points.
    const bool isOfRoms = std::ranges::any_of(found->variable.dimensions, [](const Dimension& each) {
        return isOneOf(each.name, {"xi_u", "eta_v"});
    });
    return name.size() > 1 || isOfRoms ? found : nullptr;
}

double toMetresPerSecond(const FieldInfo& info) {
    if (const auto factor = conversionFactor(info.units, "m s-1")) return *factor;
    throw Error(
        info.name + (info.units.empty() ? " has no units" : " is in '" + info.units + "', not a speed"),
        "give them, as in --set \"" + info.name + ".units=m s-1\"",
        {{info.name, "units", {"m s-1", "cm s-1"}}});
}

// `direction` is "east", "north" or "up".
FieldInfo currentInfo(FieldInfo info, const std::string& direction, const std::string& origin) {
    info.name = "current_" + direction;
    info.longName = direction + "ward current";
    info.standardName = direction + "ward_sea_water_velocity";
    info.units = "m s-1";
    info.unitHints.clear();
    info.assumptions.push_back(origin);
    return info;
}

FieldPtr inMetresPerSecond(const FieldPtr& stored, const std::string& direction) {
    return cellwiseField(
        currentInfo(stored->info(), direction,
                    "The " + direction + "ward current is " + stored->info().name + ", in m/s."),
        [stored, factor = toMetresPerSecond(stored->info())](const Box& box, std::span<float> values) {
            stored->read(box, values);
            for (float& value : values) value *= factor;
        });
}

// For east and for north, the parts of a grid's unit x and y vectors that point that way.
using Turn = std::array<std::array<float, 2>, 2>;

// Taken from the positions of the cells, which need no projection and cannot disagree with the map.
Turn turnAt(const Grid& grid, AxisSigns signs, double i, double j) {
    const auto at = [&](double di, double dj) { return sphere::toVector(grid.position({i + di, j + dj})); };
    const sphere::Frame frame = sphere::frameAt(grid.position({i, j}));
    const auto heading = [&](sphere::Vector along) {
        return std::atan2(dot(along, frame.north), dot(along, frame.east));
    };
    const float x = heading((at(0.5, 0) - at(-0.5, 0)) * signs.x);
    const float y = heading((at(0, 0.5) - at(0, -0.5)) * signs.y);
    return {{{std::cos(x), std::cos(y)}, {std::sin(x), std::sin(y)}}};
}

// Two components at the centres of one grid, which must be read together.
struct Components {
    std::array<FieldPtr, 2> fields;
    std::array<double, 2> toMetresPerSecond;
    bool wereStaggered = false;
    std::optional<AxisSigns> signs;  // if they must be turned
    Lazy<std::vector<Turn>> lazyTurns;

    const std::vector<Turn>& turns() const {
        return lazyTurns.get([this] {
            const Grid& grid = *fields[0]->info().grid;
            std::vector<Turn> all(grid.cellCount(), {{{1, 0}, {0, 1}}});
            parallelEach(signs ? grid.ny() : 0, [&](size_t j) {
                for (int i = 0; i < grid.nx(); ++i) all[j * grid.nx() + i] = turnAt(grid, *signs, i, j);
            });
            return all;
        });
    }

    // Component 0 is east.
    void read(int component, const Box& box, std::span<float> values) const {
        std::vector<float> alongY(values.size());
        fields[0]->read(box, values);
        fields[1]->read(box, alongY);
        // Water in a channel has land on both sides, and no flow across it.
        for (size_t k = 0; k < values.size() && wereStaggered; ++k) {
            if (std::isnan(values[k]) != std::isnan(alongY[k]))
                (std::isnan(values[k]) ? values[k] : alongY[k]) = 0;
        }
        const size_t nx = fields[0]->info().grid->nx();
        for (size_t row = 0, k = 0; k < values.size(); ++row) {
            const Turn* turn = &turns()[(box.j.first + row % box.j.count) * nx + box.i.first];
            for (int i = 0; i < box.i.count; ++i, ++k) {
                const auto [ofX, ofY] = turn[i][component];
                values[k] = ofX * toMetresPerSecond[0] * values[k] + ofY * toMetresPerSecond[1] * alongY[k];
            }
        }
    }
};

std::array<FieldPtr, 2> horizontalCurrents(const Joined& u, const Joined& v, bool alongGrid,
                                           const std::vector<Joined>& all) {
    const std::string both = u.info().name + " and " + v.info().name;
    if (u.info().depth != v.info().depth || u.info().time != v.info().time) {
        throw Error(both + " are not given at the same levels and times",
                    "open the files of both for the same period");
    }
    const auto components = std::make_shared<Components>();
    components->fields = {u.field, v.field};
    components->toMetresPerSecond = {toMetresPerSecond(u.info()), toMetresPerSecond(v.info())};
    std::string origin;
    if (u.info().grid != v.info().grid) {
        std::vector<std::shared_ptr<const Grid>> grids;
        for (const Joined& each : all) {
            if (std::ranges::count(grids, each.info().grid) == 0) grids.push_back(each.info().grid);
        }
        components->fields = destaggered(u.field, v.field, grids);
        components->wereStaggered = components->fields[0] != u.field;
        if (components->wereStaggered)
            origin = " are averaged from the faces of cells to their centres (a missing face is a wall)";
    }
    const FieldInfo& centred = components->fields[0]->info();
    // What crosses the faces of cells runs along the grid, whatever it is called. Where the axes are
    // longitude and latitude, x is east and y is north, whichever way the file runs.
    if ((alongGrid || components->wereStaggered) &&
        (centred.grid->kind() == Grid::Kind::Curvilinear || centred.grid->kind() == Grid::Kind::Projected)) {
        const Turn middle =
            turnAt(*centred.grid, u.signs, (centred.grid->nx() - 1) / 2.0, (centred.grid->ny() - 1) / 2.0);
        if (middle[0][0] * middle[1][1] < middle[1][0] * middle[0][1]) {
            throw Error(both + " run along a mirrored grid, which leaves their directions in doubt",
                        "give the file coordinate variables for its x and y");
        }
        components->signs = u.signs;
        origin += origin.empty() ? " run along the grid, and are turned to east and north"
                                 : ", and turned to east and north";
    }
    if (origin.empty())
        return {inMetresPerSecond(components->fields[0], "east"),
                inMetresPerSecond(components->fields[1], "north")};
    return {derivedField(currentInfo(centred, "east", both + origin + "."),
                         std::bind_front(&Components::read, components, 0)),
            derivedField(currentInfo(centred, "north", both + origin + "."),
                         std::bind_front(&Components::read, components, 1))};
}

// On the points and levels of the horizontal currents.
FieldPtr verticalCurrent(const FieldPtr& w, const FieldInfo& horizontal) {
    const FieldInfo& info = w->info();
    if (info.time != horizontal.time || !info.depth || !horizontal.depth)
        throw Error(info.name + " is not given at the times and depths of the other components");
    FieldPtr up = onGrid(inMetresPerSecond(w, "up"), horizontal.grid);
    if (info.depth == horizontal.depth) return up;
    // Most models keep it at the tops of their cells.
    return onFixedDepths(layersOf(up), *horizontal.depth);
}

struct Pair {
    const Joined* u;
    const Joined* v;
    bool alongGrid;
};

// In order of preference.
std::vector<Pair> pairsOf(const std::vector<Joined>& variables) {
    std::vector<Pair> pairs;
    pairs.reserve(namings.size() + modelNamings.size());
    for (const auto& [u, v, alongGrid] : namings)
        pairs.push_back({withStandardName(variables, u), withStandardName(variables, v), alongGrid});
    for (const auto& [u, v, alongGrid] : modelNamings)
        pairs.push_back({withModelName(variables, u), withModelName(variables, v), alongGrid});
    std::erase_if(pairs, [](const Pair& pair) { return !pair.u || !pair.v; });
    return pairs;
}

}  // namespace

FaceCurrents findFaceCurrents(const std::vector<Joined>& variables) {
    for (const auto& [u, v, alongGrid] : pairsOf(variables)) {
        const Grid& grid = *u->info().grid;
        if (&grid == v->info().grid.get()) continue;
        FaceCurrents faces = {{u->info().name, v->info().name},
                              {u->signs.x > 0 ? 1 : -1, u->signs.y > 0 ? 1 : -1}};
        if (grid.kind() == Grid::Kind::Rectilinear) {
            const LonLat first = grid.position({0, 0});
            const LonLat next = grid.position({0.25, 0.25});
            faces.signs = {wrapLongitude(next.lon - first.lon) > 0 ? 1 : -1, next.lat > first.lat ? 1 : -1};
        }
        return faces;
    }
    return {};
}

void addCurrents(std::vector<Joined>& variables, std::vector<SkippedVariable>& skipped) {
    std::optional<Error> fault;
    for (const auto& [u, v, alongGrid] : pairsOf(variables)) {
        try {
            const std::shared_ptr<const TerrainFormula> terrain = u->terrain;
            for (const FieldPtr& derived : horizontalCurrents(*u, *v, alongGrid, variables)) {
                std::erase_if(variables,
                              [&](const Joined& own) { return own.info().name == derived->info().name; });
                variables.push_back({.field = derived, .terrain = terrain});
            }
            return;
        } catch (const Error& error) {
            if (!fault) fault = error;
        }
    }
    if (!fault) return;
    for (const char* name : {"current_east", "current_north"}) skipped.push_back({name, *fault});
}

void linkCurrents(Source& source, const FaceCurrents& faces) {
    const auto find = [&](std::string FieldInfo::* key, const char* value) {
        // ROMS gives omega, the flow through its tilted levels, the standard name of w.
        const auto found = std::ranges::find_if(source.fields, [&](const FieldPtr& field) {
            return field->info().*key == value && field->info().name != "omega";
        });
        return found == source.fields.end() ? nullptr : *found;
    };
    const FieldPtr east = find(&FieldInfo::name, "current_east");
    const FieldPtr north = find(&FieldInfo::name, "current_north");
    if (!east || !north || east->info().standardName != "eastward_sea_water_velocity") return;
    source.currents = {east, north, nullptr, faces};
    FieldPtr w = find(&FieldInfo::standardName, "upward_sea_water_velocity");
    if (const FieldPtr ofRoms = find(&FieldInfo::name, "w");
        !w && ofRoms && ofRoms->nativeLevels() && ofRoms->info().standardName.empty())
        w = ofRoms;
    try {
        if (w) source.currents->up = verticalCurrent(w, east->info());
    } catch (const Error& error) {
        source.skipped.push_back({"current_up", error});
    }
}

}  // namespace fluxscope
