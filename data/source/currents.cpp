#include "data/source/currents.h"

#include <algorithm>
#include <array>

#include "data/core/lazy.h"
#include "data/device/parallel.h"
#include "data/grid/sphere.h"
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
FieldPtr withStandardName(const Source& source, std::string_view name) {
    FieldPtr best;
    for (const FieldPtr& field : source.fields) {
        if (field->info().standardName != name) continue;
        if (!best || field->info().levelCount() > best->info().levelCount()) best = field;
    }
    return best;
}

double toMetresPerSecond(const FieldInfo& info) {
    if (const auto factor = conversionFactor(info.units, "m s-1")) return *factor;
    throw Error(
        info.name + (info.units.empty() ? " has no units" : " is in '" + info.units + "', not a speed"),
        "give them, as in --set \"" + info.name + ".units=m s-1\"",
        {{info.name, "units", {"m s-1", "cm s-1"}}});
}

bool collocated(const FieldInfo& a, const FieldInfo& b) {
    return a.grid == b.grid && a.depth == b.depth && a.time == b.time;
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

class ScaledField final : public Field {
public:
    ScaledField(FieldPtr stored, const std::string& direction)
        : Field(currentInfo(stored->info(), direction, "This is " + stored->info().name + ", in m/s.")),
          factor_(toMetresPerSecond(stored->info())),
          stored_(std::move(stored)) {}

    void read(const Box& box, std::span<float> values) const override {
        stored_->read(box, values);
        if (factor_ == 1) return;
        for (float& value : values) value *= factor_;
    }

private:
    double factor_;
    FieldPtr stored_;
};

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

// Velocities along the axes of a curvilinear grid.
struct GridVelocity {
    std::array<FieldPtr, 2> components;
    std::array<double, 2> toMetresPerSecond;
    AxisSigns signs;
    Lazy<std::vector<Turn>> lazyTurns;

    const std::vector<Turn>& turns() const {
        return lazyTurns.get([this] {
            const Grid& grid = *components[0]->info().grid;
            std::vector<Turn> all(grid.cellCount());
            parallelEach(grid.ny(), [&](size_t j) {
                for (int i = 0; i < grid.nx(); ++i) all[j * grid.nx() + i] = turnAt(grid, signs, i, j);
            });
            return all;
        });
    }
};

class TurnedField final : public Field {
public:
    TurnedField(std::shared_ptr<const GridVelocity> velocity, bool north)
        : Field(currentInfo(velocity->components[0]->info(), north ? "north" : "east",
                            velocity->components[0]->info().name + " and " +
                                velocity->components[1]->info().name +
                                " run along the grid, and are turned to east and north.")),
          velocity_(std::move(velocity)),
          north_(north) {}

    void read(const Box& box, std::span<float> values) const override {
        velocity_->components[0]->read(box, values);
        std::vector<float> alongY(values.size());
        velocity_->components[1]->read(box, alongY);
        const auto [xFactor, yFactor] = velocity_->toMetresPerSecond;
        const std::vector<Turn>& turns = velocity_->turns();
        const size_t nx = info().grid->nx();
        for (size_t row = 0, k = 0; k < values.size(); ++row) {
            const Turn* turn = &turns[(box.j.first + row % box.j.count) * nx + box.i.first];
            for (int i = 0; i < box.i.count; ++i, ++k) {
                const auto [ofX, ofY] = turn[i][north_ ? 1 : 0];
                values[k] = ofX * xFactor * values[k] + ofY * yFactor * alongY[k];
            }
        }
    }

private:
    std::shared_ptr<const GridVelocity> velocity_;
    bool north_;
};

Currents horizontalCurrents(const FieldPtr& u, const FieldPtr& v, bool alongGrid, AxisSigns signs) {
    const std::string both = u->info().name + " and " + v->info().name;
    if (!collocated(u->info(), v->info())) {
        throw Error(both + " are not given at the same points, levels and times",
                    "bring them onto one grid first");
    }
    const Grid& grid = *u->info().grid;
    // Where the axes are longitude and latitude, x is east and y is north, whichever way the file runs.
    if (!alongGrid || grid.kind() == Grid::Kind::Rectilinear) {
        return {std::make_shared<ScaledField>(u, "east"), std::make_shared<ScaledField>(v, "north")};
    }
    const Turn middle = turnAt(grid, signs, (grid.nx() - 1) / 2.0, (grid.ny() - 1) / 2.0);
    if (middle[0][0] * middle[1][1] < middle[1][0] * middle[0][1]) {
        throw Error(both + " run along a mirrored grid, which leaves their directions in doubt",
                    "give the file coordinate variables for its x and y");
    }
    const auto velocity = std::make_shared<GridVelocity>();
    velocity->components = {u, v};
    velocity->toMetresPerSecond = {toMetresPerSecond(u->info()), toMetresPerSecond(v->info())};
    velocity->signs = signs;
    return {std::make_shared<TurnedField>(velocity, false), std::make_shared<TurnedField>(velocity, true)};
}

FieldPtr verticalCurrent(Source& source, const FieldInfo& horizontal) try {
    const FieldPtr w = withStandardName(source, "upward_sea_water_velocity");
    if (!w) return nullptr;
    if (!collocated(w->info(), horizontal)) {
        throw Error(w->info().name + " is not given at the points, levels and times of the other components");
    }
    return std::make_shared<ScaledField>(w, "up");
} catch (const Error& error) {
    source.skipped.push_back({"current_up", error.what(), error.questions});
    return nullptr;
}

}  // namespace

void addCurrents(Source& source, const std::map<std::string, AxisSigns>& signs) {
    std::optional<Error> fault;
    for (const Naming& naming : namings) {
        const FieldPtr u = withStandardName(source, naming.first);
        const FieldPtr v = withStandardName(source, naming.second);
        if (!u || !v) continue;
        try {
            source.currents = horizontalCurrents(u, v, naming.alongGrid, signs.at(u->info().name));
        } catch (const Error& error) {
            if (!fault) fault = error;
            continue;
        }
        source.currents->up = verticalCurrent(source, u->info());
        for (const FieldPtr& derived : {source.currents->east, source.currents->north}) {
            std::erase_if(source.fields,
                          [&](const FieldPtr& own) { return own->info().name == derived->info().name; });
            source.fields.push_back(derived);
        }
        return;
    }
    if (!fault) return;
    for (const char* name : {"current_east", "current_north"}) {
        source.skipped.push_back({name, fault->what(), fault->questions});
    }
}

}  // namespace fluxscope
