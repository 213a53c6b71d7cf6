#include "data/write/cf_layout.h"

#include <algorithm>
#include <cmath>

#include "data/core/text.h"
#include "data/source/same_run.h"
#include "data/write/cf_builder.h"
#include "data/zarr/packed_format.h"

namespace fluxscope {
namespace {

bool isCentred(const TimeStep& step) { return std::abs(step.instant - (step.begin + step.end) / 2) < 1e-3; }

// A step with bounds is dated at their middle. One whose interval was inferred from the spacing may be dated
// elsewhere, and keeps its date only without bounds. Nothing if its interval would then be lost.
std::optional<TimeAxis> withoutInferredBounds(const TimeAxis& axis) {
    TimeAxis bare = axis;
    for (TimeStep& step : bare.steps) {
        if (!isCentred(step)) step.begin = step.end = step.instant;
    }
    TimeAxis inferred = bare;
    inferIntervals(inferred);
    const auto survives = [](const TimeStep& step, const TimeStep& back) {
        return isCentred(step) || step == back;
    };
    return std::ranges::equal(axis.steps, inferred.steps, survives) ? std::optional(bare) : std::nullopt;
}

bool contradictsSign(const std::string& standardName, Positive positive) {
    if (!contains(standardName, "flux") && !contains(standardName, "due_to_emission")) return false;
    if (contains(standardName, "downward")) return positive != Positive::Down;
    return (contains(standardName, "upward") || standardName.starts_with("tendency_of_atmosphere_")) &&
           positive != Positive::Up;
}

// Adds each grid and axis once, however many fields lie on it.
class FieldPlacer {
public:
    explicit FieldPlacer(CfBuilder& builder) : builder_(builder) {}

    void add(const std::string& name, const FieldPtr& field) {
        const NativeLevels* native = field->nativeLevels();
        OutputVariable output = placed(name, native ? native->values : field, native != nullptr);
        output.variable.attributes.merge(fieldAttributes(field->info()));
        if (native) {
            std::string& coordinates = output.variable.attributes["coordinates"].text;
            coordinates += (coordinates.empty() ? "" : " ") + depthsName(native->depthsM);
        }
        builder_.layout.variables.push_back(std::move(output));
    }

private:
    template <class Key, class Value, class Make>
    static Value once(std::vector<std::pair<Key, Value>>& known, const Key& key, const Make& make) {
        const auto found = std::ranges::find(known, key, &std::pair<Key, Value>::first);
        return found != known.end() ? found->second : known.emplace_back(key, make()).second;
    }

    OutputVariable placed(const std::string& name, const FieldPtr& field, bool followsTerrain) {
        const FieldInfo& info = field->info();
        OutputVariable output{{.name = name, .type = SampleType::Float32}, field, {}, info.time.has_value()};
        std::vector<Dimension>& dimensions = output.variable.dimensions;
        if (info.time) dimensions.push_back(once(times_, *info.time, [&] { return addTime(*info.time); }));
        if (info.depth && followsTerrain) {
            dimensions.push_back(
                once(levels_, info.levelCount(), [&] { return addLevels(info.levelCount()); }));
        } else if (info.depth) {
            dimensions.push_back(once(depths_, *info.depth, [&] { return addDepth(*info.depth); }));
        }
        const GridPlacement grid = once(grids_, info.grid, [&] { return addGrid(builder_, *info.grid); });
        dimensions.insert(dimensions.end(), grid.dimensions.begin(), grid.dimensions.end());
        output.variable.attributes = grid.attributes;
        return output;
    }

    std::string depthsName(const FieldPtr& depthsM) {
        return once(cellDepths_, depthsM, [&] {
            OutputVariable output = placed(builder_.freeName("cell_depth"), depthsM, true);
            output.variable.attributes.insert(
                {{"standard_name", {"depth"}}, {"units", {"m"}}, {"positive", {"down"}}});
            return builder_.layout.variables.emplace_back(std::move(output)).variable.name;
        });
    }

    Dimension addTime(const TimeAxis& axis) {
        Dimension dimension{builder_.freeName("time"), axis.steps.size()};
        const std::optional<TimeAxis> bare = withoutInferredBounds(axis);
        if (!bare)
            builder_.layout.notes.emplace_back(
                "Steps keep the time that they stand for, and are now dated at its middle.");
        const std::vector<TimeStep>& steps = bare ? bare->steps : axis.steps;
        std::vector<double> stamps;
        std::vector<double> bounds;
        for (const TimeStep& step : steps) {
            stamps.push_back(isCentred(step) ? step.instant : (step.begin + step.end) / 2);
            bounds.insert(bounds.end(), {step.begin, step.end});
        }
        if (std::ranges::all_of(steps, [](const TimeStep& step) { return step.durationSeconds() == 0; }))
            bounds.clear();
        Attributes attributes{{"standard_name", {"time"}}, {"axis", {"T"}}, {"units", {"seconds"}}};
        if (axis.hasEpoch) {
            attributes["units"] = {"seconds since 1970-01-01 00:00:00"};
            attributes["calendar"] = {calendarName(axis.calendar)};
        }
        std::vector<OutputVariable>& variables = builder_.layout.variables;
        const size_t first = variables.size();
        builder_.addCoordinate(dimension.name, {dimension}, stamps, bounds, attributes);
        for (size_t k = first; k < variables.size(); ++k) variables[k].followsTime = true;
        return dimension;
    }

    Dimension addDepth(const DepthAxis& axis) {
        Dimension dimension{builder_.freeName("depth"), axis.depthsM.size()};
        std::vector<double> bounds;
        for (size_t k = 0; k < dimension.length && axis.edgesM.front() < axis.edgesM.back(); ++k) {
            bounds.insert(bounds.end(), {axis.edgesM[k], axis.edgesM[k + 1]});
        }
        builder_.addCoordinate(
            dimension.name, {dimension}, axis.depthsM, bounds,
            {{"standard_name", {"depth"}}, {"axis", {"Z"}}, {"units", {"m"}}, {"positive", {"down"}}});
        return dimension;
    }

    Dimension addLevels(size_t count) {
        Dimension dimension{builder_.freeName("k"), count};
        std::vector<double> indices(count);
        std::iota(indices.begin(), indices.end(), 0);
        // CDO knows a vertical axis by these units, and without one takes the levels of a mesh for rows.
        builder_.add(dimension.name, {dimension}, indices,
                     {{"long_name", {"level, counted from the top"}}, {"units", {"level"}}},
                     SampleType::Int32);
        return dimension;
    }

    CfBuilder& builder_;
    std::vector<std::pair<std::shared_ptr<const Grid>, GridPlacement>> grids_;
    std::vector<std::pair<TimeAxis, Dimension>> times_;
    std::vector<std::pair<DepthAxis, Dimension>> depths_;
    std::vector<std::pair<int, Dimension>> levels_;
    std::vector<std::pair<FieldPtr, std::string>> cellDepths_;
};

}  // namespace

std::vector<size_t> OutputVariable::along(std::array<size_t, 4> entries) const {
    const FieldInfo& info = field->info();
    std::vector<size_t> present;
    if (info.time) present.push_back(entries[0]);
    if (info.depth) present.push_back(entries[1]);
    if (info.grid->kind() != Grid::Kind::Triangular) present.push_back(entries[2]);
    present.push_back(entries[3]);
    return present;
}

std::vector<size_t> shapeOf(const Variable& variable) {
    std::vector<size_t> shape(variable.dimensions.size());
    std::ranges::transform(variable.dimensions, shape.begin(), &Dimension::length);
    return shape;
}

Attributes globalAttributes(const Provenance& provenance) {
    Attributes attributes{{"history", {provenance.command}}, {"fluxscope_version", {provenance.version}}};
    std::vector passedOn = {"title",   "institution",    "source",      "references",
                            "license", "acknowledgment", "creator_name"};
    passedOn.insert(passedOn.end(), runAttributes.begin(), runAttributes.end());
    for (const char* key : passedOn) {
        const auto found = provenance.sourceAttributes.find(key);
        if (found != provenance.sourceAttributes.end()) attributes[key] = {found->second};
    }
    // The newest line first, as CDO and NCO keep it.
    const auto history = provenance.sourceAttributes.find("history");
    if (history != provenance.sourceAttributes.end()) attributes["history"].text += "\n" + history->second;
    return attributes;
}

Attributes fieldAttributes(const FieldInfo& info) {
    Attributes attributes{
        {"long_name", {info.longName}},
        // Once the user has set the sign, a standard name that says otherwise would put it in doubt again.
        {contradictsSign(info.standardName, info.positive) ? "original_standard_name" : "standard_name",
         {info.standardName}},
        {"units", {info.units}},
        {"comment", {join(info.assumptions, " ")}}};
    if (info.positive != Positive::Unknown)
        attributes["positive"] = {info.positive == Positive::Up ? "up" : "down"};
    for (const auto& [key, text] : info.attributes)
        attributes[key] = key == "flag_values" ? Attribute{text, parseNumbers(join(split(text, ", "), ",")),
                                                           SampleType::Float32}
                                               : Attribute{text};
    if (info.units.empty() && !info.unitHints.empty()) attributes["original_units"] = {info.unitHints[0]};
    std::erase_if(attributes, [](const auto& entry) { return entry.second.text.empty(); });
    return attributes;
}

CfLayout layOut(std::span<const FieldPtr> fields, const Provenance& provenance) {
    CfBuilder builder;
    builder.layout.attributes = globalAttributes(provenance);
    builder.layout.attributes["Conventions"] = {"CF-1.8"};
    builder.taken = {packed::group, "zarr.json"};
    // Fields choose their names first, and coordinates make way.
    std::vector<std::string> names;
    for (const FieldPtr& field : fields) {
        const std::string& own = field->info().name;
        names.push_back(builder.freeName(own));
        if (names.back() != own) builder.layout.notes.push_back(own + " is written as " + names.back() + ".");
    }
    FieldPlacer placer(builder);
    for (size_t k = 0; k < fields.size(); ++k) placer.add(names[k], fields[k]);
    return std::move(builder.layout);
}

BlockShape readingBlock(const FieldInfo& info) {
    const auto usualValues = static_cast<size_t>(0x1p24 / std::max(info.block.cellsRead, 16.F));
    constexpr size_t mostValues = size_t{1} << 24;
    const size_t nx = info.grid->nx();
    const size_t ny = info.grid->ny();
    const size_t rows = std::clamp<size_t>(std::min<size_t>(info.block.rows, mostValues / nx), 1, ny);
    const size_t steps =
        std::clamp<size_t>(std::min<size_t>(info.block.steps, mostValues / (rows * nx)), 1, info.stepCount());
    const size_t blocks = std::max<size_t>(usualValues / (steps * rows * nx), 1);
    return {static_cast<int>(steps), static_cast<int>(std::min(rows * blocks, ny))};
}

std::vector<Box> readingBoxes(const FieldInfo& info) {
    const BlockShape block = readingBlock(info);
    std::vector<Box> boxes;
    for (const IndexRange steps : alignedRuns({0, info.stepCount()}, block.steps)) {
        for (int level = 0; level < info.levelCount(); ++level) {
            for (const IndexRange rows : alignedRuns({0, info.grid->ny()}, block.rows))
                boxes.push_back({steps, {level, 1}, rows, {0, info.grid->nx()}});
        }
    }
    return boxes;
}

}  // namespace fluxscope
