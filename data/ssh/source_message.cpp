#include "data/ssh/source_message.h"

#include "data/grid/grid_description.h"
#include "data/remote/disk_cache.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attribute, text, numbers, type, overridden)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BlockShape, steps, rows, columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DepthAxis, depthsM, edgesM)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IndexRange, first, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, step, level, j, i, stride)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FieldInfo, name, longName, standardName, units, positive, assumptions,
                                   unitHints, attributes, block, terrainLevels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FaceCurrents, names, signs)

namespace {

constexpr size_t largeGridBytes = 128 << 10;

template <class T>
Message packed(const std::vector<T>& values) {
    return {values.size(), packSamples(std::as_bytes(std::span(values)), alignof(T))};
}

template <class T>
std::vector<T> unpacked(const Message& message) {
    std::vector<T> values(message.at(0).get<size_t>());
    unpackSamples(bytesIn(message.at(1)), alignof(T), std::as_writable_bytes(std::span(values)));
    return values;
}

Message describeGrid(const Grid& grid, const Source& source) {
    const auto recipe = source.gridRecipes.find(&grid);
    const GridDescription own = recipe == source.gridRecipes.end() ? grid.description() : GridDescription();
    if (const auto& axes = own.projected)
        return {grid.kind(), packed(axes->x), packed(axes->y), axes->units, axes->mapping};
    if (const auto& mesh = own.mesh)
        return {grid.kind(), packed(mesh->lon), packed(mesh->lat), packed(mesh->triangles),
                mesh->onTriangles};
    const GridCoordinates& cells = recipe == source.gridRecipes.end() ? own.cells : *recipe->second;
    return {grid.kind(), packed(cells.lon),       packed(cells.lat),       cells.nx,
            cells.ny,    packed(cells.lonBounds), packed(cells.latBounds), packed(cells.areasM2)};
}

std::shared_ptr<const Grid> gridFrom(const Message& parts) {
    const Grid::Kind kind = parts.at(0);
    std::vector<double> x = unpacked<double>(parts.at(1));
    std::vector<double> y = unpacked<double>(parts.at(2));
    if (kind == Grid::Kind::Projected)
        return makeProjectedGrid({std::move(x), std::move(y), parts.at(3), parts.at(4)}).grid;
    if (kind == Grid::Kind::Triangular)
        return makeTriangularGrid(
                   {std::move(x), std::move(y), unpacked<std::array<int, 3>>(parts.at(3)), parts.at(4)})
            .grid;
    return (kind == Grid::Kind::Rectilinear ? makeRectilinearGrid : makeCurvilinearGrid)(
               {parts.at(3), parts.at(4), std::move(x), std::move(y), unpacked<double>(parts.at(5)),
                unpacked<double>(parts.at(6)), unpacked<double>(parts.at(7))})
        .grid;
}

// Gives each field, grid and time axis a number, and describes it once.
class Describer {
public:
    explicit Describer(const Source& source) : source_(source) {}

    DescribedSource describe() && {
        Message& message = result_.message;
        message["files"] = source_.files;
        message["attributes"] = source_.attributes;
        for (const FieldPtr& field : source_.fields) add("listed", numberOf(field));
        for (const auto& [stored, upward] : source_.negated)
            add("negated", {numberOf(stored), numberOf(upward)});
        for (const auto& [name, fault] : source_.skipped) add("skipped", {name, toMessage(fault)});
        if (const auto& currents = source_.currents) {
            message["faces"] = currents->faces;
            for (const FieldPtr& part : {currents->east, currents->north, currents->up}) {
                if (part) add("currents", numberOf(part));
            }
        }
        return std::move(result_);
    }

private:
    void add(const char* list, Message item) { result_.message[list].push_back(std::move(item)); }

    // A field comes after those that it refers to.
    size_t numberOf(const FieldPtr& field) {
        std::vector<FieldPtr>& fields = result_.fields;
        if (const auto known = std::ranges::find(fields, field); known != fields.end())
            return known - fields.begin();
        const FieldInfo& info = field->info();
        Message entry = info;
        entry["grid"] = numberOf(*info.grid);
        if (info.depth) entry["depth"] = *info.depth;
        if (info.time) entry["time"] = numberOf(*info.time);
        if (const NativeLevels* native = field->nativeLevels())
            entry["native"] = {numberOf(native->values), numberOf(native->depthsM), numberOf(native->edgesM)};
        add("fields", entry);
        fields.push_back(field);
        return fields.size() - 1;
    }

    size_t numberOf(const Grid& grid) {
        const auto [place, isNew] = grids_.emplace(&grid, grids_.size());
        if (!isNew) return place->second;
        Message description = describeGrid(grid, source_);
        if (const std::string frame = frameOf(description); frame.size() > largeGridBytes) {
            const std::string digest = digestOf(frame);
            result_.largeGrids[digest] = std::exchange(description, digest);
        }
        add("grids", std::move(description));
        return place->second;
    }

    size_t numberOf(const TimeAxis& axis) {
        const auto known =
            std::ranges::find_if(times_, [&](const TimeAxis* other) { return *other == axis; });
        if (known != times_.end()) return known - times_.begin();
        add("times", {axis.calendar, packed(axis.steps), axis.hasEpoch});
        times_.push_back(&axis);
        return times_.size() - 1;
    }

    const Source& source_;
    DescribedSource result_;
    std::map<const Grid*, size_t> grids_;
    std::vector<const TimeAxis*> times_;
};

class FarField final : public Field {
public:
    FarField(FieldInfo info, int number, decltype(FarAccess::read) read, std::optional<NativeLevels> native)
        : Field(std::move(info)), number_(number), read_(std::move(read)), native_(std::move(native)) {}

    void read(const Box& box, std::span<float> values) const override {
        checkBox(info(), box, values.size());
        if (!values.empty()) read_(number_, box, values);
    }

    const NativeLevels* nativeLevels() const override { return native_ ? &*native_ : nullptr; }

private:
    int number_;
    decltype(FarAccess::read) read_;
    std::optional<NativeLevels> native_;
};

}  // namespace

DescribedSource describeSource(const Source& source) { return Describer(source).describe(); }

Source sourceFrom(const Message& message, const FarAccess& access) {
    const auto list = [&](const char* name) { return message.value(name, Message::array()); };
    std::vector<std::shared_ptr<const Grid>> grids;
    for (const Message& grid : list("grids"))
        grids.push_back(gridFrom(grid.is_string() ? access.largeGrid(grid) : grid));
    std::vector<TimeAxis> times;
    for (const Message& axis : list("times"))
        times.push_back({axis.at(0), unpacked<TimeStep>(axis.at(1)), axis.at(2)});

    std::vector<FieldPtr> fields;
    const auto field = [&](const Message& number) { return fields.at(number); };
    for (const Message& entry : list("fields")) {
        FieldInfo info = entry;
        info.grid = grids.at(entry.at("grid"));
        info.isRemote = info.hasQuickStrides = true;
        if (entry.contains("depth")) info.depth = entry["depth"].get<DepthAxis>();
        if (entry.contains("time")) info.time = times.at(entry["time"]);
        std::optional<NativeLevels> native;
        if (const Message levels = entry.value("native", Message()); !levels.is_null())
            native = {field(levels.at(0)), field(levels.at(1)), field(levels.at(2))};
        fields.push_back(
            std::make_shared<FarField>(std::move(info), fields.size(), access.read, std::move(native)));
    }

    Source source = {.files = message.at("files"), .attributes = message.at("attributes")};
    for (const Message& number : list("listed")) source.fields.push_back(field(number));
    for (const Message& pair : list("negated")) source.negated[field(pair.at(0))] = field(pair.at(1));
    for (const Message& pair : list("skipped")) source.skipped.push_back({pair.at(0), errorFrom(pair.at(1))});
    if (const Message parts = list("currents"); !parts.empty())
        source.currents = {field(parts.at(0)), field(parts.at(1)),
                           parts.size() > 2 ? field(parts[2]) : nullptr, message.at("faces")};
    return source;
}

Message toMessage(const Box& box) { return box; }
Box boxFrom(const Message& message) { return message; }

}  // namespace fluxscope
